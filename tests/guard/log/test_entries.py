"""`log` of one expectation among others."""

import pytest

from tests.guard.log.support import changes, logged
from tests.guard.project import CONFIG, Project

SNAP, OTHER = "__snapshots__/a.test.js.snap", "__snapshots__/b.test.js.snap"
HEADER = "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n"
INLINE = """\
test("total", () => {
  const unused = CODE;
  expect(total()).toMatchInlineSnapshot(`VALUE`);
});
"""


def jest(entries):
    return HEADER + "".join(
        f"\nexports[`{name}`] = `{value}`;\n" for name, value in entries.items()
    )


@pytest.fixture
def project(tmp_path):
    project = Project.create(tmp_path / "project")
    files = {SNAP: jest({"bill 1": 119, "tax 1": 19}), OTHER: jest({"name 1": "x"})}
    project.commit("start", {CONFIG: '[guard]\npresets = ["jest"]\ninline = true\n', **files})
    return project


def approved(project, reason, files):
    for name, content in files.items():
        project.write(name, content)
    project.approve(reason=reason)
    project.commit(reason)


def test_an_entry_is_followed_through_renames_and_into_another_file(project):
    approved(project, "raise", {SNAP: jest({"bill 1": 120, "tax 1": 19})})
    project.commit("another entry", {SNAP: jest({"bill 1": 120, "tax 1": 666})})
    approved(project, "rename", {SNAP: jest({"invoice 1": 121, "tax 1": 666})})
    moved = {SNAP: jest({"tax 1": 666}), OTHER: jest({"invoice 1": 121, "name 1": "x"})}
    project.commit("move", moved)
    expected = [
        ("moved", "free"),
        ("rewritten", "approved", "rename"),
        ("rewritten", "approved", "raise"),
        ("added", "free"),
    ]
    assert logged(project, "--entry", "invoice 1") == logged(project, f"{OTHER}:3") == expected
    assert logged(project, SNAP, "--entry", "tax 1") == [
        ("rewritten", "refused"),
        ("added", "free"),
    ]
    assert logged(project, "--entry", "bill 1") == expected[1:]
    shown = project.cli("log", "--entry", "invoice 1", "--patch").stdout
    assert f"from: {SNAP} 'bill 1'" in shown and "-120" in shown and "+121" in shown


def test_a_file_tells_which_of_its_entries_has_no_marker(project):
    project.write(SNAP, jest({"bill 1": 120, "tax 1": 19}))
    project.approve(reason="raise")
    project.commit(files={SNAP: jest({"bill 1": 120, "tax 1": 666})})
    project.commit("header", {SNAP: project.read(SNAP).replace("jestjs.io", "goo.gl")})
    assert logged(project, SNAP) == [("rewritten", "refused", "raise"), ("added", "free")]
    assert "    no marker: 'tax 1'\n" in project.cli("log", SNAP).stdout
    bill, tax = changes(project, SNAP, "--patch")[0]["expectations"]
    assert (bill["verdict"], tax["verdict"], tax["entry"]) == ("approved", "refused", "tax 1")
    assert "+666" in tax["diff"]


def test_a_renumbered_value_keeps_its_history(project):
    bill = "a bill for 120, to be paid at once"
    approved(project, "raise", {SNAP: jest({"bill 1": bill, "tax 1": 19})})
    shifted = jest({"bill 1": "first", "bill 2": bill, "tax 1": 19})
    project.write(SNAP, shifted)
    assert logged(project, f"{SNAP}:5")[0] == ("rewritten", "approved", "raise")
    project.commit(files={"a.test.js": "// one more assertion\n"})
    assert logged(project, "--entry", "bill 1") == [("added", "free")]
    assert [row[0] for row in logged(project, "--entry", "bill 2")] == [
        "renamed",
        "rewritten",
        "added",
    ]


def test_an_inline_snapshot_is_found_by_its_line(project):
    def source(code, value):
        return {"c.test.js": INLINE.replace("CODE", code).replace("VALUE", value)}

    project.commit(files=source("1", "119"))
    project.commit("only code", source("2", "119"))
    approved(project, "raise", source("2", "121"))
    expected = [("rewritten", "approved", "raise"), ("added", "free")]
    assert logged(project, "c.test.js:3") == logged(project, "c.test.js") == expected
    error = project.refuses("log", "c.test.js:2")
    assert "holds no expectation" in error and "at line 3" in error


def test_it_shows_the_agent_and_the_bound(project):
    project.write(SNAP, jest({"bill 1": 121, "tax 1": 19}))
    project.cli("approve", "--edit", "119", "121", "--reason", "raise", env={"AI_AGENT": "robot"})
    project.commit()
    (approval,) = changes(project, "--entry", "bill 1")[0]["approvals"]
    shown = project.cli("log", "--entry", "bill 1").stdout
    assert approval["bound"] == [["119", "121"]] and 'only for "119" to "121"' in shown
    assert approval["agent"] == "robot" and "agent: approved by robot" in shown


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (("--entry", "bil 1"), "did you mean 'bill 1'"),
        ((SNAP, "--entry", "tax"), "did you mean 'tax 1'"),
        ((SNAP, "--entry", "zzz"), "choose from 'bill 1', 'tax 1'"),
        ((f"{SNAP}:1",), "'bill 1' at line 3"),
        ((f"{SNAP}:99",), "'tax 1' at line 5"),
        ((f"{SNAP}:3", "--entry", "bill 1"), "exclude each other"),
        ((f"{CONFIG}:9",), "has 3 lines"),
        ((CONFIG, "--entry", "x"), "leave out --entry"),
        (("../outside",), "outside the repository"),
    ],
)
def test_what_does_not_exist_is_an_error_with_near_names(project, args, said):
    assert said in project.refuses("log", *args)
