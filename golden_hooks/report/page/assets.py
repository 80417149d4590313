"""The page's one script and one stylesheet, each joined from small files."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterable
from importlib.resources import files

from markupsafe import Markup

_STYLES = ("theme.css", "review.css", "decisions.css", "images.css")
_READING = (
    "script/dom.js",
    "script/copy.js",
    "script/place.js",
    "script/highlight.js",
    "script/filter.js",
    "script/keys.js",
    "images.js",
)
"""The files share one scope, and each may use the names of those before it."""
_DECIDING = (
    "script/entries.js",
    "script/storage.js",
    "script/outcome.js",
    "script/deciding.js",
    "script/progress.js",
    "script/fresh.js",
    "script/dialog.js",
    "script/offer.js",
)


def stylesheet() -> Markup:
    return Markup(_joined(_STYLES))


def script(can_decide: bool) -> tuple[Markup, str]:
    """The script, and the hash by which the content security policy allows it."""
    text = '"use strict";\n' + _joined(_READING + _DECIDING * can_decide)
    return Markup(text), base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _joined(names: Iterable[str]) -> str:
    folder = files(__package__) / "templates"
    return "\n".join((folder / name).read_text("utf-8") for name in names)
