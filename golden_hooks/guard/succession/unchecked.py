"""Warn of snapshots that stay although the change stops their test from checking them."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING

from golden_hooks.common.text import counted
from golden_hooks.expectations.inline.table import has_trigger, source_language
from golden_hooks.expectations.model import Expectation, UnreadableFile
from golden_hooks.findings import Finding
from golden_hooks.git.change import Change
from golden_hooks.git.objects import OversizedBlobError
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.succession.sites import AFTER, BEFORE, Sites, each_once

if TYPE_CHECKING:
    from golden_hooks.expectations.declared_tests import DeclaredTest, SourceFile
    from golden_hooks.guard.model import Address
    from golden_hooks.guard.succession.changed_tests import ChangedTests
    from golden_hooks.guard.values import ValueStore

_WORDING = {
    "skipped": ("is skipped", "Run the test again"),
    "shadowed": ("is hidden by a later definition of the same name", "Rename one of the two"),
    "gone": ("was deleted or renamed", "Move its snapshots to the new name"),
    "demoted": ("is no longer a test", "Make it a test again"),
    "unasserted": ("has lost the assertion", "Put the assertion back"),
}
_ASSERTIONS = rb"(?i)\w*(?:snapshot|screenshot|golden|verif|approv)\w*"

Unchecked = tuple[str, str, str, int | None]
"""A snapshot's file, its test, what happened to that, and the snapshot's line."""


def unchecked_snapshots(
    change: Change, guard: Guard, store: ValueStore, succeeded: Collection[Address]
) -> Iterator[Finding]:
    """One warning for each test. An expectation with a successor is the judge's to report."""
    sites = Sites(change, guard)
    sources = list(filter(guard.reaches_afterwards, sites.earlier_sources))
    inline = _inline(change, store, sources, succeeded)
    return findings([*inline, *_stored(change, guard, sites, succeeded)])


def unchecked_stored_snapshots(change: Change, guard: Guard) -> Iterator[Finding]:
    """The same for a change in which no file can hold inline snapshots, so none is read again."""
    return findings(_stored(change, guard, Sites(change, guard), ()))


def findings(snapshots: Iterable[Unchecked]) -> Iterator[Finding]:
    lines: defaultdict[tuple[str, str, str], list[int | None]] = defaultdict(list)
    for path, test, fate, line in snapshots:
        lines[path, test, fate].append(line)
    for (path, test, fate), own in lines.items():
        happened, fix = _WORDING[fate]
        message = f"nothing checks {counted(len(own), 'snapshot')} of '{test}', which {happened}"
        hint = f"{fix}, or remove its snapshots and approve that."
        yield Finding.of("unchecked-snapshot", path, message, line=own[0], hint=hint)


def _inline(
    change: Change, store: ValueStore, sources: list[str], succeeded: Collection[Address]
) -> Iterator[Unchecked]:
    stopped = {}
    # Backwards, because the store still holds the files that the judge read last.
    for path in store.preloading({path: change.paths[path] for path in reversed(sources)}):
        old, new = change.paths[path]
        if old and new and has_trigger(path, data := store.data(new)):
            from golden_hooks.expectations.inline.stopped_tests import stopped_inline_tests

            stopped[path] = stopped_inline_tests(path, store.data(old), data)
    for path in sources:
        for stop, snapshot in stopped.get(path, ()):
            if (path, snapshot.name) not in succeeded:
                yield path, snapshot.test or "", stop, snapshot.line


def _stored(
    change: Change, guard: Guard, sites: Sites, succeeded: Collection[Address]
) -> Iterator[Unchecked]:
    found = []
    for source in sites.earlier_sources:
        own = sites.near(source) or sites.distant(source)
        if own and _may_stop_reading(source, sites.read(BEFORE, source), sites.read(AFTER, source)):
            found += own
    # Of a file that changes too, only the values that stay as they were count.
    kept = partial(_kept_entries, change)
    files = [
        path
        for path in each_once(found)
        if (path, "") not in succeeded
        if path not in change.paths or (change.paths[path].old and kept(path))
    ]
    if not files:
        return
    # Imported late, because most commits stop no test.
    from golden_hooks.guard.succession.changed_tests import changed_tests

    tests = changed_tests(change, guard)
    is_certain = cache(partial(_is_certain, tests))
    for name, (_, _, owner, entry), fate in tests.fates(files, kept):
        if (
            fate in _WORDING
            and name not in succeeded
            and is_certain(owner.source, owner.test, fate)
        ):
            test = owner.test.label if owner.test else owner.source.path
            yield name.path, test, fate, entry.line if entry else None


def _may_stop_reading(path: str, old: bytes, new: bytes) -> bool:
    from golden_hooks.expectations.inline.stopped_tests import may_stop_tests

    had, has = (re.findall(_ASSERTIONS, side) for side in (old, new))
    # Modules share insta's folder, so its files may all belong to other modules.
    return bool(had or not path.endswith(".rs")) and (had != has or may_stop_tests(path, old, new))


def _kept_entries(change: Change, path: str) -> list[Expectation] | None:
    from golden_hooks.expectations.table import may_have_reader, stored_expectations

    if not may_have_reader(path):
        return None
    with suppress(UnreadableFile, OversizedBlobError):
        new = stored_expectations(path, change.after.read(path) or b"")
        if new is None or path not in change.paths:
            return new
        old = stored_expectations(path, change.before.read(path) or b"") or ()
        values = {entry.name: entry.value for entry in old}
        return [entry for entry in new if values.get(entry.name) == entry.value]
    return []


def _is_certain(tests: ChangedTests, old: SourceFile, test: DeclaredTest | None, fate: str) -> bool:
    """A test that seems gone may still run: under a computed name, in a base class or a helper."""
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
        and title in tests.sites.read(AFTER, other)
        for other in tests.sites.sources
        if other != old.path and source_language(other) == old.language
    )
