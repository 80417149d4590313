"""Transcripts of cram and prysk, trycmd and testscript. Only their expected output is read."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator

import tomli

from golden_hooks.common.text import decode
from golden_hooks.expectations.inline import values
from golden_hooks.expectations.inline.cases import Case, words
from golden_hooks.expectations.model import ByteRange, UnreadableFile

_PATH_MAX = 4096
_PERL = rb"(?m)^(?:#!.*perl|use (?:strict|warnings|lib\b|v?5|Test\w*::))"
_CRAM = (
    rb"(?m)^INDENT(?:\$|>>>) (.*+(?:\nINDENT(?:>|\.\.\.) .*+|(?!))*+)"
    rb"((?:\nINDENT(?!\$ |>>> ).*+|(?!))*+)"
)
_FENCE = re.compile(rb"(?m)^(`{3,}+)(.*+)")
_TRYCMD = re.compile(rb"(?m)^\$ (.*+(?:\n> .*+|(?!))*+)((?:\n(?!\$ ).*+|(?!))*+)")
_TOML_STRING = (
    rb'''"""(?:[^"\\]++|\\.|"(?!"")|(?!))*+"{3,5}|"(?:[^"\\\n]++|\\.)*+"'''
    rb"""|'''(?:[^']++|'(?!'')|(?!))*+'{3,5}|'[^'\n]*+'"""
)
_TOML = re.compile(
    rb"(?ms)^[ \t]*+(?:[\"']?(?P<key>stdout|stderr)[\"']?[ \t]*=[ \t]*(?P<text>%s)"
    rb"|(?P<status>(?:status[ \t]*[.=]|\[status\]\s*+)[^\n]*+\n?))|#[^\n]*+|%s"
    % (_TOML_STRING, _TOML_STRING)
)
_SECTION = re.compile(rb"(?m)^-- (.*+)(?<= --)(?:\n|\Z)")
_COMPARE = re.compile(
    rb"(?m)^[ \t]*+(?:cd[ \t]++(?P<folder>\S++)|(?P<guards>(?:\[[^]\n]*+\][ \t]*+|![ \t]*+|(?!))*+)"
    rb"(?:cmp(?:env)?|(?P<copy>cp|mv))[ \t]++(?:-q[ \t]++)?(?P<first>'[^'\n]*+'|\S++)[ \t]++"
    rb"(?P<second>'[^'\n]*+'|\S++))"
)


def cram(data: bytes) -> Iterable[Case]:
    if re.search(_PERL, data):
        return []
    # Two spaces, unless the tool runs with `--indent`. A deeper `$` is a line of output.
    indent = min(re.findall(rb"(?m)^( {2,8}+)(?:\$|>>>) ", data), default=b"  ")
    commands = re.finditer(_CRAM.replace(b"INDENT", indent), data)
    return _outputs(commands, lambda lines: (lines.replace(b"\n" + indent, b"\n") + b"\n")[1:])


def trycmd(data: bytes) -> Iterable[Case]:
    commands = (hit for span in _console_blocks(data) for hit in _TRYCMD.finditer(data, *span))
    # trycmd drops the last line end, so output that ends in one is followed by a blank line.
    return _outputs(commands, lambda lines: lines[1:])


def _console_blocks(data: bytes) -> Iterator[ByteRange]:
    """The fenced blocks that trycmd runs, each without its last line end."""
    fences = _FENCE.finditer(data)
    for opening in fences:
        closing = next(
            (fence.start() for fence in fences if len(fence[1]) >= len(opening[1])), len(data)
        )
        tags = {tag.strip() for tag in opening[2].split(b",")}
        if tags & {b"", b"console", b"trycmd"} and b"ignore" not in tags:
            yield opening.end(), closing - data.endswith(b"\n", 0, closing)


def _outputs(
    commands: Iterable[re.Match[bytes]], value: Callable[[bytes], bytes]
) -> Iterator[Case]:
    """One case for the output of each command. Markers store their names, which are positions.

    In each match, group 1 is the command, and group 2 its output with a line end before each line.
    """
    for command in commands:
        first = command.start(2) + bool(command[2])
        yield Case("command", value(command[2]), command.span(2), words(command[1]), first)


def trycmd_toml(data: bytes) -> Iterable[Case]:
    try:
        case = tomli.loads(data.decode())
    except (ValueError, RecursionError) as error:
        raise UnreadableFile(f"it is not valid TOML: {error}") from None
    # Cargo.toml has `[[bin]]`, which is a list.
    if not ("args" in case or isinstance(case.get("bin"), dict)):
        return []
    spans = {"status": (0, 0)}
    for hit in reversed(list(_TOML.finditer(data))):
        if hit["key"] or hit["status"]:
            spans[decode(hit["key"] or b"status")] = hit.span("text" if hit["key"] else "status")
    # With no `status`, a case expects success: adding one changes that.
    expected = {"status": json.dumps(case.get("status", "success"), sort_keys=True, default=str)}
    expected |= {key: case[key] for key in ("stdout", "stderr") if key in case}
    found = []
    for key, value in expected.items():
        if key not in spans or not isinstance(value, str):
            raise UnreadableFile(f"its `{key}` is not a plain string")
        start = spans[key][0]
        padding = 4 * data.startswith((b'"""\n', b"'''\n"), start)
        found.append(Case(key, value.encode(), spans[key], key, start + padding))
    return found


def testscript(data: bytes) -> Iterable[Case]:
    headers = list(_SECTION.finditer(data))
    names = [header[1].removesuffix(b"--").strip() for header in headers]
    script = data[: headers[0].start() if headers else 0]
    uses = _comparisons(script, {_script_path(b"/", name) for name in names})
    found: dict[bytes, Case] = {}
    ends = [*(header.start() for header in headers[1:]), len(data)]
    for header, name, end in zip(headers, names, ends, strict=False):
        if compared := uses.get(_script_path(b"/", name)):
            value = data[header.end() : end]
            value += b"\n" if value and not value.endswith(b"\n") else b""
            guards = {guard for guard, _ in compared}
            notes = (
                [] if b"" in guards else [b"compared under " + guard for guard in sorted(guards)]
            )
            span, subject = (header.end(), end), decode(compared[0][1])
            # Of two sections with one name, the later overwrites the earlier.
            found[name] = Case(decode(name), values.noted(value, notes), span, subject)
    return found.values()


def _comparisons(script: bytes, sections: set[bytes]) -> dict[bytes, list[tuple[bytes, bytes]]]:
    """For each expected file of a `cmp`, the conditions and the actual file of each comparison."""
    uses: dict[bytes, list[tuple[bytes, bytes]]] = {}
    folder, given = b"/", set(sections)
    for command in _COMPARE.finditer(script):
        if command["folder"]:
            folder = _script_path(folder, command["folder"])[:_PATH_MAX]
            continue
        first, second = (_script_path(folder, command[group]) for group in ("first", "second"))
        if command["copy"]:
            given |= {second} if first in given else set()
            continue
        # Usually the second file is the expected one. Recognise the reversed `cmp want got`, but
        # not `cmp go.mod go.mod.orig`, which compares an input with its copy.
        is_reversed = first in sections and second not in given and b"$" not in second
        expected, actual = (first, "second") if is_reversed else (second, "first")
        guards = b"".join(command["guards"].split())
        uses.setdefault(expected, []).append((guards, command[actual]))
        # If the archive gives both files, only their names can tell that they are reversed.
        if second in sections and _is_named_expected(first) and not _is_named_expected(second):
            uses.setdefault(first, []).append((guards, command["second"]))
    return uses


def _is_named_expected(path: bytes) -> bool:
    return bool(re.search(rb"(?i)(?<![a-z])(?:want(?:ed)?|expect(?:ed)?|golden)(?![a-z])", path))


def _script_path(folder: bytes, word: bytes) -> bytes:
    path = re.sub(rb"^\$\{?WORK\}?/?", b"/", word.strip(b"'").replace(b"${/}", b"/"))
    return posixpath.normpath(posixpath.join(folder, path))
