import re

import cmarkgfm
import pytest

from golden_hooks.report.formats import markdown
from golden_hooks.report.formats.markdown_text import prose
from tests.report.support import APPROVE, approved, baseline, rewrite, verdict_of


def test_the_summary_lists_every_file_and_says_the_command_once():
    alike = [rewrite(f"same{n}", "a\n", "b\n") for n in range(80)]
    verdict = verdict_of(*alike, approved("vat", "20\n", "21\n", "VAT rises to 21%"), notes=("hm",))
    page = markdown.render(verdict)
    assert all(f"`same{n}:1`" in page for n in range(80))
    assert page.count(APPROVE) == 1
    html = cmarkgfm.github_flavored_markdown_to_html(page)
    assert "<strong>Reason:</strong> VAT rises to 21%" in html
    assert "- 1   │ 20\n+   1 │ 21\n" in html
    assert "<li>Note: hm</li>" in html


def test_a_changed_command_is_quoted_as_code():
    meta = ".golden/a/meta.json"
    old, new = (baseline("a", "x\n", command)[meta] for command in ("cat a", "echo <b> @team"))
    page = markdown.render(verdict_of(rewrite(meta, old, new)))
    assert "**Attention:** the command changed from `cat a` to `echo <b> @team`\n" in page


@pytest.mark.parametrize("limit", [markdown.SUMMARY_LIMIT, 60_000])
def test_a_huge_report_stays_under_the_limit_and_counts_what_is_left_out(limit):
    findings = [rewrite(f"f{n}", None, f"{n} {'界' * 190}\n" * 6) for n in range(500)]
    long_hint = rewrite("a", "1\n", "2\n", rule="other", hint="x" * 2_000_000)
    page = markdown.render(verdict_of(*findings, long_hint, notes=("n" * 5000,) * 3), limit)
    assert limit * 0.8 < len(page.encode()) <= limit
    shown = {
        *re.findall(r"(?m)^# (f\d+):1: rewritten$", page),
        *re.findall("### Error in `a:1`", page),
    }
    assert f"{501 - len(shown)} more findings did not fit" in page
    assert APPROVE in page and "xxx" not in page


def test_a_quoted_command_is_one_piece_of_code():
    assert prose("ran `cat {input}` twice") == "ran `cat {input}` twice"
    assert prose("(`echo `date`x`), then") == "(`` echo `date`x ``), then"
    assert prose(r"mask /(?<=id )\d+/: pid") == r"mask `/(?<=id )\d+/`: pid"
