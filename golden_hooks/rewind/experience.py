"""Summarise the attempts to fix one failure: what worked, what conflicts and what is stale."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from golden_hooks.rewind.incidents import (
    Fields,
    Incident,
    RecoveryAttempt,
    VerificationRun,
    string,
    strings,
)

_LISTED_CONFLICTS = 20
_RUNS_COMPARED = 200
_VERSION_KEYS = {"Node": "nodeVersion", "Python": "pythonVersion"}
_COMMONPLACE = ("PATH", "PORT", "NODE_ENV")


class Experience(NamedTuple):
    """The approaches tried for a failure. Each list is newest first, without duplicates."""

    verified: list[RecoveryAttempt]
    external: list[RecoveryAttempt]
    failed: list[RecoveryAttempt]


def experience(family: Sequence[Incident]) -> Experience:
    """Summarise the attempts in `family`, which is newest first."""
    attempts = [attempt for incident in family for attempt in reversed(incident.attempts)]
    proven = {approach_key(attempt) for attempt in attempts if attempt.standing == "VERIFIED"}

    def is_ruled_out(attempt: RecoveryAttempt) -> bool:
        is_slow = bool(attempt.runs) and all(
            run.was_cut_short or run.passed for run in attempt.runs
        )
        return attempt.has_failed and not (is_slow and approach_key(attempt) in proven)

    return Experience(
        _distinct(attempt for attempt in attempts if attempt.standing == "VERIFIED"),
        _distinct(attempt for attempt in attempts if attempt.standing == "EXTERNAL"),
        _distinct(filter(is_ruled_out, attempts)),
    )


def _distinct(attempts: Iterable[RecoveryAttempt]) -> list[RecoveryAttempt]:
    first: dict[tuple[str, ...], RecoveryAttempt] = {}
    for attempt in attempts:
        first.setdefault((*attempt.approach, attempt.folder), attempt)
    return list(first.values())


def contradictions(family: Sequence[Incident]) -> Fields:
    """Find approaches that both passed and failed. Different approaches never conflict."""
    found = sorted(_conflicts(family), key=lambda conflict: str(conflict["classification"]))
    classification = found[0]["classification"] if found else "CONSISTENT"
    summary = {
        "CONSISTENT": "no approach has both passed and failed",
        "CONTRADICTED": "one approach both passed and failed under the same conditions",
        "DIVERGENT_EVIDENCE": "one approach both passed and failed, under different conditions",
    }[classification]
    return {
        "hasConflicts": bool(found),
        "classification": classification,
        "summary": summary,
        "conflicts": found[:_LISTED_CONFLICTS],
    }


def _conflicts(family: Sequence[Incident]) -> Iterator[Fields]:
    runs = [
        (attempt, run)
        for incident in family
        for attempt in incident.attempts
        for run in attempt.runs
        if not run.was_cut_short
    ]
    passes = islice((item for item in runs if item[1].passed), _RUNS_COMPARED)
    failures = islice((item for item in runs if not item[1].passed), _RUNS_COMPARED)
    for (good, passed), (bad, failed) in product(passes, failures):
        if approach_key(good) == approach_key(bad):
            alike = _conditions(passed) == _conditions(failed) and all(_conditions(passed)[:2])
            alike = alike and good.folder == bad.folder
            yield {
                "classification": "CONTRADICTED" if alike else "DIVERGENT_EVIDENCE",
                "passed": {"incidentId": good.incident, "attemptId": good.fields["id"]},
                "failed": {"incidentId": bad.incident, "attemptId": bad.fields["id"]},
            }


def approach_key(attempt: RecoveryAttempt) -> str:
    """Identify an approach, ignoring case and spacing."""
    return " ".join(attempt.summary.lower().split())


def _conditions(run: VerificationRun) -> tuple[str, ...]:
    platform = string(run.environment.get("platform"))
    return run.command.strip().lower(), platform, *major_versions(run.environment).values()


def major_versions(environment: Fields) -> dict[str, str]:
    """Each runtime's major version; empty if unknown.

    Python's includes the minor number, because 3.12 removes features of 3.11.
    """
    node = re.match(r"v?(\d+)", string(environment.get("nodeVersion")))
    return {
        "Node": string(environment.get("nodeMajor")) or (node[1] if node else ""),
        "Python": ".".join(string(environment.get("pythonVersion")).split(".")[:2]),
    }


def staleness(incident: Incident, present: Fields) -> Fields:
    """Compare an incident's environment with the present one. New commits never count."""
    diffs = list(_differences(incident.environment, present))
    diffs += [_diff(name, "set", "unset", True) for name in _lost_variables(incident, present)]
    reasons = [describe_difference(diff) for diff in diffs if diff["isRelevant"]]
    level = "RELEVANT_CHANGE" if reasons else "MINOR_CHANGE" if diffs else "IDENTICAL"
    return {"isStale": bool(reasons), "level": level, "reasons": reasons, "diffs": diffs}


def describe_difference(diff: Fields) -> str:
    return f"{diff['field']} was {diff['recorded']} and is now {diff['current']}"


def _differences(recorded: Fields, present: Fields) -> Iterator[Fields]:
    for key in ("platform", "arch"):
        then, now = string(recorded.get(key)), string(present.get(key))
        if then and now and then != now:
            yield _diff(key, then, now, True)
    for runtime, key in _VERSION_KEYS.items():
        majors = [major_versions(side)[runtime] for side in (recorded, present)]
        then, now = string(recorded.get(key)), string(present.get(key))
        if all(majors) and majors[0] != majors[1]:
            yield _diff(runtime, then or majors[0], now, True)
        elif then and now and then != now:
            yield _diff(runtime, then, now, False)


def _lost_variables(incident: Incident, present: Fields) -> list[str]:
    """The environment variables that the latest fix names and that are no longer set."""
    last = incident.attempts[-1] if incident.attempts else None
    if last is None or not last.change:
        return []
    named = set(re.findall(r"\b[A-Z0-9_]{4,30}\b", f"{last.change} {last.cause}", re.ASCII))
    lost = set(strings(incident.environment.get("envKeys"))) - set(present["envKeys"])
    return sorted(named.intersection(lost).difference(_COMMONPLACE))


def _diff(field: str, recorded: str, current: str, is_relevant: bool) -> Fields:
    return {"field": field, "recorded": recorded, "current": current, "isRelevant": is_relevant}
