"""The `trace` check: Playwright recorded the journey, and the journey's assertions held."""

from __future__ import annotations

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from itertools import dropwhile
from typing import Any, NamedTuple

from golden_hooks.common.text import counted
from golden_hooks.gate.browser.protocol import BrowserResult
from golden_hooks.gate.decision import Check

SIZE_LIMIT = 1024 * 1024 * 1024
"""The limit on a trace's unpacked size."""
_TAMPERING = {
    "evaluateExpression": "runs a script of its own in the page",
    "addInitScript": "runs a script of its own in the page",
    "addScriptTag": "runs a script of its own in the page",
    "fulfill": "answers requests in place of the server",
}
_MALFORMED = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)
_MISSHAPEN = (LookupError, TypeError, AttributeError)


class Call(NamedTuple):
    """One use of Playwright's API."""

    method: str
    line: int | None
    """The line in the journey's file, or None if the gate itself made the call."""
    failed: bool


def read_trace(data: bytes, journey: str) -> list[Call] | None:
    """Return the trace's calls in order, or None if it is damaged, too large or empty."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            too_large = sum(member.file_size for member in archive.infolist()) > SIZE_LIMIT
            if too_large or archive.testzip():
                return None
            return list(_calls(archive, _lines(archive, journey))) or None
    except (*_MALFORMED, *_MISSHAPEN):
        return None


def judge_trace(seen: BrowserResult, calls: list[Call] | None, journey: str) -> Check:
    if problem := seen.failure or _problem(seen, calls, journey):
        return Check("trace", "red", problem)
    steps = [call for call in calls or () if call.line]
    in_the_app = dropwhile(lambda call: call.method != "goto", steps)
    assertions = len(seen.asserts) + sum(call.method == "expect" for call in in_the_app)
    if not assertions:
        fix = "add expect(...) or assert for what the user should see"
        return Check("trace", "red", f"{journey} asserted nothing about the app; {fix}")
    recorded = f"recorded {counted(len(steps), 'step')} of {journey}"
    return Check("trace", "green", f"{recorded}, and {counted(assertions, 'assertion')} held")


def tampering_notes(calls: list[Call]) -> list[str]:
    """Note the calls by which the journey, not the app, may have produced the screenshot."""
    first = {
        _TAMPERING[c.method]: c.line for c in reversed(calls) if c.line and c.method in _TAMPERING
    }
    return [f"the journey {what} (line {line})" for what, line in first.items()]


def _problem(seen: BrowserResult, calls: list[Call] | None, journey: str) -> str:
    if calls is None:
        return "no valid trace was recorded; leave tracing and closing to the gate"
    if not seen.opened_app:
        return f'{journey} never opened the app; start with page.goto("/")'
    caught = [*(c.line for c in calls if c.method == "expect" and c.failed), *seen.failed_asserts]
    for line in caught:
        return f"an assertion failed at {journey}:{line}, and the journey went on"
    for line in (call.line for call in calls if call.method == "setContent"):
        return f"{journey}:{line} replaces the app's page with its own"
    return ""


def _lines(archive: zipfile.ZipFile, journey: str) -> dict[str, int]:
    """Map each call's number to the innermost line of the journey that led to it."""
    stacks = json.loads(archive.read("trace.stacks"))
    return {
        _number(call): int(line)
        for call, frames in stacks["stacks"]
        for file, line, *_ in reversed(frames)
        if stacks["files"][file] == journey
    }


def _calls(archive: zipfile.ZipFile, lines: dict[str, int]) -> Iterator[Call]:
    began: dict[str, dict[str, Any]] = {}
    ended: dict[str, dict[str, Any]] = {}
    with archive.open("trace.trace") as stream:
        if json.loads(stream.readline())["type"] != "context-options":
            return
        for event in map(json.loads, stream):
            if event["type"] in ("before", "after"):
                (began if event["type"] == "before" else ended)[_number(event["callId"])] = event
    for number, event in began.items():
        end = ended.get(number, {"error": "it never ended"})
        # Older releases record a failed `expect` as a result, not as an error.
        mismatch = event["method"] == "expect" and (
            end.get("result", {}).get("matches") == event["params"].get("isNot", False)
        )
        yield Call(str(event["method"]), lines.get(number), "error" in end or mismatch)


def _number(call: object) -> str:
    """Return a call's number. Playwright's releases write it as either `call@7` or `7`."""
    return str(call).rpartition("@")[2]
