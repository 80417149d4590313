"""The judge: every rule that decides whether a change to an expectation passes.

It is a pure function of the values before, the values after, and the steps that were approved.
It does not run git, and it never searches for a reading under which a change would pass.

                 ┌ by name ─────────┐
    values ──────┤ by recorded step ├── pairs ──┬ same value: free
    steps ───────┤ by equal value   │           ├ its steps chain, or add up: approved
                 └ by succession ───┘           └ anything else: refused

Each rule is one function below, with an example. Rules 1 to 9 judge any change. Rules 10 to 13 are
for the hook, which combines the results of several changes so as to agree with CI.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import filterfalse
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.guard import allowed, edits, pairing, renames, renumbering
from golden_hooks.guard.model import (
    NOWHERE,
    Address,
    Pair,
    Result,
    Rewrite,
    Sides,
    Step,
    Steps,
    Value,
)
from golden_hooks.guard.pairing import Renames, Unpaired
from golden_hooks.guard.renames import OldValues
from golden_hooks.guard.steps import Chains, OwnSteps, after_steps, by_expectation


def judge(sides: Sides, steps: Sequence[Step]) -> Result:
    """Pair the old and new values, and decide for each pair whether it is free or approved."""
    own = own_steps(sides, steps)
    found, preferred = _pair_all(sides, own), sides.succession.preferred
    whole_file = cache(partial(whole_file_steps, sides, own))

    def judged(old: Value, new: Value | None, steps: Sequence[Step]) -> Rewrite:
        stays = new is not None and (
            new.address in found.successors or preferred.get(new.address) == old.address
        )
        relevant = _steps_for_pair(sides, old, new, steps)
        covering = covering_steps(old, new, relevant)
        if old.outline and not (covering or stays):
            covering = whole_file(old.address.path, (new or old).address.path)
        covering = (
            covering or found.allowed.get(old.address) or allowed.added_lines(sides, old, new)
        )
        return Rewrite(old, new, covering, relevant, old_stays=stays)

    rewrites = [judged(old, new, own.get(old.address, ())) for old, new in found.changed]
    added = []
    for new in found.added:
        if not is_free_addition(sides, new):
            leading = [step for step in own.get(new.address, ()) if step.new == new.id]
            rewrites.append(Rewrite(None, new, tuple(leading)))
        elif general := overridden_value(sides, new):
            leading = [step for step in own.get(general.address, ()) if step.end == new.address]
            rewrites.append(judged(general, new, leading))
        elif new.address.path not in sides.unguarded:
            added.append(new)
    return Result(sorted(rewrites, key=_place), found.renamed, added, sides.moved_files)


class _Pairs(NamedTuple):
    renamed: Renames
    changed: list[tuple[Value, Value | None]]
    added: list[Value]
    successors: Collection[Address]
    """The new names that take the place of an abandoned one."""
    allowed: Mapping[Address, Steps]
    """The removals that `guard.allow` frees."""


def _pair_all(sides: Sides, own: OwnSteps) -> _Pairs:
    """Pair by name, then by recorded step, then by equal value, then by succession."""
    before = OldValues(sides.before.values())
    pairs, overwritten = _pair_in_place(sides, own, before)
    kept = [(old, new) for old, new in pairs if old and new]
    abandoned, carried = abandoned_values(sides, kept), sides.succession.carried
    idle = set(carried.values())
    additions = [new for old, new in pairs if new and not old and new.address not in idle]
    revived = revived_values(sides, kept)
    rest = Unpaired(
        sides.redirects,
        gone=[*(old for old, new in pairs if old and not new), *abandoned.values()],
        added=(new for new in (*additions, *revived) if _may_succeed(sides, new)),
        succession=sides.succession._replace(abandoned=abandoned.keys()),
    )
    removed = follow_steps(rest, own)
    rest.pair_all(free_renames(_as_approved(rest, own, without=overwritten), before))
    moved = rest.take_pairs()
    rest.pair_all(successors(_as_approved(rest, own)))
    allowances = allowed.removed_tests(sides, rest)
    removed += map(rest.gone.pop, allowances)
    for new in revived:
        rest.added.pop(new.address, None)  # It is no addition, so only its test can pair it.
    pairing.pair_guesses(rest)
    taken = {new.address for _, new in (*moved, *rest.pairs)}
    kept = [*((old, new) for old, new in kept if new.address not in taken), *moved]
    removed += (old for old in rest.gone.values() if old.address not in abandoned)
    kept += (
        (old, sides.after[carried[name]]) for name, old in rest.gone.items() if name in carried
    )
    return _Pairs(
        renamed=[
            (old, new) for old, new in kept if old.key == new.key and old.address != new.address
        ],
        changed=[
            *((old, new) for old, new in kept if old.key != new.key),
            *rest.pairs,
            *((old, None) for old in removed),
        ],
        added=[
            new for new in additions if new.address in rest.added or not _may_succeed(sides, new)
        ],
        successors={new.address for old, new in (*moved, *rest.pairs) if old.address in abandoned},
        allowed=allowances,
    )


def covering_steps(old: Value, new: Value | None, steps: Steps) -> Steps:
    """The steps that approve this change; none if it is refused."""
    if chain := chained_steps(old, new, steps):
        # A cumulative step spans the others, and reviewers must see their reasons too.
        if any(step.kind == "cumulative" for step in chain):
            in_chain = set(map(id, chain))
            return (*(step for step in steps if id(step) not in in_chain), *chain)
        return chain
    if summed := summed_steps(old, new, steps):
        return summed
    # A marker of version 1 records a rename with an edit as a deletion.
    deletions = [step for step in steps if step.kind == "deletion"]
    return chained_steps(old, None, deletions) if new and new.address != old.address else ()


def chained_steps(old: Value, new: Value | None, steps: Sequence[Step]) -> Steps:
    """Rule 1. A changed or removed value passes if its steps chain from the old value to the new.

    `119` became `121`. The steps 119→120 and 120→121 cover that; 120→121 alone does not.
    An approved removal covers the removal, and no other value under that name. An approval counts
    once: after 119→120 and 120→119, another `120` needs a step of its own.
    """
    chains = Chains(old, steps)
    leaving = [step for step in steps if step.old == old.id != step.new]
    returning = [step for step in steps if step.new == old.id != step.old and chains.reach(step)]
    is_spent = 0 < len(leaving) <= len(returning) and not any(step.kind for step in leaving)
    return () if is_spent else chains.to(new)


def summed_steps(old: Value, new: Value | None, steps: Steps) -> Steps:
    """Rule 2. Else it passes if the edits of all its steps, together, are the net change.

    An approved edit of line 20 is still covered after a rebase onto an edit of line 3, but not
    together with an edit of line 25, nor if it would fit another place as well as line 20.
    """
    return steps if edits.add_up(old, new, steps) else ()


def whole_file_steps(sides: Sides, own: OwnSteps, path: str, new_path: str) -> Steps:
    """Steps may name a file that could not be read by entry. Rules 1 and 2 then apply to it."""
    old, new = sides.files[path][0], sides.files[new_path][1]
    steps = tuple(own.get(Address(path), ()))
    return covering_steps(old, new, steps) if old and steps else ()


def own_steps(sides: Sides, steps: Sequence[Step]) -> OwnSteps:
    """Rule 3. A step belongs to the expectation that it names, and never covers another.

    The approval of `admin 1` from false to true does not cover `guest 1`, even if `admin 1` is
    gone. `base_names` has given each step the name that its expectation has before the change.
    A step that only let a conflict be committed covers nothing afterwards.
    """
    return by_expectation(sides, [step for step in steps if step.kind != "resolution"])


def pair_by_name(old: Iterable[Value], new: Iterable[Value]) -> list[Pair]:
    """Rule 4. A name on both sides is one expectation, wherever its old value went.

    Swapping `a` and `b` is two rewrites. So is moving `a` to `b` and adding another `a`, on any
    branch and in any number of commits.
    """
    unpaired = {value.address: value for value in new}
    pairs: list[Pair] = [(value, unpaired.pop(value.address, None)) for value in old]
    return pairs + [(None, value) for value in unpaired.values()]


def proves_shift(before: OldValues, old: Value, new: Value) -> bool:
    """Rule 5. Under names that count, a value may shift if nothing else could explain that.

    A new first row moves a rendered page from `t 1` to `t 2`, and an inline snapshot follows its
    asserted expression. But `[false]` becoming `[true, false]` may as well be a flipped value, so
    a common one shifts only if no other arrives beside it. Values in another order are swapped.
    """
    if old.subject is not None:
        return old.subject == new.subject
    return old.key == new.key and before.is_unique(old)


def is_free_addition(sides: Sides, new: Value) -> bool:
    """Rule 6. A new name is free, unless it overrides another: `a_1.out` beside `a.out`."""
    return new.address not in sides.overriding


def follow_steps(rest: Unpaired, own: OwnSteps) -> list[Value]:
    """Rule 7. A value whose name is gone went where its steps say. Returns those they remove.

    `a` was approved as `b` with line 3 edited. `a` and `b` are then one expectation, so a later
    edit of `b` is refused, though `b` is a new name. An approved removal does not cover a test
    that goes on under another title.
    """
    by_key = {new.key: new for new in rest.added.values()}
    numbered = {(new.test, new.key) for new in rest.added.values() if new.test}

    def is_elsewhere(approved: tuple[str, str] | None, target: Value) -> bool:
        """Whether the approved value was renumbered or renamed once more. Rule 8 then decides."""
        if approved is None or approved not in by_key:
            return False
        return (target.test, approved) in numbered or renames.is_distinctive(by_key[approved])

    removed = []
    for old in [old for old in rest.gone.values() if old.address in own]:
        steps = [step for step in own[old.address] if step.kind != "deletion"]
        targets = [rest.added[step.end] for step in steps if step.end in rest.added]
        # Removing what a rename left behind says nothing of the value under the new name.
        steps = [step for step in steps if step.new or step.address != old.address or not targets]
        chains = Chains(old, steps)
        if rest.has_heir(old):
            # Its test may have gone on to yet another name, and left these behind too.
            for target in filterfalse(rest.is_read, targets):
                rest.added.pop(target.address, None)
            if not (targets := list(filter(rest.is_read, targets))):
                continue
        if reached := [new for new in targets if chains.to(new)]:
            rest.pair(old, reached[-1])
        elif chains.to(None):
            if old.address not in rest.succession.abandoned:
                removed.append(rest.gone.pop(old.address))
        elif targets and not any(is_elsewhere(end, targets[-1]) for end in chains.ends):
            rest.pair(old, targets[-1])
    return removed


def free_renames(rest: Unpaired, before: OldValues) -> Renames:
    """Rule 8. A rename is free if the value is the same, and no other pairing explains it.

    `bill 1` = 119 may become `invoice 1` = 119. If a new `total 1` = 666 arrives beside it, that
    may be the renamed test, so the value must be distinctive or its assertion the same. It is not
    free if values swapped places while their file, folder or group was renamed.
    """
    equal = pairing.equal_values(rest)
    doubted = renames.swapped(rest, equal) | renames.by_chance(rest, equal, before)
    # Within one test, a value keeps its order. That is rule 5.
    return [
        (old, new)
        for old, new in equal
        if old.address not in doubted and not (old.address.entry and Rewrite(old, new).keeps_name)
    ]


def abandoned_values(sides: Sides, kept: Renames) -> dict[Address, Value]:
    """Rule 9. An expectation that the change abandons is gone, though its bytes stay.

    The test `total` becomes `sums`, and its tool writes `sums 1` = 666 beside `total 1` = 119.
    That is a rewrite, and with 119 a free rename. With no successor it needs no marker.
    """
    abandoned = sides.succession.abandoned
    return {name: sides.before[name] for name in sides.succession.carried} | {
        old.address: old for old, new in kept if new.address in abandoned
    }


def revived_values(sides: Sides, kept: Renames) -> list[Value]:
    """Rule 9 in reverse: a value that no test read is new to the test that starts to read it.

    The test `sums` becomes `total` again, and so expects 119 in place of 666. That is a rewrite,
    though no snapshot file changes. With no predecessor, the value is judged under its own name.
    """
    return [new for _, new in kept if new.address in sides.succession.revived]


def overridden_value(sides: Sides, new: Value) -> Value | None:
    """Rule 9 for a name that is preferred to one that stays: `a_linux.golden` to `a.golden`."""
    name = sides.succession.preferred.get(new.address)
    if name is None or new.key == sides.before[name].key:
        return None
    # A variant may equal the general value as the same change updates that.
    if name.path != new.address.path and new.key == sides.after[name].key:
        return None
    return sides.before[name]


def successors(rest: Unpaired) -> Renames:
    """Pair each old value that is left with the new one that most likely took its place.

    This frees nothing. It lets a rename with an edit be shown, and approved, as one diff.
    """
    rest.pair_all(renames.unswapped(rest, pairing.equal_values(rest)))
    pairing.pair_successors(rest)
    return rest.pairs


def without_drafts(commit: Result, branch: Result) -> Result:
    """Rule 10. With `drafts`, a commit's rewrite passes if the whole branch's change to it does.

    A snapshot that the branch added may be edited, and a value may go back to the base's.
    Baselines and the config are never drafts.
    """
    refused = branch.refused
    # A value that the branch lost may live on in any other, under a new name.
    if not all(rewrite.keeps_name for rewrite in refused):
        return commit
    refused_names = _ChangedNames(Result(refused))
    # Numbers may have shifted, so any value in such a file may be the refused one.
    numbered = {one.address.path for one in refused if one.values[0].test}

    def is_draft(rewrite: Rewrite) -> bool:
        return not rewrite.covering and not any(
            name in refused_names or name.path in numbered or layout.in_golden(name.path)
            for name in rewrite.addresses
        )

    return commit._replace(rewrites=[one for one in commit.rewrites if not is_draft(one)])


def newly_refused(commit: Result, branch: Result, earlier: Result) -> list[Rewrite]:
    """Rule 11. A commit is also refused for what it makes the whole branch refused for.

    After `git mv a b` is committed, adding another `a` is refused. So is removing a marker that
    the branch needs. `earlier` is the branch without this commit.
    """
    shown = {rewrite.new.address for rewrite in commit.refused if rewrite.new}
    # A name whose loss was refused already is refused anew if this commit reuses it.
    reused = {new.address for new in commit.added}
    known = {one.address for one in earlier.refused if one.keeps_name or one.address not in reused}
    return [
        rewrite
        for rewrite in branch.refused
        if rewrite.address not in known and rewrite.addresses[-1] not in shown
    ]


def merge_result(
    from_base: Result,
    from_other: Result,
    own_markers: Collection[str],
    *,
    merges_base: bool,
    on_main_line: bool,
) -> Result:
    """Rule 12. A merge answers for its own edits, and for a main line's update that it drops.

    Each result judges the merge from one parent, with what the other parent brings as steps.
    `from_base` judges it from the parent that CI will compare the result with: main, if main is
    merged into a branch. `git merge -s ours main` is refused if main has an update. Dropping the
    update of any other merged branch is a warning, and dropping one's own is free.
    """
    in_other, in_base = _ChangedNames(from_other), _ChangedNames(from_base)
    rewrites = []
    for rewrite in from_base.rewrites:
        if rewrite.covering:
            approvals = (step.approval for step in rewrite.covering)
            is_own = any(one.kind == "trailer" or one.source in own_markers for one in approvals)
            rewrites += [rewrite] if is_own else []
        elif rewrite.addresses[-1] in in_other:
            rewrites.append(rewrite)
        elif merges_base or on_main_line:
            rewrites.append(rewrite._replace(cause="dropped"))
    for rewrite in () if merges_base else from_other.refused:
        if not any(address in in_base for address in rewrite.addresses):
            rewrites.append(rewrite._replace(cause="dropped elsewhere"))
    return Result(rewrites)


def without_restores(commit: Result, earlier: Result) -> Result:
    """Rule 13. A commit may take back exactly what its branch is refused for.

    If an earlier commit made `119` into `666` with no marker, making it `119` again needs none.
    `earlier` is the branch without this commit.
    """

    def ends(start: Value, end: Value) -> object:
        return start.key, end.address, end.key

    refused = {ends(one.old, one.new) for one in earlier.refused if one.old and one.new}
    kept = [
        one
        for one in commit.rewrites
        if one.covering or not (one.old and one.new and ends(one.new, one.old) in refused)
    ]
    return commit._replace(rewrites=kept)


def _pair_in_place(
    sides: Sides, own: OwnSteps, before: OldValues
) -> tuple[list[Pair], set[Address]]:
    """Apply rules 4 and 5. Also returns the old names whose number now holds another value.

    An equal value that is new elsewhere is no rename of those. Only an assertion that leaves its
    test may go elsewhere, while the later ones move up.
    """
    pairs: list[Pair] = []
    overwritten: set[Address] = set()
    old_rest, new_rest = dict(sides.before), dict(sides.after)
    for old, new in renumbering.numbered_runs(sides):
        is_open = all(value.address in old_rest for value in old) and all(
            value.address in new_rest for value in new
        )
        if is_open and (found := renumbering.pair(old, new, own, partial(proves_shift, before))):
            pairs += found
            for rest, values in ((old_rest, old), (new_rest, new)):
                for value in values:
                    del rest[value.address]
            if len(new) >= len(old) and not old[0].file.inline:
                overwritten |= {
                    one.address for one in old if sides.after.get(one.address, one).key != one.key
                }
    return pairs + pair_by_name(old_rest.values(), new_rest.values()), overwritten


def _as_approved(rest: Unpaired, own: OwnSteps, without: Collection[Address] = ()) -> Unpaired:
    """The gone values as their steps leave them, since a rename may follow an approved edit."""
    held = {new.key for new in rest.added.values()}
    gone = (old for old in rest.gone.values() if old.address not in without)
    return rest.copy(after_steps(old, own, held) or old for old in gone)


def _may_succeed(sides: Sides, new: Value) -> bool:
    """A value that moves to where it is not guarded, or not read, is lost and not renamed."""
    is_lost = new.address.path in sides.unguarded or new.address in sides.succession.abandoned
    # Another platform's variant may have been renamed to this one. Another assertion cannot.
    is_placed = sides.succession.preferred.get(new.address, NOWHERE).path == new.address.path
    return is_free_addition(sides, new) and not (is_lost or is_placed)


def _steps_for_pair(sides: Sides, old: Value, new: Value | None, steps: Sequence[Step]) -> Steps:
    """The steps that count for this pair, by rule 4.

    If `a` was approved as `b`, and there is a new `a`, that approval says nothing of the new `a`.
    """
    if new is None or new.address != old.address:
        return tuple(steps)

    def leads_elsewhere(step: Step) -> bool:
        there = sides.after.get(step.end) if step.end not in sides.before else None
        return there is not None and (old.test is None or there.test != old.test)

    return tuple(step for step in steps if not leads_elsewhere(step))


class _ChangedNames:
    """The names that a result changes in any way. A whole file stands for all its entries."""

    def __init__(self, result: Result) -> None:
        self._names = {address for rewrite in result.rewrites for address in rewrite.addresses}
        self._names |= {value.address for value in result.added}
        self._names |= {value.address for pair in result.renamed for value in pair}
        self._names |= {Address(path) for pair in result.moved_files.items() for path in pair}
        self._paths = {address.path for address in self._names}

    def __contains__(self, address: Address) -> bool:
        if not address.entry:
            return address.path in self._paths
        return address in self._names or Address(address.path) in self._names


def _place(rewrite: Rewrite) -> tuple[str, int]:
    outline = rewrite.values[0].outline
    return rewrite.address.path, outline.line if outline else 0
