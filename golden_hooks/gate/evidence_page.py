"""Render the evidence page: one self-contained HTML file with no scripts."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from golden_hooks.common.text import decode
from golden_hooks.gate import pack
from golden_hooks.gate.browser.visit import JourneyStep
from golden_hooks.gate.decision import Decision
from golden_hooks.gate.processes import Log
from golden_hooks.report.page.templating import templates_of

TEMPLATES = templates_of(__package__)

_DIFF_LINES = 3000
_LINES_OF_A_FILE = 400
_LINE_LENGTH = 400
_LOG_LENGTH = 40_000
_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)")


class Artifacts(NamedTuple):
    title: str | None
    logs: Sequence[Log]
    patch: bytes
    files: Mapping[str, bytes]
    steps: Sequence[JourneyStep]
    address: str


class DiffRow(NamedTuple):
    kind: str
    old: int | str
    new: int | str
    text: str


class FileDiff(NamedTuple):
    name: str
    added: int
    removed: int
    rows: list[DiffRow]
    left_out: int


def render_page(decision: Decision, artifacts: Artifacts, contents: Mapping[str, bytes]) -> bytes:
    page = TEMPLATES.get_template("page.html").render(
        decision=decision,
        artifacts=artifacts,
        screenshot=base64.b64encode(contents.get(pack.SCREENSHOT, b"")).decode(),
        diffs=list(_file_diffs(artifacts.patch)),
        digests=pack.digests(contents),
        sizes={name: len(data) for name, data in contents.items()},
        log_length=_LOG_LENGTH,
    )
    return page.encode()


def _file_diffs(patch: bytes) -> Iterator[FileDiff]:
    room = _DIFF_LINES
    for part in re.split(r"(?m)^diff --git ", decode(patch))[1:]:
        names, *lines = part.removesuffix("\n").split("\n")
        rows = list(_rows(lines))
        shown = rows[: min(room, _LINES_OF_A_FILE)]
        room -= len(shown)
        added, removed = (sum(row.kind == kind for row in rows) for kind in ("added", "removed"))
        yield FileDiff(_name(names, lines), added, removed, shown, len(rows) - len(shown))


def _name(names: str, lines: list[str]) -> str:
    renamed = (line.removeprefix("rename to ") for line in lines[:6] if line[:10] == "rename to ")
    return next(renamed, None) or names[len(names) // 2 + 1 :].replace("b/", "", 1)


def _rows(lines: list[str]) -> Iterator[DiffRow]:
    old = new = 0
    in_hunk = False
    for line in lines:
        text = line.removesuffix("\r")
        text = text if len(text) <= _LINE_LENGTH else f"{text[:_LINE_LENGTH]} [...]"
        if hunk := _HUNK.match(line):
            old, new, in_hunk = int(hunk[1]), int(hunk[2]), True
            yield DiffRow("about", "", "", text)
        elif not in_hunk or line.startswith("\\"):
            if not line.startswith(("index ", "--- ", "+++ ")):
                yield DiffRow("about", "", "", text)
        else:
            kind = {"+": "added", "-": "removed"}.get(line[:1], "kept")
            yield DiffRow(
                kind, "" if kind == "added" else old, "" if kind == "removed" else new, text
            )
            old, new = old + (kind != "added"), new + (kind != "removed")
