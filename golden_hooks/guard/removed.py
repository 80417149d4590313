"""Markers that a branch adds and takes away again, so that its pull request shows none."""

from __future__ import annotations

from collections.abc import Sequence

from golden_hooks.common import layout
from golden_hooks.git import history
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard.model import Rewrite, Step
from golden_hooks.guard.net import NetJudge
from golden_hooks.setup.codeowners import ANY_MARKER, PLACES, owners_in


def with_removed_markers(net: NetJudge, rewrites: Sequence[Rewrite]) -> list[Rewrite]:
    """They still count, with a warning; but not where they would slip past a code owner."""
    change = net.change
    used = {it.approval.source for r in rewrites for it in r.route if it.approval.kind == "marker"}
    absent = {it for it in used if not change.after.entry(it)} | (
        used & net.invalid_markers(change)
    )
    if not (removed := absent and _added_by_the_branch(net, absent)):
        return list(rewrites)
    has_owner = any(
        owners_in(forge, change.before.read)[1].approvers(ANY_MARKER) for forge in PLACES
    )

    def marked(step: Step) -> Step:
        is_removed = step.approval.source in removed
        return (
            step._replace(approval=step.approval._replace(kind="removed")) if is_removed else step
        )

    def judged(rewrite: Rewrite) -> Rewrite:
        route = tuple(map(marked, rewrite.route))
        return rewrite._replace(route=() if has_owner and route != rewrite.route else route)

    return list(map(judged, rewrites))


def _added_by_the_branch(net: NetJudge, markers: set[str]) -> set[str]:
    """What a main line added and pruned is not among them."""
    change, repo = net.change, net.change.repo
    landed = (f"^{it}" for it in {change.before.commit, *net.main_line_tips})
    commits = history.log(repo, str(change.after.commit), *landed, "--")
    added = set()
    for commit, paths in history.with_changes(repo, commits, layout.UPDATES):
        merged = [Snapshot.of_commit(repo, parent) for parent in commit.parents[1:]]
        new = (path for path in markers & paths.keys() if not paths[path].old)
        added |= {path for path in new if not any(side.entry(path) for side in merged)}
    return added
