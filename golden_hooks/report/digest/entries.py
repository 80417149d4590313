"""The entries of a report. Each shows one change, however many files make it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.text import clipped, counted, path_to_utf8, shell_word
from golden_hooks.diff.delta import Delta, Hunk, differing_lines
from golden_hooks.diff.drawing import MarkedLine, draw_change
from golden_hooks.diff.edits import EditSite, WordEdit, focus_on, joined
from golden_hooks.diff.excerpt import ALL_EDITS, LINE_LIMIT, Row, remark, rows
from golden_hooks.diff.invisible import told_apart
from golden_hooks.findings import Finding
from golden_hooks.report.digest.outliers import shape
from golden_hooks.report.digest.shortlist import Outlier
from golden_hooks.report.views.view import View

TEXT_LIMIT = 1000
_CALLOUT_LIMIT = 20
_LISTED_VALUES = 200
_SHORT_DIFF = 5
_OUTLIER_LINES = 8
_REPEATED = 3
_BESIDE = 30
_NAMED_EDITS = 3
_NAMED_EDIT_WIDTH = 40


class Other(NamedTuple):
    """A row in the list of an entry's other files, ready to be shown."""

    place: str
    remark: str
    line: MarkedLine


class DigestEntry(NamedTuple):
    """A group of findings that make the same change."""

    findings: Sequence[Finding]
    """The first is the example whose diff is shown."""
    callouts: Sequence[str] = ()
    edits: Sequence[WordEdit] = ()
    """The words that changed in all of them."""
    sites: Sequence[Sequence[EditSite]] = ()
    """For each finding, where it makes those edits."""
    is_part: bool = False
    """Whether other entries show the rest of the example's diff."""
    outlier_sites: Sequence[EditSite] = ()
    """The few edits that break the example's pattern. They are shown even if its diff is cut."""
    outlier_note: str | None = None
    """How it differs from another entry that changes the same words."""
    views: Sequence[View] = ()
    """One for each finding; empty if they have no diff."""
    why: str | None = None
    """Why it ranks where it does."""
    outliers: Sequence[Outlier] = ()
    """The lines, in any of its files, that the rest of the change explains least."""
    aspect: str = ""
    """What changed, if it is not the content: colour or style, for example."""
    is_bounded: bool = False
    """Whether `approve --edit` with its edits would approve this entry and nothing else."""
    withheld: frozenset[str] = frozenset()
    """The files that its command leaves out, because an earlier entry's command names them."""
    also_approved: Sequence[int] = ()
    """The ranks of other entries that its command would approve too, as they share files."""

    @property
    def view(self) -> View | None:
        return self.views[0] if self.views else None

    @property
    def command(self) -> str | None:
        """The command that approves its edits, or else its whole files; None if there are none."""
        remedy = self.example.remedy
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
        return self.findings[0]

    @property
    def message(self) -> str:
        return _message(self.example)

    def rows(self, limit: int, context: int = 0) -> list[Row]:
        """The example's first `limit` differing lines, preceded by any outliers beyond those."""
        delta, view = self.example.delta, self.view
        if delta is None or view is None:
            return []
        if view.triviality or not view.layers:
            return view.rows(limit, context)
        context = 0 if self.aspect else context
        if self.is_part:
            shown = _rows_at(delta, self.sites[0], limit, context)
        else:
            shown = [*view.listing(min(limit, _LISTED_VALUES)), *rows(delta, limit, context)]
        chosen = self.outlier_sites or [outlier.site for outlier in self._own_outliers()]
        odd = _rows_at(delta, chosen, LINE_LIMIT) if chosen and self.is_cut(limit) else []
        drawn = {row.numbers: _changes(row) for row in shown}
        if limit >= ALL_EDITS > self._length or all(
            row.numbers in drawn and _changes(row) <= drawn[row.numbers] for row in odd if row.sign
        ):
            return shown
        return [remark("unlike the rest:"), *odd, remark("from the start:"), *shown]

    def is_cut(self, limit: int) -> bool:
        """Whether `rows` and the list of its files may leave out a changed line or word."""
        delta = self.example.delta
        if delta is None or delta.is_binary:
            return False
        if not self.sites:
            return bool(self.findings[1:]) or self._length > limit
        return self._length > limit or any(site.is_long for site in self.sites[0])

    def at_its_outlier(self) -> DigestEntry:
        """If the diff is long, point the example at its highest-scoring outlier."""
        own = self._own_outliers()
        if not own or self._length <= _SHORT_DIFF:
            return self
        example = pointing_at(self.example, [own[0].site.place], always=True)
        outlier_sites = [*self.outlier_sites, *(s.site for s in own)] if self.outlier_sites else ()
        return self._replace(findings=[example, *self.findings[1:]], outlier_sites=outlier_sites)

    @property
    def _length(self) -> int:
        if self.is_part:
            return differing_lines(joined(site.place for site in self.sites[0]))
        return self.example.delta.length if self.example.delta else 0

    def _own_outliers(self) -> list[Outlier]:
        """The outliers in the example's file, except for edits that it makes repeatedly."""
        made = Counter(site.edit for sites in self.sites[:1] for site in sites)
        own = (s for s in self.outliers if s.word.delta is self.example.delta)
        return [s for s in own if made[s.word.site.edit] < _REPEATED][:_OUTLIER_LINES]

    @property
    def warnings(self) -> list[str]:
        """The callouts, bounded in number and length."""
        shown = [clipped(callout, TEXT_LIMIT) for callout in self.callouts[:_CALLOUT_LIMIT]]
        hidden = len(self.callouts) - len(shown)
        return [*shown, f"and {counted(hidden, 'more change')}"] if hidden else shown

    @property
    def approval(self) -> list[tuple[str, str]]:
        """Why and how it was approved, each with its label."""
        example = self.example
        if (justification := example.justification) is None:
            return []
        found = [("reason", clipped(justification.reason, TEXT_LIMIT))]
        if example.rule == "marked-update" and (evidence := basis(example)):
            found.append(("basis", evidence))
        elif example.rule == "marked-update":
            found = [("reason", f"{found[0][1]} (declared)")]
        return [*found, *approval_remarks(justification.bound, justification.agents)]

    @property
    def remarks(self) -> list[tuple[str, str]]:
        """What is said beside the diff, each with its label."""
        found = self.approval
        found += [(label, clipped(text, TEXT_LIMIT)) for label, text in self.example.remarks.facts]
        if view := self.view:
            said = [self.aspect] if self.aspect else view.summary
            found += [("change", clipped(text, TEXT_LIMIT)) for text in said]
        if self.outlier_note:
            found.append(("odd", self.outlier_note))
        if self.is_part and len(self.findings) == 1:
            found.append(("also", "the other edits of this file are in another entry"))
        return found

    def likeness(self, quote: Callable[[str], str] = '"{}"'.format) -> str:
        """Say what the other findings share with the example: `the same edit in 3 more files`."""
        others = len(self.findings) - 1
        if self.example.delta is None:
            return f"the same in {counted(others, 'more place')}"
        noun = "more snapshot" if any(f.entry for f in self.findings) else "more file"
        if self.example.delta.sizes[1] is None:
            return f"{counted(others, noun)} deleted"
        if self.view and self.view.triviality:
            return f"the same is true of {counted(others, noun)}"
        sentence = f"the same {'edits' if self.edits[1:] else 'edit'} in {counted(others, noun)}"
        short = all(len(side) <= _NAMED_EDIT_WIDTH for edit in self.edits for side in edit)
        if short and 0 < len(self.edits) <= _NAMED_EDITS:
            sentence += f" ({', '.join(_worded(edit, quote) for edit in self.edits)})"
        return sentence

    def others(self, least: int, most: int) -> tuple[list[Other], int]:
        """List the other files, and count the rows that were left out.

        It gives `least` rows, or up to `most` as long as each shows something new.
        """
        found = members(self.findings, self.sites)
        limit = max(least, min(sum(member.is_news for member in found), most))
        return list(map(_other, found[:limit])), max(len(found) - limit, 0)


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


