"""Record a baseline's drift as an incident, and recall its verified fix when it drifts again."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from golden_hooks.baselines.format.store import Baseline
from golden_hooks.baselines.judge import Judgement
from golden_hooks.common import layout
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.files import is_inside
from golden_hooks.common.text import decode
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.excerpt import rows
from golden_hooks.findings import Finding
from golden_hooks.git.change import Change
from golden_hooks.git.worktree import is_ignored
from golden_hooks.ledger.audit.full import audit
from golden_hooks.ledger.disk.folder import LedgerFolder
from golden_hooks.ledger.format import names, replay
from golden_hooks.ledger.format.canonical import sha
from golden_hooks.ledger.format.parsing import Source
from golden_hooks.ledger.format.values import Event
from golden_hooks.ledger.history.committed import CommittedLedger
from golden_hooks.ledger.verify import verify_ledgers
from golden_hooks.options import Options
from golden_hooks.rewind.incidents import (
    Fields,
    RecoveryAttempt,
    incident_of,
    mapping,
    string,
    strings,
)
from golden_hooks.rewind.output import FINGERPRINT_LENGTH, one_line
from golden_hooks.rewind.passthrough import CommandOutcome
from golden_hooks.rewind.recording import Failure, observed_failure, storable
from golden_hooks.secrets.redaction import Redactor, redact

_PAYLOAD_KEY = "baseline"
"""The payload key that names the baseline, with paths relative to the ledger's project."""
_DIFF_LINES = 200
_RULE = "baseline-drift"
_WIDTH = 200


def drift_failure(baseline: Baseline, verdict: Judgement, root: str) -> Failure:
    """Describe a drift as a failure of `golden-hooks check NAME`, run at the project's root."""

    def relative(path: str) -> str:
        return os.path.relpath(path, root).replace(os.sep, "/")

    folder, meta = relative(baseline.folder), verdict.meta
    redactor = Redactor(meta.command or (), dict(meta.env))
    pairs = [
        (verdict.stored.get(file, b""), mismatch.shown)
        for file, mismatch in verdict.mismatches.items()
    ]
    changes = [_changed_lines(Delta(*pair)) for pair in pairs]
    shown = [_changed_lines(Delta(*map(redactor.data, pair))) for pair in pairs]
    report = filter(None, (f"baseline {baseline.name} drifted", verdict.exit_summary, *shown))
    said = decode(verdict.actual.stderr) if verdict.actual and verdict.exit_changed else ""
    label = baseline.name if relative(baseline.home) == "." else folder
    outcome = CommandOutcome(1, stdout=redactor.text(said), stderr="\n".join(report))
    failure = observed_failure(["golden-hooks", "check", label], outcome, root, root)
    subject = {
        "name": baseline.name,
        "path": folder,
        "source": relative(os.path.join(baseline.home, meta.source)) if meta.source else None,
        "drifts": [_drift_digest(lines) for lines in changes],
    }
    return failure._replace(payload=failure.payload | {_PAYLOAD_KEY: subject})


def _changed_lines(delta: Delta) -> str:
    """The diff without line numbers, so that a drift is recognised after the baseline grew."""
    return "\n".join(row.sign + row.text for row in rows(delta, _DIFF_LINES))


def _drift_digest(lines: str) -> str:
    """Hash a drift's changed lines. The environment is ignored, so other machines agree."""
    return sha(storable(lines, Redactor.of_values()))[:FINGERPRINT_LENGTH]


class _Fix(NamedTuple):
    home: str
    """The folder that holds the ledger."""
    baseline: Fields
    attempt: RecoveryAttempt

    def concerns(self, finding: Finding) -> bool:
        folder, source = (
            posixpath.normpath(layout.join(self.home, string(self.baseline.get(key))))
            for key in ("path", "source")
        )
        is_place = finding.path.startswith(f"{folder}/") or finding.path == source
        return is_place and self.baseline["name"] == finding.about.baseline


