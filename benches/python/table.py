"""Prints the Python package's tables in the manual. With `--check`, it only checks the rivals."""

import math
import random
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from statistics import geometric_mean

import dicevm
import numpy as np

import peers
import tuned_numpy

ROUNDS = 9
ROLLS = 1000


def main() -> None:
    check_rivals()
    if "--check" in sys.argv:
        return
    for size in (10**6, 10**7):
        times = {workload: time_samples(workload, size) for workload in tuned_numpy.KERNELS}
        print_table(f"ns a trial, of {size:,}", ["NumPy", "narrow"], times, 1e9 / size)
    for heading, rolls in [("notation", peers.from_notation), ("one parse", peers.parsed_once)]:
        times = {workload: time_rolls(rolls(workload)) for workload in peers.SPELLINGS}
        print_table(f"µs a roll, from {heading}", ["d20", "d7"], times, 1e6 / ROLLS)


def time_samples(workload: str, size: int) -> list[float]:
    in_numpy = partial(tuned_numpy.sample, tuned_numpy.KERNELS[workload], size, seed=1)
    in_dicevm = partial(dicevm.compile(workload).sample, size, seed=1, threads=1)
    return best_times([in_dicevm, partial(in_numpy, dtype=np.int64), in_numpy])


def time_rolls(rolls: list[peers.Roll]) -> list[float]:
    def repeat(roll: peers.Roll) -> None:
        for _ in range(ROLLS):
            roll()

    return best_times([partial(repeat, roll) for roll in rolls])


def best_times(rivals: Sequence[Callable[[], object]]) -> list[float]:
    """The rivals take turns, so that a drift in the machine's speed touches them all."""
    best = [math.inf] * len(rivals)
    for _ in range(ROUNDS):
        for index, rival in enumerate(rivals):
            start = time.perf_counter()
            rival()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def print_table(
    heading: str, rivals: list[str], times: dict[str, list[float]], scale: float
) -> None:
    """Each workload has dicevm's time first, and then those of the rivals."""

    def print_row(name: str, cells: list[str], ratios: Sequence[float] = ()) -> None:
        print("|", " | ".join([name, *cells, *(f"{ratio:.1f}x" for ratio in ratios)]), "|")

    print_row(heading, ["dicevm", *rivals, *(f"{rival} / dicevm" for rival in rivals)])
    print("|---|" + "--:|" * (1 + 2 * len(rivals)))
    ratios = {name: [theirs / row[0] for theirs in row[1:]] for name, row in times.items()}
    for name, row in times.items():
        print_row(f"`{name}`", [f"{seconds * scale:.3g}" for seconds in row], ratios[name])
    columns, blanks = list(zip(*ratios.values(), strict=True)), [""] * (1 + len(rivals))
    print_row("geometric mean", blanks, [geometric_mean(column) for column in columns])
    print_row("lowest", blanks, [min(column) for column in columns])
    print()


def check_rivals() -> None:
    """A rival that rolled something else would make its ratio meaningless."""
    random.seed(1)
    for workload, kernel in tuned_numpy.KERNELS.items():
        check_totals(workload, tuned_numpy.sample(kernel, 200_000, seed=1))
    for workload in peers.SPELLINGS:
        for roll in peers.parsed_once(workload)[1:]:
            check_totals(workload, np.array([roll()[0] for _ in range(2000)]))


def check_totals(workload: str, totals: tuned_numpy.Array) -> None:
    """The Kolmogorov-Smirnov test against the exact odds, at a level of about one in a million."""
    odds = dicevm.compile(workload).odds()[0]
    gap = max(abs(np.mean(totals <= value) - odds.at_most(value)) for value in odds.pmf)
    if gap > 2.7 / math.sqrt(len(totals)):
        sys.exit(f"a rival does not roll {workload}: its chances are off by {gap:.4f}")


if __name__ == "__main__":
    main()
