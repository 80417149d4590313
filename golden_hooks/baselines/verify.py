"""The baselines' part of `verify`: choose those that a change reaches, and count the rest."""

from __future__ import annotations

from collections.abc import Sequence

from golden_hooks.baselines.faults import Damage
from golden_hooks.baselines.format.family import Family, families_among
from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.reach import (
    Inputs,
    Reach,
    Reached,
    TrackedBaseline,
    read_metas,
    runs_commands,
    tracked_baselines,
)
from golden_hooks.common import layout
from golden_hooks.findings import Report, combined
from golden_hooks.git.change import Change
from golden_hooks.options import Options


def verify_baselines(change: Change, options: Options) -> Report:
    tracked = tracked_baselines(change.after)
    metas = list(zip(tracked, read_metas(change.after, tracked), strict=True))
    reach, inputs = Reach(change), Inputs(change)
    families = [
        (home, family)
        for home, family in _families(metas)
        if options.everything or _is_reached(reach, home, family)
    ]
    own = [item for position, item in enumerate(metas) if options.shard.takes(position)]
    reached = [
        (baseline, meta)
        for baseline, meta in own
        if options.everything
        # With a broken meta.json or broken inputs, there is no telling what affects a baseline.
        or isinstance(meta, Damage)
        or reach.includes(baseline, meta)
        or any(inputs.faults(baseline.home, meta, exact=False))
    ]
    if not (families or reached):
        return Report((), {"baselines": 0, "skipped": len(own)})
    # Most commits reach no baseline, and so need none of the code that runs one.
    from golden_hooks.git.workspace import LazyWorkspace

    workspace = LazyWorkspace(change, is_needed=runs_commands(reached, options))
    from golden_hooks.baselines import examine, wording

    gaps, orphans = [], set()
    unpinned: list[tuple[TrackedBaseline, Meta]] = []
    for home, family in families:
        findings, folders = wording.family_findings(change, home, family)
        gaps += findings
        orphans.update(folders)
        if options.keeps_outputs and options.shard.takes(0):
            from golden_hooks.baselines.new_outputs import new_members

            inputs_missed = [found.path for found in findings if not found.about.baseline]
            unpinned += new_members(change.after, tracked, home, family, inputs_missed)
    runnable = [item for item in reached if item[0].folder not in orphans]
    orphaned = sum(baseline.folder in orphans for baseline, _ in own)
    rest = Report(
        tuple(gaps) if options.shard.takes(0) else (),
        {"baselines": orphaned, "skipped": len(own) - orphaned - len(runnable)},
    )
    examiner = examine.Examiner(change, options, inputs, tracked, workspace)
    reports = [rest, examiner.examine(runnable)]
    if unpinned:  # These are reported already, and run only for their output.
        reports.append(examiner.examine(unpinned)._replace(findings=(), checked={}))
    return combined(reports)


def _families(metas: Sequence[Reached]) -> list[tuple[str, Family]]:
    """List every family with its home."""
    homes: dict[str, dict[str, Meta | Damage]] = {}
    for baseline, meta in metas:
        homes.setdefault(baseline.home, {})[baseline.name] = meta
    return [(home, family) for home in homes for family in families_among(homes[home]).values()]


def _is_reached(reach: Reach, home: str, family: Family) -> bool:
    members = [meta.family for meta in family.members.values() if meta.family]
    # Renaming a folder needs no marker, so a renamed member must not escape the check.
    is_renamed = not all(layout.MEMBER in name for name in family.members)
    return is_renamed or reach.includes_family(home, family.name, members)
