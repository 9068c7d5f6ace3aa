"""Games from tests/cases/games.jsonl, written for icepool.

A model takes its game's inputs and returns a die for each output, in the program's order. It
builds all its own dice, so that none of its work is done at import, outside the timing.

An endless loop is followed for the fewest turns that bring every chance, mean and variance within
1e-9 of the case. Other inputs may need more.
"""

from collections.abc import Callable, Hashable
from functools import cache
from typing import Any, cast

from icepool import (
    Again,
    Deck,
    Die,
    MultisetEvaluator,
    Order,
    Vector,
    d,
    from_cumulative,
    lowest,
    standard_pool,
)

Outputs = tuple[Die[Any], ...]
Model = Callable[..., Outputs]


def evaluated(result: object) -> Die[Any]:
    """Narrows the type of a pool's evaluation, which is a die outside a `multiset_function`."""
    assert isinstance(result, Die)
    return result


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
        strike = (d(20) + bonus >= 15).if_else(d(8) + 3, 0).simplify()
        return turns_to_reach(hp, lambda damage: damage + strike, limit)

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


def risk(*, attackers: int, defenders: int) -> Outputs:
    def losses(attack: int, defence: int) -> Die[Vector[int]]:
        # `sort_pair` miscounts one die against two in icepool 2.1.3, so both sides are trimmed.
        pairs = min(attack, defence)
        wins = d(6).pool(attack).highest(pairs).sort_pair(">", d(6).pool(defence).highest(pairs))
        return evaluated(wins.size()).map(lambda won: Vector((pairs - won, won)))

    rounds = {(a, b): losses(a, b) for a in (1, 2, 3) for b in (1, 2)}

    @cache
    def fight(a: int, b: int) -> Die[tuple[int, int]]:
        if a == 0 or b == 0:
            return Die([(a, b)])
        return rounds[min(a, 3), min(b, 2)].map(lambda lost: (a - lost[0], b - lost[1]))

    # Each round costs an army at least. `repeat="inf"` would solve a linear system, far slower.
    start: Die[tuple[int, int]] = Die([(attackers, defenders)])
    left = start.map(fight, star=True, time_limit=attackers + defenders).marginals[0]
    return left > 0, left


def warhammer() -> Outputs:
    unsaved = (d(6) >= 3) & (d(6) >= 4) & (d(6) < 4)
    shot = unsaved.if_else(d(3), 0).simplify()

    def wound(lost: int, damage: int) -> int:
        """The unit's wounds lost. Damage stops at the end of a model, and of the unit."""
        return min(lost + damage, lost // 3 * 3 + 3, 15)

    return (Die([0]).map(wound, shot, repeat=20) // 3,)


def progress_clock(*, segments: int) -> Outputs:
    def ticks(low: int, high: int) -> int:
        if high == 6:
            return 5 if low == 6 else 3
        return 2 if high >= 4 else 1

    roll: Die[int] = evaluated(d(6).pool(2).expand()).map(ticks, star=True)
    return (turns_to_reach(segments, lambda filled: filled + roll, segments),)


def yahtzee() -> Outputs:
    def roll_the_rest(kept: int) -> Die[int]:
        # By symmetry, it does not matter which face the kept dice show.
        return evaluated((d(6).pool(5 - kept) + [1] * kept).largest_count())

    start: Die[int] = Die([0])
    largest: Die[int] = start.map({kept: roll_the_rest(kept) for kept in range(6)}, repeat=3)
    return largest == 5, largest


def pig(*, hold: int) -> Outputs:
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
    jumps = {3: 22, 5: 8, 11: 26, 20: 29, 17: 4, 19: 7, 21: 9, 27: 1}
    turns = turns_to_reach(30, lambda square: (square + d(6)).map(jumps), 188)
    return turns, turns <= 10


def apocalypse_world(*, stat: int) -> Outputs:
    def result(total: int) -> str:
        return "miss" if total <= 6 else "partial" if total <= 9 else "hit"

    return ((2 @ d(6) + stat).map(result),)


def genesys() -> Outputs:
    def symbols(successes: list[int], advantage: list[int]) -> Die[Vector[int]]:
        return Die([Vector(face) for face in zip(successes, advantage, strict=True)])

    ability = symbols([0, 1, 1, 2, 0, 0, 1, 0], [0, 0, 0, 0, 1, 1, 1, 2])
    proficiency = symbols(
        [0, 1, 1, 2, 2, 0, 1, 1, 1, 0, 0, 1], [0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 0]
    )
    difficulty = symbols([0, 1, 2, 0, 0, 0, 0, 1], [0, 0, 0, 1, 1, 1, 2, 1])
    net = 2 @ ability + 2 @ proficiency - 3 @ difficulty
    return (
        net.marginals[0] >= 1,
        net.marginals[1],
        # No other output depends on triumphs, so they need no place in the vector.
        d(12).highest(2) == 12,
        net.map(lambda total: total[0] >= 1 and total[1] >= 1),
    )


def one_roll_engine() -> Outputs:
    # Two evaluations are faster than a joint one by `multiset_function`.
    roll = d(10).pool(10)
    best = evaluated(roll.largest_count_and_outcome())
    sets = evaluated(roll.keep_counts(">=", 2).unique().size())
    return best.marginals[0], best.marginals[1], sets


def mixed_pool() -> Outputs:
    dice = standard_pool([12, 12, 12, 10, 10, 8])
    return evaluated(dice.largest_count()), evaluated(dice.largest_straight())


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


def seven_cards() -> Outputs:
    # A card counts as (lands, key cards).
    deck: Deck[Vector[int]] = Deck({Vector((0, 0)): 32, Vector((1, 0)): 24, Vector((0, 1)): 4})
    hand = evaluated(deck.deal(7).sum())
    return hand.marginals[0], hand.map(lambda held: 2 <= held[0] <= 4 and held[1] > 0)


MODELS: dict[str, Model] = {
    "Duel, 30 hit points": duel,
    "Duel, 75 hit points": duel,
    "Death saves": death_saves,
    "Risk, 10 against 7": risk,
    "Risk, 30 against 30": risk,
    "Warhammer damage that does not spill": warhammer,
    "Progress clock": progress_clock,
    "Yahtzee in three rolls": yahtzee,
    "Pig, holding at 20": pig,
    "Countdown pool": countdown,
    "Snakes and ladders": snakes_and_ladders,
    "A move in Apocalypse World": apocalypse_world,
    "Genesys symbols": genesys,
    "One-Roll Engine, 10d10": one_roll_engine,
    "Sets and straights in a mixed pool": mixed_pool,
    "Cancelling pools, 11d6 against 11d6": cancelling_pools,
    "Seven cards of sixty": seven_cards,
}
