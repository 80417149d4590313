"""Derive incident records from events. The defaults and the key order are Rewind's."""

from __future__ import annotations

from typing import Any

from golden_hooks.ledger.format.canonical import sha
from golden_hooks.ledger.format.values import (
    Event,
    Record,
    is_number,
    joined,
    same,
    text,
    trim,
    units,
)

PROMOTION = "observation.promoted"
OPENING_TYPES = frozenset(("failure.observed", "regression.detected", PROMOTION))
PROPOSAL, FIX, RUN = "recovery.proposed", "recovery.fixed", "verification.run"
REPLAYED_TYPES = OPENING_TYPES | {PROPOSAL, FIX, RUN, "incident.resolved"}
NOTICE = "DERIVED AND REBUILDABLE. Authoritative source of truth is .rewind/journal.jsonl"

_CONTAINERS = (list, dict)
_Fields = dict[str, Any]


def advance(record: Record | None, event: Event) -> Record | None:
    """Apply an event to its incident's record, in place, and return it; None if it is ignored.

    The keys `recoveries` and `verification` are outdated until `summarised` is called.
    """
    kind, given = event["type"], given_fields(event)
    if kind in OPENING_TYPES:
        record = _opened(event, given)
    elif record is None or kind not in REPLAYED_TYPES:
        return None
    elif kind == PROPOSAL:
        record["status"] = "OPEN"
        record["recoveryAttempts"].append(_attempt(record, event, given))
    elif kind == "incident.resolved":
        record["status"] = "RESOLVED"
    elif (attempt := _target(record["recoveryAttempts"], given)) is None:
        return None
    elif kind == RUN:
        _add_run(record, attempt, event, given)
    else:
        changes = given.get("observedChanges", attempt.get("observedChanges"))
        attempt.update(status="FIXED", evidenceQuality="UNVERIFIED", observedChanges=changes)
    record["_projection"] = {
        "notice": NOTICE,
        "projectionSchemaVersion": 1,
        "derivedFromSequence": event["sequence"],
        "projectedAt": event["timestamp"],
    }
    return record


def summarised(record: Record) -> Record:
    """Bring `recoveries` and `verification` up to date."""
    attempts = record["recoveryAttempts"]
    record["recoveries"] = [
        {
            "timestamp": attempt.get("createdAt"),
            "cause": attempt.get("cause"),
            "change": attempt.get("change"),
            "verifyCmd": attempt.get("verifyCmd"),
        }
        for attempt in attempts
    ]
    runs = [run for attempt in attempts for run in attempt["verificationRuns"]]
    if len(runs) > 1:  # The sort key is slow, and most incidents have one run.
        runs = [max(runs, key=_start)]
    record["verification"] = _verification(runs[0]) if runs else None
    return record


def given_fields(event: Event) -> _Fields:
    """The payload without the values that JavaScript finds falsy, so `get(a, b)` is `a || b`."""
    payload = event["payload"]
    if not isinstance(payload, dict):
        return {}
    return {key: value for key, value in payload.items() if value or type(value) in _CONTAINERS}


def _opened(event: Event, given: _Fields) -> Record:
    get, time = given.get, event["timestamp"]
    args = given["args"] if isinstance(get("args"), list) else []
    regressed = event["type"] == "regression.detected"
    if "fullCommand" not in given:
        given["fullCommand"] = trim(f"{text(get('command', ''))} {joined(args, ' ')}")
    record = {
        "id": event["incidentId"],
        "fingerprint": get("fingerprint", ""),
        "command": get("command", ""),
        "args": args,
        "fullCommand": given["fullCommand"],
        "cwd": get("cwd", ""),
        "startTime": get("startTime", time),
        "endTime": get("endTime", time),
        "durationMs": get("durationMs", 0),
        "exitCode": _exit_code(event),
        "signal": get("signal"),
        "status": "REGRESSED" if regressed else "OBSERVED",
        "stdout": get("stdoutSnippet", get("stdout", "")),
        "stderr": get("stderrSnippet", get("stderr", "")),
        "normalizedError": get("normalizedError", ""),
        "evidenceHash": get("evidenceHash", ""),
        "evidenceRef": get("evidenceRef", ""),
        "diagnostic": get("diagnostic"),
        "isTruncated": "isTruncated" in given,
        "git": get("git", {"isGit": False}),
        "environment": get("environment", {}),
        "regressionOf": text(given["regressionOf"])
        if regressed and "regressionOf" in given
        else None,
        "recoveryAttempts": [],
    }
    if event["type"] == PROMOTION:
        record["promotedFromObservation"] = get("observationId")
    return record


