"""The part of a finding that one entry holds, and how a report names a finding."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.ids import id_of
from golden_hooks.common.text import clipped
from golden_hooks.diff.delta import Delta, Hunk
from golden_hooks.diff.edits import EditSite, joined
from golden_hooks.findings import Finding
from golden_hooks.report.digest.remainder import RemainderEdit
from golden_hooks.report.views.view import View

TEXT_LIMIT = 1000
_SHORT_DIFF = 5


class Part(NamedTuple):
    """What an entry holds of one finding."""

    finding: Finding
    view: View | None = None
    delta: Delta | None = None
    """The layer of the view that the sites are in."""
    sites: Sequence[EditSite] = ()
    """Empty if the change is not split into edits, as that of an image is not."""
    is_whole: bool = True
    """Whether no other entry holds an edit of this layer."""
    edits: Sequence[RemainderEdit] = ()
    """In the remainder, one for each place, the least explained first."""
    is_sampled: bool = False
    """Whether it was too long to be split into edits. Its sites are in its rare lines."""

    @property
    def hunks(self) -> list[Hunk]:
        """The lines that it holds."""
        if self.is_whole:
            return self.delta.hunks if self.delta and not self.delta.is_binary else []
        return joined(site.place for site in self.sites)

    @property
    def located(self) -> Finding:
        """The finding, pointing at the edit that the entry speaks of first."""
        if not (self.delta and self.sites):
            return self.finding
        if self.is_whole and self.delta.length <= _SHORT_DIFF and self.delta is self.finding.delta:
            return self.finding
        edit = self.edits[0] if self.edits else None
        place = (edit.window(1) if edit.row else edit.site.place) if edit else self.sites[0].place
        return pointing_at(self.finding, self.delta, place)


def finding_id(finding: Finding) -> str:
    """The id of its change or, if it is about no change, one made from what it says."""
    return finding.id or id_of(finding.rule, finding.path, finding.line, finding.summary)


def location(finding: Finding) -> str:
    return clipped(finding.path, TEXT_LIMIT) + (f":{finding.line}" if finding.line else "")


def message_of(finding: Finding) -> str:
    """The message without the reason, which has a line of its own."""
    return clipped(finding.summary.strip() or finding.rule, TEXT_LIMIT)


def pointing_at(finding: Finding, delta: Delta, place: Hunk) -> Finding:
    """Move a finding's line to a place of its diff, unless it has no line."""
    if not finding.line:
        return finding
    # Drift points into the stored output, which is the old side of its diff.
    stored = finding.rule == "baseline-drift" and layout.in_golden(finding.path)
    start, end = place[:2] if stored else place[2:]
    line = min(start + 1, max(len(delta.old_lines if stored else delta.new_lines), 1))
    above = delta.starts[not stored] - 1
    return finding._replace(line=line + above, end_line=max(end, line) + above)


def group_key(finding: Finding) -> Hashable:
    """What a finding says, and of which kind of thing, whatever that thing's name."""
    about = finding.about
    is_config = finding.path == layout.CONFIG
    return finding.statement, about.baseline is None, about.entry is None, is_config
