"""Change the settings of baselines or families, and approve that with a reason.

Settings that are not named stay. --input, --mask, --named-mask, --invariant and --env add to the
stored ones, and the --drop flags remove one. It shows what the new settings hide.
"""

from __future__ import annotations

import argparse
from collections.abc import Mapping

from golden_hooks.baselines import freeze_checks
from golden_hooks.baselines.amend import Amendment
from golden_hooks.baselines.families import Chosen, chosen_families, inputs_of
from golden_hooks.baselines.format.family import succeeding
from golden_hooks.baselines.format.faults import Damage
from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.format.store import Baseline
from golden_hooks.baselines.freeze import permit_source
from golden_hooks.baselines.freeze_family import require_usable
from golden_hooks.baselines.locate import Project, open_project
from golden_hooks.baselines.plans import Plan
from golden_hooks.cli import freeze, plans, rewriting
from golden_hooks.cli.amendments import Edits, add_removals
from golden_hooks.cli.arguments import Parser, add_dry_run
from golden_hooks.cli.console import say
from golden_hooks.common import environment, layout
from golden_hooks.common.errors import UsageError
from golden_hooks.common.text import shell_word
from golden_hooks.git.change import work_tree_change
from golden_hooks.guard.approve.pending import uncommitted_ruling

EXAMPLE = """\
golden-hooks amend log --named-mask timestamp --reason 'lines now start with the time'
golden-hooks amend scenes --atol 1e-3 --dry-run
golden-hooks amend report --drop-input '*.py' --input 'src/**' --reason 'the code moved'"""


def configure(parser: Parser) -> None:
    parser.add_argument("names", nargs="+", metavar="NAME", help="a baseline, or a family")
    freeze.add_settings(parser, needs_source=False)
    add_removals(parser)
    parser.add_argument(
        "--update", action="store_true", help="also take in changes that the settings do not cause"
    )
    parser.add_argument(
        "--force", action="store_true", help="store even a new failure, or overwrite an oracle"
    )
    add_dry_run(parser)


def run(args: argparse.Namespace) -> int:
    edits = Edits(args)
    with open_project() as project:
        if args.reason is None and project.repo is not None and not args.dry_run:
            raise UsageError("amend needs a reason", "add --reason TEXT, or try it with --dry-run")
        rewriting.require_approvable(project, args.reason)
        metas = {baseline: baseline.meta_or_damage() for baseline in project.select(args.names)}
        families = list(chosen_families(project, metas))
        plan = Plan(project, freeze.chosen_leeway(args))
        singles = _singles(project, plan, metas, edits, args.allow_outside)
        if plan.errors:
            return plans.refuse(plan)
        reshaped = [(it, *_reshaped(project, it, edits, args)) for it in families]
        edits.require_droppable([meta for meta in metas.values() if isinstance(meta, Meta)])
        plan.amend(singles, update=args.update)
        for chosen, settings, inputs in reshaped:
            plan.reshape(chosen, settings, inputs, update=args.update)
        if plan.errors:
            return plans.refuse(plan)
        if not args.update:
            _require_approved_outputs(project, plan)
        plans.report(plan, plan.changing() if args.dry_run else plan.carry_out(), "AMENDED")
        if args.dry_run:
            say("This was a dry run: nothing was written.")
            return 0
        for baseline, _, settings in singles if args.allow_outside else ():
            permit_source(project, baseline, settings)
        touched = [draft.baseline for draft in (*plan.rewritten, *plan.added)]
        rewriting.declare(project, [*touched, *plan.dropped], args.reason)
    return 0


def _require_approved_outputs(project: Project, plan: Plan) -> None:
    """The marker covers each whole baseline, so it would give this reason to an earlier rewrite."""
    if (repo := project.repo) is None:
        return
    amended = {repo.relative(baseline.folder): baseline for baseline in plan.changing()}
    for rewrite in uncommitted_ruling(work_tree_change(repo), ()).refused:
        file = layout.baseline_file(rewrite.address.path)
        if file and file.inner != layout.META and (baseline := amended.get(file.folder)):
            owner = project.baseline(baseline.home, layout.family_name(file.name))
            approve = f"{environment.program()} approve {shell_word(owner.label)}"
            reason = shell_word(environment.PLACEHOLDER_REASON)
            raise UsageError(
                f"the output of {baseline.label} was rewritten, and that is not approved yet",
                f"add --update, or first run: {approve} --reason {reason}",
            )


def _singles(
    project: Project,
    plan: Plan,
    metas: Mapping[Baseline, Meta | Damage],
    edits: Edits,
    allow_outside: bool,
) -> list[Amendment]:
    """The amendments of the baselines that are in no family."""
    amendments = []
    for baseline, old in metas.items():
        if isinstance(old, Damage):
            plan.errors.append((baseline, old))
        elif old.family is None:
            new = edits.applied(old, baseline.label)
            if edits.names_a_path:
                new = freeze_checks.with_stored_source(project, new, allow_outside, baseline.home)
            if new.inputs != old.inputs:
                freeze_checks.require_inputs(project, baseline.home, new)
            amendments.append(Amendment(baseline, old, new))
    return amendments


def _reshaped(
    project: Project, chosen: Chosen, edits: Edits, args: argparse.Namespace
) -> tuple[Meta, list[str]]:
    """A family's new settings, and its inputs under them."""
    itself, family, names = chosen
    if not chosen.is_whole:
        raise UsageError(
            f"{min(names)} shares its settings with its family", f"amend {itself.label} instead"
        )
    settings = succeeding(edits.applied(family.settings, itself.label), family)
    require_usable(project, itself.home, settings)
    inputs = inputs_of(project, itself.home, settings)
    gaps = family.gaps(inputs, settings)
    if (gaps.unpinned or gaps.orphans) and not (args.each or args.update):
        raise UsageError(
            f"inputs of the family {itself.label} were added or removed",
            f"add --update, or first run: {environment.program()} check "
            f"{shell_word(itself.label)} --update",
        )
    return settings, inputs
