"""Long calls let other threads run, show their progress, and stop on Ctrl-C.

Each of these would run for hours, so a test that ends has shown that its call stopped.
"""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import dicevm

FOR_EVER = 2**53
PROGRAM = dicevm.compile("input @n = 1; 3d6 + @n")
SLOW = dicevm.compile("input @n = 1; 100000d6kh50000 + @n")


def in_a_pool():
    with ThreadPoolExecutor(2) as pool:
        PROGRAM.simulate(FOR_EVER, executor=pool)


@pytest.mark.parametrize(
    "call",
    [
        lambda: PROGRAM.simulate(FOR_EVER),
        lambda: SLOW.sample(10**8, threads=1),
        lambda: SLOW.sample(10**8, threads=2),
        lambda: dicevm.compile("given d6 > 1; 100000d6kh50000").sample(10**8),
        lambda: dicevm.compile("input @n = 1; 2000d100 > @n").sweep(n=range(100_000)),
        lambda: PROGRAM.sweep(n=[1, 2], trials=FOR_EVER),
        in_a_pool,
    ],
)
def test_ctrl_c_stops_a_call(call):
    # The timer's thread can send the signal only if the call has released the interpreter lock.
    timer = threading.Timer(0.3, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        call()
    timer.join()
    assert PROGRAM.simulate(10).trials == 10


def test_progress_comes_during_a_run_and_can_stop_it():
    class Enough(Exception):
        pass

    def stop_soon(done, total):
        assert done < total == FOR_EVER
        if done > 0:
            raise Enough

    with pytest.raises(Enough):
        PROGRAM.simulate(FOR_EVER, progress=stop_soon)


@pytest.mark.parametrize(
    ("call", "total"),
    [
        (lambda progress: PROGRAM.simulate(10**8, progress=progress), 10**8),
        (
            lambda progress: dicevm.compile("given d100 > 99; d6").sample(1e6, progress=progress),
            1e6,
        ),
        (lambda progress: PROGRAM.sweep(n=range(5), progress=progress), 5),
        (lambda progress: PROGRAM.sweep(n=range(5), trials=10**7, progress=progress), 5 * 10**7),
    ],
)
def test_progress_rises_to_its_total(call, total):
    seen = []
    # What the function returns is not a request to stop.
    call(lambda *report: seen.append(report) or True)
    assert seen == sorted(set(seen)) and seen[-1] == (total, total)


def test_progress_can_be_a_line_on_standard_error(capsys):
    PROGRAM.simulate(1000)
    assert capsys.readouterr() == ("", "")
    PROGRAM.simulate(1000, progress=True)
    printed = capsys.readouterr()
    assert printed.out == "" and printed.err.endswith("\r100%  1,000 of 1,000 trials\n")


def test_threads_can_share_a_program():
    with ThreadPoolExecutor(4) as pool:
        reports = list(pool.map(lambda seed: PROGRAM.simulate(10**6, seed=seed), [1, 2] * 4))
    assert reports == [PROGRAM.simulate(10**6, seed=1), PROGRAM.simulate(10**6, seed=2)] * 4
