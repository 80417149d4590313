"""The judge: every rule that decides whether a change to an expectation passes.

It is a pure function of the values before, the values after, and the steps that were approved.
It does not run git, and it never searches for a reading under which a change would pass.

                 ┌ by name ─────────┐
    values ──────┤ by recorded step ├── pairs ──┬ same value: free
    steps ───────┤ by equal value   │           ├ its steps chain, or add up: approved
                 └ by succession ───┘           └ anything else: refused

Each rule is one function below, with an example. Rules 1 to 8 judge any change. Rules 9 to 11 are
for the hook, which combines the results of several changes so as to agree with CI.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, partial

from golden_hooks.common import layout
from golden_hooks.guard import edits, pairing, renumbering
from golden_hooks.guard.model import Address, Pair, Result, Rewrite, Sides, Step, Steps, Test, Value
from golden_hooks.guard.pairing import Renames, Unpaired
from golden_hooks.guard.steps import Chains, by_expectation

_OwnSteps = Mapping[Address, Sequence[Step]]
"""The steps of each expectation, by its name before the change."""


def judge(sides: Sides, steps: Sequence[Step]) -> Result:
    """Pair the old and new values, and decide for each pair whether it is free or approved."""
    own = own_steps(sides, steps)
    pairs, overwritten = _pair_in_place(sides, own)
    additions = [new for old, new in pairs if new and not old]
    overriding = [new for new in additions if not is_free_addition(sides, new)]
    # A value that moves to a file which is no longer guarded is lost, not renamed.
    rest = Unpaired(
        sides.redirects,
        gone=(old for old, new in pairs if old and not new),
        added=(new for new in additions if _may_succeed(sides, new)),
    )
    removed = follow_steps(rest, own)
    for old, new in free_renames(_as_approved(rest, own, without=overwritten)):
        rest.pair(old, new)

    kept = [*((old, new) for old, new in pairs if old and new), *rest.pairs]
    renamed = [(old, new) for old, new in kept if old.key == new.key and old.address != new.address]
    successors = {old.address: new for old, new in pairing.successors(_as_approved(rest, own))}
    changed = [
        *((old, new) for old, new in kept if old.key != new.key),
        *((old, None) for old in removed),
        *((old, successors.get(old.address)) for old in rest.gone.values()),
    ]
    whole_file = cache(partial(whole_file_steps, sides, own))

    def judged(old: Value, new: Value | None) -> Rewrite:
        relevant = _steps_for_pair(sides, old, new, own.get(old.address, ()))
        covering = covering_steps(old, new, relevant)
        if old.outline and not covering:
            covering = whole_file(old.address.path, (new or old).address.path)
        return Rewrite(old, new, covering, relevant)

    rewrites = [judged(old, new) for old, new in changed]
    for new in overriding:
        leading = tuple(step for step in own.get(new.address, ()) if step.new == new.id)
        rewrites.append(Rewrite(None, new, leading))
    taken = {new.address for new in successors.values()}
    added = [new for new in rest.added.values() if new.address not in taken]
    return Result(sorted(rewrites, key=_place), renamed, added, sides.moved_files)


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


def whole_file_steps(sides: Sides, own: _OwnSteps, path: str, new_path: str) -> Steps:
    """Steps may name a file that could not be read by entry. Rules 1 and 2 then apply to it."""
    old, new = sides.files[path][0], sides.files[new_path][1]
    steps = tuple(own.get(Address(path), ()))
    return covering_steps(old, new, steps) if old and steps else ()


def own_steps(sides: Sides, steps: Sequence[Step]) -> _OwnSteps:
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


def may_renumber(sides: Sides, test: Test, steps: Iterable[Step]) -> bool:
    """Rule 5. If a test's source changed, its values are paired by order and not by number.

    With a new first assertion, `[false]` may become `[true, false]`. An inline snapshot follows
    its asserted expression. Equally many values in another order are swapped, not renumbered.
    """
    # An approved removal shows that the source changed, even if a later commit changed it back.
    return test in sides.edited_tests or any(step.new is None for step in steps)


def is_free_addition(sides: Sides, new: Value) -> bool:
    """Rule 6. A new name is free, unless it overrides another: `a_1.out` beside `a.out`."""
    return new.address not in sides.overriding


def follow_steps(rest: Unpaired, own: _OwnSteps) -> list[Value]:
    """Rule 7. A value whose name is gone went where its steps say. Returns those they remove.

    `a` was approved as `b` with line 3 edited. `a` and `b` are then one expectation, so a later
    edit of `b` is refused, though `b` is a new name.
    """
    by_key = {new.key: new for new in rest.added.values()}
    numbered = {(new.test, new.key) for new in rest.added.values() if new.test}

    def is_elsewhere(approved: tuple[str, str] | None, target: Value) -> bool:
        """Whether the approved value was renumbered or renamed once more. Rule 8 then decides."""
        if approved is None or approved not in by_key:
            return False
        return (target.test, approved) in numbered or pairing.is_distinctive(by_key[approved])

    removed = []
    for old in [old for old in rest.gone.values() if old.address in own]:
        steps = [step for step in own[old.address] if step.kind != "deletion"]
        chains = Chains(old, steps)
        targets = [rest.added[step.end] for step in steps if step.end in rest.added]
        if reached := [new for new in targets if chains.to(new)]:
            rest.pair(old, reached[-1])
        elif chains.to(None):
            removed.append(rest.gone.pop(old.address))
        elif targets and not any(is_elsewhere(end, targets[-1]) for end in chains.ends):
            rest.pair(old, targets[-1])
    return removed


def free_renames(rest: Unpaired) -> Renames:
    """Rule 8. A rename is free if the value is the same, and no other pairing explains it.

    `bill 1` = 119 may become `invoice 1` = 119. It is not free if values swapped places while
    their file, folder or group was renamed.
    """
    renames = pairing.equal_values(rest)
    swapped = pairing.swapped(rest, renames)
    # Within one test, a value keeps its order. That is rule 5.
    return [
        (old, new)
        for old, new in renames
        if old.address not in swapped and not (old.address.entry and Rewrite(old, new).keeps_name)
    ]


def without_drafts(commit: Result, branch: Result) -> Result:
    """Rule 9. With `drafts`, a commit's rewrite passes if the whole branch's change to it does.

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
    """Rule 10. A commit is also refused for what it makes the whole branch refused for.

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
    """Rule 11. A merge answers for its own edits, and for a main line's update that it drops.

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


