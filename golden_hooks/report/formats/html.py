"""`--format html`: the review as one page that loads nothing and reads without scripts."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from markupsafe import Markup

from golden_hooks.common.text import clipped
from golden_hooks.report.additions import new_values, warning
from golden_hooks.report.digest import first_screen
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.hints import Hints
from golden_hooks.report.digest.overview import digest, omission
from golden_hooks.report.digest.parts import TEXT_LIMIT
from golden_hooks.report.page.additions import additions_section
from golden_hooks.report.page.cards import (
    DIFF_LINES,
    TEMPLATES,
    fitting_cards,
    part,
    size_of,
    usual_message,
)
from golden_hooks.report.page.script import script
from golden_hooks.report.page.whole_diffs import WholeDiffs
from golden_hooks.report.redaction import redacted
from golden_hooks.report.verdict import Verdict, totals

PAGE_LIMIT = 20_000_000
"""In bytes."""
_TEMPLATE_ROOM = 35_000
"""For the stylesheets, and the markup around the parts."""
_OPENING_EDITS = 16


def render(verdict: Verdict, limit: int = PAGE_LIMIT) -> str:
    """At most `limit` bytes. What is left out is the lowest in rank, and is counted."""
    verdict = redacted(verdict)
    findings, entries, callouts, diff_command = digest(verdict)
    hints = Hints(entries)
    outcome = clipped(verdict.outcome, TEXT_LIMIT)
    counts = totals(findings, verdict.report)
    usual = usual_message(entries)
    values = new_values(verdict.report)
    added, added_style = additions_section(verdict.report, values, limit // (4 if entries else 2))
    news = (len(values), warning(values))
    status = part("status", verdict.ok, outcome, counts)
    revisions = verdict.report.revisions
    header = part("header", status, revisions, findings, entries, callouts, usual, *news)
    notes = [*verdict.report.notes, *filter(None, [omission(findings)])]
    if diff_command and any(entry.is_cut(DIFF_LINES) for entry in entries):
        notes.append(f"To see every rewrite in full: {diff_command}")
    closing = part("closing", hints.closing, notes)
    if size_of(closing) > limit // 8:
        closing = part("closing", (), ["The hints and notes did not fit. See the JSON report."])
    opening = _opening(entries)
    opening *= size_of(opening) <= limit // 8
    code, code_digest = script()
    room = limit - size_of(header, opening, added, added_style, closing, code) - _TEMPLATE_ROOM
    cards = fitting_cards(entries, hints, usual, room)
    # Folded diffs are seldom read, yet the browser must parse them before the page can be used.
    whole_diffs = WholeDiffs(min(room - sum(card.size for card in cards), limit // 4))
    cards = whole_diffs.added_to(cards)
    return TEMPLATES.get_template("review.html").render(
        ok=verdict.ok,
        header=header,
        opening=opening,
        added=added,
        added_style=added_style,
        closing=closing,
        cards=cards,
        sheet=[card for card in cards if card.body and card.body.tile],
        bare=sum(card.body is None and card.entry.view is not None for card in cards),
        unlisted=len({id(f) for entry in entries[len(cards) :] for f in entry.findings}),
        missing_diffs=whole_diffs.missing,
        has_rewrites=any(f.rule in ("marked-update", "unmarked-update") for f in findings),
        megabytes=f"{limit / 1e6:g}",
        script=code,
        script_digest=code_digest,
    )


def _opening(entries: Sequence[DigestEntry]) -> Markup:
    """The first screen, of a page with several entries that were split into edits."""
    if sum(bool(entry.parts[0].sites) for entry in entries) < 2:
        return Markup()
    remainder = list(islice(first_screen.remainder(entries), _OPENING_EDITS))
    return part(
        "opening", str(first_screen.tally(entries)), first_screen.patterns(entries), remainder
    )
