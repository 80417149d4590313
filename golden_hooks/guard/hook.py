"""Judge a commit that is being made, so that the check of its pull request will agree.

13. A commit is also refused if, seen from the merge base, it gives a name another value by steps
    that are each free, or takes away a marker that the branch needs.
    After `git mv a b` is committed, adding another `a` is refused.
14. With `drafts`, a change is accepted if it is accepted when seen from the merge base.
"""

from __future__ import annotations

from golden_hooks.common import layout
from golden_hooks.git.change import Change, commit_change
from golden_hooks.guard.added import withdrawn_paths
from golden_hooks.guard.merging import rule_on_merge
from golden_hooks.guard.model import Rewrite, Ruling
from golden_hooks.guard.net import PARENT, NetJudge
from golden_hooks.guard.steps import step_for


def rule_on_commit(net: NetJudge) -> Ruling:
    change = net.change
    ruling = rule_on_merge(net) if change.other_parents else net.rule(change)
    if ruling.refused:
        ruling = _with_resolutions(net, ruling)
    if change.other_parents:
        return ruling
    drafts = bool(ruling.refused) and net.guard.earlier_config.guard.drafts
    reshaped = _reshaped_paths(ruling)
    withdrawn = withdrawn_paths(change)
    base = (drafts or reshaped or withdrawn) and net.base
    if not base or base.fork == change.before.commit:
        return ruling
    branch = change.against(base.fork)
    suspect = {path for path in reshaped if _differed_before(change, branch, path)}
    suspect |= withdrawn & branch.paths.keys()
    if drafts and not base.on_main_line:
        whole = net.rule(branch)
        kept = [it for it in ruling.rewrites if not _is_draft(it, whole)]
        ruling = ruling._replace(rewrites=kept)
    if not suspect:
        return ruling
    # What this commit is refused for already will get its steps, or be taken back.
    whole = net.rule(branch, [step_for(it, PARENT) for it in ruling.refused])
    found = _seen_only_from_base(net, ruling, whole, base.fork, suspect, withdrawn)
    return ruling._replace(rewrites=[*ruling.rewrites, *found])


def _with_resolutions(net: NetJudge, ruling: Ruling) -> Ruling:
    """Rule 12: a resolution's step counts for as long as git waits for that resolution."""
    steps = {(it.end, it.new): it for it in net.markers(net.change)[0] if it.kind == "resolution"}
    if not (steps and net.is_resolving()):
        return ruling

    def resolved(rewrite: Rewrite) -> Rewrite:
        new = rewrite.new
        step = steps.get((new.address, new.id) if new else (rewrite.address, None))
        return rewrite._replace(route=(step,)) if step and not rewrite.route else rewrite

    return ruling._replace(rewrites=list(map(resolved, ruling.rewrites)))


def _reshaped_paths(ruling: Ruling) -> set[str]:
    """The files in which a name appears, or a test's values may have changed their numbers."""
    versions = [*ruling.arrivals, *(side for pair in ruling.renamed for side in pair)]
    versions += [it.old for it in ruling.rewrites if it.old and it.old.test and not it.new]
    return {*(version.address.path for version in versions), *ruling.moved_files.values()}


def _differed_before(change: Change, branch: Change, path: str) -> bool:
    """Whether the merge base has this file, and the branch's earlier commits changed it."""
    at_base = branch.paths[path].old if path in branch.paths else None
    return at_base is not None and at_base != change.paths[path].old


def _is_draft(rewrite: Rewrite, whole: Ruling) -> bool:
    if rewrite.route or any(map(layout.in_golden, rewrite.paths)):
        return False
    sides = {side.address for side in rewrite[:2] if side}
    for refusal in whole.refused:
        own = {side.address for side in refusal[:2] if side}
        is_whole = not all(address.entry for address in own | sides)
        if own & sides or (
            set(refusal.paths) & set(rewrite.paths) and (is_whole or _test(refusal))
        ):
            return False
        # The branch may have renamed that one to this.
        if not refusal.keeps_name:
            return False
    return True


def _test(rewrite: Rewrite) -> bool:
    return bool(rewrite.old and rewrite.old.test)


def _seen_only_from_base(
    net: NetJudge, ruling: Ruling, whole: Ruling, fork: str, suspect: set[str], withdrawn: set[str]
) -> list[Rewrite]:
    """Rule 13."""
    change = net.change
    refused = {it.new.address for it in ruling.refused if it.new}
    arrived = {version.address for version in ruling.arrivals}

    def is_shown(rewrite: Rewrite) -> bool:
        return rewrite.new is not None and rewrite.new.address in refused

    found = [
        it
        for it in whole.rewrites
        if suspect.intersection(it.paths)
        and (withdrawn.intersection(it.paths) or (it.keeps_name and not is_shown(it)))
    ]
    staged = [it for it in found if _is_staged_replacement(change, it)]
    if not (found := [it for it in found if not it.route]):
        return staged
    earlier = net.rule(commit_change(change.repo, fork, str(change.before.commit)))
    known = {it.address for it in earlier.refused}

    def is_taken(rewrite: Rewrite) -> bool:
        return rewrite.address in arrived or rewrite.address.path in ruling.moved_files.values()

    def with_cause(rewrite: Rewrite) -> Rewrite:
        if change.paths.keys().isdisjoint(rewrite.paths):
            return rewrite._replace(cause="withdrawn")
        return rewrite._replace(cause="replacement" if rewrite.keeps_name else None)

    return staged + [with_cause(it) for it in found if it.address not in known or is_taken(it)]


def _is_staged_replacement(change: Change, rewrite: Rewrite) -> bool:
    replacements = (step for step in rewrite.route if step.kind == "replacement")
    return any(step.approval.source in change.paths for step in replacements)
