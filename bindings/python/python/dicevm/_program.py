"""A compiled program, and each way to run it."""

from __future__ import annotations

import ast
import reprlib
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, SupportsIndex, overload

from . import _arguments, _native
from ._arguments import Count, Inputs, Swept
from ._executors import Executor
from ._progress import Progress, reporting
from ._results import Odds, Report, Sweep
from ._settings import Settings, ValueBudget
from ._simulation import Simulation

if TYPE_CHECKING:
    import numpy.typing


class Program:
    """Compiled notation, with a value for each of its inputs. Make one with `compile` or `load`.

    It is immutable, can be shared between threads, and pickles. Each method that runs it takes
    `inputs`, such as `{"ac": 15}`, which hold for that call and need no new compilation. Without a
    `seed`, a fresh one is chosen.

    `sample`, `simulate`, `odds` and `sweep` release the interpreter lock, and Ctrl-C stops them.
    """

    def __init__(self, program: _native.Program) -> None:
        if not isinstance(program, _native.Program):
            raise TypeError("make a Program with dicevm.compile or dicevm.load")
        self._program = program

    @property
    def source(self) -> str:
        """The text that was compiled."""
        return self._program.source()

    @property
    def inputs(self) -> dict[str, int]:
        """The value of each input, by its name without the `@`."""
        return dict(self._program.inputs())

    def to_bytes(self) -> bytes:
        """The bytes of a `.dicec` file, which `load` takes in this release and every later one."""
        return self._program.to_bytes()

    def roll(
        self, *, seed: SupportsIndex | None = None, inputs: Inputs | None = None
    ) -> _native.Roll:
        """Roll once. It is the first roll of a `roller` with that seed."""
        return self._with(inputs).roll(_arguments.seed(seed))

    def roller(
        self, *, seed: SupportsIndex | None = None, inputs: Inputs | None = None
    ) -> _native.Roller:
        """Roll again and again. A seed gives the rolls of the command line, in every release."""
        return self._with(inputs).roller(_arguments.seed(seed))

    def replay(
        self, faces: Iterable[SupportsIndex], *, inputs: Inputs | None = None
    ) -> _native.Roll:
        """Roll exactly these faces, in the order in which they are drawn."""
        # A list of an impossible length fails at once, and not when the memory is full.
        numbers = [_arguments.whole_number("a face", face) for face in list(faces)]
        return self._with(inputs).replay(numbers)

    def sample(
        self,
        size: Count,
        *,
        seed: SupportsIndex | None = None,
        threads: SupportsIndex | None = None,
        inputs: Inputs | None = None,
        progress: Progress = False,
    ) -> numpy.typing.NDArray[Any]:
        """An array of the outputs of `size` trials.

        An output is an `int64`, a `float64`, a `bool` or a string, and a list is its first entry.
        Several make a structured array, with a field for each. With a `given`, it goes on until
        `size` trials have been kept. The other arguments are as for `simulate`, and a seed gives
        the trials that `simulate` counts.
        """
        # NumPy takes far longer to import than the rest, and many scripts only roll.
        import numpy

        rows = _arguments.trials("size", size, fewest=0)
        program, seed = self._with(inputs), _arguments.seed(seed)
        threads = _arguments.threads(threads)
        array = numpy.empty(rows, dtype=ast.literal_eval(program.dtype()))
        with reporting(progress, rows, "trials") as report_done:
            program.fill(array.view(numpy.uint8), seed, threads, report_done)
        return array

    def simulate(
        self,
        trials: Count,
        *,
        seed: SupportsIndex | None = None,
        threads: SupportsIndex | None = None,
        inputs: Inputs | None = None,
        executor: Executor | None = None,
        progress: Progress = False,
    ) -> Report:
        """Run many trials, and count each output's values.

        Within one release, a seed gives the same counts on any threads and on any executor.

        Args:
            trials: From 1 to 2^53. With a `given`, this is the number of attempts.
            threads: At most one for each processor, which is the default. A shard's default is 1.
            executor: A `concurrent.futures` executor or a Dask client, to run it in shards.
            progress: True to show a line on standard error, or a function to call now and then
                with the trials that are done and their total.
        """
        settings = Settings([], [self._with(inputs)])
        simulation = Simulation.checked(trials, seed, threads)
        return Report(simulation.run(settings, executor, progress)[0])

    def odds(self, *, exact: bool = False, inputs: Inputs | None = None) -> Odds:
        """Work out the chance of every value. With `exact`, chances are `Fraction`s.

        Raises:
            DiceError: If that would cost too much, or if `exact` meets an endless tail.
        """
        program = self._with(inputs)
        return _wrap_odds(program, exact, program.odds(exact))

    @overload
    def sweep(
        self,
        swept: Mapping[str, Swept] | None = None,
        /,
        *,
        trials: Count,
        seed: SupportsIndex | None = None,
        threads: SupportsIndex | None = None,
        inputs: Inputs | None = None,
        executor: Executor | None = None,
        progress: Progress = False,
        **named: Swept,
    ) -> Sweep[Report]: ...
    @overload
    def sweep(
        self,
        swept: Mapping[str, Swept] | None = None,
        /,
        *,
        exact: bool = False,
        trials: None = None,
        inputs: Inputs | None = None,
        progress: Progress = False,
        **named: Swept,
    ) -> Sweep[Odds]: ...
    # To mypy, a keyword that one form leaves out could be the name of a swept input.
    def sweep(  # type: ignore[misc]
        self,
        swept: Mapping[str, Swept] | None = None,
        /,
        *,
        exact: bool = False,
        trials: Count | None = None,
        seed: SupportsIndex | None = None,
        threads: SupportsIndex | None = None,
        inputs: Inputs | None = None,
        executor: Executor | None = None,
        progress: Progress = False,
        **named: Swept,
    ) -> Sweep[Odds] | Sweep[Report]:
        """Run every combination of some values for some inputs, as in `sweep(ac=range(10, 21))`.

        Each setting gets its `odds`. With `trials` each is simulated, all with one seed, and the
        other arguments are as for `simulate`. An input that is given one number is just set.

        A name that cannot be a keyword here goes in a dict: `sweep({"seed": [1, 2]})`.
        """
        values = [*_arguments.items("a sweep", swept), *named.items()]
        settings = Settings.of_sweep(self._with(inputs), values)
        if trials is not None:
            if exact:
                raise _native.bad_setting("a simulated sweep has no fractions; leave out `exact`")
            simulation = Simulation.checked(trials, seed, threads)
            reports = simulation.run(settings, executor, progress)
            return Sweep([Report(report) for report in reports], settings.swept)
        if not (seed is None and threads is None and executor is None):
            raise _native.bad_setting("`seed`, `threads` and `executor` need `trials` to simulate")
        return Sweep(_sweep_odds(settings, exact, progress), settings.swept)

    def __repr__(self) -> str:
        return f"<Program {reprlib.repr(self.source)}>"

    def __getstate__(self) -> tuple[bytes, list[tuple[str, int]]]:
        return self._program.to_bytes(), self._program.limits()

    def __setstate__(self, state: tuple[bytes, list[tuple[str, int]]]) -> None:
        self._program = _native.restore(*state)

    def _with(self, inputs: Inputs | None) -> _native.Program:
        if inputs is None:
            return self._program
        return self._program.with_inputs(_arguments.inputs(inputs))


def _wrap_odds(program: _native.Program, exact: bool, odds: _native.Odds) -> Odds:
    """The public odds, with the call that gives them again from a pickle."""
    return Odds(odds, calculate=partial(Program(program).odds, exact=exact))


def _sweep_odds(settings: Settings, exact: bool, progress: Progress) -> list[Odds]:
    all_odds, budget = [], ValueBudget()
    with reporting(progress, len(settings.programs), "settings") as report_done:
        for index, program in enumerate(settings.programs):
            with settings.blaming(index):
                odds = program.odds(exact)
            budget.spend(odds)
            all_odds.append(_wrap_odds(program, exact, odds))
            report_done(len(all_odds))
    return all_odds
