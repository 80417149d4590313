"""Compare baselines with today's output, or update them.

Without names, every baseline of the nearest .golden/ folder and of those beneath it.
"""

from __future__ import annotations

import argparse
import contextlib
from collections.abc import Iterable, Sequence

from golden_hooks.baselines.check import Checked, check_baselines, update
from golden_hooks.baselines.draft import CaptureOptions
from golden_hooks.baselines.format.family import Gaps
from golden_hooks.baselines.format.store import Baseline
from golden_hooks.baselines.locate import (
    ChosenFamily,
    Project,
    open_project,
)
from golden_hooks.baselines.plans import BaselinePlan
from golden_hooks.baselines.survey import drift_lines, gap_lines, survey
from golden_hooks.cli import rewriting
from golden_hooks.cli.arguments import Parser, add_allow_outside, add_jobs
from golden_hooks.cli.console import complain, say
from golden_hooks.cli.rewriting import report_error
from golden_hooks.common.errors import GoldenHooksError, UsageError

EXAMPLE = """\
golden-hooks check
golden-hooks check report --update --reason 'VAT rises to 21%'"""


def configure(parser: Parser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="a baseline, or a family")
    parser.add_argument(
        "--update", action="store_true", help="store output that differs; add and drop members"
    )
    parser.add_argument(
        "--record", action="store_true", help="file each drift as an incident in the Rewind ledger"
    )
    rewriting.add_reason(parser)
    parser.add_argument(
        "--force",
        action="store_true",
        help="update even to a new failure or to empty output, and over an oracle or damage",
    )
    parser.add_argument(
        "--allow-secret", action="store_true", help="update even to what looks like a credential"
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
        metas, families = survey(project, args.names)
        results = check_baselines(project, metas, jobs=args.jobs, allow_outside=args.allow_outside)
        with contextlib.closing(results):
            if args.update:
                # Wait for all commands before writing anything, because they may read .golden/.
                return _update_all(project, list(results), families, args)
            if args.record:
                codes = [_record(project, checked) for checked in list(results)]
            else:
                codes = list(map(_report, results))
        return max([*codes, *(_report_gaps(project, *family) for family in families)])


def _report_gaps(project: Project, chosen: ChosenFamily, gaps: Gaps | GoldenHooksError) -> int:
    if isinstance(gaps, GoldenHooksError):
        return report_error(chosen.itself, gaps)
    for line in gap_lines(project, chosen, gaps):
        complain(line)
    return int(any(gaps))


def _record(project: Project, checked: Checked) -> int:
    from golden_hooks.cli.rewind._drift import record_drift

    code = _report(checked)
    return 2 if checked.verdict.drifted and not record_drift(checked, project.top) else code


def _report(checked: Checked) -> int:
    baseline, verdict = checked
    if verdict.skipped:
        say(f"SKIPPED {baseline.label}: {verdict.skipped}")
        return 0
    for line in drift_lines(baseline.label, verdict):
        complain(line)
    _report_violations(baseline, verdict.violations)
    if verdict.fault is not None:
        return report_error(baseline, verdict.fault)
    if verdict.drifted or verdict.violations:
        return 1
    say(f"MATCH {baseline.label}")
    return 0


def _update_all(
    project: Project,
    results: Iterable[Checked],
    families: Sequence[tuple[ChosenFamily, Gaps | GoldenHooksError]],
    args: argparse.Namespace,
) -> int:
    plan = BaselinePlan(
        project, CaptureOptions(force=args.force, jobs=args.jobs, allow_secret=args.allow_secret)
    )
    for chosen, gaps in families:
        if isinstance(gaps, GoldenHooksError):
            plan.errors.append((chosen.itself, gaps))
        else:
            plan.close_gaps(chosen, gaps)
    code = 0
    to_declare = []
    for checked in results:
        baseline = checked.baseline
        if checked.verdict.skipped:
            _report(checked)
            continue
        try:
            updated = update(
                project,
                checked,
                force=args.force,
                allow_outside=args.allow_outside,
                allow_secret=args.allow_secret,
            )
        except GoldenHooksError as error:
            code = report_error(baseline, error, "not updated: ")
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
        # With a reason, approve an up-to-date baseline too: it may have been updated earlier.
        if updated.written or args.reason is not None:
            to_declare.append(baseline)
    changed = plan.carry_out()
    rewriting.report_plan(plan, changed, "UPDATED")
    for baseline, refusal in plan.errors:
        code = report_error(baseline, refusal, "not updated: ")
    rewriting.declare(project, [*to_declare, *sorted(changed)], args.reason)
    return code


def _report_violations(baseline: Baseline, violations: Iterable[str], result: str = "") -> None:
    for violation in violations:
        complain(f"VIOLATED {baseline.label}: {result}{violation}")
