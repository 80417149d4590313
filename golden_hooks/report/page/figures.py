"""Place the pictures of a changed image.

Each file is embedded once, as a CSS class, because the page shows it in several places. Nothing
is decoded or scaled here: the browser crops, fades and stacks the layers.
"""

from __future__ import annotations

import base64
from typing import NamedTuple

from golden_hooks.report.views.image import ImageView
from golden_hooks.report.views.image_regions import Box

_SMALL = 300
"""An image narrower than this many pixels is enlarged, by a whole factor."""
_MOST_ENLARGED = 4
_TALLEST = 640
_NARROWEST = 48
_CLOSE_UP = (144, 56)
"""The smallest width and height of a close-up, in pixels."""
_MARGIN = 16


class Window(NamedTuple):
    """A part of the canvas, and how large to show it."""

    box: Box

    def placing(self, box: Box) -> str:
        """CSS that places `box` in an element which shows this window."""
        left, top, width, height = self.box
        return (
            f"left:{(box.left - left) / width:.4%};top:{(box.top - top) / height:.4%};"
            f"width:{box.width / width:.4%};height:{box.height / height:.4%}"
        )

    @property
    def shown_width(self) -> int:
        """The width at which to show it if there is room, in CSS pixels."""
        _, _, width, height = self.box
        factor = min(max(_SMALL // width, 1), _MOST_ENLARGED)
        return max(min(width * factor, _TALLEST * width // height), min(width, _NARROWEST))

    @property
    def is_small(self) -> bool:
        return self.box.width <= _SMALL

    @property
    def is_wide(self) -> bool:
        return self.box.width > 4 * self.box.height and not self.is_small

    @property
    def is_tall(self) -> bool:
        """Whether it had to be made too narrow to read, so that its height fits."""
        return self.shown_width < min(self.box.width, _SMALL)


class Region(NamedTuple):
    """A changed region."""

    number: int
    box: Box
    place: str
    label_side: str
    """Where its number has room: `right` or `left` of its outline, or else `inside`."""
    close_up: Window | None
    """None if that would show it little larger than the whole image does."""


class Sprite(NamedTuple):
    """An embedded picture, and its place on the canvas."""

    name: str
    box: Box
    is_transparent: bool = False


class Figure:
    """The old and the new image and the mask of their differences, on one canvas."""

    def __init__(self, view: ImageView, suffix: str) -> None:
        """`suffix` makes the names of its CSS classes unique in the page."""
        self._view = view
        self.change = change = view.change
        self.old, self.new = (
            Sprite(
                f"{side}{suffix}", Box(0, 0, picture.width, picture.height), picture.is_transparent
            )
            if picture and not picture.problem
            else None
            for side, picture in (("old", change.old), ("new", change.new))
        )
        boxes = [sprite.box for sprite in (self.old, self.new) if sprite] or [Box(0, 0, 1, 1)]
        self.canvas = Window(Box(0, 0, max(b.width for b in boxes), max(b.height for b in boxes)))
        self.mask = None
        self.regions: list[Region] = []
        """The regions to outline. There are none if the only one is plain to see."""
        if (pixels := change.pixels) and pixels.changed:
            self.mask = Sprite(f"mask{suffix}", pixels.box)
            if pixels.regions[1:] or 4 * pixels.box.area < self.canvas.box.area:
                self.regions = [
                    Region(
                        number,
                        box,
                        pixels.place_of(box),
                        self._label_side(box),
                        self._close_up(box),
                    )
                    for number, box in enumerate(pixels.regions, 1)
                ]

    def _label_side(self, box: Box) -> str:
        width = self.canvas.box.width
        room, side = max((width - box.left - box.width, "right"), (box.left, "left"))
        return side if 5 * room > width else "inside"

    def _close_up(self, box: Box) -> Window | None:
        canvas = self.canvas.box
        width = min(max(box.width + 2 * _MARGIN, box.height, _CLOSE_UP[0]), canvas.width)
        height = min(max(box.height + 2 * _MARGIN, _CLOSE_UP[1]), canvas.height)
        if max(canvas.width, canvas.height) <= _SMALL or 3 * width * height > canvas.area:
            return None
        left = min(max(box.left + (box.width - width) // 2, 0), canvas.width - width)
        top = min(max(box.top + (box.height - height) // 2, 0), canvas.height - height)
        return Window(Box(left, top, width, height))

    def stylesheet(self) -> str:
        change = self.change
        old, new = self._view.contents()
        files = (
            (self.old, change.old and change.old.format, old),
            (self.new, change.new and change.new.format, new),
            (self.mask, "PNG", change.pixels and change.pixels.mask),
        )
        return "".join(
            f".{sprite.name}{{background-image:"
            f"url(data:image/{kind.lower()};base64,{base64.b64encode(data).decode()})}}\n"
            for sprite, kind, data in files
            if sprite and kind and data
        )
