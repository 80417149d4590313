"""Compare baselines with today's output, or update them.

Without names, every baseline of the nearest .golden/ folder and of those beneath it.
"""

from __future__ import annotations

import argparse
import contextlib
from collections.abc import Iterable

from golden_hooks import layout
from golden_hooks.baselines.check import Checked, check_baselines
from golden_hooks.baselines.format.store import Baseline
from golden_hooks.baselines.locate import Project, open_project
from golden_hooks.baselines.update import update
from golden_hooks.baselines.wording import drift_delta, remedy
from golden_hooks.cli import rewriting
from golden_hooks.cli.arguments import Parser, add_allow_outside, add_jobs
from golden_hooks.cli.console import complain, say
from golden_hooks.diff.excerpt import excerpt
from golden_hooks.errors import GoldenHooksError, UsageError
from golden_hooks.output.faults import BaselineFault

EXAMPLE = """\
golden-hooks check
golden-hooks check report --update --reason 'VAT rises to 21%'"""


def configure(parser: Parser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="a baseline's name or folder")
    parser.add_argument("--update", action="store_true", help="store output that differs")
    parser.add_argument(
        "--record", action="store_true", help="file each drift as an incident in the Rewind ledger"
    )
    rewriting.add_reason(parser)
    parser.add_argument(
        "--force",
        action="store_true",
        help="update even to a new failure or to empty output, and over an oracle or damage",
    )
    add_allow_outside(parser)
    add_jobs(parser)


def run(args: argparse.Namespace) -> int:
    if not args.update and (args.force or args.reason is not None):
        raise UsageError(
            f"{'--force' if args.force else '--reason'} needs --update", "add --update"
        )
    if args.update and args.record:
        raise UsageError("--record and --update exclude each other", "choose one")
    with open_project() as project:
        rewriting.require_approvable(project, args.reason)
        baselines = project.select(args.names)
        results = check_baselines(
            project, baselines, jobs=args.jobs, allow_outside=args.allow_outside
        )
        with contextlib.closing(results):
            if args.update:
                # Nothing is written while commands still run: they may read .golden/.
                return _update_all(project, list(results), args)
            if args.record:
                return max(_record(project, checked) for checked in list(results))
            return max(map(_report, results))


def _record(project: Project, checked: Checked) -> int:
    from golden_hooks.cli.rewind._drift import file_drift

    code = _report(checked)
    return 2 if checked.verdict.drifted and not file_drift(checked, project.top) else code


def _report(checked: Checked) -> int:
    baseline, verdict = checked
    if verdict.drifted:
        oracle = "" if verdict.meta.oracle is None else f" (oracle: {verdict.meta.oracle})"
        complain(f"MISMATCH {baseline.label}{oracle}")
        if verdict.exit_changed:
            complain(verdict.exit_summary)
        for file, mismatch in verdict.mismatches.items():
            if file != layout.OUTPUT:
                complain(f"in {file}:")
            if mismatch.summary:
                complain(mismatch.summary)
            complain(excerpt(drift_delta(verdict, file)), lines=True)
    _report_violations(baseline, verdict.violations)
    if verdict.fault is not None:
        return _report_error(baseline, verdict.fault)
    if verdict.drifted or verdict.violations:
        return 1
    say(f"MATCH {baseline.label}")
    return 0


def _update_all(project: Project, results: Iterable[Checked], args: argparse.Namespace) -> int:
    code = 0
    to_declare = []
    for checked in results:
        baseline = checked.baseline
        try:
            updated = update(project, checked, force=args.force, allow_outside=args.allow_outside)
        except GoldenHooksError as error:
            code = _report_error(baseline, error, "not updated: ")
            continue
        if updated.violations:
            _report_violations(baseline, updated.violations, "not updated: ")
            code = max(code, 1)
            continue
        if updated.written:
            say(rewriting.headline("UPDATED", baseline, updated.meta))
            rewriting.say_written(project, updated.written)
        else:
            say(f"UP-TO-DATE {baseline.label}")
        # An earlier update of it may still lack its reason.
        if updated.written or args.reason is not None:
            to_declare.append(baseline)
    rewriting.declare(project, to_declare, args.reason)
    return code


def _report_violations(baseline: Baseline, violations: Iterable[str], result: str = "") -> None:
    for violation in violations:
        complain(f"VIOLATED {baseline.label}: {result}{violation}")


def _report_error(baseline: Baseline, error: GoldenHooksError, result: str = "") -> int:
    fix = remedy(error, baseline.label) if isinstance(error, BaselineFault) else error.fix
    complain(f"golden-hooks: error: {baseline.label}: {result}{error.cause}; {fix}")
    return 2
