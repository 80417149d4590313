"""Text with fractional numbers: how far they moved, with rounding noise set aside."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from golden_hooks.baselines.output.compare_numbers import split_numbers
from golden_hooks.common.text import counted
from golden_hooks.diff.delta import Delta
from golden_hooks.report.views.view import Layer, View

NOISE = 1e-13
"""The largest relative deviation that another compiler or order of summation explains."""
ONLY_NOISE = f"only rounding noise: no number moved by more than {NOISE:g} of its size"
_FLOAT_PRECISION = 1e-12
"""A smaller relative difference is lost, or distorted, when the numbers become floats."""
_COMPARED_BYTES = 2_000_000


class Deviation(NamedTuple):
    """How far one number moved."""

    absolute: float
    relative: float
    size: float
    """The larger of the two numbers, without its sign."""
    is_whole: bool
    place: str
    is_respelt: bool = False
    """Whether it has the same value in other digits. As text, `1.10` need not mean `1.1`."""

    def is_noise(self, scale: float) -> bool:
        """Whether it is rounding noise. Near zero, it is measured against the others' `scale`."""
        is_residue = self.size <= NOISE / 10 * min(scale, 1)
        return not (self.is_whole or self.is_respelt) and (self.relative <= NOISE or is_residue)


def deviation(old: str, new: str, place: str = "") -> Deviation:
    is_whole = all(text.lstrip("+-").isdigit() for text in (old, new))
    sides = [text.lower().replace("d", "e") for text in (old, new)]
    try:
        before, after = map(float, sides)
    except ValueError:
        before = after = math.nan
    if not math.isfinite(absolute := abs(after - before)):
        return Deviation(math.inf, math.inf, math.inf, is_whole, place)
    is_respelt = False
    if absolute <= _FLOAT_PRECISION * abs(before):
        with suppress(ArithmeticError):  # An exponent that no float can hold either.
            exact = abs(Decimal(sides[1]) - Decimal(sides[0]))
            absolute, is_respelt = float(exact), not exact and old.lstrip("-") != new.lstrip("-")
    relative = absolute / abs(before) if before else math.inf if after else 0.0
    return Deviation(absolute, relative, max(abs(before), abs(after)), is_whole, place, is_respelt)


def worst(deviations: Sequence[Deviation]) -> str:
    """Describe the largest absolute and the largest relative deviation."""
    if all(found.is_respelt for found in deviations):
        return f"{counted(len(deviations), 'number')} written differently, with the same value"
    far = max(deviations, key=lambda found: found.absolute)
    steep = max(deviations, key=lambda found: found.relative)
    relative = f"relative {steep.relative:.3g}"
    if math.isinf(steep.relative) and math.isfinite(steep.absolute):
        relative = "away from zero"
    if len(deviations) == 1:
        return f"deviation {far.absolute:.3g}, {relative}"
    if far.place == steep.place:
        return f"worst deviation {far.absolute:.3g}, {relative}, {far.place}"
    return f"worst deviation {far.absolute:.3g} {far.place}, {relative} {steep.place}"


def view(path: str, delta: Delta) -> View | None:
    found = NumbersView(delta)
    return found if found.has_fractions else None


class NumbersView(View):
    kind = "numbers"

    def __init__(self, delta: Delta) -> None:
        super().__init__(delta)
        lines = list(_numeric_lines(delta))
        every = [moved for _, _, own in lines for moved in own]
        scale = max((moved.size for moved in every), default=0)
        real = [moved for moved in every if not moved.is_noise(scale)]
        noisy = {old: new for old, new, own in lines if all(m.is_noise(scale) for m in own)}
        self.has_fractions = not all(moved.is_whole for moved in every)
        self._size = min(max((moved.relative for moved in real), default=1.0), 1.0)
        self._layer = _without(delta, noisy) if noisy else delta
        said = [worst(real or every)] if every else []
        if noisy and not self._layer.is_same:
            said.append(f"`git diff` also shows {counted(len(noisy), 'line')} of rounding noise")
        self._account = "; ".join(said) or None

    @property
    def account(self) -> str | None:
        return self._account

    @property
    def size(self) -> float:
        return self._size

    @property
    def triviality(self) -> str | None:
        return ONLY_NOISE if self._layer.is_same else None

    @property
    def layers(self) -> Sequence[Layer]:
        return () if self._layer.is_same else (Layer(self._layer),)


def _numeric_lines(delta: Delta) -> Iterator[tuple[int, int, list[Deviation]]]:
    """For each line in which only numbers changed: its old and new index, and the deviations."""
    pairs = [
        pair
        for a, b, c, d in delta.hunks
        if b - a == d - c and not delta.is_rough
        for pair in zip(range(a, b), range(c, d), strict=True)
    ]
    # A worst deviation of some lines only would mislead.
    if sum(len(delta.old_lines[old]) for old, _ in pairs) > _COMPARED_BYTES:
        return
    for old, new in pairs:
        old_text, old_numbers = split_numbers(delta.old_lines[old])
        new_text, new_numbers = split_numbers(delta.new_lines[new])
        if old_text == new_text:
            place = f"on line {new + delta.starts[1]}"
            both = zip(old_numbers, new_numbers, strict=True)
            if moved := [deviation(was, now, place) for was, now in both if was != now]:
                yield old, new, moved


def _without(delta: Delta, noisy: dict[int, int]) -> Delta:
    """The delta without its lines of noise, which are copied from the new side to the old."""
    new = delta.new_lines
    old = (new[noisy[at]] if at in noisy else line for at, line in enumerate(delta.old_lines))
    return Delta(b"".join(old), delta.new, starts=delta.starts)
