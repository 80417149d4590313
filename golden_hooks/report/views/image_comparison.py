"""Compare two images pixel by pixel, and describe the difference.

There is no threshold: a faint change is still a change.
"""

from __future__ import annotations

import io
import warnings
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from typing import NamedTuple

from PIL import Image, ImageChops

from golden_hooks.common.text import counted
from golden_hooks.git.lfs import is_pointer
from golden_hooks.report.views.image_decoding import (
    PIXEL_LIMIT,
    Decoder,
    Frame,
    UnreadableImageError,
)
from golden_hooks.report.views.image_regions import Box, changed_regions
from golden_hooks.report.views.image_transparency import OpacityChange, opacity_changes

FAINT = 8
"""The largest difference of a channel, out of 255, that is called faint."""
_PLACES = (
    ("top left", "top", "top right"),
    ("left", "centre", "right"),
    ("bottom left", "bottom", "bottom right"),
)
_NAMED_REGIONS = 3
_ONLY_A_POINTER = "is a Git LFS pointer whose content is not in this clone"
_LEVELS = [0] + [1] * FAINT + [2] * (255 - FAINT)
_LEVEL_COLOURS = (0, 0, 0, 245, 166, 35, 255, 0, 96)
_SECOND_THREAD = ThreadPoolExecutor(1)


class Picture(NamedTuple):
    """One side of a change."""

    format: str = ""
    width: int = 0
    height: int = 0
    frames: int = 1
    is_transparent: bool = False
    """Whether any pixel is less than opaque."""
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
    box: Box = Box(0, 0, 0, 0)
    """The smallest box around all that changed."""
    regions: tuple[Box, ...] = ()
    opacity: tuple[OpacityChange, ...] = ()
    """In an animation, for the first frame in which opacity changed."""
    frames: tuple[int, ...] = ()
    """The numbers of the frames that changed, counted from 1."""
    mask: bytes = b""
    """A PNG of the box: clear where nothing changed, amber where faintly, and else red."""

    @property
    def share(self) -> float:
        return self.changed / (self.width * self.height)

    @property
    def percentage(self) -> str:
        return self._percentage(self.changed)

    def amount(self, count: int) -> str:
        """So many of the pixels: as a share, or as a number if they are very few."""
        if count * 10_000 < self.width * self.height:
            return counted(count, "pixel")
        return f"{self._percentage(count)} of pixels"

    @property
    def place(self) -> str:
        if self.regions[_NAMED_REGIONS:]:
            return f"in {len(self.regions)} regions within {self.box}"
        places = ", ".join(map(self.place_of, self.regions))
        return f"in {len(self.regions)} regions: {places}" if self.regions[1:] else places

    def place_of(self, box: Box) -> str:
        if (box.width, box.height) == (self.width, self.height):
            return "all over"
        if 2 * box.area > self.width * self.height:
            return f"over most of it ({box})"
        row = 3 * (2 * box.top + box.height) // (2 * self.height)
        column = 3 * (2 * box.left + box.width) // (2 * self.width)
        return f"at the {_PLACES[row][column]} ({box})"

    def _percentage(self, count: int) -> str:
        """Never rounded to 0% or 100%."""
        percent = 100 * count / (self.width * self.height)
        if 0 < percent < 0.01:
            return "<0.01%"
        return (
            f"{percent:.2g}%" if percent < 10 else f"{min(round(percent), 99 + (percent == 100))}%"
        )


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
        if problems := [
            f"the {n} image {side.problem}" for n, side in sides if side and side.problem
        ]:
            return [f"not compared: {' and '.join(problems)}"]
        if old and new:
            return [f"resized from {old.dimensions} to {new.dimensions}"] * self.is_resized
        happened = "deleted" if old else "added"
        return [
            f"an image of {side.dimensions}{' with transparency' * side.is_transparent} "
            f"was {happened}"
            for side in (old, new)
            if side
        ]

    def _pixels(self) -> list[str]:
        pixels = self.pixels
        if pixels is None:
            return []
        if not pixels.changed:
            return ["no pixel changed"]
        said = f"{pixels.amount(pixels.changed)} changed"
        if pixels.strongest <= FAINT:
            said += " faintly"
        said += f", {pixels.place}"
        if self.new and self.new.frames > 1:
            said += f", in {len(pixels.frames)} of {self.new.frames} frames"
        opacity = [f"{pixels.amount(count)} {happened}" for count, happened in pixels.opacity]
        if not opacity and self.new and self.new.is_transparent:
            opacity = ["the image has transparency"]
        return [said, *opacity]


