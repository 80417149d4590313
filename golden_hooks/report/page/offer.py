"""The parts of the page for a reader with nothing installed: what the check is, and a marker."""

from __future__ import annotations

from markupsafe import Markup

from golden_hooks.guard import marker_v3
from golden_hooks.guard.marker import step_document
from golden_hooks.report.editor import URL_LIMIT
from golden_hooks.report.offer import PURPOSE, Offer, needs_introduction
from golden_hooks.report.page.cards import part, size_of
from golden_hooks.report.verdict import Verdict


def introduction(verdict: Verdict) -> Markup:
    """Without scripts the dialog cannot open, so the link for all changes stands in for it."""
    if not needs_introduction(verdict):
        return Markup()
    offer = verdict.offer
    link = offer and offer.link(offer.ids)
    return part("introduction", PURPOSE, offer, link, template="offer.html")


def offer_section(offer: Offer | None, room: int) -> Markup:
    """It holds the steps of every change, from which the script joins a marker."""
    if offer is None:
        return Markup()
    form, editor = offer.form, offer.editor
    settings = {
        "stem": form.stem,
        "suffix": marker_v3.SUFFIX,
        "facts": form.facts,
        "opening": marker_v3.opening(form.facts),
        "ending": marker_v3.ENDING,
        "link": editor and [editor.before_path, editor.before_text],
        "urlLimit": URL_LIMIT,
        "rows": {
            change_id: [marker_v3.row(step_document(step)) for step in steps]
            for change_id, steps in form.steps.items()
        },
    }
    section = part("offer", settings, editor, template="offer.html")
    return section if size_of(section) <= room else part("no_room", template="offer.html")
