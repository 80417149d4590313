"""The marker file: a reason, and the steps from one version of a file to the next."""

from __future__ import annotations

import json
import re
from codecs import BOM_UTF8
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

from golden_hooks import layout, strictjson
from golden_hooks.text import file_text

VERSION = 1
SIZE_LIMIT = 64 * 1024 * 1024
_OID = r"[0-9a-f]{40}|[0-9a-f]{64}"

EntryEdits = Mapping[str, tuple[str, str | None]]


class InvalidMarker(ValueError):
    """The file approves nothing; the message says why."""


class ApprovalSource(NamedTuple):
    """Who vouches for a step."""

    kind: Literal["marker", "trailer", "revert", "move"]
    source: str
    """The marker's path, a commit, or where the file was moved to."""
    reason: str
    evidence: Mapping[str, object] | None = None


class Step(NamedTuple):
    path: str
    old: str | None
    new: str | None
    edits: tuple[str, ...] = ()
    mode: str | None = None
    """The new mode, if the step changes it."""
    entries: EntryEdits = MappingProxyType({})
    """In a file of named snapshots, the digests of each one rewritten or removed."""
    size: int | None = None
    """For a journal, the length approved: more may be appended later."""
    cumulative: bool = False
    """It sums up earlier steps, from the merge base."""
    events: tuple[str, ...] = ()
    """For a journal, the digests of events that only seem to hold a secret."""
    approval: ApprovalSource = ApprovalSource("marker", "", "")


def marker_bytes(
    reason: str, steps: Sequence[Step], evidence: Mapping[str, object] | None, serial: int = 1
) -> bytes:
    document: dict[str, object] = {
        "version": VERSION,
        "reason": reason,
        "changes": [_step_document(step) for step in steps],
    }
    if evidence:
        document["evidence"] = evidence
    if serial > 1:
        document["serial"] = serial
    # A file name that is not UTF-8 holds surrogates, which become JSON escapes.
    text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    return text.encode("utf-8", "backslashreplace")


def marker_path(data: bytes, reason: str, date: str) -> str:
    import unicodedata

    plain = unicodedata.normalize("NFKD", reason).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall("[a-z0-9]+", plain))[:40].rstrip("-") or "update"
    return f"{layout.UPDATES}/{date}-{slug}-{_seal(data)}.json"


def is_marker_path(path: str) -> bool:
    return path.rpartition("/")[0] == layout.UPDATES and path.endswith(".json")


def parse_marker(path: str, data: bytes) -> list[Step]:
    if len(data) > SIZE_LIMIT:
        raise InvalidMarker("it is larger than 64 MiB")
    # An editor or a checkout may add a BOM or CRs without anyone editing the marker.
    plain = data.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")
    try:
        document = strictjson.loads(file_text(data))
    except strictjson.RepeatedKeyError as error:
        raise InvalidMarker(f"it has a {error}") from error
    except ValueError as error:
        raise InvalidMarker("it is not valid JSON") from error
    if not path.endswith((f"-{_seal(data)}.json", f"-{_seal(plain)}.json")):
        raise InvalidMarker("it was edited: its bytes do not match the digest in its name")
    if _field(document, "version", int) != VERSION:
        raise InvalidMarker(f"its format version, {document['version']}, is unknown")
    if not _field(document, "reason", str).strip():
        raise InvalidMarker("it gives no reason")
    evidence = _field(document, "evidence", dict | None)
    approval = ApprovalSource("marker", path, document["reason"], evidence)
    return [_parse_step(change, approval) for change in _field(document, "changes", list)]


def _seal(data: bytes) -> str:
    import hashlib

    return hashlib.sha256(data).hexdigest()[:8]


def _step_document(step: Step) -> dict[str, object]:
    optional = {
        "mode": step.mode,
        "entries": dict(step.entries),
        "events": step.events,
        "cumulative": step.cumulative,
    }
    return {
        "path": step.path,
        "from": step.old,
        "to": step.new,
        "edits": step.edits,
        **{key: value for key, value in optional.items() if value},
        **({} if step.size is None else {"size": step.size}),
    }


def _parse_step(change: Any, approval: ApprovalSource) -> Step:
    old, new = _field(change, "from", str | None), _field(change, "to", str | None)
    if "to" not in change or not all(oid is None or re.fullmatch(_OID, oid) for oid in (old, new)):
        raise InvalidMarker("'from' and 'to' must be blob ids or null")
    edits = _field(change, "edits", list | None) or []
    entries = _field(change, "entries", dict | None) or {}
    events = _field(change, "events", list | None) or []
    if not all(isinstance(digest, str) for digest in (*edits, *events)):
        raise InvalidMarker("'edits' and 'events' must be lists of digests")
    if not all(map(_is_entry_edit, entries.values())):
        raise InvalidMarker("'entries' must hold pairs of digests")
    return Step(
        path=_field(change, "path", str),
        old=old,
        new=new,
        edits=tuple(edits),
        mode=_field(change, "mode", str | None),
        entries={name: (pair[0], pair[1]) for name, pair in entries.items()},
        size=_field(change, "size", int | None),
        events=tuple(events),
        cumulative=bool(_field(change, "cumulative", bool | None)),
        approval=approval,
    )


def _is_entry_edit(pair: object) -> bool:
    match pair:
        case [str(), str() | None]:
            return True
    return False


def _field(document: Any, key: str, kind: Any) -> Any:
    if not isinstance(document, dict):
        raise InvalidMarker(f"'{key}' must stand in an object")
    if not isinstance(document.get(key), kind):
        raise InvalidMarker(f"'{key}' is missing or of the wrong type")
    return document.get(key)
