"""Code with source maps in data URLs: the change of the code first, then that of the maps."""

from __future__ import annotations

import base64
import binascii
import re
from collections.abc import Sequence
from functools import cached_property
from urllib.parse import unquote_to_bytes

from golden_hooks.diff.delta import Delta
from golden_hooks.report.views.view import Layer, View, paired_lines

MAP = "source map changed"
DECODED = "source maps are shown decoded; `git diff` has them as stored"
_SAME = "no code or source map changed: only how the maps are encoded"
_PLACEHOLDER = b"[source map]"
_DATA_URL = re.compile(
    rb"(?P<head>data:application/json(?:;charset=[\w-]{1,20})?(?:;base64)?,)"
    rb"(?:(?<=;base64,)(?P<base64>[A-Za-z0-9+/]++)={0,2}|(?P<quoted>%7[Bb][\w%.~!*'()-]*%7[Dd]))"
)


def view(path: str, delta: Delta) -> View | None:
    changed = (delta.all_removed, delta.all_added)
    has_map = any(_map_in(url) for lines in changed for url in _DATA_URL.finditer(lines))
    return SourceMapView(delta) if has_map else None


def with_decoded_maps(data: bytes) -> bytes:
    """The text with each source map decoded where it stands. It keeps its line numbers."""
    return _DATA_URL.sub(
        lambda url: url["head"] + found if (found := _map_in(url)) else url[0], data
    )


class SourceMapView(View):
    kind = "source-map"

    @cached_property
    def layers(self) -> Sequence[Layer]:
        """Maps on lines that correspond are compared apart from the code. Others stay in place."""
        stored = self.delta.old_lines, self.delta.new_lines
        was, now = ([_split(line) for line in side] for side in stored)
        bare = Delta(*(b"".join(code for code, _ in side) for side in (was, now)))
        old_code, new_code = (list(map(with_decoded_maps, side)) for side in stored)
        old_maps, new_maps = [b"\n"] * len(now), [b"\n"] * len(now)
        for old, new, _ in paired_lines(bare):
            if len(was[old][1]) == len(now[new][1]) > 0:
                old_code[old], new_code[new] = was[old][0], now[new][0]
                old_maps[new], new_maps[new] = (
                    b" ".join(maps) + b"\n" for _, maps in (was[old], now[new])
                )
        start = self.delta.starts[1]
        both = (
            Layer(Delta(b"".join(old_code), b"".join(new_code), starts=self.delta.starts)),
            Layer(Delta(b"".join(old_maps), b"".join(new_maps), starts=(start, start)), MAP),
        )
        return [layer for layer in both if not layer.delta.is_same]

    @property
    def triviality(self) -> str | None:
        return None if self.layers else _SAME

    @property
    def account(self) -> str | None:
        return DECODED if self.layers else None


def _split(line: bytes) -> tuple[bytes, list[bytes]]:
    """The line with a placeholder for each source map, and those maps."""
    maps: list[bytes] = []

    def take(url: re.Match[bytes]) -> bytes:
        if (found := _map_in(url)) is None:
            return url[0]
        maps.append(found)
        return url["head"] + _PLACEHOLDER

    return _DATA_URL.sub(take, line), maps


def _map_in(url: re.Match[bytes]) -> bytes | None:
    """The source map in a data URL, on one line; None if it holds anything else."""
    try:
        encoded = url["base64"]
        text = base64.b64decode(encoded + b"==") if encoded else unquote_to_bytes(url["quoted"])
    except binascii.Error:
        return None
    return text.replace(b"\n", b"\\n") if b'"mappings"' in text and b"\0" not in text else None
