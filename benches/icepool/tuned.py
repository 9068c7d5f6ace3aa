"""Faster models of games in plain.py, each resting on an insight that the program does not state.

A game that is absent here has no faster model, so its plain one serves as both.
"""

from collections.abc import Callable, Hashable
from typing import cast

from icepool import Again, Die, MultisetEvaluator, Order, d, from_cumulative, lowest

from plain import JUMPS, Model, Outputs, clock_ticks, evaluated, strike


def turns_to_reach(goal: int, move: Callable[[int], Die[int]], limit: int) -> Die[int]:
    """The turns that it takes to go from 0 to `goal` or beyond, or `limit` if that is fewer.

    `map_and_time` and `time_to_sum` give the same answer, but carry every finished game through
    all later turns, which makes them ten or more times slower on long games.
    """
    moves = {place: move(place).clip(None, goal) for place in range(goal)}
    place: Die[int] = Die([0])
    finished = []
    for _ in range(limit - 1):
        place = place.map(moves)
        finished.append(place >= goal)
    return from_cumulative(range(1, limit + 1), [*finished, Die([True])])


def duel(*, hp: int) -> Outputs:
    limit = {30: 30, 75: 47}[hp]

    def rounds_to_kill(bonus: int) -> Die[int]:
        blow = strike(bonus)
        return turns_to_reach(hp, lambda damage: damage + blow, limit)

    # Wounds do not weaken a fighter, so the duel is a race between two independent times.
    hero, orc = rounds_to_kill(6), rounds_to_kill(4)
    return (hero <= orc).if_else("hero", "orc"), lowest(hero, orc)


def death_saves() -> Outputs:
    State = tuple[str, int, int]

    def save(state: State, roll: int) -> State:
        fate, successes, failures = state
        if fate != "dying":
            return state
        if roll == 20:
            return "revived", 0, 0
        if roll >= 10:
            return ("stable", 0, 0) if successes == 2 else (fate, successes + 1, failures)
        failures += 2 if roll == 1 else 1
        return ("dead", 0, 0) if failures >= 3 else (fate, successes, failures)

    # Faces that act alike are merged, so that each state tries four rolls and not twenty.
    roll: Die[int] = Die({1: 1, 2: 8, 10: 10, 20: 1})
    start: Die[State] = Die([("dying", 0, 0)])
    end = start.map_and_time(save, roll, star=False, time_limit=5)
    return end.marginals[0].marginals[0], end.marginals[1]


def warhammer() -> Outputs:
    # The rolls to hit, wound and save fold into one die of damage for each shot.
    unsaved = (d(6) >= 3) & (d(6) >= 4) & (d(6) < 4)
    shot = unsaved.if_else(d(3), 0).simplify()

    def wound(lost: int, damage: int) -> int:
        """The unit's wounds lost. Damage stops at the end of a model, and of the unit."""
        return min(lost + damage, lost // 3 * 3 + 3, 15)

    return (Die([0]).map(wound, shot, repeat=20) // 3,)


def progress_clock(*, segments: int) -> Outputs:
    roll = clock_ticks()
    return (turns_to_reach(segments, lambda filled: filled + roll, segments),)


def yahtzee() -> Outputs:
    def roll_the_rest(kept: int) -> Die[int]:
        # By symmetry, it does not matter which face the kept dice show.
        return evaluated((d(6).pool(5 - kept) + [1] * kept).largest_count())

    start: Die[int] = Die([0])
    largest: Die[int] = start.map({kept: roll_the_rest(kept) for kept in range(6)}, repeat=3)
    return largest == 5, largest


def pig(*, hold: int) -> Outputs:
    # One number for the state is cheaper than a tuple.
    bust = -1

    def throw(score: int, roll: int) -> int:
        if score == bust or score >= hold:
            return score
        return bust if roll == 1 else score + roll

    # A throw that does not end the turn scores at least 2.
    end: Die[int] = Die([0]).map(throw, d(6), repeat=(hold + 1) // 2)
    return end.map({bust: 0}), end == bust


def countdown(*, size: int) -> Outputs:
    # The pool lasts as long as its longest-lived die.
    life: Die[int] = Die([1, 1 + Again], times=[1, 5], again_depth=170, again_end=1)
    return (life.highest(size),)


def snakes_and_ladders() -> Outputs:
    turns = turns_to_reach(30, lambda square: (square + d(6)).map(JUMPS), 188)
    return turns, turns <= 10


class Uncancelled(MultisetEvaluator[int, tuple[int, int]]):
    """How many action dice no danger die cancels, and the best of them, or 0.

    This is about twice as fast as evaluating the difference of the pools.
    """

    def next_state(
        self, state: Hashable, order: Order, outcome: int, /, *counts: int
    ) -> tuple[int, int]:
        left, best = cast("tuple[int, int]", state) if state else (0, 0)
        action, danger = counts
        if action > danger:
            return left + action - danger, max(best, outcome)
        return left, best


def cancelling_pools() -> Outputs:
    left = evaluated(Uncancelled().evaluate(d(6).pool(11), d(6).pool(11)))
    return left.marginals[0], left.marginals[1]


MODELS: dict[str, Model] = {
    "Duel, 30 hit points": duel,
    "Duel, 75 hit points": duel,
    "Death saves": death_saves,
    "Warhammer damage that does not spill": warhammer,
    "Progress clock": progress_clock,
    "Yahtzee in three rolls": yahtzee,
    "Pig, holding at 20": pig,
    "Countdown pool": countdown,
    "Snakes and ladders": snakes_and_ladders,
    "Cancelling pools, 11d6 against 11d6": cancelling_pools,
}
