"""review, by expectation and by group of like edits."""

import pytest

from tests.approve.test_bound import SNAP, jest
from tests.markers.project import CONFIG, Project

BEFORE = {"a": "lib 1.0 a", "b": "lib 1.0 b", "c": "lib 1.0 c", "gone": "g", "total": "119"}
AFTER = {"a": "lib 1.1 a", "b": "lib 1.1 b", "c": "lib 1.1 c", "total": "666"}


@pytest.fixture
def project(tmp_path):
    project = Project.create(tmp_path / "project")
    config = '[guard]\npresets = ["jest"]\ninline = true\n'
    project.commit(files={CONFIG: config, SNAP: jest(**BEFORE)})
    return project


@pytest.mark.parametrize("staged", [False, True])
def test_some_entries_of_a_file_are_accepted_and_others_restored(project, staged):
    project.write(SNAP, jest(**AFTER))
    if staged:
        project.git("add", "--all")
    output = project.cli("review", stdin="r\nr\na\nbump\n").stdout
    assert "changed in 2 more" in output
    assert "3 accepted, 2 restored, 0 left." in output
    assert project.read(SNAP) == jest(**BEFORE | AFTER | {"total": "119"})
    assert project.rules() == ["marked-update"] * 3
    assert project.git("diff", "--name-only") == ""


def test_a_group_can_be_decided_one_by_one(project):
    project.write(SNAP, jest(**BEFORE | AFTER | {"total": "119"}))
    assert (
        "1 accepted, 1 restored, 1 left." in project.cli("review", stdin="e\na\nx\nr\ns\n").stdout
    )
    findings = project.judge(staged=True).findings
    assert [(it.entry, it.reason) for it in findings] == [("c 1", None), ("a 1", "x")]


def test_an_inline_literal_is_restored_and_the_code_around_it_stays(project):
    source = "test('t', () => {{\r\n  expect({}).toMatchInlineSnapshot(`{}`);\r\n}});\r\n"
    project.commit(files={"a.test.js": source.format("total()", "119")})
    project.write("a.test.js", "// new\r\n" + source.format("total(2)", "666"))
    project.cli("review", stdin="r\n")
    assert project.read("a.test.js") == "// new\r\n" + source.format("total(2)", "119")


JS = "test('t', () => {\n  expect(a).toMatchInlineSnapshot(%s);\n  expect(a).%s;\n});\n"
PY = "def test_t():\n    assert a == snapshot(%s)\n    assert %s == snapshot(%s)\n"
ARIA, MATCHED = "toMatchAriaSnapshot(`%s`)", "toMatchInlineSnapshot({ id: any }%s)"


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.test.js", JS % ("`\n 1\n`", ARIA % "- a"), JS % ("", ARIA % "")),
        ("a.test.js", JS % ("", MATCHED % ", `2`"), JS % ("", MATCHED % "")),
        ("test_a.py", PY % ("[1]", "a", "[1]"), PY % ("", "a", "[1]")),
        ("test_a.py", PY % ("1", "b", "2"), PY % ("", "b", "3")),
        ("test_a.py", PY % ("1", "b", "2"), PY % ("", "b", "")),
        ("test_a.py", PY % ("", "a", "2"), PY % ("", "a", "")),
    ],
)
def test_an_emptied_call_gets_its_literal_back(project, path, before, after):
    project.commit(files={path: before})
    project.write(path, "\n" + after.replace(" a ==", " c =="))
    project.git("add", path)
    assert "0 left" in project.cli("review", stdin="r\nr\n").stdout
    assert project.read(path) == "\n" + before.replace(" a ==", " c ==")
    assert not project.judge(staged=True).findings


def test_a_deleted_assertion_is_not_restored_into_another_call(project):
    project.commit(files={"test_a.py": PY % ("1", "b", "")})
    project.write("test_a.py", after := "def test_t():\n    assert b == snapshot()\n")
    assert "no place left" in project.cli("review", stdin="r\n").stderr
    assert project.read("test_a.py") == after


def snaps(**tests):
    """A file of testthat, from the values of each test."""
    return "".join(
        f"# {name}\n\n" + "---\n\n".join(f"    Code\n      {value}\n\n" for value in values)
        for name, values in tests.items()
    )


@pytest.mark.parametrize(
    "edited",
    [
        {"one": "aXc", "two": "d", "three": "e"},
        {"one": "abc", "three": "e"},
        {"one": "ac", "two": "d", "three": "e"},
        {"two": "d", "three": "e"},
    ],
)
def test_testthat_entries_are_restored_byte_for_byte(project, edited):
    path, before = "tests/testthat/_snaps/a.md", snaps(one="abc", two="d", three="e")
    project.commit(files={CONFIG: '[guard]\npresets = ["testthat"]\n', path: before})
    project.write(path, snaps(**edited))
    assert "0 left" in project.cli("review", stdin="r\n" * 3).stdout
    assert project.read(path) == before


def test_restoring_a_renamed_entry_says_that_the_new_one_stays(project):
    project.write(SNAP, project.read(SNAP).replace("total 1`] = `119", "sum 1`] = `666"))
    assert f"The new {SNAP} 'sum 1' stays" in project.cli("review", stdin="r\n").stdout
    assert "total 1`] = `119" in project.read(SNAP)
