"""Translate markers of version 1 into today's steps.

Version 1 records a change to a whole file: its two blob ids, a SHA-256 of each hunk without
context, and a SHA-256 of each changed entry as it is spelled in the file. Those digests cannot be
turned into today's by themselves, so they are matched against the change being judged.
"""

from __future__ import annotations

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from golden_hooks.common.sealed import encoded
from golden_hooks.diff.delta import Delta
from golden_hooks.guard import edits
from golden_hooks.guard.model import Address, Sides, Step, Value

_KEYS = "version reason changes evidence serial"
_CHANGE_KEYS = "path from to edits mode entries events cumulative size"


class FileEdit(NamedTuple):
    step: Step
    hunks: tuple[str, ...]
    entries: Mapping[str, tuple[str, str | None]]


def seals(document: dict[str, Any], data: bytes) -> list[str]:
    """The seals that the file's name may end in. The first survives a formatter.

    The seal is a digest of the bytes, so the first is that of the bytes that were written.
    """

    def ordered(found: dict[str, Any], keys: str) -> dict[str, Any]:
        return {key: found[key] for key in keys.split() if key in found} | found

    changes = [ordered(change, _CHANGE_KEYS) for change in document["changes"]]
    written = ordered(document, _KEYS) | {"changes": changes}
    original = encoded(json.dumps(written, ensure_ascii=False, indent=2) + "\n")
    return [_sha256(form)[:8] for form in (original, data, data.replace(b"\r\n", b"\n"))]


def steps_of(file_edits: Sequence[FileEdit]) -> list[Step]:
    """The step of each whole file, and one for each entry that it lists."""
    steps = []
    for whole, _, entries in file_edits:
        steps.append(whole)
        steps += [
            Step(Address(whole.address.path, name), old, new, approval=whole.approval)
            for name, (old, new) in entries.items()
            if name  # The empty name stands for the header.
        ]
    # A rename with an edit was recorded as the removal of the old name.
    return [step if step.new else step._replace(kind="deletion") for step in steps]


def entry_ids(sides: Sides, file_edits: Sequence[FileEdit]) -> dict[str | None, str]:
    """Today's id for the digest of each entry's spelling."""
    if not any(edit.entries for edit in file_edits):
        return {}
    return {
        _sha256(value.store.data(value.file.entry)[slice(*value.outline.span)]): value.id
        for value in (*sides.before.values(), *sides.after.values())
        if value.outline
    }


def moved_steps(sides: Sides, file_edits: Sequence[FileEdit], steps: Sequence[Step]) -> list[Step]:
    """Steps with today's edits, for the file edits whose hunks the change makes in another text."""
    by_path: defaultdict[str, list[FileEdit]] = defaultdict(list)
    for edit in file_edits:
        by_path[edit.step.address.path].append(edit)
    with_edits = {step.address.path for step in steps if step.edit} if by_path else set()
    found = []
    for path, own in by_path.items():
        old, new = sides.files.get(path, (None, None))
        # From the very blob that was approved, only the approved result is.
        is_exact = old and path not in with_edits and any(one.step.old == old.id for one in own)
        if old and new and not is_exact:
            found += _matched_steps(old, new, own)
    return found


def _matched_steps(old: Value, new: Value, file_edits: Sequence[FileEdit]) -> list[Step]:
    hunks = edits.hunks_between(old, new) or []
    digests = _hunk_digests(Delta(old.content(), new.content())) if hunks else []
    unmatched: defaultdict[str, list[edits.ContextHunk]] = defaultdict(list)
    for digest, hunk in zip(digests, hunks, strict=True):
        unmatched[digest].append(hunk)
    found = []
    # A cumulative edit repeats the hunks of others, so the largest go first.
    for step, wanted, _ in sorted(file_edits, key=lambda edit: -len(edit.hunks)):
        if wanted and all(len(unmatched[one]) >= count for one, count in Counter(wanted).items()):
            edit = edits.edit_of([unmatched[digest].pop() for digest in wanted])
            found.append(step._replace(edit=edit))
    return found


def _hunk_digests(delta: Delta) -> list[str]:
    return [
        _sha256(
            b"".join(b"-" + line for line in delta.removed(hunk))
            + b"".join(b"+" + line for line in delta.added(hunk))
        )
        for hunk in delta.hunks
    ]


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
