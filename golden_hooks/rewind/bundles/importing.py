"""Read a bundle, and add its incidents to a ledger as external evidence.

Anybody may have written a bundle, so the type of every field is checked before anything is added.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import NoneType
from typing import Any, NamedTuple

from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.text import file_text
from golden_hooks.ledger.format import parsing, replay
from golden_hooks.ledger.format.canonical import sha, stringify
from golden_hooks.ledger.format.values import is_number
from golden_hooks.rewind.attempts import proposal
from golden_hooks.rewind.bundles import ENVIRONMENT_KEYS, FORMAT, INCIDENT_LIMIT, SIZE_LIMIT
from golden_hooks.rewind.bundles.exporting import shared_folder, shared_form
from golden_hooks.rewind.incidents import Fields, string, strings
from golden_hooks.rewind.memory import Memory
from golden_hooks.rewind.output import FINGERPRINT_LENGTH, snippet
from golden_hooks.rewind.recording import Failure, open_incident, storable, with_output
from golden_hooks.secrets.redaction import Redactor

ATTEMPT_LIMIT = 1000
NESTING_LIMIT = 32
_Kinds = Mapping[str, tuple[type, ...]]
_INCIDENT: _Kinds = {
    **dict.fromkeys(("fingerprint", "command", "fullCommand", "normalizedError", "stderr"), (str,)),
    **dict.fromkeys(("diagnostic", "environment", "git"), (dict,)),
    "folder": (str,),
    **dict.fromkeys(("args", "recoveryAttempts"), (list,)),
    **dict.fromkeys(("exitCode", "durationMs"), (int, float)),
}
_ATTEMPT: _Kinds = {
    **dict.fromkeys(("cause", "change", "verifyCmd", "status"), (str,)),
    "verificationEvidence": (dict,),
}
_KIND_NAMES = {str: "text", dict: "an object", list: "a list", int: "a number"}
_Approach = tuple[str, ...]


class BundleError(GoldenHooksError):
    code = "ERR_INVALID_BUNDLE"

    def __init__(self, name: str, cause: str, fix: str = "") -> None:
        super().__init__(f"{name} {cause}", fix or "ask for a new one from rewind export-shared")


class BundledIncident(NamedTuple):
    failure: Failure
    attempts: list[Fields]


class Bundle(NamedTuple):
    incidents: list[BundledIncident]
    is_edited: bool
    """Its incidents do not match the fingerprint that it states."""


def read_bundle(data: bytes, name: str) -> Bundle:
    if len(data) > SIZE_LIMIT:
        raise BundleError(name, f"is larger than the limit of {SIZE_LIMIT >> 20} MiB")
    data = file_text(data, "replace").encode()
    try:
        top = parsing.parse(data, nesting=NESTING_LIMIT)
    except parsing.UnreadableError as error:
        raise BundleError(name, str(error)) from error
    if not isinstance(top, dict) or top.get("format") != FORMAT:
        raise BundleError(name, "is not a Rewind bundle")
    if not is_number(top.get("schemaVersion")):
        raise BundleError(name, "has no schemaVersion")
    if top["schemaVersion"] > 1:
        raise BundleError(name, "has a schemaVersion above 1", "upgrade golden-hooks")
    if not isinstance(entries := top.get("incidents"), list):
        raise BundleError(name, "has no list of incidents")
    if len(entries) > INCIDENT_LIMIT:
        raise BundleError(name, f"has more than the limit of {INCIDENT_LIMIT:,} incidents")
    redactor = Redactor()
    incidents = [
        _incident(entry, f"{name}: incident {at}", redactor) for at, entry in enumerate(entries, 1)
    ]
    return Bundle(incidents, top.get("bundleFingerprint") != sha(stringify(entries)))


def _typed(value: Any, kinds: _Kinds, place: str) -> Fields:
    """Pick the keys of `kinds` from an object, and check their types. Null is always allowed."""
    if not isinstance(value, dict):
        raise BundleError(place, "is not an object")
    for key, allowed in kinds.items():
        if type(value.get(key)) not in (*allowed, NoneType):
            raise BundleError(place, f'has a "{key}" that is not {_KIND_NAMES[allowed[0]]}')
    return {key: value.get(key) for key in kinds}


def _incident(value: Any, place: str, redactor: Redactor) -> BundledIncident:
    entry = _typed(value, _INCIDENT, place)
    attempts = entry.pop("recoveryAttempts") or []
    if len(attempts) > ATTEMPT_LIMIT:
        raise BundleError(place, f"has more than the limit of {ATTEMPT_LIMIT:,} attempts")
    stderr, environment, git = (entry.pop(key) for key in ("stderr", "environment", "git"))
    keys = (*ENVIRONMENT_KEYS, "pythonVersion")
    payload = entry | {
        "folder": entry["folder"] or ".",
        "args": strings(entry["args"]),
        "normalizedError": snippet(storable(string(entry["normalizedError"]), redactor)),
        "signal": None,
        "environment": {key: item for key, item in (environment or {}).items() if key in keys},
        "git": {key: item for key, item in (git or {}).items() if key in ("isGit", "branch")},
    }
    failure = with_output(redactor.value(payload), storable(string(stderr), redactor), "")
    return BundledIncident(
        failure,
        [
            _attempt(attempt, f"{place}, attempt {n}", redactor)
            for n, attempt in enumerate(attempts, 1)
        ],
    )


def _attempt(value: Any, place: str, redactor: Redactor) -> Fields:
    entry = _typed(value, _ATTEMPT, place)
    status = entry["status"] if entry["status"] in ("VERIFIED", "FAILED", "FIXED") else "PROPOSED"
    return proposal(*(string(entry[key]) for key in ("cause", "change", "verifyCmd"))) | {
        "status": status,
        "isExternal": status == "VERIFIED",
        "evidenceQuality": "SUPPORTED" if status == "VERIFIED" else "UNVERIFIED",
        "externalVerification": redactor.value(entry["verificationEvidence"]),
    }


def import_incidents(
    memory: Memory, offered: Sequence[BundledIncident], *, again: bool
) -> list[str]:
    """Append the incidents, and return their new ids.

    An incident is skipped if the ledger has the same failure in the same folder, with all of its
    approaches, unless `again` is set.
    """
    named = [shared for shared in offered if shared.failure.payload["fingerprint"]]
    if not named:
        return []
    imported = []
    known: dict[str, dict[str, set[_Approach]]] = {}
    with memory.writing() as pending:
        for failure, attempts in named:
            family = failure.payload["fingerprint"][:FINGERPRINT_LENGTH]
            if family not in known:
                known[family] = _local_approaches(memory, family)
            folder = failure.payload["folder"]
            seen, approaches = known[family].get(folder), set(map(_approach, attempts))
            if seen is not None and approaches <= seen and not again:
                continue
            known[family][folder] = approaches | (seen or set())
            placed = failure._replace(payload=failure.payload | {"cwd": memory.root})
            incident = open_incident(pending, placed, memory.relatives(family))
            for number, attempt in enumerate(attempts, 1):
                pending.append(replay.PROPOSAL, incident, attempt | {"attemptId": number})
            imported.append(incident)
    return imported


def _local_approaches(memory: Memory, family: str) -> dict[str, set[_Approach]]:
    """The approaches in each folder that had this failure, both as stored and as exported."""
    by_folder: dict[str, set[_Approach]] = {}
    for incident in memory.family(family):
        found = by_folder.setdefault(shared_folder(incident, memory.root), set())
        if incident.attempts:
            found.update(_approach(attempt.fields) for attempt in incident.attempts)
            found.update(map(_approach, shared_form(incident, memory.root)["recoveryAttempts"]))
    return by_folder


def _approach(attempt: Fields) -> _Approach:
    return tuple(string(attempt[key]).strip() for key in ("cause", "change", "verifyCmd"))
