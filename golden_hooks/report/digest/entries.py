"""The entries of a report. Each is a pattern, or what patterns leave of one change."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from golden_hooks.common.text import clipped, counted, visible
from golden_hooks.diff.delta import Hunk, differing_lines
from golden_hooks.diff.drawing import FOCUSED_CHANGES, WIDTH
from golden_hooks.diff.edits import EditSite, WordEdit, focus_on, joined
from golden_hooks.diff.excerpt import ALL_EDITS, Focus, Row, remark, rows
from golden_hooks.findings import Finding, Severity
from golden_hooks.report.digest import churn
from golden_hooks.report.digest.approvals import approval_of, is_approved
from golden_hooks.report.digest.churn import Kind
from golden_hooks.report.digest.other_places import Other, other_places
from golden_hooks.report.digest.parts import (
    TEXT_LIMIT,
    Part,
    location,
    message_of,
)
from golden_hooks.report.digest.patterns import same_edit
from golden_hooks.report.digest.remainder import RemainderEdit, described, worded
from golden_hooks.report.views.view import View

_CALLOUT_LIMIT = 20
_LISTED_VALUES = 200
_EXAMPLES = 3
_SMALLEST_WINDOW = 3
_NAMED_EDITS = 3
SAMPLED = "too long to be split into edits, and only searched for lines that stand out"


class DigestEntry(NamedTuple):
    """A pattern, or the findings of which patterns leave the same change."""

    parts: Sequence[Part]
    """The first is the example whose diff is shown."""
    callouts: Sequence[str] = ()
    is_pattern: bool = False
    kind: Kind | None = None
    """The kind of churn, of a pattern whose edits are not all the same."""
    aspect: str = ""
    """What changed, if it is not the content: colour or style, for example."""
    is_urgent: bool = False
    """Whether its callouts put it ahead of the entries that have none."""
    id: str = ""
    """Made from its changes. An entry that is the whole of one change has that change's id."""
    shared: frozenset[str] = frozenset()
    """The ids of its changes that have edits in other entries too."""

    @property
    def findings(self) -> list[Finding]:
        """Those that it covers, as the report has them. Another entry may cover one too."""
        return [part.finding for part in self.parts]

    @property
    def view(self) -> View | None:
        return self.parts[0].view

    @property
    def edits(self) -> list[WordEdit]:
        """The distinct edits of the example, which the others share unless it is of a kind."""
        return list(dict.fromkeys(map(same_edit, self.parts[0].sites)))

    @property
    def change_ids(self) -> list[str]:
        """The ids of its changes that call for a marker."""
        return list(dict.fromkeys(f.id for f in self.findings if f.id and f.remedy))

    @property
    def tag(self) -> str:
        """Its id as it follows a heading; empty if there is nothing to approve."""
        return f" [{self.id}]" if self.id and self.change_ids else ""

    @property
    def example(self) -> Finding:
        return self.parts[0].located

    @property
    def severity(self) -> Severity:
        return self.parts[0].finding.severity

    @property
    def message(self) -> str:
        return message_of(self.parts[0].finding)

    @property
    def is_churn(self) -> bool:
        """Whether it is a pattern that says all without an example."""
        return self.kind not in (None, churn.NAMES, churn.NUMBERS)

    @property
    def places(self) -> int:
        """In how many lines, or runs of lines, it makes an edit."""
        return sum(len({site.place for site in part.sites}) for part in self.parts)

    @property
    def noun(self) -> str:
        return "snapshot" if any(part.finding.entry for part in self.parts) else "file"

    @property
    def headline(self) -> str:
        """What it is, in a line: `"Tax" became "VAT" (48 places in 24 files)`."""
        if not self.is_pattern:
            view = self.view
            said = [*self.callouts, self.aspect, *(view.summary if view else ())]
            said += [described(edit.site) for edit in self.parts[0].edits[:1]]
            return clipped(next(filter(None, said), self.message), WIDTH)
        spread = f"{counted(self.places, 'place')} in {counted(len(self.parts), self.noun)}"
        return f"{self.aspect}{self.aspect and ': '}{self.change} ({spread})"

    @property
    def change(self) -> str:
        """What a pattern does."""
        site = self.parts[0].sites[0]
        if self.kind is churn.NAMES:
            return f"in names, {worded(churn.changed_part(site.edit))}"
        if self.kind is churn.NUMBERS and churn.label(site):
            return f'{self.kind.title} beside "{clipped(churn.label(site), 40)}"'
        if self.kind:
            return self.kind.title
        said = list(dict.fromkeys(map(described, self.parts[0].sites)))
        more = [f"and {counted(len(said) - _NAMED_EDITS, 'more edit')}"] * (
            len(said) > _NAMED_EDITS
        )
        return ", ".join([*said[:_NAMED_EDITS], *more])

    def rows(
        self, limit: int, context: int = 0, marked: bool = True, examples: int = _EXAMPLES
    ) -> list[Row]:
        """Up to `limit` differing lines of the example. Of a longer diff, the least explained.

        Of a pattern it draws `examples` places for each edit.
        """
        part = self.parts[0]
        view, delta = part.view, part.delta
        if view is None:
            return []
        if delta is None or not part.sites:
            return list(self._whole_rows(limit, context))
        context = 0 if self.aspect else context
        sites = self._examples(examples) if self.is_pattern else part.sites
        hunks = joined(site.place for site in sites) if self.is_pattern else part.hunks
        is_all = part.is_whole and not self.is_pattern
        listing = view.listing(min(limit, _LISTED_VALUES)) if is_all else []
        length = differing_lines(hunks)
        if length > limit and part.edits:
            hunks = joined(_windows(part.edits, limit))
            more = length - min(differing_lines(hunks), limit)
            shown = rows(delta, limit, context, hunks, _focus(part, limit), marked)
            if part.is_sampled and limit > _EXAMPLES:
                start = rows(delta, _EXAMPLES, marked=marked)
                return [*listing, *shown, remark("the whole diff starts:"), *start]
            return [*listing, *shown, remark(f"+{more} more differing lines")]
        focus = focus_on(sites) if self.is_pattern else _focus(part, limit)
        return [*listing, *rows(delta, limit, context, hunks, focus, marked)]

    def _whole_rows(self, limit: int, context: int) -> Iterator[Row]:
        """The example's diff. Deleted values differ from each other, so the others' follow."""
        for part in self.parts if self._is_deletion else self.parts[:1]:
            if part is not self.parts[0]:
                if limit <= 0:
                    return
                name = f" ({part.finding.entry})" if part.finding.entry else ""
                yield remark(visible(clipped(location(part.finding) + name, TEXT_LIMIT)))
            if part.view:
                yield from (own := part.view.rows(limit, context))
                limit -= len(own)

    @property
    def _is_deletion(self) -> bool:
        delta = self.parts[0].finding.delta
        return delta is not None and delta.sizes[1] is None

    def _examples(self, most: int = _EXAMPLES) -> list[EditSite]:
        """The first few places of a pattern, and of each of its edits."""
        made: Counter[Hashable] = Counter()
        found = []
        for site in self.parts[0].sites:
            made[key := self.kind or same_edit(site)] += 1
            found += [site] * (made[key] <= most)
        return found

    def is_cut(self, limit: int) -> bool:
        """Whether `rows` may leave out a changed line or word."""
        part = self.parts[0]
        if part.delta is None or part.delta.is_binary:
            return False
        if self.is_pattern or (self.parts[1:] and not part.sites):
            return True
        hunks = part.hunks
        sides = (part.delta.removed, part.delta.added)
        lines = (line for hunk in hunks for side in sides for line in side(hunk))
        return differing_lines(hunks) > limit or any(len(line) > WIDTH for line in lines)

    @property
    def warnings(self) -> list[str]:
        """The callouts, bounded in number and length."""
        shown = [clipped(callout, TEXT_LIMIT) for callout in self.callouts[:_CALLOUT_LIMIT]]
        hidden = len(self.callouts) - len(shown)
        return [*shown, f"and {counted(hidden, 'more change')}"] if hidden else shown

    @property
    def is_approved(self) -> bool:
        return is_approved(self.parts[0].finding)

    @property
    def approval(self) -> list[tuple[str, str]]:
        """Why and how it was approved, each with its label."""
        return approval_of(self.parts[0].finding)

    @property
    def remarks(self) -> list[tuple[str, str]]:
        """What is said beside the diff, each with its label."""
        found = self.approval
        found += [
            (label, clipped(text, TEXT_LIMIT))
            for label, text in self.parts[0].finding.remarks.facts
        ]
        if (view := self.view) and not self.is_pattern:
            said = [self.aspect] if self.aspect else view.summary
            found += [("change", clipped(text, TEXT_LIMIT)) for text in said]
        if self.is_pattern:
            found.append(("pattern", self.headline))
            return [*found, ("noise if", self.kind.noise)] if self.kind else found
        oddities = dict.fromkeys(site.oddity for site in self.parts[0].sites if site.oddity)
        found += [("odd", oddity) for oddity in list(oddities)[:_EXAMPLES]]
        return [*found, ("limit", SAMPLED)] if self.parts[0].is_sampled else found

    def likeness(self) -> str:
        """Say what the other findings share with the example: `the same edit in 3 more files`."""
        others, delta = len(self.parts) - 1, self.parts[0].finding.delta
        if delta is None:
            return f"the same in {counted(others, 'more place')}"
        if not others:
            return "its other lines"
        more = counted(others, f"more {self.noun}")
        if self.is_pattern and (self.kind or len(self._examples()) < len(self.parts[0].sites)):
            return f"the same pattern, here and in {more}"
        if self._is_deletion:
            return f"{more} deleted"
        if self.view and self.view.triviality:
            return f"the same is true of {more}"
        return f"the same {'edits' if self.edits[1:] else 'edit'} in {more}"

    def others(self, least: int, most: int, examples: int = _EXAMPLES) -> tuple[list[Other], int]:
        """Its places other than the example's, as `other_places` lists them."""
        if not (self.is_pattern or self.parts[1:]):
            return [], 0
        shown = self._examples(examples) if self.is_pattern else self.parts[0].sites
        return other_places(self.parts, shown, least, most)


def _windows(edits: Sequence[RemainderEdit], room: int) -> Iterator[Hunk]:
    """The places of the first edits, which share `room` lines."""
    for done, edit in enumerate(edits):
        if room <= 0:
            return
        window = edit.window(min(max(room // (len(edits) - done), _SMALLEST_WINDOW), room))
        room -= differing_lines([window])
        yield window


def _focus(part: Part, limit: int) -> Focus:
    """The edits to keep in view in long lines: the least explained, if they cannot all be."""
    most = None if limit >= ALL_EDITS else FOCUSED_CHANGES
    return focus_on(site for edit in part.edits for site in edit.sites[:most])
