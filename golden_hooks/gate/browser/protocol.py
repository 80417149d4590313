"""What the gate asks of the process that drives the browser, and what that process saw."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from golden_hooks.gate.browser.server import port_of
from golden_hooks.gate.config_table import is_loopback

RESULT_FILE = "result.json"


class BrowserRequest(NamedTuple):
    journey: str
    url: str
    chromium: str | None
    folder: str
    """Where the screenshot, the trace and the result go."""


class BrowserResult(NamedTuple):
    no_browser: str | None = None
    """Why nothing was seen at all."""
    failure: str | None = None
    """Why the journey did not reach its end."""
    failed_line: int | None = None
    opened_app: bool = False
    asserts: Sequence[int] = ()
    """The line of each `assert` that held with the app open."""
    failed_asserts: Sequence[int] = ()
    no_capture: str | None = None
    url: str = ""
    status: int | None = None
    """Of the last page; None unless a server sent it."""
    title: str = ""
    text: str = ""
    heading: str = ""
    has_picture: bool = False
    overlay: str | None = None
    page_errors: Sequence[str] = ()


def is_app(url: str, app: str) -> bool:
    return is_loopback(urlsplit(url).hostname or "") and port_of(url) == port_of(app)
