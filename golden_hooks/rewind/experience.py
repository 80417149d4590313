"""Summarise the attempts to fix one failure."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from golden_hooks.rewind.incidents import Attempt, Fields, Incident, Run, string
from golden_hooks.rewind.staleness import major_versions

_LISTED_CONFLICTS = 20
_RUNS_COMPARED = 200


class Experience(NamedTuple):
    """The approaches tried for a failure. Each list is newest first, without duplicates."""

    verified: list[Attempt]
    external: list[Attempt]
    failed: list[Attempt]


def experience(family: Sequence[Incident]) -> Experience:
    """Summarise the attempts in `family`, which is newest first."""
    attempts = [attempt for incident in family for attempt in reversed(incident.attempts)]
    return Experience(
        _distinct(attempt for attempt in attempts if attempt.standing == "VERIFIED"),
        _distinct(attempt for attempt in attempts if attempt.standing == "EXTERNAL"),
        _distinct(attempt for attempt in attempts if attempt.has_failed),
    )


def _distinct(attempts: Iterable[Attempt]) -> list[Attempt]:
    first: dict[tuple[str, ...], Attempt] = {}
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
    runs = [(it, run) for incident in family for it in incident.attempts for run in it.runs]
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


def approach_key(attempt: Attempt) -> str:
    """Identify an approach, ignoring case and spacing."""
    return " ".join(attempt.gist.lower().split())


def _conditions(run: Run) -> tuple[str, ...]:
    platform = string(run.environment.get("platform"))
    return run.command.strip().lower(), platform, *major_versions(run.environment).values()
