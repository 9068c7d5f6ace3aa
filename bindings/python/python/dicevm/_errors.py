"""Errors and warnings in notation."""

from typing import Any


class _Diagnosed(Exception):
    """An exception whose text is a report, and which holds the same diagnostics as data."""

    diagnostics: list[dict[str, Any]]
    """The objects of `dice check --format json`, with `code`, `line`, `column` and `fixes`."""

    def __init__(self, report: str, diagnostics: list[dict[str, Any]] | None = None) -> None:
        super().__init__(report)
        self.diagnostics = diagnostics or []


class DiceError(_Diagnosed, ValueError):
    """A mistake in notation or in an argument, or a limit that was passed.

    Its text underlines the place, and `diagnostics` has the same as a list of dicts.
    """


class DiceWarning(_Diagnosed, UserWarning):
    """Valid notation that may not mean what was meant. It has `diagnostics`, as an error does."""
