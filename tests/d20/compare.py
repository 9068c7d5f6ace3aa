"""Compares the dialect `avrae` with the package `d20`: `python compare.py PATH_TO_dice [ROLLS]`.

Each generated roll is made by `d20`, whose faces are recorded, and then replayed by `dice`. Both
have to give the same total, or both have to fail.
"""

import json
import random
import subprocess
import sys
from collections import Counter
from typing import NamedTuple
from unittest.mock import patch

import d20

DEFAULT_ROLLS = 3000
# A test that passed over most of its rolls would still succeed.
LEAST_SHARE_AGREED = 0.85

OPERATORS = ["+", "+", "-", "*", "/", "//", "%", " + ", "==", "!=", "<", ">", "<=", ">="]
CONSTANTS = ["1", "2", "3", "7", "0", ".5", "2.", "1.5"]


class Generator:
    """Makes rolls from Avrae's grammar."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def expression(self, depth: int) -> str:
        text = self.operand(depth)
        for _ in range(self.random.choice([0, 0, 1, 1, 2])):
            text += self.random.choice(OPERATORS) + self.operand(depth)
        return text

    def operand(self, depth: int) -> str:
        sign = self.random.choice(["", "", "", "", "", "-", "+", "--"])
        label = self.random.choice(["", "", "", "", " [fire]"])
        kind = self.random.randrange(8 if depth > 0 else 6)
        if kind < 4:
            return sign + self.term() + label
        if kind < 6:
            return sign + self.random.choice(CONSTANTS) + label
        members = [self.expression(depth - 1) for _ in range(self.random.choice([1, 1, 2, 3]))]
        last_comma = self.random.choice(["", "", ","])
        return f"{sign}({', '.join(members)}{last_comma}){self.operations(['k', 'p'], 8)}{label}"

    def term(self) -> str:
        count = self.random.choice(["", "0", "1", "2", "2", "3", "4", "6"])
        sides = self.random.choice([2, 3, 4, 6, 6, 6, 8, 20, 100])
        words = ["k", "k", "p", "p", "ro", "rr", "ra", "e", "mi", "ma"]
        return f"{count}d{'%' if sides == 100 else sides}{self.operations(words, sides)}"

    def operations(self, words: list[str], sides: int) -> str:
        chosen = self.random.choices(words, k=self.random.choice([0, 1, 1, 2, 2, 3, 4]))
        return "".join(word + self.selector(word, sides) for word in chosen)

    def selector(self, word: str, sides: int) -> str:
        face = self.random.randint(1, sides)
        if word in ("mi", "ma"):
            return str(face)
        # `rr` never ends if it picks by rank.
        start = self.random.choice(["", "<", ">"] + ([] if word == "rr" else ["h", "l"]))
        return f"{start}{self.random.randrange(4) if start in ('h', 'l') else face}"


class Rolled(NamedTuple):
    # `None` if the roll failed.
    total: int | None
    faces: list[int]


def roll_with_d20(notation: str, source: random.Random) -> Rolled:
    faces: list[int] = []

    # `d20` asks for a tens die by its values, and for any other die by its number of sides.
    def draw(start: int, stop: int | None = None, step: int = 1) -> int:
        drawn = source.randrange(start, stop, step)
        faces.append(drawn + 1 if stop is None else drawn)
        return drawn

    with patch("random.randrange", draw):
        try:
            return Rolled(d20.roll(notation).total, faces)
        except d20.RollValueError:
            return Rolled(None, faces)


def replay_with_dice(dice: str, notation: str, faces: list[int]) -> tuple[int | None, str]:
    """The total, or `None` if the roll failed, and what was said of it."""
    command = [dice, "roll", "--dialect=avrae", "--format=json"]
    if faces:
        command.append("--faces=" + ",".join(map(str, faces)))
    ran = subprocess.run([*command, "--", notation], capture_output=True, text=True, check=False)
    total = json.loads(ran.stdout)["outputs"][0]["total"] if ran.returncode == 0 else None
    return total, ran.stderr


def compare(dice: str, notation: str, source: random.Random) -> str:
    try:
        expected = roll_with_d20(notation, source)
    except d20.TooManyRolls:
        return "too long for d20"
    total, said = replay_with_dice(dice, notation, expected.faces)
    codes = [json.loads(diagnostic)["code"] for diagnostic in said.splitlines()]
    if expected.total is None and "division-by-zero" in codes:
        return "both failed"
    if total is not None and total == expected.total:
        return "agreed"
    print(f"{notation} on {expected.faces} is {total}, and not {expected.total}\n{said}")
    return "differed"


def main() -> None:
    dice, *rest = sys.argv[1:]
    rolls = int(rest[0]) if rest else DEFAULT_ROLLS
    verdicts = Counter(
        compare(dice, Generator(seed).expression(2), random.Random(seed)) for seed in range(rolls)
    )
    print(dict(verdicts))
    if verdicts["differed"] or verdicts["agreed"] < LEAST_SHARE_AGREED * rolls:
        sys.exit(1)


if __name__ == "__main__":
    main()
