"""Judge a commit or a merge that is being made, so that the check of its branch will agree."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from golden_hooks.common.errors import MissingHistoryError
from golden_hooks.git.change import Change, commit_change
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard import sources, verdict
from golden_hooks.guard.judge import Judge
from golden_hooks.guard.model import HISTORY, Result, Rewrite
from golden_hooks.guard.scope import is_foreign
from golden_hooks.guard.sources import CommitChange
from golden_hooks.guard.steps import step_for, steps_for_files


def result_of(judge: Judge, *, allow_drafts: bool = True) -> Result:
    """The result for any kind of change: a range, a merge or a plain commit."""
    if judge.change.kind == "range":
        return judge.with_promotion(judge.change)
    if judge.change.other_parents:
        return judge_merge(judge)
    return judge_commit(judge, allow_drafts=allow_drafts)


def judge_commit(judge: Judge, *, allow_drafts: bool = True) -> Result:
    """Judge the commit, and look at its whole branch where that can change the answer."""
    change = judge.change
    result = _with_resolutions(judge, judge.with_approvals(change))
    may_be_drafts = (
        allow_drafts and bool(result.refused) and judge.guard.earlier_config.guard.drafts
    )
    renamed = _renamed_paths(result) | _allowed_paths(result)
    withdrawn = {path for marker in sources.withdrawn_markers(change) for path in marker.paths}
    if not (result.refused or renamed or withdrawn):
        return result
    base = judge.checkout.base()
    if base is None or base.fork == change.before.commit:
        return result
    if may_be_drafts and not base.on_main_line:
        own_work = judge.against(judge.checkout.lower_branch() or base.fork)
        result = verdict.without_drafts(result, judge.with_approvals(own_work))
    if allow_drafts:
        result = _without_restores(judge, result, base.fork)
    if not (may_be_drafts or renamed or withdrawn):
        return result
    branch = judge.against(base.fork)
    reused = {path for path in renamed if _branch_changed_earlier(change, branch, path)}
    if any(old and change.before.entry(path) != old for path, (old, _) in branch.paths.items()):
        # An earlier commit may have renamed the test, and left its snapshot behind.
        reused |= {*filter(is_foreign, (value.address.path for value in result.added))}
    if paths := reused | (withdrawn & branch.paths.keys()):
        more = _rewrites_of_branch(judge, result, branch, paths, withdrawn)
        result = result._replace(rewrites=[*result.rewrites, *more])
    return result


def judge_merge(judge: Judge) -> Result:
    """Judge a merge from each parent. The base is the one that CI will compare the result with."""
    views = list(judge.change.from_each_parent)
    if not (paths := _contested_paths(judge, views)):
        return Result()
    theirs = judge.change.other_parents[-1]
    if merges_base := sources.merges_the_base(judge.repo, judge.checkout, theirs):
        views.reverse()
    from_base = _from_parent(judge, views[0], views, paths)
    if merges_base:
        from_other = judge.unapproved(views[1], paths) if from_base.refused else Result()
    else:
        from_other = _from_parent(judge, views[1], views, paths)
    base = judge.checkout.base()
    result = verdict.merge_result(
        from_base,
        from_other,
        own_markers={marker.approval.source for marker in judge.markers(judge.change).valid},
        merges_base=merges_base,
        on_main_line=bool(base and base.on_main_line),
    )
    return _with_resolutions(judge, result)


def _without_restores(judge: Judge, commit: Result, fork: str) -> Result:
    """Apply rule 13, if the branch's earlier commits touched a refused file."""
    paths, head = {one.address.path for one in commit.refused}, str(judge.change.before.commit)
    if not paths or paths.isdisjoint(commit_change(judge.repo, fork, head).paths):
        return commit
    earlier = commit_change(judge.repo, judge.checkout.lower_branch() or fork, head)
    try:
        return verdict.without_restores(commit, judge.with_approvals(earlier))
    except MissingHistoryError:
        return commit


