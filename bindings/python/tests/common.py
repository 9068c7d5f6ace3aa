"""What the tests share: the project's cases and examples, and its command."""

import json
import os
import subprocess
from pathlib import Path

import dicevm

ROOT = Path(__file__).parents[3]

# `DICE` is the path of the command, if it has been built already.
_COMMAND = [os.environ["DICE"]] if "DICE" in os.environ else ["cargo", "run", "--quiet", "--"]

EXAMPLES = sorted(path.stem for path in (ROOT / "examples").glob("*.dice"))


def cases(name):
    lines = (ROOT / "tests" / "cases" / f"{name}.jsonl").read_text("utf-8").splitlines()
    assert lines
    return [json.loads(line) for line in lines]


def example_path(name):
    return ROOT / "examples" / f"{name}.dice"


def example(name):
    return dicevm.compile(example_path(name).read_text("utf-8"))


def run_dice(*arguments):
    command = [*_COMMAND, *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", check=False)


def dice(*arguments):
    """What the command prints."""
    process = run_dice(*arguments)
    assert process.returncode == 0, process.stderr
    return process.stdout


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def dice_json(*arguments):
    return json_lines(dice(*arguments, "--format", "json"))


def code(raised):
    """The code of the first error that `pytest.raises` has caught."""
    return next(one["code"] for one in raised.value.diagnostics if one["severity"] == "error")
