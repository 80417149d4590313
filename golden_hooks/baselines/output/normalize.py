"""Strip ANSI codes and normalise line ends, exactly as golden-lock does."""

from __future__ import annotations

import re

_CSI = rb"\x1b\[[0-9;?]*[\x20-\x2f]*[\x40-\x7e]"


def normalized(data: bytes, *, strip_ansi: bool = False, normalize_eol: bool = False) -> bytes:
    if strip_ansi:
        data = re.sub(_CSI, b"", data)
    return with_lf(data) if normalize_eol else data


def with_lf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n")