def _message(finding: Finding) -> str:
    """The message without the reason, which has a line of its own."""
    return clipped(finding.summary.strip() or finding.rule, TEXT_LIMIT)


def pointing_at(finding: Finding, places: Sequence[Hunk], always: bool = False) -> Finding:
    """Move a finding's line to the first of `places`.

    A finding that does not point at its file's first difference is moved only with `always`.
    """
    delta = finding.delta
    # Drift points into the stored output, which is the old side of its diff.
    stored = finding.rule == "baseline-drift" and layout.in_golden(finding.path)
    if not (delta and places and finding.line):
        return finding
    if not always and finding.line != delta.first_lines("old" if stored else "new")[0]:
        return finding
    start, end = places[0][:2] if stored else places[0][2:]
    line = min(start + 1, max(len(delta.old_lines if stored else delta.new_lines), 1))
    above = delta.starts[not stored] - 1
    return finding._replace(line=line + above, end_line=max(end, line) + above)


def _rows_at(delta: Delta, sites: Sequence[EditSite], limit: int, context: int = 0) -> list[Row]:
    return rows(delta, limit, context, joined(site.place for site in sites), focus_on(sites))


def _changes(row: Row) -> set[tuple[str, str, str]]:
    """Each change in a row with the text beside it, to compare differently shortened rows."""
    texts = ["", *(piece.text for piece in row.pieces), ""]
    marked = (at for at, piece in enumerate(row.pieces) if piece.changed)
    found = {(texts[at][-_BESIDE:], texts[at + 1], texts[at + 2][:_BESIDE]) for at in marked}
    return found or {("", row.text, "")}