def _rewrites_of_branch(
    judge: Judge, commit: Result, branch: Change, paths: set[str], withdrawn: set[str]
) -> Iterator[Rewrite]:
    """The rewrites in these files that the commit causes, but only the whole branch shows."""
    change = judge.change
    # What the commit is refused for already will get its steps, or be taken back.
    whole = judge.with_approvals(branch, [step_for(one, HISTORY) for one in commit.refused])
    whole = whole._replace(rewrites=[one for one in whole.rewrites if paths & {*one.paths}])
    added = {value.address for value in commit.added}
    for rewrite in whole.rewrites:
        own = [step for step in rewrite.covering if step.approval.source in change.paths]
        is_added = bool(own) and rewrite.addresses[-1] in added
        if is_added or any(step.kind == "replacement" for step in own):
            yield rewrite
    if not whole.refused:
        return
    earlier = commit_change(judge.repo, branch.before.commit, str(change.before.commit))
    allowed = _allowed_paths(commit)
    for rewrite in verdict.newly_refused(commit, whole, judge.with_approvals(earlier)):
        is_touched = not change.paths.keys().isdisjoint(rewrite.paths)
        if is_touched and rewrite.keeps_name and allowed.isdisjoint(rewrite.paths):
            yield rewrite._replace(cause="replacement")
        elif withdrawn.intersection(rewrite.paths):
            yield rewrite._replace(cause="withdrawn")
        elif rewrite.addresses[-1].path in change.paths:
            yield rewrite._replace(cause="branch")


def _from_parent(judge: Judge, view: Change, views: Sequence[Change], paths: set[str]) -> Result:
    """Judge the merge from one parent. What the others bring counts as approved."""
    steps = []
    for other in views:
        if other is not view:
            fork = sources.fork_of(judge.repo, view.before.commit, other.before.commit)
            brought = commit_change(judge.repo, fork, str(other.before.commit))
            result = judge.with_steps(brought, judge.markers(brought).valid, (), paths)
            unmarked = [*result.refused, *(Rewrite(*pair) for pair in result.renamed)]
            steps += [step_for(rewrite, HISTORY._replace(fork=fork)) for rewrite in unmarked]
    markers = sources.added_markers(view, judge.checkout.may_be_used).valid
    result = judge.with_steps(view, markers, steps, paths)
    if result.refused and judge.guard.trailers and judge.options.message:
        approvals = sources.trailer_claim(CommitChange(view, judge.options.message)).approvals
        steps += steps_for_files(result.refused, approvals)
        result = judge.with_steps(view, markers, steps, paths)
    return result


def _contested_paths(judge: Judge, views: Sequence[Change]) -> set[str]:
    """The guarded files whose result is not simply that of the only parent to change them."""
    paths = {path for view in views for path in view.paths if judge.guard.reaches(path)}
    if not paths:
        return paths
    fork = sources.fork_of(judge.repo, views[0].before.commit, views[1].before.commit)
    common = Snapshot.of_commit(judge.repo, fork) if fork else None

    def is_taken_over(path: str) -> bool:
        differing = [view.paths[path].old for view in views if path in view.paths]
        start = common and common.entry(path)
        return len(differing) < len(views) and all(old == start for old in differing)

    contested = {path for path in paths if not is_taken_over(path)}
    # The other end of a rename has to be seen too.
    ends = {path for view in views for path, sides in view.paths.items() if None in sides}
    return contested | (ends & paths) if contested & ends else contested


def _with_resolutions(judge: Judge, result: Result) -> Result:
    """While git waits for a conflict to be resolved, an approved resolution is enough."""
    steps = (step for marker in judge.markers(judge.change).valid for step in marker.steps)
    resolutions = {(step.end, step.new): step for step in steps if step.kind == "resolution"}
    if not (resolutions and judge.checkout.is_resolving()):
        return result

    def resolved(rewrite: Rewrite) -> Rewrite:
        step = resolutions.get((rewrite.addresses[-1], rewrite.new and rewrite.new.id))
        return rewrite._replace(covering=(step,)) if step and not rewrite.covering else rewrite

    return result._replace(rewrites=list(map(resolved, result.rewrites)))


def _renamed_paths(result: Result) -> set[str]:
    """The files in which a name appears, or a test's values may have changed their numbers."""
    values = [*result.added, *(value for pair in result.renamed for value in pair)]
    for rewrite in result.rewrites:
        if rewrite.new is None or rewrite.new.address != rewrite.address:
            values += [value for value in rewrite.values if value.test or rewrite.new]
    return {*(value.address.path for value in values), *result.moved_files.values()}


def _allowed_paths(result: Result) -> set[str]:
    """The files in which `guard.allow` frees a change.

    Together with the branch's earlier commits, that change may need a marker after all.
    """
    return {rewrite.address.path for rewrite in result.rewrites if rewrite.is_allowed}


def _branch_changed_earlier(change: Change, branch: Change, path: str) -> bool:
    """Whether the merge base has this file, and the branch's earlier commits changed it."""
    at_fork = branch.paths[path].old if path in branch.paths else None
    return at_fork is not None and at_fork != change.before.entry(path)
