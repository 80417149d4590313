"""Place the pictures of a changed image.

Each file is embedded once, as a CSS class, because the page shows it in several places. Nothing
is decoded or scaled here: the browser crops, fades and stacks the layers.
"""

from __future__ import annotations

import base64
from typing import NamedTuple

from golden_hooks.report.views.image import ImageView

_SMALL = 300
"""An image narrower than this many pixels is enlarged, by a whole factor."""
_MOST_ENLARGED = 4
_TALLEST = 640
_CLOSE_UP = (96, 48)
"""The smallest width and height of a close-up, in pixels."""


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    def within(self, window: Box) -> str:
        """CSS that places this box in an element which shows `window`."""
        left, top = self.left - window.left, self.top - window.top
        return (
            f"left:{left / window.width:.3%};top:{top / window.height:.3%};"
            f"width:{self.width / window.width:.3%};height:{self.height / window.height:.3%}"
        )


class Sprite(NamedTuple):
    """An embedded picture, and its place on the canvas."""

    name: str
    box: Box


class Figure:
    """The old and the new image and the mask of their differences, on one canvas."""

    def __init__(self, view: ImageView, suffix: str) -> None:
        """`suffix` makes the names of its CSS classes unique in the page."""
        self._view = view
        self.change = change = view.change
        self.old, self.new = (
            Sprite(f"{side}{suffix}", Box(0, 0, picture.width, picture.height))
            if picture and not picture.problem
            else None
            for side, picture in (("old", change.old), ("new", change.new))
        )
        self.mask = None
        if change.pixels and change.pixels.changed:
            left, top, right, bottom = change.pixels.box
            self.mask = Sprite(f"mask{suffix}", Box(left, top, right - left, bottom - top))
        boxes = [sprite.box for sprite in (self.old, self.new) if sprite] or [Box(0, 0, 1, 1)]
        self.canvas = Box(0, 0, max(b.width for b in boxes), max(b.height for b in boxes))

    @property
    def shown_width(self) -> int:
        """The width at which to show it if there is room, in CSS pixels."""
        _, _, width, height = self.canvas
        factor = min(max(_SMALL // width, 1), _MOST_ENLARGED)
        return max(min(width * factor, _TALLEST * width // height), min(width, _SMALL // 2))

    @property
    def is_local(self) -> bool:
        """Whether the changed area is small enough to be worth outlining."""
        box = self.mask.box if self.mask else self.canvas
        return 4 * box.width * box.height < self.canvas.width * self.canvas.height

    @property
    def close_up(self) -> Box | None:
        """The area to enlarge, if the change is too small to see in the whole image."""
        canvas = self.canvas
        if not self.mask or max(canvas.width, canvas.height) <= _SMALL:
            return None
        box = self.mask.box
        width = min(max(box.width * 3 // 2, box.height, _CLOSE_UP[0]), canvas.width)
        height = min(max(box.height * 3 // 2, width // 3, _CLOSE_UP[1]), canvas.height)
        if 2 * width > canvas.width and 4 * height > canvas.height:
            return None
        left = min(max(box.left + (box.width - width) // 2, 0), canvas.width - width)
        top = min(max(box.top + (box.height - height) // 2, 0), canvas.height - height)
        return Box(left, top, width, height)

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
