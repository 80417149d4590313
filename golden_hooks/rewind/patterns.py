"""Find what recurs in a ledger. A pattern counts observations, and never claims a cause."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from golden_hooks.common.text import counted
from golden_hooks.rewind.commands import words_of
from golden_hooks.rewind.experience import approach_key, major_versions
from golden_hooks.rewind.incidents import Fields, Incident, RecoveryAttempt, VerificationRun, string

RULES = {
    "RECURRING_FAILURE": "2 or more incidents have one fingerprint",
    "RECURRING_REGRESSION": "a failure came back after a verified fix",
    "LIKELY_FLAKY": "3 or more runs of one command, on one commit, in one folder and in one "
    "environment, had mixed outcomes with no change between them",
    "ENVIRONMENT_CORRELATED": "of 3 or more incidents, 75% or more were on one platform, and the "
    "ledger has seen at least two",
    "RUNTIME_CORRELATED": "of 3 or more incidents, 75% or more were on one major version, and the "
    "ledger has seen at least two",
    "COMMAND_CORRELATED": "2 or more incidents all came from one command",
    "REPEATED_FAILED_RECOVERY": "one approach failed its verification 2 or more times",
    "FREQUENTLY_VERIFIED_RECOVERY": "one approach passed its verification 2 or more times",
}
CAVEAT = "Patterns count what was observed together. None of them says why."
_LEAST_OBSERVATIONS = 3
_SKEW = 0.75


class Pattern(NamedTuple):
    kind: str
    summary: str
    evidence: Fields
    """Always has `incidentIds`."""


class FailurePatterns(NamedTuple):
    name: str
    """The fingerprint's prefix."""
    command_line: str
    patterns: list[Pattern]


class _Tally(NamedTuple):
    """One failure's counts, kept until the totals for the whole ledger are known."""

    family: FailurePatterns
    settings: dict[str, dict[str, list[str]]]
    """The incidents' ids by dimension and value, as in `settings["platform"]["linux"]`."""


def find_patterns(incidents: Iterable[Incident]) -> list[FailurePatterns]:
    """Find each failure's patterns; the failure with the most comes first.

    `incidents` must be in the order that `Memory.by_family` gives.
    """
    values_seen: dict[str, set[str]] = defaultdict(set)
    tallies = []
    for name, members in groupby(incidents, key=lambda incident: incident.family):
        family = list(members)[::-1]
        settings: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for incident in family:
            for dimension, value in _setting(incident.environment):
                settings[dimension][value].append(incident.id)
            for environment in (incident.environment, *(run.environment for run in incident.runs)):
                for dimension, value in _setting(environment):
                    values_seen[dimension].add(value)
        if name and (found := [*_recurrences(family), *_flakiness(family), *_approaches(family)]):
            tallies.append(_Tally(FailurePatterns(name, family[-1].command_line, found), settings))
    for tally in tallies:
        tally.family.patterns.extend(_correlations(tally.settings, values_seen))
    return sorted((tally.family for tally in tallies), key=lambda family: -len(family.patterns))


def _setting(environment: Fields) -> Iterator[tuple[str, str]]:
    known = {"platform": string(environment.get("platform")), **major_versions(environment)}
    return ((dimension, value) for dimension, value in known.items() if value)


def _recurrences(family: Sequence[Incident]) -> Iterator[Pattern]:
    ids = [incident.id for incident in family]
    if len(ids) > 1:
        yield Pattern("RECURRING_FAILURE", f"seen {len(ids)} times", {"incidentIds": ids})
    if returns := [incident.id for incident in family if incident.text("regressionOf")]:
        summary = f"came back {counted(len(returns), 'time')} after a verified fix"
        yield Pattern("RECURRING_REGRESSION", summary, {"incidentIds": returns})
    if len(ids) > 1 and len({incident.command_line for incident in family}) == 1:
        evidence = {"incidentIds": ids, "command": family[0].command_line}
        yield Pattern("COMMAND_CORRELATED", f"all {len(ids)} came from one command", evidence)


def _flakiness(family: Sequence[Incident]) -> Iterator[Pattern]:
    outcomes: dict[tuple[str, ...], list[tuple[str, int, int]]] = defaultdict(list)
    for incident in family:
        folder = incident.folder or "."
        own = _conditions(incident, incident.command_line, folder)
        outcomes[own].append((incident.id, incident.passes_before, 1))
        # A pass after a change shows a fix, and says nothing about the same code.
        unchanged = (one for one in incident.attempts if not (one.change or one.changed_files))
        for run in (run for one in unchanged for run in one.runs if not run.was_cut_short):
            # An incident stores its words without their quotes.
            command = " ".join(words_of(run.command))
            outcomes[_conditions(run, command, folder)].append(
                (incident.id, run.passed, not run.passed)
            )
    for conditions, results in outcomes.items():
        ids, passed, failed = zip(*results, strict=True)
        passes, runs = sum(passed), sum(passed) + sum(failed)
        if all(conditions) and runs >= _LEAST_OBSERVATIONS and 0 < passes < runs:
            summary = f"{passes} of {runs} runs passed on commit {conditions[0][:12]}"
            evidence: Fields = {"incidentIds": list(dict.fromkeys(ids)), "runs": runs}
            evidence |= zip(("commit", "command", "environment", "folder"), conditions, strict=True)
            yield Pattern("LIKELY_FLAKY", summary, evidence | {"passes": passes})


def _conditions(place: Incident | VerificationRun, command: str, folder: str) -> tuple[str, ...]:
    commit, machine = place.git.get("headCommit"), place.environment.get("fingerprint")
    return string(commit), command, string(machine), folder


def _approaches(family: Sequence[Incident]) -> Iterator[Pattern]:
    tried: dict[str, list[RecoveryAttempt]] = defaultdict(list)
    for incident in family:
        for attempt in incident.attempts:
            tried[approach_key(attempt)].append(attempt)
    for attempts in tried.values():
        for kind, passed, verb in (
            ("REPEATED_FAILED_RECOVERY", False, "failed"),
            ("FREQUENTLY_VERIFIED_RECOVERY", True, "passed"),
        ):
            ids = [
                attempt.incident
                for attempt in attempts
                for run in attempt.runs
                if run.passed == passed and not run.was_cut_short
            ]
            if len(ids) > 1:
                said = attempts[0].summary
                evidence = {"incidentIds": list(dict.fromkeys(ids)), "approach": said}
                yield Pattern(kind, f"{verb} {len(ids)} times: {said}", evidence)


def _correlations(
    settings: Mapping[str, Mapping[str, list[str]]], values_seen: Mapping[str, set[str]]
) -> Iterator[Pattern]:
    for dimension, seen in settings.items():
        value, ids = max(seen.items(), key=lambda item: len(item[1]))
        total = sum(map(len, seen.values()))
        is_skewed = total >= _LEAST_OBSERVATIONS and len(ids) >= _SKEW * total
        if is_skewed and len(values_seen[dimension]) > 1:
            kind = "ENVIRONMENT_CORRELATED" if dimension == "platform" else "RUNTIME_CORRELATED"
            counts = {name: len(seen.get(name, ())) for name in sorted(values_seen[dimension])}
            evidence = {"incidentIds": ids, "dimension": dimension, "counts": counts}
            yield Pattern(kind, f"{len(ids)} of {total} were on {dimension} {value}", evidence)
