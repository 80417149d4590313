"""The entries of a report. Each is a pattern, or what patterns leave of one change."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.text import clipped, counted, path_to_utf8, shell_word, visible
from golden_hooks.diff.delta import Delta, Hunk, differing_lines
from golden_hooks.diff.drawing import FOCUSED_CHANGES, WIDTH, MarkedLine, draw_change
from golden_hooks.diff.edits import EditSite, WordEdit, focus_on, joined
from golden_hooks.diff.excerpt import ALL_EDITS, Focus, Row, remark, rows
from golden_hooks.findings import Finding, Severity
from golden_hooks.report.digest import churn
from golden_hooks.report.digest.churn import Kind
from golden_hooks.report.digest.patterns import same_edit
from golden_hooks.report.digest.remainder import RemainderEdit, described, worded
from golden_hooks.report.views.view import View

TEXT_LIMIT = 1000
_CALLOUT_LIMIT = 20
_LISTED_VALUES = 200
_SHORT_DIFF = 5
_EXAMPLES = 3
_SMALLEST_WINDOW = 3
_NAMED_EDITS = 3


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


class Other(NamedTuple):
    """A row in the list of an entry's other places, ready to be shown."""

    finding: Finding
    """Its line is that of the place."""
    remark: str
    line: MarkedLine

    @property
    def place(self) -> str:
        return location(self.finding)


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
    is_bounded: bool = False
    """Whether `approve --edit` with its edits would approve this entry and nothing else."""
    withheld: frozenset[str] = frozenset()
    """The files that its command leaves out, because an earlier entry's command names them."""
    also_approved: Sequence[int] = ()
    """The ranks of other entries that its command would approve too, as they share files."""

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
    def command(self) -> str | None:
        """The command that approves its edits, or else its whole files; None if there are none."""
        remedy = self.parts[0].finding.remedy
        if remedy is None or remedy.argument is None:
            return None  # A command that names no file would approve other entries too.
        if self.is_bounded:
            edits = (f"--edit {shell_word(old)} {shell_word(new)}" for old, new in self.edits)
            return remedy.naming(edits)
        words = [word for word in self.arguments if word not in self.withheld]
        return remedy.naming(words) if words else None

    @property
    def arguments(self) -> list[str]:
        """The words that name its refused files to `approve`."""
        found = (finding.remedy.argument for finding in self.findings if finding.remedy)
        return list(dict.fromkeys(filter(None, found)))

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

    def rows(self, limit: int, context: int = 0, marked: bool = True) -> list[Row]:
        """Up to `limit` differing lines of the example. Of a longer diff, the least explained."""
        part = self.parts[0]
        view, delta = part.view, part.delta
        if view is None:
            return []
        if delta is None or not part.sites:
            return list(self._whole_rows(limit, context))
        context = 0 if self.aspect else context
        sites = self._examples() if self.is_pattern else part.sites
        hunks = joined(site.place for site in sites) if self.is_pattern else part.hunks
        is_all = part.is_whole and not self.is_pattern
        listing = view.listing(min(limit, _LISTED_VALUES)) if is_all else []
        length = differing_lines(hunks)
        if length > limit and part.edits:
            hunks = joined(_windows(part.edits, limit))
            more = length - min(differing_lines(hunks), limit)
            shown = rows(delta, limit, context, hunks, _focus(part, limit), marked)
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

    def _examples(self) -> list[EditSite]:
        """The first few places of a pattern, and of each of its edits."""
        made: Counter[Hashable] = Counter()
        found = []
        for site in self.parts[0].sites:
            made[key := self.kind or same_edit(site)] += 1
            found += [site] * (made[key] <= _EXAMPLES)
        return found

    def is_cut(self, limit: int) -> bool:
        """Whether `rows` may leave out a changed line or word."""
        part = self.parts[0]
        if part.delta is None or part.delta.is_binary:
            return False
        if self.is_pattern or (self.parts[1:] and not part.sites):
            return True
        hunks = part.hunks
        added = (line for hunk in hunks for line in part.delta.added(hunk))
        return differing_lines(hunks) > limit or any(len(line) > WIDTH for line in added)

    @property
    def warnings(self) -> list[str]:
        """The callouts, bounded in number and length."""
        shown = [clipped(callout, TEXT_LIMIT) for callout in self.callouts[:_CALLOUT_LIMIT]]
        hidden = len(self.callouts) - len(shown)
        return [*shown, f"and {counted(hidden, 'more change')}"] if hidden else shown

    @property
    def approval(self) -> list[tuple[str, str]]:
        """Why and how it was approved, each with its label."""
        example = self.parts[0].finding
        if (justification := example.justification) is None:
            return []
        is_marked = example.rule == "marked-update"
        found = [("reason", clipped(justification.reason, TEXT_LIMIT) + " (approved)" * is_marked)]
        if is_marked and (evidence := basis(example)):
            found.append(("basis", evidence))
        return [*found, *approval_remarks(justification.bound, justification.agents)]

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
        return found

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

    def others(self, least: int, most: int) -> tuple[list[Other], int]:
        """List its places other than the example's, and count the rows that were left out.

        It gives `least` rows, or up to `most` as long as each shows something new.
        """
        if not (self.is_pattern or self.parts[1:]):
            return [], 0
        shown = self._examples() if self.is_pattern else self.parts[0].sites
        found = _members(self.parts, shown)
        limit = max(least, min(sum(member.is_news for member in found), most))
        return list(map(_other, found[:limit])), max(len(found) - limit, 0)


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


