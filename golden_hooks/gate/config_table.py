"""Parse the config's `[gate]` table."""

from __future__ import annotations

import ipaddress
import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

from golden_hooks.config.table import Table

PORT = "{port}"
"""In `serve` and `url`: a free port, chosen for each run."""
STORY_NAMES = "use up to 80 letters, digits, '.', '_' and '-', with a letter or digit at each end"
_LONGEST_TIMEOUT = 24 * 60 * 60


class Story(NamedTuple):
    title: str | None = None
    journey: str | None = None


class GateSettings(NamedTuple):
    checks: tuple[str, ...]
    screen: bool
    serve: str | None
    url: str | None
    browser: str | None
    ignore_page_errors: tuple[str, ...]
    watch: tuple[str, ...]
    """Globs of git-ignored files that the checks must not write to."""
    check_timeout: float
    serve_timeout: float
    journey_timeout: float
    stories: Mapping[str, Story]


def is_story_name(name: str) -> bool:
    """Whether the name is valid. It becomes a folder name, so it must be portable."""
    return re.fullmatch(r"[A-Za-z0-9](?:[A-Za-z0-9._-]{0,78}[A-Za-z0-9])?", name) is not None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def read_gate(table: Table) -> GateSettings:
    stories = table.table("stories")
    settings = GateSettings(
        checks=table.texts("checks"),
        screen=table.flag("screen", True),
        serve=table.text("serve"),
        url=_url(table),
        browser=table.text("browser"),
        ignore_page_errors=table.texts("ignore_page_errors"),
        watch=table.texts("watch"),
        check_timeout=_seconds(table, "check_timeout", 600),
        serve_timeout=_seconds(table, "serve_timeout", 60),
        journey_timeout=_seconds(table, "journey_timeout", 120),
        stories={name: _story(stories, name) for name in list(stories.keys())},
    )
    table.finish()
    _require_agreement(table, settings)
    return settings


def _require_agreement(table: Table, settings: GateSettings) -> None:
    journeys = any(story.journey for story in settings.stories.values())
    if not settings.screen and (settings.serve or settings.url or journeys):
        problem = "is false, but a server or a journey is named"
        raise table.error("screen", problem, "remove one or the other")
    if settings.serve and not settings.url:
        raise table.error("serve", "needs a url", f'add url = "http://127.0.0.1:{PORT}"')
    if settings.url and not settings.serve:
        raise table.error("url", "needs a command that serves it", 'add serve = "..."')


def _story(stories: Table, name: str) -> Story:
    if not is_story_name(name):
        raise stories.error(name, "cannot name a story", STORY_NAMES)
    table = stories.table(name)
    title, journey = table.text("title"), table.text("journey")
    table.finish()
    if journey is not None:
        journey = posixpath.normpath(journey.replace("\\", "/"))
        if re.match(r"/|\.\.(/|$)|[A-Za-z]:", journey):
            fix = "name a file relative to its top"
            raise table.error("journey", "leads outside the repository", fix)
    return Story(title, journey)


def _url(table: Table) -> str | None:
    url = table.text("url")
    if url is not None and not _is_local_address(url.replace(PORT, "1")):
        fix = f"write http://127.0.0.1:{PORT} or the like: the gate starts the server itself"
        raise table.error("url", "is not an http address on this machine", fix)
    return url


def _is_local_address(url: str) -> bool:
    # No backslash or user name: Python and a browser would read different hosts from them.
    if not re.fullmatch(r"https?://[\w.:\[\]]+(?:/[!-~]*)?", url, re.ASCII):
        return False
    try:
        parts = urlsplit(url)
        return is_loopback(parts.hostname or "") and parts.port != 0
    except ValueError:
        return False


def _seconds(table: Table, key: str, default: float) -> float:
    seconds = table.number(key)
    if seconds is not None and not 0 < seconds <= _LONGEST_TIMEOUT:
        raise table.error(key, "must be above 0 and at most a day", "give it in seconds")
    return seconds or default
