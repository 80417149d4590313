"""The order of keys in a record that Rewind wrote as it appended.

Objects from a payload are sorted in the journal, and so in a replay. Rewind leaves them in the
order in which it made them. Guessing that order lets an audit compare bytes instead of parsing the
file. Only the order changes, so a wrong guess costs time and never a verdict.
"""

from __future__ import annotations

from typing import Any

from golden_hooks.ledger.format.values import Record


class _Order:
    """The keys of one kind of object, and the orders of the objects inside it."""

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
    ordered: Record = _RECORD.applied(record)
    return ordered
