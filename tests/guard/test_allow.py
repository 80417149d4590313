"""`guard.allow` frees two kinds of change, and nothing that only looks like them."""

import pytest

from tests.guard.project import CONFIG, SNAP, approved, hook_refuses, jest
from tests.guard.test_succession import GO, GUARD, JEST, changed, go, inline, it, rows

ALLOW = f'{GUARD}allow = ["removed-tests", "added-lines"]\n'
TWO = {"a.test.js": it("total") + it("tax", "tax();"), SNAP: jest(("total 1", 119), ("tax 1", 19))}
LIST = {"a.golden": '[\n  "tea"\n]\n'}
LONGER = {"a.golden": '[\n  "tea",\n  "milk"\n]\n'}

FREED = {
    "a test": (TWO, JEST),
    "a test file": (JEST, dict.fromkeys(JEST)),
    "a go test": (GO, {"a_test.go": "package a\n", "testdata/TestTotal.golden": None}),
    "a row": (
        {"a_test.go": go("TestA", rows("eu", "us")), "testdata/TestA/eu.golden": "119"},
        {"a_test.go": go("TestA", rows("us")), "testdata/TestA/eu.golden": None},
    ),
    "an input": (
        {"testdata/a.input": "1", "testdata/a.golden": "119"},
        {"testdata/a.input": None, "testdata/a.golden": None},
    ),
    "an inline test": (
        {"a.test.js": inline("a", 1) + inline("b", 2)},
        {"a.test.js": inline("a", 1)},
    ),
    "a test, while another file gains one": (
        TWO,
        {**JEST, "b.test.js": it("b", "b();"), "__snapshots__/b.test.js.snap": jest(("b 1", 5))},
    ),
    "an item": (LIST, LONGER),
    "a line of an entry": ({SNAP: jest(("a 1", "\nx\n"))}, {SNAP: jest(("a 1", "\nx\ny\n"))}),
}
STILL_REFUSED = {
    "the snapshot alone": (TWO, {SNAP: JEST[SNAP]}),
    "a skipped test's snapshot": (JEST, {"a.test.js": it("total", call="it.skip"), SNAP: None}),
    "only the assertion": (JEST, {"a.test.js": it("total", "expect(1);"), SNAP: None}),
    "an assertion with a hint": (
        {"a.test.js": it("a", 'toMatchSnapshot("b");'), SNAP: jest(("a: b 1", 119))},
        {"a.test.js": it("a", "expect(1);"), SNAP: None},
    ),
    "the assertion of a retitled test": (JEST, {"a.test.js": it("sums", "expect(1);"), SNAP: None}),
    "only the inline assertion": ({"a.test.js": inline("a", 1)}, {"a.test.js": it("a", "f();")}),
    "a retitled test": (JEST, {"a.test.js": it("sums", "g();"), SNAP: jest(("sums 1", 666))}),
    "two retitled go tests": (
        {
            "a_test.go": go("TestA") + go("TestB"),
            **{f"testdata/Test{name}.golden": name for name in "AB"},
        },
        {
            "a_test.go": go("TestC") + go("TestD"),
            **{f"testdata/Test{name}.golden": None for name in "AB"},
            **{f"testdata/Test{name}.golden": name for name in "CD"},
        },
    ),
    "an edit beside the new line": (LIST, {"a.golden": '[\n  "beer",\n  "milk"\n]\n'}),
    "lines in another order": ({"a.golden": "a\nb\n"}, {"a.golden": "b\na\nc\n"}),
    "the first line of an empty value": ({"a.golden": ""}, {"a.golden": "error\n"}),
    "a negated assertion": (
        {"a.test.js": inline("a", 1)},
        {"a.test.js": inline("a", 1).replace(".toMatch", ".not.toMatch")},
    ),
    "an entry that overrides another": (JEST, {SNAP: jest(("total 1", 119), ("total 1", 666))}),
    "the config": ({}, {CONFIG: f'{ALLOW}exclude = ["*"]\n'}),
}
BASE = {"z.golden": "z"}


@pytest.mark.parametrize("case", FREED)
def test_an_allowed_change_is_shown_and_needs_no_marker(tmp_path, case):
    before, after = FREED[case]
    project = changed(tmp_path / "allowed", BASE | before, after, config=ALLOW)
    (finding,) = project.judge(staged=True).findings
    assert finding.rule == "allowed-update" and finding.diff
    project.commit()
    assert project.rules("main") == ["allowed-update"]
    assert changed(tmp_path / "default", BASE | before, after).refused()


@pytest.mark.parametrize("case", STILL_REFUSED)
def test_what_only_looks_like_one_is_refused(tmp_path, case):
    before, after = STILL_REFUSED[case]
    assert changed(tmp_path, BASE | before, after, config=ALLOW).refused()


def test_an_approved_edit_may_follow_added_lines(tmp_path):
    project = changed(tmp_path, LIST, LONGER, config=ALLOW)
    project.commit()
    approved(project, {"a.golden": LONGER["a.golden"].replace("tea", "beer")})
    assert project.rules("main") == ["marked-update"]


def test_the_hook_asks_for_lines_that_are_added_to_an_approved_value(tmp_path):
    project = changed(tmp_path, LIST, {}, config=ALLOW)
    approved(project, {"a.golden": LIST["a.golden"].replace("tea", "beer")})
    project.write("a.golden", LONGER["a.golden"].replace("tea", "beer"))
    assert hook_refuses(project) == ["a.golden"]
    approved(project)
    assert project.rules("main") == ["marked-update"]
