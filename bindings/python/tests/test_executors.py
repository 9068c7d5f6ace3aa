"""A run in shards has exactly the counts of the unsplit run."""

import multiprocessing
import os
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from distributed import Client, LocalCluster

import dicevm
from common import code, example


@contextmanager
def dask_client():
    """Two workers in processes of their own, on loopback."""
    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **addresses) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module", params=["threads", "processes", "dask"])
def executor(request):
    if request.param == "threads":
        with ThreadPoolExecutor(3) as pool:
            yield pool
    elif request.param == "processes":
        with ProcessPoolExecutor(2, mp_context=multiprocessing.get_context("spawn")) as pool:
            yield pool
    else:
        with dask_client() as client:
            yield client


@pytest.mark.parametrize("trials", [1, 16_385, 1_000_003])
@pytest.mark.parametrize("name", ["duel", "damage-on-a-hit", "fireball"])
def test_shards_give_the_unsplit_run(executor, name, trials):
    program = example(name)
    report = program.simulate(trials, executor=executor)
    assert report.to_dict() == program.simulate(trials, seed=report.seed).to_dict()


def test_shards_keep_the_inputs_the_limits_and_the_bins(executor):
    source = "input @n = 1; d(@n) / 7; d2!"
    program = dicevm.compile(source, limits={"iterations": 2})
    options = {"seed": 1, "inputs": {"n": 4_000_000}}
    report = program.simulate(1_300_000, executor=executor, threads=2, **options)
    assert report == program.simulate(1_300_000, **options)
    assert report[0].bin_width is not None and report[1].max == 6


def test_a_sweep_in_shards_reports_its_progress(executor):
    seen, options = [], {"ac": range(10, 15), "trials": 100_000, "seed": 1}
    attack = example("attack")
    sweep = attack.sweep(executor=executor, progress=lambda *done: seen.append(done), **options)
    assert sweep == attack.sweep(**options)
    assert len(seen) > len(sweep) and seen == sorted(seen) and seen[-1] == (500_000, 500_000)


def test_a_sweep_may_have_more_settings_than_are_sent_at_once():
    attack, options = example("attack"), {"ac": range(2500), "trials": 10, "seed": 1}
    with ThreadPoolExecutor(2) as pool:
        assert attack.sweep(executor=pool, **options) == attack.sweep(**options)


def test_an_error_in_a_shard_is_a_dice_error(executor):
    with pytest.raises(dicevm.DiceError, match=r"with n=0$") as raised:
        dicevm.compile("input @n = 1; d6 / @n").sweep(n=[0, 1, 2], trials=10, executor=executor)
    assert code(raised) == "division-by-zero"


def test_an_abandoned_run_frees_the_executor(executor):
    def give_up(done, total):
        raise KeyboardInterrupt

    # If its shards went on, the next run would wait for most of an hour.
    program = dicevm.compile("100d6")
    with pytest.raises(KeyboardInterrupt):
        program.simulate(10**12, executor=executor, progress=give_up)
    assert program.simulate(10**6, seed=1, executor=executor) == program.simulate(10**6, seed=1)


def test_a_run_outlives_a_dask_worker():
    program, trials = example("duel"), 10**8
    with dask_client() as client:
        pids, killed_at = client.run(os.getpid), []

        def kill_a_busy_worker(done, total):
            busy = [worker for worker, tasks in client.processing().items() if tasks]
            if not killed_at:
                os.kill(pids[busy[0]], signal.SIGKILL)
                killed_at.append(done)

        report = program.simulate(trials, seed=1, executor=client, progress=kill_a_busy_worker)
    assert killed_at[0] < trials / 2
    assert report == program.simulate(trials, seed=1)


def simulate_and_roll(_):
    return dicevm.compile("3d6").simulate(10**6, seed=1), dicevm.roll("d6").seed


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_has_its_own_threads_and_seeds():
    report, seed = simulate_and_roll(None)
    with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
        children = pool.map(simulate_and_roll, range(2), chunksize=1)
    assert [child_report for child_report, _ in children] == [report, report]
    assert len({seed, *(child_seed for _, child_seed in children)}) == 3
