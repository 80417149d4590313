"""Serialise record files, and compare a stored one with the replayed record."""

from __future__ import annotations

import re
from typing import Any

import orjson

from golden_hooks.ledger.format import parsing
from golden_hooks.ledger.format.canonical import canonical, stringify
from golden_hooks.ledger.format.values import Record

RECORD_LIMIT = 256 * 1024 * 1024
_NESTING = parsing.NESTING_LIMIT + 4  # A run is nested deeper in a record than in its event.
# Where orjson's layout may differ from JavaScript's: a float, or a key that is an array index.
_FLOAT_OR_INDEX = re.compile(rb' (?:-?\d+[.e][\d.e+-]+,?\n|"\d+":)')


def record_bytes(record: Record) -> bytes:
    """The record's file, as Rewind writes it."""
    return polished(draft(record))


def draft(record: Record) -> bytes:
    """Serialise quickly. The layout can differ from Rewind's, which `polished` corrects."""
    try:
        return orjson.dumps(record, option=orjson.OPT_INDENT_2 | orjson.OPT_STRICT_INTEGER)
    except orjson.JSONEncodeError:
        return stringify(record, indent=True).encode()


def polished(drafted: bytes) -> bytes:
    """Turn the result of `draft` into exactly the bytes that Rewind writes."""
    if not _FLOAT_OR_INDEX.search(drafted):
        return drafted
    return stringify(_parse(drafted), indent=True).encode()


def load_draft(drafted: bytes) -> Record:
    try:
        record: Record = orjson.loads(drafted)
    except orjson.JSONDecodeError:
        record = _parse(drafted)
    return record


def read_record(data: bytes) -> Record | None:
    """A stored record, if it has the shape that further events can be applied to."""
    try:
        record = _parse(data)
    except parsing.UnreadableError:
        return None
    attempts = record.get("recoveryAttempts") if isinstance(record, dict) else None
    usable = _are_objects(attempts) and all(
        "id" in attempt and _are_objects(attempt.get("verificationRuns"))
        for attempt in attempts or ()
    )
    return record if usable else None


def difference(stored: bytes, drafted: bytes) -> str | None:
    """Describe how a file differs from the replayed record; None if only in layout."""
    if stored == drafted or _differs_in_key_order_at_most(stored, drafted):
        return None
    try:
        found = _parse(stored)
    except parsing.UnreadableError as error:
        return str(error)
    if not isinstance(found, dict):
        return "is not a JSON object"
    wanted = _parse(drafted)
    found.setdefault("_projection", wanted["_projection"])
    for key in wanted | found:
        if key not in wanted or key not in found or canonical(found[key]) != canonical(wanted[key]):
            return f"differs from the journal in {parsing.key_name(key)}"
    return None


def _differs_in_key_order_at_most(stored: bytes, drafted: bytes) -> bool:
    try:
        found = orjson.loads(stored)
        # orjson drops a repeated key silently; writing the value back shows that.
        faithful = orjson.dumps(found, option=orjson.OPT_INDENT_2) == stored
        return faithful and _sorted(found) == _sorted(orjson.loads(drafted))
    except (orjson.JSONDecodeError, orjson.JSONEncodeError):
        return False


def _sorted(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)


def _parse(data: bytes) -> Any:
    return parsing.parse(data, nesting=_NESTING)


def _are_objects(items: object) -> bool:
    return isinstance(items, list) and all(isinstance(item, dict) for item in items)


class _Order:
    """The order of the keys in one kind of object, and in the objects inside it."""

    def __init__(self, keys: str = "", **inner: _Order) -> None:
        self._blank = dict.fromkeys(keys.split())
        self.inner = list(inner.items())

    def applied(self, value: Any) -> Any:
        """A reordered copy of an object, or of each object in a list. Unknown keys go last."""
        if not isinstance(value, dict):
            return list(map(self.applied, value)) if isinstance(value, list) else value
        ordered = self._blank | value
        if len(ordered) != len(value):
            ordered = {key: item for key, item in ordered.items() if key in value}
        for key, order in self.inner:
            if item := value.get(key):
                ordered[key] = order.applied(item)
        return ordered


_DIAGNOSTIC = _Order(
    "language runtime errorType errorCode message sourceFile line column stackFrames nestedCause "
    "confidence confidenceByField rawEvidenceSnippet",
    stackFrames=_Order("function file line column raw"),
    confidenceByField=_Order("language errorType errorCode location message"),
)
_DIAGNOSTIC.inner.append(("nestedCause", _DIAGNOSTIC))
_RECORD = _Order(
    diagnostic=_DIAGNOSTIC,
    git=_Order("isGit gitDir headCommit ref branch detached workingTreeState"),
    environment=_Order(
        "platform arch osRelease nodeVersion nodeMajor totalEnvVars envKeys envKeysHash "
        "safeValues fingerprint"
    ),
    recoveryAttempts=_Order(
        observedChanges=_Order("files count provenance"),
        externalVerification=_Order("runId exitCode durationMs verifiedAt outputHash result"),
    ),
)


def as_appended(record: Record) -> Record:
    """Order a record's keys as Rewind does when it appends an event.

    The journal sorts a payload's keys, so a replayed record has them sorted too, while Rewind's
    own file has them in the order of creation. Restoring that order lets an audit compare bytes
    instead of parsing the file. If the guess is wrong, the audit is only slower.
    """
    ordered: Record = _RECORD.applied(record)
    return ordered
