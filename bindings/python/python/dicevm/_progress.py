"""Showing how far a long call has come."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

# False, True for a line on standard error, or a function that takes what is done and the total.
Progress: TypeAlias = bool | Callable[[int, int], object] | None
ReportDone: TypeAlias = Callable[[int], None]

_SECONDS_BETWEEN_LINES = 0.2


@contextmanager
def reporting(progress: Progress, total: int, unit: str) -> Iterator[ReportDone]:
    """Gives the function to call with what is done. On success, the last report is `total`."""
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise TypeError(f"progress has to be a bool or a function, not {type(progress).__name__}")
    line, reported = _Line(unit), None

    def report(done: int) -> None:
        nonlocal reported
        if done == reported:
            return
        reported = done
        if callable(progress):
            progress(done, total)
        elif progress:
            line.show(done, total)

    try:
        yield report
        report(total)
    finally:
        line.end()


class _Line:
    """A line of standard error that is written over, which terminals and notebooks both allow."""

    def __init__(self, unit: str) -> None:
        self._unit = unit
        self._shown_at: float | None = None

    def show(self, done: int, total: int) -> None:
        now = time.monotonic()
        is_early = self._shown_at is not None and now < self._shown_at + _SECONDS_BETWEEN_LINES
        if is_early and done < total:
            return
        self._shown_at = now
        percent = 100 * done // total if total else 100
        text = f"\r{percent:3}%  {done:,} of {total:,} {self._unit}"
        print(text, end="", file=sys.stderr, flush=True)

    def end(self) -> None:
        if self._shown_at is not None:
            print(file=sys.stderr)
