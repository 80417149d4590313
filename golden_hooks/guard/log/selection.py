"""Turn the arguments `NAME_OR_PATH[:LINE]` and `--entry NAME` into a selection."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from golden_hooks.baselines import targets
from golden_hooks.common import layout
from golden_hooks.common.errors import UsageError
from golden_hooks.common.files import read_if_present
from golden_hooks.common.text import counted, did_you_mean, some
from golden_hooks.expectations.inline.table import Readers, has_language
from golden_hooks.expectations.model import Expectation
from golden_hooks.git import history
from golden_hooks.git.objects import SIZE_LIMIT
from golden_hooks.guard.log.model import LogRecord, Selection, main_file
from golden_hooks.guard.log.past import Past
from golden_hooks.guard.values import FileContent, FileVersion, parse_file

_WITH_LINE = re.compile(r"(.+):([0-9]{1,12})", re.DOTALL)


def find_selection(past: Past, name: str | None, entry: str | None) -> Selection:
    if name is None:
        return Selection("", is_folder=True) if entry is None else _entry_in(past, "", entry)
    found, at_line = _by_name(past, name), _WITH_LINE.fullmatch(name)
    if found is None and at_line and (found := _by_name(past, at_line[1])):
        if entry is not None:
            raise UsageError("a line and --entry exclude each other", "choose one")
        return _at_line(past, found, int(at_line[2]))
    if found is None:
        raise _unknown_name(past, at_line[1] if at_line else name)
    if entry is None:
        return found
    return _entry_in(past, found.path, entry) if found.is_folder else Selection(found.path, entry)


def require_known_entry(
    past: Past, selection: Selection, records: Iterator[LogRecord]
) -> Iterator[LogRecord]:
    """Pass the records on, but raise if neither HEAD nor any of them has the selected entry."""
    entry = selection.entry
    if entry is not None and not any(entry in held for _, held in _entries(past, selection.path)):
        found = list(records)
        names = {name.entry for record in found for one in record.changes for name in one.addresses}
        if not entry or entry not in names:
            raise _unknown_entry(past, selection.path, entry)
        return iter(found)
    return records


def _unknown_entry(past: Past, place: str, entry: str) -> UsageError:
    names = {name for _, held in _entries(past, place) for name in held if name}
    otherwise = f"choose from {some(sorted(map(repr, names)))}" if names else "leave out --entry"
    where = f" in {place}" if place else ""
    fix = did_you_mean(entry, names, otherwise if place else "check the name, or add its file")
    return UsageError(f"no entry{where} is called '{entry}'{_shallow_note(past)}", fix)


def _by_name(past: Past, name: str) -> Selection | None:
    """The file, folder, baseline or family with this name, today or in history."""
    repo, now = past.repo, past.now.after
    places = [place for place in targets.places(repo, name) if ".." not in place.split("/")]
    if name and not places:
        raise UsageError(f"'{name}' is outside the repository", "give a path in it")
    for place in places:
        if now.entry(main_file(place)):
            return Selection(targets.unit_of(place))
        if not place or past.trees.has_folder(past.head, place):
            return Selection(place, is_folder=not _is_unit(place))
    if found := targets.select(repo, name, now.paths()):
        folder, _, first = targets.unit_of(min(found)).rpartition("/")
        if layout.MEMBER in first and layout.MEMBER not in name.rpartition("/")[2]:
            return Selection(
                folder, is_folder=True, prefix=layout.family_name(first) + layout.MEMBER
            )
        return Selection(f"{folder}/{first}")
    # HEAD has nothing of that name, so look for a deleted file or folder.
    for place in dict.fromkeys(places):
        if last := history.log(repo, "--full-history", "-1", past.head, "--", place):
            was_folder = any(
                past.trees.has_folder(parent, place) for parent in past.graph.parents[last[0].oid]
            )
            return Selection(targets.unit_of(place), is_folder=was_folder and not _is_unit(place))
    return None


def _is_unit(place: str) -> bool:
    """Whether this is the folder of a baseline or a ledger, whose files are logged as one."""
    return main_file(place) != place


def _unknown_name(past: Past, name: str) -> UsageError:
    units = {targets.unit_of(path) for path in past.now.after.paths() if past.guard.reaches(path)}
    aliases = {unit.rpartition("/")[2]: unit for unit in units}
    fix = did_you_mean(name, units, "check the path, or try --entry", aliases=aliases)
    return UsageError(f"history has nothing called '{name}'{_shallow_note(past)}", fix)


def _shallow_note(past: Past) -> str:
    return ", as far as this shallow clone goes" if past.shallow_edges else ""


def _entry_in(past: Past, folder: str, entry: str) -> Selection:
    """Find an entry's file: the one that has it at HEAD, or else the one that a marker names."""
    files = [path for path, held in _entries(past, folder) if entry and entry in held]
    if entry and not files:
        steps = (step for _, marker in past.markers.mentioning(entry) for step in marker.steps)
        named = {name.path for step in steps for name in step.addresses if name.entry == entry}
        files = sorted(filter(Selection(folder).includes_path, named))
    if len(files) > 1:
        raise UsageError(f"several files have an entry '{entry}'", f"add one of {some(files)}")
    if not files:
        raise _unknown_entry(past, folder, entry)
    return Selection(files[0], entry)


