"""Restore expectations to their last approved values, and leave the rest of their files alone.

A restore undoes only what the user was shown, or else refuses. It backs up what it overwrites.
"""

from __future__ import annotations

import os
import posixpath
import time
from collections.abc import Sequence

from golden_hooks.baselines import targets
from golden_hooks.common import layout
from golden_hooks.common.errors import UsageError
from golden_hooks.common.files import read_if_present, require_inside, write_atomically
from golden_hooks.expectations.inline.table import source_language
from golden_hooks.expectations.model import ByteRange, Expectation
from golden_hooks.git import staging
from golden_hooks.git.change import Change, staged_change, work_tree_change
from golden_hooks.git.merges import conflict_stages
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard.approve.pending import uncommitted_result
from golden_hooks.guard.model import Result, Rewrite, Value
from golden_hooks.guard.values import FileVersion, parse_file


class Backup:
    """Copies of files from before their first restore, under `work-tree/` and `staged/`."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._kept: set[str] = set()
        name = f"{time.strftime('%Y-%m-%d-%H%M%S')}-{os.urandom(2).hex()}"
        self.folder = os.path.normpath(repo.git_path(f"golden-hooks-restored/{name}"))

    def keep(self, path: str) -> None:
        """Copy a file, once. A symbolic link is saved as a file that contains its target."""
        if path in self._kept:
            return
        location = self._repo.absolute(path)
        is_link = os.path.islink(location)
        on_disk = os.fsencode(os.readlink(location)) if is_link else read_if_present(location)
        staged = staging.staged_content(self._repo, path) or None
        for side, data in (("work-tree", on_disk), ("staged", staged)):
            if data is not None:
                write_atomically(os.path.join(self.folder, side, path), data, 0o600)
        self._kept.add(path)


def restore(
    repo: Repository,
    change: Change,
    rewrites: Sequence[Rewrite],
    guard: Sequence[str],
    backup: Backup,
) -> None:
    """Restore each value from the index if the staged one is approved, and else from HEAD."""
    staged = None if conflict_stages(repo) else staged_change(repo)
    result = uncommitted_result(staged, guard) if staged else Result()
    approved = {rewrite.address: rewrite.new for rewrite in result.rewrites if rewrite.covering}
    by_entry, whole = _entries_and_wholes(change, rewrites)
    index = Snapshot.of_index(repo)
    for path in {rewrite.address.path for rewrite in rewrites}:
        _require_room(repo, index, path)
    if whole:
        present = work_tree_change(repo)
        for unit, own in whole.items():
            _require_as_shown(change, present, unit, own)
    for rewrite in sorted(by_entry, key=lambda rewrite: rewrite.new is None):
        if rewrite.old_stays and rewrite.old and rewrite.new and not rewrite.new.outline:
            _restore_successor(repo, rewrite.old, rewrite.new, backup)
        elif wanted := approved.get(rewrite.address) or rewrite.old:
            _restore_entry(repo, rewrite, wanted, backup)
        elif rewrite.new:
            _remove_entry(repo, rewrite.new, backup)
    for unit in whole:
        _restore_unit(repo, change, unit, _is_approved(staged, result, unit), backup)


def companions(change: Change, rewrites: Sequence[Rewrite]) -> list[str]:
    """The other changed files of the same baselines, which are restored with these rewrites."""
    _, units = _entries_and_wholes(change, rewrites)
    own = {rewrite.address.path for rewrite in rewrites}
    changed = change.paths if any(map(layout.baseline_file, own)) else ()
    return [path for path in changed if path not in own and targets.unit_of(path) in units]


def _entries_and_wholes(
    change: Change, rewrites: Sequence[Rewrite]
) -> tuple[list[Rewrite], dict[str, list[Rewrite]]]:
    """Split rewrites into single entries, and the files or baselines to restore as a whole."""
    by_unit: dict[str, list[Rewrite]] = {}
    for rewrite in rewrites:
        by_unit.setdefault(targets.unit_of(rewrite.address.path), []).append(rewrite)
    by_entry, whole = [], {}
    for unit, own in by_unit.items():
        if all(_is_part_of_file(rewrite, change.after.entry(unit) is not None) for rewrite in own):
            by_entry += own
        else:
            whole[unit] = own
    return by_entry, whole


def _is_part_of_file(rewrite: Rewrite, file_is_there: bool) -> bool:
    value = rewrite.values[0]
    return rewrite.old_stays or bool(value.outline and (file_is_there or value.file.inline))


def _require_room(repo: Repository, index: Snapshot, path: str) -> None:
    """Refuse if a folder is at the path, or a file at one of its folders. Git would delete it."""
    location = repo.absolute(path)
    is_folder = os.path.isdir(location) and not os.path.islink(location)
    if is_folder or any(index.starting_with(f"{path}/")):
        raise UsageError(f"{path} is now a folder", "move it away, and review again")
    folder = path
    while folder := posixpath.dirname(folder):
        location = repo.absolute(folder)
        if os.path.islink(location) or os.path.isfile(location) or index.entry(folder):
            raise UsageError(f"{folder} is no longer a folder", "move it away, and review again")


def _require_as_shown(shown: Change, present: Change, unit: str, own: list[Rewrite]) -> None:
    """Refuse to restore a whole file or baseline if that would undo more than was shown."""
    if shown.after.entry(unit) and any(rewrite.old and rewrite.old.file.inline for rewrite in own):
        raise UsageError(
            f"the snapshots of {unit} cannot be told from its code", "correct it, and review again"
        )
    for path in {*shown.paths, *present.paths}:
        if targets.unit_of(path) == unit:
            entry = shown.after.entry(path)
            if entry != present.after.entry(path):
                raise UsageError(f"{path} changed since it was shown", "review again")
            if entry is None and os.path.lexists(shown.repo.absolute(path)):
                raise UsageError(f"an ignored file stands at {path}", "move it away, or add it")


def _is_approved(staged: Change | None, result: Result, unit: str) -> bool:
    """Whether the index holds an approved new version of this file or baseline."""
    if staged is None:
        return False
    own = [entry for path, entry in staged.paths.items() if targets.unit_of(path) == unit]
    refused = (targets.unit_of(rewrite.address.path) for rewrite in result.refused)
    return bool(own) and all(entry.new for entry in own) and unit not in refused


def _restore_unit(
    repo: Repository, change: Change, unit: str, from_index: bool, backup: Backup
) -> None:
    source = repo.head
    if from_index:
        source = repo.text("write-tree")
        change = change.against(source)
    paths = {path: entry for path, entry in change.paths.items() if targets.unit_of(path) == unit}
    held = [path for path, entry in paths.items() if entry.old]
    if source is None or not held:
        raise UsageError(f"HEAD has no other version of {unit}", "accept or skip it")
    added = [path for path in paths if path not in held]
    for path in added:
        require_inside(os.path.dirname(repo.absolute(path)), repo.top)
    index = Snapshot.of_index(repo)
    for path in paths:
        _require_room(repo, index, path)
        backup.keep(path)
    staging.restore(repo, source, held)
    for path in added:
        os.unlink(repo.absolute(path))
    staging.stage(repo, added)


def _restore_entry(repo: Repository, rewrite: Rewrite, wanted: Value, backup: Backup) -> None:
    """Restore one entry on disk, and also in the index if that holds the same rewrite."""
    # A renamed entry gets its old name back if the format allows, and else keeps the new one.
    for now in [rewrite.new] if rewrite.keeps_name or rewrite.old_stays else [None, rewrite.new]:
        file = (now or wanted).file
        location = repo.absolute(file.path)
        require_inside(location, repo.top)
        if restored := _with_value(file, read_if_present(location) or b"", now, wanted):
            break
    else:
        name = wanted.address.entry or wanted.address.path
        raise UsageError(f"'{name}' has no place left in {file.path}", "put it back by hand")
    indexed = staging.staged_content(repo, file.path)
    staged = _with_value(file, indexed, now, wanted) if indexed else None
    _write(repo, file, restored, staged, backup)


def _restore_successor(repo: Repository, old: Value, new: Value, backup: Backup) -> None:
    """Give a file that took another's place the content of that one."""
    path, index = new.address.path, Snapshot.of_index(repo)
    if work_tree_change(repo).after.entry(path) != new.file.entry:
        raise UsageError(f"{path} changed since it was shown", "review again")
    if old.outline or not (old.file.entry.is_file and new.file.entry.is_file):
        raise UsageError(f"{path} cannot take the value of {old.address.label}", "edit it by hand")
    is_staged = index.entry(path) == new.file.entry
    on_disk = index.checked_out(path, old.file.entry)
    _write(repo, new.file, on_disk, old.content() if is_staged else None, backup)


