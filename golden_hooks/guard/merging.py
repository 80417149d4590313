"""While a merge is being committed, tell the merger's own edits from what the parents bring.

12. What a parent brings is no change of the merge. Anything else is, and so is dropping an update
    that a main line has. Approving it approves the resolution, and no earlier edit of the branch.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from golden_hooks.git import history
from golden_hooks.git.branches.base import BranchBase
from golden_hooks.git.change import Change, commit_change
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard.added import added_steps
from golden_hooks.guard.coverage import rule_on
from golden_hooks.guard.model import Address, Rewrite, Ruling
from golden_hooks.guard.net import NetJudge, steps_of_parent


def rule_on_merge(net: NetJudge) -> Ruling:
    """Judge the result from the parent that a later check will start from, then from the others."""
    change = net.change
    views = parent_views(change)
    paths = _contested_paths(net, views)
    if not paths:
        return Ruling([], [], {}, [])
    base = net.base
    if _brings_the_base(net, base):
        views.reverse()
    first, *others = views
    ruling = _seen_from(net, first, views, paths)
    plain = {it.address.path for it in ruling.rewrites if it.route and not it.address.entry}
    seconds = [_seen_from(net, view, views, paths - plain) for view in others]
    rewrites = [
        judged
        for rewrite in ruling.rewrites
        for judged in _judged_first(rewrite, first is change, base, seconds, net)
    ]
    settled = {side.address for it in ruling.rewrites for side in it[:2] if side}
    for view, second in zip(others, seconds, strict=True):
        for rewrite in second.rewrites:
            if not settled.isdisjoint(side.address for side in rewrite[:2] if side):
                continue
            if rewrite.route or _differs(rewrite, ruling):
                rewrites.append(rewrite)
            elif view is not change:
                rewrites.append(rewrite._replace(cause="dropped elsewhere"))
    return Ruling([it for it in rewrites if not _is_brought(it, views)], [], {}, [])


def parent_views(change: Change) -> list[Change]:
    """The merge as a change from each of its parents."""
    return [change, *map(change.against, change.other_parents)]


def fork_of(one: Change, other: Change) -> str | None:
    return history.find_merge_base(one.repo, str(one.before.commit), str(other.before.commit))


def _contested_paths(net: NetJudge, views: Sequence[Change]) -> set[str]:
    """The guarded files whose result is not simply that of the only parent to change them."""
    paths = {path for view in views for path in view.paths if net.guard.reaches(path)}
    if not paths:
        return paths
    fork = fork_of(views[0], views[1])
    common = Snapshot.of_commit(net.change.repo, fork) if fork else None

    def is_taken_over(path: str) -> bool:
        differing = [view.paths[path].old for view in views if path in view.paths]
        start = common and common.entry(path)
        return len(differing) < len(views) and all(old == start for old in differing)

    contested = {path for path in paths if not is_taken_over(path)}
    # The other end of a rename has to be seen too.
    ends = {p for view in views for p, it in view.paths.items() if None in it and p in paths}
    return contested | ends if contested & ends else contested


def _brings_the_base(net: NetJudge, base: BranchBase | None) -> bool:
    repo, theirs = net.change.repo, net.change.other_parents[-1]
    if base and base.on_main_line:
        return history.find_merge_base(repo, base.ref, theirs) == theirs
    return net.has_landed(theirs)


def _seen_from(
    net: NetJudge, view: Change, views: Sequence[Change], paths: Collection[str]
) -> Ruling:
    if not paths:
        return Ruling([], [], {}, [])
    parents = []
    for other in views:
        if other is not view:
            brought = commit_change(view.repo, fork_of(view, other), str(other.before.commit))
            parents += steps_of_parent(net.bare(brought, paths), approved_only=False)
    steps = [*net.markers(net.change)[0], *parents]
    ruling = rule_on(view, net.guard, net.store, steps, paths)
    if ruling.refused:
        # This parent may hold a squashed copy of the other's first commits. Markers tell the rest.
        marked = [*added_steps(view, used_among=net.used_seals)[0], *parents]
        again = rule_on(view, net.guard, net.store, marked, paths)
        if {it.address for it in again.refused} < {it.address for it in ruling.refused}:
            steps, ruling = marked, again
    if ruling.refused and net.guard.trailers and net.options.message is not None:
        steps += net.claimed_steps(view, paths, net.options.message)
        return rule_on(view, net.guard, net.store, steps, paths)
    return ruling


def _judged_first(
    rewrite: Rewrite,
    is_ours: bool,
    base: BranchBase | None,
    seconds: Sequence[Ruling],
    net: NetJudge,
) -> Iterator[Rewrite]:
    if rewrite.route or all(_differs(rewrite, second) for second in seconds):
        yield rewrite
    elif not is_ours:
        yield rewrite._replace(cause="dropped")
    elif base and base.on_main_line and rewrite.old:
        # A branch may give up an update of its own, until that has been published.
        published = Snapshot.of_commit(net.change.repo, base.fork)
        if published.entry(rewrite.address.path) == rewrite.old.file.entry:
            yield rewrite._replace(cause="dropped")


def _differs(rewrite: Rewrite, other: Ruling) -> bool:
    """Whether the result differs here from another parent too."""
    address = rewrite.new.address if rewrite.new else rewrite.address
    names = [side.address for it in other.rewrites for side in it[:2] if side]
    names += [version.address for version in other.arrivals]
    return any(_overlap(address, name) for name in names)


def _overlap(one: Address, other: Address) -> bool:
    return one.path == other.path and (one.entry == other.entry or not (one.entry and other.entry))


def _is_brought(rewrite: Rewrite, views: Sequence[Change]) -> bool:
    """Whether it is covered, and nothing new: a parent's version, or the parents' edits."""
    is_taken = any(rewrite.paths[-1] not in view.paths for view in views)
    is_merged = all(step.approval.kind == "parent" for step in rewrite.route)
    return bool(rewrite.route) and (is_taken or is_merged)
