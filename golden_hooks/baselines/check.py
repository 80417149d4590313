"""Compare the baselines on disk with the current output."""

from __future__ import annotations

from collections.abc import Generator, Mapping
from typing import NamedTuple

from golden_hooks.baselines.format.faults import Damage
from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.format.store import Baseline
from golden_hooks.baselines.judge import Judgement, judge
from golden_hooks.baselines.locate import Project
from golden_hooks.baselines.produce import captures
from golden_hooks.baselines.running.schedule import scheduled


class Checked(NamedTuple):
    baseline: Baseline
    verdict: Judgement
    """If `meta.json` could not be read, only its `fault` is set."""


def check_baselines(
    project: Project,
    metas: Mapping[Baseline, Meta | Damage],
    *,
    jobs: int | None,
    allow_outside: bool,
) -> Generator[Checked, None, None]:
    """A result for each baseline, in order, as they become ready."""
    items = list(metas.items())

    def check(position: int) -> Checked:
        baseline, meta = items[position]
        if isinstance(meta, Damage):
            return Checked(baseline, Judgement(Meta(""), {}, fault=meta))
        try:
            files = {name: baseline.read(name) for name in meta.digests}
        except Damage as damage:
            return Checked(baseline, Judgement(meta, {}, fault=damage))
        produced = captures(project, baseline, meta, allow_outside, files)
        return Checked(baseline, judge(meta, files, produced, project.place(baseline)))

    return scheduled(check, [isinstance(meta, Meta) and meta.serial for _, meta in items], jobs)
