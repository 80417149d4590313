"""What the page's script must know to turn accepted and rejected entries into a command."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.environment import PLACEHOLDER_REASON
from golden_hooks.common.ids import id_of
from golden_hooks.findings import Revisions
from golden_hooks.report.digest.commands import LISTED_IDS
from golden_hooks.report.digest.entries import DigestEntry


class Share(NamedTuple):
    """The edits of one change that one entry holds. Decisions are stored for each share.

    So an entry that has lost a change is still decided, and one that has gained a change, or
    another edit of a change, is not.
    """

    change: str
    edits: str
    """An id of their places."""
    holders: int
    """How many entries have a share of the change, also those that the page has no room for."""
    baseline: str
    """An id of the change's baseline, if it has one. All files of that are restored together."""

    def __str__(self) -> str:
        return ":".join(map(str, self))


def shares_of(entries: Sequence[DigestEntry]) -> list[list[Share]]:
    """The shares of each entry. One that needs no approval has none."""
    holders = Counter(change for entry in entries for change in entry.change_ids)
    return [_shares(entry, holders) for entry in entries]


def _shares(entry: DigestEntry, holders: Counter[str]) -> list[Share]:
    refused, shares = set(entry.change_ids), []
    for part in entry.parts:
        if (change := part.finding.id) in refused:
            places = [(site.place, repr(site.columns)) for site in part.sites]
            edits = id_of(part.finding.rule, entry.aspect, part.is_whole or places)
            file = layout.baseline_file(part.finding.path)
            shares.append(Share(change, edits, holders[change], id_of(file.folder) if file else ""))
    return shares


def script_settings(
    entries: Sequence[DigestEntry], revisions: Revisions | None
) -> dict[str, object]:
    """Empty if no entry can be decided."""
    refused = [entry for entry in entries if entry.change_ids]
    remedies = (finding.remedy for entry in refused for finding in entry.findings if finding.id)
    if (remedy := next(filter(None, remedies), None)) is None:
        return {}
    repository = revisions.repository if revisions else ""
    return {
        "program": remedy.program,
        "options": remedy.options,
        "placeholder": PLACEHOLDER_REASON,
        "listedIds": LISTED_IDS,
        "repository": id_of(repository),
        "page": id_of(repository, sorted(entry.id for entry in refused)),
    }
