"""Reading odds, reports and sweeps."""

import math
import sys
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest

import dicevm
from common import example


def test_exact_chances_are_fractions():
    total = dicevm.compile("2d6").odds(exact=True)[0]
    assert total.pmf == {value: Fraction(6 - abs(value - 7), 36) for value in range(2, 13)}
    chances = [total.at_least(10), total.at_most(3.5), total.at_least(13), total.at_most(12)]
    assert chances == [Fraction(1, 6), Fraction(1, 12), 0, 1]
    assert all(isinstance(chance, Fraction) for chance in [*chances, *total.pmf.values()])
    assert (total.mean, total.min, total.quantile(0.5), total.max) == (7, 2, 7, 12)
    assert total.standard_deviation**2 == pytest.approx(35 / 6) == total.variance
    assert total.counts is None and total.margin_of_error is None


def test_exact_chances_are_among_the_trials_that_are_kept():
    odds = dicevm.compile("let @a = 2d6; given @a > 9; @a").odds(exact=True)
    assert odds[0].at_least(11) == Fraction(1, 2) and odds.given == pytest.approx(1 / 6)


def test_a_fraction_may_have_thousands_of_digits():
    assert dicevm.compile("6000d6kh1").odds(exact=True)[0].pmf[1] == Fraction(1, 6**6000)


def test_a_report_has_counts_and_a_margin():
    report = dicevm.compile("given d2 > 1; d6").simulate(10_000, seed=1)
    total = report[0]
    assert (report.seed, report.attempts, report.capped) == (1, 10_000, 0)
    assert 4800 < report.trials == sum(total.counts.values()) < 5200
    assert total.at_least(6) == total.pmf[6] == total.counts[6] / report.trials
    assert total.margin_of_error == pytest.approx(1.96 * math.sqrt(35 / 12 / 5000), rel=0.05)
    assert total.bin_width is None


def test_a_report_that_kept_nothing_can_be_read():
    report = dicevm.compile("given d6 > d1 + 5; d6").simulate(10, seed=1)
    assert report[0].pmf == {} and report[0].quantile(0.5) is None and math.isnan(report[0].mean)
    assert math.isnan(report[0].at_least(1)) and math.isnan(report[0].at_most(1))
    assert "nothing to count" in repr(report) and "nothing to count" in report.plot().svg
    assert report.to_pandas().empty and len(report.to_pandas(summary=True)) == 1


def test_outputs_are_found_by_position_and_by_title():
    odds = dicevm.compile('hit: d20 > 15; 2d6; word: "a"').odds()
    assert [output.name for output in odds] == ["hit", None, "word"] and len(odds) == 3
    assert odds["2d6"] is odds[1] and odds["word"] is odds[-1]
    assert odds["hit"].pmf[True] == pytest.approx(0.25) == odds["hit"].mean
    assert "hit" in odds and odds[0] in odds and "miss" not in odds
    with pytest.raises(KeyError, match="hit"):
        odds["miss"]
    with pytest.raises(dicevm.DiceError, match="a text has no"):
        odds["word"].at_least(0)


def test_a_sweep_is_a_sequence_of_settings():
    program = dicevm.compile("@seed + 10 * @b + 100 * @c", inputs={"seed": 0, "b": 0, "c": 0})
    sweep = program.sweep({"seed": np.arange(1, 3)}, b=(3, 4), c=5)
    assert [odds[0].mean for odds in sweep] == [531, 541, 532, 542]
    assert sweep[-1].inputs == {"seed": 2, "b": 4, "c": 5} and len(sweep[1:]) == 3


@pytest.mark.parametrize("options", [{}, {"trials": 10}])
def test_an_error_in_a_sweep_names_its_setting(options):
    with pytest.raises(dicevm.DiceError, match=r"(?s)division by zero.*\nwith n=0$"):
        dicevm.compile("input @n = 1; d6 / @n").sweep(n=[1, 0], **options)


def test_results_draw_themselves_and_keep_text_as_text():
    text = "<script>&amp;"
    program = dicevm.compile(f'input @n = 2; if d(@n) > 1 then "{text}" else "no"')
    for results in [program.odds(), program.simulate(99), program.sweep(n=[2, 3])]:
        picture = ElementTree.fromstring(results._repr_svg_())
        assert picture.tag.endswith("svg") and text in "".join(picture.itertext())


def test_a_plot_takes_a_view_and_a_title():
    odds = example("attack").odds()
    pictures = {odds.plot(view).svg for view in ["exactly", "at-least", "at-most", "summary"]}
    assert len(pictures) == 4 and odds.plot().svg in pictures
    assert "A title" in odds.plot(title="A title")._repr_svg_()


def test_a_table_keeps_values_as_they_are():
    source = 'input @fraction = 2; -d1; word: table(d(@fraction), 1: "=NA", else: "007")'
    table = dicevm.compile(source).odds().to_pandas()
    assert table.to_dict("list") == {
        "fraction": [2, 2, 2],
        "output": ["-d1", "word", "word"],
        "value": [-1, "=NA", "007"],
        "probability": [1.0, 0.5, 0.5],
    }


def test_without_pandas_a_table_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match=r"dicevm\[pandas\]"):
        dicevm.compile("d6").odds().to_pandas()
