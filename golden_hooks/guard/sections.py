"""Refuse a `[[guard.sections]]` that would guard nothing."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from golden_hooks.common import layout
from golden_hooks.common.errors import ConfigError
from golden_hooks.common.globs import Globs, rooted
from golden_hooks.config import SectionSettings
from golden_hooks.expectations.inline.cases import PlainText
from golden_hooks.expectations.inline.patterns import Pattern
from golden_hooks.expectations.inline.table import MAX_BYTES
from golden_hooks.expectations.model import PatternFault
from golden_hooks.git.change import Change
from golden_hooks.git.objects import OversizedBlobError
from golden_hooks.git.snapshot import Entry, Snapshot


def require_sound_pattern(section: SectionSettings, change: Change) -> None:
    """Raise if the pattern is malformed, is too slow on a changed file, or matches in no file."""
    globs = Globs(map(rooted, section.paths))
    changed = (
        (path, entry)
        for path in filter(globs.matches, change.paths)
        for entry in change.paths[path]
    )
    unchanged = (
        (path, change.after.entry(path))
        for glob in globs.patterns
        if not glob.startswith("!")
        for path in filter(globs.matches, change.after.matching(glob))
    )
    label = f"{layout.CONFIG}: the section for '{section.paths[0]}'"
    try:
        pattern = Pattern(section.pattern)
    except PatternFault as fault:
        raise ConfigError(f"{label} is not usable: {fault}", "correct it") from None

    def matches(files: Iterator[tuple[str, Entry | None]]) -> Iterator[bool]:
        for path, entry in files:
            try:
                yield bool(entry and pattern.cases(_text(change.after, entry)))
            except PatternFault as fault:
                cause = f"{label} cannot read {path}: {fault}"
                raise ConfigError(cause, "simplify the pattern") from None

    if not any(chain([*matches(changed)], matches(unchanged))):
        cause = f"{label} has a pattern that matches nothing in its files"
        raise ConfigError(cause, "correct it; write it in 'single quotes', to keep its backslashes")


def _text(snapshot: Snapshot, entry: Entry) -> bytes:
    """A file that is too large to read is refused when it changes, so its start is enough here."""
    try:
        return PlainText(snapshot.content(entry)[:MAX_BYTES]).text if entry.is_file else b""
    except OversizedBlobError:
        return b""
