"""Runs the examples of the manual, and the notebook."""

import doctest
import re

import nbclient
import nbformat
import pytest

import dicevm
from common import ROOT

PAGE = ROOT / "docs" / "python.md"
FOLDER = ROOT / "bindings" / "python"


@pytest.mark.parametrize("page", [PAGE, FOLDER / "README.md"], ids=lambda page: page.name)
def test_each_example_prints_what_its_page_shows(page):
    results = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert results.attempted > 0 and results.failed == 0


def test_the_docstring_prints_what_it_shows():
    results = doctest.testmod(dicevm)
    assert results.attempted > 0 and results.failed == 0


def test_each_translation_from_another_package_runs():
    calls = re.findall(r"^\| \w+: .* \| `(dicevm\..*)` \|$", PAGE.read_text("utf-8"), re.MULTILINE)
    assert len(calls) == 10
    for call in calls:
        assert eval(call, {"dicevm": dicevm}) is not None, call


def test_the_notebook_balances_its_fight():
    notebook = nbformat.read(FOLDER / "examples" / "balancing-a-fight.ipynb", as_version=4)
    nbclient.execute(notebook)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/svg+xml" in output.get("data", {}) for output in outputs) == 3
    assert "".join(output.get("text", "") for output in outputs) == (
        "With 34 hit points, the knight wins 66.8% of fights.\n"
        "Victories take 5.0 rounds, and defeats 4.4.\n"
    )
