"""Apply the marker rules to a whole change, and report the result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from golden_hooks.common.environment import inside_git_commit, is_placeholder
from golden_hooks.findings import Finding, Report
from golden_hooks.git import history
from golden_hooks.git.change import Change
from golden_hooks.guard.added import added_steps
from golden_hooks.guard.hook import rule_on_commit
from golden_hooks.guard.journals import LedgerFile
from golden_hooks.guard.model import Ruling
from golden_hooks.guard.net import NetJudge
from golden_hooks.guard.ranges import RangeJudge
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.wording import approved, ruling_findings
from golden_hooks.options import Options
from golden_hooks.rules import APPROVABLE, TOLERATED

_TRAILER_HINT = "A line `Golden-Update: <name or path>: <reason>` in the commit message will do"


def ruling_of(net: NetJudge) -> Ruling:
    """What became of each expectation. All commands that speak of rewrites start here."""
    return RangeJudge(net).rule(net.change) if net.change.kind == "range" else rule_on_commit(net)


def judge_change(change: Change, guard: Guard, options: Options) -> Report:
    net = NetJudge(change, guard, options)
    ruling = ruling_of(net)
    findings = [*ruling_findings(change, ruling), *net.markers(change)[1]]
    findings += _placeholder_trailers(ruling)
    findings = _warn_if_squashed(change, _offer_trailer(net, findings))
    files = {rewrite.address.path for rewrite in ruling.rewrites}
    return Report(tuple(findings), {"guarded_changes": len(files)})


def lift_ledger_findings(
    change: Change, findings: Sequence[Finding], message: str | None
) -> Iterator[Finding]:
    """Turn a rewritten journal or a suspected secret into a notice where a marker covers it."""
    net = NetJudge(change, Guard(change), Options(message=message))
    paths = list(dict.fromkeys(finding.path for finding in findings))
    steps = [*added_steps(change)[0], *net.claimed_steps(change, paths, message)]
    files = {path: LedgerFile(change, path, steps) for path in paths}
    for finding in findings:
        file = files[finding.path]
        if finding.rule == "ledger-secret":
            route = file.line_route(finding.line, finding.journal.event)
        else:
            route = file.rewrite_route(finding.journal.lost_from)
        yield from [approved(finding, route)] if route else _offer_trailer(net, [finding])


def _placeholder_trailers(ruling: Ruling) -> Iterator[Finding]:
    paths = (
        rewrite.address.path
        for rewrite in ruling.rewrites
        for step in rewrite.route
        if step.approval.kind == "trailer" and is_placeholder(step.approval.reason)
    )
    for path in dict.fromkeys(paths):
        message = "its trailer's reason is the placeholder, which tells a reviewer nothing"
        yield Finding.of("placeholder-reason", path, message, hint="Reword the commit.")


def _warn_if_squashed(change: Change, findings: list[Finding]) -> list[Finding]:
    if change.kind != "range" or not any(finding.rule in TOLERATED for finding in findings):
        return findings
    span = f"{change.before.commit}..{change.after.commit}"
    if len(history.log(change.repo, "--no-merges", "-2", span, "--")) < 2:
        return findings
    hint = "Once the branch's commits are squashed into one, this needs a marker."
    return [found._replace(hint=hint) if found.rule in TOLERATED else found for found in findings]


def _offer_trailer(net: NetJudge, findings: list[Finding]) -> list[Finding]:
    """Before the message exists, leave the verdict to the commit-msg hook, if there is one."""

    def is_open(finding: Finding) -> bool:
        return finding.rule in APPROVABLE and finding.severity == "error"

    if not (net.guard.trailers and any(map(is_open, findings))):
        return findings
    from golden_hooks.setup.tools.installed import runs_us

    waiting = net.change.kind == "staged" and net.options.message is None
    deferred = waiting and (not inside_git_commit() or runs_us(net.change.repo, "commit-msg"))
    hint = f"{_TRAILER_HINT}."
    if waiting and not deferred:
        hint = f"{_TRAILER_HINT} once the golden-trailer hook is installed at the commit-msg stage."

    def offer(finding: Finding) -> Finding:
        offered = finding._replace(hint="\n".join(filter(None, (finding.hint, hint))))
        return offered.under("deferred-update") if deferred else offered

    return [offer(found) if is_open(found) else found for found in findings]
