"""Take rewrites back: put the earlier values in their place, and leave the rest of each file.

A copy of each file is kept in git's folder first.
"""

from __future__ import annotations

import argparse
import contextlib
import os
from collections.abc import Iterator, Sequence

from golden_hooks.cli import choosing
from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.console import say
from golden_hooks.cli.receipts import say_each, show_changes
from golden_hooks.common.errors import UsageError
from golden_hooks.common.text import counted, some
from golden_hooks.git.repository import Repository
from golden_hooks.guard.approve.judged import Choice, JudgedChange
from golden_hooks.guard.approve.restore import Backup, Restoration, companions, stays_in_place
from golden_hooks.guard.model import Rewrite

EXAMPLE = """\
golden-hooks restore 3f9a1c07be
golden-hooks restore tests/__snapshots__/cart.test.ts.snap:42
golden-hooks restore tests/__snapshots__ --base origin/main"""


def configure(parser: Parser) -> None:
    choosing.add_selectors(parser, "restore")


def run(args: argparse.Namespace) -> int:
    if not (args.names or args.entry):
        raise UsageError("restore needs ids or names", "see golden-hooks restore --help")
    with Repository.discover() as repo:
        scope = choosing.scope_of(args)
        selectors = choosing.Selectors.parse(repo, scope, args.names, args.entry)
        if selectors.ids:
            judged, (found,) = choosing.find_ids(repo, scope, [selectors.ids], work_tree_first=True)
            choice = Choice(judged, found.touched)
        else:
            choice = choosing.find_named(repo, scope, selectors)
        with announced_backup(repo) as backup:
            take_back(repo, choice, backup, shows=not selectors.ids or bool(found.partial))
    return 0


def take_back(repo: Repository, choice: Choice, backup: Backup, *, shows: bool = False) -> None:
    """Restore those of the chosen changes that have no marker, and say what was done."""
    approved = [item.label for item in choice.items if not item.is_open]
    choice = _restorable(choice)
    if not choice.items:
        cause = f"{some(approved)} has a marker" if approved else "none of that is rewritten"
        fix = "remove the marker first" if approved else "add --base BRANCH if it is committed"
        raise UsageError(f"nothing to restore: {cause}", fix)
    change, guard, rewrites = choice.judged.change, choice.judged.scope.guard, choice.rewrites
    restoration = Restoration(repo, change, rewrites, guard)
    if shows:
        findings = [item.finding for item in choice.items]
        show_changes(
            f"This takes back {counted(len(findings), 'change')}:", findings, change, guard
        )
    restoration.carry_out(backup)
    say_each("RESTORED", [*(item.label for item in choice.items), *companions(change, rewrites)])
    say_each("NOT RESTORED", [f"{label}: it has a marker" for label in approved])
    say_each(
        "The new", [f"{name} stays: remove it if it is not wanted." for name in _new(rewrites)]
    )
    earlier = [item.label for item in choice.items if item.rewrites[0].steps]
    if change.kind == "range":
        if earlier:
            say(f"That also undoes what this branch had approved for {some(earlier)}.")
        say("The earlier values are staged; commit them.")


@contextlib.contextmanager
def announced_backup(repo: Repository) -> Iterator[Backup]:
    """A backup whose folder is printed at the end if it was used, also after an error."""
    backup = Backup(repo)
    try:
        yield backup
    finally:
        if os.path.isdir(backup.folder):
            say(f"The files as they were before restoring are in {backup.folder}")


def _restorable(choice: Choice) -> Choice:
    """The open changes of a choice, as they are in HEAD or on disk."""
    judged = choice.judged
    choice = Choice(judged, {item.finding.id for item in choice.items if item.is_open})
    if ledgers := [item.label for item in choice.items if not item.rewrites]:
        raise UsageError(f"{ledgers[0]} is part of a ledger", "take that back with git restore")
    if not judged.branch or judged.change is judged.branch.change:
        return choice
    own = choice.in_change(JudgedChange(judged.branch.change, judged.scope, judged.branch))
    if len(own.items) < len(choice.items):
        raise UsageError("the base has changed these values too", "merge it, and look again")
    return own


def _new(rewrites: Sequence[Rewrite]) -> list[str]:
    """The new names of the expectations that went to another file."""
    renamed = (one for one in rewrites if one.paths[1:] and not stays_in_place(one))
    return [rewrite.new.address.label for rewrite in renamed if rewrite.new]
