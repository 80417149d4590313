"""Show every free rename: the old name, the new name and the value.

A rename needs no marker, but only a person can tell it from two values that changed places.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.text import counted, decode, some
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.words import shared_ends
from golden_hooks.expectations.inline.table import MAX_BYTES, has_trigger
from golden_hooks.findings import Finding, Remarks
from golden_hooks.git.change import Change
from golden_hooks.guard.model import Result, Value
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.values import FileVersion, ValueStore

_VALUE_WIDTH = 60
_UNDER_MESSAGE = 5
_LISTED_MOVES = 100
_LISTED_ALIKE = 10
_READ_LIMIT = 256 * 1024
"""A moved file of more bytes is described by its size, and is not read."""

_Rename = tuple[Value, Value]
_PathEdit = tuple[str, str]
"""The part of a path that a move replaces, and its replacement."""


class _Move(NamedTuple):
    """A whole file, or an entry that kept its name, at another path."""

    old_path: str
    new: Value


def rename_notices(
    change: Change, guard: Guard, store: ValueStore, result: Result
) -> Iterator[Finding]:
    """A notice for each file whose entries were renamed, and one for all that only moved."""
    renames, moves = [], []
    for old, new in result.renamed:
        if old.address.entry != new.address.entry or (old.test and old.test == new.test):
            renames.append((old, new))
        elif not layout.is_settings(new.address.path):
            moves.append(_Move(old.address.path, new))
    yield from _entry_notices(renames, result.added)
    yield from _move_notice(change, [*moves, *_moved_files(change, guard, store, result)])


def _entry_notices(renames: Sequence[_Rename], new_values: Sequence[Value]) -> Iterator[Finding]:
    """These also show a renumbered test's new values, which may be flipped old ones."""
    by_file: defaultdict[object, list[_Rename]] = defaultdict(list)
    for old, new in renames:
        by_file[new.address.path if new.address.entry else new.test].append((old, new))
    fresh: defaultdict[tuple[str, str] | None, list[Value]] = defaultdict(list)
    for value in new_values:
        fresh[value.test].append(value)
    for pairs in by_file.values():
        tests = dict.fromkeys(new.test for old, new in pairs if new.test and old.test == new.test)
        added = [value for test in tests for value in fresh.pop(test, ())]
        told = [("new", f"{_label(new)}: {_glimpse(new)}") for new in added]
        told += [
            ("renamed", f"{_label(old)}{_origin(old, new)} became {_label(new)}: {_glimpse(new)}")
            for old, new in pairs
        ]
        summary = f"{counted(len(pairs), 'snapshot')} renamed or renumbered, which needs no marker"
        before = [(f"{_label(old)}{_origin(old, new)}", old) for old, new in pairs]
        after = [(_label(new), new) for new in (*(new for _, new in pairs), *added)]
        first = added[0] if added else pairs[0][1]
        yield Finding.of(
            "renamed-snapshot",
            first.address.path,
            summary,
            remarks=_first_few(told, len(told)),
            line=first.outline.line if first.outline else None,
            delta=Delta(_listing(before), _listing(after)),
        )


def _moved_files(
    change: Change, guard: Guard, store: ValueStore, result: Result
) -> Iterator[_Move]:
    """The files that moved byte for byte, except source files that cannot hold a snapshot."""
    moves = [
        _Move(old, store.whole(FileVersion.under(guard, new, entry)))
        for old, new in result.moved_files.items()
        if not layout.is_settings(new) and (entry := change.paths[new].new)
    ]
    yield from (move for move in moves if not move.new.file.inline)
    for move, size in _with_sizes(change, [move for move in moves if move.new.file.inline]):
        file = move.new.file
        if size and size <= MAX_BYTES and has_trigger(file.path, move.new.content(), file.readers):
            yield move


def _with_sizes(change: Change, moves: Sequence[_Move]) -> Iterator[tuple[_Move, int | None]]:
    """Each move with the size of its file; None if this clone lacks the file."""
    oids = [move.new.file.entry.oid for move in moves]
    return zip(moves, change.repo.objects.sizes(oids) if oids else (), strict=True)


