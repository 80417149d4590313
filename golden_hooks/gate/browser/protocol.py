"""The request and the result that the gate exchanges with the process that drives the browser."""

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
    """Why the browser could not be started."""
    failure: str | None = None
    """Why the journey did not reach its end."""
    failed_line: int | None = None
    opened_app: bool = False
    asserts: Sequence[int] = ()
    """The line of each `assert` that passed after a page had been opened."""
    failed_asserts: Sequence[int] = ()
    no_capture: str | None = None
    """Why no screenshot could be taken."""
    url: str = ""
    status: int | None = None
    """The HTTP status of the last page, or None if no server sent it."""
    title: str = ""
    text: str = ""
    heading: str = ""
    has_picture: bool = False
    overlay: str | None = None
    page_errors: Sequence[str] = ()


def is_app(url: str, app: str) -> bool:
    return is_loopback(urlsplit(url).hostname or "") and port_of(url) == port_of(app)
