"""Gather the context that a report shows beside the rewrites, such as the code that changed."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from golden_hooks.common import layout
from golden_hooks.common.environment import commits_from_disk, program
from golden_hooks.common.text import shell_word
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.words import shared_ends
from golden_hooks.findings import Finding, Surroundings
from golden_hooks.git.change import Change
from golden_hooks.guard.scope import Guard, is_foreign

_CODE_FILES = 200
_FILE_BYTES = 500_000
_CODE_BYTES = 4_000_000


def surroundings(change: Change, findings: Sequence[Finding], globs: Sequence[str]) -> Surroundings:
    """Describe the rest of a change. `findings` are its rewrites, and may be empty."""
    if not findings:
        return Surroundings(change.kind == "staged", _diff_command(change, globs))
    guard = Guard(change, globs)
    rewritten: dict[str, list[Delta]] = {}
    for finding in findings:
        rewritten.setdefault(finding.path, []).extend(filter(None, [finding.delta]))
    others = [path for path in change.paths if is_foreign(path) and not guard.covers(path)]
    code = _read_code(change, others)
    is_alone = all(
        path in code and path in rewritten and _changes_only_snapshots(code[path], rewritten[path])
        for path in others
    )
    return Surroundings(
        change.kind == "staged",
        _diff_command(change, globs),
        # Leave out files with rewritten inline snapshots, which would seem to explain themselves.
        tuple(delta for path, delta in code.items() if path not in rewritten),
        is_alone and layout.CONFIG not in change.paths,
    )


def _read_code(change: Change, paths: Sequence[str]) -> dict[str, Delta]:
    """Diff the text files among these paths, smallest first, until the size limit is reached."""
    sides = {path: change.paths[path] for path in paths[:_CODE_FILES]}
    oids = [entry.oid for pair in sides.values() for entry in pair if entry and entry.is_file]
    known = zip(oids, change.repo.objects.sizes(oids) if oids else (), strict=True)
    sizes = {oid: size for oid, size in known if size is not None}
    pair_sizes = {
        path: sum(sizes.get(entry.oid, _FILE_BYTES) for entry in pair if entry)
        for path, pair in sides.items()
    }
    chosen, room = [], _CODE_BYTES
    for path in sorted(pair_sizes, key=pair_sizes.__getitem__):
        room -= pair_sizes[path]
        if room < 0 or pair_sizes[path] >= _FILE_BYTES:
            break
        chosen.append(path)
    contents = change.repo.objects.read_many([e.oid for path in chosen for e in sides[path] if e])
    deltas = {path: Delta(*(entry and next(contents) for entry in sides[path])) for path in chosen}
    return {path: delta for path, delta in deltas.items() if not delta.is_binary}


def _changes_only_snapshots(file: Delta, values: Sequence[Delta]) -> bool:
    """Whether inline snapshots account for every line and word that changed in a source file."""
    spans = [(value.starts[1] - 1, value.starts[1] + len(value.new_lines) + 1) for value in values]
    start, part = _changed_part(file)
    if not all(any(a <= start + c and start + d <= b for a, b in spans) for *_, c, d in part.hunks):
        return False
    old = _tokens([part.old, *(value.new for value in values)])
    return old == _tokens([part.new, *(value.old for value in values)])


def _changed_part(file: Delta) -> tuple[int, Delta]:
    """Trim the equal lines at both ends, for a faster diff. Returns the start's offset too."""
    old, new = file.old_lines, file.new_lines
    start, end = shared_ends(old, new)
    return start, Delta(*(b"".join(side[start : len(side) - end]) for side in (old, new)))


def _tokens(texts: Iterable[bytes | None]) -> Counter[bytes]:
    """Count words and symbols. White space, quotes and backslashes only spell a literal."""
    return Counter(re.findall(rb"\w+|[^\s\\'\"`]", b" ".join(filter(None, texts))))


def _diff_command(change: Change, globs: Sequence[str]) -> str:
    words = ["diff", *["--staged"] * (change.kind == "staged" and not commits_from_disk())]
    if change.kind == "range" and change.base_ref and change.after.commit:
        words += ["--base", change.base_ref]
        words += ["--head", change.after.commit] * (change.after.commit != change.repo.head)
    words += [f"--guard={glob}" for glob in globs]
    return " ".join([program(), *map(shell_word, words)])
