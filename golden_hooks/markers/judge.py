"""Apply the marker rules to a whole change."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from golden_hooks.environment import inside_git_commit
from golden_hooks.findings import Finding, Report
from golden_hooks.git import history
from golden_hooks.git.change import Change
from golden_hooks.markers.approvals import Approvals
from golden_hooks.markers.guard import Guard
from golden_hooks.markers.journals import LedgerFile
from golden_hooks.markers.merging import ParentView, sides_of_merge
from golden_hooks.markers.presentation import likely_successors
from golden_hooks.markers.rewrites import guarded_changes, judge_rewrites
from golden_hooks.markers.wording import approved, rewrite_finding
from golden_hooks.rules import TOLERATED
from golden_hooks.runners.installed import runs_us

_TRAILER_HINT = "A line `Golden-Update: <name or path>: <reason>` in the commit message will do"


def judge_change(change: Change, guard: Guard, message: str | None) -> Report:
    if change.other_parents:
        sides = sides_of_merge(change, guard)
    else:
        sides = [ParentView(change, guarded_changes(guard, change.paths), {})]
    findings: list[Finding] = []
    count = 0
    for side in sides:
        approvals = Approvals(side.change, trailers=guard.trailers, message=message)
        rewrites = judge_rewrites(approvals, guard, side.edited)
        count += len(rewrites)
        deleted = [rewrite.path for rewrite in rewrites if rewrite.change.new is None]
        successors = likely_successors(side.change, guard, deleted)
        findings += [rewrite_finding(change.after, it, successors.get(it.path)) for it in rewrites]
        findings += _dropped_updates(approvals, guard, side, own=side.change is change)
        findings += approvals.warnings if side.change is change else []
    if guard.trailers and any(finding.rule == "unmarked-update" for finding in findings):
        findings = _offer_trailer(change, findings, message)
    findings = _warn_if_squashed(change, findings)
    return Report(tuple(findings), {"guarded_changes": count})


def lift_ledger_findings(
    change: Change, findings: Sequence[Finding], message: str | None
) -> Iterator[Finding]:
    """Turn a rewritten journal or a suspected secret into a notice where a marker covers it."""
    approvals = Approvals(change, trailers=Guard(change).trailers, message=message)
    paths = list(dict.fromkeys(finding.path for finding in findings))
    approvals.consult_history(paths)
    files = {path: LedgerFile(approvals, path) for path in paths}
    for finding in findings:
        file = files[finding.path]
        if finding.rule == "ledger-secret":
            route = file.line_route(finding.line, finding.event)
        else:
            route = file.rewrite_route(finding.lost_from)
        yield approved(finding, route) if route else finding


def _dropped_updates(
    approvals: Approvals, guard: Guard, side: ParentView, *, own: bool
) -> Iterator[Finding]:
    """Warn when a merge keeps one parent's version and so drops the other's update."""
    whose, judge = ("this", "the push") if own else ("the other", "a pull request into that branch")
    for rewrite in judge_rewrites(approvals, guard, side.dropped):
        if not rewrite.route:
            finding = rewrite_finding(side.change.after, rewrite).under("dropped-update")
            yield finding._replace(
                gist=None,
                message=f"this merge drops {whose} branch's version of a guarded file, "
                f"which {judge} will need a marker for",
            )


def _warn_if_squashed(change: Change, findings: list[Finding]) -> list[Finding]:
    if change.kind != "range" or not any(finding.rule in TOLERATED for finding in findings):
        return findings
    span = f"{change.before.commit}..{change.after.commit}"
    if len(history.log(change.repo, "--no-merges", "-2", span, "--")) < 2:
        return findings
    hint = "Once the branch's commits are squashed into one, this needs a marker."
    return [found._replace(hint=hint) if found.rule in TOLERATED else found for found in findings]


def _offer_trailer(change: Change, findings: list[Finding], message: str | None) -> list[Finding]:
    """Before the message exists, leave the verdict to the commit-msg hook, if there is one."""
    waiting = change.kind == "staged" and message is None
    deferred = waiting and (not inside_git_commit() or runs_us(change.repo, "commit-msg"))
    hint = f"{_TRAILER_HINT}."
    if waiting and not deferred:
        hint = f"{_TRAILER_HINT} once the golden-trailer hook is installed at the commit-msg stage."

    def offer(finding: Finding) -> Finding:
        offered = finding._replace(hint="\n".join(filter(None, (finding.hint, hint))))
        return offered.under("deferred-update") if deferred else offered

    return [offer(found) if found.rule == "unmarked-update" else found for found in findings]