def _other(member: Member) -> Other:
    finding = member.finding
    if member.site and finding.delta:
        finding = finding._replace(line=member.site.place.new_start + finding.delta.starts[1])
    remarks = [_message(finding)] if member.own_message else []
    remarks += [clipped(finding.entry, TEXT_LIMIT)] if finding.entry and not remarks else []
    remarks += [f"in {counted(member.places, 'place')}"] if member.places else []
    return Other(location(finding), "; ".join(remarks), member.line)


def _abbreviated(value: object) -> str:
    text = str(value)
    return text[:12] if len(text) in (40, 64) and not text.strip("0123456789abcdef") else text


def _worded(edit: WordEdit, quote: Callable[[str], str]) -> str:
    sides = told_apart(*edit)
    old, new = ("a line break" if s == "\n" else quote(s.removesuffix("\n")) for s in sides)
    if not all(edit):
        return f"{old} removed" if edit[0] else f"{new} added"
    return f"{old} became {new}"


class Member(NamedTuple):
    """One of an entry's other files, or a further line of such a file."""

    finding: Finding
    site: EditSite | None = None
    """A changed line that no earlier row has."""
    places: int = 0
    """How often it makes the edits, if that differs from the example; else 0."""
    own_message: bool = False
    """Whether its message differs from the entry's heading."""
    is_news: bool = False
    """Whether it differs from every earlier row in more than its name and its numbers."""

    @property
    def line(self) -> MarkedLine:
        """The changed line as it now reads."""
        delta, site = self.finding.delta, self.site
        if not (delta and site and site.columns):
            return []
        return draw_change(delta.new_lines[site.place.new_start], site.columns.new)


def members(findings: Sequence[Finding], sites: Sequence[Sequence[EditSite]]) -> list[Member]:
    """A row for every finding but the first, and for each further distinct line.

    Rows that show something new come first, and the rarest of those at the top.
    """
    sites = sites or [()] * len(findings)
    heading = group_key(findings[0])
    seen = {_text(site) for site in sites[0]}
    rows = []
    for finding, own in zip(findings[1:], sites[1:], strict=True):
        places = len(own) if len(own) != len(sites[0]) else 0
        unseen = _unseen(finding, own, seen)
        rows.append(Member(finding, next(unseen, None), places, group_key(finding) != heading))
        rows += [Member(finding, site) for site in unseen]
    kinds = list(map(_kind, rows))
    counts = Counter(kinds)
    told = {_kind(Member(findings[0], site)) for site in (None, *sites[0])}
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


def _unseen(finding: Finding, sites: Sequence[EditSite], seen: set[Hashable]) -> Iterator[EditSite]:
    shown_whole = set()
    for site in sites:
        line = site.place.new_start
        if finding.delta and site.columns and _text(site) not in seen and line not in shown_whole:
            yield site
            if not site.is_long:
                shown_whole.add(line)
        seen.add(_text(site))


def _text(site: EditSite) -> Hashable:
    return site.left, site.edit, site.right


def _kind(row: Member) -> Hashable:
    site = row.site
    text = (shape(site.left), site.edit, shape(site.right)) if site else None
    return text, row.places, row.own_message and group_key(row.finding)
