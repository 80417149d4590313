"""review, by expectation and by group of like edits."""

import subprocess

import pytest

from tests.guard.approve.test_edit_bound import SNAP, jest
from tests.guard.project import CONFIG, Project
from tests.support import GOLDEN_HOOKS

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


@pytest.fixture
def goldens(tmp_path):
    project = Project.create(tmp_path / "goldens")
    config = '[guard]\npaths = ["out/**"]\n'
    project.commit(files={CONFIG: config, "out/a.golden": "1\n"})
    return project


def test_a_test_file_that_cannot_be_read_is_not_restored(project):
    project.commit(files={"test_a.py": PY % ("1", "b", "2")})
    project.write("test_a.py", typed := PY % ("1", "b", "2") + "    assert c == snapshot([3\n")
    assert "cannot be told from its code" in project.cli("review", stdin="r\n").stderr
    assert project.read("test_a.py") == typed


def test_a_line_that_cancels_another_is_removed_alone(goldens):
    goldens.commit(files={(path := "out/PublicAPI.Unshipped.txt"): "A.Old()\n"})
    goldens.write(path, "A.Old()\n*REMOVED*A.Gone()\nA.New()\n")
    goldens.git("add", path)
    goldens.cli("review", stdin="r\n")
    assert goldens.read(path) == goldens.git("show", f":{path}") + "\n" == "A.Old()\nA.New()\n"


def test_the_header_of_an_insta_snapshot_stays(goldens):
    form = "---\nsource: src/lib.rs\nexpression: {}\n---\n{}\n"
    goldens.commit(files={"out/a.snap": form.format("old", 1)})
    goldens.write("out/a.snap", form.format("new", 2))
    goldens.cli("review", stdin="r\n")
    assert goldens.read("out/a.snap") == form.format("new", 1)


@pytest.mark.parametrize("path", ["out/a.golden/work.txt", "out", "out/a.golden"])
def test_what_stands_in_the_place_of_a_deleted_file_stays(goldens, path):
    goldens.git("rm", "out/a.golden")
    goldens.write(".git/info/exclude", "out\n")
    goldens.write(path, "work")
    assert "move it away" in goldens.cli("review", stdin="r\n").stderr
    assert goldens.read(path) == "work"


def test_a_file_that_changed_since_it_was_shown_stays(goldens):
    goldens.write("out/a.golden", "2\n")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen((*GOLDEN_HOOKS, "review"), cwd=goldens.path, **pipes) as review:
        assert review.stdout.readline().startswith(b"[1/1]")
        goldens.write("out/a.golden", "3\n")
        assert b"changed since it was shown" in review.communicate(b"r\n")[1]
    assert goldens.read("out/a.golden") == "3\n"


def test_what_a_restore_overwrites_is_kept(goldens):
    goldens.write("out/a.golden", "staged\n")
    goldens.git("add", "--all")
    goldens.write("out/a.golden", "work-tree\n")
    said = goldens.cli("review", stdin="r\n").stdout
    (folder,) = (goldens / ".git/golden-hooks-restored").iterdir()
    assert folder.name in said and goldens.git("status", "--short") == ""
    for side in ("staged", "work-tree"):
        assert (folder / side / "out/a.golden").read_text() == f"{side}\n"


def test_the_other_files_of_a_baseline_are_named_before_the_question(goldens):
    goldens.write_baseline("b", "1\n")
    goldens.commit()
    goldens.write_baseline("b", "2\n")
    goldens.write(".golden/b/notes.txt", "work")
    assert ".golden/b/notes.txt" in goldens.cli("review", stdin="s\n").stdout
