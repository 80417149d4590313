"""Serve the app, follow a story's journey through it, and judge what was seen."""

from __future__ import annotations

import importlib.util
import json
import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.environment import user_environment
from golden_hooks.common.files import read_if_present
from golden_hooks.common.text import did_you_mean, file_text, shell_word
from golden_hooks.gate.browser.protocol import RESULT_FILE, BrowserRequest, BrowserResult
from golden_hooks.gate.browser.screenshot_check import judge_screen
from golden_hooks.gate.browser.server import NoVisitError, Server
from golden_hooks.gate.browser.trace_check import Call, judge_trace, read_trace, tampering_notes
from golden_hooks.gate.commands_check import Announcer
from golden_hooks.gate.config_table import GateSettings, Story
from golden_hooks.gate.decision import Check, Status
from golden_hooks.gate.pack import SCREENSHOT, TRACE
from golden_hooks.gate.processes import Log, ending, running
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.secrets.redaction import Redactor

_CHROMIUM_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
)
_CHROMIUM_VARIABLE = "GOLDEN_HOOKS_CHROMIUM"
_DRIVER = (sys.executable, "-P", "-B", "-u", "-X", "utf8", "-m", f"{__package__}.driver")


class JourneyStep(NamedTuple):
    """A line of the journey, for the evidence page."""

    line: int
    source: str
    outcome: str
    """`held`, `failed`, `ran`, or empty for a line that made no call."""


class Visit(NamedTuple):
    screenshot: Check
    trace: Check
    logs: Sequence[Log] = ()
    files: Mapping[str, bytes] = MappingProxyType({})
    steps: Sequence[JourneyStep] = ()
    notes: Sequence[str] = ()
    address: str = ""


def visit_story(tree: Snapshot, settings: GateSettings, story: str, progress: Announcer) -> Visit:
    if not settings.screen:
        return _both("waived", "the project has no screen ([gate] screen = false)")
    server, log = None, None
    try:
        journey, source = _journey(tree, settings, story)
        if not (settings.serve and settings.url):
            raise NoVisitError(
                "amber", f"[gate] names no app; add serve and url to {layout.CONFIG}"
            )
        chromium = _chromium(tree.repo.top, settings.browser)
        server = Server(settings.serve, settings.url, settings.serve_timeout)
        request = BrowserRequest(
            tree.repo.absolute(journey), server.url, chromium, tree.repo.scratch_folder()
        )
        progress(Redactor(settings.serve).text(settings.serve))
        with server.serving(tree.repo.top):
            progress(journey)
            seen, log = _drive(request, tree.repo.top, journey, settings.journey_timeout)
        visit = _judged(request, seen, journey, source, settings)
    except NoVisitError as error:
        visit = _both(error.status, str(error))
    return visit._replace(logs=[kept for kept in (log, server.log if server else None) if kept])


def _both(status: Status, reason: str) -> Visit:
    return Visit(Check("screenshot", status, reason), Check("trace", status, reason))


def _journey(tree: Snapshot, settings: GateSettings, story: str) -> tuple[str, bytes]:
    path = settings.stories.get(story, Story()).journey
    if path is None:
        table = f'[gate.stories."{story}"]' if "." in story else f"[gate.stories.{story}]"
        fix = f"name one under {table}, or set screen = false if the project has none"
        fix = fix if story in settings.stories else did_you_mean(story, settings.stories, fix)
        raise NoVisitError("amber", f"story {story} has no journey; {fix}")
    entry = tree.entry(path)
    if entry is None or not entry.is_file:
        raise NoVisitError("amber", f"the journey {path} is not a file that git would record")
    return path, tree.content(entry)


def _chromium(top: str, configured: str | None) -> str | None:
    """Return the browser's path, or None to use the one that Playwright downloaded."""
    if not all(map(importlib.util.find_spec, ("playwright", "PIL"))):
        install = f"{shell_word(sys.executable)} -m pip install playwright pillow"
        raise NoVisitError(
            "amber", f"Playwright, the extra `gate`, is not installed; run: {install}"
        )
    named = os.environ.get(_CHROMIUM_VARIABLE) or configured
    if not named:
        return next(filter(None, map(shutil.which, _CHROMIUM_NAMES)), None)
    if found := shutil.which(os.path.join(top, named) if os.path.dirname(named) else named):
        return os.path.abspath(found)
    fix = f"install it (apt install chromium), or correct {_CHROMIUM_VARIABLE} or [gate] browser"
    raise NoVisitError("amber", f"the browser {named} was not found; {fix}")


def _drive(
    request: BrowserRequest, top: str, journey: str, timeout: float
) -> tuple[BrowserResult, Log]:
    env = user_environment()
    env.pop("PYTHONOPTIMIZE", None)  # It would strip every `assert`.
    with running((*_DRIVER, json.dumps(request)), top, env) as program:
        code = program.wait(timeout)
    outcome = f"did not end within {timeout:g} s" if code is None else ending(code)
    if code == 0 and (answer := read_if_present(os.path.join(request.folder, RESULT_FILE))):
        seen = BrowserResult(*json.loads(answer))
        outcome = "failed" if seen.failure or seen.no_browser else "ran to its end"
    else:
        detail = "(journey_timeout)" if code is None else "before its end"
        seen = BrowserResult(
            failure=f"{journey} {outcome} {detail}", no_capture="the journey broke off"
        )
    failed = bool(seen.failure or seen.no_browser)
    return seen, program.log("journey.log", journey, outcome, failed=failed)


def _judged(
    request: BrowserRequest,
    seen: BrowserResult,
    journey: str,
    source: bytes,
    settings: GateSettings,
) -> Visit:
    if seen.no_browser:
        return _both("amber", seen.no_browser)
    paths = {name: os.path.join(request.folder, name) for name in (SCREENSHOT, TRACE)}
    files = {name: data for name, path in paths.items() if (data := read_if_present(path))}
    calls = read_trace(files[TRACE], request.journey) if TRACE in files else None
    if calls is None:
        files.pop(TRACE, None)  # What cannot be read cannot be redacted.
    return Visit(
        judge_screen(seen, files.get(SCREENSHOT), request.url, settings.ignore_page_errors),
        judge_trace(seen, calls, journey),
        files=files,
        steps=_steps(source, calls or [], seen),
        notes=tampering_notes(calls or []),
        address=Redactor().text(seen.url),
    )


def _steps(source: bytes, calls: list[Call], seen: BrowserResult) -> list[JourneyStep]:
    outcomes = {call.line: "ran" for call in calls}
    outcomes |= {call.line: "held" for call in calls if call.method == "expect"}
    outcomes |= dict.fromkeys(seen.asserts, "held")
    outcomes |= {call.line: "failed" for call in calls if call.failed}
    outcomes |= dict.fromkeys((seen.failed_line, *seen.failed_asserts), "failed")
    lines = (line.decode() for line in file_text(source, "replace").encode().splitlines())
    return [
        JourneyStep(number, line, outcomes.get(number, "")) for number, line in enumerate(lines, 1)
    ]
