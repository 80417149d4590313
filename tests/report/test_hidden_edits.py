"""No edit may hide behind a common one, nor be cut out of the entry that it earned."""

from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golden_hooks.findings import About
from golden_hooks.report.digest.grouping import grouped
from golden_hooks.report.formats import github, markdown, text
from tests.report.support import commands, rewrite, verdict_of

FLAGS = "page @\nbeta: {}\nadmin: {}\n".format
NESTED = "beta:\n  on: {}\nadmin:\n  on: {}\n".format
SNAP = "file: @\n{}---\n{}body\n".format


def blanket(old, new, odd, count=12):
    """File p1 becomes `odd`, and the others `new`. An @ stands for a file's number."""
    sides = [(old, odd if n == 1 else new) for n in range(count)]
    return [
        rewrite(f"p{n}", *(side.replace("@", str(n)) for side in pair))
        for n, pair in enumerate(sides)
    ]


def everywhere(findings):
    """What the terminal, the summary and the annotations each show."""
    verdict = verdict_of(*findings)
    annotations = "\n".join(found.message for found in commands(github.render(verdict)))
    return text.render(verdict), markdown.render(verdict), annotations


@pytest.mark.parametrize(
    ("old", "new", "odd", "row", "why"),
    [
        (FLAGS(0, 0), FLAGS(1, 0), FLAGS(1, 1), "  3 +admin: 1", "on other lines"),
        (FLAGS(0, 0), FLAGS(1, 0), FLAGS(0, 1), "  3 +admin: 1", "on other lines"),
        (
            FLAGS(0, 0),
            FLAGS(1, 1),
            FLAGS(1, 0),
            "  2 +beta: 1",
            '"admin: 0", unlike 11 other places',
        ),
        ("@ a=x b=x\n", "@ a=y b=x\n", "@ a=x b=y\n", "  1 +1 a=x b=y", "on other lines"),
        (NESTED(0, 0), NESTED(1, 0), NESTED(0, 1), "  4 +  on: 1", 'below the line "admin:"'),
        (SNAP("\n", "\n"), SNAP("", "\n"), SNAP("", ""), "4   -", 'above the line "body"'),
    ],
)
def test_the_same_words_in_another_place_are_an_entry_on_top(old, new, odd, row, why):
    first, common = grouped(blanket(old, new, odd))
    assert [finding.path for finding in first.findings] == ["p1"] and len(common.findings) >= 11
    assert str(first.rows(40)[-1]) == row and dict(first.remarks)["odd"].endswith(why)


def test_an_edit_that_nothing_explains_comes_before_the_common_edit_in_an_odd_place():
    old, new = FLAGS(0, 0) + "total 120\n", FLAGS(1, 0) + "total 120\n"
    findings = blanket(old, new, FLAGS(1, 1) + "total 120\n")
    findings += [rewrite("z", old, new.replace("120", "12"))]
    planted, outlier, _ = grouped([one._replace(about=About(entry="page")) for one in findings])
    assert planted.edits == [("120", "12")]
    assert outlier.remarks == [("odd", "the same edit is made elsewhere, but on other lines")]


def test_many_unexplained_edits_do_not_bury_the_common_edit_in_an_odd_place():
    findings = blanket(FLAGS(0, 0), FLAGS(1, 0), FLAGS(0, 1))
    findings += [rewrite(f"z{n}", f"{n * 3} {n}\n", f"{n * 3} {n * 2}\n") for n in "abcdefghijkl"]
    assert all("admin: 1" in shown[:4000] for shown in everywhere(findings))


def test_where_all_members_differ_each_distinct_line_is_listed_the_rarest_first():
    names = ["debug"] * 6 + ["beta"] * 6 + ["trace"] * 6 + [*"abcdef", "admin"]
    findings = [
        rewrite(f"p{n}", f"{name} {n}: false\n", f"{name} {n}: true\n")
        for n, name in enumerate(names)
    ]
    assert len(grouped(findings)) == 1
    assert all("+admin 24: true" in shown for shown in everywhere(findings))
    terminal, summary, _ = everywhere(findings)
    assert "    p23:1  +f 23: true\n    p24:1  +admin 24: true\n    p6:1  +beta 6" in terminal
    assert all(f"{name} {n}: true" in summary for n, name in enumerate(names))
    assert summary.index("admin") < summary.index("<details>")


