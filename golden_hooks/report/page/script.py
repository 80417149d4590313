"""The page's one script, joined from small files."""

from __future__ import annotations

import base64
import hashlib
from importlib.resources import files

from markupsafe import Markup

_FILES = (
    "script/dom.js",
    "script/copy.js",
    "script/place.js",
    "script/highlight.js",
    "script/filter.js",
    "script/keys.js",
    "images.js",
)
"""They share one scope, and each may use the names of those before it."""


def script() -> tuple[Markup, str]:
    """The script, and the hash by which the content security policy allows it."""
    folder = files(__package__) / "templates"
    text = "\n".join(['"use strict";', *((folder / name).read_text("utf-8") for name in _FILES)])
    return Markup(text), base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
