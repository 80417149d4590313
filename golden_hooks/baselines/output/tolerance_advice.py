"""Show what a tolerance lets pass, and refuse one that cannot apply or hides a value whole."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from golden_hooks.baselines.output.compare_json import (
    numbers_beneath,
    parse_documents,
    spelled_path,
)
from golden_hooks.baselines.output.compare_numbers import decimal_value, split_numbers
from golden_hooks.baselines.output.modes import Comparison
from golden_hooks.baselines.output.places import (
    Place,
    column_names,
    columns_of,
    headers_of,
    tolerance_at,
)
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.text import counted, some
from golden_hooks.diff.delta import split_lines

_ROUNDING = 1e-15
"""A value this small beside the largest one is taken for rounding noise, as in sin(pi)."""
_SUMMED_ROUNDING = 1e-13
"""Rounding adds up, as in a residual. Beside large values, one this small may be a constant."""


class Compared(NamedTuple):
    """One stream or file of a baseline, and how it is compared."""

    name: str
    """Empty for the only one."""
    text: bytes | None
    """None if it is binary."""
    comparison: Comparison


class _Number(NamedTuple):
    value: float | None
    """None for an integer, NaN or infinity."""
    where: str
    place: Place


def require_applicable(outputs: Sequence[Compared], comparison: Comparison) -> None:
    """Refuse a tolerance that would be ignored."""
    binary = [output.name or "the output" for output in outputs if output.text is None]
    if comparison.has_tolerance and binary and not any(output.text for output in outputs):
        raise GoldenHooksError(
            f"a tolerance cannot apply to {some(binary)}: binary data is compared byte for byte",
            "pin a command that prints its numbers as text, or leave the tolerance out",
        )
    if not comparison.local:
        return
    used = {tolerance_at(comparison, n.place).place for n in _numbers(outputs, comparison)}
    for local in comparison.local:
        if local.place not in used:
            raise GoldenHooksError(
                f"the tolerance for '{local.place}' applies to no number",
                "name a column by its heading or number, or in JSON a path like $.a[*].b",
            )


def tolerance_warnings(
    outputs: Sequence[Compared], comparison: Comparison, *, allow_zero: bool
) -> Iterator[str]:
    """Warn of files that the tolerance leaves out. Raise if it would let a value pass as 0."""
    if not comparison.has_tolerance:
        return
    if binary := [output.name for output in outputs if output.text is None]:
        yield f"the tolerance does not apply to the binary {some(binary)}"
    numbers = [(abs(n.value), n) for n in _numbers(outputs, comparison) if n.value]
    lost = [pair for pair in numbers if pair[0] <= _margin(pair[1], comparison)]
    if not lost:
        return
    largest = max(size for size, _ in numbers)
    noise = max(_ROUNDING * largest, _SUMMED_ROUNDING * min(largest, 1.0))
    # A column or path with an --atol above all of its values is meant to be about 0.
    measured = {
        tolerance.place
        for size, number in numbers
        if size > (tolerance := tolerance_at(comparison, number.place)).atol
    }
    unmeant = [
        (size, number)
        for size, number in lost
        if size > noise and tolerance_at(comparison, number.place).place in ("", *measured)
    ]
    _, worst = max(unmeant or lost, key=lambda pair: pair[0])
    cause = f"under this tolerance, {worst.value:.12g} {worst.where} would even pass as 0"
    if allow_zero or not unmeant:
        yield cause
    elif tolerance_at(comparison, worst.place).rtol >= 1:
        raise GoldenHooksError(cause, "--rtol is a fraction, so write 0.01 for 1%")
    else:
        raise GoldenHooksError(
            cause,
            "use --rtol, or --atol PLACE=X for one column or JSON path; "
            "if that value is only noise, pass --allow-zero",
        )


def newly_tolerated(outputs: Sequence[Compared], old: Comparison, new: Comparison) -> Iterator[str]:
    """Describe the changes to the outputs that would pass the new comparison but not the old."""
    if new.is_json and not old.is_json:
        yield "the layout and the order of keys are no longer compared"
    numbers = [(n.value, n) for n in _numbers(outputs, old, new) if n.value is not None]
    looser = [(value, n) for value, n in numbers if _margin(n, new) > _margin(n, old)]
    if not looser:
        return
    # Quote the smallest number other than 0, for which the tolerance matters most.
    value, number = min(looser, key=lambda pair: (not pair[0], abs(pair[0])))
    low, high = value - _margin(number, new), value + _margin(number, new)
    yield (
        f"{len(looser):,} of {counted(len(numbers), 'decimal number')} may now deviate further: "
        f"{value:.12g} {number.where} passes from {low:.12g} to {high:.12g}"
    )
    if lost := sum(_margin(n, old) < abs(value) <= _margin(n, new) for value, n in looser):
        yield f"{lost:,} of them would even pass as 0"


def _margin(number: _Number, comparison: Comparison) -> float:
    return tolerance_at(comparison, number.place).margin(number.value or 0.0)


def _numbers(outputs: Sequence[Compared], *comparisons: Comparison) -> Iterator[_Number]:
    for name, text, own in outputs:
        if text is None or own.mode == "bytes":
            continue
        found = (
            _in_json(text, own.mode) if own.is_json else _in_text(text, column_names(*comparisons))
        )
        for written, where, place in found:
            yield _Number(decimal_value(written), f"{where} of {name}" if name else where, place)


def _in_json(text: bytes, mode: str) -> Iterator[tuple[str, str, Place]]:
    for document in parse_documents(text, mode):
        for path, written in numbers_beneath(document.value):
            yield written, f"at {spelled_path(path)}", path


def _in_text(text: bytes, names: Collection[str]) -> Iterator[tuple[str, str, Place]]:
    lines = split_lines(text)
    for number, (line, header) in enumerate(zip(lines, headers_of(lines, names), strict=True), 1):
        pieces, found = split_numbers(line)
        columns = columns_of(pieces, header) if names else [None] * len(found)
        for written, column in zip(found, columns, strict=True):
            yield written, f"on line {number}", column
