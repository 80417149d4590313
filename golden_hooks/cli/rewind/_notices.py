"""Record a failure, and print on stderr what is known about it."""

from __future__ import annotations

from collections.abc import Iterator

from golden_hooks.cli.console import complain
from golden_hooks.cli.progress import shown_progress
from golden_hooks.cli.rewind._console import approach, brief, conflict, if_elsewhere
from golden_hooks.cli.rewind._options import rewind_for
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.text import counted
from golden_hooks.rewind.experience import contradictions, experience, staleness
from golden_hooks.rewind.incidents import Incident, RecoveryAttempt
from golden_hooks.rewind.memory import Memory
from golden_hooks.rewind.recording import Failure, RecordedFailure, record_failure

_LISTED = 5
_WIDTH = 300


def record_and_report(
    root: str, failure: Failure, verify_with: str = "COMMAND"
) -> RecordedFailure | None:
    """Record a failure, and print its known fixes. None if it could not be recorded.

    A ledger error is printed instead of raised, so that the caller keeps the command's exit code.
    """
    try:
        with shown_progress(), Memory(root) as memory:
            recorded = record_failure(memory, failure)
    except (GoldenHooksError, OSError) as error:
        complain(f"rewind: error: the failure was not recorded: {error}")
        return None
    for line in _notice(recorded):
        complain(line)
    flags = f"--cause TEXT --change TEXT --verify-cmd {verify_with}"
    complain(f"  next: {rewind_for(root)} recover {recorded.incident.id} {flags}")
    return recorded


def _notice(recorded: RecordedFailure) -> Iterator[str]:
    incident, known = recorded.incident, experience(recorded.relatives)
    seen = f", seen {counted(recorded.occurrences, 'time')}" if recorded.occurrences > 1 else ""
    yield f"rewind: recorded incident {incident.id} (fingerprint {incident.fingerprint}{seen})"
    if earlier := incident.text("regressionOf"):
        yield f"rewind: REGRESSION of incident {earlier}"
    title = "verified fix" if known.verified else "verified fix of this failure at another line"
    for attempt in (known.verified or experience(recorded.near_matches).verified)[:1]:
        yield from _attempt(title, attempt, incident)
        earlier_ones = (*recorded.relatives, *recorded.near_matches)
        source = next(relative for relative in earlier_ones if relative.id == attempt.incident)
        for reason in staleness(source, incident.environment)["reasons"]:
            yield f"    may be stale: {brief(reason)}"
    for attempt in known.external[:1]:
        yield from _attempt("external evidence, not proven here", attempt, incident)
    for attempt in known.failed[:_LISTED]:
        where = "" if attempt.runs else ", imported"
        yield from _attempt(f"known failed approach{where}", attempt, incident)
    if known.failed[_LISTED:]:
        yield f"  {len(known.failed) - _LISTED} more failed: see rewind show {incident.id}"
    if (found := contradictions(recorded.relatives))["hasConflicts"]:
        yield f"  {found['classification']}: {found['summary']}"
        yield from (f"    {brief(conflict(pair), _WIDTH)}" for pair in found["conflicts"][:_LISTED])


def _attempt(title: str, attempt: RecoveryAttempt, incident: Incident) -> Iterator[str]:
    title += if_elsewhere(attempt, incident)
    yield f"  {title} (incident {attempt.incident}, attempt {brief(attempt.id)}):"
    yield from (f"    {label}: {brief(text, _WIDTH)}" for label, text in approach(attempt))
