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
    """Check each changed source file. Only one that may have snapshots is parsed."""
    for path, (old, _) in change.paths.items():
        if old and old.is_file and source_language(path):
            try:
                yield from _of_source(change, guard, path)
            except (UnreadableFile, OversizedBlobError):
                continue  # The judge reports an unreadable file if it is guarded.


def _of_source(change: Change, guard: Guard, path: str) -> Iterator[Finding]:
    stored = [file for file in _snapshot_files(change, path) if guard.covers_afterwards(file)]
    inline = change.paths[path].new is not None and guard.reaches_afterwards(path)
    if not (stored or inline):
        return
    new = change.after.read(path) or b""
    inline = inline and has_trigger(path, new)
    if not (stored or inline):
        return
    old = change.before.read(path) or b""
    if path.endswith(".rs") and b"snapshot" not in old and not inline:
        return  # Modules share insta's folder, so its files may all belong to other modules.
    # Imported late, because it loads tree-sitter.
    from golden_hooks.expectations.inline.stopped_tests import StoppedTests

    stopped = StoppedTests(path, old, new)
    if not stopped.any:
        return
    for test, outcome, count, line in stopped.inline() if inline else ():
        yield _finding(path, test, outcome, count, line)
    for file in stored if stored and stopped.affects_files else ():
        for test, outcome, count, line in stopped.stored(file, change.after.read(file) or b""):
            if outcome != "gone" or not _moved_to_helper(change, path, test):
                yield _finding(file, test, outcome, count, line)


def _snapshot_files(change: Change, path: str) -> list[str]:
    """The snapshot files of a source file, at each tool's default location."""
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


def _finding(path: str, test: str, outcome: str, count: int, line: int) -> Finding:
    happened, fix = _WORDING[outcome]
    message = f"nothing checks {counted(count, 'snapshot')} of '{test}', which {happened}"
    hint = f"{fix}, or remove its snapshots and approve that."
    return Finding.of("unchecked-snapshot", path, message, line=line, hint=hint)
