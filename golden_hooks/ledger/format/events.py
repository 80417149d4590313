"""Build an event with its hashes (*seal* it), write it as a journal line, and parse it back."""

from __future__ import annotations

import hashlib
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from golden_hooks.ledger.format import parsing
from golden_hooks.ledger.format.canonical import canonical_bytes, sha
from golden_hooks.ledger.format.parsing import UnreadableError
from golden_hooks.ledger.format.values import Event, truthy

VERSIONS = {"journalFormatVersion": 1, "eventSchemaVersion": 1}
HASHED = (*VERSIONS, "sequence", "eventId", "timestamp", "type", "incidentId", "payload")
_KEYS = frozenset((*HASHED, "eventHash", "prevHash", "chainHash"))
_TEXT_KEYS = ("eventId", "type", "incidentId", "prevHash", "eventHash", "chainHash")
# The envelope of a canonical line, on either side of its payload.
_OPENING = re.compile(
    rb'\{"chainHash":"([^"]{64})","eventHash":"[^"]{64}",("eventId":"([\w-]+)"),'
    rb'"eventSchemaVersion":1,"incidentId":"[\w-]+","journalFormatVersion":1,"payload":'
)
_CLOSING = re.compile(
    rb'(,"prevHash":"[^"]{64}"),"sequence":[1-9]\d*,"timestamp":"[^"]*","type":"[^"]+"\}'
)


class Head(NamedTuple):
    """The last event of a journal; by default, of an empty one."""

    sequence: int = 0
    event_id: str | None = None
    chain_hash: str = "0" * 64

    @classmethod
    def of(cls, event: Event) -> Head:
        return cls(event["sequence"], event["eventId"], event["chainHash"])


def now() -> str:
    """The present time, as JavaScript's `toISOString` writes it."""
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def seal(
    head: Head,
    kind: str,
    incident: str,
    payload: Mapping[str, Any],
    *,
    event_id: str | None = None,
    timestamp: str | None = None,
) -> Event:
    """A new event that follows `head`."""
    content = {
        "eventId": event_id or f"evt_{uuid.uuid4().hex}",
        "timestamp": timestamp or now(),
        "type": kind,
        "incidentId": incident,
        "payload": payload,
    }
    return reseal(head, content)


def reseal(head: Head, event: Event) -> Event:
    """Renumber and rehash an event to follow `head`, keeping its content, id and timestamp."""
    sealed = VERSIONS | event | {"sequence": head.sequence + 1, "prevHash": head.chain_hash}
    sealed["eventHash"] = digest = event_hash(sealed)
    sealed["chainHash"] = chain_hash(head.chain_hash, digest)
    return sealed


def encode(event: Event) -> bytes:
    """The event's line in a journal, with its newline."""
    return canonical_bytes(event) + b"\n"


def event_hash(event: Event) -> str:
    return sha(canonical_bytes({key: event.get(key, 1) for key in HASHED}))


def chain_hash(previous: str, own: str) -> str:
    return sha(f"{previous}:{own}")


def decode(line: bytes) -> tuple[Event, str] | None:
    """A line's event and the hash computed from its content; None for a blank line."""
    if len(line) > parsing.SIZE_LIMIT:
        raise UnreadableError(f"is longer than the limit of {parsing.SIZE_LIMIT >> 20} MiB")
    return decode_quickly(line.rstrip(b"\r\n")) or decode_exactly(line)


def decode_quickly(line: bytes) -> tuple[Event, str] | None:
    """Decode a canonical line without serialising it again; None for any other line.

    Such a line, minus its three hash keys, is exactly the text that is hashed.
    """
    opening = _OPENING.match(line)
    closing = opening and _CLOSING.fullmatch(line, line.rfind(b',"prevHash":'))
    if not opening or not closing:
        return None
    event = parsing.parse_if_canonical(line)
    if event is None or len(event) != len(_KEYS):
        return None
    hashed = b"{" + line[opening.start(2) : closing.start()] + line[closing.end(1) :]
    return event, hashlib.sha256(hashed).hexdigest()


def decode_exactly(line: bytes) -> tuple[Event, str] | None:
    if parsing.is_blank(line):
        return None
    event = parsing.parse(line)
    if complaint := _schema_complaint(event):
        raise UnreadableError(complaint, "SCHEMA_VIOLATION")
    for key in ("timestamp", "payload"):
        if key not in event:
            reason = f'lacks the key "{key}"'
            raise UnreadableError(reason, "CANONICALIZATION_FAILURE", event["incidentId"])
    return event, event_hash(event)


def readable_events(lines: Iterable[bytes]) -> Iterator[tuple[int, Event]]:
    """The line number and event of each line that holds one. Nothing is verified."""
    for number, line in enumerate(lines, 1):
        try:
            if decoded := decode(line):
                yield number, decoded[0]
        except UnreadableError:
            continue


def skim(line: bytes) -> tuple[str, str] | None:
    """Read a line's event id and chain hash, if possible without parsing it. Nothing is checked."""
    if (opening := _OPENING.match(line)) and line.endswith((b'"}\n', b'"}\r\n')):
        return opening[3].decode(), opening[1].decode("utf-8", "replace")
    found = next(readable_events([line]), None)
    return found and (found[1]["eventId"], found[1]["chainHash"])


def _schema_complaint(event: object) -> str | None:
    if not isinstance(event, dict):
        return "is not a JSON object"
    if extra := event.keys() - _KEYS:
        return f"has {parsing.key_name(min(extra))}, which no hash covers"
    for key in _TEXT_KEYS:
        if not (isinstance(event.get(key), str) and event[key]):
            return f'has no text for "{key}"'
    if type(event.get("sequence")) is not int or event["sequence"] < 1:
        return 'has no number from 1 up for "sequence"'
    # Rewind hashes any falsy version as 1, so such an edit would not show in the hash.
    return next((f'has no "{key}"' for key in VERSIONS if not truthy(event.get(key, 1))), None)
