"""Print what a plan of several baselines does, or why it cannot be carried out."""

from __future__ import annotations

from collections.abc import Collection

from golden_hooks.baselines.draft import Unstable
from golden_hooks.baselines.format.family import membership
from golden_hooks.baselines.format.store import Baseline
from golden_hooks.baselines.output.faults import BaselineFault
from golden_hooks.baselines.plans import Plan
from golden_hooks.baselines.wording import remedy
from golden_hooks.cli import rewriting
from golden_hooks.cli.console import complain, say
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.text import counted, some
from golden_hooks.diff.excerpt import excerpt

_SHOWN = 5


def report_error(baseline: Baseline, error: GoldenHooksError, result: str = "") -> int:
    if isinstance(error, Unstable) and error.delta is not None:
        complain(excerpt(error.delta), lines=True)
    fix = remedy(error, baseline.label) if isinstance(error, BaselineFault) else error.fix
    complain(f"golden-hooks: error: {baseline.label}: {result}{error.cause}; {fix}")
    return 2


def refuse(plan: Plan) -> int:
    """Report the errors of a plan that is carried out wholly or not at all."""
    for baseline, error in plan.errors[:_SHOWN]:
        report_error(baseline, error)
    if others := [baseline.label for baseline, _ in plan.errors[_SHOWN:]]:
        complain(f"golden-hooks: error: also refused: {some(others)}")
    if len(plan.errors) > 1 or plan.added or plan.rewritten:
        complain("nothing was written")
    return 2


def report(plan: Plan, changed: Collection[Baseline], word: str) -> None:
    """`word` heads each baseline that was rewritten."""
    for label, sentences in plan.changes.items():
        for sentence in sentences:
            say(f"{label}: {sentence}")
    with_effects = 0
    for draft in plan.rewritten:
        if draft.baseline not in changed:
            say(f"UP-TO-DATE {draft.baseline.label}")
            continue
        say(rewriting.headline(word, draft.baseline, draft.meta))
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
        headline = rewriting.headline("FROZEN", draft.baseline, draft.meta)
        say(f"{headline} exit={draft.meta.exit_code} input={membership(draft.meta).input}")
    for baseline in plan.dropped:
        say(f"DROPPED {baseline.label}")
    warnings = list(plan.warnings().items())
    for warning, baselines in warnings[: 2 * _SHOWN]:
        whose = some([baseline.label for baseline in baselines])
        complain(f"warning: {whose}{whose and ': '}{warning}")
    if len(warnings) > 2 * _SHOWN:
        complain(f"warning: and {counted(len(warnings) - 2 * _SHOWN, 'more warning')}")
