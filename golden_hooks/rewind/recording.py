"""Record a failure as an incident. Everything is redacted before it is hashed or stored."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from golden_hooks.ledger.disk.writer import Transaction
from golden_hooks.ledger.format import names
from golden_hooks.ledger.format.values import utf8
from golden_hooks.rewind import surroundings
from golden_hooks.rewind.diagnostics import diagnose
from golden_hooks.rewind.incidents import Fields, Incident
from golden_hooks.rewind.memory import Memory
from golden_hooks.rewind.output import clean, fingerprint, normalized_error, snippet
from golden_hooks.rewind.passthrough import CommandOutcome
from golden_hooks.rewind.surroundings import from_root
from golden_hooks.secrets.redaction import Redactor


class Failure(NamedTuple):
    """A failure that is ready to store: its event's payload, and its full output."""

    payload: Fields
    evidence: str


class RecordedFailure(NamedTuple):
    incident: Incident
    relatives: list[Incident]
    """Earlier incidents of the same failure, with what was tried."""
    occurrences: int
    near_matches: list[Incident]
    """Recovered incidents that differ from it only in line numbers."""


def storable(text: str, redactor: Redactor) -> str:
    """Prepare output for storage: remove terminal escapes, and redact it."""
    return redactor.text(clean(utf8(text).decode()))


def observed_failure(words: Sequence[str], outcome: CommandOutcome, root: str, cwd: str) -> Failure:
    redactor = Redactor(words)
    words = [utf8(word).decode() for word in redactor.arguments(words)]
    stderr, stdout = storable(outcome.stderr, redactor), storable(outcome.stdout, redactor)
    error = normalized_error(stderr, stdout)
    setting = {
        "cwd": cwd,
        "folder": from_root(cwd, root),
        **surroundings.setting(cwd, root, words[0]),
    }
    payload = {
        "command": words[0],
        "args": words[1:],
        # Redacted again, because two words together can form a credential.
        "fullCommand": redactor.text(" ".join(words)),
        "durationMs": outcome.duration_ms,
        "exitCode": outcome.stored_code,
        "signal": outcome.signal,
        "fingerprint": fingerprint(words, outcome.stored_code, outcome.signal, error),
        "normalizedError": snippet(error),
        "diagnostic": diagnose(stderr, stdout),
    }
    return with_output(payload | redactor.value(setting), stderr, stdout)


def with_output(payload: dict[str, Any], stderr: str, stdout: str) -> Failure:
    snippets = {"stderrSnippet": snippet(stderr), "stdoutSnippet": snippet(stdout)}
    is_cut = list(snippets.values()) != [stderr, stdout]
    evidence = "\n".join(filter(None, (stderr, stdout)))
    return Failure(payload | snippets | {"isTruncated": is_cut}, evidence)


def record_failure(memory: Memory, failure: Failure) -> RecordedFailure:
    name = failure.payload["fingerprint"]
    with memory.writing() as pending:
        relatives = memory.relatives(name)
        incident = open_incident(pending, failure, relatives)
    found = memory.find(incident)
    return RecordedFailure(found, relatives, memory.count(name), memory.near_matches(found))


def open_incident(pending: Transaction, failure: Failure, relatives: Sequence[Incident]) -> str:
    """Append an incident and return its id. It is a regression if a relative was recovered."""
    recovered = next((relative.id for relative in relatives if relative.was_recovered), None)
    digest = pending.add_evidence(failure.evidence)
    links = {
        "evidenceHash": digest,
        "evidenceRef": names.evidence(digest),
        "regressionOf": recovered,
    }
    incident = pending.new_incident_id()
    kind = "regression.detected" if recovered else "failure.observed"
    pending.append(kind, incident, failure.payload | links)
    return incident
