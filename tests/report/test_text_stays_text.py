"""Whatever a baseline, a path or a reason holds, in whatever format."""

import argparse
import contextlib
import io
import json
import os
import re
from html.parser import HTMLParser
from unittest import mock
from xml.etree import ElementTree

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from hypothesis import example, given, settings
from hypothesis import strategies as st

from golden_hooks.cli.console import complain, say
from golden_hooks.cli.output import FORMATS, deliver
from golden_hooks.report import styled
from golden_hooks.report.formats import markdown, text
from tests.report.support import approved, commands, rewrite, verdict_of

PIECES = ["\n", "\r", " ", "\u3000", "::error::", "##[error]", "%0A", "`", "```", "````\n", "|"]
PIECES += ["<b>", "</details>", "<!--", "]]>", "&amp;", "@team", "#12", "GH-12", ":smile:", "$x$"]
PIECES += ["[a](b)", "![a](b)", "www.example.invalid", "*a*", "_a_", "~~a~~", "\\", "# ", "- "]
PIECES += ["[bold]", "\x1b[2J", "\x1b]0;a\x07", "\x9b", "\u202e", "\udce9", "[[ATTACHMENT|a]]"]
awkward = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join)
EVERYTHING = "\n".join(PIECES) + " ".join(PIECES)
OUR_TAGS = {"h2", "h3", "p", "ul", "li", "strong", "code", "pre", "details", "summary"}


def holding(words):
    content = os.fsencode(words)
    return verdict_of(
        *(rewrite(words + n, b"old\n", content, statement=words + n, hint=words) for n in "12"),
        approved(words, b"old\n", content, words, evidence={words: words}),
        notes=(words,),
    )._replace(headline=words)


def printed(work):
    stream = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="", write_through=True)
    with (
        mock.patch.dict(os.environ, GITHUB_ACTIONS="true"),
        contextlib.redirect_stdout(stream),
        contextlib.redirect_stderr(stream),
    ):
        work()
    return stream.buffer.getvalue().decode()


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=40)
@given(awkward)
@example(EVERYTHING)
def test_nothing_acts_in_a_terminal_or_a_workflow_log(name, words):
    args = argparse.Namespace(format=name, output=None)
    output = printed(lambda: deliver(args, lambda: holding(words)))
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", output)
    ours = ["error", "notice"] if name == "github" else []
    assert [command.name for command in commands(output)] == ours
    if name == "json":
        assert json.loads(output)["findings"][2]["reason"] == words
    if name == "junit":
        assert "[[ATTACHMENT|" not in "".join(ElementTree.fromstring(output).itertext())


def test_plain_lines_cannot_be_workflow_commands():
    assert len(commands("  ::error::a\nb ##[error]c")) == 2
    for write in (say, complain):
        assert commands(printed(lambda write=write: write(EVERYTHING, lines=True))) == []


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.prose, self._in_code = [], "", 0
        self.feed(html)

    def handle_starttag(self, tag, _):
        self.tags.append(tag)
        self._in_code += tag == "code"

    def handle_endtag(self, tag):
        self._in_code -= tag == "code"

    def handle_comment(self, _):
        self.tags.append("comment")

    def handle_data(self, data):
        self.prose += "" if self._in_code else data


@given(awkward)
@example(EVERYTHING)
def test_markdown_gains_no_markup_and_github_finds_nothing_to_link(words):
    source = markdown.render(holding(words))
    page = Page(cmarkgfm.github_flavored_markdown_to_html(source, Options.CMARK_OPT_UNSAFE))
    assert set(page.tags) <= OUR_TAGS
    ours = re.findall(r"(?m)^### (?:What |The remainder|Patterns|Attention|Error|Notice)", source)
    assert [page.tags.count(tag) for tag in ("h2", "h3")] == [1, len(ours)]
    assert page.tags.count("pre") <= 5
    assert page.tags.count("strong") == source.count("\n- **")
    assert not re.search(r"[@#$]|GH-\d|:smile:", page.prose)


def test_colour_adds_only_colour_and_marks_the_changed_word():
    verdict = verdict_of(*holding(EVERYTHING).findings, rewrite("a", "sum 120\n", "sum 121\n"))
    shown = styled.coloured(text.report_lines(verdict))
    assert "\x1b[32msum \x1b[0m\x1b[7;32m121\x1b[0m" in shown
    assert re.sub("\x1b\\[[0-9;]+m", "", shown) == text.render(verdict)