def basis(finding: Finding) -> str | None:
    """Describe the evidence that an approved update rests on, if it has any."""
    evidence = finding.justification.evidence if finding.justification else None
    return basis_of(evidence, [finding.path]) if evidence else None


def approval_remarks(
    bound: Sequence[tuple[str, str]], agents: Sequence[str]
) -> Iterator[tuple[str, str]]:
    if bound:
        edits = ", ".join(f'"{old}" to "{new}"' for old, new in bound)
        yield "bound", clipped(f"approved only for {edits}", TEXT_LIMIT)
    if agents:
        yield "agent", clipped(f"approved by {', '.join(agents)}", TEXT_LIMIT)


def basis_of(evidence: Mapping[str, object], paths: Sequence[str]) -> str:
    facts = ", ".join(f"{key} {_abbreviated(v)}" for key, v in evidence.items() if key != "untied")
    untied = evidence.get("untied")
    is_untied = isinstance(untied, list) and any(path_to_utf8(path) in untied for path in paths)
    doubt = "; nothing shows that the comparison exercised this file" if is_untied else ""
    return clipped(f"rests on reference evidence ({facts})", TEXT_LIMIT - len(doubt)) + doubt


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


def _abbreviated(value: object) -> str:
    text = str(value)
    return text[:12] if len(text) in (40, 64) and not text.strip("0123456789abcdef") else text


class _Member(NamedTuple):
    """One of an entry's other findings, or a further line of a finding."""

    part: Part
    site: EditSite | None = None
    """A changed line that no earlier row has."""
    places: int = 0
    """How often it makes the edits, if that differs from the example; else 0."""
    own_message: bool = False
    """Whether its message differs from the entry's heading."""
    is_news: bool = False
    """Whether it differs from every earlier row in more than its name and its numbers."""


def _other(member: _Member) -> Other:
    part, site, line = member.part, member.site, []
    finding = part.located
    if site and site.columns and part.delta:
        finding = pointing_at(finding, part.delta, site.place)
        line = draw_change(part.delta.new_lines[site.place.new_start], site.columns.new)
    remarks = [message_of(finding)] if member.own_message else []
    remarks += [clipped(finding.entry, TEXT_LIMIT)] if finding.entry and not remarks else []
    remarks += [f"in {counted(member.places, 'place')}"] if member.places else []
    return Other(finding, "; ".join(remarks), line)


def _members(parts: Sequence[Part], shown: Sequence[EditSite]) -> list[_Member]:
    """A row for every finding but the first, and for each distinct line that is not `shown`.

    Rows that show something new come first, and the rarest of those at the top.
    """
    example, heading = parts[0], group_key(parts[0].finding)
    seen = set(map(_text, shown))
    rows = [_Member(example, site) for site in _unseen(example.sites, seen)]
    for part in parts[1:]:
        places = len(part.sites) if len(part.sites) != len(example.sites) else 0
        unseen = _unseen(part.sites, seen)
        rows.append(_Member(part, next(unseen, None), places, group_key(part.finding) != heading))
        rows += [_Member(part, site) for site in unseen]
    kinds = list(map(_kind, rows))
    counts = Counter(kinds)
    told = {_kind(_Member(example, site)) for site in (None, *shown)}
    for at, kind in enumerate(kinds):
        rows[at] = rows[at]._replace(is_news=kind not in told)
        told.add(kind)
    order = sorted(range(len(rows)), key=lambda at: counts[kinds[at]] if rows[at].is_news else 1e9)
    return [rows[at] for at in order]


def group_key(finding: Finding) -> Hashable:
    """What a finding says, and of which kind of thing, whatever that thing's name."""
    about = finding.about
    is_config = finding.path == layout.CONFIG
    return finding.statement, about.baseline is None, about.entry is None, is_config


def _unseen(sites: Sequence[EditSite], seen: set[Hashable]) -> Iterator[EditSite]:
    """The first site of each edited line that reads like none before it."""
    last = None
    for site in sites:
        if site.columns and _text(site) not in seen and site.place != last:
            last = site.place
            yield site
        seen.add(_text(site))


def _text(site: EditSite) -> Hashable:
    return site.left, site.edit, site.right


def _kind(row: _Member) -> Hashable:
    site = row.site
    text = (churn.shape(site.left), churn.shape(site.right)) if site else None
    return text, row.own_message and group_key(row.part.finding)
