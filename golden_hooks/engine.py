"""`verify`: run the checks of markers, ledgers and baselines on a change, and join their reports.

Most commits touch nothing guarded, so each part is imported only once it has work to do.
"""

from __future__ import annotations

import os
from collections.abc import Iterator

from golden_hooks.common import layout
from golden_hooks.findings import Report, Revisions, combined
from golden_hooks.git.change import Change
from golden_hooks.guard.verify import nothing_guarded, verify_markers
from golden_hooks.ledger.verify import verify_ledgers
from golden_hooks.options import PARTS, Options
from golden_hooks.rules import LEDGER_RULES


def verify(change: Change, options: Options) -> Report:
    """Judge a change. Nothing is written to the index, the work tree or a ledger."""
    reports: list[Report] = []
    # The first shard runs the checks that are not split, so all shards together equal one run.
    first_shard = options.shard.takes(0)
    if "markers" in options.only and first_shard:
        reports.append(with_surroundings(verify_markers(change, options), change, options))
        reports.append(_accepted_differences(change))
    if "ledger" in options.only and first_shard:
        ledgers = _with_markers(verify_ledgers(change, options), change, options)
        reports.append(_with_stories(ledgers, change))
    if "baselines" in options.only:
        reports.append(_with_known_fixes(_baselines(change, options), change))
    reports.append(Report(notes=tuple(_omissions(options)), revisions=revisions_of(change)))
    reports.append(Report(tuple(nothing_guarded(change, options))))
    return _with_remedies(combined(reports), change, options)


def _baselines(change: Change, options: Options) -> Report:
    paths = (path for path, _ in change.after.containing(f"{layout.GOLDEN}/", markers=False))
    if not any(path != layout.CONFIG and layout.golden_entry(path) for path in paths):
        return Report()
    from golden_hooks.baselines.verify import verify_baselines

    if change.repo.is_bare:
        from golden_hooks.git.bare import check_out_attributes

        check_out_attributes(change.after)
    return verify_baselines(change, options)


def _with_remedies(report: Report, change: Change, options: Options) -> Report:
    """Add to each finding the `approve` command that would resolve it."""
    if not report.findings:
        return report
    from golden_hooks.guard.suggestion import with_approve_command

    return report._replace(findings=with_approve_command(report.findings, change, options.guard))


def revisions_of(change: Change) -> Revisions:
    name = os.path.basename(change.repo.top)
    return Revisions(name, change.kind, change.before.commit, change.after.commit, change.base_ref)


def _omissions(options: Options) -> Iterator[str]:
    """Notes on what was not checked, so that a partial pass is not taken for a full one."""
    if left_out := [part for part in PARTS if part not in options.only]:
        yield f"not checked: {', '.join(left_out)}"
    if options.shard.total > 1:
        yield "shard {} of {}; the first checks markers and ledgers".format(*options.shard)


def with_surroundings(report: Report, change: Change, options: Options) -> Report:
    """Add the facts about the rest of the change that help to explain its rewrites."""
    rewrites = [f for f in report.findings if f.delta and f.rule != "renamed-snapshot"]
    if not (report.additions or any(finding.delta for finding in report.findings)):
        return report
    from golden_hooks.guard.surroundings import surroundings

    return report._replace(surroundings=surroundings(change, rewrites, options.guard))


def _with_known_fixes(report: Report, change: Change) -> Report:
    """Add the fixes that the Rewind ledger remembers for a drifted baseline."""
    if not any(finding.rule == "baseline-drift" for finding in report.findings):
        return report
    from golden_hooks.rewind.drift import with_known_fixes

    return report._replace(findings=with_known_fixes(report.findings, change))


def _accepted_differences(change: Change) -> Report:
    if not any(map(layout.in_accepted, change.paths)):
        return Report()
    from golden_hooks.compare.accepted_file import acceptance_findings

    return Report(tuple(acceptance_findings(change)))


def _with_stories(report: Report, change: Change) -> Report:
    """Add a finding for each decision of the gate that the change records."""
    if not report.decisions:
        return report
    from golden_hooks.gate.added_decisions import decision_findings

    stories = decision_findings(change, report.decisions)
    return report._replace(findings=(*report.findings, *stories))


def _with_markers(report: Report, change: Change, options: Options) -> Report:
    """Let a marker approve a rewritten ledger, as it approves a rewritten snapshot."""
    if not any(finding.rule in LEDGER_RULES for finding in report.findings):
        return report
    from golden_hooks.guard.journals import lift_ledger_findings

    return report._replace(findings=tuple(lift_ledger_findings(change, report.findings, options)))