def _remove_entry(repo: Repository, added: Value, backup: Backup) -> None:
    """Remove an added entry that overrides another, on disk and in the index."""
    file = added.file
    restored = _without(added, read_if_present(repo.absolute(file.path)) or b"")
    if restored is None:
        raise UsageError(f"{added.address.label} cannot be removed alone", "remove it by hand")
    _write(repo, file, restored, _without(added, staging.staged_content(repo, file.path)), backup)


def _write(
    repo: Repository, file: FileVersion, on_disk: bytes, staged: bytes | None, backup: Backup
) -> None:
    location = repo.absolute(file.path)
    require_inside(location, repo.top)
    backup.keep(file.path)
    write_atomically(location, on_disk, os.stat(location).st_mode & 0o777)
    if staged is not None:
        staging.stage(repo, (), contents={file.path: staged}, mode=file.entry.mode)


def _without(added: Value, data: bytes) -> bytes | None:
    """Remove an entry from `data`. None unless parsing the result shows the others unchanged."""
    others = parse_file(added.file, data).expectations or {}
    own = others.pop(added.address.entry, None)
    if not (own and own.extent and own.value == added.content()):
        return None
    result = _spliced(data, own.extent, b"")
    expected = [entry.value for entry in others.values()]
    reread = parse_file(added.file, result).expectations or {}
    return result if [entry.value for entry in reread.values()] == expected else None