def _entries(past: Past, place: str) -> Iterator[tuple[str, Mapping[str, Expectation]]]:
    """This file, or each guarded file in this folder, with its entries at HEAD."""
    now = past.now.after
    paths = [place] if now.entry(place) else filter(Selection(place).includes_path, now.paths())
    for path in paths:
        if (path == place or past.guard.reaches(path)) and (file := _file(past, path)):
            yield path, past.store.content(file).expectations or {}


def _file(past: Past, path: str) -> FileVersion | None:
    entry = past.now.after.entry(path)
    sections = past.guard.readers(path).sections
    is_inline = bool(sections or has_language(path)) and not past.guard.covers(path)
    return entry and FileVersion(path, entry, is_inline, Readers(sections=sections))


def _at_line(past: Past, found: Selection, line: int) -> Selection:
    """Select the expectation at a line of the file on disk, as an editor numbers it."""
    path = found.path
    if _is_unit(path):
        return found
    if (file := _file(past, path)) is None:
        raise UsageError(f"{path} is not a file of HEAD", "leave out the line")
    committed = past.store.content(file)
    on_disk = file.entry.is_file and read_if_present(past.repo.absolute(path), SIZE_LIMIT)
    shown = parse_file(file, on_disk) if on_disk else committed
    if shown.fault:
        raise UsageError(f"{path} cannot be read by entry: {shown.fault}", "leave out the line")
    if shown.expectations is None:
        length = max(len(shown.data.splitlines()), 1)
        if not 1 <= line <= length:
            raise UsageError(f"{path} has {counted(length, 'line')}", "leave out the line")
        return found
    held = _expectation_at(path, shown, line)
    return Selection(path, _committed_name(path, held, committed)) if held.name else found


def _expectation_at(path: str, content: FileContent, line: int) -> Expectation:
    """The expectation that spans a line. If there is none, the error names the nearest two."""
    data, spans, at, number = content.data, [], 0, 1
    for entry in sorted((content.expectations or {}).values(), key=lambda entry: entry.span):
        start, end = entry.extent or entry.span
        text = data[start:end]
        start += len(text) - len(text.lstrip(b"\r\n"))
        number += data.count(b"\n", at, start) - data.count(b"\n", start, at)
        at, last = start, number + text.strip(b"\r\n").count(b"\n")
        spans.append((max(number - line, line - last, 0), number, entry))
    spans.sort(key=lambda span: span[:2])
    if spans and spans[0][0] == 0:
        return spans[0][2]
    near = [
        f"'{entry.name}' at line {first}" if entry.name else f"line {first}"
        for _, first, entry in spans
    ]
    fix = f"the nearest: {', '.join(near[:2])}" if near else "the file has none"
    raise UsageError(f"line {line} of {path} holds no expectation", fix)


def _committed_name(path: str, shown: Expectation, committed: FileContent) -> str:
    """The name at HEAD of an expectation on disk, which uncommitted edits may have changed."""
    held = committed.expectations or {}
    equal = [
        entry.name
        for entry in held.values()
        if entry.value == shown.value and entry.test == shown.test
    ]
    if len(equal) == 1 and shown.test:
        return equal[0]
    if committed.expectations is not None and shown.name not in held:
        raise UsageError(f"'{shown.name}' in {path} is not committed yet", "see golden-hooks diff")
    return shown.name