def _pair_in_place(sides: Sides, own: _OwnSteps) -> tuple[list[Pair], set[Address]]:
    """Apply rules 4 and 5. Also returns the old names whose number now holds another value.

    A test that lost no assertion has overwritten those values, so an equal value that is new
    elsewhere is no rename of them.
    """
    tests: defaultdict[Test | None, tuple[list[Value], list[Value]]] = defaultdict(lambda: ([], []))
    for side, values in enumerate((sides.before, sides.after)):
        for value in values.values():
            tests[value.test][side].append(value)
    pairs: list[Pair] = []
    overwritten: set[Address] = set()
    by_name = tests.pop(None, ([], []))
    for test, (old, new) in tests.items():
        steps = (step for value in old for step in own.get(value.address, ()))
        is_free = test and old and new and may_renumber(sides, test, steps)
        if is_free and (found := _aligned(old, new, own)):
            pairs += found
            if len(new) >= len(old) and not old[0].file.inline:
                overwritten |= {value.address for value in old if value.address in sides.after}
        else:
            by_name[0].extend(old)
            by_name[1].extend(new)
    return pairs + pair_by_name(*by_name), overwritten


def _aligned(old: list[Value], new: list[Value], own: _OwnSteps) -> list[Pair] | None:
    """One test's values, paired in order as their steps leave them; None to go by number."""
    old, new = (sorted(side, key=lambda value: value.position) for side in (old, new))
    held = {value.key for value in new}
    expected = {value.address: _after_steps(value, own, held) for value in old}
    subjects = [value.subject for value in new]
    # An assertion that is still there was not removed, whatever was approved.
    still_there = set(subjects) & _sole([value.subject for value in old])
    expected |= {
        one.address: expected[one.address] or one for one in old if one.subject in still_there
    }
    has_same_assertions = subjects == [value.subject for value in old] and all(expected.values())
    if has_same_assertions or not renumbering.is_counted(old, new):
        return None
    unpaired = {value.address: value for value in new}
    partners = _take_recorded_partners(old, unpaired, own)
    others = [value for name, value in expected.items() if value and name not in partners]
    offered = list(unpaired.values())
    if (found := renumbering.align(others, offered)) is None:
        return None
    partners |= {others[at].address: unpaired.pop(offered[to].address) for at, to in found.items()}
    # An approved removal does not approve a new value under the same number.
    rest = pair_by_name((one for one in old if one.address not in partners), unpaired.values())
    # An equal pair that is left over is out of order, so the others did not merely shift.
    if any(one and other and one.key == other.key and expected[one.address] for one, other in rest):
        return None
    return [*((one, partners[one.address]) for one in old if one.address in partners), *rest]


def _take_recorded_partners(
    old: list[Value], unpaired: dict[Address, Value], own: _OwnSteps
) -> dict[Address, Value]:
    """Keep the pairs that a step records exactly, unless the asserted expression went elsewhere."""
    subjects = {value.subject for value in unpaired.values()}
    partners = {}
    for value in old:
        for step in own.get(value.address, ()):
            new = unpaired.get(step.end)
            if new and (step.old, step.new) == (value.id, new.id) and step.kind != "replacement":
                if value.subject == new.subject or value.subject not in subjects:
                    partners[value.address] = unpaired.pop(step.end)
                break
    return partners


def _sole(subjects: list[str | None]) -> set[str]:
    return {subject for subject, count in Counter(subjects).items() if subject and count == 1}


def _as_approved(rest: Unpaired, own: _OwnSteps, without: Collection[Address] = ()) -> Unpaired:
    """The gone values as their steps leave them, since a rename may follow an approved edit."""
    held = {new.key for new in rest.added.values()}
    gone = (old for old in rest.gone.values() if old.address not in without)
    expected = (_after_steps(old, own, held) or old for old in gone)
    return Unpaired(rest.redirects, expected, rest.added.values())


def _after_steps(old: Value, own: _OwnSteps, held: Collection[tuple[str, str]]) -> Value | None:
    """The old value with the id that its steps lead to, if that is held; None if they remove it."""
    ends = Chains(old, own[old.address]).ends if old.address in own else []
    if None in ends:
        return None
    oid, mode = next((end for end in ends if end and end in held), old.key)
    return old._replace(id=oid, mode=mode)


def _may_succeed(sides: Sides, new: Value) -> bool:
    return is_free_addition(sides, new) and new.address.path not in sides.unguarded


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
