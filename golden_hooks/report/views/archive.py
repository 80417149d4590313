"""gzip, zip and tar files: the change of their contents, as text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from golden_hooks.baselines.output.folders import changed_files
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.excerpt import Row, rows
from golden_hooks.report.views.table import archive_format
from golden_hooks.report.views.unpacking import NotUnpackedError, unpacked
from golden_hooks.report.views.view import Layer, View

UNPACKED = "shown unpacked, without timestamps and other packaging"
_GZIP_TIMESTAMP = slice(4, 8)


class _Contents(NamedTuple):
    delta: Delta | None
    """None if a side could not be unpacked."""
    account: str
    is_repacked: bool = False
    """Whether the same contents were only packed anew."""


# One run may render several formats, each with views of its own.
_OPENED: WeakKeyDictionary[Delta, _Contents] = WeakKeyDictionary()


def view(path: str, delta: Delta) -> View | None:
    return None if delta.is_same else ArchiveView(delta)


class ArchiveView(View):
    kind = "archive"

    def __init__(self, delta: Delta) -> None:
        super().__init__(delta)
        if delta not in _OPENED:
            _OPENED[delta] = _contents(delta)
        self._contents = _OPENED[delta]

    @property
    def account(self) -> str:
        return self._contents.account

    @property
    def triviality(self) -> str | None:
        return self.account if self._contents.is_repacked else None

    @property
    def layers(self) -> Sequence[Layer]:
        text = self._contents.delta
        return () if text is None or text.is_same or text.is_binary else (Layer(text),)

    def rows(self, limit: int | None, context: int = 0) -> list[Row]:
        contents = self._contents.delta
        return rows(
            self.delta if contents is None or contents.is_same else contents, limit, context
        )


def _contents(delta: Delta) -> _Contents:
    sides = []
    for name, data in (("old", delta.old), ("new", delta.new)):
        try:
            sides.append(data and unpacked(data))
        except NotUnpackedError as error:
            why = f"the {name} {archive_format(data)} file {error}"
            return _Contents(None, f"not unpacked: {why}; `git show` gives its bytes")
    text = Delta(*sides)
    was, now = (archive_format(side) or "plain" for side in (delta.old, delta.new))
    if was != now and None not in delta.sizes:
        return _Contents(text, f"a {was} file became a {now} file; {UNPACKED}")
    if text.is_same:
        return _Contents(text, f"the contents are the same: {_repacking(delta)} changed", True)
    members = None if None in delta.sizes else changed_files(text.old or b"", text.new or b"")
    return _Contents(text, f"{members}; {UNPACKED}" if members else UNPACKED)


def _repacking(delta: Delta) -> str:
    old, new = bytearray(delta.old or b""), bytearray(delta.new or b"")
    del old[_GZIP_TIMESTAMP], new[_GZIP_TIMESTAMP]
    if archive_format(delta.new) == "gzip" and old == new:
        return "only the gzip timestamp"
    return "only timestamps, compression, owners, permissions or other packaging"
