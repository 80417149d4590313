"""Walk through the rewrites that have no marker yet: accept each with a reason, restore or skip.

Expectations that make the same edits are asked about together.
"""

from __future__ import annotations

import argparse
import os
from collections import Counter, deque

from golden_hooks.baselines import targets
from golden_hooks.cli import arguments
from golden_hooks.cli.approve import announce, ask_reason
from golden_hooks.cli.console import complain, say
from golden_hooks.cli.diff import print_rewrites
from golden_hooks.common import layout
from golden_hooks.common.errors import UsageError
from golden_hooks.common.text import some
from golden_hooks.findings import Report
from golden_hooks.git.change import Change, work_tree_change
from golden_hooks.git.repository import Repository
from golden_hooks.guard.approve import pending
from golden_hooks.guard.approve.pending import Decision, open_decisions
from golden_hooks.guard.approve.record import ApprovalRequest, approve_typed
from golden_hooks.guard.approve.restore import Backup, companions, restore
from golden_hooks.guard.model import Result
from golden_hooks.guard.wording import result_findings
from golden_hooks.report.digest.overview import digest
from golden_hooks.report.verdict import Verdict

EXAMPLE = "golden-hooks review"
_CHOICES = ("accept", "restore", "skip", "quit")
_LISTED = 10


def configure(parser: arguments.Parser) -> None:
    arguments.add_names(parser)
    arguments.add_guard(parser)


def run(args: argparse.Namespace) -> int:
    with Repository.discover() as repo:
        change = work_tree_change(repo)
        groups = open_decisions(change, args.names, args.guard)
        if not groups:
            say("Nothing to review: every rewrite has a marker.")
            return 0
        groups = _in_report_order(groups, pending.rewrites(change, args.names, args.guard))
        backup = Backup(repo)
        try:
            done = _Session(repo, change, tuple(args.guard), backup).walk(groups)
        finally:
            if os.path.isdir(backup.folder):
                say(f"The files as they were before restoring are in {backup.folder}")
    left = sum(map(len, groups)) - done["accept"] - done["restore"]
    say(f"{done['accept']} accepted, {done['restore']} restored, {left} left.")
    return 0


def _in_report_order(groups: list[list[Decision]], report: Report) -> list[list[Decision]]:
    """Sort the groups by the first entry of the report that covers one of their rewrites."""
    ranks: dict[tuple[str, str], int] = {}
    for entry in digest(Verdict(report)).entries:
        for finding in entry.findings:
            ranks.setdefault((finding.path, finding.entry or ""), len(ranks))

    def rank(group: list[Decision]) -> int:
        values = (value for decision in group for rewrite in decision for value in rewrite.values)
        names = ((value.address.path, value.address.entry or "") for value in values)
        return min((ranks[name] for name in names if name in ranks), default=len(ranks))

    return sorted(groups, key=rank)


class _Session:
    def __init__(
        self, repo: Repository, change: Change, guard: tuple[str, ...], backup: Backup
    ) -> None:
        self._repo = repo
        self._change = change
        self._guard = guard
        self._backup = backup
        self._reason = ""

    def walk(self, groups: list[list[Decision]]) -> Counter[str]:
        """Ask about each group and act on the answer. Returns the number of decisions by answer."""
        done: Counter[str] = Counter()
        waiting, number = deque(groups), 0
        while waiting:
            group, number = waiting.popleft(), number + 1
            self._show(f"[{number}/{number + len(waiting)}]", group)
            try:
                choice = self._decide(group)
            except EOFError:
                say()
                break
            if choice == "quit":
                break
            if choice == "each":
                waiting.extendleft([decision] for decision in reversed(group))
            done[choice] += len(group)
        return done

    def _show(self, counter: str, group: list[Decision]) -> None:
        say(f"{counter} {_label(group[0])}")
        print_rewrites(list(result_findings(self._change, Result(group[0]))))
        if group[1:]:
            others = some([_label(decision) for decision in group[1:]], limit=_LISTED)
            say(f"The same words, and no others, changed in {len(group) - 1:,} more: {others}")
        if more := companions(
            self._change, [rewrite for decision in group for rewrite in decision]
        ):
            say(f"Restoring also takes back: {some(more, limit=len(more))}")

    def _decide(self, group: list[Decision]) -> str:
        """Ask what to do with a group, and do it. If that is refused, the group is skipped."""
        choice = _ask_choice(several=len(group) > 1)
        rewrites = [rewrite for decision in group for rewrite in decision]
        try:
            if choice == "accept":
                self._reason = ask_reason(self._reason)
                only = frozenset(rewrite.address for rewrite in rewrites)
                request = ApprovalRequest(self._reason, guard=self._guard, only=only)
                names = sorted(
                    {layout.FROM_TOP + path for rewrite in rewrites for path in rewrite.paths}
                )
                announce(approve_typed(self._repo, names, request))
            elif choice == "restore":
                restore(self._repo, self._change, rewrites, self._guard, self._backup)
                for decision in group:
                    say(f"RESTORED {_label(decision)}")
                for rewrite in rewrites:
                    if (
                        rewrite.old
                        and rewrite.new
                        and not (rewrite.keeps_name or rewrite.old_stays)
                    ):
                        label = rewrite.new.address.label
                        say(f"The new {label} stays: remove it if it is not wanted.")
        except UsageError as error:
            complain(f"skipped: {error}")
            return "skip"
        return choice


def _label(decision: Decision) -> str:
    address = decision[0].live_address
    return targets.unit_of(address.path) if decision[1:] or not address.entry else address.label


def _ask_choice(*, several: bool) -> str:
    prompt = "[a]ccept, [r]estore the last good version, [s]kip, [q]uit? "
    if several:
        prompt = "[a]ccept all, [r]estore all, decide [e]ach, [s]kip, [q]uit? "
    while True:
        answer = input(prompt).strip().lower()
        for choice in (*_CHOICES, *["each"] * several):
            if answer in (choice, choice[0]):
                return choice
