"""The `screenshot` check: the running app was captured, and is neither blank nor an error."""

from __future__ import annotations

import io
import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from golden_hooks.gate.browser.protocol import BrowserResult, is_app
from golden_hooks.gate.decision import Check, one_line
from golden_hooks.secrets.redaction import Redactor

# How servers and frameworks begin an error page that they may send with status 200.
_ERROR_PAGE = re.compile(
    r"(?:[45]\d\d\W+)?(?:internal server error|bad gateway|service unavailable"
    r"|(?:page )?not found$|traceback \(most recent call last\)|cannot (?:get|post) /"
    r"|application error: a |unexpected application error|unhandled runtime error"
    r"|whitelabel error page|fatal error:|something went wrong\W*$"
    r"|(?:uncaught )?(?:error|[a-z]+(?-i:Error)): \S|error [45]\d\d\b"
    r"|an (?:unexpected )?error (?:has )?occurred)",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"(?:loading|please wait)?\W*", re.IGNORECASE)
_MIN_FOREGROUND_PIXELS = 16
"""A page with fewer pixels that differ from its background is blank. A small letter has more."""


def judge_screen(seen: BrowserResult, png: bytes | None, app: str, ignored: Sequence[str]) -> Check:
    if png is None or seen.no_capture:
        problem = f"the page could not be captured: {seen.no_capture or 'there is no file'}"
    else:
        problem = _elsewhere(seen, app) or _error(seen, ignored) or _blank(seen, png)
    if problem:
        return Check("screenshot", "red", problem)
    title = f'"{_quoted(seen.title, 80)}"' if seen.title else "the page"
    return Check(
        "screenshot", "green", f"captured {title} at {_path(seen)}, neither blank nor an error"
    )


def _quoted(text: str, limit: int = 200) -> str:
    """Redact and then shorten page text, because a shortened credential is not recognised."""
    return one_line(Redactor().text(text), limit)


def _elsewhere(seen: BrowserResult, app: str) -> str:
    if seen.url.startswith("chrome-error:"):
        return "the page is an error: the browser could not load it"
    if not is_app(seen.url, app):
        return f"the journey ended on {_quoted(seen.url, 80)}, which is not the app"
    return "" if seen.status else f"the page at {_path(seen)} did not come from the server"


def _error(seen: BrowserResult, ignored: Sequence[str]) -> str:
    if seen.status and seen.status >= 400:
        return f"the page is an error: {_path(seen)} answered with HTTP {seen.status}"
    if seen.overlay:
        return f"the page is an error: it shows a development server's overlay ({seen.overlay})"
    for words in (seen.title, seen.text.partition("\n")[0], seen.heading):
        # The word "error" alone counts only as a title or heading. Elsewhere it may be a button.
        is_bare = words.strip(" !.").lower() == "error" and words in (seen.title, seen.heading)
        if (is_bare or _ERROR_PAGE.match(words.strip())) and not any(p in words for p in ignored):
            return f'the page is an error: it reads "{_quoted(words, 80)}" (see ignore_page_errors)'
    for error in seen.page_errors:
        if not any(part in error for part in ignored):
            return f"the page is an error: its script threw {_quoted(error)}"
    return ""


def _blank(seen: BrowserResult, png: bytes) -> str:
    from PIL import Image

    try:
        shades = Image.open(io.BytesIO(png)).convert("L").histogram()
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return "the screenshot is not a readable image"
    if sum(shades) - max(shades) < _MIN_FOREGROUND_PIXELS:
        return "the page is blank: the screenshot is one colour"
    if not seen.has_picture and _PLACEHOLDER.fullmatch(seen.text):
        words = f'only "{_quoted(seen.text, 40)}"' if seen.text else "no text, picture or control"
        return f"the page is blank: it shows {words}"
    return ""


def _path(seen: BrowserResult) -> str:
    return _quoted(urlsplit(seen.url).path, 80)
