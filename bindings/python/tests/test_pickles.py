"""Programs, results and errors cross between processes."""

import pickle
from pathlib import Path

import pytest

import dicevm
from common import example


def copied(value):
    return pickle.loads(pickle.dumps(value))


def test_a_program_keeps_its_options():
    limits = {"iterations": 3, "file_bytes": 1}
    with pytest.warns(dicevm.DiceWarning):
        program = dicevm.compile("(@n)d1!", order="written", inputs={"n": 2}, limits=limits)
    copy = copied(copied(program))
    assert copy.roll(seed=1).total == 8 and copy.inputs == {"n": 2}
    assert copy.simulate(10, seed=1) == program.simulate(10, seed=1)


def test_results_are_equal_to_their_copies():
    attack = example("attack")
    all_results = [
        attack.odds(),
        attack.odds(exact=True, inputs={"ac": 20}),
        example("duel").simulate(1000),
        attack.sweep(ac=[1, 2]),
        attack.sweep(ac=[1, 2], trials=100),
    ]
    for results in all_results:
        assert [other for other in all_results if other == copied(results)] == [results]


def test_an_error_keeps_its_diagnostics():
    with pytest.raises(ValueError) as raised:
        dicevm.roll("4d6 kh3")
    copy = copied(raised.value)
    assert isinstance(copy, dicevm.DiceError) and str(copy) == str(raised.value)
    assert copy.diagnostics == raised.value.diagnostics != []


def test_a_pickle_of_release_0_2_always_opens():
    stored = (Path(__file__).parent / "fixtures" / "0.2.0.pickle").read_bytes()
    program, odds, report, sweep = pickle.loads(stored)
    assert program.roll(seed=7).text == "4d6kh3 + @n: [1d, 2, 6, 6]+2 = 16"
    assert odds == program.odds(exact=True)
    assert (report.seed, report.trials, report[0].counts[20]) == (7, 1000, 14)
    assert [setting.inputs for setting in sweep] == [{"n": 1}, {"n": 2}]
