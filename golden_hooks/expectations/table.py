"""Which reader a file has. No other module knows a suffix."""

from __future__ import annotations

import posixpath

from golden_hooks import layout
from golden_hooks.expectations.model import Expectation


def stored_expectations(path: str, data: bytes) -> list[Expectation] | None:
    """The expectations of a snapshot file, in file order; None if the whole file is one.

    Raises UnreadableFile if its format has a reader that cannot account for all of it.
    """
    if layout.in_golden(path) or not path.endswith(".snap") or b"exports[" not in data:
        return None
    from golden_hooks.expectations import jest

    return jest.read(path, data)


def test_sources(path: str, data: bytes) -> tuple[str, ...]:
    """Where the tests of a snapshot file stand, as whole paths or as their last parts."""
    folder, name = posixpath.split(path)
    return (layout.join(folder.removesuffix("__snapshots__").rstrip("/"), name[: -len(".snap")]),)


def overridden_files(path: str) -> tuple[str, ...]:
    """The files, any of which makes adding `path` a change to what an existing test expects."""
    return ()
