"""`approve ID... --restore ID...`: carry out the decisions that were made on a report."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from golden_hooks.baselines import targets
from golden_hooks.cli import choosing
from golden_hooks.cli.receipts import announce, say_each
from golden_hooks.cli.restore import announced_backup, take_back
from golden_hooks.common import layout
from golden_hooks.common.errors import UsageError
from golden_hooks.common.text import some
from golden_hooks.git.repository import Repository
from golden_hooks.guard.approve.again import earlier_approvals
from golden_hooks.guard.approve.draft import ApprovalRequest
from golden_hooks.guard.approve.judged import Choice, Scope
from golden_hooks.guard.approve.record import approve_choice
from golden_hooks.report.digest.selection import Selection


def decide(
    repo: Repository,
    scope: Scope,
    request: ApprovalRequest,
    accepted: Sequence[str],
    rejected: Sequence[str],
) -> None:
    """Restore each change with a rejected entry, and approve each whose entries are all accepted.

    If any id is unknown, neither is done.
    """
    judged, (yes, no) = choosing.find_ids(
        repo, scope, [accepted, rejected], work_tree_first=bool(rejected)
    )
    if both := [judged.items[key].label for key in sorted(yes.whole & no.whole)]:
        raise UsageError(f"{some(both)} is both approved and restored", "give its id only once")
    restored = Choice(judged, no.touched)
    choice = Choice(judged, yes.whole - no.touched - _same_baselines(restored))
    waiting = _waiting(choice, yes, no.touched)
    if not (choice.items or restored.items):
        say_each("NOT APPROVED", waiting)
        raise UsageError("each of these changes has edits in other entries", "add their ids")
    if restored.items:
        with announced_backup(repo) as backup:
            take_back(repo, restored, backup)
        # Putting a value back may renumber those that are to be approved.
        choice = choice.in_change(judged.afresh(repo))
    if choice.items and request.reason is None:
        _approve_again(repo, choice, request)
    elif choice.items:
        announce(approve_choice(repo, choice, request))
    say_each("NOT APPROVED", waiting)


def _approve_again(repo: Repository, choice: Choice, request: ApprovalRequest) -> None:
    known = earlier_approvals(choice.judged.judge, choice.judged.result)
    new = (one for one in choice.rewrites if not (one.covering or one.address in known))
    if labels := [rewrite.live_address.label for rewrite in new]:
        raise UsageError(
            f"no marker of this branch approved such a change of {some(labels)}",
            "give --reason in place of --again",
        )
    announce(approve_choice(repo, choice, request, was_shown=False))


def _same_baselines(restored: Choice) -> set[str]:
    """The changes that are restored along with these, because a baseline is restored whole."""
    paths = (item.finding.path for item in restored.items)
    units = {targets.unit_of(path) for path in paths if layout.baseline_file(path)}
    items = restored.judged.items.items()
    return {key for key, item in items if targets.unit_of(item.finding.path) in units}


def _waiting(choice: Choice, selection: Selection, restored: Collection[str]) -> list[str]:
    """A line for each change of which only some entries were accepted."""
    return [
        f"{item.label}: it is also in entry {some([entry.id for entry in others])}; "
        f"give that too, or {key} for this whole change"
        for key, others in selection.partial.items()
        if (item := choice.judged.items[key]).is_open and key not in restored
    ]