def compare_images(old: bytes | None, new: bytes | None) -> ImageChange:
    """Decode each side once, and keep no pixels: a change may hold thousands of images."""
    before, after = _Side(old), _Side(new)
    distances: Image.Image | None = None
    changed_frames = []
    opacity: tuple[OpacityChange, ...] = ()
    for number, (one, other) in enumerate(_pairs(before.frames(), after.frames()), 1):
        width, height = map(max, one.image.size, other.image.size)
        if width * height > PIXEL_LIMIT:
            continue  # A wide image became a tall one.
        found, own_opacity = _difference(one, other)
        opacity = opacity or own_opacity
        if found.getbbox():
            changed_frames.append(number)
        distances = found if distances is None else ImageChops.lighter(distances, found)
    if not before.decoder or not after.decoder:
        return ImageChange(before.picture, after.picture)
    if distances is None:
        remark = f"not compared: together they span more than {PIXEL_LIMIT:,} pixels"
        return ImageChange(before.picture, after.picture, remarks=(remark,))
    return ImageChange(
        before.picture,
        after.picture,
        _measured(distances, changed_frames, opacity),
        _other_differences(before.decoder, after.decoder),
    )


class _Side:
    def __init__(self, data: bytes | None) -> None:
        self._data = data
        self.picture: Picture | None = None
        self.decoder: Decoder | None = None
        """Set once all its frames have been read."""

    def frames(self) -> Iterator[Frame]:
        if (data := self._data) is None:
            return
        try:
            if is_pointer(data):
                raise UnreadableImageError(_ONLY_A_POINTER)
            decoder = Decoder(data)
            is_transparent = False
            for frame in decoder.frames():
                is_transparent |= frame.is_transparent
                size, count = frame.image.size, decoder.frame_count
                self.picture = Picture(decoder.format, *size, count, is_transparent)
                yield frame
            self.decoder = decoder
        except UnreadableImageError as error:
            self.picture = Picture(problem=str(error))


def _pairs(old: Iterator[Frame], new: Iterator[Frame]) -> Iterator[tuple[Frame, Frame]]:
    """Pair the frames of both sides. The longer is read to its end, to find any damage.

    Pillow decodes without the interpreter's lock, so a second thread halves the wait.
    """
    with warnings.catch_warnings(action="ignore"):
        while True:
            pending = _SECOND_THREAD.submit(lambda: next(old, None))
            other, one = next(new, None), pending.result()
            if one is None and other is None:
                return
            if one is not None and other is not None:
                yield one, other


def _difference(old: Frame, new: Frame) -> tuple[Image.Image, tuple[OpacityChange, ...]]:
    """For each pixel the largest difference of a channel, with the top left corners aligned."""
    sizes = old.image.size, new.image.size
    if sizes[0] != sizes[1]:
        widths, heights = zip(*sizes, strict=True)
        shared = (0, 0, min(widths), min(heights))
        canvas = Image.new("L", (max(widths), max(heights)))
        for size in sizes:
            canvas.paste(255, (0, 0, *size))
        inner, opacity = _difference(
            *(it._replace(image=it.image.crop(shared)) for it in (old, new))
        )
        canvas.paste(inner)
        return canvas, opacity
    difference = ImageChops.difference(old.image, new.image)
    largest = reduce(ImageChops.lighter, map(difference.getchannel, "RGB"))
    if not (old.is_transparent or new.is_transparent):
        return largest, ()
    alpha = difference.getchannel("A")
    # A difference is no more visible than the pixel is opaque.
    visible = ImageChops.lighter(old.image.getchannel("A"), new.image.getchannel("A"))
    largest = ImageChops.darker(ImageChops.lighter(largest, alpha), visible)
    box = alpha.getbbox()
    return largest, opacity_changes(old.image.crop(box), new.image.crop(box)) if box else ()


def _measured(
    distances: Image.Image, frames: list[int], opacity: tuple[OpacityChange, ...]
) -> Pixels:
    edges = distances.getbbox()
    if edges is None:
        return Pixels(*distances.size)
    box, levels = Box.between(*edges), distances.crop(edges)
    counts = levels.histogram()
    levels = levels.point(_LEVELS)
    levels.putpalette(_LEVEL_COLOURS)
    mask = io.BytesIO()
    levels.save(mask, "PNG", bits=2, transparency=0, compress_type=zlib.Z_RLE)
    return Pixels(
        *distances.size,
        changed=sum(counts[1:]),
        strongest=max(distance for distance, count in enumerate(counts) if count),
        box=box,
        regions=changed_regions(distances, box),
        opacity=opacity,
        frames=tuple(frames),
        mask=mask.getvalue(),
    )


def _other_differences(old: Decoder, new: Decoder) -> tuple[str, ...]:
    """What may make two images look different although the compared pixels are equal."""
    found = []
    if old.frame_count != new.frame_count:
        found.append(f"the number of frames went from {old.frame_count} to {new.frame_count}")
    elif old.timing != new.timing:
        found.append("the timing of the frames changed")
    if old.colour_profile != new.colour_profile:
        found.append("the colour profile changed")
    if old.is_deep or new.is_deep:
        found.append("only the upper 8 of 16 bits were compared")
    return tuple(found)
