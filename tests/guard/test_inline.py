"""What a change to inline snapshots needs a marker for, from the index to the pull request."""

import sys

import pytest

from tests.guard.project import CONFIG, Project

INLINE = "[guard]\ninline = true\n"
JS = """\
it("adds", () => {
  expect(sum).toMatchInlineSnapshot(`3`);
  expect(list).toMatchInlineSnapshot(`
    [
      1,
    ]
  `);
  expect(later).toMatchInlineSnapshot();
});
"""
RUST = """\
#[test]
fn prints() {
    assert_snapshot!(output, @"");
    assert_snapshot!(output, @"one");
    assert_snapshot!(output, @"two");
}
"""
PYTHON = """\
from inline_snapshot import snapshot

def test_user():
    assert user == snapshot({'id': 7, 'name': 'Ann'})
"""
VARIABLES = """\
const want = "119";
it("bills", () => {
  expect(total).toMatchInlineSnapshot(want);
  expect(total).toMatchInlineSnapshot(`5`);
  expect(total).toMatchInlineSnapshot(`6`);
});
it.each([
  [1, "true"],
  [2, "false"],
])("is odd", (n, answer) => {
  expect(odd(n)).toMatchInlineSnapshot(answer);
});
"""
ROWS = '  [1, "true"],\n  [2, "false"],\n'
EXTRACTED = "const five = '5';\n  expect(total).toMatchInlineSnapshot(five)"
FILES = {
    "b.test.js": VARIABLES,
    "a.test.js": JS,
    "a.rs": RUST,
    "test_a.py": PYTHON,
    "a_test.go": "func TestA(t *testing.T) {\n\tautogold.Expect(5).Equal(t, got)\n}\n",
    "a.t": "  $ cd sub\n  $ ls\n  file\n",
}
SUM = "  expect(sum).toMatchInlineSnapshot(`3`);\n"
ONE, TWO = RUST.splitlines(keepends=True)[3:5]

FREE = {
    "other code": ("a.test.js", "expect(sum)", "log();\n  expect(add(1, 2))"),
    "a new snapshot first": ("a.test.js", SUM, SUM.replace("sum", "n").replace("3", "4") + SUM),
    "a new snapshot among equal subjects": ("a.rs", TWO, ONE.replace("one", "new") + TWO),
    "a first argument": ("a.test.js", "Snapshot()", "Snapshot(`5`)"),
    "quotes": ("a.rs", '@"one"', '@r#"one"#'),
    "indentation": ("a.test.js", "\n  ", "\n\t\t"),
    "layout": ("test_a.py", "{'id': 7, ", '\n        {\n "id": (7),\n'),
    "a renamed test": ("a.rs", "fn prints", "fn shows"),
    "a test put in a group": ("a.test.js", JS, f"describe('math', () => {{\n{JS}}});\n"),
    "line ends": ("a.test.js", "\n", "\r\n"),
    "a transcript's command": ("a.t", "$ ls", "$ ls -1"),
    "a transcript's new command": ("a.t", "  $ ls", "  $ pwd\n  /\n  $ ls"),
    "newer syntax elsewhere": ("test_a.py", "from inline", "lazy import a\nfrom inline"),
    "a renamed variable": ("b.test.js", "want", "expected"),
    "an inlined variable": ("b.test.js", "(want)", "(`119`)"),
    "an extracted value": ("b.test.js", "expect(total).toMatchInlineSnapshot(`5`)", EXTRACTED),
    "an extracted Python value": (
        "test_a.py",
        "assert user == snapshot({'id': 7, 'name': 'Ann'})",
        "want = {'id': 7, 'name': 'Ann'}\n    assert user == snapshot(want)",
    ),
    "a table's new row": ("b.test.js", ROWS, '  [0, "false"],\n' + ROWS),
    "a table's order": ("b.test.js", ROWS, '  [2, "false"],\n  [1, "true"],\n'),
    "a table's input": ("b.test.js", "[2,", "[4,"),
    "a conditional return": ("a.test.js", SUM, "  if (windows) return;\n" + SUM),
}
NOT_FREE = {
    "a variable's value": ("b.test.js", "119", "666"),
    "another literal for a variable": ("b.test.js", "(want)", "(`666`)"),
    "a variable after jest -u": ("b.test.js", "(want)", "(want, `666`)"),
    "a table's value": ("b.test.js", '"false"', '"true"'),
    "a swap in a table": ("b.test.js", ROWS, '  [1, "false"],\n  [2, "true"],\n'),
    "a return": ("a.test.js", SUM, "  return;\n" + SUM),
    "a return in Rust": ("a.rs", TWO, "    return;\n" + TWO),
    "a return in Python": ("test_a.py", "assert ", "return\n    assert "),
    "a return in Go": ("a_test.go", "\tautogold", "\treturn\n\tautogold"),
    "a value": ("a.test.js", "`3`", "`4`"),
    "a Go value": ("a_test.go", "(5)", "(6)"),
    "a transcript's output": ("a.t", "file", "other"),
    "output of a silent command": ("a.t", "sub\n", "sub\n  [1]\n"),
    "an empty literal": ("a.rs", '@""', '@"warning"'),
    "an emptied argument": ("a.test.js", "`3`", ""),
    "an emptied Python argument": ("test_a.py", "{'id': 7, 'name': 'Ann'}", ""),
    "a swap": ("a.rs", ONE + TWO, TWO + ONE),
    "a matcher": ("test_a.py", "7", "IsInt()"),
    "a variable": ("a.test.js", "`3`", "expected"),
    "property matchers": ("a.test.js", "(`3`", "({id: expect.any(Number)}, `3`"),
    "a comment": ("a.rs", ONE, f"// {ONE}"),
    "a negation": ("a.test.js", "(sum).", "(sum).not."),
    "a bound": ("test_a.py", "==", "<="),
    "a dropped assert": ("test_a.py", "assert ", ""),
    "a weaker matcher": ("a.test.js", "toMatchInlineSnapshot(`3`)", "toBeDefined()"),
    "a rename with an edit": ("test_a.py", PYTHON, PYTHON.replace("_user", "_b").replace("7", "8")),
}


