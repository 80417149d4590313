"""Warn of snapshots that stay although the change stops their test from checking them."""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING

from golden_hooks.common.text import counted, decode
from golden_hooks.expectations.inline.table import has_trigger, source_language
from golden_hooks.expectations.model import Expectation, UnreadableFile
from golden_hooks.findings import Finding
from golden_hooks.git.change import Change
from golden_hooks.git.objects import OversizedBlobError
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.succession.sites import AFTER, BEFORE, Sites, each_once, sites_of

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
_SHORT_STRING = rb"""(["'`])([^"'`\n]{1,200})\1"""
_FEW_FILES = 4

Unchecked = tuple[str, str, str, int | None]
"""A snapshot's file, its test, what happened to that, and the snapshot's line."""


def unchecked_snapshots(
    change: Change, guard: Guard, store: ValueStore, succeeded: Collection[Address]
) -> Iterator[Finding]:
    """One warning for each test. An expectation with a successor is the judge's to report."""
    sites = sites_of(change, guard)
    sources = list(filter(guard.reaches_afterwards, sites.earlier_sources))
    inline = _inline(change, store, sources, succeeded)
    return findings([*inline, *_stored(change, guard, sites, succeeded)])


@lru_cache(maxsize=2)  # A change is judged several times.
def abandons_snapshots(change: Change, guard: Guard) -> bool:
    """Whether a test stops reading a stored snapshot. It may then read another in its place."""
    if _renames_an_input_back(change, guard):
        return True
    files = _files_of_edited_tests(change, sites_of(change, guard))
    if not files:
        return False
    # Imported late, because most commits stop no test.
    from golden_hooks.guard.succession.changed_tests import changed_tests

    fates = changed_tests(change, guard).fates(files, partial(_entries, change.before))
    return any(fate != "read" for _, _, fate in fates)


def _renames_an_input_back(change: Change, guard: Guard) -> bool:
    if not all(any(sides[at] is None for sides in change.paths.values()) for at in (BEFORE, AFTER)):
        return False
    # Imported late, because most commits rename nothing.
    from golden_hooks.guard.succession.moved_files import MovedFiles

    return bool(MovedFiles(change, guard).inherited_snapshots())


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
    # Of a file that changes too, only the values that stay as they were count.
    kept = partial(_kept_entries, change)
    files = [
        path
        for path in _files_of_edited_tests(change, sites)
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


def _files_of_edited_tests(change: Change, sites: Sites) -> list[str]:
    """The snapshot files of the tests whose edits may change what they read. Nothing is parsed."""
    found = []
    for source in sites.earlier_sources:
        if own := sites.near(source) or sites.distant(source):
            old, new = sites.read(BEFORE, source), sites.read(AFTER, source)
            if _may_stop_reading(source, old, new) or _replaces_a_name(change, own, old, new):
                found += own
    return each_once(found)


def _replaces_a_name(change: Change, own: list[list[str]], old: bytes, new: bytes) -> bool:
    """Whether a test loses one string and gains another that could both name its snapshots."""
    had, has = (Counter(text for _, text in re.findall(_SHORT_STRING, side)) for side in (old, new))
    lost, gained = had - has, has - had
    if not (lost and gained):
        return False
    from golden_hooks.expectations.declared_tests import words

    # A tool with a file for each value names the file. Other tools have one file for each source.
    files = each_once(own)
    entries = (_entries(change.before, path) or () for path in files[:_FEW_FILES])
    known = set(words(" ".join([*files, *(one.name for found in entries for one in found)])))
    spelled = ([words(decode(text)) for text in side] for side in (lost, gained))
    return all(any(name and known.issuperset(name) for name in side) for side in spelled)


def _may_stop_reading(path: str, old: bytes, new: bytes) -> bool:
    from golden_hooks.expectations.inline.stopped_tests import may_stop_tests

    had, has = (re.findall(_ASSERTIONS, side) for side in (old, new))
    # Modules share insta's folder, so its files may all belong to other modules.
    return bool(had or not path.endswith(".rs")) and (had != has or may_stop_tests(path, old, new))


def _entries(side: Snapshot, path: str) -> list[Expectation] | None:
    """None if the whole file is one expectation."""
    from golden_hooks.expectations.table import may_have_reader, stored_expectations

    with suppress(UnreadableFile, OversizedBlobError):
        return stored_expectations(path, side.read(path) or b"") if may_have_reader(path) else None
    return []


def _kept_entries(change: Change, path: str) -> list[Expectation] | None:
    new = _entries(change.after, path)
    if new is None or path not in change.paths:
        return new
    values = {entry.name: entry.value for entry in _entries(change.before, path) or ()}
    return [entry for entry in new if values.get(entry.name) == entry.value]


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
