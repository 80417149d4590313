"""Long work says how far it is. Only a caller that listens pays for it."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator

Listener = Callable[[str, int, int], None]
"""Takes what is being done, how much of it is done, and the total."""

_listeners: list[Listener] = []


def advance(label: str, done: int, total: int) -> None:
    for listener in _listeners:
        listener(label, done, total)


@contextlib.contextmanager
def heard_by(listener: Listener) -> Iterator[None]:
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)
