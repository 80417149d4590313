"""Describe a change of transparency, which most viewers hide by drawing an image on white."""

from __future__ import annotations

from typing import NamedTuple

from PIL import Image, ImageChops

_IS_CLEAR = [255] + [0] * 255
_NAMES = {"#ffffff": "white", "#000000": "black"}
_MOSTLY = 0.9


class OpacityChange(NamedTuple):
    pixels: int
    happened: str
    """It completes the sentence "These pixels ..."."""


def opacity_changes(old: Image.Image, new: Image.Image) -> tuple[OpacityChange, ...]:
    """What happened to the opacity of two RGBA images of one size."""
    before, after = old.getchannel("A"), new.getchannel("A")
    changed = sum(ImageChops.difference(before, after).histogram()[1:])
    was_clear, is_clear = before.point(_IS_CLEAR), after.point(_IS_CLEAR)
    filled, fill = _colour_under(new, ImageChops.subtract(was_clear, is_clear))
    cleared, lost = _colour_under(old, ImageChops.subtract(is_clear, was_clear))
    found = (
        OpacityChange(filled, f"went from transparent to {fill}"),
        OpacityChange(cleared, f"went from {lost} to transparent"),
        # The soft edges of a shape that came or went are not worth a remark of their own.
        OpacityChange(changed if changed > 4 * (filled + cleared) else 0, "changed in opacity"),
    )
    return tuple(change for change in found if change.pixels)


def _colour_under(image: Image.Image, mask: Image.Image) -> tuple[int, str]:
    """How many pixels the mask selects, and their colour if nearly all have the same."""
    counts = image.histogram(mask)
    channels = [counts[start : start + 256] for start in (0, 256, 512)]
    total = sum(channels[0])
    if any(max(channel) < _MOSTLY * total for channel in channels):
        return total, "coloured"
    code = "#" + bytes(channel.index(max(channel)) for channel in channels).hex()
    return total, _NAMES.get(code, code)
