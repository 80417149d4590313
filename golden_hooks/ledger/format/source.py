"""Where an audit gets a ledger's bytes: a folder on disk, or a snapshot in git."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import IO, Protocol

from golden_hooks.ledger.format.parsing import UnreadableError

Content = bytes | UnreadableError


class Source(Protocol):
    """Names are relative to the ledger's folder."""

    def has(self, name: str) -> bool: ...

    def listing(self, folder: str) -> list[str]:
        """The names of the entries in `records` or `evidence`."""

    def open_journal(self) -> AbstractContextManager[IO[bytes]]:
        """Empty if there is no journal; UnreadableError if it is not a regular file."""

    def contents(self, names: Sequence[str], limit: int) -> Iterator[Content]:
        """Each file's bytes, or why it cannot be read."""

    def holds(self, name: str, data: bytes) -> bool:
        """Whether a listed file has exactly these bytes."""

    def read_again(self, name: str) -> bytes:
        """A file for which `holds` was true."""


def not_a_file() -> UnreadableError:
    return UnreadableError("is not a regular file")


def too_large(limit: int) -> UnreadableError:
    return UnreadableError(f"is larger than the limit of {limit >> 20} MiB")
