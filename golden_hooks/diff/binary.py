"""Describe a binary file: its size and digest, and for an image its dimensions."""

from __future__ import annotations

import hashlib
import struct

from golden_hooks.common.text import counted

_JPEG_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_JPEG_SEGMENT_LIMIT = 1000


def describe_binary(data: bytes) -> str:
    try:
        image = _image(data)
    except struct.error:  # The header is cut short.
        image = None
    kind = "{} image, {}x{}".format(*image) if image else "binary" if b"\0" in data else "text"
    return f"{kind}, {counted(len(data), 'byte')}, sha256 {hashlib.sha256(data).hexdigest()[:12]}"


def _image(data: bytes) -> tuple[object, ...] | None:
    """Format, width and height, from the header alone: no decoder ever sees the file."""
    if data.startswith(b"\x89PNG\r\n\x1a\n"):
        return "PNG", *struct.unpack_from(">II", data, 16)
    if data.startswith((b"GIF87a", b"GIF89a")):
        return "GIF", *struct.unpack_from("<HH", data, 6)
    if data.startswith(b"BM") and data[14:18] in (b"(\0\0\0", b"l\0\0\0", b"|\0\0\0"):
        return "BMP", *map(abs, struct.unpack_from("<ii", data, 18))
    if data.startswith(b"RIFF") and data[8:12] == b"WEBP":
        return "WebP", *_webp_size(data)
    if data.startswith(b"\xff\xd8") and (size := _jpeg_size(data)):
        return "JPEG", *size
    return None


def _webp_size(data: bytes) -> tuple[int, int]:
    if data[12:16] == b"VP8X":
        width, height = (int.from_bytes(n, "little") for n in struct.unpack_from("3s3s", data, 24))
        return width + 1, height + 1
    if data[12:16] == b"VP8L":
        (bits,) = struct.unpack_from("<I", data, 21)
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    width, height = struct.unpack_from("<HH", data, 26)
    return width & 0x3FFF, height & 0x3FFF


def _jpeg_size(data: bytes) -> tuple[int, int] | None:
    at = 2
    for _ in range(_JPEG_SEGMENT_LIMIT):
        lead, marker, length = struct.unpack_from(">BBH", data, at)
        if lead != 0xFF:
            break
        if marker in _JPEG_FRAMES:
            height, width = struct.unpack_from(">HH", data, at + 5)
            return width, height
        at += 1 if marker == 0xFF else 2 + length
    return None
