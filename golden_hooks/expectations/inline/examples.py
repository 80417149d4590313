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
    rb"(?:(?P<continues>-NEXT|-SAME|-EMPTY)|-NOT|-DAG|-LABEL|-COUNT-\d++)?(?:\{LITERAL\})?:.*+)"
)
_DOCSTRING_END = rb"\"{3}|'{3}"
_DOCTEST = re.compile(
    rb"(?m)^[ \t]*+(?:(?:async )?def|class) (?P<owner>\w++)"
    rb"|^(?P<margin>[ \t]*+)>>>(?P<source>.*+(?:\n(?P=margin)\.\.\..*+)*+)"
    rb"(?P<want>(?:\n(?![ \t]*+(?:$|>>>|```|%s))(?:(?!(?:%s)[ \t]*+$).)++)*+)"
    % (_DOCSTRING_END, _DOCSTRING_END)
)
_GO = re.compile(
    rb"(?m)^func (?:(?P<example>Example\w*+)\(\))?"
    rb"|(?P<comment>//\s*+(?://\s*+)*+(?i:(?:unordered )?output:).*+(?:\n[ \t]*+//.*+)*+"
    rb"|/\*\s*+(?i:(?:unordered )?output:)(?:[^*]++|\*(?!/))*+\*/)(?P<last>\s*+\})?"
)


def filecheck(data: bytes) -> Iterator[Case]:
    """A case for each directive, with the `-NEXT` and `-SAME` lines directly below it."""
    named = {name for names in re.findall(_PREFIXES, data) for name in names.split(b",") if name}
    prefixes = b"|".join(map(re.escape, sorted({b"CHECK", *named}, key=len, reverse=True)))
    blocks: list[list[re.Match[bytes]]] = []
    for line in re.finditer(_DIRECTIVE % prefixes, data):
        if line["ignored"]:
            continue
        above = blocks[-1][-1] if blocks and line["continues"] else None
        is_same = above and above["prefix"] == line["prefix"]
        if above and is_same and data.count(b"\n", above.end(), line.start()) == 1:
            blocks[-1].append(line)
        else:
            blocks.append([line])
    is_strict = b"strict-whitespace" in data
    for block in blocks:
        value = b"\n".join(line[0] if is_strict else b" ".join(line[0].split()) for line in block)
        yield Case(decode(block[0]["prefix"]), value, (block[0].start(), block[-1].end()))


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
