"""Put a change to the judge: read its values, gather its steps, and call `verdict`.

The hook, CI, `approve`, `log` and `backtest` all come through here.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import takewhile

from golden_hooks.common import layout
from golden_hooks.common.errors import MissingHistoryError
from golden_hooks.config import config_or_default
from golden_hooks.config.widening import continues_marked_edit, only_guards_more
from golden_hooks.expectations.insta import files_of_test
from golden_hooks.git.change import Change
from golden_hooks.git.history import Commit
from golden_hooks.git.repository import UNSHALLOW
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.git.trees import Trees
from golden_hooks.guard import marker, sources, verdict
from golden_hooks.guard.base_names import NameChanges, under_base_names
from golden_hooks.guard.marker import Marker
from golden_hooks.guard.model import HISTORY, Address, Result, Rewrite, Sides, Step
from golden_hooks.guard.promotion import MainLineSteps
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.sources import AddedMarkers, Checkout, Claim, CommitChange
from golden_hooks.guard.steps import step_for, steps_for_files
from golden_hooks.guard.values import FileVersion, ValueStore, read_sides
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
        commit: Commit | None = None,
    ) -> None:
        """Pass `commit` if the change is exactly that commit, which may spare reading history."""
        self.change, self.guard, self.options, self.repo = change, guard, options, change.repo
        self.store = store or ValueStore(change.after)
        self.checkout = checkout or sources.current_checkout(
            self.repo, guard.earlier_config, options.landed
        )
        self.markers = cache(self._markers)
        """The markers that a change adds."""
        self.against = cache(change.against)
        """This change's result, as a change from another commit."""
        self.commits = cache(sources.commits_in)
        """The commits of a change."""
        self._plainly_approved = cache(lambda change: self._approved(change, ())[0])
        self._trees = Trees(self.repo)
        self._is_plain_commit = commit is not None and sources.is_plain(commit, change)
        self.promoted: list[Commit] = []
        """The commits of main lines whose steps counted, once a range has been judged."""

    # Each of these four counts more than the one before it.

    def unapproved(self, change: Change, only: Collection[str] | None = None) -> Result:
        """The result if nothing were approved, for the whole change or `only` some files."""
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
    ) -> Result:
        """The result with these markers and steps. `named` files are read even if only moved."""
        paths = {path for one in markers for path in one.paths}
        paths |= {*named, *(address.path for step in steps for address in step.addresses)}
        guard = guard or self.guard.for_change(change)
        sides = read_sides(change, guard, self.store, only=only, named=paths)
        steps = marker.steps_of(markers, steps, sides)
        if only is not None:
            steps = [step for step in steps if _may_concern(step, change, only)]
        return self._verdict(change, sides, steps)

    def with_approvals(self, change: Change, more: Sequence[Step] = ()) -> Result:
        """With the change's own markers and, for what they leave refused, trailers and reverts."""
        return self._approved(change, more)[0] if more else self._plainly_approved(change)

    def with_promotion(self, change: Change, more: Sequence[Step] = ()) -> Result:
        """If the range holds commits of a main line, also with the markers that this has pruned."""
        if change is self.change and self._is_plain_commit:
            return self.with_steps(change, (), more)
        result, claimed = self._approved(change, more)
        # If the main line went on from a value, its marker must not bring that value back.
        outdated = [one for one in result.rewrites if one.covering and _has_later_step(one)]
        if not (result.refused or outdated):
            return result
        commits = self.commits(change)
        ends = change.before.commit, change.after.commit
        if [(commit.parent, commit.oid) for commit in commits] == [ends]:
            return result  # A single commit has pruned no marker of its range.
        landed = sources.on_main_lines(change, commits, self.checkout.main_lines())
        if not landed or [(commit.parent, commit.oid) for commit in landed] == [ends]:
            return result
        taken = self._main_line_steps(change, landed, [*result.refused, *outdated])
        markers = self.markers(change).valid
        sides = read_sides(change, self.guard.for_change(change), self.store, named=change.paths)
        abandoned = sides.succession.abandoned
        steps = taken.in_place_of(marker.steps_of(markers, [*more, *claimed], sides), abandoned)
        promoted = self._verdict(change, sides, steps)
        refused = {rewrite.address for rewrite in promoted.refused}
        is_stricter = any(rewrite.address in refused for rewrite in outdated)
        if len(promoted.refused) >= len(result.refused) and not is_stricter:
            return result
        self.promoted = landed
        return promoted

    def name_changes(self, start: str, base: Snapshot, paths: Collection[str]) -> NameChanges:
        """What became of the names in these files between a commit and a change's base."""
        change = sources.partial_change(self._trees, start, base, paths)
        return NameChanges(read_sides(change, self.guard, self.store, named=paths))

    def _verdict(self, change: Change, sides: Sides, steps: Sequence[Step]) -> Result:
        """File the steps under the names that the change's base uses, and judge."""
        base, missing = change.before.commit, set()

        def name_changes(names: Mapping[str, Collection[Address]]) -> dict[str, NameChanges]:
            # Only published history and the change's own count, so that every clone agrees.
            own = self.change
            ends = (base, own.after.commit or own.before.commit, *own.other_parents)
            tips = [*filter(None, ends), *self.checkout.main_lines()]
            known = sources.in_history_of(self.repo, tips, names)
            missing.update(names.keys() - known)
            return {
                fork: self.name_changes(
                    fork, change.before, self._places(fork, change, sides, names[fork])
                )
                for fork in known
            }

        result = verdict.judge(sides, under_base_names(steps, sides, base, name_changes))
        if missing and (result.refused or self.options.can_fetch) and self.repo.is_shallow:
            cause = "this shallow clone lacks the commit at which a marker was written"
            raise MissingHistoryError(cause, UNSHALLOW)
        return self._without_widening(change, result) if layout.CONFIG in change.paths else result

    def _without_widening(self, change: Change, result: Result) -> Result:
        """An edit of the config that only guards more needs no marker."""
        if not only_guards_more(change.before, change.after):
            return result
        is_new_commit = change is self.change and not (change.after.commit or change.other_parents)
        base = self.checkout.base() if is_new_commit else None
        if base and continues_marked_edit(self._trees.snapshot(base.fork), change):
            return result
        kept = [one for one in result.rewrites if one.covering or one.paths != [layout.CONFIG]]
        return result._replace(rewrites=kept)

    def _with_widening(self, change: Change, result: Result) -> Result:
        """Add such an edit as a step that was taken, to join the markers before and after it."""
        is_listed = any(layout.CONFIG in one.paths for one in result.rewrites)
        if is_listed or layout.CONFIG not in change.paths:
            return result
        if not only_guards_more(change.before, change.after):
            return result
        files = (FileVersion(layout.CONFIG, e, False) for e in change.paths[layout.CONFIG] if e)
        rewrite = Rewrite(self.store.whole(next(files)), self.store.whole(next(files)))
        taken = rewrite._replace(covering=(step_for(rewrite, HISTORY),))
        return result._replace(rewrites=[*result.rewrites, taken])

    def _places(
        self, fork: str, change: Change, sides: Sides, names: Collection[Address]
    ) -> set[str]:
        """The files that tell what became of these expectations since a marker's merge base."""
        paths = {name.path for name in names}
        if not all(name in sides.before for name in names):
            paths |= sides.files.keys()
        for name in names:
            held = sides.before.get(name)
            if held and held.test and not name.entry:
                # With a file for each value, the test's other files are needed too.
                numbered = files_of_test(layout.join(*held.test))
                paths.update(
                    takewhile(
                        lambda path: self._trees.entry(fork, path) or change.before.entry(path),
                        numbered,
                    )
                )
        return paths

    def claims(self, change: Change, paths: Collection[str]) -> Iterator[Claim]:
        """The trailers and true reverts in a change's commits that touch these paths."""
        trailers = self.guard.for_change(change).trailers
        own = self.change
        is_pending = change.after.commit is None or (change is own and self.options.message)
        commits = []
        if not (is_pending and change is own):
            if trailers:
                sources.require_all_commits(change)
            commits = sources.possible_claims(self.repo, self.commits(change))
        if is_pending:
            commits.append(sources.pending_commit(own, self.options.message))
        for commit in commits:
            # A file that the result lacks may have been renamed to one of these.
            changed = commit.change.paths
            if trailers or any(path in paths or self._is_gone(path, change) for path in changed):
                yield from self._claims_of(commit, change.before.commit, trailers=trailers)

    def _is_gone(self, path: str, change: Change) -> bool:
        return self.guard.reaches(path) and not change.after.entry(path)

    def _approved(self, change: Change, more: Sequence[Step]) -> tuple[Result, list[Step]]:
        markers = self.markers(change).valid
        result = self.with_steps(change, markers, more)
        paths = {path for rewrite in result.refused for path in rewrite.paths}
        claimed = self._claimed_steps(self.claims(change, paths), result) if paths else []
        if claimed:
            result = self.with_steps(change, markers, [*more, *claimed])
        return result, claimed

    def _claims_of(self, commit: CommitChange, base: str | None, *, trailers: bool) -> list[Claim]:
        revert = sources.revert_claim(commit, base, self.store, trailers=trailers)
        if revert or not trailers:
            return [revert] if revert else []
        return [sources.trailer_claim(commit)]

    def _claimed_steps(self, claims: Iterable[Claim], marked: Result) -> list[Step]:
        """Their steps, except for expectations that markers cover: an edit must not count twice."""
        covered = {rewrite.address for rewrite in marked.rewrites if rewrite.covering}
        covered -= {rewrite.address for rewrite in marked.refused}
        reused = {one.address: one.old for one in marked.refused if one.keeps_name}
        steps = []
        for change, approvals in claims:
            is_trailer = any(approval.kind == "trailer" for approval in approvals.values())
            markers = self.markers(change).valid if is_trailer else []
            own = self.with_steps(change, markers, (), guard=self.guard) if approvals else Result()
            open_ones = (rewrite for rewrite in own.refused if rewrite.address not in covered)
            steps += steps_for_files(open_ones, approvals)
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
        is_left_behind = any(rewrite.old_stays for rewrite in refused)
        for commit, markers in commits:
            if is_left_behind:
                # The commit that abandoned a value need not touch its file, only its successor's.
                taken.paths.update(filter(self.guard.reaches, commit.change.paths))
            result = self._landed_commit(commit, markers, taken.paths)
            result = self._with_widening(commit.change, result)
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
            judge = partial(self.with_steps, guard=self.guard, named=paths)
            result = judge(change, markers, steps, paths)
            if all(rewrite.keeps_name and rewrite.covering for rewrite in result.rewrites):
                return result
            # A value that is gone from these files may have moved to another.
            return judge(change, markers, steps)

        result = judged(())
        if not (result.refused and (commit.parents[1:] or sources.declares_anything(commit))):
            return result
        inner = [commit]
        if commit.parents[1:]:
            inner = sources.possible_claims(self.repo, self.commits(change))
        base = change.before.commit
        trailers = bool(inner) and config_or_default(self.repo, base).guard.trailers
        claims = [found for one in inner for found in self._claims_of(one, base, trailers=trailers)]
        return judged(claimed) if (claimed := self._claimed_steps(claims, result)) else result

    def _markers(self, change: Change) -> AddedMarkers:
        # In a merge, a marker that a parent brings is not the merge's own.
        own = None
        if change.other_parents:
            new = filter(marker.is_marker_path, change.paths)
            own = {path for path in new if not any(side.entry(path) for side in change.other_sides)}
        return sources.added_markers(change, self.checkout.may_be_used, own)


def _has_later_step(rewrite: Rewrite) -> bool:
    return any(rewrite.new and step.old == rewrite.new.id for step in rewrite.steps)


def _may_concern(step: Step, change: Change, paths: Collection[str]) -> bool:
    """A file that the base lacks may have been renamed to one of these."""
    is_named = any(name.path in paths for name in step.addresses)
    return is_named or not change.before.entry(step.address.path)
