"""Build a bundle. Every string in it is redacted, and stripped of paths."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from golden_hooks.ledger.format.canonical import sha, stringify
from golden_hooks.ledger.format.events import now
from golden_hooks.rewind.bundles import ENVIRONMENT_KEYS, FORMAT
from golden_hooks.rewind.commands import WORKSPACE, redact_command
from golden_hooks.rewind.incidents import Fields, Incident, RecoveryAttempt
from golden_hooks.rewind.surroundings import recorded_folder
from golden_hooks.secrets.redaction import Redactor

_INCIDENT_KEYS = (
    "fingerprint", "command", "args", "fullCommand", "normalizedError", "exitCode", "durationMs",
    "startTime", "endTime", "stderr",
)  # fmt: skip
_DIAGNOSTIC_KEYS = (
    "language", "runtime", "errorType", "errorCode", "message", "sourceFile", "line", "column",
    "confidence",
)  # fmt: skip
_FRAME_KEYS = ("function", "file", "line", "column", "raw")
# A fix that was imported but not verified here is not exported as verified.
_STATUSES = {
    "VERIFIED": "VERIFIED",
    "FAILED": "FAILED",
    "FAILED_ELSEWHERE": "FAILED",
    "CLAIMED": "FIXED",
}
_SEPARATOR = r"(?:/|\\{1,2})"
_NAME = r"""[^\s/\\'"():,;<>]+"""
_HOMES = (
    rf"(?i:[a-z]:{_SEPARATOR}Users){_SEPARATOR}{_NAME}(?:(?: {_NAME}){{1,2}}(?=\\))?",
    rf"(?:/var|/mnt/[a-z])?/(?:home|Users)/{_NAME}",
    "/root",
)


def bundle_of(
    incidents: Iterable[Incident], root: str, version: str, *, unverified: bool
) -> Fields:
    """Build a bundle from `incidents`, newest first; only verified ones unless `unverified`."""
    chosen = (
        incident
        for incident in incidents
        if unverified or any(attempt.standing == "VERIFIED" for attempt in incident.attempts)
    )
    entries = [shared_form(incident, root) for incident in chosen][::-1]
    attempts = (attempt for entry in entries for attempt in entry["recoveryAttempts"])
    return {
        "$schema": "https://rewind.dev/schemas/v1/shared-recovery.json",
        "format": FORMAT,
        "schemaVersion": 1,
        "producerVersion": version,
        "exportedAt": now(),
        "generator": "rewind export-shared",
        "bundleFingerprint": sha(stringify(entries)),
        "metadata": {
            "totalIncidents": len(entries),
            "totalVerifiedRecoveries": sum(attempt["status"] == "VERIFIED" for attempt in attempts),
            "description": "Failures and what was tried against them",
            "includedUnverified": unverified,
        },
        "incidents": entries,
    }


def shared_form(incident: Incident, root: str) -> Fields:
    """An incident as a bundle holds it."""
    environment = _picked(incident.environment, ENVIRONMENT_KEYS)
    if python := incident.environment.get("pythonVersion"):
        environment["pythonVersion"] = python
    entry = {
        "originalIncidentId": incident.id,
        **_picked(incident.record, _INCIDENT_KEYS),
        "diagnostic": _diagnostic(incident.diagnostic),
        "environment": environment,
        "git": {"isGit": bool(incident.git.get("isGit")), "branch": incident.git.get("branch")},
    }
    if (folder := shared_folder(incident, root)) != ".":
        entry["folder"] = folder
    redactor = Redactor(incident.text("fullCommand"))
    attempts = [_attempt(attempt, redactor) for attempt in incident.attempts]
    entry = redactor.value(entry) | {"recoveryAttempts": attempts}
    # A teammate's incident holds paths of their own clone, so strip that clone's root too.
    cwd = incident.text("cwd")
    if cwd.replace("\\", "/").endswith(f"/{folder}"):
        cwd = cwd[: -len(folder) - 1]
    folders = (root, os.path.realpath(root), *([] if cwd.startswith(root + os.sep) else [cwd]))
    return dict(PathStripper(folders).strip(entry))


def shared_folder(incident: Incident, root: str) -> str:
    """The incident's folder as a bundle gives it: `..` for any folder outside the project."""
    folder = recorded_folder(incident, root)
    if folder.split("/")[0] not in ("", ".."):
        return folder
    # Without `folder`, this is probably the project's root on another machine.
    return ".." if incident.folder else "."


def _diagnostic(found: Fields) -> Fields | None:
    listed = found.get("stackFrames")
    frames = (
        [frame for frame in listed if isinstance(frame, dict)] if isinstance(listed, list) else []
    )
    shared = _picked(found, _DIAGNOSTIC_KEYS) | {
        "message": found.get("message") or "",
        "stackFrames": [_picked(frame, _FRAME_KEYS) | {"callee": None} for frame in frames],
    }
    return shared if found else None


def _attempt(attempt: RecoveryAttempt, redactor: Redactor) -> Fields:
    fields = attempt.fields
    shared = {"attemptId": fields["id"], "createdAt": fields["createdAt"]}
    for key in ("cause", "change", "verifyCmd"):
        shared[key] = fields[key]
        shared[f"{key}Provenance"] = fields[f"{key}Provenance"] or "USER_REPORTED"
    shared |= {
        "status": _STATUSES.get(attempt.standing, "PROPOSED"),
        "evidenceQuality": fields["evidenceQuality"],
        "verificationEvidence": _evidence(attempt),
    }
    return {**redactor.value(shared), "verifyCmd": redact_command(attempt.verify_command) or None}


def _evidence(attempt: RecoveryAttempt) -> Fields | None:
    if not attempt.runs:
        return None
    run = next((run for run in attempt.runs if run.passed), attempt.runs[-1]).fields
    return {
        "runId": run["id"],
        **_picked(run, ("exitCode", "durationMs")),
        "verifiedAt": run["completedAt"],
        **_picked(run, ("outputHash", "result")),
    }


def _picked(fields: Fields, keys: Iterable[str]) -> Fields:
    return {key: fields.get(key) for key in keys}


class PathStripper:
    """Replaces the given folders, and anybody's home folder, by a placeholder."""

    def __init__(self, folders: Iterable[str]) -> None:
        own = {*folders, os.path.expanduser("~")}
        spellings = own | {quote(folder, safe="/:", errors="replace") for folder in own}
        absolute = (path for path in spellings if re.match(r"(?:[A-Za-z]:)?[/\\]+[^/\\]", path))
        known = map(_pattern, sorted(absolute, key=len, reverse=True))
        # Match whole path components only, but allow a compiler flag such as -I in front.
        start, end = r"(?:(?<![\w.-])|(?<=-[A-Z]))", r"(?![\w-]|\.\w)"
        self._pattern = re.compile(f"{start}(?:{'|'.join((*known, *_HOMES))}){end}")

    def strip(self, value: Any) -> Any:
        """Copy a JSON value, with the folders replaced in every string."""
        if isinstance(value, str):
            return self._pattern.sub(WORKSPACE, value)
        if isinstance(value, list):
            return list(map(self.strip, value))
        if isinstance(value, dict):
            return {key: self.strip(item) for key, item in value.items()}
        return value


def _pattern(folder: str) -> str:
    first, *names = re.split(r"[/\\]+", folder.rstrip("/\\"))
    # Rewind drops the first slash from the path of a `file://` frame.
    opening = re.escape(first) + _SEPARATOR
    if not first and len(names) > 1:
        opening = f"(?:{opening}|(?<!/))"
    return opening + _SEPARATOR.join(map(re.escape, names))
