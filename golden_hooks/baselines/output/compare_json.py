"""Compare JSON by structure: key order and layout are ignored, array order and types are not."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from golden_hooks.baselines.output.compare_numbers import Tolerance, shortened, without_tolerated
from golden_hooks.baselines.output.masks import PLACEHOLDER
from golden_hooks.baselines.output.modes import Comparison, Mismatch
from golden_hooks.baselines.output.places import Path as Path
from golden_hooks.common import strictjson
from golden_hooks.common.text import counted

DEPTH_LIMIT = 200
_STRING = r'"(?:[^"\\]++|\\.?|(?!))*+"?'
_TOKEN = re.compile(rf'{_STRING}|[\[\]{{}},:]|[^\s"\[\]{{}},:]+', re.DOTALL)
ABSENT = object()


class JsonNumber(NamedTuple):
    """A number as it was written, so that no digits are lost to a float."""

    text: str


class Document(NamedTuple):
    line: int
    data: bytes
    value: object


class _Difference(NamedTuple):
    path: Path
    expected: object
    actual: object


def compare_json(expected: bytes, actual: bytes, comparison: Comparison) -> Mismatch | None:
    sides = []
    for side, data in (("expected", expected), ("actual", actual)):
        try:
            sides.append(parse_documents(data, comparison.mode))
        except ValueError as error:
            return Mismatch(f"the {side} output is not usable JSON: {error}", actual)
    if len(sides[0]) != len(sides[1]):
        summary = f"{counted(len(sides[0]), 'record')} became {len(sides[1]):,}"
        return Mismatch(summary, without_tolerated(expected, actual, comparison))
    tolerance = Tolerance(comparison)
    differences = (
        (was, now, difference)
        for was, now in zip(*sides, strict=True)
        for difference in _differences(was.value, now.value, (), tolerance)
    )
    if (found := next(differences, None)) is None:
        return None
    (was, now, first), others = found, sum(1 for _ in differences)
    line, actual_line = (
        document.line
        - 1
        + _line_of(first.path[:-1] if value is ABSENT else first.path, _text(document.data))
        for value, document in ((first.expected, was), (first.actual, now))
    )
    path, old, new = (
        spelled_path(first.path),
        shown_value(first.expected),
        shown_value(first.actual),
    )
    details = {"json_path": path, "expected": old, "actual": new}
    summary = f"{path} (line {line}): expected {old}, got {new}"
    if others:
        summary += f"; {counted(others, 'more difference')}"
    if tolerance.worst is not None and isinstance(tolerance.worst_place, tuple):
        details["worst_deviation"] = worst = f"{tolerance.worst:.3g}"
        summary += f"; worst deviation {worst} at {spelled_path(tolerance.worst_place)}"
    shown = without_tolerated(expected, actual, comparison)
    # The line-by-line pass knows no paths, and treats digits in a string as a number, so it could
    # hide the difference.
    hides = shown == expected or isinstance(first.expected, str) or bool(comparison.local)
    return Mismatch(summary, actual if hides else shown, line, details, actual_line)


def parse_documents(data: bytes, mode: str) -> list[Document]:
    """Parse one document, or for `jsonl` one on each line that is not blank. Raises ValueError."""
    if mode != "jsonl":
        return [Document(1, data, parse_json(data))]
    documents = []
    for number, line in enumerate(data.split(b"\n"), 1):
        try:
            if line.strip():
                documents.append(Document(number, line, parse_json(line)))
        except ValueError as error:
            raise ValueError(f"the record on line {number}: {error}") from error
    return documents


def numbers_beneath(value: object, path: Path = ()) -> Iterator[tuple[Path, str]]:
    """Yield each number of a parsed document, as it was written, with its path."""
    if isinstance(value, JsonNumber):
        yield path, value.text
    elif isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from numbers_beneath(item, (*path, step))


def parse_json(data: bytes) -> object:
    """Parse a document. Raises ValueError if it is invalid, repeats a key or nests too deeply."""
    return strictjson.loads(
        _text(data),
        max_depth=DEPTH_LIMIT,
        parse_int=JsonNumber,
        parse_float=JsonNumber,
        parse_constant=JsonNumber,
    )


def _text(data: bytes) -> str:
    """Decode the document, and quote masked numbers so that it stays valid JSON."""
    # Not `file_text`: output that changed its encoding must not compare as equal.
    text = data.decode("utf-8-sig")
    if not re.search(PLACEHOLDER, text):
        return text
    return _TOKEN.sub(lambda m: json.dumps(m[0]) if _is_masked_value(m[0]) else m[0], text)


def _is_masked_value(token: str) -> bool:
    return token[0] != '"' and "<" in token and re.search(PLACEHOLDER, token) is not None


def _differences(old: object, new: object, path: Path, tol: Tolerance) -> Iterator[_Difference]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _differences(old.get(key, ABSENT), new.get(key, ABSENT), (*path, key), tol)
    elif isinstance(old, list) and isinstance(new, list):
        for at in range(max(len(old), len(new))):
            before, after = (side[at] if at < len(side) else ABSENT for side in (old, new))
            yield from _differences(before, after, (*path, at), tol)
    elif isinstance(old, JsonNumber) and isinstance(new, JsonNumber):
        if not tol.accepts(old.text, new.text, path, path):
            yield _Difference(path, old, new)
    elif old != new:
        yield _Difference(path, old, new)


def _line_of(wanted: Path, text: str) -> int:
    """Return the number of the line on which the value at a path starts."""
    target = list(wanted)
    path: list[str | int] = []
    previous = ""
    expects_key = False
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token in ("]", "}"):
            path.pop()
            expects_key = False
        elif token == ":":
            path[-1], expects_key = json.loads(previous), False
        elif token == ",":
            if isinstance(path[-1], int):
                path[-1] += 1
            else:
                expects_key = True
        elif not expects_key:
            if path == target:
                return text.count("\n", 0, match.start()) + 1
            if token in ("[", "{"):
                path.append(0 if token == "[" else "")
                expects_key = token == "{"
        previous = token
    return 1


def spelled_path(path: Path) -> str:
    """Format a path as in `$.items[0].name`."""
    steps = (
        f".{step}" if isinstance(step, str) and step.isidentifier() else f"[{json.dumps(step)}]"
        for step in path
    )
    return shortened("$" + "".join(steps), 200)


def shown_value(value: object) -> str:
    if value is ABSENT:
        return "nothing"
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "an array"
    text = value.text if isinstance(value, JsonNumber) else json.dumps(value, ensure_ascii=False)
    return shortened(text)
