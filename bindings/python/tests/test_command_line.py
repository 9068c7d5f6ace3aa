"""The package gives what the command line gives."""

import io
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import dicevm
from common import EXAMPLES, dice, dice_json, example, example_path, json_lines, run_dice


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_seed_rolls_the_same(name):
    printed = dice_json("roll", "-f", example_path(name), "--seed", 7, "-n", 5)
    roller = example(name).roller(seed=7)
    assert [roller.roll().to_dict() for _ in printed] == printed

    totals = [[output["total"] for output in roll["outputs"]] for roll in printed]
    roller = example(name).roller(seed=7)
    assert [roller.totals(), roller.total(), roller.totals()] == [
        totals[0],
        totals[1][0],
        totals[2],
    ]


@pytest.mark.parametrize("seed", [0, 7, 2**64 - 1])
def test_a_roll_has_the_same_text(seed):
    assert f"{dicevm.roll('4d6kh3+2', seed=seed)}\n" == dice("--seed", seed, "4d6kh3+2")


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_seed_simulates_the_same(name, tmp_path):
    saved = tmp_path / "samples.npy"
    arguments = ["-f", example_path(name), "--seed", 7, "-n", 40_000, "--samples", saved]
    assert [example(name).simulate(40_000, seed=7).to_dict()] == dice_json("sim", *arguments)

    expected = np.load(saved)
    for threads in (1, 3):
        samples = example(name).sample(len(expected), seed=7, threads=threads)
        assert samples.dtype == expected.dtype and np.array_equal(samples, expected)


def test_odds_are_the_same():
    attack, path = example("attack"), example_path("attack")
    assert [attack.odds(exact=True).to_dict()] == dice_json("odds", "-f", path, "--exact")
    assert f"{attack.odds(inputs={'ac': 20})}\n" == dice("odds", "-f", path, "--set", "ac=20")


@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        ({}, ["odds"]),
        ({"exact": True}, ["odds", "--exact"]),
        ({"trials": 1000, "seed": 7}, ["sim", "-n", 1000, "--seed", 7]),
    ],
)
def test_a_sweep_is_the_same(options, arguments, tmp_path):
    sweep = example("attack").sweep(ac=range(10, 21), **options)
    arguments = [*arguments, "-f", example_path("attack"), "--set", "ac=10..20"]
    assert sweep.to_dict() == dice_json(*arguments)

    plot = tmp_path / "plot.svg"
    assert f"{sweep}\n" == dice(*arguments, "--plot", plot, "--title", "An attack")
    assert sweep.plot(title="An attack").svg == plot.read_text("utf-8")

    for summary, view in [(False, "exactly"), (True, "summary")]:
        printed = io.StringIO(dice(*arguments, "--format", "csv", "--view", view))
        expected = pd.read_csv(printed, converters={"fraction": Fraction})
        pd.testing.assert_frame_equal(sweep.to_pandas(summary=summary), expected)


def test_an_error_is_the_same():
    with pytest.raises(dicevm.DiceError) as raised:
        dicevm.compile("'é' + 4d6 kh3")
    assert f"{raised.value}\n" == run_dice("roll", "'é' + 4d6 kh3").stderr
    printed = run_dice("roll", "'é' + 4d6 kh3", "--format", "json").stderr
    assert raised.value.diagnostics == json_lines(printed)


def test_each_loads_what_the_other_compiles(tmp_path):
    compiled = tmp_path / "duel.dicec"
    dice("compile", "-f", example_path("duel"), "-o", compiled)
    assert dicevm.load(compiled.read_bytes()).roll(seed=7) == example("duel").roll(seed=7)

    compiled.write_bytes(dicevm.compile("d20 + @x", inputs={"x": 3}).to_bytes())
    assert dice("-f", compiled, "--faces", 4) == "d20 + @x: [4]+3 = 7\n"
