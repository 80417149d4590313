"""What `check` and pytest share: choosing what to check, and the lines that describe a failure."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from golden_hooks.baselines import wording
from golden_hooks.baselines.faults import Damage
from golden_hooks.baselines.format.family import Gaps
from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.format.store import Baseline
from golden_hooks.baselines.format.written import written_path
from golden_hooks.baselines.judge import Judgement
from golden_hooks.baselines.locate import ChosenFamily, Project, chosen_families, inputs_of
from golden_hooks.common import environment, layout
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.text import shell_word
from golden_hooks.diff.excerpt import excerpt


class Survey(NamedTuple):
    metas: dict[Baseline, Meta | Damage]
    """The baselines to run. Members that are out of step with their family are left out."""
    families: list[tuple[ChosenFamily, Gaps | GoldenHooksError]]


def survey(project: Project, names: Sequence[str]) -> Survey:
    metas = {baseline: baseline.meta_or_damage() for baseline in project.select(names)}
    families = [(chosen, _gaps(project, chosen)) for chosen in chosen_families(project, metas)]
    set_aside = {
        project.baseline(chosen.itself.home, name)
        for chosen, gaps in families
        for name in (
            chosen.names if isinstance(gaps, GoldenHooksError) else gaps.orphans + gaps.outdated
        )
    }
    return Survey({one: meta for one, meta in metas.items() if one not in set_aside}, families)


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


def gap_lines(project: Project, chosen: ChosenFamily, gaps: Gaps) -> Iterator[str]:
    itself, family, _ = chosen
    for path in gaps.unpinned:
        yield f"MISSING {itself.label}: {path} {wording.UNPINNED.format(family.name)}"
    for word, names, sentence in (
        ("MISSING", gaps.orphans, wording.orphaned),
        ("MISMATCH", gaps.outdated, wording.outdated),
    ):
        for name in names:
            yield f"{word} {project.baseline(itself.home, name).label}: {sentence(family, name)}"
    if any(gaps):
        command = f"{environment.program()} check {shell_word(itself.label)} --update"
        yield f"to bring the family up to date, run: {command}"


def drift_lines(label: str, verdict: Judgement) -> Iterator[str]:
    """Yield a heading and the diffs, if the baseline has drifted. The caller escapes each line."""
    if not verdict.drifted:
        return
    if verdict.is_first:
        yield f"MISSING {label}: {wording.unstored(verdict.meta)}"
    else:
        variant = f" (variant: {verdict.meta.key})" if verdict.meta.key else ""
        oracle = "" if verdict.meta.oracle is None else f" (oracle: {verdict.meta.oracle})"
        yield f"MISMATCH {label}{variant}{oracle}"
    if verdict.exit_changed:
        yield verdict.exit_summary
    for file, mismatch in verdict.mismatches.items():
        if file != layout.OUTPUT:
            yield f"in {written_path(file) or file}:"
        if mismatch.summary and not verdict.is_first:
            yield mismatch.summary
        yield from excerpt(wording.drift_delta(verdict, file)).split("\n")
