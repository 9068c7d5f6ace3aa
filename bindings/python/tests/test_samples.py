"""Arrays of samples."""

import numpy as np
import pytest

import dicevm
from common import code


@pytest.mark.parametrize(
    ("source", "dtype", "values"),
    [
        ("d2 * 10^18", np.int64, [10**18, 2 * 10**18]),
        ("d2 / 3", np.float64, [0.33, 0.67]),
        ("d2 > 1", np.bool_, [False, True]),
        ('table(d2, 1: "é🎲", else: "")', "<U2", ["", "é🎲"]),
        ("3#d2", np.int64, [1, 2]),
    ],
)
def test_one_output_is_a_plain_array(source, dtype, values):
    samples = dicevm.compile(source).sample(1e3, seed=1)
    assert samples.shape == (1000,) and samples.dtype == dtype and samples.flags.owndata
    assert np.unique(samples).tolist() == values


def test_several_outputs_are_the_fields_of_one_trial():
    samples = dicevm.compile("let @a = d20; roll: @a; hit: @a > 10; @a / 2; d1; d1").sample(50_000)
    assert samples.dtype.names == ("roll", "hit", "@a / 2", "d1", "d1_5")
    assert np.array_equal(samples["hit"], samples["roll"] > 10)
    assert np.array_equal(samples["@a / 2"], samples["roll"] / 2)


def test_a_name_stays_text():
    source = "d1 [');print(1)#\\]"
    assert dicevm.compile(f"{source}\nd1").sample(1).dtype.names == (source, "d1")


def test_no_trials_are_an_empty_array():
    assert dicevm.compile("d6").sample(0).shape == dicevm.compile("d6; d6").sample(0).shape == (0,)


def test_a_given_fills_the_array_unless_it_is_impossible():
    samples = dicevm.compile("let @a = d10000; given @a > 9998; @a").sample(500, seed=1)
    assert len(samples) == 500 and set(samples) == {9999, 10000}
    with pytest.raises(dicevm.DiceError) as raised:
        dicevm.compile("given d6 > d1 + 5; d6").sample(1)
    assert code(raised) == "never-given"


def test_samples_have_no_limit_on_distinct_values():
    samples = dicevm.compile("; ".join(["d4000000000"] * 5)).sample(1_000_000, seed=1)
    assert len(np.unique(samples["d4000000000_5"])) > 999_000


def test_a_failed_trial_is_an_error():
    with pytest.raises(dicevm.DiceError) as raised:
        dicevm.compile("1 / (d1000 - 1)").sample(100_000, seed=1)
    assert code(raised) == "division-by-zero"
