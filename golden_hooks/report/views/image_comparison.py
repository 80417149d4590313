"""Decode two images, compare them pixel by pixel, and describe the difference.

There is no threshold: a faint change is still a change.
"""

from __future__ import annotations

import contextlib
import io
import warnings
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from typing import NamedTuple

from PIL import Image, ImageChops, ImageOps

from golden_hooks.common.text import counted
from golden_hooks.diff.binary import format_name, open_image
from golden_hooks.git.lfs import is_pointer

FAINT = 8
"""The largest difference of a channel, out of 255, that is called faint."""
_PLACES = (
    ("top left", "top", "top right"),
    ("left", "centre", "right"),
    ("bottom left", "bottom", "bottom right"),
)
PIXEL_LIMIT = 40_000_000
"""The most pixels that one image may have, over all its frames."""
FRAME_LIMIT = 1000
_PNG_DEPTH_AT = 24

# Reuse the memory of earlier images: fresh pages cost a seventh of the time of a large page.
Image.core.set_blocks_max(12)  # type: ignore[attr-defined]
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
    """The numbers of the frames that changed, counted from 1."""
    mask: bytes = b""
    """A PNG of the box: clear where nothing changed, amber where faintly, and else red."""

    @property
    def share(self) -> float:
        return self.changed / (self.width * self.height)

    @property
    def percentage(self) -> str:
        """The share that changed, never rounded to 0% or 100%."""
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
        if problems := [
            f"the {n} image {side.problem}" for n, side in sides if side and side.problem
        ]:
            return [f"not compared: {' and '.join(problems)}"]
        if old and new:
            return [f"resized from {old.dimensions} to {new.dimensions}"] * self.is_resized
        happened = "deleted" if old else "added"
        return [f"an image of {side.dimensions} was {happened}" for side in (old, new) if side]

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


class UnreadableImageError(Exception):
    """Its text completes the sentence "The image ..."."""


class Decoder:
    """Reads an image's header at once, and its pixels only in `frames`."""

    def __init__(self, data: bytes) -> None:
        with _reading():
            self._image = image = open_image(data)
            self.format = format_name(image)
            # The further pictures in a camera's JPEG are previews, not an animation.
            self.frame_count = 1 if self.format == "JPEG" else getattr(image, "n_frames", 1)
        if self.frame_count > FRAME_LIMIT:
            raise UnreadableImageError(f"has more than {FRAME_LIMIT:,} frames")
        if image.width * image.height * self.frame_count > PIXEL_LIMIT:
            raise _too_large()
        self.is_deep = self.format == "PNG" and data[_PNG_DEPTH_AT] == 16
        """It has 16 bits to a channel, of which `frames` keeps the upper 8."""
        self.colour_profile = (image.info.get("icc_profile"), image.info.get("gamma"))
        self.timing: list[object] = [image.info.get("loop")] if self.frame_count > 1 else []
        """The number of loops, and the duration of each frame that was read."""

    def frames(self) -> Iterator[Image.Image]:
        """Each frame as a browser shows it. A frame is valid only until the next is read."""
        image = self._image
        for number in range(self.frame_count):
            with _reading():
                image.seek(number)
                image.load()
                if self.frame_count > 1:
                    self.timing.append(image.info.get("duration"))
                elif "exif" in image.info:
                    ImageOps.exif_transpose(image, in_place=True)
                frame = _rgba(image)
            yield frame


def _rgba(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip at 255.
        image = image.convert("I").point(lambda value: value * (1 / 256)).convert("L")
    return image if image.mode == "RGBA" else image.convert("RGBA")


def _too_large() -> UnreadableImageError:
    return UnreadableImageError(f"has more than {PIXEL_LIMIT:,} pixels")


@contextlib.contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError:
        raise _too_large() from None
    except Exception as error:  # Pillow's decoders raise a dozen types for a bad file.
        raise UnreadableImageError("is damaged") from error


def compare_images(old: bytes | None, new: bytes | None) -> ImageChange:
    """Decode each side once, and keep no pixels: a change may hold thousands of images."""
    before, after = _Side(old), _Side(new)
    distances: Image.Image | None = None
    changed_frames = []
    for number, (one, other) in enumerate(_pairs(before.frames(), after.frames()), 1):
        if max(one.width, other.width) * max(one.height, other.height) > PIXEL_LIMIT:
            continue  # A wide image became a tall one.
        found = _distances(one, other)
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
        _measured(distances, changed_frames),
        _other_differences(before.decoder, after.decoder),
    )


class _Side:
    def __init__(self, data: bytes | None) -> None:
        self._data = data
        self.picture: Picture | None = None
        self.decoder: Decoder | None = None
        """Set once all its frames have been read."""

    def frames(self) -> Iterator[Image.Image]:
        if (data := self._data) is None:
            return
        try:
            if is_pointer(data):
                raise UnreadableImageError(_ONLY_A_POINTER)
            decoder = Decoder(data)
            for frame in decoder.frames():
                self.picture = Picture(decoder.format, *frame.size, decoder.frame_count)
                yield frame
            self.decoder = decoder
        except UnreadableImageError as error:
            self.picture = Picture(problem=str(error))


def _pairs(
    old: Iterator[Image.Image], new: Iterator[Image.Image]
) -> Iterator[tuple[Image.Image, Image.Image]]:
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


def _distances(old: Image.Image, new: Image.Image) -> Image.Image:
    """For each pixel the largest difference of a channel, with the top left corners aligned."""
    if old.size != new.size:
        shared = (0, 0, min(old.width, new.width), min(old.height, new.height))
        canvas = Image.new("L", (max(old.width, new.width), max(old.height, new.height)))
        for side in (old, new):
            canvas.paste(255, (0, 0, *side.size))
        canvas.paste(_distances(old.crop(shared), new.crop(shared)))
        return canvas
    *colours, alpha = map(ImageChops.difference(old, new).getchannel, "RGBA")
    largest, opacity = reduce(ImageChops.lighter, colours), new.getchannel("A")
    if alpha.getbbox():
        largest = ImageChops.lighter(largest, alpha)
        opacity = ImageChops.lighter(opacity, old.getchannel("A"))
    # A difference is no more visible than the pixel is opaque.
    return ImageChops.darker(largest, opacity)


def _measured(distances: Image.Image, frames: list[int]) -> Pixels:
    box = distances.getbbox()
    if box is None:
        return Pixels(*distances.size)
    levels = distances.crop(box)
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
