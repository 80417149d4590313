"""Choose the view that suits a file's content."""

from __future__ import annotations

import importlib
import re
from collections.abc import Callable

from golden_hooks.common import layout
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.excerpt import LINE_LIMIT, excerpt
from golden_hooks.findings import Finding
from golden_hooks.git import lfs
from golden_hooks.report.views.view import View

# Rules out a list of calls such as `[Row(1)]`. In JSON only strings and masks hold a parenthesis.
_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*[\[{](?![^"<(]*+\([^<]*+\Z)')
# Each starts with plain text, which is found at the speed of a scan.
_FRACTIONS = (re.compile(rb"\.(?<=\d\.)\d"), re.compile(rb"e-(?<=\de-)\d"))
_ARCHIVE = re.compile(
    rb"(?s)(?P<gzip>\x1f\x8b\x08)|(?P<zip>PK\x03\x04|PK\x05\x06)|(?P<tar>.{257}ustar(?:\0|  \0))"
)
JSON_DATA_URL = b"data:application/json"


def archive_format(data: bytes | None) -> str | None:
    """`gzip`, `zip` or `tar`, if it starts like such a file. The rest may still be damaged."""
    found = _ARCHIVE.match(data or b"")
    return found.lastgroup if found else None


def _is_archive(delta: Delta) -> bool:
    return any(map(archive_format, (delta.old, delta.new)))


def _is_opaque(delta: Delta) -> bool:
    return delta.is_binary or any(lfs.is_pointer(side or b"") for side in (delta.old, delta.new))


def _is_rewritten_text(delta: Delta) -> bool:
    return all(delta.sizes) and not (delta.is_binary or delta.is_same or delta.is_rough)


def _has_escapes(delta: Delta) -> bool:
    return _is_rewritten_text(delta) and any(b"\x1b" in (s or b"") for s in (delta.old, delta.new))


def _has_data_urls(delta: Delta) -> bool:
    sides = (delta.old, delta.new)
    return _is_rewritten_text(delta) and any(JSON_DATA_URL in (side or b"") for side in sides)


def _may_be_json(delta: Delta) -> bool:
    return _is_rewritten_text(delta) and bool(_JSON_START.match(delta.new or b""))


def _changes_fractions(delta: Delta) -> bool:
    return (
        _is_rewritten_text(delta)
        and _has_fraction(delta.old, delta.new)  # If not, no diff is needed.
        and _has_fraction(delta.all_removed, delta.all_added)
    )


def _has_fraction(*texts: bytes | None) -> bool:
    return any(fraction.search(text or b"") for text in texts for fraction in _FRACTIONS)


_VIEWS: tuple[tuple[Callable[[Delta], bool], str], ...] = (
    (_is_archive, "archive"),
    (_is_opaque, "image"),
    (_has_data_urls, "source_maps"),
    (_has_escapes, "terminal"),
    (_may_be_json, "json"),
    (_changes_fractions, "numbers"),
)
"""Each view's module, after a cheap test for it. Its `view(path, delta)` may still decline."""


def view_of(path: str, delta: Delta) -> View:
    """The first view that accepts the change, or else the plain text view."""
    file = layout.baseline_file(path)
    if file and file.inner == layout.META:  # Its callouts say what changed.
        return View(delta)
    for applies, name in _VIEWS:
        if applies(delta):
            found: View | None = importlib.import_module(f"{__package__}.{name}").view(path, delta)
            if found:
                return found
    return View(delta)


def plain_diff(finding: Finding, limit: int | None = LINE_LIMIT, context: int = 0) -> str | None:
    """The diff for a program to read: of the stored text, or of an archive's contents."""
    if (delta := finding.delta) and _is_archive(delta):
        return "\n".join(map(str, view_of(finding.path, delta).rows(limit, context)))
    return excerpt(delta, limit, context) if delta else None
