"""Check the ledger and its environment; --repair rebuilds derived data."""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from golden_hooks.cli.arguments import Parser, add_dry_run
from golden_hooks.cli.rewind._console import print_lines, print_success, span
from golden_hooks.common.errors import UsageError
from golden_hooks.ledger.disk.folder import LedgerFolder
from golden_hooks.report.styled import Line
from golden_hooks.rewind.doctor import Diagnosis, examine, repair

EXAMPLE = """\
rewind doctor
rewind doctor --repair --dry-run"""
_STYLES = {"PASS": "ok", "WARN": "warning", "FAIL": "error"}
_HEALTH = {"FAIL": "UNHEALTHY", "WARN": "DEGRADED", "PASS": "HEALTHY"}


def configure(parser: Parser) -> None:
    parser.add_argument("--repair", action="store_true", help="never changes an event or evidence")
    add_dry_run(parser)


def run(args: argparse.Namespace) -> int:
    if args.dry_run and not args.repair:
        raise UsageError("--dry-run needs --repair", "add --repair")
    folder = LedgerFolder(args.root)
    steps = repair(folder, dry_run=args.dry_run) if args.repair else []
    checks = examine(folder)
    worst = next(status for status in _HEALTH if any(check.status == status for check in checks))
    if args.json:
        listed = [check._asdict() for check in checks]
        print_success(status=_HEALTH[worst], checks=listed, repairs=steps, dryRun=args.dry_run)
    else:
        lines = [[span(f"{'would' if args.dry_run else 'did'} {step}")] for step in steps]
        if args.repair and not steps:
            lines.append([span("nothing that --repair can fix")])
        lines += (line for check in checks for line in _described(check))
        print_lines(args, [*lines, [span(_HEALTH[worst], _STYLES[worst])]])
    return int(worst == "FAIL")


def _described(check: Diagnosis) -> Iterator[Line]:
    yield [span(check.status, _STYLES[check.status]), span(f"  {check.name:<20}{check.message}")]
    if check.fix:
        yield [span(f"{'':26}{check.fix}", "faint")]
