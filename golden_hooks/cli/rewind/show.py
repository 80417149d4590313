"""Show one incident in full: what was observed, reported and verified."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator

from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.progress import shown_progress
from golden_hooks.cli.rewind import _console
from golden_hooks.cli.rewind._console import short_time, span
from golden_hooks.report.styled import Line
from golden_hooks.rewind.experience import (
    contradictions,
    describe_difference,
    experience,
    staleness,
)
from golden_hooks.rewind.incidents import Fields, Incident, RecoveryAttempt, mapping, string
from golden_hooks.rewind.memory import Memory
from golden_hooks.rewind.surroundings import folder_on_disk, present_environment
from golden_hooks.secrets.redaction import redact

EXAMPLE = """\
rewind show 3
rewind show latest --json"""
_RUN_OUTPUT_LINES = 10


def configure(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help="an incident's number, or latest")


def run(args: argparse.Namespace) -> int:
    with shown_progress(), Memory(args.root) as memory:
        incident = memory.find(args.id)
        family = memory.relatives(incident.fingerprint)
        near = experience(memory.near_matches(incident)).verified
    if all(relative.id != incident.id for relative in family):
        family.append(incident)
    stale = staleness(incident, present_environment(incident, args.root))
    conflicts, known = contradictions(family), experience(family)
    groups = {
        "verifiedFixes": known.verified,
        "externalFixes": known.external,
        "failedApproaches": known.failed,
        "nearFixes": near,
    }
    if args.json:
        recalled = {key: list(map(_reference, group)) for key, group in groups.items()}
        analysis = {"staleness": stale, "contradictions": conflicts}
        _console.print_success(data=incident.to_json(), **analysis, **recalled)
        return 0
    lines = list(_observed(incident, args.root))
    for attempt in incident.attempts:
        lines += _attempt(f"Attempt {attempt.id}", attempt)
    for other in (
        attempt for group in groups.values() for attempt in group if attempt.incident != incident.id
    ):
        where = " at another line" * (other in near) + _console.if_elsewhere(other, incident)
        title = f"Same failure{where}, incident {other.incident}"
        lines += _attempt(f"{title}, attempt {other.id}", other)
    _console.print_lines(args, [*lines, *_analysis(stale, conflicts)])
    return 0


def _reference(attempt: RecoveryAttempt) -> Fields:
    said = {key: attempt.fields[key] for key in ("cause", "change", "verifyCmd")}
    return {"incidentId": attempt.incident, "attemptId": attempt.fields["id"], **said}


def _observed(incident: Incident, root: str) -> Iterator[Line]:
    text, earlier = incident.text, incident.text("regressionOf")
    origin = [span(f"  regression of incident {earlier}")] if earlier else []
    yield [span(f"Incident {incident.id}  ", "strong"), _console.status(incident), *origin]
    yield from ([], [span("Observed", "strong")])
    ending = f"{incident.record['exitCode']} {text('signal')}".strip()
    yield from _rows(
        [
            ("command", incident.command_line),
            ("folder", folder_on_disk(incident, root)),
            ("time", f"{short_time(text('startTime'))} UTC, for {text('durationMs') or 0} ms"),
            ("exit code", ending),
            ("fingerprint", incident.fingerprint),
            ("diagnostic", _diagnostic(incident.diagnostic)),
            ("nested cause", _diagnostic(mapping(incident.diagnostic.get("nestedCause")))),
            ("environment", _environment(incident.environment)),
            ("git", _joined(incident.git, ("branch", "headCommit"), " ")),
            ("evidence", text("evidenceRef")),
            ("stderr", text("stderr")),
            ("stdout", text("stdout")),
        ]
    )


def _diagnostic(found: Fields) -> str:
    place = _joined(found, ("sourceFile", "line", "column"), ":")
    basis = _joined(found, ("language", "confidence"), ", ")
    said = _joined(found, ("errorType", "message"), ": ")
    return said and f"{said} [{basis}]\n{place and f'at {place}'}"


def _environment(found: Fields) -> str:
    runtimes = (("Node", found.get("nodeVersion")), ("Python", found.get("pythonVersion")))
    versions = (f"{name} {string(version)}" for name, version in runtimes if version)
    return ", ".join(filter(None, (_joined(found, ("platform", "arch"), " "), *versions)))


def _joined(fields: Fields, keys: Iterable[str], separator: str) -> str:
    return separator.join(filter(None, (string(fields.get(key)) for key in keys)))


def _attempt(title: str, attempt: RecoveryAttempt) -> Iterator[Line]:
    yield from ([], [span(f"{title}  ", "strong"), span(*_console.STANDINGS[attempt.standing])])
    yield from _rows(_console.approach(attempt))
    yield from _rows([("observed changes", ", ".join(attempt.changed_files))])
    for run in attempt.runs:
        fields = run.fields
        result = f"{fields['result']} with exit code {fields['exitCode']}"
        output = redact(string(fields["output"])).split("\n")[-_RUN_OUTPUT_LINES:]
        summary = f"{result}, {short_time(fields['completedAt'])} UTC"
        yield from _rows([("verification", "\n".join([summary, *output]))])


def _analysis(stale: Fields, conflicts: Fields) -> Iterator[Line]:
    verdict = "STALE" if stale["isStale"] else "not stale"
    changes = map(describe_difference, stale["diffs"])
    pairs = map(_console.conflict, conflicts["conflicts"])
    evidence = f"{conflicts['classification']}: {conflicts['summary']}"
    yield from ([], [span("Derived", "strong")])
    yield from _rows([("staleness", "\n".join([verdict, *changes]))])
    yield from _rows([("contradictions", "\n".join([evidence, *pairs]))])


def _rows(rows: Iterable[tuple[str, str]]) -> Iterator[Line]:
    for label, value in rows:
        # Redacted whole, because a private key spans lines.
        for at, line in enumerate(redact(value).rstrip().split("\n") if value else ()):
            yield [span(f"  {'' if at else label:<18}", "faint"), span(line)]
