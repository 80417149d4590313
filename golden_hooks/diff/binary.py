"""Recognise an image, and describe a binary file in one line."""

from __future__ import annotations

import hashlib
import io
import re
import warnings
from typing import TYPE_CHECKING

from golden_hooks.common.text import counted

if TYPE_CHECKING:
    from PIL.Image import Image

# What every browser shows. Pillow's other decoders never see a file from a repository.
_IMAGE_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP")
_SIGNATURE = rb"(?s)\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|BM.{12}[(l|]\0\0\0"
# MPO is a camera's JPEG with previews inside.
_FORMAT_NAMES = {"MPO": "JPEG", "WEBP": "WebP"}


def is_image(data: bytes | None) -> bool:
    """Whether it starts like an image. The rest may still be damaged."""
    return bool(data and re.match(_SIGNATURE, data))


def open_image(data: bytes) -> Image:
    """Read an image's header, but not yet its pixels."""
    from PIL import Image

    return Image.open(io.BytesIO(data), formats=_IMAGE_FORMATS)


def format_name(image: Image) -> str:
    return _FORMAT_NAMES.get(str(image.format), str(image.format))


def describe_binary(data: bytes) -> str:
    """Such as `PNG image, 300x20, 98 bytes, sha256 3f2a81c09b7d`."""
    kind = _describe_image(data) or ("binary" if b"\0" in data else "text")
    return f"{kind}, {counted(len(data), 'byte')}, sha256 {hashlib.sha256(data).hexdigest()[:12]}"


def _describe_image(data: bytes) -> str | None:
    if not is_image(data):
        return None
    try:
        with warnings.catch_warnings(action="ignore"), open_image(data) as image:
            return f"{format_name(image)} image, {image.width}x{image.height}"
    except Exception:  # Pillow raises a dozen types for a damaged or enormous image.
        return None
