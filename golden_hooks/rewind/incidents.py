"""Incidents and their attempts, with each payload field coerced to its expected type."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from golden_hooks.ledger.format import replay
from golden_hooks.ledger.format.values import Event, Record, text, truthy
from golden_hooks.rewind.output import FINGERPRINT_LENGTH

_TERMINATED = 143
Fields = dict[str, Any]
AttemptStatus = Literal["VERIFIED", "FAILED", "EXTERNAL", "FAILED_ELSEWHERE", "CLAIMED", "PROPOSED"]
_UNTESTED: dict[str, AttemptStatus] = {"FAILED": "FAILED_ELSEWHERE", "FIXED": "CLAIMED"}


def string(value: object) -> str:
    """Coerce a JSON value to text; empty for a missing or falsy one."""
    return text(value) if truthy(value) else ""


def mapping(value: object) -> Fields:
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    return list(map(text, value)) if isinstance(value, list) else []


class VerificationRun(NamedTuple):
    """One run of an attempt's verify command. `fields` is its entry in the record."""

    fields: Fields
    passed: bool
    command: str
    environment: Fields
    git: Fields
    """The run's git state. Like `environment`, it falls back to the incident's."""

    @property
    def was_cut_short(self) -> bool:
        """Whether it was terminated, as at a timeout, and so might have passed given longer."""
        return bool(self.fields["exitCode"] == _TERMINATED)


class RecoveryAttempt(NamedTuple):
    """One attempt to fix an incident. `fields` is its entry in the record."""

    incident: str
    fields: Fields
    cause: str
    change: str
    verify_command: str
    runs: list[VerificationRun]
    folder: str
    """Where its command runs, relative to the project; the root if the event does not say."""

    @property
    def id(self) -> str:
        return text(self.fields["id"])

    @property
    def approach(self) -> tuple[str, str, str]:
        return self.cause, self.change, self.verify_command

    @property
    def summary(self) -> str:
        return self.change or self.cause or self.verify_command

    @property
    def standing(self) -> AttemptStatus:
        """The attempt's status. It is `VERIFIED` only if its command passed in this ledger."""
        if self.runs:
            return "VERIFIED" if self.runs[-1].passed else "FAILED"
        status = string(self.fields["status"])
        if status == "VERIFIED":
            return "EXTERNAL" if self.is_imported else "CLAIMED"
        return _UNTESTED.get(status, "PROPOSED")

    @property
    def has_failed(self) -> bool:
        return self.standing == "FAILED_ELSEWHERE" or not all(run.passed for run in self.runs)

    @property
    def is_imported(self) -> bool:
        return bool(self.fields["isExternal"]) or self.fields["externalVerification"] is not None

    @property
    def changed_files(self) -> list[str]:
        return strings(mapping(self.fields["observedChanges"]).get("files"))


class Incident(NamedTuple):
    """One occurrence of a failure, with the attempts to fix it."""

    record: Record
    id: str
    status: str
    fingerprint: str
    command_line: str
    environment: Fields
    git: Fields
    diagnostic: Fields
    attempts: list[RecoveryAttempt]
    folder: str
    """Where the command was called, relative to the project; empty if the event does not say."""
    passes_before: int = 0
    """How often the command had passed, on the same files, since it last failed."""

    @property
    def family(self) -> str:
        """The fingerprint's prefix. The incidents of one failure share it, and form a *family*."""
        return self.fingerprint[:FINGERPRINT_LENGTH]

    @property
    def is_recovered(self) -> bool:
        return self.status == "RECOVERED"

    @property
    def was_recovered(self) -> bool:
        """Whether any attempt passed, even if a merge put another branch's attempt after it."""
        return self.is_recovered or any(attempt.standing == "VERIFIED" for attempt in self.attempts)

    @property
    def runs(self) -> list[VerificationRun]:
        return [run for attempt in self.attempts for run in attempt.runs]

    def text(self, key: str) -> str:
        return string(self.record[key])

    def to_json(self) -> Record:
        attempts = [attempt.fields | {"standing": attempt.standing} for attempt in self.attempts]
        return self.record | {"recoveryAttempts": attempts}


def incident_of(events: Sequence[Event]) -> Incident:
    """Build an incident by replaying its events, starting with the one that created it."""
    record: Record = {}
    payloads: dict[int, Fields] = {}
    for event in events:
        advanced = replay.advance(record, event)
        record = advanced or record
        if advanced and event["type"] == replay.RUN:
            # A record omits a run's environment and git state, so keep the event's payload. The run
            # that the event added is the only one that has no payload yet.
            runs = (
                run
                for attempt in record["recoveryAttempts"]
                for run in attempt["verificationRuns"][-1:]
            )
            payloads[next(id(r) for r in runs if id(r) not in payloads)] = mapping(event["payload"])
    folder = string(mapping(events[0]["payload"]).get("folder"))
    passes = mapping(events[0]["payload"]).get("passesBefore")
    return Incident(
        replay.summarised(record),
        record["id"],
        record["status"],
        string(record["fingerprint"]),
        string(record["fullCommand"]),
        mapping(record["environment"]),
        mapping(record["git"]),
        mapping(record["diagnostic"]),
        [_attempt(record, fields, payloads, folder) for fields in record["recoveryAttempts"]],
        folder,
        passes if type(passes) is int and passes > 0 else 0,
    )


def _attempt(
    record: Record, fields: Fields, payloads: dict[int, Fields], folder: str
) -> RecoveryAttempt:
    cause, change, command = (string(fields[key]) for key in ("cause", "change", "verifyCmd"))
    runs = [_run(run, record | payloads[id(run)]) for run in fields["verificationRuns"]]
    return RecoveryAttempt(record["id"], fields, cause, change, command, runs, folder or ".")


def _run(fields: Fields, setting: Fields) -> VerificationRun:
    environment = mapping(setting["environment"]) | {
        "fingerprint": fields["environmentFingerprint"]
    }
    passed = fields["result"] == "PASSED"
    return VerificationRun(
        fields, passed, string(fields["command"]), environment, mapping(setting["git"])
    )