def with_known_fixes(findings: Sequence[Finding], change: Change) -> tuple[Finding, ...]:
    """Return the findings, with the verified fix, if any, put first in each drift's hint."""
    drifted = {str(finding.about.baseline) for finding in findings if finding.rule == _RULE}
    homes = sorted(_homes(change, drifted), key=len, reverse=True)
    fixes = [fix for home in homes for fix in _trusted_fixes(change, home, drifted)]
    return tuple(
        _with_fix(finding, fixes) if finding.rule == _RULE else finding for finding in findings
    )


def _homes(change: Change, drifted: set[str]) -> set[str]:
    """Every folder above the drifted baselines: any of them may hold their ledger."""
    homes = set()
    for path, _ in change.after.containing(f"{layout.GOLDEN}/", markers=False) if drifted else ():
        if (file := layout.baseline_file(path)) and file.name in drifted:
            parts = file.home.split("/")
            homes |= {"/".join(parts[:depth]) for depth in range(len(parts) + 1)}
    return homes


def _trusted_fixes(change: Change, home: str, drifted: set[str]) -> list[_Fix]:
    # The hint is optional, so a faulty ledger must not stop the drift from being reported.
    try:
        source = _ledger(change, home)
        fixes = list(_verified_fixes(source, home, drifted)) if source else []
        return [] if fixes and _is_rewritten(change, home) else fixes
    except (GoldenHooksError, OSError):
        return []


def _ledger(change: Change, home: str) -> Source | None:
    """The ledger in `home`: the committed one, or else a git-ignored one on disk."""
    repo, folder = change.repo, layout.join(home, layout.LEDGER)
    committed = CommittedLedger(change.after, folder)
    if committed.has(names.JOURNAL):
        return committed
    if not is_inside(repo.absolute(home), repo.top):
        return None
    local = LedgerFolder(repo.absolute(home))
    is_private = local.has(names.JOURNAL) and is_ignored(repo, committed.path(names.JOURNAL))
    return local if is_private else None


def _verified_fixes(source: Source, home: str, drifted: set[str]) -> Iterator[_Fix]:
    """Yield the verified fixes of these baselines, newest first; none if the audit fails."""
    histories: dict[str, list[Event]] = {}

    def observe(_line: int, event: Event) -> None:
        if event["type"] in replay.OPENING_TYPES:
            histories.pop(event["incidentId"], None)
            if string(_baseline(event).get("name")) in drifted:
                histories[event["incidentId"]] = []
        if event["incidentId"] in histories:
            histories[event["incidentId"]].append(event)

    if audit(source, observe).trusted:
        for events in reversed(histories.values()):
            for attempt in reversed(incident_of(events).attempts):
                if attempt.standing == "VERIFIED":
                    yield _Fix(home, _baseline(events[0]), attempt)


def _baseline(event: Event) -> Fields:
    return mapping(mapping(event["payload"]).get(_PAYLOAD_KEY))


def _is_rewritten(change: Change, home: str) -> bool:
    """Whether the change rewrites this journal. If it was re-sealed, the audit cannot tell."""
    journal = layout.join(home, layout.LEDGER, names.JOURNAL)
    found = verify_ledgers(change, Options()).findings if journal in change.paths else ()
    return any(finding.rule == "ledger-rewritten" and finding.path == journal for finding in found)


def _with_fix(finding: Finding, fixes: Sequence[_Fix]) -> Finding:
    known = [fix for fix in fixes if fix.concerns(finding)]
    if not known:
        return finding
    digest = finding.delta and _drift_digest(_changed_lines(finding.delta))
    same = next((fix for fix in known if digest in strings(fix.baseline.get("drifts"))), None)
    attempt = (same or known[0]).attempt
    which = "this same drift" if same else "an earlier drift of this baseline"
    said = {
        "reported cause": attempt.cause,
        "reported change": attempt.change,
        "verified with": attempt.runs[-1].command,
    }
    lines = [f"a fix was verified for {which} (Rewind incident {attempt.incident}):"]
    lines += [
        f"  {label}: {one_line(redact(text), _WIDTH)}" for label, text in said.items() if text
    ]
    return finding._replace(hint="\n".join(filter(None, (*lines, finding.hint))))
