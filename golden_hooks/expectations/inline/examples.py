"""Expected output that stands in comments and documentation: FileCheck, doctest, Go's examples."""

from __future__ import annotations

import re
from collections.abc import Iterator

from golden_hooks.common.text import decode
from golden_hooks.expectations.inline import values
from golden_hooks.expectations.inline.cases import Case, title, words

_PREFIXES = rb"""-check-prefix(?:es)?[= ]["']?([\w,-]++)"""
_DIRECTIVE = (
    rb"(?<![\w-])(?:(?P<ignored>COM|RUN):.*+|(?P<prefix>%s)"
    rb"(?:-NEXT|-SAME|-EMPTY|-NOT|-DAG|-LABEL|-COUNT-\d++)?(?:\{LITERAL\})?:.*+)"
)
_INPUT_LINE = rb"(?m)^[ \t]*+(?!//|[#;!] |-- |\* )([^\w\n]*+\w.*+)"
_DOCSTRING_END = rb"\"{3}|'{3}"
_DOCTEST = re.compile(
    rb"(?m)^[ \t]*+(?:(?:async )?def|class) (?P<owner>\w++)"
    rb"|^(?P<margin>[ \t]*+)>>>(?P<source>.*+(?:\n(?P=margin)\.\.\..*+)*+)"
    rb"(?P<want>(?:\n(?![ \t]*+(?:$|>>>|```|%s))(?:(?!(?:%s)[ \t]*+$).)++)*+)"
    % (_DOCSTRING_END, _DOCSTRING_END)
)
_GO = re.compile(
    rb"(?m)^func (?:(?P<example>Example\w*+)\(\))?"
    rb"|(?P<comment>//[ \t]*+(?i:(?:unordered )?output:).*+(?:\n[ \t]*+//.*+)*+"
    rb"|/\*\s*+(?i:(?:unordered )?output:)(?:[^*/]++|\*(?!/)|/(?!\*))*+\*/)(?P<last>\s*+\})?"
)


def filecheck(data: bytes) -> Iterator[Case]:
    """A case for each run of lines that hold directives of one prefix.

    It is named by the last line of input before it.
    """
    named = {name for names in re.findall(_PREFIXES, data) for name in names.split(b",") if name}
    # lit's substitutions may hide the option, so a prefix such as `CHECK-ARM` always counts.
    prefixes = b"|".join([*map(re.escape, sorted(named, key=len, reverse=True)), rb"CHECK[\w-]*?"])
    blocks: list[list[re.Match[bytes]]] = []
    for line in re.finditer(_DIRECTIVE % prefixes, data):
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


def doctest(data: bytes) -> Iterator[Case]:
    """A case for each example that is not skipped, named by its function and its source."""
    owner = ""
    for example in _DOCTEST.finditer(data):
        if example["owner"]:
            owner = f"{decode(example['owner'])} "
        elif not re.search(rb"#\s*doctest:.*\+SKIP", example["source"]):
            margin, want = b"\n" + example["margin"], example["want"]
            source = words(example["source"].replace(margin + b"...", b"\n"))
            value = want.replace(margin, b"\n")[1:]
            case = Case(f"{owner}>>> {title(source)}", value, example.span("want"), source)
            if value.startswith(b"Traceback ("):
                case = case._replace(outcome="unusual")
            yield (
                case._replace(shown_from=case.span[0] + 1)
                if want
                else case._replace(outcome="usual")
            )


def go_example(data: bytes) -> Iterator[Case]:
    """The `// Output:` comment of each example. It counts only as the function's last comment."""
    example = None
    for found in _GO.finditer(data):
        if not found["comment"]:
            example = found["example"]
        elif example and found["last"]:
            text = re.sub(rb"(?m)^[ \t]*+// ?|\A/\*|\*/\Z|[ \t]++$", b"", found["comment"])
            keyword, _, output = text.partition(b":")
            notes = [b"unordered"] if b"unordered" in keyword.lower() else []
            start, end = found.span("comment")
            first = data.find(b"\n", start, end) + 1 if output.startswith(b"\n") else start
            value = values.noted(output.strip(), notes)
            yield Case(decode(example), value, (start, end), None, first)
