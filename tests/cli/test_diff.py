"""`golden-hooks diff`, and the page from each command that writes one."""

import re

import pytest

from tests.guard.project import JEST, SNAP, jest, started

GUARD = {".golden/config.toml": '[guard]\npaths = ["*.out"]\n'}


@pytest.fixture
def rewritten(repo):
    repo.commit(files=GUARD | {"a.out": "one\n", "b.out": "two\n"})
    repo.write("a.out", "uno\n")
    repo.write("b.out", "dos\n")
    return repo


def test_the_page_shows_and_approves_only_the_named_files(rewritten, tmp_path):
    rewritten.cli("diff", "a.out", "--format", "html", "--output", str(file := tmp_path / "p.html"))
    page = file.read_text("utf-8")
    assert "<ins>uno</ins>" in page
    assert "b.out" not in page


def test_output_is_refused_for_text_with_the_way_to_save_it(rewritten):
    assert "> FILE" in rewritten.cli("diff", "--output", "x", code=2).stderr


def test_the_escape_codes_are_where_the_text_says(repo):
    repo.commit(files=GUARD | {"a.out": "\x1b[31mfail\x1b[0m\n"})
    repo.write("a.out", "\x1b[32mfail\x1b[0m\n")
    text = repo.cli("diff").stdout
    assert "[32m" not in text
    assert "`--format json` has the escape codes" in text
    assert "[32m" in repo.cli("diff", "--format", "json").findings()[0]["diff"]


def test_the_page_of_compare_offers_to_accept_all_only_at_its_end(repo):
    repo.commit(files={"in/a": "a\n", "p.sh": "echo old\n"})
    repo.write("p.sh", "echo new\n")
    options = ("--reference", "HEAD", "--corpus", "in", "--cmd", "sh p.sh {input}")
    page = repo.cli("compare", *options, "--format", "html", code=1).stdout
    entries, _, closing = page.partition("What to do")
    assert "<ins>new</ins>" in entries
    assert "--accept" not in entries
    assert "--accept" in closing


def test_a_line_at_the_end_of_a_snapshot_leaves_the_line_before_it_unchanged(tmp_path):
    short, long = "<a />\n<b />", "<a />\n<b />\n<c />"
    project = started(tmp_path, {SNAP: jest(("grows 1", short), ("shrinks 1", long))}, JEST)
    project.write(SNAP, jest(("grows 1", long), ("shrinks 1", short)))
    diffs = [found["diff"] for found in project.cli("diff", "--format", "json").findings()]
    assert [re.findall(r"[-+]<.*", diff) for diff in diffs] == [["+<c />"], ["-<c />"]]
