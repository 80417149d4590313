"""Plant drift, damage, an unmarked rewrite and a tampered ledger, and see each one caught."""

from __future__ import annotations

import argparse

from golden_hooks.cli import arguments
from golden_hooks.cli.console import say
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.setup.canary import trials

EXAMPLE = "golden-hooks --canary"


def configure(parser: arguments.Parser) -> None:
    """The self-test takes no options."""


def run(args: argparse.Namespace) -> int:
    results = []
    try:
        for trial in trials():
            results.append(trial.passed)
            found = ", ".join(sorted(trial.found)) or "no error"
            say(f"ok    {trial.claim}" if trial.passed else f"FAIL  {trial.claim}: got {found}")
    except GoldenHooksError as error:
        results.append(False)
        say(f"FAIL  {error}")
    say(f"CANARY {'PASS' if all(results) else 'FAIL'} {sum(results)}/{len(results)}")
    return 0 if all(results) else 1
