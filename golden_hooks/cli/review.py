"""Walk through the rewrites that have no marker yet: accept each with a reason, restore or skip."""

from __future__ import annotations

import argparse
from collections import Counter

from golden_hooks.approve import pending
from golden_hooks.approve.record import ApprovalRequest, approve_typed
from golden_hooks.cli import arguments
from golden_hooks.cli.approve import announce
from golden_hooks.cli.console import say
from golden_hooks.cli.diff import print_rewrites
from golden_hooks.git.change import Change, work_tree_change
from golden_hooks.git.repository import Repository
from golden_hooks.text import visible

EXAMPLE = "golden-hooks review"
_CHOICES = ("accept", "restore", "skip", "quit")


def configure(parser: arguments.Parser) -> None:
    arguments.add_names(parser)
    arguments.add_guard(parser)


def run(args: argparse.Namespace) -> int:
    with Repository.discover() as repo:
        change = work_tree_change(repo)
        units = pending.unmarked_by_unit(pending.rewrites(change, args.names, args.guard))
        if not units:
            say("Nothing to review: every rewrite has a marker.")
            return 0
        session = _Session(repo, change, tuple(args.guard))
        for number, (unit, findings) in enumerate(units.items(), 1):
            say(f"[{number}/{len(units)}] {unit}")
            print_rewrites(findings)
            if not session.decide(unit):
                break
    accepted, restored = session.done["accept"], session.done["restore"]
    say(f"{accepted} accepted, {restored} restored, {len(units) - accepted - restored} left.")
    return 0


class _Session:
    def __init__(self, repo: Repository, change: Change, guard: tuple[str, ...]) -> None:
        self._repo = repo
        self._change = change
        self._guard = guard
        self._reason = ""
        self.done: Counter[str] = Counter()

    def decide(self, unit: str) -> bool:
        """Ask about one baseline or file and act on the answer. False ends the review."""
        try:
            choice = _ask_choice()
            if choice == "accept":
                self._accept(unit)
        except EOFError:
            say()
            return False
        if choice == "restore":
            pending.restore(self._repo, self._change, unit, self._guard)
            say(f"RESTORED {unit}")
        self.done[choice] += 1
        return choice != "quit"

    def _accept(self, unit: str) -> None:
        prompt = f"Reason [{visible(self._reason)}]: " if self._reason else "Reason: "
        while not (reason := input(prompt).strip() or self._reason):
            say("Reviewers need a reason.")
        self._reason = reason
        request = ApprovalRequest(reason, guard=self._guard)
        announce(approve_typed(self._repo, [self._repo.absolute(unit)], request))


def _ask_choice() -> str:
    while True:
        answer = (
            input("[a]ccept, [r]estore the last good version, [s]kip, [q]uit? ").strip().lower()
        )
        for choice in _CHOICES:
            if answer in (choice, choice[0]):
                return choice
