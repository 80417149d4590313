"""Warn of snapshots that stay although the change stops their test from checking them."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from golden_hooks.common.text import counted
from golden_hooks.expectations.inline.table import has_trigger, source_language
from golden_hooks.expectations.model import Expectation, UnreadableFile
from golden_hooks.findings import Finding
from golden_hooks.git.change import Change
from golden_hooks.git.objects import OversizedBlobError
from golden_hooks.guard.changed_tests import AFTER, BEFORE, ChangedTests, Reading
from golden_hooks.guard.scope import Guard

if TYPE_CHECKING:
    from golden_hooks.guard.model import Address

_WORDING = {
    "skipped": ("is skipped", "Run the test again"),
    "shadowed": ("is hidden by a later definition of the same name", "Rename one of the two"),
    "gone": ("was deleted or renamed", "Move its snapshots to the new name"),
    "demoted": ("is no longer a test", "Make it a test again"),
    "unasserted": ("no longer compares with it", "Put the assertion back"),
}
_ASSERTIONS = rb"(?i)\w*(?:snapshot|screenshot|golden|verif|approv)\w*"

_Unchecked = tuple[str, str, str, int | None]
"""A snapshot's file, its test, what happened to that, and the snapshot's line."""


def unchecked_snapshots(
    change: Change, guard: Guard, succeeded: Collection[Address] = ()
) -> Iterator[Finding]:
    """One warning for each test. An expectation with a successor is the judge's to report."""
    tests = ChangedTests(change, guard)
    edited = [path for path in tests.paths if change.paths[path].old]
    lines: defaultdict[tuple[str, str, str], list[int | None]] = defaultdict(list)
    for path, test, fate, line in (
        *_inline(guard, tests, edited, succeeded),
        *_stored(change, tests, edited, succeeded),
    ):
        lines[path, test, fate].append(line)
    for (path, test, fate), own in lines.items():
        happened, fix = _WORDING[fate]
        happened = happened.replace(" it", " them") if own[1:] else happened
        message = f"nothing checks {counted(len(own), 'snapshot')} of '{test}', which {happened}"
        hint = f"{fix}, or remove its snapshots and approve that."
        yield Finding.of("unchecked-snapshot", path, message, line=own[0], hint=hint)


def _inline(
    guard: Guard,
    tests: ChangedTests,
    edited: list[str],
    succeeded: Collection[Address],
) -> Iterator[_Unchecked]:
    for path in edited:
        if guard.reaches_afterwards(path) and has_trigger(path, new := tests.read(AFTER, path)):
            from golden_hooks.expectations.inline.stopped_tests import stopped_inline_tests

            for stop, snapshot in stopped_inline_tests(path, tests.read(BEFORE, path), new):
                if (path, snapshot.name) not in succeeded:
                    yield path, snapshot.test or "", stop, snapshot.line


def _stored(
    change: Change, tests: ChangedTests, edited: list[str], succeeded: Collection[Address]
) -> Iterator[_Unchecked]:
    files: dict[str, None] = {}
    for source in edited:
        own = tests.snapshot_files(source) or tests.distant_files(source)
        if own and _may_stop_reading(source, tests.read(BEFORE, source), tests.read(AFTER, source)):
            files |= dict.fromkeys(own)
    # Of a file that changes too, only the values that stay as they were count.
    kept = partial(_kept_entries, change)
    whole = [path for path in files if path not in change.paths or kept(path)]
    for name, reading, fate in tests.fates(whole, kept):
        if fate in _WORDING and name not in succeeded and _is_certain(tests, reading, fate):
            test = reading.owner.test
            line = reading.entry.line if reading.entry else None
            yield name.path, test.label if test else reading.owner.source.path, fate, line


def _may_stop_reading(path: str, old: bytes, new: bytes) -> bool:
    from golden_hooks.expectations.inline.stopped_tests import may_stop_tests

    had, has = (re.findall(_ASSERTIONS, side) for side in (old, new))
    # Modules share insta's folder, so its files may all belong to other modules.
    return bool(had or not path.endswith(".rs")) and (had != has or may_stop_tests(path, old, new))


def _kept_entries(change: Change, path: str) -> list[Expectation] | None:
    from golden_hooks.expectations.table import stored_expectations

    with suppress(UnreadableFile, OversizedBlobError):
        new = stored_expectations(path, change.after.read(path) or b"")
        if new is None or path not in change.paths:
            return new
        old = stored_expectations(path, change.before.read(path) or b"") or ()
        values = {entry.name: entry.value for entry in old}
        return [entry for entry in new if values.get(entry.name) == entry.value]
    return []


def _is_certain(tests: ChangedTests, reading: Reading, fate: str) -> bool:
    """A test that seems gone may still run: under a computed name, in a base class or a helper."""
    test, old = reading.owner.test, reading.owner.source
    new = tests.source(AFTER, old.path)
    if new is None:
        return True
    if old.has_syntax_error or new.has_syntax_error or not (test and test.is_plain):
        return False
    if fate != "gone":
        return True
    before, after = (tests.suite(side, (old.path,)) for side in (BEFORE, AFTER))
    if after.computed - before.computed:
        return False
    if old.language == "python" and test.titles[-1] in after.own_titles:
        return False
    title = test.titles[-1].encode("utf-8", "surrogateescape")
    return not any(
        posixpath.basename(other).partition(".")[0].encode("utf-8", "surrogateescape") in new.data
        and title in tests.read(AFTER, other)
        for other in tests.paths
        if other != old.path and source_language(other) == old.language
    )