def test_a_member_that_repeats_the_edit_more_often_says_so():
    findings = [rewrite(f"p{n}", "x\n\n" * n, "x\n" * n) for n in (1, 1, 3)]
    assert "p3:2: in 3 places" in text.render(verdict_of(*findings))


@pytest.mark.parametrize("files", [2, 4])
@pytest.mark.parametrize("edits", [300, 1000])
def test_a_long_line_is_cut_around_the_edit_that_is_odd(edits, files):
    def line(version, total):
        items = [f'"k{n}":"{version}"' for n in range(edits)]
        items.insert(edits // 2, f'"total":{total}')
        return f'{{"id":@,{",".join(items)}}}\n'

    findings = blanket(line("v1", 120), line("v2", 120), line("v2", 12), files)
    assert len(grouped(findings)) == 2
    for chosen in (findings, findings[1:2]):
        assert all('"total":12,' in shown for shown in everywhere(chosen))


@pytest.mark.parametrize("lines", [300, 2100, 21_000])
@pytest.mark.parametrize(
    ("odd", "seen"),
    [("row 250 by v2 total 12\n", "total 12\n"), ("", "row 250 by"), ("x\n{}", "x\n")],
)
def test_one_odd_line_of_a_long_diff_is_shown(lines, odd, seen):
    old = "".join(f"row {n} by v1 total 120\n" for n in range(lines))
    new, usual = old.replace("v1", "v2"), "row 250 by v2 total 120\n"
    findings = blanket(old, new, new.replace(usual, odd.format(usual)), 3)
    for chosen in (findings, findings[1:2]):
        entry = grouped(chosen)[0]
        assert seen in "".join(f"{row.text}\n" for row in entry.rows(40)[:5])
        assert entry.example.line in (250, 251)


@pytest.mark.parametrize("lines", [100, 2100, 21_000])
def test_the_common_edit_on_one_unusual_line_of_a_long_diff_is_shown(lines):
    old = "".join(f"beta {n}: 1\n" for n in range(lines)) + "admin: 1\n"
    odd = old.replace(": 1", ": 2")
    findings = blanket(old, odd.replace("admin: 2", "admin: 1"), odd, 3)
    assert all("admin: 2" in shown for shown in everywhere(findings))


@pytest.mark.parametrize("lines", [21_000, 250_000])
def test_a_long_diff_says_that_it_was_only_searched_and_shows_a_word_among_changing_ids(lines):
    def rows(step):
        return [
            f"user {chr(97 + n % 26) * (n % 7)} id {n * step} is active\n" for n in range(lines)
        ]

    new = rows(3)
    new[20_500] = new[20_500].replace("active", "locked")
    for shown in everywhere([rewrite("a", "".join(rows(2)), "".join(new))]):
        assert "is locked" in shown and "only searched for lines that stand out" in shown


def test_a_look_alike_is_drawn_where_the_edit_is_named_too():
    findings = blanket("pay\n", "p\u0430y\n", "p\u0430y\n", 3)
    assert '"pay" became "p\\u0430y"' in text.render(verdict_of(*findings))


@given(st.lists(st.sets(st.sampled_from("abcde"), min_size=1), min_size=2, max_size=9))
def test_every_distinct_changed_line_is_somewhere_in_the_report(switched):
    def flags(on):
        return "".join(f"{name}: {name in on}\n" for name in "abcde")

    findings = [rewrite(f"p{n}", flags(()), flags(on)) for n, on in enumerate(switched)]
    shown = text.render(verdict_of(*findings))
    assert all(f"+{name}: True" in shown for on in switched for name in on)


pieces = st.lists(st.sampled_from(["a", "b", " ", "1", "\n", "\n", "w " * 120]), max_size=8)


@pytest.mark.parametrize("compared_lines", [1, 20_000])
@given(pairs=st.lists(st.tuples(pieces, pieces), min_size=1, max_size=4))
def test_any_files_can_be_reported_whether_or_not_they_count_as_long(compared_lines, pairs):
    findings = [rewrite(f"p{n}", *map("".join, pair)) for n, pair in enumerate(pairs)]
    with mock.patch("golden_hooks.diff.edits.COMPARED_LINES", compared_lines):
        shown = text.render(verdict_of(*findings))
    assert all(finding.path in shown for finding in findings)


def test_long_files_that_differ_in_their_last_line_break_can_be_compared():
    old, new = "a\n" * 2100, "b\n" * 2100
    findings = [rewrite("p0", old, f"{new}c"), rewrite("p1", old, new)]
    assert "+c\n" in text.render(verdict_of(*findings))
