"""Count the expectations that a change adds, and read their values for a report that shows them."""

from __future__ import annotations

from golden_hooks.common import layout
from golden_hooks.diff.delta import Delta
from golden_hooks.findings import Addition
from golden_hooks.guard.model import Result, Value


def new_expectations(result: Result) -> list[Value]:
    """The new values, without the settings that are guarded along with them."""
    return [value for value in result.added if not layout.is_settings(value.address.path)]


def read_additions(values: list[Value]) -> tuple[Addition, ...]:
    """Read the values in the order of their files, so that no file is parsed twice."""
    ordered = sorted(values, key=lambda value: (value.address.path, _line(value)))
    return tuple(
        Addition(
            value.address.path,
            value.address.entry or None,
            Delta(None, value.content(), starts=(1, _line(value))),
        )
        for value in ordered
    )


def _line(value: Value) -> int:
    return value.outline.line if value.outline else 1
