"""Compare versions of a journal. Each is named by its blob id, or by None where there is none."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from golden_hooks.config import config_or_default
from golden_hooks.git.branches.main_lines import default_branch
from golden_hooks.git.refs import HEADS
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.ledger.format import events, parsing, replay
from golden_hooks.ledger.format.references import Numbering, identity
from golden_hooks.ledger.history.committed import journal_blobs, open_blob

Blob = str | None
Blobs = dict[str, str]
"""A snapshot's journals: the blob at each path."""
_REMEMBERED = 8  # Enough for any one merge; a long range holds hundreds of versions.


class ChainLink(NamedTuple):
    line: int
    event_id: str
    chain_hash: str


class EventContent(NamedTuple):
    """An event's content, independent of its position and numbering."""

    line: int
    identity: str
    incident: str | None
    """The id of the event that opened its incident."""


class Journals:
    """Compares journal blobs, and caches the most recently read ones."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self.links = lru_cache(_REMEMBERED)(self._links)
        self.contents = lru_cache(_REMEMBERED)(self._contents)

    def successor(self, path: str, before: Blobs, after: Blobs) -> str:
        """Find a journal of `before` in `after`. If it moved, its first event identifies it."""
        if path in after:
            return path
        arrivals = (other for other in after if other not in before)
        first = self.first_id(before[path])
        return next((other for other in arrivals if self.first_id(after[other]) == first), path)

    def first_id(self, blob: Blob) -> str | None:
        return next((link.event_id for link in self.links(blob)), None)

    def is_prefix(self, old: Blob, new: Blob) -> bool:
        return self.first_difference(old, new) is None

    def first_difference(self, old: Blob, new: Blob) -> int | None:
        """The index of the first event of `old` whose chain hash `new` lacks, or None.

        A chain hash covers all earlier events, so this finds where two valid journals part, even if
        their line ends differ.
        """
        if old is None or old == new:
            return None
        kept = {link.chain_hash for link in self.links(new)}
        return next(
            (at for at, link in enumerate(self.links(old)) if link.chain_hash not in kept), None
        )

    def lost(self, old: Blob, new: Blob, excused: Collection[Blob] = ()) -> list[str]:
        """The ids of the events of `old` that `new` lacks, or has altered or reordered.

        Renumbering is not a loss, nor is dropping an event that an `excused` version has too.
        """
        if old in excused or self.is_prefix(old, new):
            return []
        kept = self.contents(new)
        reached: dict[str | None, int] = {}
        lost = []
        for event_id, content in self.contents(old).items():
            found = kept.get(event_id)
            in_turn = found and found.line > reached.get(content.incident, 0)
            if found and in_turn and found.identity == content.identity:
                reached[content.incident] = found.line if content.incident else 0
            elif not any(self.holds(blob, event_id, content) for blob in excused):
                lost.append(event_id)
        return lost

    def holds(self, blob: Blob, event_id: str, content: EventContent) -> bool:
        found = self.contents(blob).get(event_id)
        return found is not None and found.identity == content.identity

    def _links(self, blob: Blob) -> list[ChainLink]:
        with open_blob(self._repo, blob) as stream:
            skimmed = enumerate(map(events.skim, parsing.lines(stream)), 1)
            return [ChainLink(line, *found) for line, found in skimmed if found]

    def _contents(self, blob: Blob) -> dict[str, EventContent]:
        numbering, contents = Numbering(), {}
        with open_blob(self._repo, blob) as stream:
            for line, event in events.readable_events(parsing.lines(stream)):
                references = numbering.follow(event)
                opens = event["type"] in replay.OPENING_TYPES
                incident = event["eventId"] if opens else references.incident
                contents[event["eventId"]] = EventContent(
                    line, identity(event, references), incident
                )
        return contents


def leading_journals(repo: Repository) -> Iterator[Blobs]:
    """Yield the journals whose events go first when two branches have both appended.

    They are those of the default branch, remote and then local, and then of this branch's upstream.
    """
    default = default_branch(repo, config_or_default(repo, repo.head))
    refs = (*((default.ref, HEADS + default.name) if default else ()), "@{upstream}")
    for commit in dict.fromkeys(filter(None, map(repo.find_commit, refs))):
        yield journal_blobs(Snapshot.of_commit(repo, commit))