def _move_notice(change: Change, moves: Sequence[_Move]) -> Iterator[Finding]:
    """List unusual moves first. Of many that are alike, as in a moved folder, list a few."""
    alike: defaultdict[_PathEdit, list[_Move]] = defaultdict(list)
    for move in moves:
        alike[_path_edit(move.old_path, move.new.address.path)].append(move)
    chosen: list[_Move] = []
    unlisted: dict[_PathEdit, int] = {}
    for edit, group in sorted(alike.items(), key=lambda item: len(item[1])):
        room = _LISTED_MOVES - len(chosen)
        if len(moves) > _LISTED_MOVES:
            room = min(room, _LISTED_ALIKE)
        chosen += group[:room]
        if group[room:]:
            unlisted[edit] = len(group) - room
    sized = _with_sizes(change, chosen)
    listed = [(move, said) for move, size in sized if (said := _moved_value(move.new, size))]
    if not (listed or unlisted):
        return
    total = len(listed) + sum(unlisted.values())
    noun = "snapshot" if any(move.new.address.entry for move in moves) else "guarded file"
    named = [
        (move.new.address._replace(path=move.old_path), move.new.address, said)
        for move, said in listed
    ]
    told = [("moved", f"{old.label} became {new.label}: {said}") for old, new, said in named]
    before = "".join(f"{old.label}: {said}\n" for old, _, said in named)
    after = "".join(f"{new.label}: {said}\n" for _, new, said in named)
    first = (listed[0][0] if listed else chosen[0]).new
    yield Finding.of(
        "renamed-snapshot",
        first.address.path,
        f"{counted(total, noun)} moved or renamed, which needs no marker",
        remarks=_first_few(told, total),
        line=first.outline.line if first.outline else None,
        hint=_left_out(unlisted),
        delta=Delta(*(side.encode(errors="surrogateescape") for side in (before, after))),
    )


def _first_few(facts: Sequence[tuple[str, str]], total: int) -> Remarks:
    shown = facts[:_UNDER_MESSAGE]
    more = [("and", f"{total - len(shown):,} more")] * (total > len(shown))
    return Remarks(facts=(*shown, *more))


def _path_edit(old: str, new: str) -> _PathEdit:
    name = old.rpartition("/")[2]
    if name == new.rpartition("/")[2]:
        old, new = old.removesuffix(name), new.removesuffix(name)
    return _differing_words(old, new)


@lru_cache(maxsize=64)  # The files of a moved folder all ask the same.
def _differing_words(old: str, new: str) -> _PathEdit:
    before, after = (re.findall(r"[^\W_]+|.", path, re.DOTALL) for path in (old, new))
    start, end = shared_ends(before, after)
    return "".join(before[start : len(before) - end]), "".join(after[start : len(after) - end])


def _left_out(unlisted: dict[_PathEdit, int]) -> str | None:
    if not unlisted:
        return None
    largest = sorted(unlisted.items(), key=lambda item: -item[1])
    kinds = [f"{count:,} with '{new}' in place of '{old}'" for (old, new), count in largest]
    return (
        f"Not listed: {counted(sum(unlisted.values()), 'more move')} ({some(kinds)}). "
        "`git diff --stat` with the same revisions names their files."
    )


def _moved_value(value: Value, size: int | None) -> str | None:
    """A short form of what moved. None for a source file that turns out to hold no snapshot."""
    if value.outline:
        return _glimpse(value)
    if size is None:
        return "its content is not in this clone"
    if size > _READ_LIMIT:
        return counted(size, "byte")
    entries = value.store.values(value.file)
    if not entries:
        return None if value.file.inline and entries == [] else _glimpse(value)
    first = entries[0]
    name = f"{_label(first)} is " if first.address.entry else ""
    more = f" (and {counted(len(entries) - 1, 'more snapshot')})" if entries[1:] else ""
    return f"{name}{_glimpse(first)}{more}"


def _label(value: Value) -> str:
    return f"'{value.address.entry or value.address.path.rpartition('/')[2]}'"


def _origin(old: Value, new: Value) -> str:
    is_from_elsewhere = old.address.entry and old.address.path != new.address.path
    return f" of {old.address.path}" if is_from_elsewhere else ""


def _glimpse(value: Value) -> str:
    """The start of a value, on one line."""
    content = value.content()
    start = content[: _VALUE_WIDTH * 8]
    if b"\0" in start:
        return f"binary, {counted(len(content), 'byte')}"
    text = " ".join(decode(start).split())
    if len(text) <= _VALUE_WIDTH and start == content:
        return text or "(empty)"
    # No word is cut in two, because redaction does not recognise a part of a secret.
    return re.sub(r"[\w+/=.~-]+\Z", "", text[:_VALUE_WIDTH], flags=re.ASCII) + "…"


def _listing(named: Sequence[tuple[str, Value]]) -> bytes:
    """The values under their names. Tests keep their order, so a renamed one diffs in place."""
    tests = {test: at for at, test in enumerate(dict.fromkeys(value.test for _, value in named))}
    ordered = sorted(named, key=lambda row: (tests[row[1].test], row[1].position))
    return b"".join(
        b"%b:\n%b\n" % (label.encode(errors="surrogateescape"), value.content().rstrip(b"\n"))
        for label, value in ordered
    )