def _with_value(file: FileVersion, data: bytes, now: Value | None, wanted: Value) -> bytes | None:
    """Replace `now` with `wanted` in `data`. None unless parsing the result confirms the edit."""
    held = parse_file(file, data).expectations
    source, outline = wanted.store.content(wanted.file), wanted.outline
    if held is None or outline is None:
        return None
    name = (now or wanted).address.entry
    if file.inline and now is None:
        return _refilled(file, data, held, wanted)
    if now is None and name in held:
        return _reinserted(file, data, held, wanted)
    if now and file.inline:
        name = _current_name(now, held)
    if now and name in held and held[name].value in (now.content(), wanted.content()):
        (start, end), text = held[name].span, source.data[slice(*outline.span)]
    elif now is None and name not in held and outline.extent:
        start = end = _insertion_point(name, source.expectations or {}, held, len(data))
        text = source.data[slice(*outline.extent)]
    else:
        return None
    result = _spliced(data, (start, end), text)
    # Inline snapshots may share a constant, and are then restored together.
    sharing = [key for key, entry in held.items() if now and entry.span == (start, end)]
    expected = {key: entry.value for key, entry in held.items()}
    expected |= dict.fromkeys((name, *sharing), wanted.content())
    reread = parse_file(file, result).expectations or {}
    return result if {key: entry.value for key, entry in reread.items()} == expected else None


def _reinserted(
    file: FileVersion, data: bytes, held: dict[str, Expectation], wanted: Value
) -> bytes | None:
    """Put a removed value back among its test's, and give each later one the next number."""
    source, was = wanted.store.content(wanted.file), wanted.outline
    if was is None or was.test is None:
        return None
    later, earlier = (
        {one.position: one for one in side.values() if one.test == was.test}
        for side in (held, source.expectations or {})
    )
    later = {number: later[number] for number in sorted(later) if number >= was.position}
    last = earlier.get(max(later, default=0) + 1)
    if not (later and last and last.extent and (end := later[max(later)].extent)):
        return None
    texts = [source.data[slice(*was.span)], *(data[slice(*one.span)] for one in later.values())]
    head, tail = (
        source.data[last.extent[0] : last.span[0]],
        source.data[last.span[1] : last.extent[1]],
    )
    result = _spliced(data, (end[1], end[1]), head + texts.pop() + tail)
    for one, text in sorted(
        zip(later.values(), texts, strict=True), key=lambda row: -row[0].span[0]
    ):
        result = _spliced(result, one.span, text)
    names = [*(one.name for one in later.values()), last.name]
    expected = {key: entry.value for key, entry in held.items()}
    expected |= zip(names, [wanted.content(), *(one.value for one in later.values())], strict=True)
    reread = parse_file(file, result).expectations or {}
    return result if {key: entry.value for key, entry in reread.items()} == expected else None


def _current_name(now: Value, held: dict[str, Expectation]) -> str:
    """An inline snapshot's name now. Restoring an earlier one in its test may renumber it."""
    was, value = now.outline, now.content()
    fitting = [
        entry.name
        for entry in held.values()
        if was and (entry.test, entry.subject, entry.value) == (was.test, was.subject, value)
    ]
    return fitting[0] if len(fitting) == 1 else now.address.entry


def _refilled(
    file: FileVersion, data: bytes, held: dict[str, Expectation], wanted: Value
) -> bytes | None:
    """Put `wanted` back into its emptied call. None unless parsing the result confirms that."""
    if not (wanted.outline and source_language(file.path)):
        return None
    # Imported late, because it loads tree-sitter.
    from golden_hooks.expectations.inline.emptied import refill

    source = wanted.store.content(wanted.file).data
    if not (edit := refill(file.path, source, wanted.outline, data)):
        return None
    result = _spliced(data, *edit)
    expected = [entry.value for entry in held.values()]
    expected.insert(sum(entry.span[0] < edit[0][0] for entry in held.values()), wanted.content())
    reread = parse_file(file, result).expectations or {}
    return result if [entry.value for entry in reread.values()] == expected else None


def _spliced(data: bytes, span: ByteRange, text: bytes) -> bytes:
    if b"\r\n" in data and b"\r" not in text:
        text = text.replace(b"\n", b"\r\n")
    return data[: span[0]] + text + data[span[1] :]


def _insertion_point(
    name: str, was: dict[str, Expectation], held: dict[str, Expectation], size: int
) -> int:
    """The offset for a removed entry: after the nearest that preceded it, or else at the top."""
    names = list(was)
    extents = (held[key].extent for key in reversed(names[: names.index(name)]) if key in held)
    if earlier := next(filter(None, extents), None):
        return earlier[1]
    return next((entry.extent[0] for entry in held.values() if entry.extent), size)
