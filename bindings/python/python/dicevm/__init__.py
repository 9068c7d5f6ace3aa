"""Compile dice notation once, then roll it, simulate billions of trials, or get its exact odds.

>>> import dicevm
>>> dicevm.roll("4d6kh3+2", seed=7).text
'4d6kh3+2: [1d, 2, 6, 6]+2 = 16'
>>> program = dicevm.compile("2d6")
>>> program.odds(exact=True)[0].at_least(10)
Fraction(1, 6)
>>> program.sample(1000, seed=1).shape
(1000,)
"""

from ._compiling import compile, load, roll
from ._distribution import Distribution
from ._errors import DiceError, DiceWarning
from ._native import VERSION as _VERSION
from ._native import Outcome, Roll, Roller
from ._program import Program
from ._results import Odds, Plot, Report, Sweep

__version__ = _VERSION

__all__ = [
    "DiceError",
    "DiceWarning",
    "Distribution",
    "Odds",
    "Outcome",
    "Plot",
    "Program",
    "Report",
    "Roll",
    "Roller",
    "Sweep",
    "compile",
    "load",
    "roll",
]

# Tracebacks and pickles then name these as users do, and not by the private modules that hold them.
for _class in (DiceError, DiceWarning, Distribution, Odds, Plot, Program, Report, Sweep):
    _class.__module__ = __name__
