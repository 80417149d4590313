"""Warn of snapshots that stay although the change deletes, renames or skips their test."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from golden_hooks.common import layout
from golden_hooks.common.text import counted
from golden_hooks.expectations.inline.table import has_trigger, source_language
from golden_hooks.expectations.model import UnreadableFile
from golden_hooks.findings import Finding
from golden_hooks.git.change import Change
from golden_hooks.git.objects import OversizedBlobError
from golden_hooks.guard.scope import Guard

_WORDING = {
    "skipped": ("is skipped", "Run the test again"),
    "shadowed": ("is hidden by a later definition of the same name", "Rename one of the two"),
    "gone": ("was deleted or renamed", "Move its snapshots to the new name"),
    "demoted": ("is no longer a test", "Make it a test again"),
}


def unchecked_snapshots(change: Change, guard: Guard) -> Iterator[Finding]:
    """Imports no parser unless a changed file has a trigger word or a snapshot file of its own."""
    for path, (old, _) in change.paths.items():
        if old and old.is_file and source_language(path):
            try:
                yield from _of_source(change, guard, path)
            except (UnreadableFile, OversizedBlobError):
                continue  # Git alone cannot tell. The rules report what is guarded and unreadable.


def _of_source(change: Change, guard: Guard, path: str) -> Iterator[Finding]:
    stored = [it for it in _snapshot_files(change, path) if guard.covers_afterwards(it)]
    inline = change.paths[path].new is not None and guard.reaches_afterwards(path)
    if not (stored or inline):
        return
    new = change.after.read(path) or b""
    inline = inline and has_trigger(path, new)
    if not (stored or inline):
        return
    old = change.before.read(path) or b""
    if path.endswith(".rs") and b"snapshot" not in old and not inline:
        return  # insta's folder serves all the modules beside it.
    from golden_hooks.expectations.inline.stopped_tests import StoppedTests

    stopped = StoppedTests(path, old, new)
    if not stopped.any:
        return
    for test, fate, count, line in stopped.inline() if inline else ():
        yield _finding(path, test, fate, count, line)
    for file in stored if stored and stopped.affects_files else ():
        for test, fate, count, line in stopped.stored(file, change.after.read(file) or b""):
            if fate != "gone" or not _moved_to_helper(change, path, test):
                yield _finding(file, test, fate, count, line)


def _snapshot_files(change: Change, path: str) -> list[str]:
    """The files in which the tools keep a source's snapshots, unless they are told otherwise."""
    folder, name = posixpath.split(path)
    stem, suffix = posixpath.splitext(name)
    if suffix == ".rs":
        listed = change.after.starting_with(layout.join(folder, "snapshots") + "/")
        return [file for file, _ in listed if file.endswith(".snap")]
    own = {".py": f"{stem}.ambr", ".go": f"{stem}.snap"}.get(suffix, f"{name}.snap")
    file = layout.join(folder, f"__snapshots__/{own}")
    return [file] if change.after.entry(file) else []


def _moved_to_helper(change: Change, path: str, test: str) -> bool:
    """Whether the test may now stand in another changed file, which this one imports."""
    title = test.rpartition(" > ")[2].rpartition(".")[2].encode("utf-8", "surrogateescape")
    source = change.after.read(path) or b""
    return any(
        posixpath.basename(other).partition(".")[0].encode("utf-8", "surrogateescape") in source
        and title in change.after.content(new)
        for other, (_, new) in change.paths.items()
        if new and other != path and source_language(other) == source_language(path)
    )


def _finding(path: str, test: str, fate: str, count: int, line: int) -> Finding:
    happened, fix = _WORDING[fate]
    message = f"nothing checks {counted(count, 'snapshot')} of '{test}', which {happened}"
    hint = f"{fix}, or remove its snapshots and approve that."
    return Finding.of("unchecked-snapshot", path, message, line=line, hint=hint)
