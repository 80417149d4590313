"""The expectations that readers return, and the errors that they raise."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

ByteRange = tuple[int, int]
Outcome = Literal["usual", "unusual"]


class Expectation(NamedTuple):
    """One value that a test compares with its output."""

    name: str
    """Unique in its file; empty if the format holds a single value. Markers store it."""
    value: bytes
    """Decoded, so that two spellings of one value are equal. Markers store digests of it."""
    line: int
    """The line of the file on which the value starts, counted from 1."""
    span: ByteRange
    """Where the value is written. Replacing these bytes with an older version's restores it."""
    extent: ByteRange | None = None
    """Where the whole entry is written; None if a removed entry cannot simply be put back."""
    test: str | None = None
    """The test, if it numbers its values. Inserting a value then renumbers the later ones."""
    position: int = 0
    """Its number among the values of that test."""
    subject: str | None = None
    """For an inline snapshot, the asserted expression with its formatting normalised."""
    overrides: bool = False
    """Adding it cancels another expectation, so even that needs a marker."""
    heading: ByteRange | None = None
    """Where its outcome is written, if that stands apart from `span`, as `query error` does."""
    outcome: Outcome | None = None
    """`usual` if it only says that a step succeeds silently, as `statement ok` does.

    Such a step is input, until something else is expected of it. `unusual` marks what a tool
    writes when such a step fails, such as `statement error`.
    """


class UnreadableFile(ValueError):
    """The reader cannot parse the whole file with certainty. The message says where and why."""


class ReaderFailure(UnreadableFile):
    """The reader crashed on this file, which is a bug in the reader."""


class PatternFault(UnreadableFile):
    """A pattern of `[[guard.sections]]` is to blame, and not the file."""


@contextmanager
def reading() -> Iterator[None]:
    """Turn any unexpected exception into ReaderFailure, so that it affects only this one file.

    Every entry point of the readers is wrapped in this.
    """
    try:
        yield
    except UnreadableFile:
        raise
    except Exception as error:
        raise ReaderFailure(f"its reader failed with {type(error).__name__}") from error
