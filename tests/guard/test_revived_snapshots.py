"""A test that starts to read a snapshot that was left behind expects another value."""

import pytest

from tests.guard.project import SNAP, approved, hook_refuses, jest, started
from tests.guard.test_succession import (
    AMBR,
    GUARD,
    ambr,
    by_input,
    changed,
    csharp,
    describe,
    diffs,
    go,
    insta,
    io_pair,
    it,
    python,
    rows,
    rust,
)

BOTH = jest(("sums 1", 2), ("total 1", 1))
JEST = {"a.test.js": it("sums"), SNAP: BOTH}
BACK = {"a.test.js": it("total")}
OTHER = "expect(tax(rates.of(country))).toMatchSnapshot();"
CASES = {
    "jest": (JEST, BACK),
    "jest: its group": (
        {"a.test.js": describe("b", it("t")), SNAP: jest(("a t 1", 1), ("b t 1", 2))},
        {"a.test.js": describe("a", it("t"))},
    ),
    "jest: its file": (
        {
            "b.test.js": it("t"),
            "__snapshots__/b.test.js.snap": jest(("t 1", 2)),
            SNAP: jest(("t 1", 1)),
        },
        {"b.test.js": None, "a.test.js": it("t")},
    ),
    "jest: a skipped copy": ({**JEST, "a.test.js": it("total", call="it.skip") + it("sums")}, BACK),
    "syrupy": (
        {"test_a.py": python("test_sums"), AMBR: ambr(("test_sums", 2), ("test_total", 1))},
        {"test_a.py": python("test_total")},
    ),
    "insta": (
        {
            "src/cart.rs": rust("sums"),
            "src/snapshots/shop__cart__sums.snap": insta("src/cart.rs", 2),
            "src/snapshots/shop__cart__total.snap": insta("src/cart.rs", 1),
        },
        {"src/cart.rs": rust("total")},
    ),
    "go": (
        {"a_test.go": go("TestB"), "testdata/TestB.golden": "2", "testdata/TestA.golden": "1"},
        {"a_test.go": go("TestA")},
    ),
    "verify": (
        {
            "t/CartTests.cs": csharp("CartTests", ("Fact", "Sums")),
            "t/CartTests.Sums.verified.txt": "2",
            "t/CartTests.Total.verified.txt": "1",
        },
        {"t/CartTests.cs": csharp("CartTests", ("Fact", "Total"))},
    ),
    "jest: with other code": (JEST, {"a.test.js": it("total", OTHER)}),
    "jest: a row": (
        {
            "a.test.js": it("%s", call='it.each([\n"eu",\n])'),
            SNAP: jest(("eu 1", 2), ("us 1", 1)),
        },
        {"a.test.js": it("%s", call='it.each([\n"us",\n])')},
    ),
    "go: an input": (
        {"a_test.go": by_input(), **io_pair("b", "an order", "2"), "testdata/a.out.golden": "1"},
        {"testdata/b.input": None, "testdata/a.input": "an order"},
    ),
    "go: a row": (
        {
            "a_test.go": go("TestA", rows("eu")),
            "testdata/TestA/eu.golden": "2",
            "testdata/TestA/us.golden": "1",
        },
        {"a_test.go": go("TestA", rows("us"))},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_it_is_one_diff_that_a_marker_lifts(tmp_path, case):
    project = changed(tmp_path, *CASES[case])
    report = project.judge(staged=True)
    assert diffs(report) == [(b"2", b"1")] and len(report.findings) == 1
    project.approve()
    assert project.rules() == ["marked-update"]
    project.commit()
    assert project.rules("main") == ["marked-update"]


@pytest.mark.parametrize("case", ["jest", "jest: its file", "insta"])
def test_restore_puts_the_value_under_the_name_that_is_read(tmp_path, case):
    project = changed(tmp_path, *CASES[case])
    (finding,) = project.judge(staged=True).findings
    project.cli("restore", finding.id)
    assert project.read(finding.path) == CASES[case][0][finding.path].replace("`1`", "`2`").replace(
        "\n1\n", "\n2\n"
    )
    assert project.refused() == []


def test_it_is_approved_before_it_is_staged_or_after_it_is_committed(tmp_path):
    project = started(tmp_path, JEST, GUARD)
    project.write("a.test.js", it("total"))
    project.follow(project.judge().findings[0].hint)
    assert hook_refuses(project) == []
    project.git("rm", "-rf", "--quiet", ".golden/.updates")
    project.commit("without the hook")
    assert diffs(project.judge(base="main")) == [(b"2", b"1")]
    project.approve(SNAP, base="main")
    project.commit()
    assert project.rules("main") == ["marked-update"]


def test_its_approval_leads_on_to_a_later_one_and_to_a_promotion(tmp_path):
    project = changed(tmp_path, JEST, BACK)
    project.git("branch", "--move", "main", "release")
    project.git("branch", "--move", "work", "main")
    approved(project)
    approved(project, {SNAP: jest(("sums 1", 2), ("total 1", 3))})
    assert project.refused("release") == []
    project.git("rm", "-r", "--quiet", ".golden/.updates")
    project.commit("prune")
    assert project.refused("release") == []


def test_an_approved_edit_of_the_unread_value_does_not_cover_it(tmp_path):
    project = changed(tmp_path, JEST, {SNAP: jest(("sums 1", 2), ("total 1", 3))})
    approved(project)
    project.commit(files=BACK)
    assert diffs(project.judge(base="main")) == [(b"2", b"3")]


def test_a_test_that_returns_beside_the_other_replaces_nothing(tmp_path):
    assert changed(tmp_path, JEST, {"a.test.js": it("sums") + it("total")}).rules() == []


def test_one_test_may_be_skipped_while_another_is_run_again(tmp_path):
    before = {**JEST, "a.test.js": it("sums") + it("total", OTHER, "it.skip")}
    after = {"a.test.js": it("sums", call="it.skip") + it("total", OTHER)}
    assert changed(tmp_path, before, after).rules() == ["unchecked-snapshot"]


def test_another_test_that_returns_excuses_no_rewrite_or_removal(tmp_path):
    after = {"a.test.js": it("total", OTHER), SNAP: jest(("total 1", 2))}
    assert diffs(changed(tmp_path, JEST, after).judge(staged=True)) == [(b"2", b""), (b"1", b"2")]
