"""Prepare markers that lack only their reason, for a person who approves without the tool.

The steps are those of `approve ID... --base`. They are worked out once and kept by id, so that the
marker for any choice of changes is a matter of joining them.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.sealed import seal_of
from golden_hooks.findings import Finding
from golden_hooks.git import history, merges, scratch
from golden_hooks.git.change import Change, commit_change
from golden_hooks.guard import marker_v3
from golden_hooks.guard.approve.steps import StepWriter, ledger_steps
from golden_hooks.guard.approve.storing import name_prefix
from golden_hooks.guard.hook import result_of
from golden_hooks.guard.journals import ledger_findings
from golden_hooks.guard.judge import Judge
from golden_hooks.guard.marker import step_document
from golden_hooks.guard.model import Approval, Result, Rewrite, Step, Test, Value
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.wording import shown_rewrites
from golden_hooks.options import Options
from golden_hooks.rules import LEDGER_RULES

StepsById = dict[str, list[Step]]


class MarkerForm(NamedTuple):
    stem: str
    """A marker's path up to its seal."""
    facts: dict[str, object]
    """The keys of the JSON besides `changes`."""
    steps: Mapping[str, Sequence[Step]]
    """For the id of each change that can be approved this way, the steps that approve it."""

    def file_for(self, ids: Iterable[str]) -> tuple[str, str]:
        """The path of the marker for these changes, and its text below the reason."""
        steps = dict.fromkeys(
            step._replace(approval=_tag("")) for i in ids for step in self.steps[i]
        )
        changes = list(map(step_document, steps))
        seal = seal_of({**self.facts, "changes": changes})
        return f"{self.stem}{seal}{marker_v3.SUFFIX}", marker_v3.below_reason(self.facts, changes)


def marker_form(change: Change, refusals: Sequence[Finding], options: Options) -> MarkerForm:
    """The form for the refusals of a branch, which CI judged alone or merged into its base."""
    branch = unmerged(change)
    judge = Judge(branch, Guard(branch, options.guard), options)
    steps = dict(_branch_steps(judge))
    if branch is change and (merged := _trial_merge(change)):
        for _, sources, more in _in_merge(merged, judge, steps):
            if len(sources) == 1:
                steps[sources[0]] += more
    elif branch is not change and not _is_same_in_merge(branch, change, refusals, steps):
        steps = _by_merged_id(list(_in_merge(change, judge, steps)), steps)
    if any(finding.rule in LEDGER_RULES for finding in refusals):
        steps |= _ledger_steps(judge)
    steps = {finding.id: steps[finding.id] for finding in refusals if finding.id in steps}
    prefix = name_prefix(branch, [step for own in steps.values() for step in own])
    # No commit can hold a marker that names it, so `seen` does the work of a serial number.
    seen = str(branch.after.commit)[:12]
    facts = {"version": marker_v3.VERSION, "after": branch.before.commit, "seen": seen}
    return MarkerForm(f"{layout.UPDATES}/{prefix}-update-", dict(facts), steps)


def unmerged(change: Change) -> Change:
    """If a range is the merge of a branch into its base, what that branch did; else the range."""
    repo, tip = change.repo, change.before.commit
    if not (head := history.merged_head(repo, tip, str(change.after.commit))):
        return change
    return commit_change(repo, history.merge_base(repo, str(tip), head), head, change.base_ref, tip)


def _is_same_in_merge(
    branch: Change, merged: Change, refusals: Sequence[Finding], steps: StepsById
) -> bool:
    """Whether the base left these files alone, and the merge is refused for the same changes."""
    paths = {name.path for own in steps.values() for step in own for name in step.addresses}
    is_untouched = all(branch.paths.get(path) == merged.paths.get(path) for path in paths)
    return is_untouched and all(finding.id in steps for finding in refusals)


def _trial_merge(branch: Change) -> Change | None:
    if branch.base_tip is None or branch.base_tip == branch.before.commit:
        return None
    repo = scratch.empty_index(branch.repo)
    merge = merges.trial_merge(repo, branch.base_tip, str(branch.after.commit))
    return commit_change(repo, branch.base_tip, merge) if merge else None


def _tag(change_id: str) -> Approval:
    """An approval whose source tells which of the branch's changes a step was written for."""
    return Approval("marker", change_id, "")


def _branch_steps(judge: Judge) -> Iterator[tuple[str, list[Step]]]:
    result = result_of(judge)
    renames = _renames_by_test(result)
    for shown, rewrites in shown_rewrites(judge.change, result):
        if steps := _steps(judge, change_id := shown.id, rewrites, renames):
            yield change_id, steps


class _MergedChange(NamedTuple):
    id: str
    sources: list[str]
    """The ids of the branch's changes whose steps the judge files under this one."""
    steps: list[Step]
    """What it needs besides those."""


def _in_merge(merged: Change, of_branch: Judge, steps: StepsById) -> Iterator[_MergedChange]:
    """Judge the merge with the branch's steps. The base may have renamed or edited any value."""
    options = of_branch.options
    store = of_branch.store if merged.repo is of_branch.repo else None
    judge = Judge(merged, Guard(merged, options.guard), options, store=store)
    result = judge.with_promotion(merged, [step for own in steps.values() for step in own])
    judged = {rewrite.address: rewrite for rewrite in result.rewrites}
    renames = _renames_by_test(result)
    # Take the new steps away again, so that a deleted file has the id that the report gave it.
    reported = [
        one._replace(covering=()) if _sources(one.covering, steps) else one
        for one in result.rewrites
    ]
    for shown, own in shown_rewrites(merged, result._replace(rewrites=reported)):
        rewrites = [judged[rewrite.address] for rewrite in own]
        sources = _sources(
            (step for one in rewrites for step in (*one.steps, *one.covering)), steps
        )
        yield _MergedChange(
            change_id := shown.id, sources, _steps(judge, change_id, rewrites, renames)
        )


def _sources(steps: Iterable[Step], ids: Collection[str]) -> list[str]:
    return list(
        dict.fromkeys(step.approval.source for step in steps if step.approval.source in ids)
    )


def _by_merged_id(changes: Sequence[_MergedChange], steps: StepsById) -> StepsById:
    """A step that would approve several changes of the merge belongs to no single one of them."""
    uses = Counter(source for change in changes for source in change.sources)
    return {
        change.id: [*(step for source in change.sources for step in steps[source]), *change.steps]
        for change in changes
        if (change.sources or change.steps) and all(uses[one] == 1 for one in change.sources)
    }


_Renames = Mapping[Test | None, list[tuple[Value, Value]]]


def _renames_by_test(result: Result) -> _Renames:
    found = defaultdict(list)
    for old, new in result.renamed:
        found[old.test].append((old, new))
    return found


def _steps(
    judge: Judge, change_id: str, rewrites: Sequence[Rewrite], renames: _Renames
) -> list[Step]:
    rewrites = [one for one in rewrites if not one.covering or one.is_tolerated]
    # Only the renames in the same tests matter, and searching all for each change is quadratic.
    tests = dict.fromkeys(one.old.test for one in rewrites if one.old and one.old.test)
    beside = Result(renamed=[pair for test in tests for pair in renames.get(test, ())])
    return StepWriter(judge, lambda _: _tag(change_id)).steps(rewrites, beside) if rewrites else []


def _ledger_steps(judge: Judge) -> StepsById:
    refusals = defaultdict(list)
    for finding in ledger_findings(judge.change, Options()):
        if finding.rule in LEDGER_RULES:
            refusals[finding.id].append(finding)
    return {own: list(ledger_steps(judge, refusals[own], _tag(own))) for own in refusals}
