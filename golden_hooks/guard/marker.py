"""The marker file: a reason, and one line for each step. docs/markers.md has the format."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.sealed import SIZE_LIMIT as SIZE_LIMIT
from golden_hooks.common.sealed import Unreadable, encoded, load, seal_of, slug
from golden_hooks.common.text import path_from_utf8, path_to_utf8
from golden_hooks.guard.model import Address, ApprovalSource, Imprint, Step

VERSION = 2
_OID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_IMPRINT = re.compile(r"([0-9a-f]{32})(?::([0-9a-f]{8}))?")
_KINDS = (None, "cumulative", "replacement", "resolution")
_VERSION_1_KEYS = "version reason changes evidence serial"
_VERSION_1_STEP_KEYS = "path from to edits mode entries events cumulative size"


class InvalidMarker(ValueError):
    """The file approves nothing; the message says why."""


class NewerMarker(InvalidMarker):
    """A later version of golden-hooks wrote it."""


class Marker(NamedTuple):
    seal: str
    """A digest of the parsed content, which is the marker's identity and ends its file's name."""
    after: str | None
    """A commit that is older than the marker, so that no search for it need go further back."""
    approval: ApprovalSource
    steps: list[Step]


def marker_file(
    approval: ApprovalSource, steps: Sequence[Step], after: str | None, prefix: str, serial: int = 1
) -> tuple[str, bytes]:
    """The path and the bytes of a new marker."""
    facts = {
        "version": VERSION,
        "after": after,
        "serial": serial if serial > 1 else None,
        "agent": approval.agent,
        "bound": approval.bound,
        "evidence": approval.evidence,
    }
    head = _json({key: value for key, value in facts.items() if value})[1:-1]
    rows = ",\n".join(f"    {_json(_step_document(step))}" for step in steps)
    reason = _json(path_to_utf8(approval.reason))
    text = f'{{\n  "reason": {reason},\n  {head},\n  "changes": [\n{rows}\n  ]\n}}\n'
    data = encoded(text)
    name = f"{prefix}-{slug(approval.reason)}-{seal_of(json.loads(data))}.json"
    return f"{layout.UPDATES}/{name}", data


def is_marker_path(path: str) -> bool:
    return path.rpartition("/")[0] == layout.UPDATES and path.endswith(".json")


def parse_marker(path: str, data: bytes) -> Marker:
    try:
        document = load(data)
    except Unreadable as error:
        raise InvalidMarker(str(error)) from error
    version = _field(document, "version", int)
    if version > VERSION:
        raise NewerMarker(f"its format version, {version}, is newer than this golden-hooks")
    if version < 1:
        raise InvalidMarker(f"its format version, {version}, is unknown")
    changes = _field(document, "changes", list)
    approval = _parse_approval(path, document)
    parse = _parse_step if version == VERSION else _parse_version_1_steps
    steps = [step._replace(approval=approval) for change in changes for step in parse(change)]
    seal = seal_of(document) if version == VERSION else _version_1_seal(document)
    # Version 1 sealed its bytes, so whatever wrote it was free to lay them out otherwise.
    seals = (seal, _digest(data), _digest(data.replace(b"\r\n", b"\n"))) if version == 1 else [seal]
    if not path.endswith(tuple(f"-{it}.json" for it in seals)):
        raise InvalidMarker("it was edited: its content does not match the digest in its name")
    return Marker(seal, _oid(document, "after") if version == VERSION else None, approval, steps)


def _json(value: object, **layout: Any) -> str:
    return json.dumps(value, ensure_ascii=False, **layout)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:8]


def _version_1_seal(document: dict[str, Any]) -> str:
    """The digest of the bytes that version 1 wrote for this content."""

    def ordered(found: dict[str, Any], keys: str) -> dict[str, Any]:
        return {key: found[key] for key in keys.split() if key in found} | found

    changes = [ordered(change, _VERSION_1_STEP_KEYS) for change in document["changes"]]
    written = ordered(document, _VERSION_1_KEYS) | {"changes": changes}
    return _digest(encoded(_json(written, indent=2) + "\n"))


def _step_document(step: Step) -> dict[str, object]:
    def named(address: Address | None) -> dict[str, str]:
        both = {"path": path_to_utf8(address.path), "entry": address.entry} if address else {}
        return {key: value for key, value in both.items() if value}

    optional = {
        "renamed": named(step.target),
        "was": named(step.origin),
        "mode": step.mode,
        "kind": step.kind,
        "size": step.size,
        "events": step.events,
        "edits": [f"{w:032x}:{trace:08x}" if trace else f"{w:032x}" for w, trace in step.imprints],
    }
    present = {key: value for key, value in optional.items() if value}
    return {**named(step.address), "from": step.old, "to": step.new, **present}


def _parse_approval(path: str, document: Any) -> ApprovalSource:
    if not _field(document, "reason", str).strip():
        raise InvalidMarker("it gives no reason")
    bound = _field(document, "bound", list | None) or []
    if not all(isinstance(pair, list) and [*map(type, pair)] == [str, str] for pair in bound):
        raise InvalidMarker("'bound' must hold pairs of strings")
    evidence, agent = _field(document, "evidence", dict | None), _text(document, "agent")
    pairs = tuple((old, new) for old, new in bound)
    return ApprovalSource("marker", path, document["reason"], evidence, agent, pairs)


def _parse_step(change: Any) -> Iterator[Step]:
    imprints = [_IMPRINT.fullmatch(text) for text in _texts(change, "edits")]
    if None in imprints or change.get("kind") not in _KINDS:
        raise InvalidMarker("a change has malformed 'edits' or an unknown 'kind'")
    target, origin = (_field(change, key, dict | None) for key in ("renamed", "was"))
    yield _common_step(change)._replace(
        imprints=tuple(Imprint(int(m[1], 16), int(m[2] or "0", 16)) for m in imprints if m),
        target=_address(target) if target else None,
        origin=_address(origin) if origin else None,
        kind=change.get("kind"),
    )


def _parse_version_1_steps(change: Any) -> Iterator[Step]:
    """The step of the whole file, then one for each entry that it lists."""
    whole = _common_step(change)._replace(
        hunks=_texts(change, "edits"),
        kind="cumulative" if _field(change, "cumulative", bool | None) else None,
    )
    yield whole
    for name, digests in (_field(change, "entries", dict | None) or {}).items():
        match digests:
            case [str() as old, str() | None as new]:
                if name:  # The empty name stood for the header.
                    yield Step(Address(whole.address.path, name), old, new, hunks=())
            case _:
                raise InvalidMarker("'entries' must hold pairs of digests")


def _common_step(change: Any) -> Step:
    old, new = _oid(change, "from"), _oid(change, "to")
    if "to" not in change:
        raise InvalidMarker("'to' must be a blob id or null")
    size, events = _field(change, "size", int | None), _texts(change, "events")
    return Step(_address(change), old, new, mode=_text(change, "mode"), size=size, events=events)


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
