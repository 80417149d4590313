"""Compare two images pixel by pixel. There is no threshold: a faint change is a change."""

from __future__ import annotations

import io
import warnings
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import reduce

from PIL import Image, ImageChops

from golden_hooks.git.lfs import is_pointer
from golden_hooks.report.views.image_decoding import PIXEL_LIMIT, Decoder, UnreadableImageError
from golden_hooks.report.views.image_facts import FAINT, ImageChange, Picture, Pixels

_ONLY_A_POINTER = "is a Git LFS pointer whose content is not in this clone"
_LEVELS = [0] + [1] * FAINT + [2] * (255 - FAINT)
_LEVEL_COLOURS = (0, 0, 0, 245, 166, 35, 255, 0, 96)
_SECOND_THREAD = ThreadPoolExecutor(1)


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
    """The frames that both sides have. The longer is read to its end, where it may be damaged.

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
