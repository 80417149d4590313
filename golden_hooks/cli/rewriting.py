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
from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.console import complain, say
from golden_hooks.cli.receipts import announce, show_changes
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.text import counted, some
from golden_hooks.diff.excerpt import excerpt
from golden_hooks.git.change import work_tree_change
from golden_hooks.git.merges import incoming_commit
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard.approve.judged import JudgedChange, Scope
from golden_hooks.guard.approve.record import approve, require_reason
from golden_hooks.guard.suggestion import calls_for_marker, with_approve_command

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


def declare(project: Project, baselines: Sequence[Baseline], reason: str | None) -> None:
    """Approve rewritten baselines, or without a reason print the command that would.

    Either way, show how they differ from HEAD.
    """
    if (repo := project.repo) is None or not baselines:
        return
    folders = [baseline.folder for baseline in baselines]
    if reason is not None:
        announce(approve(repo, folders, reason))
        return
    if repo.head is None:
        return
    head, units = Snapshot.of_commit(repo, repo.head), set(map(repo.relative, folders))
    if not (incoming_commit(repo) or any(any(head.starting_with(f"{unit}/")) for unit in units)):
        return
    judged = JudgedChange(work_tree_change(repo), Scope())
    shown = [f for f in judged.findings if calls_for_marker(f) and unit_of(f.path) in units]
    hidden = {item.finding.path for item in judged.items.values()} - {f.path for f in shown}
    if shown:
        findings = with_approve_command(shown, judged.change, (), hidden)
        heading = "A rewrite needs a reason before it can be committed:"
        show_changes(heading, findings, judged.change, ())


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
    for note in plan.notes:
        complain(f"warning: {note}")
    if len(plan.errors) > 1 or plan.added or plan.rewritten:
        complain("no baseline was written")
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
