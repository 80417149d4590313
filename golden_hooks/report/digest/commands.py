"""The id of each entry of a report, and the command that approves it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from golden_hooks.common.ids import group_id, id_of
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.parts import finding_id

LISTED_IDS = 40
"""Up to this many, a command names changes. Their ids outlast an edit of any other snapshot."""


def with_ids(entries: Sequence[DigestEntry]) -> list[DigestEntry]:
    """Give each entry its id, and tell it which of its changes are in other entries too."""
    members = [{finding_id(finding) for finding in entry.findings} for entry in entries]
    holders = Counter(member for own in members for member in own)
    named = []
    for entry, own in zip(entries, members, strict=True):
        shared = frozenset(member for member in own if holders[member] > 1)
        identity = id_of(group_id(own), _edits(entry)) if shared else group_id(own)
        named.append(entry._replace(id=identity, shared=shared))
    return named


def _edits(entry: DigestEntry) -> object:
    """What tells an entry from another that holds other edits of the same changes."""
    part = min(entry.parts, key=lambda part: finding_id(part.finding))
    sites = [(site.place, site.edit) for site in part.sites]
    return entry.aspect, sites or (part.finding.rule, part.finding.line), entry.places


def entry_command(entry: DigestEntry) -> str | None:
    """The command that approves an entry; None if it needs none, or no short one would do.

    For a pattern, it approves only the snapshots that have no other edit. For any other entry, it
    approves its snapshots whole, including their edits that belong to a pattern.
    """
    remedy, changes = entry.parts[0].finding.remedy, entry.change_ids
    if remedy is None or not changes:
        return None
    if not entry.shared or (entry.is_pattern and len(entry.shared) < len(changes)):
        return remedy.naming([entry.id])
    return None if entry.is_pattern or changes[LISTED_IDS:] else remedy.naming(changes)
