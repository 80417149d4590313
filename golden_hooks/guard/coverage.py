"""The rules: which changes to expectations need a marker, and which steps cover them.

They judge the net change between two snapshots. `ranges` and `hook` build on that.

1. A value that changed needs steps that lead from the old value to the new.
   `total 119` became `total 121`: the steps 119→120 and 120→121 cover it; 120→121 alone does not.
2. If the base has moved on, the net change must be the sum of the steps' edits, and no more.
   An edit of line 20 is still covered after main edits line 3, but not together with line 25.
3. A value that is gone needs steps that lead to its removal. They cover the removal alone.
   After an approved removal of `a 1`, another `a 1` on the same branch needs a step of its own.
4. A new name is free, unless it overrides an expectation: `NAME_1.out` beside `NAME.out`.
5. A name that is gone is free if its value stands under a new name, and that pairing is the only
   one, or a whole test or file moves in order. `bill 1` = 119 may become `invoice 1` = 119.
6. A name on both sides with different values is rule 1, wherever the old value went.
   Moving `a` to `b` and adding another `a` is refused, and so is swapping `a` and `b`, also while
   their folder or file moves, or a part that their names share is renamed.
7. Renumbering is free if the test's source changed, and each value keeps its order or, inline, its
   asserted expression. `[false]` may become `[true, false]`.
8. A rename with an edit is one step that names both sides, and rule 1 holds for it.
   Approving `a` → `b` with line 3 edited does not cover a later edit of line 15 of `b`.
9. A step is about one expectation, and is spent once.
   One approved deletion of an empty file does not cover that of another empty file.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence

from golden_hooks.git.change import Change
from golden_hooks.guard import imprints, renames, routes, strays
from golden_hooks.guard.differences import Differences
from golden_hooks.guard.legacy import legacy_route
from golden_hooks.guard.model import Address, Rewrite, Route, Ruling, Step
from golden_hooks.guard.pool import StepPool
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.values import FileVersion, Version, VersionStore


def rule_on(
    change: Change,
    guard: Guard,
    store: VersionStore,
    steps: Iterable[Step],
    paths: Collection[str] | None = None,
) -> Ruling:
    """Apply the rules to a change, or to some of its paths."""
    reached = [path for path in change.paths if paths is None or path in paths]
    pool = StepPool(step for step in steps if step.kind != "resolution")
    return _Coverage(change, guard, store, pool, list(filter(guard.reaches, reached))).ruling()


class _Coverage:
    def __init__(
        self, change: Change, guard: Guard, store: VersionStore, pool: StepPool, paths: list[str]
    ) -> None:
        self._change, self._guard, self._store, self._pool = change, guard, store, pool
        self._moved = self._moved_files(paths)
        unread = {*self._moved, *self._moved.values()}
        self._found = Differences(change, guard, store, pool, (p for p in paths if p not in unread))
        self._gone, self._arrived = dict(self._found.gone), dict(self._found.arrived)
        self._covered: list[Rewrite] = []
        self._renamed = list(self._found.renumbered)

    def ruling(self) -> Ruling:
        refused = self._cover(Rewrite(old, new) for old, new in self._found.changed)
        replaced = self._split_replacements(refused)
        self._follow_steps()
        self._follow_free_renames()
        is_open, config = refused or self._gone, self._guard.earlier_config
        if is_open and strays.connect_renamed_files(self._change, config, self._pool):
            refused = self._cover(refused)
            self._follow_steps()
        refused = self._join_replacements(refused, replaced)
        refused += self._cover(self._likely_rewrites())
        refused = self._cover_by_strays(refused)
        refused = self._cover_whole_files(refused)
        added = [Rewrite(None, new, self._addition(new)) for new in self._found.overriding]
        rewrites = sorted([*self._covered, *refused, *added], key=_place)
        arrivals = [it for it in self._found.after.values() if it.address not in self._found.before]
        return Ruling(rewrites, self._renamed, self._moved, arrivals, [*self._arrived.values()])

    def _moved_files(self, paths: Sequence[str]) -> dict[str, str]:
        """Rule 5 for files that moved byte for byte. Those that a step names are read instead."""
        sides: tuple[list[Version], list[Version]] = [], []
        for path in paths:
            old, new = self._change.paths[path]
            if (entry := old or new) and not (old and new) and not self._pool.names_file(path):
                file = FileVersion(path, entry, not self._guard.covers(path))
                if old or self._guard.reaches_afterwards(path):
                    sides[old is None].append(self._store.whole(file))
        return {
            old.address.path: new.address.path
            for old, new in renames.free_renames(self._change.after, *sides)
            # A test's source must stay one that is read, and a guarded file one that is guarded.
            if old.file.inline == new.file.inline
            and (not old.file.inline or old.file.path.endswith(new.file.path.rpartition(".")[2]))
        }

    def _cover(self, rewrites: Iterable[Rewrite]) -> list[Rewrite]:
        """Rules 1 and 2, exact chains first. Returns the rewrites that stay refused."""
        rest = list(rewrites)
        for exact in (True, False) if self._pool else ():
            rest = [it for it in rest if not self._try(it, self._own_steps(it), exact=exact)]
        return rest

    def _try(self, rewrite: Rewrite, steps: Sequence[Step], *, exact: bool = False) -> bool:
        old, new = rewrite.old, rewrite.new
        route = self._route(old, new, steps, exact=exact) if old and steps else None
        if route:
            self._pool.spend(route)
            self._covered.append(rewrite._replace(route=_with_parts(route, steps)))
        return bool(route)

    def _route(
        self, old: Version, new: Version | None, steps: Sequence[Step], *, exact: bool = False
    ) -> Route | None:
        route = routes.by_chain(old.value, new and new.value, steps)
        if route or exact:
            return route
        return routes.by_edits(old, new, steps) or legacy_route(self._change.repo, old, new, steps)

    def _own_steps(self, rewrite: Rewrite) -> list[Step]:
        """Rule 9: the steps that name this expectation, or its test if the numbers have shifted."""
        sides = [side for side in (rewrite.old, rewrite.new) if side]
        steps = self._pool.steps(*(side.address for side in sides))
        if len(sides) == 2 and sides[0].address == sides[1].address:
            # Rule 6: a step that took the value to another name says nothing of this one.
            steps = [step for step in steps if step.end not in self._found.arrived]
        elif len(sides) == 2:
            # A replacement starts from the name's own earlier value, never from one moved there.
            names = self._pool.names(sides[0].address)
            steps = [it for it in steps if it.kind != "replacement" or it.address in names]
        if rewrite.old and rewrite.old.test:
            shifted = rewrite.old.test in self._found.shifted
            own = set(map(id, steps))
            siblings = (step for step in self._pool.siblings(rewrite.old) if id(step) not in own)
            steps += [step for step in siblings if shifted or not self._is_in_place(step)]
            steps = [step for step in steps if step.may_be_about(rewrite.address)]
        return steps

    def _is_in_place(self, step: Step) -> bool:
        """Whether the name that a step has still stands for the value that it was about."""
        held = self._found.before.get(step.address)
        if held is None:
            return step.address in self._found.after
        ids = {oid for it in self._pool.steps(step.address) for oid in (it.old, it.new)}
        return held.id in ids

    def _follow_steps(self) -> None:
        """Rules 3 and 8: take each gone value to where its steps end, or to its removal."""
        if not (self._pool and self._gone):
            return
        for exact in (True, False):
            for old in list(self._gone.values()):
                names = self._pool.names(old.address)
                ends = [self._arrived[name] for name in names if name in self._arrived]
                any(self._try_move(old, new, exact=exact) for new in (*ends, None))
        for by_weight in (False, True):
            self._follow_unnamed_moves(by_weight=by_weight)

    def _follow_unnamed_moves(self, *, by_weight: bool) -> None:
        """A free rename before or after the steps is in no marker, so the values must tell."""
        if not any(self._pool.steps(address) for address in (*self._gone, *self._arrived)):
            return
        waiting: defaultdict[Hashable, list[Version]] = defaultdict(list)
        for new in self._arrived.values() if self._gone else ():
            for meeting_point in self._meeting_points(new, -1, by_weight=by_weight):
                waiting[meeting_point].append(new)
        for old in list(self._gone.values()) if waiting else ():
            points = self._meeting_points(old, 1, by_weight=by_weight)
            found = [new for point in points for new in waiting.get(point, ())]
            found.sort(key=lambda new: new.address.entry != old.address.entry)
            any(self._try_move(old, new) for new in found if new.address in self._arrived)

    def _meeting_points(self, version: Version, sign: int, *, by_weight: bool) -> list[Hashable]:
        """The values that it may have had at a free rename: after its steps, or before them."""
        steps = self._pool.steps(version.address)
        if by_weight:
            edits = sum(imprints.total(step.imprints) for step in steps)
            return [(imprints.weight_of(version) + sign * edits) % imprints.MODULUS]
        return [version.id, *filter(None, (step.new if sign > 0 else step.old for step in steps))]

    def _try_move(self, old: Version, new: Version | None, *, exact: bool = False) -> bool:
        if new and not renames.may_move(self._change.after, old.address.path, new.address.path):
            return False
        rewrite = Rewrite(old, new)
        if new and old.value == new.value and not self._is_led(old, new):
            return False  # Rule 5 decides.
        if not self._try(rewrite, self._own_steps(rewrite), exact=exact):
            return False
        del self._gone[old.address]
        if new:
            del self._arrived[new.address]
        if new and old.value == new.value:
            self._covered.pop()
            self._renamed.append((old, new))
        return True

    def _is_led(self, old: Version, new: Version) -> bool:
        return new.address in self._pool.names(old.address)

    def _follow_free_renames(self) -> None:
        """Rule 5."""
        gone = (old for old in self._gone.values() if old.address not in self._found.pinned)
        for old, new in renames.free_renames(self._change.after, gone, self._arrived.values()):
            self._renamed.append((self._gone.pop(old.address), self._arrived.pop(new.address)))

    def _split_replacements(self, refused: Sequence[Rewrite]) -> dict[Address, Route]:
        """Rule 6: where a step gave a vacated name its value, the old one must still have left."""
        replaced = {}
        for old, new, *_ in refused if self._pool else ():
            steps = self._pool.steps(new.address) if new else []
            fresh = [it._replace(old=None) if it.kind == "replacement" else it for it in steps]
            if old and new and (route := routes.by_chain(None, new.value, fresh)):
                self._pool.spend(tuple(it for it in steps if it.kind == "replacement"))
                self._gone[old.address] = old
                replaced[old.address] = route
        return replaced

    def _join_replacements(
        self, refused: Sequence[Rewrite], replaced: dict[Address, Route]
    ) -> list[Rewrite]:
        left = {address for address in replaced if self._gone.pop(address, None) is None}
        before = {it.address: it.route for it in self._covered if it.address in left}
        self._covered = [it for it in self._covered if it.address not in left]
        self._renamed = [(old, new) for old, new in self._renamed if old.address not in left]
        for it in refused:
            if it.address in left:
                route = (*before.get(it.address, ()), *replaced[it.address])
                self._covered.append(it._replace(route=route))
        return [it for it in refused if it.address not in left]

    def _likely_rewrites(self) -> list[Rewrite]:
        """What is still gone, each beside the new value that seems to have taken its place."""
        # Version 1 recorded a rename with an edit as a bare deletion, so show what came instead.
        bare = [it for it in self._covered if not it.new and it.route[-1].hunks is not None]
        gone = [*self._gone.values(), *(it.old for it in bare if it.old)]
        pairs = renames.likely_renames(self._change.after, gone, self._arrived.values())
        successors = {old.address: new for old, new in pairs}
        self._covered = [
            it._replace(new=it.new or successors.get(it.address)) for it in self._covered
        ]
        return [Rewrite(old, successors.get(address)) for address, old in self._gone.items()]

    def _cover_by_strays(self, refused: list[Rewrite]) -> list[Rewrite]:
        if not (refused and self._pool):
            return refused
        offers = strays.Strays(self._change, self._found, self._pool)

        def is_covered(rewrite: Rewrite) -> bool:
            own = self._own_steps(rewrite)
            return any(self._try(rewrite, own + trail) for trail in offers.fitting(rewrite, own))

        return [rewrite for rewrite in refused if not is_covered(rewrite)]

    def _cover_whole_files(self, refused: list[Rewrite]) -> list[Rewrite]:
        """A step can be about a whole file: one of version 1, or of a file once unreadable."""
        found: dict[tuple[str, ...], Route | None] = {}
        rest = []
        for rewrite in refused:
            paths = tuple(rewrite.paths)
            if paths not in found:
                found[paths] = self._whole_file_route(rewrite) if self._pool else None
            if route := found[paths]:
                self._covered.append(rewrite._replace(route=route))
            else:
                rest.append(rewrite)
        return rest

    def _whole_file_route(self, rewrite: Rewrite) -> Route | None:
        if rewrite.old is None:
            return None
        old, path = self._store.whole(rewrite.old.file), rewrite.paths[-1]
        entry = self._change.after.entry(path)
        new = entry and self._store.whole(old.file._replace(path=path, entry=entry))
        steps = self._pool.steps(*map(Address, rewrite.paths))
        route = self._route(old, new, steps) if steps and rewrite.old.outline else None
        # With version 1, a deletion also stood for a rename with an edit, or a replacement.
        if not route and (len(rewrite.paths) > 1 or self._change.kind == "range"):
            route = routes.by_chain(old.value, None, (it for it in steps if it.hunks is not None))
        return route

    def _addition(self, new: Version) -> Route:
        """Rule 4. What it overrides is not changed, so a step need only lead to the new value."""
        return tuple(step for step in self._pool.steps(new.address) if step.new == new.id)[-1:]


def _with_parts(route: Route, steps: Sequence[Step]) -> Route:
    """A cumulative step sums up others, each with a reason that reviewers must see."""
    if not any(step.kind == "cumulative" for step in route):
        return route
    used = set(map(id, route))
    return (*(step for step in steps if id(step) not in used and not step.kind), *route)


def _place(rewrite: Rewrite) -> tuple[str, int]:
    side = rewrite.old or rewrite.new
    return rewrite.address.path, side.outline.line if side and side.outline else 0
