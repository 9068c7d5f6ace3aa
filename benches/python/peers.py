"""One roll and its text, in dicevm, d20 and d7. Each function returns the total and the text."""

from collections.abc import Callable
from typing import TypeAlias

import d20
import dicevm
from d7.dice_expression import DiceExpression

Roll: TypeAlias = Callable[[], tuple[int, str]]

# The ten workloads in the notation of d20 and of d7. Neither can count successes.
SPELLINGS = {
    "1d20+5": ("1d20+5", "1d20+5"),
    "3d6": ("3d6", "3d6"),
    "4d6kh3": ("4d6kh3", "4d6kh3"),
    "2d20kh1+7": ("2d20kh1+7", "2d20kh1+7"),
    "8d6!": ("8d6e6", "8d6!"),
    "4d6r<2kh3": ("4d6rr<2kh3", "4d6rr<2kh3"),
    "100d6": ("100d6", "100d6"),
    "20d6kh10": ("20d6kh10", "20d6kh10"),
    "5d10!kh3": ("5d10e10kh3", "5d10kh3!"),
}


def from_notation(workload: str) -> list[Roll]:
    """Each call is given the notation. dicevm and d20 both remember what they have parsed."""
    for_d20, for_d7 = SPELLINGS[workload]
    return [
        lambda: _in_dicevm(dicevm.roll(workload)),
        lambda: _in_d20(d20.roll(for_d20)),
        lambda: _in_d7(DiceExpression(for_d7)),
    ]


def parsed_once(workload: str) -> list[Roll]:
    for_d20, for_d7 = SPELLINGS[workload]
    roller = dicevm.compile(workload).roller()
    tree, expression = d20.parse(for_d20), DiceExpression(for_d7)
    return [
        lambda: _in_dicevm(roller.roll()),
        lambda: _in_d20(d20.roll(tree)),
        lambda: _in_d7(expression),
    ]


def _in_dicevm(roll: dicevm.Roll) -> tuple[int, str]:
    return roll.total, roll.text


def _in_d20(roll: d20.RollResult) -> tuple[int, str]:
    return roll.total, str(roll)


def _in_d7(expression: DiceExpression) -> tuple[int, str]:
    """d7's own text is JSON, which is slow to make. This is the least that a user would print."""
    total = expression.roll()
    return total, f"{[die.result() for die in expression.dice]} = {total}"
