"""The one table that maps content to views."""

from __future__ import annotations

import importlib
from collections.abc import Callable

from golden_hooks import lfs
from golden_hooks.diff.delta import Delta
from golden_hooks.report.views.view import View


def _is_opaque(delta: Delta) -> bool:
    return delta.is_binary or any(lfs.is_pointer(side or b"") for side in (delta.old, delta.new))


def _has_escapes(delta: Delta) -> bool:
    return not delta.is_binary and any(b"\x1b[" in (side or b"") for side in (delta.old, delta.new))


_VIEWS: tuple[tuple[Callable[[Delta], bool], str], ...] = (
    (_is_opaque, "image"),
    (_has_escapes, "terminal"),
)
"""A cheap test, and the module whose `view(path, delta)` is then asked. It may return None."""


def view_of(path: str, delta: Delta) -> View:
    """The first view that takes the change, else plain text."""
    for applies, name in _VIEWS:
        if applies(delta):
            found: View | None = importlib.import_module(f"{__package__}.{name}").view(path, delta)
            if found:
                return found
    return View(delta)
