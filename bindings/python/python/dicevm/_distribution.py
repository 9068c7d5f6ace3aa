"""One output of some odds or of a report."""

import math
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

from . import _native

# A caller knows which kind of results it has, and a union would make it prove so at each use.
_Chance: TypeAlias = Any
_NoneForOdds: TypeAlias = Any


class Distribution:
    """The chances of one output's values, whether they were simulated or worked out exactly.

    A boolean counts as 0 or 1, a real is rounded to two decimals, and a list is its first entry.
    A text has only its `pmf` and its `counts`. Chances are `Fraction`s after `odds(exact=True)`,
    and otherwise floats.
    """

    def __init__(self, output: _native.Output) -> None:
        self._output = output

    @property
    def name(self) -> str | None:
        """The label, if there is one."""
        return self._output.name()

    @property
    def title(self) -> str:
        """The label, or else the notation."""
        return self._output.title()

    @cached_property
    def pmf(self) -> dict[Any, _Chance]:
        """The chance of each value, in ascending order, or for texts in source order."""
        fractions = self._output.fractions()
        if fractions is None:
            return self._output.pmf()
        return {value: parse_fraction(text) for value, text in fractions.items()}

    @cached_property
    def counts(self) -> dict[Any, int] | _NoneForOdds:
        """How often each value came up in a simulation. It is None for odds."""
        return self._output.counts()

    @property
    def mean(self) -> float:
        """The mean, which for a boolean is the chance of true. NaN for a text, or no trials."""
        return self._output.mean()

    @property
    def variance(self) -> float:
        """The variance. For a simulation, the divisor is the number of trials."""
        return self._output.variance()

    @property
    def standard_deviation(self) -> float:
        """The square root of the variance."""
        return self._output.standard_deviation()

    @property
    def margin_of_error(self) -> float | _NoneForOdds:
        """Half the width of the 95% confidence interval of a simulated mean. None for odds."""
        return self._output.margin_of_error()

    @property
    def min(self) -> Any:
        """The lowest value. None for a text, or no trials."""
        return self._output.min()

    @property
    def max(self) -> Any:
        """The highest value, short of an endless tail. None for a text, or no trials."""
        return self._output.max()

    @property
    def bin_width(self) -> float | None:
        """Past a million distinct values, a simulation counts the low ends of bins this wide."""
        return self._output.bin_width()

    def quantile(self, share: float) -> Any:
        """The lowest value at or below which this share of results lies, so 0.5 is the median."""
        self._refuse_text("quantiles")
        if not 0 <= share <= 1:
            raise _native.bad_setting(f"the share of a quantile is from 0 to 1, not {share}")
        return self._output.quantile(share)

    def at_least(self, bound: float) -> _Chance:
        """The chance of a result that is `bound` or higher."""
        self._check_bound(bound)
        exact = self._output.fraction_within(bound, math.inf)
        return self._output.at_least(bound) if exact is None else parse_fraction(exact)

    def at_most(self, bound: float) -> _Chance:
        """The chance of a result that is `bound` or lower."""
        self._check_bound(bound)
        exact = self._output.fraction_within(-math.inf, bound)
        return self._output.at_most(bound) if exact is None else parse_fraction(exact)

    def __repr__(self) -> str:
        if self._output.is_text():
            return f"<Distribution {self.title!r}: {len(self.pmf)} texts>"
        return f"<Distribution {self.title!r}: mean {self.mean:.6g}, {self.min} to {self.max}>"

    def _check_bound(self, bound: float) -> None:
        self._refuse_text("ranges")
        if math.isnan(bound):
            raise _native.bad_setting("a bound cannot be NaN")

    def _refuse_text(self, what: str) -> None:
        if self._output.is_text():
            raise _native.bad_setting(f"a text has no {what}; `pmf` has the chance of each text")


def parse_fraction(text: str) -> Fraction:
    # `int` refuses a text of over 4300 digits, and `Decimal` does not.
    numerator, denominator = (int(Decimal(digits)) for digits in text.split("/"))
    return Fraction(numerator, denominator)
