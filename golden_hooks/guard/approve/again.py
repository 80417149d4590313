"""Find the approvals that a branch gave earlier to expectations which are now refused."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from golden_hooks.git.conflict_markers import gains_conflict
from golden_hooks.guard import sources
from golden_hooks.guard.approve.bound import fits
from golden_hooks.guard.judge import Judge
from golden_hooks.guard.marker import Marker
from golden_hooks.guard.model import Address, Approval, Result, Rewrite, Step


def earlier_approvals(judge: Judge, result: Result) -> dict[Address, list[Approval]]:
    """For each refusal that the branch's markers name, their approvals, one for each reason.

    An approval that `--edit` limited counts only for a change within its limit, and none
    counts for a value that gained conflict markers.
    """
    if not (refused := result.refused):
        return {}
    spent = {id(step) for rewrite in result.rewrites for step in rewrite.covering}
    steps = [step for one in _branch_markers(judge) for step in one.steps if id(step) not in spent]
    named: defaultdict[Address, list[Step]] = defaultdict(list)
    for step, names in _present_names(judge, steps, refused):
        for name in names:
            named[name].append(step)
    found = {}
    for rewrite in refused:
        own = [*rewrite.steps, *(step for name in rewrite.addresses for step in named[name])]
        approvals = {
            (step.approval.reason, step.approval.bound): step.approval
            for step in own
            # The reason for a removal is none for a new value.
            if step.approval.kind == "marker" and (step.new or not rewrite.new)
        }
        bound = [pair for _, pairs in approvals for pair in pairs]
        is_limited = all(pairs for _, pairs in approvals)
        if approvals and (not is_limited or fits(rewrite, bound)) and not _is_conflicted(rewrite):
            found[rewrite.address] = list(approvals.values())
    return found


def _is_conflicted(rewrite: Rewrite) -> bool:
    return gains_conflict(
        *(side.content() if side else None for side in (rewrite.old, rewrite.new))
    )


def _branch_markers(judge: Judge) -> list[Marker]:
    change = judge.change
    if change.kind == "range":
        return judge.markers(change).valid
    theirs = change.other_parents[-1:]
    if theirs and sources.merges_the_base(judge.repo, judge.checkout, theirs[0]):
        return judge.markers(change.from_each_parent[-1]).valid
    base = sources.has_markers(change.before) and judge.checkout.base()
    if base and base.fork != change.before.commit and not theirs:
        return judge.markers(judge.against(base.fork)).valid
    return judge.markers(change).valid


def _present_names(
    judge: Judge, steps: Sequence[Step], refused: Sequence[Rewrite]
) -> Iterator[tuple[Step, list[Address]]]:
    """Each step with the names that its expectation may have now.

    The base may have renamed it since the marker was written. Comparing the marker's merge base
    with the present one shows that.
    """
    paths = {path for rewrite in refused for path in rewrite.paths}
    files = {rewrite.old.file for rewrite in refused if rewrite.old}
    views = judge.change.from_each_parent
    holders = (one for one in views for file in files if one.before.entry(file.path) == file.entry)
    base = next(holders, views[0]).before
    by_fork: defaultdict[str | None, list[Step]] = defaultdict(list)
    for step in steps:
        if step.end.path in paths or not judge.change.after.entry(step.end.path):
            by_fork[step.approval.fork].append(step)
    forks = [fork for fork in by_fork if fork and fork != base.commit]
    known = sources.present(judge.repo, forks) if forks else ()
    for fork, own in by_fork.items():
        named = {name.path for step in own for name in step.addresses}
        names = judge.name_changes(fork, base, paths | named) if fork and fork in known else None
        for step in own:
            first = step.origin or step.address
            now = names and names.likely(first)
            yield step, [now] if now and now != first else step.addresses
