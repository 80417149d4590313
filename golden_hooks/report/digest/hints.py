"""The hints and `approve` commands of a report, and where each is shown."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from golden_hooks.common.text import decode
from golden_hooks.findings import Finding
from golden_hooks.guard.approve.bound import is_within
from golden_hooks.report.digest.entries import DigestEntry

_EDITS = 3
_WIDTH = 60
_CANDIDATES = 20


class Hints:
    """Places each hint beside its entry, or once at the end if several entries share it."""

    def __init__(self, entries: Sequence[DigestEntry]) -> None:
        findings = (finding for entry in entries for finding in entry.findings)
        remedies = [finding.remedy for finding in findings if finding.remedy]
        offers = [*(remedy.again for remedy in remedies), *(remedy.offer for remedy in remedies)]
        self._offers = [offer for offer in dict.fromkeys(offers) if offer]
        self._own: dict[int, list[str]] = {}
        rules: dict[str, list[str]] = defaultdict(list)
        seen: set[Hashable] = set()
        for entry in entries:
            # A file whose edits are in several entries has its hint beside the first.
            fresh = [f for f in entry.findings if (f.rule, f.path, f.message) not in seen]
            seen.update((f.rule, f.path, f.message) for f in fresh if f.delta)
            own = dict.fromkeys(filter(None, map(_own_hint, fresh)))
            self._own[id(entry)] = list(own)
            for hint in own:
                rules[hint].append(entry.parts[0].finding.rule)
        self._shared = {hint: served for hint, served in rules.items() if len(served) > 1}

    @property
    def closing(self) -> list[str]:
        """The hints that several entries share, and last the `approve` command."""
        shared = self._shared.items()
        labelled = [f"For {', '.join(dict.fromkeys(rules))}:\n{hint}" for hint, rules in shared]
        return [*labelled, *self._offers]

    def beside(self, entry: DigestEntry) -> list[str]:
        return [hint for hint in self._own[id(entry)] if hint not in self._shared]


def _own_hint(finding: Finding) -> str | None:
    return finding.remedy.advice if finding.remedy else finding.hint


def with_bounds(entries: Sequence[DigestEntry]) -> list[DigestEntry]:
    """Mark each entry that `approve --edit OLD NEW` would approve without approving another."""
    refused = [entry for entry in entries if entry.parts[0].finding.remedy and entry.view]
    groups = sorted(filter(_is_plain_group, refused), key=lambda entry: -len(entry.parts))
    bounded = {id(entry) for entry in groups[:_CANDIDATES] if _is_exact(entry, refused)}
    return [entry._replace(is_bounded=True) if id(entry) in bounded else entry for entry in entries]


def with_own_files(entries: Sequence[DigestEntry]) -> Iterator[DigestEntry]:
    """Name each file only in the `approve` command of the first entry that shows it.

    A path approves the whole file. Without this, approving a harmless group would also approve an
    outlier in one of its files.
    """
    ranks: dict[str, list[int]] = defaultdict(list)
    for rank, entry in enumerate(entries, 1):
        for word in entry.arguments:
            ranks[word].append(rank)
    claimed: set[str] = set()
    for rank, entry in enumerate(entries, 1):
        if entry.is_bounded:
            yield entry
            continue
        words = set(entry.arguments)
        also = {other for word in words - claimed for other in ranks[word]} - {rank}
        yield entry._replace(withheld=frozenset(words & claimed), also_approved=sorted(also))
        claimed |= words


def _unsearched_texts(entries: Sequence[DigestEntry]) -> Iterator[str]:
    """The old texts that were not split into edits of words, and so may hold any such edit."""
    for part in (part for entry in entries for part in entry.parts):
        runs = [site.edit for site in part.sites if site.how == "lone"]
        if any(new for _, new in runs):
            yield from (old for old, _ in runs)
        delta = part.finding.delta
        if (
            (part.is_sampled or not part.sites)
            and delta
            and all(delta.sizes)
            and not delta.is_binary
        ):
            yield decode(delta.old or b"")


def _is_plain_group(entry: DigestEntry) -> bool:
    sides = [side for edit in entry.edits for side in edit]
    are_words = all(0 < len(s) <= _WIDTH and s.isprintable() for s in sides)
    is_group = len(entry.parts) > 1 and entry.parts[0].is_whole and not entry.kind
    return is_group and are_words and 0 < len(entry.edits) <= _EDITS


def _is_exact(entry: DigestEntry, refused: Sequence[DigestEntry]) -> bool:
    """Whether the entry's edits cover its example's whole change, and no other entry's edit."""
    edits = entry.edits
    parts = (part for other in refused if other is not entry for part in other.parts)
    for old, new in {site.edit for part in parts for site in part.sites}:
        has_its_words = any(was in old and now in new for was, now in edits)
        if has_its_words and is_within(old, new, edits):
            return False
    if any(was in old for old in _unsearched_texts(refused) for was, _ in edits):
        return False
    delta = entry.parts[0].finding.delta
    return bool(delta and is_within(decode(delta.old or b""), decode(delta.new or b""), edits))
