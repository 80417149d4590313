"""Images, described by their headers."""

from __future__ import annotations

from golden_hooks.diff.delta import Delta
from golden_hooks.report.views.view import View


def view(path: str, delta: Delta) -> View | None:
    return View(delta) if delta.is_binary else None
