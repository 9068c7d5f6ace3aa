"""Games from tests/cases/games.jsonl, as a competent user of icepool would first write them.

Each model follows its dice program, with the same state variables, and uses icepool's standard
tool for the job. Dice that do not depend on the state are built once.

A model takes its game's inputs and returns a die for each output, in the program's order. It
builds all its own dice, so that none of its work is done at import, outside the timing.

An endless loop is followed for the fewest turns that pass the check against the case. Other inputs
may need more.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from icepool import (
    Deck,
    Die,
    MultisetExpression,
    Pool,
    Vector,
    d,
    multiset_function,
    standard_pool,
)

Outputs = tuple[Die[Any], ...]
Model = Callable[..., Outputs]


def evaluated(result: object) -> Die[Any]:
    """Narrows the type of a pool's evaluation, which is a die outside a `multiset_function`."""
    assert isinstance(result, Die)
    return result


def strike(bonus: int) -> Die[int]:
    return (d(20) + bonus >= 15).if_else(d(8) + 3, 0).simplify()


def duel(*, hp: int) -> Outputs:
    State = tuple[int, int, int]

    def hero_strikes(state: State, damage: int) -> State:
        hero, orc, rounds = state
        return (hero, max(orc - damage, 0), rounds + 1) if hero > 0 and orc > 0 else state

    def orc_strikes(state: State, damage: int) -> State:
        hero, orc, rounds = state
        return (max(hero - damage, 0), orc, rounds) if orc > 0 else state

    hero_damage, orc_damage = strike(6), strike(4)
    fight: Die[State] = Die([(hp, hp, 0)])
    # A `map` for each blow tries 9 + 9 rolls a round, where one for the round would try 9 * 9.
    # `map_and_time` on whole rounds is three times slower, even with each state's round cached.
    for _ in range({30: 30, 75: 47}[hp]):
        fight = fight.map(hero_strikes, hero_damage, star=False)
        fight = fight.map(orc_strikes, orc_damage, star=False)
    return (fight.marginals[0] > 0).if_else("hero", "orc"), fight.marginals[2]


def death_saves() -> Outputs:
    State = tuple[str, int, int]

    def save(state: State, roll: int) -> State:
        fate, successes, failures = state
        if fate != "dying":
            return state
        if roll >= 10:
            successes += 1
        else:
            failures += 2 if roll == 1 else 1
        if roll == 20:
            fate = "revived"
        elif successes >= 3:
            fate = "stable"
        elif failures >= 3:
            fate = "dead"
        return fate, successes, failures

    start: Die[State] = Die([("dying", 0, 0)])
    end = start.map_and_time(save, d(20), star=False, time_limit=5)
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
    State = tuple[int, int]

    def wound(state: State, damage: int) -> State:
        slain, left = state
        return (slain + 1, 3) if damage >= left else (slain, left - damage)

    hits = 20 @ (d(6) >= 3)
    wounds = hits @ (d(6) >= 4)
    unsaved = wounds @ (d(6) < 4)
    # Each number of shots builds on the last, where `repeat=shots` would start again.
    after: list[Die[State]] = [Die([(0, 3)])]
    for _ in range(unsaved.max_outcome()):
        after.append(after[-1].map(wound, d(3), star=False))
    return (unsaved.map(lambda shots: after[shots].marginals[0]).clip(None, 5),)


def clock_ticks() -> Die[int]:
    def ticks(low: int, high: int) -> int:
        if high == 6:
            return 5 if low == 6 else 3
        return 2 if high >= 4 else 1

    return evaluated(d(6).pool(2).expand()).map(ticks, star=True)


def progress_clock(*, segments: int) -> Outputs:
    return (clock_ticks().time_to_sum(segments),)


def yahtzee() -> Outputs:
    @cache
    def roll_the_rest(size: int, face: int) -> Die[tuple[int, int]]:
        """The size and face of the largest set, after keeping `size` dice that show `face`."""
        dice = Pool([face] * size + [d(6)] * (5 - size))
        return evaluated(dice.largest_count_and_outcome())

    first = evaluated(d(6).pool(5).largest_count_and_outcome())
    largest = first.map(roll_the_rest, star=True, repeat=2).marginals[0]
    return largest == 5, largest


def pig(*, hold: int) -> Outputs:
    State = tuple[int, bool]

    def throw(state: State, roll: int) -> State:
        score, bust = state
        if bust or score >= hold:
            return state
        return (0, True) if roll == 1 else (score + roll, False)

    start: Die[State] = Die([(0, False)])
    # A throw that does not end the turn scores at least 2.
    end: Die[State] = start.map(throw, d(6), star=False, repeat=(hold + 1) // 2)
    return end.marginals[0], end.marginals[1]


def countdown(*, size: int) -> Outputs:
    six = d(6) >= 6
    left = {dice: dice - dice @ six for dice in range(1, size + 1)}
    start: Die[int] = Die([size])
    return (start.map_and_time(left, time_limit=171).marginals[1],)


JUMPS = {3: 22, 5: 8, 11: 26, 20: 29, 17: 4, 19: 7, 21: 9, 27: 1}


def snakes_and_ladders() -> Outputs:
    moves: dict[int, Die[int]] = {
        square: (square + d(6)).map(JUMPS).clip(None, 30) for square in range(30)
    }
    start: Die[int] = Die([0])
    turns = start.map_and_time(moves, time_limit=188).marginals[1]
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


def cancelling_pools() -> Outputs:
    def uncancelled(action: MultisetExpression[int], danger: MultisetExpression[int]) -> object:
        left = action - danger
        return left.size(), left.highest(1).sum()

    # icepool's annotation of `multiset_function` allows only one pool.
    evaluator: Any = multiset_function(uncancelled)  # type: ignore[arg-type]
    left = evaluated(evaluator(d(6).pool(11), d(6).pool(11)))
    return left.marginals[0], left.marginals[1]


def seven_cards() -> Outputs:
    deck: Deck[int] = Deck({0: 32, 1: 24, 2: 4})
    hand = evaluated(deck.deal(7).expand())
    return (
        hand.map(lambda cards: cards.count(1)),
        hand.map(lambda cards: 2 <= cards.count(1) <= 4 and 2 in cards),
    )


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
