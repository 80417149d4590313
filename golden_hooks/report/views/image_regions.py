"""Divide the changed pixels of an image into regions that lie apart.

This is a recursive X-Y cut: split at the widest band of unchanged rows or columns, and repeat. So
regions never overlap, and every changed pixel is in one.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from PIL import Image

REGION_LIMIT = 8
"""Past this many, the changes that are closest to each other share a region."""
_NARROWEST_GAP = 16
_GAPS_IN_WIDTH = 32
"""In a large image, a gap must be at least this fraction of its width."""


class Box(NamedTuple):
    """A rectangle, in pixels."""

    left: int
    top: int
    width: int
    height: int

    @classmethod
    def between(cls, left: int, top: int, right: int, bottom: int) -> Box:
        return cls(left, top, right - left, bottom - top)

    @property
    def edges(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom, as Pillow takes them."""
        return self.left, self.top, self.left + self.width, self.top + self.height

    @property
    def area(self) -> int:
        return self.width * self.height

    def __str__(self) -> str:
        return f"{self.width}x{self.height} from {self.left},{self.top}"


class _Cut(NamedTuple):
    """A region, and the best way to split it."""

    gap: int
    box: Box
    halves: tuple[Box, ...] = ()


def changed_regions(distances: Image.Image, box: Box) -> tuple[Box, ...]:
    """The regions of the pixels that are not 0, all of which are in `box`, from the top down."""
    narrowest = max(distances.width // _GAPS_IN_WIDTH, _NARROWEST_GAP)
    cuts = [_cut(distances, box)]
    while len(cuts) < REGION_LIMIT and (widest := max(cuts)).gap >= narrowest:
        cuts.remove(widest)
        cuts += (_cut(distances, half) for half in widest.halves)
    return tuple(sorted((cut.box for cut in cuts), key=lambda box: (box.top, box.left)))


def _cut(distances: Image.Image, area: Box) -> _Cut:
    """Shrink an area to its changed pixels, and find its widest gap."""
    columns, rows = map(bytes, distances.crop(area.edges).getprojection())
    left, right = area.left + columns.index(1), area.left + columns.rindex(1) + 1
    top, bottom = area.top + rows.index(1), area.top + rows.rindex(1) + 1
    box = Box.between(left, top, right, bottom)
    x, across = _widest_gap(columns, area.left)
    y, down = _widest_gap(rows, area.top)
    if across > down:
        halves = (left, top, x, bottom), (x + across, top, right, bottom)
    else:
        halves = (left, top, right, y), (left, y + down, right, bottom)
    return _Cut(max(across, down), box, tuple(Box.between(*half) for half in halves))


def _widest_gap(projection: bytes, offset: int) -> tuple[int, int]:
    """The start and length of the longest run of zeros between two ones."""
    runs = re.finditer(b"(?<=\1)\0+", projection.rstrip(b"\0"))
    gaps = ((offset + run.start(), len(run[0])) for run in runs)
    return max(gaps, key=lambda gap: gap[1], default=(offset, 0))
