"""Check that the guard is on: hooks installed, globs matching, no formatter on guarded files."""

from __future__ import annotations

import argparse

from golden_hooks.cli import arguments
from golden_hooks.cli.output import add_format, deliver
from golden_hooks.findings import Report
from golden_hooks.git.repository import Repository
from golden_hooks.setup.commands import diagnose

EXAMPLE = "golden-hooks doctor"


def configure(parser: arguments.Parser) -> None:
    add_format(parser)


def run(args: argparse.Namespace) -> int:
    def judge() -> Report:
        with Repository.discover() as repo:
            return diagnose(repo)

    return deliver(args, judge)
