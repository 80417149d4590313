"""Compare baselines with today's output, or update them.

Without names, every baseline of the nearest .golden/ folder and of those beneath it.
"""

from __future__ import annotations

import argparse
import contextlib
from collections.abc import Iterable, Sequence

from golden_hooks.baselines import wording
from golden_hooks.baselines.check import Checked, check_baselines, update
from golden_hooks.baselines.draft import CaptureOptions
from golden_hooks.baselines.format.family import Gaps
from golden_hooks.baselines.format.store import Baseline
from golden_hooks.baselines.format.written import written_path
from golden_hooks.baselines.locate import (
    ChosenFamily,
    Project,
    chosen_families,
    inputs_of,
    open_project,
)
from golden_hooks.baselines.plans import BaselinePlan
from golden_hooks.cli import rewriting
from golden_hooks.cli.arguments import Parser, add_allow_outside, add_jobs
from golden_hooks.cli.console import complain, say
from golden_hooks.cli.rewriting import report_error
from golden_hooks.common import environment, layout
from golden_hooks.common.errors import GoldenHooksError, UsageError
from golden_hooks.common.text import shell_word
from golden_hooks.diff.excerpt import excerpt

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
        metas = {baseline: baseline.meta_or_damage() for baseline in project.select(args.names)}
        families = [(chosen, _gaps(project, chosen)) for chosen in chosen_families(project, metas)]
        set_aside = {
            project.baseline(chosen.itself.home, name)
            for chosen, gaps in families
            for name in (
                chosen.names if isinstance(gaps, GoldenHooksError) else gaps.orphans + gaps.outdated
            )
        }
        metas = {baseline: meta for baseline, meta in metas.items() if baseline not in set_aside}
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


def _gaps(project: Project, chosen: ChosenFamily) -> Gaps | GoldenHooksError:
    """How the chosen members of a family differ from the input files that exist now.

    Inputs that have no baseline yet count only if the whole family was chosen.
    """
    try:
        gaps = chosen.family.gaps(inputs_of(project, chosen.itself.home, chosen.family.settings))
    except GoldenHooksError as error:
        return error
    orphans, outdated = ([name for name in names if name in chosen.names] for names in gaps[1:])
    return Gaps(gaps.unpinned if chosen.is_whole else [], orphans, outdated)


def _report_gaps(project: Project, chosen: ChosenFamily, gaps: Gaps | GoldenHooksError) -> int:
    itself, family, _ = chosen
    if isinstance(gaps, GoldenHooksError):
        return report_error(itself, gaps)
    for path in gaps.unpinned:
        complain(f"MISSING {itself.label}: {path} {wording.UNPINNED.format(family.name)}")
    for word, names, sentence in (
        ("MISSING", gaps.orphans, wording.orphaned),
        ("MISMATCH", gaps.outdated, wording.outdated),
    ):
        for name in names:
            complain(
                f"{word} {project.baseline(itself.home, name).label}: {sentence(family, name)}"
            )
    if any(gaps):
        command = f"{environment.program()} check {shell_word(itself.label)} --update"
        complain(f"to bring the family up to date, run: {command}")
    return int(any(gaps))


def _record(project: Project, checked: Checked) -> int:
    from golden_hooks.cli.rewind._drift import record_drift

    code = _report(checked)
    return 2 if checked.verdict.drifted and not record_drift(checked, project.top) else code


def _report(checked: Checked) -> int:
    baseline, verdict = checked
    if verdict.drifted:
        oracle = "" if verdict.meta.oracle is None else f" (oracle: {verdict.meta.oracle})"
        complain(f"MISMATCH {baseline.label}{oracle}")
        if verdict.exit_changed:
            complain(verdict.exit_summary)
        for file, mismatch in verdict.mismatches.items():
            if file != layout.OUTPUT:
                complain(f"in {written_path(file) or file}:")
            if mismatch.summary:
                complain(mismatch.summary)
            complain(excerpt(wording.drift_delta(verdict, file)), lines=True)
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
    whole = [chosen.itself for chosen, _ in families if chosen.is_whole]
    rewriting.declare(project, [*to_declare, *sorted(changed)], args.reason, whole)
    return code


def _report_violations(baseline: Baseline, violations: Iterable[str], result: str = "") -> None:
    for violation in violations:
        complain(f"VIOLATED {baseline.label}: {result}{violation}")
