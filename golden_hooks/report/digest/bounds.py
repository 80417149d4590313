"""Find the entries that `approve --edit OLD NEW` would approve, and nothing besides."""

from __future__ import annotations

from collections.abc import Sequence

from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.text import decode

_EDITS = 3
_WIDTH = 60
_CANDIDATES = 20


def with_bounds(entries: Sequence[DigestEntry]) -> list[DigestEntry]:
    refused = [entry for entry in entries if entry.example.remedy and entry.view]
    # The edits of a text that was not searched are unknown, so they might be any.
    if any(not entry.edits and _is_rewritten_text(entry) for entry in refused):
        return list(entries)
    groups = sorted(filter(_is_plain_group, refused), key=lambda entry: -len(entry.findings))
    bounded = {id(entry) for entry in groups[:_CANDIDATES] if _is_exact(entry, refused)}
    return [entry._replace(is_bounded=True) if id(entry) in bounded else entry for entry in entries]


def _is_rewritten_text(entry: DigestEntry) -> bool:
    delta = entry.example.delta
    return bool(delta and all(delta.sizes) and not delta.is_binary)


def _is_plain_group(entry: DigestEntry) -> bool:
    sides = [side for edit in entry.edits for side in edit]
    # An argument that starts with a dash would be read as a flag.
    are_words = all(0 < len(s) <= _WIDTH and s.isprintable() and s[0] != "-" for s in sides)
    is_group = len(entry.findings) > 1 and not entry.is_part
    return is_group and are_words and 0 < len(entry.edits) <= _EDITS


def _is_exact(entry: DigestEntry, refused: Sequence[DigestEntry]) -> bool:
    """The bound must not reach another entry, which may be the odd use of the same words."""
    from golden_hooks.approve.bound import is_within

    others = (edit for other in refused if other is not entry for edit in other.edits)
    for old, new in others:
        has_its_words = any(was in old and now in new for was, now in entry.edits)
        if has_its_words and is_within(old, new, entry.edits):
            return False
    delta = entry.views[0].delta
    return is_within(decode(delta.old or b""), decode(delta.new or b""), entry.edits)
