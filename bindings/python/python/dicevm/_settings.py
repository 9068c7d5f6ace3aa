"""The settings of a sweep. A run that sweeps nothing has one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from . import _arguments, _native
from ._arguments import Swept
from ._errors import DiceError

# The command line prints each setting and forgets it. Here they are all kept, in about a gigabyte.
_MAX_VALUES = 20_000_000


@dataclass(frozen=True)
class Settings:
    swept: list[str]
    programs: list[_native.Program]
    """The same program, with each combination of values for the swept inputs."""

    @classmethod
    def of_sweep(cls, program: _native.Program, values: list[tuple[str, Swept]]) -> Settings:
        swept, fixed, names = [], [], set()
        for name, value in values:
            if name in names:
                raise _native.bad_setting(f"`{name}` is given twice")
            names.add(name)
            if isinstance(value, Iterable) and not isinstance(value, str | bytes):
                swept.append((name, _arguments.swept_values(name, value)))
            else:
                fixed.append((name, _arguments.whole_number(f"{name!r}", value)))
        if not swept:
            raise _native.bad_setting("nothing is swept; write `sweep(NAME=range(1, 7))`")
        return cls(*program.with_inputs(fixed).settings(swept))

    @contextmanager
    def blaming(self, index: int) -> Iterator[None]:
        """Adds to an error the setting that it came from, if any inputs are swept."""
        try:
            yield
        except DiceError as error:
            if self.swept:
                values = dict(self.programs[index].inputs())
                setting = ", ".join(f"{name}={values[name]}" for name in self.swept)
                error.args = (f"{error}\nwith {setting}",)
            raise


class ValueBudget:
    """How many more values the results of a sweep may have."""

    def __init__(self) -> None:
        self._values_left = _MAX_VALUES

    def spend(self, results: _native.Odds | _native.Report) -> None:
        self._values_left -= results.size()
        if self._values_left < 0:
            raise _native.past_limit(
                f"the results of a sweep have a limit of {_MAX_VALUES:,} values; sweep it in parts"
            )
