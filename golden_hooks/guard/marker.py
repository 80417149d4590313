"""The marker file: a reason, and one line for each step. docs/markers.md has an example.

Its name is `<UTC date>-<slug>-<seal>.json`. The seal is the first 12 hex digits of the SHA-256 of
the content, written as compact ASCII JSON with sorted keys. If the slug starts with
`narrows-guard`, the hook also applies the merge base's config. A repeated key makes a marker
invalid, and unknown keys are ignored.

Beside `reason`, `version` and `changes`, a marker may have these keys:

    after      The branch's merge base when the marker was written. Names are looked up there, and
               the search for an earlier use of the marker goes no further back.
    serial     Tells a recurring update from the earlier ones.
    agent      The coding agent that ran `approve`.
    requester  Who asked for the marker in a comment.
    bound      The pairs of `approve --edit`.
    evidence   The comparison that backs the update.

Each item of `changes` is one `Step`:

    path, entry  The expectation's name.
    from, to     Each value's git blob id, or null where there is no value.
    edits        Numbers of 32 hex digits that add up to the edit's sum; see `edits`. Older markers
                 add `:` and 8 more digits, which are ignored. The key is absent if the edit fits
                 several places, or is not text.
    hunks        A hash of each hunk with one line of context. Of over 2,000, only the first.
    in           For an entry, the blob id of the file in which it had this name.
    renamed      The `path` and `entry` after this step, if they differ.
    was          Those at the merge base, if they differ; null for a value that the branch added.
    mode         The new git mode.
    kind         `cumulative` spans other steps, and its `edits` are only what those lack, unless it
                 has no `hunks`. `replacement` reuses a name that the branch had vacated.
                 `resolution` only lets a conflict be committed.
    size         For a journal, the approved length.
    events       For a journal, the events that only seem to hold a secret.

This is version 2. `marker_v1` and `marker_v3` describe the others.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.environment import PLACEHOLDER_REASON, is_placeholder
from golden_hooks.common.sealed import Unreadable, encoded, load, seal_of, slug
from golden_hooks.common.text import is_blank, path_from_utf8, path_to_utf8
from golden_hooks.expectations import baseline_meta
from golden_hooks.guard import marker_v1, marker_v3
from golden_hooks.guard.edits import MODULUS
from golden_hooks.guard.model import NOWHERE, Address, Approval, Edit, Sides, Step

VERSION = 2
"""What `approve` writes. It knows the reason, and so can seal that too."""
_HUNK_LIMIT = 2000
"""Of an edit with more hunks, only the first is listed."""
_OID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_SUM = re.compile(r"([0-9a-f]{32})(?::[0-9a-f]{8})?")
_KINDS = (None, "cumulative", "replacement", "resolution")


class InvalidMarker(ValueError):
    """The file approves nothing; the message says why."""


class NewerMarker(InvalidMarker):
    """A later version of golden-hooks wrote it."""


class UnfinishedMarker(InvalidMarker):
    """Its reason has yet to be typed."""


class RepeatedMarker(InvalidMarker):
    """The same change adds it under another name too."""


class Marker(NamedTuple):
    seal: str
    """A digest of the parsed content. It identifies the marker, and ends its file's name."""
    approval: Approval
    steps: list[Step]
    file_edits: tuple[marker_v1.FileEdit, ...] = ()
    """Only in version 1, which records edits in a way of its own."""

    @property
    def paths(self) -> set[str]:
        return {address.path for step in self.steps for address in step.addresses}

    @property
    def can_be_rewritten(self) -> bool:
        return not self.file_edits


def is_marker_path(path: str) -> bool:
    is_stored = path.rpartition("/")[0] == layout.UPDATES and path.endswith(".json")
    return is_stored or is_typed_marker(path)


def is_typed_marker(path: str) -> bool:
    """Whether it has the name of version 3, or is in a folder of that name.

    Gitea 1.25 takes the name in a link for a folder, and asks for the name of a file in it.
    """
    return layout.in_updates(path) and _name_of(path).endswith(marker_v3.SUFFIX)


def is_misnamed_marker(path: str) -> bool:
    """Whether a file that is not read as a marker has a seal in its name, as `….marker.txt` has."""
    return not is_marker_path(path) and re.search(r"-[0-9a-f]{12}\b", path) is not None


def seal_in(path: str) -> str:
    return _name_of(path).rpartition(".")[0].rpartition("-")[2]


def _name_of(path: str) -> str:
    return path.removeprefix(f"{layout.UPDATES}/").partition("/")[0]


