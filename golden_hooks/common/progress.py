"""Report the progress of long work to a listener, such as the terminal's progress bar."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator

Listener = Callable[[str, int, int], None]
"""Takes what is being done, how much of it is done, and the total."""

_listeners: list[Listener] = []


def advance(label: str, done: int, total: int) -> None:
    """Report progress. Only the innermost listener is told, since a terminal shows one bar."""
    if _listeners:
        _listeners[-1](label, done, total)


@contextlib.contextmanager
def heard_by(listener: Listener) -> Iterator[None]:
    """Send the progress that is reported inside the block to `listener`."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)
