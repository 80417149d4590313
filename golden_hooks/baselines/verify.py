"""The baselines' part of `verify`: choose those that a change reaches, and count the rest."""

from __future__ import annotations

from golden_hooks.baselines.format.faults import Damage
from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.inputs import Inputs
from golden_hooks.baselines.reach import Reach, Tracked, read_metas, tracked_baselines
from golden_hooks.findings import Report, combined
from golden_hooks.git.change import Change
from golden_hooks.options import Options


def verify_baselines(change: Change, options: Options) -> Report:
    everyone = tracked_baselines(change.after)
    baselines = [found for position, found in enumerate(everyone) if options.shard.takes(position)]
    reach, inputs = Reach(change), Inputs(change)
    reached: list[tuple[Tracked, Meta | Damage]] = []
    for baseline, meta in zip(baselines, read_metas(change.after, baselines), strict=True):
        if (
            options.everything
            # Nothing says what reaches a baseline whose meta.json or inputs are broken.
            or isinstance(meta, Damage)
            or reach.includes(baseline, meta)
            or any(inputs.faults(baseline.home, meta, exact=False))
        ):
            reached.append((baseline, meta))
    skipped = Report(checked={"baselines": 0, "skipped": len(baselines) - len(reached)})
    if not reached:
        return skipped
    from golden_hooks.baselines.examine import Examiner

    return combined([Examiner(change, options, inputs, everyone).examine(reached), skipped])
