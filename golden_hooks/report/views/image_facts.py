"""What comparing two images found, and the sentence that says it."""

from __future__ import annotations

from typing import NamedTuple

from golden_hooks.common.text import counted

FAINT = 8
"""The largest difference of a channel, out of 255, that is called faint."""
_PLACES = (
    ("top left", "top", "top right"),
    ("left", "centre", "right"),
    ("bottom left", "bottom", "bottom right"),
)


class Picture(NamedTuple):
    """One side of a change."""

    format: str = ""
    width: int = 0
    height: int = 0
    frames: int = 1
    problem: str | None = None
    """Why it cannot be shown. It completes the sentence "The image ..."."""

    @property
    def dimensions(self) -> str:
        return f"{self.width}x{self.height}"


class Pixels(NamedTuple):
    """The differences on a canvas that holds both images, over all their frames."""

    width: int
    height: int
    changed: int = 0
    strongest: int = 0
    """The largest difference of a channel."""
    box: tuple[int, int, int, int] = (0, 0, 0, 0)
    """Left, top, right and bottom of what changed; the last two are exclusive."""
    frames: tuple[int, ...] = ()
    """Those that changed, from 1."""
    mask: bytes = b""
    """A PNG of the box: clear where nothing changed, amber where faintly, and else red."""

    @property
    def share(self) -> float:
        return self.changed / (self.width * self.height)

    @property
    def percentage(self) -> str:
        """Never rounded to none or to all."""
        percent = 100 * self.share
        if 0 < percent < 0.01:
            return "<0.01%"
        return (
            f"{percent:.2g}%" if percent < 10 else f"{min(round(percent), 99 + (percent == 100))}%"
        )

    @property
    def place(self) -> str:
        left, top, right, bottom = self.box
        if (right - left, bottom - top) == (self.width, self.height):
            return "all over"
        area = f"{right - left}x{bottom - top} from {left},{top}"
        if 2 * (right - left) * (bottom - top) > self.width * self.height:
            return f"over most of it ({area})"
        row, column = (
            3 * (top + bottom) // (2 * self.height),
            3 * (left + right) // (2 * self.width),
        )
        return f"at the {_PLACES[row][column]} ({area})"


class ImageChange(NamedTuple):
    old: Picture | None
    new: Picture | None
    pixels: Pixels | None = None
    """None unless both sides exist and could be compared."""
    remarks: tuple[str, ...] = ()

    @property
    def is_resized(self) -> bool:
        old, new = self.old, self.new
        if not old or not new or old.problem or new.problem:
            return False
        return old.dimensions != new.dimensions

    @property
    def is_only_reencoded(self) -> bool:
        return self.pixels is not None and not self.pixels.changed and not self.remarks

    @property
    def account(self) -> str:
        if self.is_only_reencoded:
            return "only re-encoded: no pixel changed"
        return "; ".join([*self._sides(), *self._pixels(), *self.remarks])

    def _sides(self) -> list[str]:
        old, new = self.old, self.new
        if old and new and old.problem and old.problem == new.problem:
            return [f"not compared: each image {old.problem}"]
        sides = (("old", old), ("new", new))
        if problems := [f"the {n} image {it.problem}" for n, it in sides if it and it.problem]:
            return [f"not compared: {' and '.join(problems)}"]
        if old and new:
            return [f"resized from {old.dimensions} to {new.dimensions}"] * self.is_resized
        happened = "deleted" if old else "added"
        return [f"an image of {it.dimensions} was {happened}" for it in (old, new) if it]

    def _pixels(self) -> list[str]:
        pixels = self.pixels
        if pixels is None:
            return []
        if not pixels.changed:
            return ["no pixel changed"]
        said = f"{pixels.percentage} of pixels changed"
        if pixels.share < 0.0001:
            said = f"{counted(pixels.changed, 'pixel')} changed"
        if pixels.strongest <= FAINT:
            said += " faintly"
        said += f", {pixels.place}"
        if self.new and self.new.frames > 1:
            said += f", in {len(pixels.frames)} of {self.new.frames} frames"
        return [said]
