"""Read a ledger from a commit or the index."""

from __future__ import annotations

import contextlib
import io
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import IO

from golden_hooks.common import layout
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Entry, Snapshot
from golden_hooks.ledger.format import names
from golden_hooks.ledger.format.parsing import Content, not_a_file, too_large

_BATCH_BYTES = 8 * 1024 * 1024


class CommittedLedger:
    """The `Source` for one `.rewind` folder of a snapshot."""

    def __init__(self, snapshot: Snapshot, folder: str) -> None:
        self.repo = snapshot.repo
        self.folder = folder
        self._snapshot = snapshot
        self._listed: dict[str, Entry] = {}

    def path(self, name: str) -> str:
        return f"{self.folder}/{name}"

    def entry(self, name: str) -> Entry | None:
        return self._listed.get(name) or self._snapshot.entry(self.path(name))

    @cached_property
    def journal(self) -> str | None:
        return journal_blob(self._snapshot, self.path(names.JOURNAL))

    @cached_property
    def has_records(self) -> bool:
        listed = self._snapshot.starting_with(self.path(f"{names.RECORDS}/"))
        return any(names.is_record(path[len(self.folder) + 1 :]) for path, _ in listed)

    def has(self, name: str) -> bool:
        return self.entry(name) is not None

    def listing(self, folder: str) -> list[str]:
        listed = self._snapshot.starting_with(self.path(f"{folder}/"))
        found = {path[len(self.folder) + 1 :]: entry for path, entry in listed}
        self._listed |= found
        return list(found)

    def open_journal(self) -> contextlib.AbstractContextManager[IO[bytes]]:
        if self.journal is None and self.has(names.JOURNAL):
            raise not_a_file()
        return open_blob(self.repo, self.journal)

    def contents(self, names: Sequence[str], limit: int) -> Iterator[Content]:
        oids = [entry.oid if entry and entry.is_file else None for entry in map(self.entry, names)]
        sizes = iter(self.repo.objects.sizes(list(filter(None, oids))) if any(oids) else ())
        batch: list[str] = []
        weight = 0
        for oid in oids:
            size = next(sizes) or 0 if oid else 0
            if oid and size <= limit:
                batch.append(oid)
                weight += size
                if weight < _BATCH_BYTES:
                    continue
            yield from self.repo.objects.read_many(batch)
            batch, weight = [], 0
            if not oid or size > limit:
                yield too_large(limit) if oid else not_a_file()
        yield from self.repo.objects.read_many(batch)

    def holds(self, name: str, data: bytes) -> bool:
        entry = self._listed.get(name)
        if entry is None or not entry.is_file:
            return False
        return entry.oid == self.repo.objects.blob_id(len(data), [data])

    def read_again(self, name: str) -> bytes:
        return self.repo.objects.read(self._listed[name].oid)


def open_blob(repo: Repository, oid: str | None) -> contextlib.AbstractContextManager[IO[bytes]]:
    return repo.objects.open(oid) if oid else io.BytesIO()


def journal_blob(snapshot: Snapshot, path: str) -> str | None:
    entry = snapshot.entry(path)
    return entry.oid if entry and entry.is_file else None


def journal_blobs(snapshot: Snapshot) -> dict[str, str]:
    """The blob of each journal in a snapshot, by path."""
    found = snapshot.containing(f"{layout.LEDGER}/{layout.JOURNAL}")
    return {path: entry.oid for path, entry in found if layout.is_journal(path) and entry.is_file}
