"""A position in a journal on disk, so that reading can resume there."""

from __future__ import annotations

from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from golden_hooks.ledger.audit.chain import is_torn
from golden_hooks.ledger.format import events, parsing
from golden_hooks.ledger.format.events import Head


class Position(NamedTuple):
    """An event, and the byte range of its line and of any blank lines after it.

    By default, the start of any journal.
    """

    head: Head = Head()
    start: int = 0
    end: int = 0

    def to_json(self) -> list[Any]:
        return [*self.head, self.start, self.end]

    @classmethod
    def from_json(cls, stored: object) -> Position | None:
        match stored:
            case [int(sequence), str() | None as event_id, str(chain_hash), int(start), int(end)]:
                return cls(Head(sequence, event_id, chain_hash), start, end)
        return None


def seek_past(stream: IO[bytes], position: Position) -> bool:
    """Seek to the end of `position`; False if this journal does not have that event there."""
    if position == Position():
        return stream.seek(0) == 0
    limit = min(position.start + parsing.SIZE_LIMIT, stream.seek(0, 2))
    if not 0 <= position.start < position.end <= limit:
        return False
    stream.seek(position.start)
    try:
        decoded = events.decode(stream.read(position.end - position.start))
    except parsing.UnreadableError:
        return False
    if decoded is None:
        return False
    event, true_hash = decoded
    intact = events.chain_hash(event["prevHash"], true_hash) == event["chainHash"]
    return intact and true_hash == event["eventHash"] and Head.of(event) == position.head


class LineReader:
    """Reads the lines after a position and tracks the offset. A torn last line goes to `torn`."""

    def __init__(self, stream: IO[bytes], position: Position) -> None:
        self._stream = stream
        self._start = position.start
        self.offset = position.end
        self.torn = b""

    def __iter__(self) -> Iterator[bytes]:
        for line in parsing.lines(self._stream):
            if is_torn(line):
                self.torn = line
                return
            self.offset += len(line)
            if line.startswith(b"{") or not parsing.is_blank(line):
                self._start = self.offset - len(line)
            yield line

    def position(self, head: Head) -> Position:
        """The position of the last line read, which holds `head`."""
        return Position(head, self._start, self.offset) if head.sequence else Position()
