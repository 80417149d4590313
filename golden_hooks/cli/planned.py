"""Carry out a plan of `init` or `uninstall`, and list what it did."""

from __future__ import annotations

import os

from golden_hooks.cli.console import say
from golden_hooks.common import process
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.text import decode
from golden_hooks.setup.plan import Plan


def carry_out(plan: Plan, closing: str, *, dry_run: bool) -> int:
    if not dry_run:
        plan.apply()
    edited = [plan.repo.relative(edit.location) for edit in plan.edits]
    for name in dict.fromkeys(plan.kept):
        if name not in edited:
            say(f"KEPT {name}")
    for path, edit in zip(edited, plan.edits, strict=True):
        planned, done = ("DELETE", "DELETED") if edit.data is None else ("WRITE", "WROTE")
        say(f"{f'WOULD {planned}' if dry_run else done} {path}: {edit.summary}")
    for command in plan.commands:
        shown = " ".join([os.path.basename(command[0]), *command[1:]])
        if not dry_run and (outcome := process.run(command, plan.repo.top)).exit_code:
            complaint = " ".join(decode(outcome.stdout + outcome.stderr).split())
            raise GoldenHooksError(f"{shown} failed: {complaint}", "mend that, and run it again")
        say(f"{'WOULD RUN' if dry_run else 'RAN'} {shown}")
    for advice in dict.fromkeys(plan.advice):
        say(f"\n{advice.rstrip()}", lines=True)
    if not (plan.edits or plan.commands):
        say("\nNothing was changed." if plan.advice else "Nothing to do.", lines=True)
    elif plan.team_files and not dry_run:
        say(f"\n{closing}", lines=True)
    return 0