def marker_file(
    approval: Approval, steps: Sequence[Step], prefix: str, serial: int = 1
) -> tuple[str, bytes]:
    """The path and the bytes of a new marker."""
    facts = {
        "version": VERSION,
        "after": approval.fork,
        "serial": serial if serial > 1 else None,
        "agent": approval.agent,
        "requester": approval.requester,
        "bound": approval.bound,
        "evidence": approval.evidence,
    }
    head = _json({key: value for key, value in facts.items() if value})[1:-1]
    rows = ",\n".join(f"    {_json(step_document(step))}" for step in steps)
    reason = _json(path_to_utf8(approval.reason))
    text = f'{{\n  "reason": {reason},\n  {head},\n  "changes": [\n{rows}\n  ]\n}}\n'
    data = encoded(text)
    name = f"{prefix}-{slug(approval.reason)}-{seal_of(json.loads(data))}.json"
    return f"{layout.UPDATES}/{name}", data


def parse_marker(path: str, data: bytes) -> Marker:
    is_typed = is_typed_marker(path)
    try:
        typed, document = marker_v3.split(data) if is_typed else ("", load(data))
    except Unreadable as error:
        raise InvalidMarker(str(error)) from error
    version = _field(document, "version", int)
    if version > marker_v3.VERSION:
        raise NewerMarker(f"its format version, {version}, is newer than this golden-hooks")
    if version < 1 or is_typed != (version == marker_v3.VERSION):
        raise InvalidMarker(f"its format version, {version}, is unknown in a file of this name")
    changes = _field(document, "changes", list)
    approval = _parse_approval(path, document, typed if is_typed else _stored_reason(document))
    if version == 1:
        file_edits = tuple(_parse_file_edit(change, approval) for change in changes)
        seals = marker_v1.seals(document, data)
        marker = Marker(seals[0], approval, marker_v1.steps_of(file_edits), file_edits)
    else:
        approval = approval._replace(fork=_oid(document, "after"))
        seals = [seal_of(document)]
        marker = Marker(seals[0], approval, [_parse_step(change, approval) for change in changes])
    if seal_in(path) not in seals:
        raise InvalidMarker(
            "it was edited or renamed: its content does not match the digest that ends its name"
        )
    if is_typed:
        _require_typed_reason(typed)
    return marker


def steps_of(markers: Sequence[Marker], more: Sequence[Step], sides: Sides) -> list[Step]:
    """The markers' steps and `more`. A value known by an older kind of id gets today's."""
    steps = [*(step for marker in markers for step in marker.steps), *more]
    file_edits = [edit for marker in markers for edit in marker.file_edits]
    ids = _ids_with_checksums(sides, steps) | marker_v1.entry_ids(sides, file_edits)
    if ids:
        steps = [
            step._replace(old=ids.get(step.old, step.old), new=ids.get(step.new, step.new))
            for step in steps
        ]
    steps = _without_repeated_edits(steps)
    return steps + marker_v1.moved_steps(sides, file_edits, steps)


def _without_repeated_edits(steps: list[Step]) -> list[Step]:
    """A cumulative step that lists no hunks may repeat the edits of the steps that it spans.

    Those lose their edits, so that none counts twice. Steps that go on from it keep theirs.
    """

    def is_unlisted(step: Step) -> bool:
        return bool(step.edit and not step.edit.hunks and step.new and not step.file_id)

    spans = {step.end: step for step in steps if step.kind == "cumulative" and is_unlisted(step)}
    if not spans:
        return steps
    following = {(step.address, step.old): step for step in steps}
    kept = set()
    for name, step in spans.items():
        kept.add(id(step))
        while (step := following.get((name, step.new), step)) and id(step) not in kept:
            kept.add(id(step))
    return [
        step._replace(edit=None)
        if step.end in spans and is_unlisted(step) and id(step) not in kept
        else step
        for step in steps
    ]


def _ids_with_checksums(sides: Sides, steps: Sequence[Step]) -> dict[str | None, str]:
    """Some markers know a `meta.json` by a value that includes its checksums."""
    named = {name for step in steps for name in step.addresses if layout.in_golden(name.path)}
    values = (side.get(name) for name in named for side in (sides.before, sides.after))
    return {
        value.store.id_of(
            baseline_meta.with_checksums(value.store.data(value.file.entry))
        ): value.id
        for value in values
        if value and value.outline
    }


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def step_document(step: Step) -> dict[str, object]:
    """A step as it is stored in `changes`."""

    def named(address: Address | None) -> dict[str, str]:
        both = {"path": path_to_utf8(address.path), "entry": address.entry} if address else {}
        return {key: value for key, value in both.items() if value}

    edit = step.edit
    optional = {
        "renamed": named(step.target),
        "was": named(step.origin),
        "in": step.file_id,
        "mode": step.mode,
        "kind": step.kind,
        "size": step.size,
        "events": step.events,
        "edits": edit and [f"{edit.sum:032x}"],
        "hunks": edit and edit.hunks[: _HUNK_LIMIT if len(edit.hunks) <= _HUNK_LIMIT else 1],
    }
    present: dict[str, object] = {key: value for key, value in optional.items() if value}
    present |= {"was": None} if step.origin == NOWHERE else {}
    return {**named(step.address), "from": step.old, "to": step.new, **present}


