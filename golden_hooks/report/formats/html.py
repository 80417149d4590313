"""`--format html`: the review as one page that loads nothing and reads without scripts."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from markupsafe import Markup

from golden_hooks.common.text import clipped
from golden_hooks.findings import Revisions
from golden_hooks.report.additions import NewValue, new_values, warning
from golden_hooks.report.digest import first_screen
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.hints import Hints
from golden_hooks.report.digest.overview import Digest, digest, omission
from golden_hooks.report.digest.parts import TEXT_LIMIT
from golden_hooks.report.page.additions import additions_section
from golden_hooks.report.page.assets import script, stylesheet
from golden_hooks.report.page.cards import (
    DIFF_LINES,
    TEMPLATES,
    fitting_cards,
    part,
    size_of,
    usual_message,
)
from golden_hooks.report.page.decisions import script_settings
from golden_hooks.report.page.offer import introduction, offer_section
from golden_hooks.report.page.whole_diffs import WholeDiffs
from golden_hooks.report.redaction import redacted
from golden_hooks.report.verdict import Verdict, totals

PAGE_LIMIT = 20_000_000
"""In bytes."""
_TEMPLATE_ROOM = 5000
"""For the markup around the parts."""
_OPENING_EDITS = 16


def render(verdict: Verdict, limit: int = PAGE_LIMIT) -> str:
    """At most `limit` bytes. What is left out is the lowest in rank, and is counted."""
    verdict = redacted(verdict)
    report, found = verdict.report, digest(verdict)
    entries, values = found.entries, new_values(report)
    hints, usual = Hints(entries), usual_message(entries)
    added, added_style = additions_section(report, values, limit // (4 if entries else 2))
    dialog = _dialog(entries, report.revisions, offer_section(verdict.offer, limit // 4))
    code, code_digest = script(can_decide=bool(dialog))
    parts = {
        "header": _header(verdict, found, usual, values) + introduction(verdict),
        "opening": _opening(entries, limit // 8),
        "added": added,
        "added_style": added_style,
        "closing": _closing(found, hints, report.notes, limit // 8),
        "dialog": dialog,
        "style": stylesheet(),
        "script": code,
    }
    room = limit - size_of(*parts.values()) - _TEMPLATE_ROOM
    cards = fitting_cards(entries, hints, usual, room)
    # Folded diffs are seldom read, yet the browser must parse them before the page can be used.
    whole_diffs = WholeDiffs(min(room - sum(card.size for card in cards), limit // 4))
    cards = whole_diffs.added_to(cards)
    return TEMPLATES.get_template("review.html").render(
        parts,
        ok=verdict.ok,
        cards=cards,
        sheet=[card for card in cards if card.body and card.body.tile],
        bare=sum(card.is_bare for card in cards),
        unlisted=len({id(f) for entry in entries[len(cards) :] for f in entry.findings}),
        missing_diffs=whole_diffs.missing,
        has_rewrites=any(f.rule in ("marked-update", "unmarked-update") for f in found.findings),
        megabytes=f"{limit / 1e6:g}",
        script_digest=code_digest,
    )


def _header(verdict: Verdict, found: Digest, usual: str | None, new: Sequence[NewValue]) -> Markup:
    report, outcome = verdict.report, clipped(verdict.outcome, TEXT_LIMIT)
    status = part("status", verdict.ok, outcome, totals(found.findings, report))
    contents = (found.findings, found.entries, found.callouts, usual, len(new), warning(new))
    return part("header", status, report.revisions, *contents)


def _opening(entries: Sequence[DigestEntry], room: int) -> Markup:
    """The first screen, of a page with several entries that were split into edits."""
    if sum(bool(entry.parts[0].sites) for entry in entries) < 2:
        return Markup()
    remainder = list(islice(first_screen.remainder(entries), _OPENING_EDITS))
    tally, patterns = str(first_screen.tally(entries)), first_screen.patterns(entries)
    opening = part("opening", tally, patterns, remainder)
    return opening if size_of(opening) <= room else Markup()


def _closing(found: Digest, hints: Hints, notes: Sequence[str], room: int) -> Markup:
    notes = [*notes, *filter(None, [omission(found.findings)])]
    if found.diff_command and any(entry.is_cut(DIFF_LINES) for entry in found.entries):
        notes.append(f"To see every rewrite in full: {found.diff_command}")
    closing = part("closing", hints.closing, notes)
    if size_of(closing) <= room:
        return closing
    return part("closing", (), ["The hints and notes did not fit. See the JSON report."])


def _dialog(entries: Sequence[DigestEntry], revisions: Revisions | None, offer: Markup) -> Markup:
    """Where the reader gets the command. Empty if nothing can be decided."""
    if not (settings := script_settings(entries, revisions)):
        return Markup()
    is_range = revisions is not None and revisions.kind == "range"
    return part("outcome", settings, is_range, offer, template="decisions.html")
