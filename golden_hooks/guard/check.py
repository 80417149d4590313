"""Judge a change to guarded files, and turn the result into a report."""

from __future__ import annotations

from collections.abc import Iterator

from golden_hooks.common.environment import inside_git_commit, is_placeholder
from golden_hooks.findings import Finding, Report
from golden_hooks.git.change import Change
from golden_hooks.guard import sources
from golden_hooks.guard.additions import new_expectations, read_additions
from golden_hooks.guard.approve.again import earlier_approvals
from golden_hooks.guard.hook import result_of
from golden_hooks.guard.judge import Judge
from golden_hooks.guard.marker import NewerMarker, RepeatedMarker, UnfinishedMarker
from golden_hooks.guard.model import Result
from golden_hooks.guard.new_files import unfit_files
from golden_hooks.guard.rename_notices import rename_notices
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.siblings import unchanged_siblings
from golden_hooks.guard.sources import AddedMarkers
from golden_hooks.guard.succession.unchecked import unchecked_snapshots
from golden_hooks.guard.wording import result_findings
from golden_hooks.options import Options
from golden_hooks.rules import APPROVABLE, TOLERATED

_TRAILER_HINT = "A line `Golden-Update: <name or path>: <reason>` in the commit message will do"


def check_rewrites(change: Change, guard: Guard, options: Options) -> Report:
    judge = Judge(change, guard, options)
    return report_of(judge, result_of(judge))


def report_of(judge: Judge, result: Result) -> Report:
    change, guard, options = judge.change, judge.guard, judge.options
    findings = list(result_findings(change, result, earlier_approvals(judge, result)))
    findings += rename_notices(change, guard, judge.store, result)
    succeeded = {old.address for old, _ in result.renamed}
    succeeded |= {rewrite.address for rewrite in result.rewrites}
    findings += unchecked_snapshots(change, guard, judge.store, succeeded)
    findings += _marker_warnings(judge.markers(change))
    findings += _placeholder_trailers(result)
    findings = _warn_if_squashed(change, offer_trailer(judge, findings))
    # New files come last: their sizes are known by now.
    findings = [*unfit_files(change, guard), *findings, *unchanged_siblings(change, findings)]
    files = {rewrite.address.path for rewrite in result.rewrites}
    added = new_expectations(result)
    return Report(
        tuple(findings),
        {"guarded_changes": len(files), "new_expectations": len(added)},
        tuple(_promotion_note(judge)),
        additions=read_additions(added) if options.shows_additions else (),
    )


def offer_trailer(judge: Judge, findings: list[Finding]) -> list[Finding]:
    """Offer a trailer, if they are on. With no message yet, defer to the commit-msg hook."""

    def is_open(finding: Finding) -> bool:
        return finding.rule in APPROVABLE and finding.severity == "error"

    if not (judge.guard.trailers and any(map(is_open, findings))):
        return findings
    from golden_hooks.setup.tools.installed import runs_us

    waiting = judge.change.kind == "staged" and judge.options.message is None
    deferred = waiting and (not inside_git_commit() or runs_us(judge.repo, "commit-msg"))
    hint = f"{_TRAILER_HINT}."
    if waiting and not deferred:
        hint = f"{_TRAILER_HINT} once the golden-trailer hook is installed at the commit-msg stage."

    def offer(finding: Finding) -> Finding:
        offered = finding._replace(hint="\n".join(filter(None, (finding.hint, hint))))
        return offered.under("deferred-update") if deferred else offered

    return [offer(finding) if is_open(finding) else finding for finding in findings]


def _marker_warnings(markers: AddedMarkers) -> Iterator[Finding]:
    for path, fault in markers.faults.items():
        hint = "Delete it, and approve the change again. Keep the new marker's name as it is."
        if isinstance(fault, NewerMarker):
            hint = "Upgrade golden-hooks here."
        elif isinstance(fault, RepeatedMarker):
            hint = "Delete it: one copy is enough."
        elif isinstance(fault, UnfinishedMarker):
            hint = "Edit it, and leave only your reason above its dividing line."
        yield Finding.of(
            "marker-invalid", path, f"this marker approves nothing: {fault}", hint=hint
        )
    for marker in markers.valid:
        if is_placeholder(marker.approval.reason):
            message = "this marker's reason is the placeholder, which tells a reviewer nothing"
            hint = "Delete it, and `approve` again with the real reason."
            yield Finding.of("placeholder-reason", marker.approval.source, message, hint=hint)


def _placeholder_trailers(result: Result) -> Iterator[Finding]:
    paths = (
        rewrite.address.path
        for rewrite in result.rewrites
        for step in rewrite.covering
        if step.approval.kind == "trailer" and is_placeholder(step.approval.reason)
    )
    for path in dict.fromkeys(paths):
        message = "its trailer's reason is the placeholder, which tells a reviewer nothing"
        yield Finding.of("placeholder-reason", path, message, hint="Reword the commit.")


def _warn_if_squashed(change: Change, findings: list[Finding]) -> list[Finding]:
    if change.kind != "range" or not any(finding.rule in TOLERATED for finding in findings):
        return findings
    if sum(len(commit.parents) < 2 for commit in sources.commits_in(change)) < 2:
        return findings
    hint = "Once the branch's commits are squashed into one, this needs a marker."
    return [found._replace(hint=hint) if found.rule in TOLERATED else found for found in findings]


def _promotion_note(judge: Judge) -> Iterator[str]:
    if judge.promoted:
        yield (
            f"judged as the promotion of a main line, up to {judge.promoted[-1].oid[:12]}: "
            "the markers that it pruned count, and so do its renames"
        )
