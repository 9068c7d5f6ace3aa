"""The ten workloads as an expert would write them in NumPy.

They use the fastest generator and the smallest types, work in blocks that fit the cache, and never
sort. One bounded draw stands for several dice, and a table gives what those dice come to.
"""

from collections.abc import Callable
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Kernel: TypeAlias = Callable[[np.random.Generator, int], Array]

BLOCK = 1 << 15


def sample(kernel: Kernel, size: int, seed: int, dtype: Any = None) -> Array:
    """Without a `dtype`, the totals keep the kernel's own type, of one or two bytes."""
    rng = np.random.Generator(np.random.SFC64(seed))
    totals = np.empty(size, dtype or kernel(rng, 1).dtype)
    for start in range(0, size, BLOCK):
        block = totals[start : start + BLOCK]
        block[:] = kernel(rng, len(block))
    return totals


def packed(dice: int, faces: range, total: Callable[..., int], dtype: Any = np.uint8) -> Kernel:
    """Draws some dice at once, and looks up their `total`."""
    table = np.array([total(roll) for roll in product(faces, repeat=dice)], dtype)
    return lambda rng, n: table.take(rng.integers(0, len(table), n, np.uint16), mode="clip")


def summed(*kernels: Kernel) -> Kernel:
    def kernel(rng: np.random.Generator, n: int) -> Array:
        totals = kernels[0](rng, n)
        for other in kernels[1:]:
            totals += other(rng, n)
        return totals

    return kernel


D6, D10, D20 = range(1, 7), range(1, 11), range(1, 21)


def d20_plus_5(rng: np.random.Generator, n: int) -> Array:
    return rng.integers(6, 26, n, np.uint16)


def drop_lowest(roll: tuple[int, ...]) -> int:
    return sum(roll) - min(roll)


def successes(dice: int) -> Kernel:
    return packed(dice, D10, lambda roll: sum(face >= 8 for face in roll))


# The sum is in the low byte, and the number of sixes in the high one.
_FOUR_D6_AND_SIXES = packed(4, D6, lambda roll: sum(roll) | roll.count(6) << 8, np.uint16)


def exploding_8d6(rng: np.random.Generator, n: int) -> Array:
    first = _FOUR_D6_AND_SIXES(rng, n) + _FOUR_D6_AND_SIXES(rng, n)
    totals: Array = first & 0xFF
    waiting = first >> 8
    live = np.flatnonzero(waiting)
    waiting = waiting[live]
    while len(live):
        faces = rng.integers(1, 7, len(live), np.uint16)
        totals[live] += faces
        waiting -= faces != 6
        still = np.flatnonzero(waiting)
        live, waiting = live[still], waiting[still]
    return totals


# Byte k counts the dice that show k + 2 or more.
_FIVE_D6_AT_LEAST = packed(
    5, D6, lambda roll: sum(sum(face >= k + 2 for face in roll) << 8 * k for k in range(5)), "<u8"
)
_TWENTY_D6_AT_LEAST = summed(*[_FIVE_D6_AT_LEAST] * 4)


def highest_10_of_20d6(rng: np.random.Generator, n: int) -> Array:
    """The best ten are 10, and 1 more for each of them that reaches 2, then 3, and so on to 6."""
    at_least = _TWENTY_D6_AT_LEAST(rng, n)
    capped = np.minimum(at_least.view(np.uint8), 10).view("<u8")
    # The product adds all the bytes into the highest.
    above_one: Array = (capped * np.uint64(0x0101010101010101)) >> np.uint64(56)
    totals = above_one.astype(np.uint8)
    totals += 10
    return totals


def highest_3_of_exploding_5d10(rng: np.random.Generator, n: int) -> Array:
    """Each die is some tens and then a face below ten, so the tens are only counted."""
    tens = np.zeros(n, np.uint8)
    first, second, third = (np.zeros(n, np.uint8) for _ in range(3))
    for _ in range(5):
        faces = rng.integers(1, 11, n, np.uint16).astype(np.uint8)
        live = np.flatnonzero(faces == 10)
        while len(live):
            tens[live] += 1
            faces[live] = again = rng.integers(1, 11, len(live), np.uint8)
            live = live[again == 10]
        first, faces = np.maximum(first, faces), np.minimum(first, faces)
        second, faces = np.maximum(second, faces), np.minimum(second, faces)
        third = np.maximum(third, faces)
    totals: Array = np.minimum(tens, 3) * np.uint8(10)
    totals += first * (tens < 3) + second * (tens < 2) + third * (tens < 1)
    return totals


KERNELS: dict[str, Kernel] = {
    "1d20+5": d20_plus_5,
    "3d6": packed(3, D6, sum),
    "4d6kh3": packed(4, D6, drop_lowest),
    "2d20kh1+7": packed(2, D20, lambda roll: max(roll) + 7),
    "8d6!": exploding_8d6,
    "10d10>=8": summed(successes(4), successes(3), successes(3)),
    "4d6r<2kh3": packed(4, range(2, 7), drop_lowest),
    "100d6": summed(*[packed(5, D6, sum, np.uint16)] * 20),
    "20d6kh10": highest_10_of_20d6,
    "5d10!kh3": highest_3_of_exploding_5d10,
}