@pytest.fixture
def project(tmp_path):
    project = Project.create(tmp_path)
    project.commit("start", {CONFIG: INLINE, **FILES})
    project.branch("work")
    return project


def stage(project, path, old, new):
    assert old in project.read(path)
    project.write(path, project.read(path).replace(old, new))
    project.git("add", "--all")


@pytest.mark.parametrize("edit", FREE.values(), ids=FREE)
def test_free(project, edit):
    stage(project, *edit)
    assert set(project.rules()) <= {"renamed-snapshot"}


@pytest.mark.parametrize("edit", NOT_FREE.values(), ids=NOT_FREE)
def test_refused_until_approved(project, edit):
    stage(project, *edit)
    assert set(project.refused()) == {edit[0]}
    project.approve(edit[0])
    project.commit()
    assert project.refused("HEAD~") == []


def test_an_approval_outlives_other_edits_and_covers_no_other_value(project):
    stage(project, "a.test.js", "`3`", "`4`")
    project.approve("a.test.js")
    stage(project, "a.test.js", "expect(sum)", "log();\n  expect(total)")
    stage(project, "a.test.js", "`4`", '"4"')
    assert project.refused() == []
    stage(project, "a.test.js", '"4"', '"5"')
    assert project.refused() == ["a.test.js"]


@pytest.mark.parametrize(
    ("old", "new", "restored"),
    [("119", "666", "119"), ("(want)", "(`666`)", '("119")'), ('"false"', "`no`", '"false"')],
)
def test_review_restores_a_variables_value(project, old, new, restored):
    stage(project, "b.test.js", old, new)
    project.cli("review", stdin="r\n")
    assert project.read("b.test.js") == VARIABLES.replace(old, restored)


def test_a_test_may_move_to_another_file(project):
    project.write("b.rs", RUST)
    stage(project, "a.rs", RUST, "fn main() {}\n")
    assert project.refused() == []


def test_a_value_may_move_to_a_snapshot_file_and_back(project):
    snap = "__snapshots__/a.test.js.snap"
    entry = "// Jest Snapshot v1\n\nexports[`{}`] = `\n[\n  {},\n]\n`;\n".format
    project.commit("jest", {CONFIG: INLINE + 'paths = ["*.snap"]\n', "b.snap": "kept\n"})
    project.write(snap, entry("adds 2", 1))
    literal = JS[JS.index("toMatchInlineSnapshot(`\n") : JS.index("  expect(later)")]
    stage(project, "a.test.js", literal, "toMatchSnapshot();\n")
    assert project.refused() == []
    project.commit()
    project.remove(snap)
    stage(project, "a.test.js", project.read("a.test.js"), JS)
    assert project.refused() == []


def test_an_unreadable_file_is_never_a_pass(project):
    stage(project, "test_a.py", "7", "7 ?")
    assert project.rules() == ["unreadable-snapshot"]
    project.approve("test_a.py")
    project.git("add", "--all")
    assert project.refused() == []


def test_the_report_names_the_test_and_its_line(project):
    stage(project, "a.test.js", "1,", "2,")
    (finding,) = project.judge(staged=True).findings
    assert (finding.entry, finding.line) == ("adds 2", 5)


def test_a_commit_with_no_trigger_word_imports_no_parser(project):
    project.commit("code", {"b.py": "def test_a(): ...\n", "b.ts": "it('a', f)\n", "b.t": "1;\n"})
    for path in ("b.py", "b.ts", "b.t"):
        stage(project, path, project.read(path), "changed\n")
    command = (sys.executable, "-X", "importtime", "-m", "golden_hooks", "verify", "--staged")
    imported = project.run(*command).stderr
    assert "guard.scope" in imported
    assert "tree_sitter" not in imported
    assert "guard.verdict" not in imported
