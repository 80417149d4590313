"""Decode an image into frames as a browser shows them, within limits."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from PIL import Image, ImageChops, ImageOps

from golden_hooks.diff.binary import format_name, open_image

PIXEL_LIMIT = 40_000_000
"""The most pixels that one image may have, over all its frames."""
FRAME_LIMIT = 1000
_PNG_DEPTH_AT = 24

# Reuse the memory of earlier images: fresh pages cost a seventh of the time of a large page.
Image.core.set_blocks_max(12)  # type: ignore[attr-defined]


class UnreadableImageError(Exception):
    """Its text completes the sentence "The image ..."."""


class Frame(NamedTuple):
    image: Image.Image
    """In RGBA."""
    is_transparent: bool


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

    def frames(self) -> Iterator[Frame]:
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
            yield Frame(frame, image.has_transparency_data and not _is_opaque(frame))


def _is_opaque(rgba: Image.Image) -> bool:
    return ImageChops.invert(rgba).getbbox(alpha_only=True) is None  # Faster than `getextrema`.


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
