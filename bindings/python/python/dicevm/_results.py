"""Odds, reports and sweeps, and the ways to show them."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar, overload

from . import _native
from ._distribution import Distribution, parse_fraction

if TYPE_CHECKING:
    import pandas

_Native = TypeVar("_Native", _native.Odds, _native.Report)


class Plot:
    """A picture, which a notebook shows."""

    svg: str
    """The picture as an SVG document."""

    def __init__(self, svg: str) -> None:
        self.svg = svg

    def __repr__(self) -> str:
        return f"<Plot of {len(self.svg):,} characters of SVG>"

    def _repr_svg_(self) -> str:
        return self.svg


class _Shown:
    """Results that show as a text chart at a prompt, and as a plot in a notebook."""

    def __init__(self, each: Sequence[_native.Odds | _native.Report], swept: list[str]) -> None:
        self._each_setting = each
        self._swept = swept

    def plot(
        self,
        view: Literal["exactly", "at-least", "at-most", "summary"] | None = None,
        *,
        title: str | None = None,
    ) -> Plot:
        """Draw them, as `--plot` does. The default view is `exactly`, and in a sweep `summary`."""
        return Plot(_native.svg(self._each_setting, self._swept, view, title))

    def to_pandas(self, *, summary: bool = False) -> pandas.DataFrame:
        """A tidy table, with the columns of the command line's CSV.

        It has a row for each setting, output and value. With `summary`, it has a row for each
        setting and output, with the mean, the spread and some percentiles.
        """
        try:
            import pandas
        except ImportError as error:
            raise ImportError("to_pandas needs pandas: pip install 'dicevm[pandas]'") from error
        return pandas.DataFrame(dict(_native.table(self._each_setting, summary, parse_fraction)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        return (self._each_setting, self._swept) == (other._each_setting, other._swept)

    def __repr__(self) -> str:
        return _native.chart(self._each_setting, self._swept).rstrip("\n")

    def _repr_svg_(self) -> str:
        return self.plot().svg


class _Outputs(_Shown, Generic[_Native]):
    """The results of one setting."""

    def __init__(self, results: _Native) -> None:
        super().__init__([results], [])
        self._results: _Native = results

    @property
    def inputs(self) -> dict[str, int]:
        """The value of each input."""
        return dict(self._results.inputs())

    @cached_property
    def outputs(self) -> list[Distribution]:
        """The outputs, in source order."""
        return [Distribution(output) for output in self._results.outputs()]

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `dice odds` or `dice sim`."""
        data: dict[str, Any] = json.loads(self._results.to_json())
        return data

    def __getitem__(self, key: int | str) -> Distribution:
        """An output, by its position or by its title: its label, or else its notation."""
        if not isinstance(key, str):
            return self.outputs[key]
        for output in self.outputs:
            if output.title == key:
                return output
        titles = [output.title for output in self.outputs]
        raise KeyError(f"there is no output {key!r}, only {titles}")

    def __contains__(self, key: object) -> bool:
        return any(key in (output, output.title) for output in self.outputs)

    def __iter__(self) -> Iterator[Distribution]:
        return iter(self.outputs)

    def __len__(self) -> int:
        return len(self.outputs)


class Odds(_Outputs[_native.Odds]):
    """The exact odds of a program. `odds["damage"]` or `odds[0]` is an output's `Distribution`."""

    def __init__(self, odds: _native.Odds, calculate: Callable[[], Odds]) -> None:
        super().__init__(odds)
        self._calculate = calculate

    @property
    def given(self) -> float:
        """The chance that a trial is kept, which is 1 without a `given`."""
        return self._results.given()

    @property
    def capped(self) -> float:
        """The chance that a `while` stops at the iteration cap, in a trial that is kept."""
        return self._results.capped()

    def __reduce__(self) -> tuple[Any, ...]:
        # Odds have no stored form, so a pickle holds their program and works them out again.
        return self._calculate, ()


class Report(_Outputs[_native.Report]):
    """A simulation's counts. `report["damage"]` or `report[0]` is an output's `Distribution`."""

    @property
    def seed(self) -> int:
        """The seed, whether it was given or chosen."""
        return self._results.seed()

    @property
    def trials(self) -> int:
        """How many trials were counted. With a `given`, these are the ones that it kept."""
        return self._results.trials()

    @property
    def attempts(self) -> int:
        """How many trials were started."""
        return self._results.attempts()

    @property
    def capped(self) -> int:
        """In how many of the counted trials a `while` stopped at the iteration cap."""
        return self._results.capped()

    def __getstate__(self) -> str:
        return self._results.to_json()

    def __setstate__(self, state: str) -> None:
        super().__init__(_native.Report.from_json(state))


_Item = TypeVar("_Item", Odds, Report)


class Sweep(_Shown, Sequence[_Item]):
    """A sequence of the `Odds` or the `Report` of each setting. The last input changes fastest."""

    def __init__(self, results: Sequence[_Item], swept: list[str]) -> None:
        super().__init__([one._results for one in results], swept)
        self._items: list[_Item] = list(results)

    def to_dict(self) -> list[dict[str, Any]]:
        """The command line's JSON, which has an object for each setting."""
        return [results.to_dict() for results in self]

    @overload
    def __getitem__(self, index: int) -> _Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[_Item]: ...
    def __getitem__(self, index: int | slice) -> _Item | list[_Item]:
        return self._items[index]

    def __len__(self) -> int:
        return len(self._items)

    def __reduce__(self) -> tuple[Any, ...]:
        return Sweep, (self._items, self._swept)
