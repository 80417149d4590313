"""Put a change to the judge: read its values, gather its steps, and call `verdict`.

The hook, CI, `approve` and `log` all come through here.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, partial

from golden_hooks.config import config_or_default
from golden_hooks.git.change import Change, commit_change
from golden_hooks.git.history import Commit
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard import marker, sources, verdict
from golden_hooks.guard.marker import Marker
from golden_hooks.guard.model import HISTORY, Result, Rewrite, Sides, Step
from golden_hooks.guard.promotion import MainLineSteps
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.sources import AddedMarkers, Checkout, Claim, CommitChange
from golden_hooks.guard.steps import NameChanges, step_for
from golden_hooks.guard.values import ValueStore, read_sides
from golden_hooks.options import Options


class Judge:
    """Judges one change, and the related changes that its verdict depends on."""

    def __init__(
        self,
        change: Change,
        guard: Guard,
        options: Options,
        *,
        store: ValueStore | None = None,
        checkout: Checkout | None = None,
    ) -> None:
        self.change, self.guard, self.options, self.repo = change, guard, options, change.repo
        self.store = store or ValueStore(change.after)
        self.checkout = checkout or sources.current_checkout(
            self.repo, guard.earlier_config, options.landed
        )
        self.markers = cache(self._markers)
        """The markers that a change adds."""
        self.against = cache(change.against)
        """This change's result, as a change from another commit."""
        self._plain_net = cache(lambda change: self._net(change, ())[0])
        self.promoted: list[Commit] = []
        """The commits of main lines whose steps counted, once a range has been judged."""

    def result(self, *, allow_drafts: bool = True) -> Result:
        if self.change.kind == "range":
            return self.range(self.change)
        return self.merge() if self.change.other_parents else self.commit(allow_drafts=allow_drafts)

    def bare(self, change: Change, only: Collection[str] | None = None) -> Result:
        """The result if nothing were approved."""
        return self.with_steps(change, (), (), only)

    def with_steps(
        self,
        change: Change,
        markers: Sequence[Marker],
        steps: Sequence[Step],
        only: Collection[str] | None = None,
        *,
        guard: Guard | None = None,
        named: Iterable[str] = (),
        follow_base: bool = False,
    ) -> Result:
        """The one call of the verdict, on the whole change or `only` some of its files."""
        paths = {path for one in markers for path in one.paths}
        paths |= {*named, *(address.path for step in steps for address in step.addresses)}
        guard = guard or self.guard.for_change(change)
        sides = read_sides(change, guard, self.store, only=only, named=paths)
        steps = marker.steps_of(markers, steps, sides)
        return self._following_base(sides, steps) if follow_base else verdict.judge(sides, steps)

    def name_changes(self, start: str, end: str, paths: Collection[str]) -> NameChanges:
        """How the expectations of these files are named in one commit and in another."""
        change = commit_change(self.repo, start, end)
        return NameChanges(self.with_steps(change, (), (), paths, guard=self.guard))

    def _following_base(self, sides: Sides, steps: Sequence[Step]) -> Result:
        """If anything is refused, rename the steps whose expectation has another name by now."""
        result = verdict.judge(sides, steps)
        if result.refused and (renamed := self._renamed_by_base(sides, steps, result)):
            return verdict.judge(sides, [renamed.get(at, step) for at, step in enumerate(steps)])
        return result

    def _renamed_by_base(
        self, sides: Sides, steps: Sequence[Step], result: Result
    ) -> dict[int, Step]:
        refused = {path for rewrite in result.refused for path in rewrite.paths}
        sizes = Counter[object](value.test for value in sides.before.values() if value.test)
        by_fork: defaultdict[str, list[int]] = defaultdict(list)
        for at, step in enumerate(steps):
            fork, named = step.approval.fork, sides.before.get(step.origin or step.address)
            held = sides.before.get(step.address)
            if not fork or fork == sides.base or (held and held.id == step.old):
                continue
            # A name that the base still has can have passed to another value only by renumbering.
            if not named or (named.address.path in refused and sizes[named.test] > 1):
                by_fork[fork].append(at)
        if not (sides.base and by_fork):
            return {}
        # Only published history and the change's own count, so that every clone agrees.
        head = self.change.after.commit or self.change.before.commit or sides.base
        tips = [sides.base, head, *self.change.other_parents, *self.checkout.main_lines()]
        renamed: dict[int, Step] = {}
        for fork in sources.in_history_of(self.repo, tips, by_fork):
            paths = {name.path for at in by_fork[fork] for name in steps[at].addresses}
            names = self.name_changes(fork, sides.base, refused | paths)
            renamed |= {at: names.applied_to(steps[at], sides.base) for at in by_fork[fork]}
        return {at: step for at, step in renamed.items() if step is not steps[at]}

    # The net change

    def net(self, change: Change, more: Sequence[Step] = ()) -> Result:
        """With the change's markers and, for what they leave refused, its trailers and reverts."""
        return self._net(change, more)[0] if more else self._plain_net(change)

    def range(self, change: Change, more: Sequence[Step] = ()) -> Result:
        """As `net`; and where it promotes a main line, with the markers that this has pruned."""
        result, claimed = self._net(change, more)
        if not result.refused:
            return result
        commits = sources.commits_in(change, whole=False)
        landed = sources.on_main_lines(change, commits, self.checkout.main_lines())
        is_one_commit = [(one.parent, one.oid) for one in landed] == [_ends(change)]
        if not landed or is_one_commit:
            return result
        taken = self._main_line_steps(change, landed, result.refused)
        markers = self.markers(change).valid
        sides = read_sides(change, self.guard.for_change(change), self.store, named=change.paths)
        steps = taken.in_place_of(marker.steps_of(markers, [*more, *claimed], sides))
        promoted = self._following_base(sides, steps)
        if len(promoted.refused) >= len(result.refused):
            return result
        self.promoted = landed
        return promoted

    def claims(self, change: Change, paths: Collection[str]) -> Iterator[Claim]:
        """The trailers and true reverts in a change's commits that touch these paths."""
        trailers = self.guard.for_change(change).trailers
        own = self.change
        is_pending = change.after.commit is None or (change is own and self.options.message)
        commits = []
        if not (is_pending and change is own):
            listed = sources.commits_in(change, whole=trailers)
            commits = sources.possible_claims(self.repo, listed)
        if is_pending:
            commits.append(sources.pending_commit(own, self.options.message))
        for commit in commits:
            # A file that the result lacks may have been renamed to one of these.
            changed = commit.change.paths
            if trailers or any(path in paths or self._is_gone(path, change) for path in changed):
                yield from self._claims_of(commit, change.before.commit, trailers=trailers)

    def _is_gone(self, path: str, change: Change) -> bool:
        return self.guard.reaches(path) and not change.after.entry(path)

    def _net(self, change: Change, more: Sequence[Step]) -> tuple[Result, list[Step]]:
        markers = self.markers(change).valid
        result = self.with_steps(change, markers, more, follow_base=True)
        paths = {path for rewrite in result.refused for path in rewrite.paths}
        claimed = self._claimed_steps(self.claims(change, paths), result) if paths else []
        if claimed:
            result = self.with_steps(change, markers, [*more, *claimed], follow_base=True)
        return result, claimed

    def _claims_of(self, commit: CommitChange, base: str | None, *, trailers: bool) -> list[Claim]:
        revert = sources.revert_claim(commit, base, self.store, trailers=trailers)
        if revert or not trailers:
            return [revert] if revert else []
        return [sources.trailer_claim(commit)]

    def _claimed_steps(self, claims: Iterable[Claim], marked: Result) -> list[Step]:
        """Their steps, except for expectations that markers cover: an edit must not count twice."""
        covered = {rewrite.address for rewrite in marked.rewrites if rewrite.covering}
        reused = {one.address: one.old for one in marked.refused if one.keeps_name}
        steps = []
        for change, approvals in claims:
            is_trailer = any(approval.kind == "trailer" for approval in approvals.values())
            markers = self.markers(change).valid if is_trailer else []
            own = self.with_steps(change, markers, (), guard=self.guard) if approvals else Result()
            for rewrite in own.refused:
                named = [approvals[path] for path in rewrite.paths if path in approvals]
                if named and rewrite.address not in covered:
                    steps.append(step_for(rewrite, named[0]))
            # To its own commit, a name that the branch had vacated is merely new.
            for new in own.added if is_trailer else ():
                if new.address in reused and (approval := approvals.get(new.address.path)):
                    step = step_for(Rewrite(reused[new.address], new), approval)
                    steps.append(step._replace(kind="replacement"))
        return steps

    def _main_line_steps(
        self, change: Change, landed: Sequence[Commit], refused: Sequence[Rewrite]
    ) -> MainLineSteps:
        commits = sources.landed_changes(change, landed)
        if not any(one.parents[1:] or sources.declares_anything(one) for one, _ in commits):
            # Nothing was approved on the way, so only a rename can still be explained.
            refused = [one for one in refused if one.new and one.new.address != one.address]
        taken = MainLineSteps(rewrite.address.path for rewrite in refused)
        for commit, markers in commits:
            result = self._landed_commit(commit, markers, taken.paths)
            taken.add_commit(result, (step for one in markers for step in one.steps))
        return taken

    def _landed_commit(
        self, commit: CommitChange, markers: Sequence[Marker], paths: set[str]
    ) -> Result:
        """Judge these files in one commit of a main line, as its pull request was judged."""
        change = commit.change
        if paths.isdisjoint(change.paths):
            return Result()

        def judged(steps: Sequence[Step]) -> Result:
            judge = partial(self.with_steps, guard=self.guard, named=paths, follow_base=True)
            result = judge(change, markers, steps, paths)
            if all(rewrite.keeps_name for rewrite in result.rewrites):
                return result
            # A value that is gone from these files may have moved to another.
            return judge(change, markers, steps)

        result = judged(())
        if not (result.refused and (commit.parents[1:] or sources.declares_anything(commit))):
            return result
        inner = [commit]
        if commit.parents[1:]:
            inner = sources.possible_claims(self.repo, sources.commits_in(change, whole=False))
        base = change.before.commit
        trailers = bool(inner) and config_or_default(self.repo, base).guard.trailers
        claims = [found for one in inner for found in self._claims_of(one, base, trailers=trailers)]
        return judged(claimed) if (claimed := self._claimed_steps(claims, result)) else result

    # The hook

    def commit(self, *, allow_drafts: bool = True) -> Result:
        """Judge the commit being made, and look at its branch where that changes the answer."""
        change = self.change
        result = self.net(change)
        if result.refused:
            result = self._with_resolutions(result)
        drafts = allow_drafts and bool(result.refused) and self.guard.earlier_config.guard.drafts
        renamed = _renamed_paths(result)
        withdrawn = {path for one in sources.withdrawn_markers(change) for path in one.paths}
        base = (drafts or renamed or withdrawn) and self.checkout.base()
        if not base or base.fork == change.before.commit:
            return result
        if drafts and not base.on_main_line:
            start = self.checkout.lower_branch() or base.fork
            result = verdict.without_drafts(result, self.net(self.against(start)))
        branch = self.against(base.fork)
        suspect = {path for path in renamed if _differed_before(change, branch, path)}
        if suspect := suspect | (withdrawn & branch.paths.keys()):
            seen = self._seen_from_fork(result, branch, suspect, withdrawn)
            result = result._replace(rewrites=[*result.rewrites, *seen])
        return result

    def _seen_from_fork(
        self, result: Result, branch: Change, paths: set[str], withdrawn: set[str]
    ) -> Iterator[Rewrite]:
        """The rewrites in these files that only the whole branch shows."""
        change = self.change
        # What the commit is refused for already will get its steps, or be taken back.
        whole = self.net(branch, [step_for(rewrite, HISTORY) for rewrite in result.refused])
        whole = whole._replace(rewrites=[one for one in whole.rewrites if paths & {*one.paths}])
        for rewrite in whole.rewrites:
            replacing = (step for step in rewrite.covering if step.kind == "replacement")
            if any(step.approval.source in change.paths for step in replacing):
                yield rewrite
        if not whole.refused:
            return
        earlier = commit_change(self.repo, branch.before.commit, str(change.before.commit))
        for rewrite in verdict.newly_refused(result, whole, self.net(earlier)):
            if change.paths.keys().isdisjoint(rewrite.paths):
                yield rewrite._replace(cause="withdrawn")
            elif rewrite.keeps_name or withdrawn.intersection(rewrite.paths):
                yield rewrite._replace(cause="replacement" if rewrite.keeps_name else "withdrawn")

    def merge(self) -> Result:
        """Judge the merge being committed, from the parent that a later check will start from."""
        views = list(self.change.from_each_parent)
        if not (paths := self._contested_paths(views)):
            return Result()
        base, theirs = self.checkout.base(), self.change.other_parents[-1]
        if merges_base := sources.merges_the_base(self.repo, self.checkout, theirs):
            views.reverse()
        from_base = self._from_parent(views[0], views, paths)
        if merges_base:
            from_other = self.bare(views[1], paths) if from_base.refused else Result()
        else:
            from_other = self._from_parent(views[1], views, paths)
        own = {one.approval.source for one in self.markers(self.change).valid}
        on_main_line = bool(base and base.on_main_line)
        result = verdict.merge_result(
            from_base, from_other, own, merges_base=merges_base, on_main_line=on_main_line
        )
        return self._with_resolutions(result) if result.refused else result

    def _from_parent(self, view: Change, views: Sequence[Change], paths: set[str]) -> Result:
        """What the other parents bring is no change of the merge, so it counts as steps."""
        steps = []
        for other in views:
            if other is not view:
                fork = sources.fork_of(self.repo, view.before.commit, other.before.commit)
                brought = commit_change(self.repo, fork, str(other.before.commit))
                result = self.with_steps(brought, self.markers(brought).valid, (), paths)
                unmarked = [*result.refused, *(Rewrite(*pair) for pair in result.renamed)]
                steps += [step_for(rewrite, HISTORY._replace(fork=fork)) for rewrite in unmarked]
        markers = sources.added_markers(view, self.checkout.may_be_used).valid
        result = self.with_steps(view, markers, steps, paths, follow_base=True)
        if result.refused and self.guard.trailers and self.options.message:
            commit = CommitChange(view, self.options.message)
            approvals = sources.trailer_claim(commit).approvals
            for rewrite in result.refused:
                named = [approvals[path] for path in rewrite.paths if path in approvals]
                steps += [step_for(rewrite, approval) for approval in named[:1]]
            result = self.with_steps(view, markers, steps, paths, follow_base=True)
        return result

    def _contested_paths(self, views: Sequence[Change]) -> set[str]:
        """The guarded files whose result is not simply that of the only parent to change them."""
        paths = {path for view in views for path in view.paths if self.guard.reaches(path)}
        if not paths:
            return paths
        fork = sources.fork_of(self.repo, views[0].before.commit, views[1].before.commit)
        common = Snapshot.of_commit(self.repo, fork) if fork else None

        def is_taken_over(path: str) -> bool:
            differing = [view.paths[path].old for view in views if path in view.paths]
            start = common and common.entry(path)
            return len(differing) < len(views) and all(old == start for old in differing)

        contested = {path for path in paths if not is_taken_over(path)}
        # The other end of a rename has to be seen too.
        ends = {path for view in views for path, sides in view.paths.items() if None in sides}
        return contested | (ends & paths) if contested & ends else contested

    def _with_resolutions(self, result: Result) -> Result:
        """While git waits for a conflict to be resolved, an approved resolution is enough."""
        steps = (step for one in self.markers(self.change).valid for step in one.steps)
        resolutions = {(step.end, step.new): step for step in steps if step.kind == "resolution"}
        if not (resolutions and self.checkout.is_resolving()):
            return result

        def resolved(rewrite: Rewrite) -> Rewrite:
            step = resolutions.get((rewrite.addresses[-1], rewrite.new and rewrite.new.id))
            return rewrite._replace(covering=(step,)) if step and not rewrite.covering else rewrite

        return result._replace(rewrites=list(map(resolved, result.rewrites)))

    def _markers(self, change: Change) -> AddedMarkers:
        # In a merge, a marker that a parent brings is not the merge's own.
        own = None
        if change.other_parents:
            new = filter(marker.is_marker_path, change.paths)
            own = {path for path in new if not any(side.entry(path) for side in change.other_sides)}
        return sources.added_markers(change, self.checkout.may_be_used, own)


def _ends(change: Change) -> tuple[str | None, str | None]:
    return change.before.commit, change.after.commit


def _renamed_paths(result: Result) -> set[str]:
    """The files in which a name appears, or a test's values may have changed their numbers."""
    values = [*result.added, *(value for pair in result.renamed for value in pair)]
    for rewrite in result.rewrites:
        is_in_place = rewrite.new and rewrite.new.address == rewrite.address
        values += [] if is_in_place else [one for one in rewrite.values if one.test or rewrite.new]
    return {*(value.address.path for value in values), *result.moved_files.values()}


def _differed_before(change: Change, branch: Change, path: str) -> bool:
    """Whether the merge base has this file, and the branch's earlier commits changed it."""
    at_fork = branch.paths[path].old if path in branch.paths else None
    return at_fork is not None and at_fork != change.paths[path].old
