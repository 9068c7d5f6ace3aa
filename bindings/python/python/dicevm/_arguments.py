"""Checking arguments. A wrong type is a `TypeError`, and a wrong value a `DiceError`."""

import operator
import secrets
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, SupportsIndex, TypeAlias, TypeVar

from ._native import MAX_SETTINGS, MAX_TRIALS, bad_setting

Inputs: TypeAlias = Mapping[str, SupportsIndex]
Limits: TypeAlias = Mapping[str, SupportsIndex]
Swept: TypeAlias = Iterable[SupportsIndex] | SupportsIndex
# A float is allowed so that a billion can be written `1e9`.
Count: TypeAlias = SupportsIndex | float
# Names and values, as the native module takes them.
Pairs: TypeAlias = tuple[tuple[str, int], ...]

_Value = TypeVar("_Value")

_SIGNED = range(-(2**63), 2**63)
_UNSIGNED = range(2**64)


def whole_number(name: str, value: Any, allowed: range = _SIGNED) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} has to be an int, not {type(value).__name__}") from None
    if number not in allowed:
        raise bad_setting(f"{name} has to be from {allowed[0]} to {allowed[-1]}")
    return number


def trials(name: str, value: Count, fewest: int = 1) -> int:
    if isinstance(value, float):
        if not value.is_integer():
            raise bad_setting(f"{name} has to be a whole number, not {value}")
        value = int(value)
    return whole_number(name, value, range(fewest, MAX_TRIALS + 1))


def seed(value: SupportsIndex | None) -> int:
    """The seed that was given, or else a fresh one that JavaScript can hold."""
    # The library's fresh seeds would be the same in every child of a fork.
    return secrets.randbits(53) if value is None else whole_number("seed", value, _UNSIGNED)


def threads(value: SupportsIndex | None) -> int | None:
    return None if value is None else whole_number("threads", value, range(1, 2**32))


def inputs(values: Inputs | None) -> Pairs:
    return () if values is None else _named_numbers("inputs", values, _SIGNED)


def limits(values: Limits | None) -> Pairs:
    return () if values is None else _named_numbers("limits", values, _UNSIGNED)


def swept_values(name: str, values: Iterable[SupportsIndex]) -> list[int]:
    # The values may be endless, so take only enough for the library to refuse them.
    return [whole_number(f"a value of {name!r}", one) for one in islice(values, MAX_SETTINGS + 1)]


def items(name: str, values: Mapping[str, _Value] | None) -> Iterable[tuple[str, _Value]]:
    if values is None:
        return ()
    if not hasattr(values, "items"):
        raise TypeError(f"{name} has to be a dict, not {type(values).__name__}")
    return values.items()


def _named_numbers(name: str, values: Mapping[str, SupportsIndex], allowed: range) -> Pairs:
    return tuple(
        (key, whole_number(f"{name}[{key!r}]", value, allowed))
        for key, value in items(name, values)
    )
