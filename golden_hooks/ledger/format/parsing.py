"""Read a ledger's files, and parse their JSON strictly and within stated limits."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import IO, Any, Protocol

import orjson

from golden_hooks.common import strictjson
from golden_hooks.ledger.format.canonical import quick_canonical
from golden_hooks.ledger.format.values import SAFE_INTEGER, trim

SIZE_LIMIT = 64 * 1024 * 1024
"""For a journal line, the checkpoint and an evidence file. Captured output is at most 20 MiB."""
NESTING_LIMIT = 256


class UnreadableError(ValueError):
    """A line or file cannot be read. The message has no subject, as in "is not valid JSON"."""

    def __init__(
        self, reason: str, kind: str = "MALFORMED_RECORD", incident: str | None = None
    ) -> None:
        super().__init__(reason)
        self.kind = kind
        self.incident = incident


def lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield each line with its newline. A line over the size limit is cut one byte past it."""
    return iter(partial(stream.readline, SIZE_LIMIT + 1), b"")


def is_blank(line: bytes) -> bool:
    return not trim(line.decode("utf-8", "replace"))


def parse(data: bytes, *, nesting: int = NESTING_LIMIT) -> Any:
    """Parse JSON as JavaScript would, but refuse a repeated key and too deep a nesting."""
    try:
        return strictjson.loads(
            trim(data.decode("utf-8", "replace")),
            max_depth=nesting,
            parse_int=_number,
            parse_float=_number,
            parse_constant=_constant,
        )
    except json.JSONDecodeError as error:
        raise UnreadableError("is not valid JSON") from error
    except strictjson.NestingError as error:
        raise UnreadableError(f"is nested deeper than the limit of {nesting} levels") from error
    except strictjson.RepeatedKeyError as error:
        # No cause is chained: its message quotes the key, which could be a credential.
        raise UnreadableError(f"has {key_name(error.key)} twice", "SCHEMA_VIOLATION") from None


def parse_if_canonical(line: bytes) -> Any:
    """The fast path: the value of a line that is certainly canonical JSON; otherwise None."""
    try:
        value = orjson.loads(line)
    except orjson.JSONDecodeError:
        return None
    return value if quick_canonical(value) == line else None


def key_name(key: str) -> str:
    """Name a key in a message. An unusual key is not quoted, as it could be a credential."""
    return f'the key "{key}"' if len(key) < 20 and key.isidentifier() else "a key"


def _number(spelling: str) -> float:
    number = float(spelling)
    if math.isinf(number):
        raise UnreadableError("holds a number too large for JSON", "CANONICALIZATION_FAILURE")
    return int(number) if number.is_integer() and abs(number) <= SAFE_INTEGER else number


def _constant(_name: str) -> None:
    raise UnreadableError("is not valid JSON")


Content = bytes | UnreadableError


class Source(Protocol):
    """A ledger's files, on disk or in git. Names are relative to its `.rewind` folder."""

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
        """Read a file for which `holds` was true."""


def not_a_file() -> UnreadableError:
    return UnreadableError("is not a regular file")


def too_large(limit: int) -> UnreadableError:
    return UnreadableError(f"is larger than the limit of {limit >> 20} MiB")
