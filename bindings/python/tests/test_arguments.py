"""A bad argument or an impossible size raises an exception."""

import itertools
import math
import os

import pytest

import dicevm
from common import code

PROGRAM = dicevm.compile("input @n = 1; d6 + @n")


@pytest.mark.parametrize(
    "call",
    [
        lambda: dicevm.compile(None),
        lambda: dicevm.roll(b"d6"),
        lambda: dicevm.load("d6"),
        lambda: dicevm.Program("d6"),
        lambda: dicevm.roll("d6", seed=1.0),
        lambda: dicevm.roll("d6", limits=[1]),
        lambda: PROGRAM.roll(inputs={"n": 1.5}),
        lambda: PROGRAM.roll(inputs={"n": "1"}),
        lambda: PROGRAM.roll(inputs={1: 1}),
        lambda: PROGRAM.replay("1"),
        lambda: PROGRAM.sample("10"),
        lambda: PROGRAM.sample((2, 3)),
        lambda: PROGRAM.simulate(10, executor=4),
        lambda: PROGRAM.simulate(10, progress="yes"),
        lambda: PROGRAM.sweep([1, 2]),
        lambda: PROGRAM.sweep(n="12"),
        lambda: PROGRAM.sweep(n=b"12"),
        lambda: PROGRAM.sweep(n=[0.5]),
        lambda: PROGRAM.odds()[0].at_least("3"),
    ],
)
def test_a_wrong_type_is_a_type_error(call):
    with pytest.raises(TypeError):
        call()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: dicevm.roll("d6", seed=-1), "seed has to be from 0"),
        (lambda: dicevm.roll("d6", seed=2**64), "seed has to be from 0"),
        (lambda: dicevm.roll("d6", dialect="gurps"), "choose from standard"),
        (lambda: dicevm.compile("d6", order="sideways"), "choose from min"),
        (lambda: dicevm.compile("d6", max_reroll=-1), "max_reroll has to be"),
        (lambda: dicevm.roll("d6", limits={"speed": 1}), "there is no limit `speed`"),
        (lambda: dicevm.roll("d6", limits={"steps": -1}), "has to be from 0"),
        (lambda: dicevm.roll("d6", limits={"dice": 10**12}), "at most 10000000"),
        (lambda: dicevm.roll("d6", limits={"sides": 2**32}), "at most 4294967295"),
        (lambda: PROGRAM.roll(inputs={"n": 2**63}), "has to be from -9223372036854775808"),
        (lambda: PROGRAM.roll(inputs={"m": 1}), "its inputs are `n`"),
        (lambda: PROGRAM.sample(-1), "size has to be from 0"),
        (lambda: PROGRAM.sample(10**30), "size has to be from 0"),
        (lambda: PROGRAM.sample(1.5), "a whole number"),
        (lambda: PROGRAM.sample(1, threads=0), "threads has to be from 1"),
        (lambda: PROGRAM.simulate(0), "trials has to be from 1"),
        (lambda: PROGRAM.simulate(2**53 + 1), "trials has to be from 1"),
        (lambda: PROGRAM.simulate(math.nan), "a whole number"),
        (lambda: PROGRAM.sweep(), "nothing is swept"),
        (lambda: PROGRAM.sweep(n=[]), "no values"),
        (lambda: PROGRAM.sweep(m=[1]), "its inputs are `n`"),
        (lambda: PROGRAM.sweep({"n": [1]}, n=[2]), "given twice"),
        (lambda: PROGRAM.sweep({"n": [1]}, n=2), "given twice"),
        (lambda: PROGRAM.sweep({"@n": [1]}, n=[2]), "swept twice"),
        (lambda: PROGRAM.sweep(n=itertools.count()), "a limit of 100000 settings"),
        (lambda: PROGRAM.sweep(n=range(10**30)), "a limit of 100000 settings"),
        (lambda: PROGRAM.sweep(n=[1], seed=1), "need `trials`"),
        (lambda: PROGRAM.sweep(n=[1], trials=5, exact=True), "no fractions"),
        (lambda: PROGRAM.odds().plot("sideways"), "there is no view"),
        (lambda: PROGRAM.odds()[0].quantile(50), "from 0 to 1"),
        (lambda: PROGRAM.odds()[0].at_most(math.nan), "NaN"),
    ],
)
def test_a_wrong_value_is_a_dice_error(call, words):
    with pytest.raises(dicevm.DiceError, match=words):
        call()


def test_an_array_that_no_machine_holds_is_a_memory_error():
    with pytest.raises(MemoryError):
        PROGRAM.sample(2**53)
    with pytest.raises(MemoryError):
        PROGRAM.replay(range(2**53))


@pytest.mark.skipif(not os.path.isdir("/proc/self/task"), reason="it counts threads in /proc")
def test_there_are_no_more_threads_than_processors():
    most = 0

    def count_threads(done, total):
        nonlocal most
        most = max(most, len(os.listdir("/proc/self/task")) - before)

    before = len(os.listdir("/proc/self/task"))
    dicevm.compile("100d6").simulate(10**8, threads=1000, progress=count_threads)
    assert most <= os.cpu_count()


def test_a_sweep_that_would_fill_the_memory_is_refused():
    with pytest.raises(dicevm.DiceError, match="20,000,000 values") as raised:
        dicevm.compile("input @n = 1; d10000 + @n").sweep(n=range(100_000))
    assert code(raised) == "limit"
