"""Expected output that stands in comments and documentation: FileCheck, doctest, Go's examples."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache

from golden_hooks.common.text import decode
from golden_hooks.expectations.inline import values
from golden_hooks.expectations.inline.cases import Case, title, words
from golden_hooks.expectations.inline.lexing import Code, Lexicon
from golden_hooks.expectations.model import ByteRange

_PREFIXES = rb"""-%s-prefix(?:es)?[= \t]++["']?([\w,-]++)"""
_DIRECTIVE = (
    rb"(?<![\w-])(?:(?P<ignored>%s):.*+|(?P<prefix>%s)"
    rb"(?:-NEXT|-SAME|-EMPTY|-NOT|-DAG|-LABEL|-COUNT-\d++)?"
    rb"(?:\{(?:[ \t,]*+LITERAL|(?!))++[ \t]*+\})?:.*+)"
)
_INPUT_LINE = rb"(?m)^[ \t]*+(?!//|[#;!] |-- |\* )([^\w\n]*+\w.*+)"

_DOCTEST = re.compile(
    rb"(?m)^(?P<margin>[ \t]*+)(?:(?:(?:async )?def|class) (?P<owner>\w++)"
    rb"|(?P<fence>```++[^`\n]*+$)|(?:(?:[\w.]++ = )?[rRuU]?(?P<quotes>\"{3}|'{3}))?"
    rb"(?:[ \t]*+>>>(?P<source>.*+(?:\n[ \t]*+\.\.\.(?: .*+)?$|(?!))*+)|(?(quotes)|(?!))))"
)
_OPTIONS = re.compile(rb"""(?m)#\s*+doctest:([^\n'"]*+)$""")

_GO = Lexicon(
    strings=rb"""`[^`]*+`?|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'""",
    comments=rb"//[^\n]*+|/\*.*?(?:\*/|\Z)",
    tests=rb"\bfunc\s++(Example[\w\x80-\xff]*+)\s*+\(\s*+\)\s*+\{",
)
_GO_DIRECTIVE = re.compile(rb"//(?:line |extern |export |[a-z0-9]++:[a-z0-9])")
_GO_OUTPUT = re.compile(rb"(?i)\s*+(?P<unordered>unordered )?output:")


def filecheck(data: bytes) -> Iterator[Case]:
    """A case for each run of lines that hold directives of one prefix.

    It is named by the last line of input before it.
    """
    commands = re.sub(rb"\\[ \t]*+\n[^\w\n]*+RUN:", b"", data)  # lit joins continued lines.
    # lit's substitutions may hide the option, so a prefix such as `CHECK-ARM` always counts.
    prefixes = b"|".join([*_prefixes(b"check", commands), rb"CHECK[\w-]*?"])
    comments = b"|".join(_prefixes(b"comment", commands)) or b"COM|RUN"
    blocks: list[list[re.Match[bytes]]] = []
    for line in re.finditer(_DIRECTIVE % (comments, prefixes), data):
        if line["ignored"]:
            continue
        above = blocks[-1][-1] if blocks else None
        is_same = above and above["prefix"] == line["prefix"]
        # Only a comment sign may stand between them, because input is no part of the value.
        if above and is_same and re.fullmatch(rb"\n[^\w\n]*+", data[above.end() : line.start()]):
            blocks[-1].append(line)
        else:
            blocks.append([line])
    is_strict = b"strict-whitespace" in data
    subject, done = "", 0
    for block in blocks:
        value = b"\n".join(line[0] if is_strict else b" ".join(line[0].split()) for line in block)
        start, end = block[0].start(), block[-1].end()
        inputs = re.findall(_INPUT_LINE, data[done:start])
        subject, done = words(inputs[-1]) if inputs else subject, end
        name = f"{decode(block[0]['prefix'])} {title(subject)}".strip()
        yield Case(name, value, (start, end), subject or "top")


def _prefixes(kind: bytes, commands: bytes) -> list[bytes]:
    """A regular expression for each prefix that `--check-prefix` or the like names."""
    lists = re.findall(_PREFIXES % kind, commands)
    named = {name for names in lists for name in names.split(b",") if name}
    return [re.escape(name) for name in sorted(named, key=len, reverse=True)]


def doctest(data: bytes) -> Iterator[Case]:
    """A case for each example that doctest runs, named by its function and its source."""
    owner, quotes, is_fenced, position = "", None, False, 0
    while found := _DOCTEST.search(data, position):
        position = found.end()
        if found["owner"]:
            owner = f"{decode(found['owner'])} "
        is_fenced ^= bool(found["fence"])
        quotes = found["quotes"] or quotes
        if (source := found["source"]) is None:
            continue
        if quotes and source.count(quotes) % 2 and source.rstrip().endswith(quotes):
            continue  # The docstring ends here, so what follows is code.
        lines = _output(quotes, is_fenced).match(data, position)
        start, position = lines.span() if lines else (position, position)
        source = re.sub(rb"\n[ \t]*+\.\.\.", b"\n", source)
        options = sorted({*re.findall(rb"\+\w++", b" ".join(_OPTIONS.findall(source)))})
        if b"+SKIP" in options or re.fullmatch(rb"\s*+(?:#.*+)?", source):
            continue
        output = data[start:position].replace(b"\n" + found["margin"], b"\n")[1:]
        subject = words(_OPTIONS.sub(b"", source))
        case = Case(f"{owner}>>> {title(subject)}", output, (start, position), subject)
        if output.startswith(b"Traceback ("):
            case = case._replace(outcome="unusual")
        # An option such as `+ELLIPSIS` lets the same text match more outputs.
        yield (
            case._replace(value=values.noted(output, options), shown_from=start + 1)
            if output
            else case._replace(outcome="usual")
        )


@cache
def _output(quotes: bytes | None, is_fenced: bool) -> re.Pattern[bytes]:
    """The lines after an example's source, up to the end of the docstring or fence around it."""
    closing = rb"(?<!\\)" + quotes if quotes else b"(?!)"
    fence = rb"```++[ \t]*+$" if is_fenced else b"(?!)"
    return re.compile(
        rb"(?m)(?:\n(?![ \t]*+(?:$|>>>|%s|%s))(?:(?!%s[ \t]*+(?:#.*+)?$).|(?!))++|(?!))++"
        % (fence, closing, closing)
    )


def go_example(data: bytes) -> Iterator[Case]:
    """The `// Output:` comment of each example. It counts only as the function's last comment."""
    code = Code(data, _GO)
    for example in re.finditer(_GO.tests, code.mask):
        name = decode(example[1])
        if name.removeprefix("Example")[:1].islower():
            continue
        group = _last_comments(code, example.end(), code.after_brackets(example.end() - 1))
        text = b"\n".join(line for span in group for line in _comment_lines(data[slice(*span)]))
        if keyword := _GO_OUTPUT.match(text):
            output = re.sub(rb"\n{3,}", b"\n\n", text[keyword.end() :])
            start, end = group[0][0], group[-1][1]
            first = data.find(b"\n", start, end) + 1 if output.startswith(b"\n") else start
            value = values.noted(output.strip(), [b"unordered"] if keyword["unordered"] else [])
            yield Case(name, value, (start, end), None, first)


def _last_comments(code: Code, start: int, end: int) -> list[ByteRange]:
    """The last comment group in a range: comments with no code or blank line between them.

    A comment that follows code on its line forms no group with those on the next lines.
    """
    first, last = (bisect_left(code.comments, (at, at)) for at in (start, end))
    group: list[ByteRange] = []
    done, follows_code = start, False
    for comment in code.comments[first:last]:
        gap = code.data[done : comment[0]]
        if not group or gap.strip() or gap.count(b"\n") > (0 if follows_code else 1):
            group, follows_code = [], b"\n" not in gap[len(gap.rstrip()) :]
        group.append(comment)
        done = comment[1]
    return group


def _comment_lines(comment: bytes) -> list[bytes]:
    if _GO_DIRECTIVE.match(comment):
        return []
    text = comment[2:-2] if comment.startswith(b"/*") else comment[2:].removeprefix(b" ")
    return [line.rstrip() for line in text.split(b"\n")]