def _attempt(record: Record, event: Event, given: _Fields) -> _Fields:
    get = given.get
    fixed = "isFixed" in given or get("status") == "FIXED"
    quality = "USER_REPORTED" if "change" in given and not fixed else "UNVERIFIED"
    return {
        "id": get("attemptId", len(record["recoveryAttempts"]) + 1),
        "createdAt": event["timestamp"],
        "cause": get("cause"),
        "causeProvenance": _provenance(given, "cause"),
        "change": get("change"),
        "changeProvenance": _provenance(given, "change"),
        "verifyCmd": get("verifyCmd"),
        "verifyCmdProvenance": _provenance(given, "verifyCmd"),
        "observedChanges": get("observedChanges"),
        "status": get("status", "FIXED" if fixed else "PROPOSED"),
        "isExternal": "isExternal" in given,
        "externalVerification": get("externalVerification"),
        "evidenceQuality": get("evidenceQuality", quality),
        "verificationRuns": [],
    }


def _provenance(given: _Fields, key: str) -> Any:
    return given.get(f"{key}Provenance", "USER_REPORTED") if key in given else None


def _target(attempts: list[_Fields], given: _Fields) -> _Fields | None:
    wanted = given.get("attemptId", attempts[-1]["id"] if attempts else None)
    for attempt in attempts:
        if attempt["id"] == wanted and same(attempt["id"], wanted):
            return attempt
    return None


def _add_run(record: Record, attempt: _Fields, event: Event, given: _Fields) -> None:
    get, exit_code = given.get, _exit_code(event)
    passed = same(exit_code, 0)
    environment = record.get("environment")
    fingerprint = environment.get("fingerprint") if isinstance(environment, dict) else None
    output = get("output", "")
    run = {
        "id": get("runId", len(attempt["verificationRuns"]) + 1),
        "startedAt": get("startedAt", event["timestamp"]),
        "completedAt": event["timestamp"],
        "command": get("command", attempt.get("verifyCmd") or ""),
        "exitCode": exit_code,
        "durationMs": get("durationMs", 0),
        "output": output,
        "outputHash": given["outputHash"] if "outputHash" in given else sha(text(output)),
        "environmentFingerprint": get("environmentFingerprint", fingerprint or ""),
        "result": "PASSED" if passed else "FAILED",
        "provenance": get("provenance", "DIRECTLY_VERIFIED"),
    }
    attempt["verificationRuns"].append(run)
    attempt["evidenceQuality"] = "DIRECT"
    attempt["status"] = "VERIFIED" if passed else "FAILED"
    if passed:
        attempt["isExternal"] = False
        record["status"] = "RECOVERED"


def _exit_code(event: Event) -> Any:
    payload = event["payload"]
    code = payload.get("exitCode") if isinstance(payload, dict) else None
    return 1 if code is None else code


def _start(run: _Fields) -> bytes:
    return units(text(run.get("startedAt")))


def _verification(run: _Fields) -> _Fields:
    get = run.get
    return {
        "verifiedAt": get("completedAt") if get("result") == "PASSED" else None,
        "lastAttemptAt": get("completedAt") if get("result") == "FAILED" else None,
        "command": get("command") or None,
        "exitCode": get("exitCode") if is_number(get("exitCode")) else None,
        "durationMs": get("durationMs") if is_number(get("durationMs")) else 0,
        "output": get("output", ""),
    }
