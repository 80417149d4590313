"""Sum up approvals that edit the same lines, whose own hunks no rebased diff would show."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Sequence

from golden_hooks import layout
from golden_hooks.git.change import Change
from golden_hooks.git.rawdiff import PathChange
from golden_hooks.markers.marker import InvalidMarker, Step, is_marker_path, parse_marker
from golden_hooks.markers.steps import step_for

_DEPTH = 10


def overlapping_steps(change: Change, steps: Sequence[Step]) -> list[Step]:
    """Follow committed markers back from each new step, and span those that it overlaps."""
    earlier = _committed_steps(change)
    recorded = {(step.path, step.old) for step in steps}
    spans = []
    for step in steps:
        new = change.after.entry(step.path)
        start, edits = step.old, Counter(step.edits)
        if new is None or step.cumulative or step.mode or not step.edits:
            continue
        for _ in range(_DEPTH):
            before = earlier.get((step.path, start))
            if not (before and before.old and change.repo.objects.find(before.old) is not None):
                break
            start = before.old
            span = step_for(change.after, step.path, PathChange(new._replace(oid=start), new))
            overlaps = Counter(span.edits) != edits + Counter(before.edits)
            if overlaps and span.edits and (step.path, start) not in recorded:
                recorded.add((step.path, start))
                spans.append(span._replace(cumulative=True))
            edits = Counter(span.edits)
    return spans


def _committed_steps(change: Change) -> dict[tuple[str, str | None], Step]:
    """The steps of the markers that the branch holds, by their file and the blob they lead to."""
    listed = change.before.starting_with(f"{layout.UPDATES}/")
    markers = {path: entry.oid for path, entry in listed if is_marker_path(path) and entry.is_file}
    steps: dict[tuple[str, str | None], Step] = {}
    for path, data in zip(markers, change.repo.objects.read_many([*markers.values()]), strict=True):
        with contextlib.suppress(InvalidMarker):
            own = (step for step in parse_marker(path, data) if not (step.cumulative or step.mode))
            steps |= {(step.path, step.new): step for step in own}
    return steps