def _stored_reason(document: Any) -> str:
    reason: str = _field(document, "reason", str)
    if not reason.strip():
        raise InvalidMarker("it gives no reason")
    return reason


def _require_typed_reason(reason: str) -> None:
    if PLACEHOLDER_REASON in reason or is_placeholder(reason):
        raise UnfinishedMarker(f"it still holds the placeholder {PLACEHOLDER_REASON}")
    if is_blank(reason):
        raise UnfinishedMarker("it gives no reason")


def _parse_approval(path: str, document: Any, reason: str) -> Approval:
    bound = _field(document, "bound", list | None) or []
    if not all(isinstance(pair, list) and [*map(type, pair)] == [str, str] for pair in bound):
        raise InvalidMarker("'bound' must hold pairs of strings")
    evidence, agent = _field(document, "evidence", dict | None), _text(document, "agent")
    pairs = tuple((old, new) for old, new in bound)
    requester = _text(document, "requester")
    return Approval("marker", path, reason, evidence, agent, pairs, requester=requester)


def _parse_step(change: Any, approval: Approval) -> Step:
    sums = [_SUM.fullmatch(text) for text in _texts(change, "edits")]
    if None in sums or change.get("kind") not in _KINDS:
        raise InvalidMarker("a change has malformed 'edits' or an unknown 'kind'")
    total = sum(int(found[1], 16) for found in sums if found) % MODULUS
    target, origin = (_field(change, key, dict | None) for key in ("renamed", "was"))
    return _parse_common_keys(change, approval)._replace(
        edit=Edit(total, _texts(change, "hunks")) if sums else None,
        target=_address(target) if target else None,
        origin=_address(origin) if origin else NOWHERE if "was" in change else None,
        file_id=_oid(change, "in"),
        kind=change.get("kind"),
    )


def _parse_file_edit(change: Any, approval: Approval) -> marker_v1.FileEdit:
    step = _parse_common_keys(change, approval)
    if _field(change, "cumulative", bool | None):
        step = step._replace(kind="cumulative")
    entries = {}
    for name, digests in (_field(change, "entries", dict | None) or {}).items():
        match digests:
            case [str() as old, str() | None as new]:
                entries[name] = old, new
            case _:
                raise InvalidMarker("'entries' must hold pairs of digests")
    return marker_v1.FileEdit(step, _texts(change, "edits"), entries)


def _parse_common_keys(change: Any, approval: Approval) -> Step:
    old, new = _oid(change, "from"), _oid(change, "to")
    if "to" not in change:
        raise InvalidMarker("'to' must be a blob id or null")
    mode, size = _text(change, "mode"), _field(change, "size", int | None)
    events = _texts(change, "events")
    return Step(_address(change), old, new, mode=mode, size=size, events=events, approval=approval)


def _address(document: Any) -> Address:
    try:
        path = path_from_utf8(_field(document, "path", str))
    except UnicodeError as error:
        raise InvalidMarker("'path' holds a character that no file's name can") from error
    if "\0" in path:
        raise InvalidMarker("'path' holds a NUL")
    return Address(path, _text(document, "entry") or "")


def _oid(document: Any, key: str) -> str | None:
    oid = _text(document, key)
    if oid is not None and not _OID.fullmatch(oid):
        raise InvalidMarker(f"'{key}' must be an object id or null")
    return oid


def _text(document: Any, key: str) -> str | None:
    text: str | None = _field(document, key, str | None)
    return text


def _texts(document: Any, key: str) -> tuple[str, ...]:
    texts = _field(document, key, list | None) or []
    if not all(isinstance(text, str) for text in texts):
        raise InvalidMarker(f"'{key}' must be a list of digests")
    return tuple(texts)


def _field(document: Any, key: str, kind: Any) -> Any:
    if not isinstance(document, dict):
        raise InvalidMarker(f"'{key}' must stand in an object")
    if not isinstance(document.get(key), kind):
        raise InvalidMarker(f"'{key}' is missing or of the wrong type")
    return document.get(key)
