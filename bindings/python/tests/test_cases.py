"""The cases that drive every engine, through the package."""

import math
import warnings

import numpy as np
import pytest

import dicevm
from common import cases, code

REPLAYED = ["rpg-dice-roller", "rollem", "d7", "rpgdice-engine", "classic", "typed"]
REPLAYED += ["roll20", "foundry", "avrae"]
PROGRAMS = cases("jobs") + cases("games")
TRIALS = 100_000


def compile_case(case):
    """The program, and whether it warns."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        program = dicevm.compile(
            case.get("notation", case.get("program")),
            dialect=case.get("dialect", "standard"),
            inputs=case.get("inputs"),
        )
    return program, bool(caught)


def assert_same(total, expected, case):
    """Python takes True for 1, and the cases do not."""
    assert total == expected and isinstance(total, bool) == isinstance(expected, bool), case


@pytest.mark.parametrize("name", REPLAYED)
def test_each_replay_gives_its_total_and_text(name):
    for case in cases(name):
        if "error" in case:
            continue
        program, warns = compile_case(case)
        roll = program.replay(case["faces"])
        assert_same(roll.total, case["total"], case)
        assert roll.faces == case["faces"], case
        assert "text" not in case or roll.text == case["text"], case
        assert case.get("warns") in (None, warns), case


def test_each_invalid_case_is_refused():
    for case in cases("invalid") + [case for case in cases("typed") if "error" in case]:
        with pytest.raises(dicevm.DiceError) as raised:
            compile_case(case)[0].roller(seed=1).total()
        assert f"[{code(raised)}]" in str(raised.value), case


def test_each_misreading_has_its_severity():
    for case in cases("misread"):
        try:
            severity = "warning" if compile_case(case)[1] else None
        except dicevm.DiceError:
            severity = "error"
        assert severity == case["severity"], case


def test_each_replayed_game_gives_its_totals_or_its_error():
    for case in cases("games-replay"):
        if "error" in case:
            with pytest.raises(dicevm.DiceError) as raised:
                compile_case(case)[0].replay(case["faces"])
            # A cause in words has no code to compare.
            assert " " in case["error"] or code(raised) == case["error"], case
            continue
        roll = compile_case(case)[0].replay(case["faces"])
        for output, expected in zip(roll.outputs, case["totals"], strict=True):
            assert_same(output.total, expected, case)
        assert roll.capped == case["capped"], case


def test_each_roll_has_its_odds():
    for case in cases("odds"):
        output = compile_case(case)[0].odds()[0]
        assert (output.mean, output.variance) == pytest.approx((case["mean"], case["variance"]))
        for value, chance in case["pmf"].items():
            assert output.pmf.get(int(value), 0) == pytest.approx(chance, abs=1e-12), case


@pytest.mark.parametrize("case", PROGRAMS, ids=lambda case: case["name"])
def test_each_program_has_its_odds(case):
    odds = compile_case(case)[0].odds()
    assert odds.given == pytest.approx(case.get("given", 1))
    assert odds.capped == pytest.approx(case.get("capped", 0), abs=1e-9)
    for name, expected in case["outputs"].items():
        for key, figure in expected.items():
            assert getattr(odds[name], key) == pytest.approx(figure), (name, key)


@pytest.mark.parametrize("case", PROGRAMS, ids=lambda case: case["name"])
def test_each_program_simulates_and_samples_to_its_odds(case):
    program = compile_case(case)[0]
    report = program.simulate(TRIALS, seed=1)
    samples = program.sample(report.trials, seed=1)
    for name, expected in case["outputs"].items():
        values, counts = np.unique(
            samples[name] if len(report) > 1 else samples, return_counts=True
        )
        assert dict(zip(values.tolist(), counts.tolist(), strict=True)) == report[name].counts
        if "pmf" in expected:
            for text, chance in expected["pmf"].items():
                error = math.sqrt(chance * (1 - chance) / report.trials)
                assert abs(report[name].pmf.get(text, 0) - chance) <= 5 * error, (name, text)
        else:
            error = math.sqrt(expected["variance"] / report.trials)
            assert abs(report[name].mean - expected["mean"]) <= 5 * error, name
