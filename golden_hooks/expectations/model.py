"""What every reader returns."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

ByteRange = tuple[int, int]


class Expectation(NamedTuple):
    """One value that a test compares with its output."""

    name: str
    """Unique in its file; empty if the format holds a single value. Markers store it."""
    value: bytes
    """Decoded, so that two spellings of one value are equal. Markers store digests of it."""
    line: int
    """Where the value's first line stands in the file, from 1."""
    span: ByteRange
    """The bytes that spell the value. Putting another version's in their place restores it."""
    extent: ByteRange | None = None
    """The whole entry, if it can be put back into the file once it has been removed."""
    test: str | None = None
    """The test that numbers its values, so that a new one can shift the others."""
    position: int = 0
    """Its number among the values of that test."""
    subject: str | None = None
    """For an inline snapshot, the asserted expression, without its layout."""
    overrides: bool = False
    """Adding it cancels another expectation, so even that needs a marker."""


class UnreadableFile(ValueError):
    """The reader cannot account for all of the file. The message says where and why."""


class ReaderFailure(UnreadableFile):
    """The reader met something that it was not written for."""


@contextmanager
def reading() -> Iterator[None]:
    """Around each way into a reader, so that whatever it raises concerns that one file."""
    try:
        yield
    except UnreadableFile:
        raise
    except Exception as error:
        raise ReaderFailure(f"its reader failed with {type(error).__name__}") from error
