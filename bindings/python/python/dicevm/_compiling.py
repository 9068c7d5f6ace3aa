"""From notation, or from the bytes of a compiled file, to a program."""

import warnings
from collections.abc import Iterable
from functools import lru_cache
from typing import SupportsIndex

from . import _arguments, _native
from ._arguments import Inputs, Limits, Pairs
from ._program import Program


def compile(
    source: str,
    *,
    dialect: str = "standard",
    order: str | None = None,
    max_reroll: SupportsIndex | None = None,
    only: Iterable[str] = (),
    inputs: Inputs | None = None,
    limits: Limits | None = None,
) -> Program:
    """Compile a roll or a whole program.

    Args:
        source: The notation, such as `"4d6kh3"` or the text of a `.dice` file.
        dialect: Whose notation it is, such as `"roll20"`, `"foundry"`, `"avrae"` or `"d7"`.
        order: The order of modifiers, such as `"written"` or `"reroll, explode"`.
        max_reroll: How often `r` rerolls one die at most.
        only: The labels of the outputs to report, if not all of them.
        inputs: Values for inputs, such as `{"ac": 15}`. The source need not declare them.
        limits: Changes to the limits, such as `{"steps": 100_000}`.

    Raises:
        DiceError: If the notation has a mistake. A likely one is a `DiceWarning`.
    """
    if max_reroll is not None:
        max_reroll = _arguments.whole_number("max_reroll", max_reroll, range(2**32))
    labels = [only] if isinstance(only, str) else list(only)
    values, changes = _arguments.inputs(inputs), _arguments.limits(limits)
    program = _native.compile(source, dialect, order, max_reroll, labels, values, changes)
    _warn(program)
    return Program(program)


def load(
    data: bytes | bytearray | memoryview,
    *,
    inputs: Inputs | None = None,
    limits: Limits | None = None,
) -> Program:
    """Load the bytes of a `.dicec` file, from `Program.to_bytes` or from `dice compile`.

    `inputs` and `limits` are as for `compile`.
    """
    values, changes = _arguments.inputs(inputs), _arguments.limits(limits)
    program = _native.load(memoryview(data).tobytes(), values, changes)
    _warn(program)
    return Program(program)


def roll(
    source: str,
    *,
    seed: SupportsIndex | None = None,
    dialect: str = "standard",
    inputs: Inputs | None = None,
    limits: Limits | None = None,
) -> _native.Roll:
    """Compile some notation and roll it once. A seed rolls as it does on the command line.

    The other arguments are as for `compile`. To roll the same notation often, use `Program.roller`.
    """
    compile_roll = _compile_recent_roll if _is_small(source) else _compile_roll
    program = compile_roll(source, dialect, _arguments.inputs(inputs), _arguments.limits(limits))
    _warn(program)
    return program.roll(_arguments.seed(seed))


def _compile_roll(source: str, dialect: str, inputs: Pairs, limits: Pairs) -> _native.Program:
    return _native.compile(source, dialect, None, None, [], inputs, limits)


# Compiling takes longer than rolling, and scripts and bots roll the same few things over and over.
_compile_recent_roll = lru_cache(maxsize=256)(_compile_roll)


def _is_small(source: object) -> bool:
    """Whether its program is sure to take little memory. A short `def` can expand to megabytes."""
    return isinstance(source, str) and len(source) <= 200 and "@" not in source


def _warn(program: _native.Program) -> None:
    """Blames the line that called the caller."""
    if (warning := program.warning()) is not None:
        warnings.warn(warning, stacklevel=3)
