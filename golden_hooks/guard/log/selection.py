"""Find what `log NAME_OR_PATH[:LINE]` and `log --entry NAME` ask about."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from golden_hooks.baselines import targets
from golden_hooks.common import layout
from golden_hooks.common.errors import UsageError
from golden_hooks.common.files import read_if_present
from golden_hooks.common.text import counted, did_you_mean, some
from golden_hooks.expectations.inline.table import has_language
from golden_hooks.expectations.model import Expectation
from golden_hooks.git import history
from golden_hooks.git.objects import SIZE_LIMIT
from golden_hooks.guard.log.model import Record, Subject, main_file
from golden_hooks.guard.log.past import Past
from golden_hooks.guard.values import FileContent, FileVersion, parse_file

_WITH_LINE = re.compile(r"(.+):([0-9]{1,12})", re.DOTALL)


def find_subject(past: Past, name: str | None, entry: str | None) -> Subject:
    if name is None:
        return Subject("", is_folder=True) if entry is None else _entry_in(past, "", entry)
    found, at_line = _place(past, name), _WITH_LINE.fullmatch(name)
    if found is None and at_line and (found := _place(past, at_line[1])):
        if entry is not None:
            raise UsageError("a line and --entry exclude each other", "choose one")
        return _at_line(past, found, int(at_line[2]))
    if found is None:
        raise _unknown_name(past, at_line[1] if at_line else name)
    if entry is None:
        return found
    return _entry_in(past, found.place, entry) if found.is_folder else Subject(found.place, entry)


def known(past: Past, subject: Subject, records: Iterator[Record]) -> Iterator[Record]:
    """The records, unless they show that the file never had the entry, which only history can."""
    entry = subject.entry
    if entry is not None and not any(entry in held for _, held in _entries(past, subject.place)):
        found = list(records)
        names = {name.entry for it in found for edit in it.edits for name in edit.addresses}
        if not entry or entry not in names:
            raise _unknown_entry(past, subject.place, entry)
        return iter(found)
    return records


def _unknown_entry(past: Past, place: str, entry: str) -> UsageError:
    names = {name for _, held in _entries(past, place) for name in held if name}
    otherwise = f"choose from {some(sorted(map(repr, names)))}" if names else "leave out --entry"
    where = f" in {place}" if place else ""
    fix = did_you_mean(entry, names, otherwise if place else "check the name, or add its file")
    return UsageError(f"no entry{where} is called '{entry}'{_so_far(past)}", fix)


def _place(past: Past, name: str) -> Subject | None:
    repo, now = past.repo, past.now.after
    places = [place for place in targets.places(repo, name) if ".." not in place.split("/")]
    if name and not places:
        raise UsageError(f"'{name}' is outside the repository", "name a baseline or a path in it")
    for place in places:
        if now.entry(main_file(place)):
            return Subject(targets.unit_of(place))
        if not place or past.trees.has_folder(past.head, place):
            return Subject(place, is_folder=not _is_unit(place))
    if found := targets.select(repo, name, now.paths()):
        folder, _, first = targets.unit_of(min(found)).rpartition("/")
        if layout.MEMBER in first and layout.MEMBER not in name.rpartition("/")[2]:
            return Subject(
                folder, is_folder=True, opening=layout.family_name(first) + layout.MEMBER
            )
        return Subject(f"{folder}/{first}")
    # What has been deleted can only be looked for where it would have stood.
    for place in dict.fromkeys(places):
        if last := history.log(repo, "--full-history", "-1", past.head, "--", place):
            was_folder = any(
                past.trees.has_folder(it, place) for it in past.graph.parents[last[0].oid]
            )
            return Subject(targets.unit_of(place), is_folder=was_folder and not _is_unit(place))
    return None


def _is_unit(place: str) -> bool:
    """Whether it is the folder of a baseline or a ledger, whose files have one history."""
    return main_file(place) != place


def _unknown_name(past: Past, name: str) -> UsageError:
    units = {targets.unit_of(it) for it in past.now.after.paths() if past.guard.reaches(it)}
    aliases = {unit.rpartition("/")[2]: unit for unit in units}
    fix = did_you_mean(name, units, "see golden-hooks list, or try --entry", aliases=aliases)
    return UsageError(f"history has nothing called '{name}'{_so_far(past)}", fix)


def _so_far(past: Past) -> str:
    return ", as far as this shallow clone goes" if past.edges else ""


def _entry_in(past: Past, folder: str, entry: str) -> Subject:
    """The file that holds it today; else one in which a marker has named it."""
    files = [path for path, held in _entries(past, folder) if entry and entry in held]
    if entry and not files:
        steps = (step for _, marker in past.archive.mentioning(entry) for step in marker.steps)
        named = {name.path for step in steps for name in step.addresses if name.entry == entry}
        files = sorted(filter(Subject(folder).holds, named))
    if len(files) > 1:
        raise UsageError(f"several files have an entry '{entry}'", f"add one of {some(files)}")
    if not files:
        raise _unknown_entry(past, folder, entry)
    return Subject(files[0], entry)


def _entries(past: Past, place: str) -> Iterator[tuple[str, Mapping[str, Expectation]]]:
    now = past.now.after
    for path in [place] if now.entry(place) else filter(Subject(place).holds, now.paths()):
        if (path == place or past.guard.reaches(path)) and (file := _file(past, path)):
            yield path, past.store.content(file).expectations or {}


def _file(past: Past, path: str) -> FileVersion | None:
    entry = past.now.after.entry(path)
    return entry and FileVersion(path, entry, has_language(path) and not past.guard.covers(path))


def _at_line(past: Past, found: Subject, line: int) -> Subject:
    """The line is that of the file on disk, which is what an editor shows."""
    path = found.place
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
    held = _holder(path, shown, line)
    return Subject(path, _committed_name(path, held, committed)) if held.name else found


def _holder(path: str, content: FileContent, line: int) -> Expectation:
    data, spans, at, number = content.data, [], 0, 1
    for it in sorted((content.expectations or {}).values(), key=lambda it: it.span):
        start, end = it.extent or it.span
        text = data[start:end]
        start += len(text) - len(text.lstrip(b"\r\n"))
        number += data.count(b"\n", at, start) - data.count(b"\n", start, at)
        at, last = start, number + text.strip(b"\r\n").count(b"\n")
        spans.append((max(number - line, line - last, 0), number, it))
    spans.sort(key=lambda span: span[:2])
    if spans and spans[0][0] == 0:
        return spans[0][2]
    near = [
        f"'{it.name}' at line {first}" if it.name else f"line {first}" for _, first, it in spans
    ]
    fix = f"the nearest: {', '.join(near[:2])}" if near else "the file has none"
    raise UsageError(f"line {line} of {path} holds no expectation", fix)


def _committed_name(path: str, shown: Expectation, committed: FileContent) -> str:
    """Uncommitted edits may have renamed or renumbered it."""
    held = committed.expectations or {}
    twins = [it.name for it in held.values() if it.value == shown.value and it.test == shown.test]
    if len(twins) == 1 and shown.test:
        return twins[0]
    if committed.expectations is not None and shown.name not in held:
        raise UsageError(f"'{shown.name}' in {path} is not committed yet", "see golden-hooks diff")
    return shown.name
