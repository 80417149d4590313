"""Put back the last approved value of some expectations, and leave the rest of their files."""

from __future__ import annotations

import os
from collections.abc import Sequence

from golden_hooks.approve.pending import uncommitted_ruling
from golden_hooks.baselines import targets
from golden_hooks.errors import UsageError
from golden_hooks.expectations.inline.table import source_language
from golden_hooks.expectations.model import ByteRange, Expectation
from golden_hooks.files import read_if_present, require_inside, write_atomically
from golden_hooks.git import staging
from golden_hooks.git.change import Change, staged_change
from golden_hooks.git.merges import conflict_stages
from golden_hooks.git.repository import Repository
from golden_hooks.markers.model import Rewrite, Ruling
from golden_hooks.markers.versions import FileVersion, Version, parse_file


def restore(
    repo: Repository, change: Change, rewrites: Sequence[Rewrite], guard: Sequence[str]
) -> None:
    """Go back to the index if its value is approved, else to HEAD."""
    staged = None if conflict_stages(repo) else staged_change(repo)
    ruling = uncommitted_ruling(staged, guard) if staged else None
    approved = {it.address: it.new for it in (ruling.rewrites if ruling else ()) if it.route}
    by_unit: dict[str, list[Rewrite]] = {}
    for rewrite in rewrites:
        by_unit.setdefault(targets.unit_of(rewrite.address.path), []).append(rewrite)
    for unit, own in by_unit.items():
        is_there = change.after.entry(unit) is not None
        if all(it.old and it.address.entry and (is_there or it.old.file.inline) for it in own):
            for rewrite in sorted(own, key=lambda it: it.new is None):
                if wanted := approved.get(rewrite.address) or rewrite.old:
                    _restore_entry(repo, rewrite, wanted)
        else:
            _restore_unit(repo, change, unit, _is_approved(staged, ruling, unit))


def _is_approved(staged: Change | None, ruling: Ruling | None, unit: str) -> bool:
    if staged is None or ruling is None:
        return False
    own = [entry for path, entry in staged.paths.items() if targets.unit_of(path) == unit]
    refused = (targets.unit_of(rewrite.address.path) for rewrite in ruling.refused)
    return bool(own) and all(entry.new for entry in own) and unit not in refused


def _restore_unit(repo: Repository, change: Change, unit: str, from_index: bool) -> None:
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
    staging.restore(repo, source, held)
    for path in added:
        os.unlink(repo.absolute(path))
    staging.stage(repo, added)


def _restore_entry(repo: Repository, rewrite: Rewrite, wanted: Version) -> None:
    """On disk, and in the index if that holds the same rewrite."""
    # A renamed one goes back under its old name if the format allows, else under the new one.
    for now in [rewrite.new] if rewrite.keeps_name else [None, rewrite.new]:
        file = (now or wanted).file
        location = repo.absolute(file.path)
        require_inside(location, repo.top)
        if restored := _with_value(file, read_if_present(location) or b"", now, wanted):
            break
    else:
        name = wanted.address.entry or wanted.address.path
        raise UsageError(f"'{name}' has no place left in {file.path}", "put it back by hand")
    indexed = staging.staged_content(repo, file.path)
    write_atomically(location, restored, os.stat(location).st_mode & 0o777)
    if indexed and (staged := _with_value(file, indexed, now, wanted)):
        staging.stage(repo, (), contents={file.path: staged}, mode=file.entry.mode)


def _with_value(
    file: FileVersion, data: bytes, now: Version | None, wanted: Version
) -> bytes | None:
    """`data` with `wanted` in the place of `now`; None unless reading it again proves that."""
    held = parse_file(file, data).expectations
    source, outline = wanted.store.content(wanted.file), wanted.outline
    if held is None or outline is None:
        return None
    name = (now or wanted).address.entry
    if file.inline and now is None:
        return _refilled(file, data, held, wanted)
    if now and file.inline:
        name = _current_name(now, held)
    if now and name in held and held[name].value == now.content():
        (start, end), text = held[name].span, source.data[slice(*outline.span)]
    elif now is None and name not in held and outline.extent:
        start = end = _place_for(name, source.expectations or {}, held, len(data))
        text = source.data[slice(*outline.extent)]
    else:
        return None
    result = _spliced(data, (start, end), text)
    expected = {key: it.value for key, it in held.items()} | {name: wanted.content()}
    reread = parse_file(file, result).expectations or {}
    return result if {key: it.value for key, it in reread.items()} == expected else None


def _current_name(now: Version, held: dict[str, Expectation]) -> str:
    """Refilling a call renumbers the snapshots that follow it in its test."""
    was, value = now.outline, now.content()
    fitting = [
        it.name
        for it in held.values()
        if was and (it.test, it.subject, it.value) == (was.test, was.subject, value)
    ]
    return fitting[0] if len(fitting) == 1 else now.address.entry


def _refilled(
    file: FileVersion, data: bytes, held: dict[str, Expectation], wanted: Version
) -> bytes | None:
    """`data` with `wanted` in the call that was emptied of it, if it then reads as it should."""
    if not (wanted.outline and source_language(file.path)):
        return None
    from golden_hooks.expectations.inline.emptied import refill

    source = wanted.store.content(wanted.file).data
    if not (edit := refill(file.path, source, wanted.outline, data)):
        return None
    result = _spliced(data, *edit)
    expected = [it.value for it in held.values()]
    expected.insert(sum(it.span[0] < edit[0][0] for it in held.values()), wanted.content())
    reread = parse_file(file, result).expectations or {}
    return result if [it.value for it in reread.values()] == expected else None


def _spliced(data: bytes, span: ByteRange, text: bytes) -> bytes:
    if b"\r\n" in data and b"\r" not in text:
        text = text.replace(b"\n", b"\r\n")
    return data[: span[0]] + text + data[span[1] :]


def _place_for(
    name: str, was: dict[str, Expectation], held: dict[str, Expectation], size: int
) -> int:
    """Behind the nearest entry that stood before it, else before the first."""
    names = list(was)
    extents = (held[it].extent for it in reversed(names[: names.index(name)]) if it in held)
    if earlier := next(filter(None, extents), None):
        return earlier[1]
    return next((it.extent[0] for it in held.values() if it.extent), size)
