"""Compare text exactly, and the numbers in it within a tolerance."""

from __future__ import annotations

import decimal
import math
import re
from decimal import Decimal

from golden_hooks.baselines.output.modes import Comparison, LocalTolerance, Mismatch
from golden_hooks.baselines.output.places import (
    Place,
    column_names,
    columns_of,
    headers_of,
    tolerance_at,
)
from golden_hooks.common.text import counted
from golden_hooks.diff.delta import Delta, split_lines
from golden_hooks.diff.invisible import invisible_difference

# Hashes, versions and the like are matched first and compared as text. Otherwise the `1e-4567` in a
# UUID would be read as a number close to zero.
_TOKEN = re.compile(
    r"""
      \x1b\[[0-9;]*+[a-z]                             # a colour code
    | [+-]?(?:
          [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}
        | (?=[0-9]*+[a-f])[0-9a-f]{7,}+(?![+-][0-9])  # a hash
        | 0x[0-9a-f]+
        | [0-9]++(?:\.[0-9]++){2,}                    # a version or an address
        | [0-9]++(?::[0-9]{2}|(?!))++(?:\.[0-9]+)?         # a time of day
        | 0[0-9]++(?!\.[0-9])                         # a padded code
      )
    | (?P<number>[+-]?(?:
          [0-9]?\.[0-9]{4,}+[+-][0-9]{3}(?![0-9.])    # Fortran drops the letter for a third digit
        | (?:[0-9]++\.[0-9]*+|\.[0-9]++)[edq][+-]?[0-9]+
        | [0-9]++(?:e[+-]?|[dq][+-])[0-9]++(?![a-f])
        | [0-9]*+\.[0-9]+
        | [0-9]++\.(?![.a-z])
        | [0-9]+
        | (?:nan|inf(?:inity)?)\b
      ))
    | [a-z_]\w*+(?:\.[0-9]+)*                         # a name, such as x1 or v1.5
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
# In NumPy's `[1. 2.]` the dots are those of floats. Elsewhere one may end a sentence.
_ARRAY = re.compile(r"(?:^|\[)(?:[-+0-9., \t]|nan|inf|(?!))++(?:[\]\r\n]|$)")
_ARRAY_ROW = re.compile(rb"\[(?:[-+0-9.,e \r\n]|nan|inf|(?!))++\]")
# In the data of an SVG path, `L10.5` is a command and a number. Elsewhere it may be a code.
_SVG_PATH = re.compile(r"""(?<=\bd=["'])[Mm][-+0-9.,\sACEHLMQSTVZacehlmqstvz]++""")
_COARSENESS = 30
_INTEGER = re.compile(r"[+-]?[0-9]+\.?")  # The dot may well end a sentence.
_FORTRAN_EXPONENT = re.compile(r"[dDqQ]|(?<=[0-9])(?=[+-])")
_INFINITE = Decimal("Infinity")


def compare_numbers(expected: bytes, actual: bytes, comparison: Comparison) -> Mismatch | None:
    mismatch = _compare_lines(expected, actual, comparison)
    if mismatch and comparison.has_tolerance and b"[" in expected:
        # NumPy wraps the rows of an array at other places once its numbers have more digits.
        old, new = _unwrapped(expected), _unwrapped(actual)
        is_rewrapped = (old, new) != (expected, actual) and _is_respelled(old, new)
        if is_rewrapped and not _compare_lines(old, new, comparison):
            return None
    return mismatch


def _compare_lines(expected: bytes, actual: bytes, comparison: Comparison) -> Mismatch | None:
    old, new = split_lines(expected), split_lines(actual)
    if len(old) != len(new):
        summary = f"{counted(len(old), 'line')} became {len(new):,}"
        shown = without_tolerated(expected, actual, comparison)
        return Mismatch(invisible_difference(expected, actual) or summary, shown)
    judge = _LineJudge(old, expected, actual, comparison)
    found = {
        at + 1: difference
        for at, (before, after) in enumerate(zip(old, new, strict=True))
        if before != after and (difference := judge.difference(at, after))
    }
    if not found:
        return None
    shown = b"".join(new[at] if at + 1 in found else line for at, line in enumerate(old))
    line, difference = next(iter(found.items()))
    summary = invisible_difference(expected, shown) or f"line {line}: {difference}"
    if judge.tolerance.worst is None:
        return Mismatch(summary, shown, line)
    worst = f"{judge.tolerance.worst:.3g}"
    summary += f"; worst deviation {worst} on line {judge.tolerance.worst_place}"
    return Mismatch(summary, shown, line, {"worst_deviation": worst})


def _unwrapped(data: bytes) -> bytes:
    return _ARRAY_ROW.sub(lambda row: re.sub(rb"\r?\n ", b" ", row[0]), data)


def _is_respelled(expected: bytes, actual: bytes) -> bool:
    """Whether more than white space differs, so that a number may have moved the padding."""
    return expected.translate(None, b" \r\n") != actual.translate(None, b" \r\n")


class _LineJudge:
    """Compares lines of the actual output with lines of the expected one."""

    def __init__(
        self, lines: list[bytes], expected: bytes, actual: bytes, comparison: Comparison
    ) -> None:
        self.tolerance = Tolerance(comparison)
        self._lines = lines
        self._ignores_padding = comparison.has_tolerance and _is_respelled(expected, actual)
        names = column_names(comparison)
        self._headers = list(headers_of(lines, names)) if names else None

    def difference(self, at: int, actual: bytes) -> str:
        """Describe how a line differs from the expected line at an index; "" if it is close."""
        (old_text, old), (new_text, new) = split_numbers(self._lines[at]), split_numbers(actual)
        if old_text != new_text and not (
            self._ignores_padding
            and not all(map(_INTEGER.fullmatch, old + new))
            and _unpadded(old_text) == _unpadded(new_text)
        ):
            return "the text differs"
        columns = columns_of(old_text, self._headers[at]) if self._headers else [None] * len(old)
        far = [
            (was, now)
            for was, now, column in zip(old, new, columns, strict=True)
            if not self.tolerance.accepts(was, now, at + 1, column)
        ]
        return f"expected {shortened(far[0][0])}, got {shortened(far[0][1])}" if far else ""


def _unpadded(pieces: list[str]) -> list[str]:
    """Remove the spaces on both sides of each number."""
    last = len(pieces) - 1
    pieces = [piece.rstrip(" ") if at < last else piece for at, piece in enumerate(pieces)]
    return [piece.lstrip(" ") if at else piece for at, piece in enumerate(pieces)]


def decimal_value(written: str) -> float | None:
    """The value of a finite number that is not written as an integer."""
    if _INTEGER.fullmatch(written):
        return None
    value = float(_FORTRAN_EXPONENT.sub("e", written))
    return value if math.isfinite(value) else None


def without_tolerated(expected: bytes, actual: bytes, comparison: Comparison) -> bytes:
    """Return `actual` with each line that is within tolerance replaced by the expected line."""
    old, new = split_lines(expected), split_lines(actual)
    judge = _LineJudge(old, expected, actual, comparison)

    def restore(old_lines: range, new_lines: range) -> None:
        for was, now in zip(old_lines, new_lines, strict=False):
            if old[was] != new[now] and not judge.difference(was, new[now]):
                new[now] = old[was]

    hunks = []
    if len(old) != len(new):
        hunks = Delta(*(_coarse(data, comparison) for data in (expected, actual))).hunks
    old_at = new_at = 0
    for a, b, c, d in [*hunks, (len(old), len(old), len(new), len(new))]:
        # Rounding can separate two close numbers, so the lines inside hunks are tried too.
        restore(range(old_at, b), range(new_at, d))
        restore(range(a, b)[::-1], range(c, d)[::-1])
        old_at, new_at = b, d
    return b"".join(new)


def _coarse(data: bytes, comparison: Comparison) -> bytes:
    """Round numbers to steps far wider than the tolerance, so that a diff aligns close lines."""

    def stepped(match: re.Match[bytes]) -> bytes:
        try:
            value = float(match[0].lower().replace(b"d", b"e"))
            width = _COARSENESS * (comparison.atol + comparison.rtol * abs(value))
            step = 10.0 ** math.ceil(math.log10(width))
            # The offset keeps round numbers, which are common, away from the step boundaries.
            return b"%.12g" % (math.floor(value / step + 1 / math.pi) * step)
        except (ValueError, ArithmeticError):
            return b"0" if comparison.atol or comparison.rtol else match[0]

    return re.sub(rb"[+-]?[0-9]++(?:\.[0-9]*+)?(?:[eEdD][+-]?[0-9]++)?", stepped, data)


def split_numbers(line: bytes) -> tuple[list[str], list[str]]:
    """Split a line into the pieces of text around its numbers, and the numbers."""
    text = line.decode("latin-1")
    if re.search(r"\.(?![0-9])", text):
        text = _ARRAY.sub(lambda row: re.sub(r"(?<=[0-9])\.(?![0-9.])", ".0", row[0]), text)
    if "d=" in text:
        text = _SVG_PATH.sub(lambda path: re.sub(r"(?i)[a-df-z]", "\\g<0>\0", path[0]), text)
    pieces, numbers, at = [], [], 0
    for match in _TOKEN.finditer(text):
        if match.lastgroup:
            pieces.append(text[at : match.start()])
            numbers.append(match[0])
            at = match.end()
    return [*pieces, text[at:]], numbers


class Tolerance:
    """Compares pairs of numbers, and records the largest deviation beyond the tolerance.

    It computes in decimal, so that float rounding cannot hide a difference.
    """

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._context = decimal.Context(100, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX, traps=[])
        self.worst: Decimal | None = None
        self.worst_place: object = None

    def accepts(
        self, expected: str, actual: str, where: object = None, place: Place = None
    ) -> bool:
        """`where` is recorded with the worst deviation, and `place` selects the tolerance."""
        if expected == actual:
            return True
        bounds = tolerance_at(self._comparison, place)
        if self._plainly_close(expected, actual, bounds):
            return True
        deviation = self._excess(expected, actual, bounds)
        if deviation is not None and (self.worst is None or deviation > self.worst):
            self.worst, self.worst_place = deviation, where
        return deviation is None

    def _plainly_close(self, expected: str, actual: str, bounds: LocalTolerance) -> bool:
        """A fast path in floats, with a margin far wider than their rounding error."""
        try:
            old, new = float(expected), float(actual)
        except ValueError:
            return False
        allowed = bounds.margin(old)
        bound = abs(new - old) + 1e-14 * (abs(old) + abs(new)) + 1e-300
        return bound < allowed * 0.99 and not _INTEGER.fullmatch(expected)

    def _excess(self, expected: str, actual: str, bounds: LocalTolerance) -> Decimal | None:
        """Return the deviation if it is beyond the tolerance. Two integers must be equal."""
        try:
            old, new = (Decimal(_FORTRAN_EXPONENT.sub("e", text)) for text in (expected, actual))
        except decimal.InvalidOperation:  # An exponent of more than 18 digits.
            return _INFINITE
        if old == new or (old.is_nan() and new.is_nan()):
            return None
        if not (old.is_finite() and new.is_finite()):
            return _INFINITE
        deviation = self._context.subtract(new, old).copy_abs()
        if _INTEGER.fullmatch(expected) and _INTEGER.fullmatch(actual):
            return deviation
        atol, rtol = Decimal(repr(bounds.atol)), Decimal(repr(bounds.rtol))
        allowed = self._context.fma(rtol, old.copy_abs(), atol)
        return None if allowed and deviation <= allowed else deviation


def shortened(value: str, limit: int = 60) -> str:
    return value if len(value) <= limit else f"{value[: limit // 2]}...{value[-limit // 2 :]}"
