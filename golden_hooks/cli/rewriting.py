"""What `freeze`, `check`, `amend` and `oracle` share: `--reason`, and printing what they wrote."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence

from golden_hooks.baselines.draft import Unstable
from golden_hooks.baselines.faults import BaselineFault
from golden_hooks.baselines.format.family import membership
from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.format.store import Baseline
from golden_hooks.baselines.locate import Project
from golden_hooks.baselines.plans import BaselinePlan
from golden_hooks.baselines.targets import unit_of
from golden_hooks.baselines.wording import remedy
from golden_hooks.cli.approve import announce
from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.console import complain, say
from golden_hooks.common import environment, layout
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.text import counted, shell_word, some
from golden_hooks.diff.excerpt import excerpt
from golden_hooks.git.change import work_tree_change
from golden_hooks.git.merges import incoming_commit
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard.approve.pending import uncommitted_result
from golden_hooks.guard.approve.record import approve, require_reason

_SHOWN = 5


def add_reason(parser: Parser) -> None:
    parser.add_argument(
        "--reason", metavar="TEXT", help="also approve the rewrite, and stage it with its marker"
    )


def require_approvable(project: Project, reason: str | None) -> None:
    """Check that `--reason` can be honoured. Call this before anything is written."""
    if reason is not None:
        require_reason(reason)
        project.require_repo("--reason")


def headline(word: str, baseline: Baseline, meta: Meta) -> str:
    variant = f" variant={meta.key}" if meta.key else ""
    return f"{word} {baseline.label} [{meta.mode}] sha256={meta.sha256[:12] or '-'}{variant}"


def say_written(project: Project, paths: Sequence[str]) -> None:
    for path in paths:
        say(f"  {'wrote' if os.path.exists(path) else 'removed'} {project.shown(path)}")


def declare(
    project: Project,
    baselines: Sequence[Baseline],
    reason: str | None,
    families: Sequence[Baseline] = (),
) -> None:
    """Approve rewritten baselines. Without a reason, print the command that would approve them.

    For the members of one of `families`, that command names the family instead.
    """
    if project.repo is None or not baselines:
        return
    if reason is not None:
        announce(approve(project.repo, [baseline.folder for baseline in baselines], reason))
        return
    if project.repo.head is None:
        return
    head = Snapshot.of_commit(project.repo, project.repo.head)
    if incoming_commit(project.repo):
        # Two approved edits of one baseline always conflict on its checksum, which needs no marker.
        refused = uncommitted_result(work_tree_change(project.repo), ()).refused
        units = {project.repo.absolute(unit_of(rewrite.address.path)) for rewrite in refused}
        baselines = [baseline for baseline in baselines if baseline.folder in units]
    whole = {(family.home, family.name): family for family in families}
    labels = dict.fromkeys(
        shell_word(whole.get((baseline.home, layout.family_name(baseline.name)), baseline).label)
        for baseline in baselines
        if any(head.starting_with(f"{project.repo.relative(baseline.folder)}/"))
    )
    if labels:
        reason = shell_word(environment.PLACEHOLDER_REASON)
        command = f"{environment.program()} approve {' '.join(labels)} --reason {reason}"
        offer = f"a rewrite needs a reason before it can be committed; run: {command}"
        say(environment.ask_first() + offer, lines=True)


def report_error(baseline: Baseline, error: GoldenHooksError, result: str = "") -> int:
    if isinstance(error, Unstable) and error.delta is not None:
        complain(excerpt(error.delta), lines=True)
    fix = remedy(error, baseline.label) if isinstance(error, BaselineFault) else error.fix
    complain(f"golden-hooks: error: {baseline.label}: {result}{error.cause}; {fix}")
    return 2


def refuse_plan(plan: BaselinePlan) -> int:
    """Print the errors that stopped a plan before it wrote anything, and return the exit code."""
    for baseline, error in plan.errors[:_SHOWN]:
        report_error(baseline, error)
    if others := [baseline.label for baseline, _ in plan.errors[_SHOWN:]]:
        complain(f"golden-hooks: error: also refused: {some(others)}")
    if len(plan.errors) > 1 or plan.added or plan.rewritten:
        complain("nothing was written")
    return 2


def report_plan(plan: BaselinePlan, changed: Collection[Baseline], word: str) -> None:
    """Print what a plan does to each baseline. `word`, such as UPDATED, marks a rewritten one."""
    for label, sentences in plan.changes.items():
        for sentence in sentences:
            say(f"{label}: {sentence}")
    with_effects = 0
    for draft in plan.rewritten:
        if draft.baseline not in changed:
            say(f"UP-TO-DATE {draft.baseline.label}")
            continue
        say(headline(word, draft.baseline, draft.meta))
        effects = plan.effects.get(draft.baseline, ())
        with_effects += bool(effects)
        for sentence, delta in effects if with_effects <= _SHOWN else ():
            say(f"  {sentence}")
            if delta is not None:
                say(excerpt(delta), lines=True)
    if with_effects > _SHOWN:
        more = counted(with_effects - _SHOWN, "more baseline")
        say(f"The effect on {more} is not shown; once stored, see: golden-hooks diff")
    for draft in plan.added:
        line = headline("FROZEN", draft.baseline, draft.meta)
        say(f"{line} exit={draft.meta.exit_code} input={membership(draft.meta).input}")
    for baseline in plan.dropped:
        say(f"DROPPED {baseline.label}")
    warnings = list(plan.warnings().items())
    for warning, baselines in warnings[: 2 * _SHOWN]:
        whose = some([baseline.label for baseline in baselines])
        complain(f"warning: {whose}{whose and ': '}{warning}")
    if len(warnings) > 2 * _SHOWN:
        complain(f"warning: and {counted(len(warnings) - 2 * _SHOWN, 'more warning')}")
