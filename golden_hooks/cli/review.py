"""Walk through the rewrites that have no marker yet: accept each with a reason, restore or skip.

The order is the report's. Expectations that share all of its entries are asked about together.
"""

from __future__ import annotations

import argparse
import os
from collections import Counter, deque

from golden_hooks.baselines import targets
from golden_hooks.cli import arguments
from golden_hooks.cli.approve import announce, ask_reason
from golden_hooks.cli.console import complain, say
from golden_hooks.cli.review_questions import Question, draw, open_questions
from golden_hooks.common import layout
from golden_hooks.common.errors import UsageError
from golden_hooks.common.text import some
from golden_hooks.git.change import Change, work_tree_change
from golden_hooks.git.repository import Repository
from golden_hooks.guard.approve.pending import Decision, require_as_shown
from golden_hooks.guard.approve.record import ApprovalRequest, approve_typed
from golden_hooks.guard.approve.restore import Backup, companions, restore

EXAMPLE = "golden-hooks review"
_CHOICES = ("accept", "restore", "skip", "quit")


def configure(parser: arguments.Parser) -> None:
    arguments.add_names(parser)
    arguments.add_guard(parser)


def run(args: argparse.Namespace) -> int:
    with Repository.discover() as repo:
        change = work_tree_change(repo)
        questions = open_questions(change, args.names, args.guard)
        if not questions:
            say("Nothing to review: every rewrite has a marker.")
            return 0
        backup = Backup(repo)
        try:
            done = _Session(repo, change, tuple(args.guard), backup).walk(questions)
        finally:
            if os.path.isdir(backup.folder):
                say(f"The files as they were before restoring are in {backup.folder}")
    left = sum(len(question.decisions) for question in questions) - done["accept"] - done["restore"]
    say(f"{done['accept']} accepted, {done['restore']} restored, {left} left.")
    return 0


class _Session:
    def __init__(
        self, repo: Repository, change: Change, guard: tuple[str, ...], backup: Backup
    ) -> None:
        self._repo = repo
        self._change = change
        self._guard = guard
        self._backup = backup
        self._reason = ""

    def walk(self, questions: list[Question]) -> Counter[str]:
        """Ask each question and act on the answer. Returns the number of decisions by answer."""
        done: Counter[str] = Counter()
        waiting, number = deque(questions), 0
        while waiting:
            question, number = waiting.popleft(), number + 1
            self._show(f"[{number}/{number + len(waiting)}]", question)
            try:
                choice = self._decide(question)
            except EOFError:
                say()
                break
            if choice == "quit":
                break
            if choice == "each":
                waiting.extendleft(Question([one]) for one in reversed(question.decisions))
            done[choice] += len(question.decisions)
        return done

    def _show(self, counter: str, question: Question) -> None:
        say(f"{counter} {some(list(map(_label, question.decisions)))}")
        draw(question)
        if more := companions(self._change, question.rewrites):
            say(f"Restoring also takes back: {some(more, limit=len(more))}")

    def _decide(self, question: Question) -> str:
        """Ask what to do, and do it. Returns the answer that took effect."""
        choice = _ask_choice(len(question.decisions))
        rewrites = question.rewrites
        try:
            if choice == "accept":
                self._reason = ask_reason(self._reason)
                require_as_shown(self._change, rewrites, self._guard)
                only = frozenset(rewrite.address for rewrite in rewrites)
                request = ApprovalRequest(self._reason, guard=self._guard, only=only)
                names = sorted(
                    {layout.FROM_TOP + path for rewrite in rewrites for path in rewrite.paths}
                )
                announce(approve_typed(self._repo, names, request))
            elif choice == "restore":
                restore(self._repo, self._change, rewrites, self._guard, self._backup)
                for decision in question.decisions:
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
            # One value that cannot be restored must not hold back the others.
            return "each" if choice == "restore" and question.decisions[1:] else "skip"
        return choice


def _label(decision: Decision) -> str:
    address = decision.rewrites[0].live_address
    is_whole = decision.rewrites[1:] or not address.entry
    return targets.unit_of(address.path) if is_whole else address.label


def _ask_choice(count: int) -> str:
    several = count > 1
    prompt = "[a]ccept, [r]estore the last good version, [s]kip, [q]uit? "
    if several:
        prompt = f"[a]ccept all {count:,}, [r]estore all, decide [e]ach, [s]kip, [q]uit? "
    while True:
        answer = input(prompt).strip().lower()
        for choice in (*_CHOICES, *["each"] * several):
            if answer in (choice, choice[0]):
                return choice
