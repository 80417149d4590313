"""Compare numbers in decimal, so that float rounding cannot hide a difference."""

from __future__ import annotations

import decimal
import re
from decimal import Decimal

from golden_hooks.baselines.output.comparison import Comparison

_INTEGER = re.compile(r"[+-]?[0-9]+\.?")  # The dot may well end a sentence.
_FORTRAN_EXPONENT = re.compile(r"[dDqQ]|(?<=[0-9])(?=[+-])")
_INFINITE = Decimal("Infinity")


class Tolerance:
    """Compares pairs of numbers, and records the largest deviation beyond the tolerance."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._atol, self._rtol = Decimal(repr(comparison.atol)), Decimal(repr(comparison.rtol))
        self._context = decimal.Context(100, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX, traps=[])
        self.worst: Decimal | None = None
        self.worst_place: object = None

    def accepts(self, expected: str, actual: str, place: object = None) -> bool:
        if expected == actual or self._plainly_close(expected, actual):
            return True
        deviation = self._excess(expected, actual)
        if deviation is not None and (self.worst is None or deviation > self.worst):
            self.worst, self.worst_place = deviation, place
        return deviation is None

    def _plainly_close(self, expected: str, actual: str) -> bool:
        """A fast path in floats, with a margin far wider than their rounding error."""
        try:
            old, new = float(expected), float(actual)
        except ValueError:
            return False
        allowed = self._comparison.atol + self._comparison.rtol * abs(old)
        bound = abs(new - old) + 1e-14 * (abs(old) + abs(new)) + 1e-300
        return bound < allowed * 0.99 and not _INTEGER.fullmatch(expected)

    def _excess(self, expected: str, actual: str) -> Decimal | None:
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
        allowed = self._context.fma(self._rtol, old.copy_abs(), self._atol)
        return None if allowed and deviation <= allowed else deviation


def shortened(value: str, limit: int = 60) -> str:
    return value if len(value) <= limit else f"{value[: limit // 2]}...{value[-limit // 2 :]}"
