"""Find the output that a change of masks newly hides."""

from __future__ import annotations

import re
from collections.abc import Sequence

from golden_hooks.diff.delta import Delta
from golden_hooks.output.masks import PLACEHOLDER, Mask, Masker, masked


def newly_hidden(
    output: bytes,
    old: Sequence[Mask],
    new: Sequence[Mask],
    roots: Sequence[str],
    hide: Masker = masked,
) -> Delta | None:
    """The diff from the old masks' output to the new masks', if the new ones hide more."""
    if [mask.label for mask in old] == [mask.label for mask in new]:
        return None
    delta = Delta(hide(output, old, roots).data, hide(output, new, roots).data)
    for hunk in delta.hunks:
        before, after = (_unmasked(lines) for lines in (delta.removed(hunk), delta.added(hunk)))
        # If a mask was only narrowed, the old visible text is a subsequence of the new.
        remaining = iter(after)
        if not all(byte in remaining for byte in before):
            return delta
    return None


def _unmasked(lines: list[bytes]) -> bytes:
    return re.sub(PLACEHOLDER.encode(), b"", b"".join(lines))
