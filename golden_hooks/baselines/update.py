"""Store the current output as the expected one, unless it looks like a failure."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from golden_hooks.baselines.check import Checked
from golden_hooks.baselines.format.damage import digest
from golden_hooks.baselines.format.describe import describe_change
from golden_hooks.baselines.format.faults import Damage
from golden_hooks.baselines.format.meta import Meta, Parts, parse_meta
from golden_hooks.baselines.format.store import Baseline, sealed
from golden_hooks.baselines.judge import Judgement
from golden_hooks.baselines.locate import Project
from golden_hooks.baselines.produce import captures
from golden_hooks.baselines.running.capture import Capture, last_words, violations
from golden_hooks.baselines.storable import require_comparable
from golden_hooks.common import layout
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.git.conflict_markers import conflict_sides

FORCE = "pass --force if that is intended"


class Updated(NamedTuple):
    meta: Meta
    written: Sequence[str] = ()
    """Absolute paths; none if the baseline was up to date, or an invariant blocked it."""
    violations: Sequence[str] = ()


def update(project: Project, checked: Checked, *, force: bool, allow_outside: bool) -> Updated:
    """Raises GoldenHooksError when the update is refused."""
    baseline, verdict = checked
    fault = verdict.fault
    if isinstance(fault, Damage) and (fault.conflict or (force and verdict.meta.mode)):
        olds = _conflicted_metas(baseline) if fault.file == layout.META else [verdict.meta]
        actual = next(captures(project, baseline, olds[0], allow_outside))
        broken = tuple(violations(olds[0], actual, project.place(baseline)))
        verdict = Judgement(olds[0], {}, actual, violations=broken)
    elif fault is not None:
        raise fault
    else:
        olds = [verdict.meta]
    if verdict.violations or verdict.actual is None or (verdict.stored and not verdict.drifted):
        return Updated(verdict.meta, violations=verdict.violations)
    # Keep files that are within tolerance, so that small drifts cannot add up.
    kept = {name: data for name, data in verdict.stored.items() if name not in verdict.mismatches}
    parts = {**verdict.actual.parts, **kept}
    meta = sealed(verdict.meta, parts)._replace(exit_code=verdict.actual.exit_code)
    oracles = (old.oracle for old in olds if old.oracle and old.sha256 == meta.sha256)
    meta = meta._replace(oracle=next(oracles, None))
    require_comparable(meta, parts)
    if not force:
        refuse_garbage(olds, meta, verdict.actual)
        refuse_emptied(olds, parts)
    return Updated(meta, baseline.write(baseline.changes(meta, parts)))


def refuse_garbage(olds: Sequence[Meta], new: Meta, actual: Capture) -> None:
    """Refuse a new failure or a lost oracle. After a conflict, `olds` holds both sides."""
    if new.exit_code and all(old.exit_code != new.exit_code for old in olds):
        raise GoldenHooksError(
            f"the command now fails with exit code {new.exit_code}{last_words(actual.stderr)}",
            FORCE,
        )
    for old in olds:
        if old.oracle is not None and new.oracle is None:
            raise GoldenHooksError(
                f"the program's own output would overwrite an oracle ({old.oracle})", FORCE
            )


def refuse_emptied(olds: Sequence[Meta], parts: Parts) -> None:
    output = parts[layout.OUTPUT]
    if not output.strip() and all(old.sha256 not in (digest(b""), digest(output)) for old in olds):
        raise GoldenHooksError("the output is now empty", FORCE)


def _conflicted_metas(baseline: Baseline) -> list[Meta]:
    """Both sides of a conflict in `meta.json`. Raises Damage if their settings differ."""
    ours, theirs = map(parse_meta, conflict_sides(baseline.read(layout.META) or b""))
    same_results = {field: getattr(ours, field) for field in ("sha256", "exit_code", "oracle")}
    if differences := describe_change(ours, theirs._replace(**same_results)):
        raise Damage(
            layout.META,
            f"holds a merge conflict over its settings ({differences[0]})",
            "resolve that by hand, keep either sha256, and update with --force",
        )
    return [ours._replace(record={**theirs.record, **ours.record}), theirs]
