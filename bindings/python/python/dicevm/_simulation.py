"""Simulating each setting, in this process or in shards on an executor.

The library gives every chunk of trials its own random stream, so the counts do not depend on how
a run is split, or on where and how often a shard runs. The executor is free to place and to retry
the shards, and only their size is chosen here.
"""

from __future__ import annotations

import math
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from typing import Any, SupportsIndex, TypeAlias

from . import _arguments, _native
from ._arguments import Count
from ._executors import Executor, run_unordered
from ._progress import Progress, ReportDone, reporting
from ._settings import Settings, ValueBudget

# Each report with the index of its setting, in the order in which they finish.
_Reports: TypeAlias = Generator[tuple[int, _native.Report], None, None]

# A shard this long hides the cost of sending it, and is little to wait for after Ctrl-C.
_SECONDS_PER_SHARD = 0.25
# Even a short run should keep some workers busy, and a long one must not swamp the executor.
_MIN_SHARDS = 16
_MAX_SHARDS = 10_000


@dataclass(frozen=True)
class Simulation:
    """What all the settings of a run share."""

    trials: int
    seed: int
    threads: int | None

    @classmethod
    def checked(
        cls, trials: Count, seed: SupportsIndex | None, threads: SupportsIndex | None
    ) -> Simulation:
        return cls(
            _arguments.trials("trials", trials), _arguments.seed(seed), _arguments.threads(threads)
        )

    def run(
        self, settings: Settings, executor: Executor | None, progress: Progress
    ) -> list[_native.Report]:
        """The report of each setting."""
        if not (executor is None or hasattr(executor, "submit")):
            raise TypeError(
                "executor has to be a concurrent.futures executor or a Dask client, "
                f"not {type(executor).__name__}"
            )
        reports, budget = {}, ValueBudget()
        with reporting(progress, self.trials * len(settings.programs), "trials") as report_done:
            if executor is None:
                finished = self._run_here(settings, report_done)
            else:
                finished = self._run_on(executor, settings, report_done)
            with closing(finished):
                for index, report in finished:
                    budget.spend(report)
                    reports[index] = report
        return [reports[index] for index in range(len(reports))]

    def _run_here(self, settings: Settings, report_done: ReportDone) -> _Reports:
        earlier = 0

        def poll(done: int) -> None:
            report_done(earlier + done)

        for index, program in enumerate(settings.programs):
            with settings.blaming(index):
                report = program.simulate(self.trials, self.seed, self.threads, None, poll)
            earlier += self.trials
            report_done(earlier)
            yield index, report

    def _run_on(self, executor: Executor, settings: Settings, report_done: ReportDone) -> _Reports:
        count, abandoned = self._shards_per_setting(settings), _LocalEvent()
        shards = [
            _Shard(self, index, program, (number, count), abandoned)
            for index, program in enumerate(settings.programs)
            for number in range(1, count + 1)
        ]
        mergers: defaultdict[int, _native.Merger] = defaultdict(_native.Merger)
        merged: Counter[int] = Counter()
        done = 0
        try:
            with closing(run_unordered(executor, shards)) as finished:
                for shard, result in finished:
                    index = shard.setting_index
                    with settings.blaming(index):
                        report = result()
                    mergers[index].add(report)
                    merged[index] += 1
                    done += report.attempts()
                    report_done(done)
                    if merged[index] == count:
                        yield index, mergers.pop(index).finish()
        finally:
            abandoned.set()

    def _shards_per_setting(self, settings: Settings) -> int:
        setting_count = len(settings.programs)
        with settings.blaming(middle := setting_count // 2):
            seconds = self._estimate_seconds(settings.programs[middle]) * setting_count
        in_all = min(max(seconds / _SECONDS_PER_SHARD, _MIN_SHARDS), _MAX_SHARDS)
        return min(math.ceil(in_all / setting_count), math.ceil(self.trials / _native.CHUNK))

    def _estimate_seconds(self, program: _native.Program) -> float:
        """Trials differ in cost by a factor of millions, so it times a moment of the run."""
        start = time.perf_counter()
        # A poll that returns true stops the run, so this ends at the first one.
        partial = program.simulate(
            self.trials, self.seed, threads=1, shard=None, poll=lambda _: True
        )
        return (time.perf_counter() - start) * self.trials / max(partial.attempts(), 1)


class _LocalEvent(threading.Event):
    """An event that reaches the threads of this process. Another process gets one that is clear."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()


@dataclass(frozen=True)
class _Shard:
    """One task for the executor."""

    simulation: Simulation
    setting_index: int
    program: _native.Program
    position: tuple[int, int]
    """Its number, from 1, and how many shards its setting has."""
    abandoned: _LocalEvent

    def __call__(self) -> _native.Report:
        simulation = self.simulation
        return self.program.simulate(
            simulation.trials,
            simulation.seed,
            simulation.threads or 1,
            self.position,
            lambda _: self.abandoned.is_set(),
        )
