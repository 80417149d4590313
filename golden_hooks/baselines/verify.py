"""The baselines' part of `verify`: choose those that a change reaches, and count the rest."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from golden_hooks.baselines.faults import Damage
from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.reach import (
    Inputs,
    Reach,
    TrackedBaseline,
    read_metas,
    tracked_baselines,
)
from golden_hooks.common import layout
from golden_hooks.findings import Finding, Report, combined
from golden_hooks.git.change import Change
from golden_hooks.options import Options

if TYPE_CHECKING:
    from golden_hooks.baselines.format.family import Family


def verify_baselines(change: Change, options: Options) -> Report:
    tracked = tracked_baselines(change.after)
    metas = list(zip(tracked, read_metas(change.after, tracked), strict=True))
    reach, inputs = Reach(change), Inputs(change)
    families, orphans = _family_gaps(change, options, reach, metas)
    own = [item for position, item in enumerate(metas) if options.shard.takes(position)]
    runnable = [item for item in own if item[0].folder not in orphans]
    reached = [
        (baseline, meta)
        for baseline, meta in runnable
        if options.everything
        # Nothing says what reaches a baseline whose meta.json or inputs are broken.
        or isinstance(meta, Damage)
        or reach.includes(baseline, meta)
        or any(inputs.faults(baseline.home, meta, exact=False))
    ]
    rest = Report(
        families if options.shard.takes(0) else (),
        {"baselines": len(own) - len(runnable), "skipped": len(runnable) - len(reached)},
    )
    if not reached:
        return rest
    from golden_hooks.baselines.examine import Examiner

    return combined([rest, Examiner(change, options, inputs, tracked).examine(reached)])


def _family_gaps(
    change: Change,
    options: Options,
    reach: Reach,
    metas: Sequence[tuple[TrackedBaseline, Meta | Damage]],
) -> tuple[tuple[Finding, ...], set[str]]:
    """The findings on the families that the change reaches, and the members that lack an input."""
    if not any(isinstance(meta, Meta) and meta.family for _, meta in metas):
        return (), set()
    from golden_hooks.baselines.format.family import families_among

    homes: dict[str, dict[str, Meta | Damage]] = {}
    for baseline, meta in metas:
        homes.setdefault(baseline.home, {})[baseline.name] = meta
    findings: list[Finding] = []
    orphans: set[str] = set()
    for home, own in homes.items():
        for family in families_among(own).values():
            if options.everything or _is_reached(reach, home, family):
                from golden_hooks.baselines.wording import gaps_in

                found, gone = gaps_in(change, home, family)
                findings += found
                orphans.update(gone)
    return tuple(findings), orphans


def _is_reached(reach: Reach, home: str, family: Family) -> bool:
    members = [meta.family for meta in family.members.values() if meta.family]
    # Renaming a folder needs no marker, and must not take a member out of sight.
    is_renamed = not all(layout.MEMBER in name for name in family.members)
    return is_renamed or reach.includes_family(home, family.name, members)
