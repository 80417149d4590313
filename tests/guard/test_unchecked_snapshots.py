"""The warning for a snapshot that stays when its test stops running."""

import pytest

from golden_hooks.expectations.inline.stopped_tests import may_stop_tests
from tests.guard.project import CONFIG, Project

JS = """\
describe("math", () => {
  it("adds", () => { expect(a).toMatchSnapshot(); expect(b).toMatchSnapshot("hint"); });
  it("adds twice", () => { expect(a).toMatchSnapshot(); });
  it.each([1])("counts %i", () => { expect(a).toMatchSnapshot(); });
  it("inline", () => { expect(a).toMatchInlineSnapshot(`1`); });
});
"""
RUST = """\
#[test]
fn test_stored() { assert_snapshot!(a); assert_snapshot!(b); }
#[test]
fn inline() { assert_snapshot!(a, @"1"); }
"""
PYTHON = """\
class TestA:
    @pytest.mark.parametrize("a", [1])
    def test_stored(self, a, snapshot):
        assert a == snapshot

def test_inline():
    assert a == snapshot(1)
"""
GO = """\
func TestStored(t *testing.T) {
	snaps.MatchSnapshot(t, a)
}
func TestInline(t *testing.T) {
	autogold.Expect(1).Equal(t, a)
}
"""
JEST, AMBR, SNAPS = (f"__snapshots__/{it}" for it in ("a.js.snap", "test_a.ambr", "a_test.snap"))
INSTA = ["snapshots/crate__a__stored-2.snap", "snapshots/crate__a__stored.snap"]
ENTRIES = ("math adds 1", "math adds: hint 1", "math adds twice 1", "math counts 1 1")
FILES = {
    CONFIG: '[guard]\ninline = true\npaths = ["*.snap", "*.ambr"]\n',
    "a.js": JS,
    JEST: "".join(f"exports[`{name}`] = `1`;\n" for name in ENTRIES),
    "a.rs": RUST,
    **dict.fromkeys(INSTA, "---\nsource: a.rs\n---\n1\n"),
    "snapshots/crate__b__stored.snap": "---\nsource: b.rs\n---\n1\n",
    "test_a.py": PYTHON,
    AMBR: "# serializer version: 1\n# name: TestA.test_stored[1]\n  1\n# ---\n",
    "a_test.go": GO,
    SNAPS: "\n[TestStored/sub - 1]\n1\n---\n",
}


@pytest.fixture
def project(tmp_path):
    project = Project.create(tmp_path)
    project.commit("start", FILES)
    return project


def warnings(project, path, old, new):
    assert old in FILES[path]
    project.write(path, FILES[path].replace(old, new))
    project.git("add", "--all")
    found = project.judge(staged=True).findings
    return [finding for finding in found if finding.rule == "unchecked-snapshot"]


@pytest.mark.parametrize(
    ("path", "old", "new", "warned"),
    [
        ("a.js", '"adds"', '"sums"', [JEST]),
        ("a.js", 'it("adds",', 'xit("adds",', [JEST]),
        ("a.js", '  it("adds",', '  // it("adds",', [JEST]),
        ("a.js", '"inline",', '"inline", {skip: true},', ["a.js"]),
        ("a.js", "describe(", "describe.skip(", ["a.js", JEST, JEST]),
        ("a.rs", "test_stored", "test_kept", INSTA),
        ("a.rs", "fn inline", '#[ignore = "slow"]\nfn inline', ["a.rs"]),
        ("a.rs", "#[test]\nfn inline", "fn inline", ["a.rs"]),
        ("test_a.py", "test_stored", "test_kept", [AMBR]),
        ("test_a.py", "class", "@pytest.mark.skip(reason='slow')\nclass", [AMBR]),
        ("test_a.py", "def test_inline", "def _test_inline", ["test_a.py"]),
        ("test_a.py", "def test_inline", "@pytest.mark.xfail\ndef test_inline", ["test_a.py"]),
        ("a_test.go", "TestStored", "TestKept", [SNAPS]),
        ("a_test.go", "\tautogold", "\tt.Skip()\n\tautogold", ["a_test.go"]),
        ("a.rs", "fn inline", "#[should_panic]\nfn inline", ["a.rs"]),
        ("test_a.py", "class", "pytestmark = [slow, pytest.mark.skip]\nclass", ["test_a.py", AMBR]),
        ("test_a.py", "class", "pytest.skip(allow_module_level=True)\nclass", ["test_a.py", AMBR]),
        ("test_a.py", "TestA:", "TestA:\n    pytestmark = pytest.mark.skip('slow')", [AMBR]),
        ("a_test.go", "func TestS", "//go:build ignore\n\nfunc TestS", ["a_test.go", SNAPS]),
        ("test_a.py", "(1)\n", "(1)\n\ndef test_inline(): ...\n", ["test_a.py"]),
        ("test_a.py", "def test_inline", "class TestA: ...\ndef test_inline", [AMBR]),
        (
            "a.js",
            'twice", () => { expect(a).toMatchSnapshot',
            'twice", () => { expect(a).toBe',
            [JEST],
        ),
        ("a.rs", "assert_snapshot!(a); assert_snapshot!(b);", "assert!(a);", INSTA),
        ("test_a.py", "assert a == snapshot\n", "assert a\n", [AMBR]),
        ("a_test.go", "snaps.MatchSnapshot(t, a)", "t.Log(a)", [SNAPS]),
        # Git alone cannot tell, or the test still runs.
        ("a.js", '"adds"', "title", []),
        ("a.js", 'twice", () => { expect(a).toMatchSnapshot', 'twice", () => { check', []),
        ("a.js", "toMatchSnapshot(); });\n  it.each", "toMatchHtmlSnapshot(); });\n  it.each", []),
        ("test_a.py", "(1)\n", "(1)\nif old:\n    def test_inline(): ...\n", []),
        ("test_a.py", "(1)\n", "(1)\nclass TestB:\n    def test_inline(): ...\n", []),
        ("test_a.py", "class", "pytestmark = pytest.mark.skipif(old)\nclass", []),
        ("a_test.go", "func TestS", "//go:build linux\n\nfunc TestS", []),
        ("a.js", 'it("adds"', 'it.each(words)("%s"', []),
        ("a.js", 'it("adds"', 'ourOwn("adds"', []),
        ("a.js", "counts %i", "counts %d", []),
        ("a.js", 'it("inline"', 'it.skipIf(windows)("inline"', []),
        ("a.js", '"inline"', '"renamed"', []),
        ("a.js", 'it("adds",', 'it("sums" ?!,', []),
        ("a.rs", "test_stored", "stored", []),
        ("a.rs", "test_stored() { assert_snapshot!(", 'b() { assert_snapshot!("stored", ', []),
        ("a.rs", "fn inline", "#[cfg_attr(windows, ignore)]\nfn inline", []),
        ("a.rs", "fn inline()", "fn inline() { helper() }\nfn helper()", []),
        ("a.rs", "#[test]", "#[our_runner]", []),
        ("test_a.py", "class TestA:", "class TestA(Base): ...\nclass Base:", []),
        ("test_a.py", "def test_inline", "@pytest.mark.skipif(old)\ndef test_inline", []),
        ("test_a.py", "def test_inline", "@pytest.mark.xfail(old)\ndef test_inline", []),
        ("a_test.go", "\tautogold", "\tif short {\n\t\tt.Skip()\n\t}\n\tautogold", []),
    ],
)
def test_which_files_are_warned_of(project, path, old, new, warned):
    assert [finding.path for finding in warnings(project, path, old, new)] == warned


def test_the_warning_names_the_test_and_counts_its_snapshots(project):
    (finding,) = warnings(project, "a.js", '"adds"', '"sums"')
    assert (finding.severity, finding.line, finding.message) == (
        "warning",
        1,
        "nothing checks 2 snapshots of 'math > adds', which was deleted or renamed",
    )


def test_a_deleted_test_file(project):
    project.remove("a.js")
    assert [it.path for it in warnings(project, "a.rs", "a", "a")] == [JEST] * 3


def test_entries_that_follow_their_test_draw_none(project):
    project.write(JEST, FILES[JEST].replace("adds twice", "doubles"))
    assert warnings(project, "a.js", "adds twice", "doubles") == []


def test_a_test_that_moved_to_an_imported_file_draws_none(project):
    line = JS.splitlines()[1]
    project.write("shared.js", f"export function cases() {{ {line} }}")
    assert warnings(project, "a.js", line, "require('./shared').cases();") == []


@pytest.mark.parametrize(
    ("path", "old", "new", "warned"),
    [
        ("a.js", "math", "math", []),
        (
            "a.js",
            'twice", () => { expect(a).toMatchSnapshot',
            'twice", () => { expect(a).toBe',
            [JEST],
        ),
        ("a.js", 'twice", () => { expect(a).toMatchSnapshot', 'twice", () => { check', []),
        (
            "a.js",
            'twice", () => { expect(a).toMatchSnapshot',
            'twice", () => { expect(a).toFit',
            [],
        ),
        ("a.rs", "assert_snapshot!(a); assert_snapshot!(b);", "assert!(a);", INSTA),
        ("a.rs", "assert_snapshot!(a); assert_snapshot!(b);", "check!(a);", []),
    ],
)
def test_doctor_finds_a_dropped_assertion(project, path, old, new, warned):
    project.commit(files={path: FILES[path].replace(old, new)})
    found = project.cli("doctor", "--format", "json", code=None).findings("unchecked-snapshot")
    assert [finding["path"] for finding in found] == warned


@pytest.mark.parametrize(
    ("old", "new", "is_warned"),
    [
        ("F(1)", "F(2)", False),
        ("[Fact]", '[Fact(Skip = "slow")]', True),
        ("One()", "Two()", True),
        ("await Verify", "// await Verify", True),
    ],
)
def test_a_language_without_a_parser_is_warned_of_too(project, old, new, is_warned):
    source = "class ATests {\n  [Fact]\n  async Task One() {\n    await Verify(F(1));\n  }\n}\n"
    stored = "t/ATests.One.verified.txt"
    project.commit(files={"t/ATests.cs": source, stored: "1\n"})
    project.write("t/ATests.cs", source.replace(old, new))
    found = project.cli("verify", "--format", "json").findings("unchecked-snapshot")
    assert [finding["path"] for finding in found] == [stored] * is_warned


@pytest.mark.parametrize(
    ("old", "new", "may_stop"),
    [
        ("run(1);", "run(2);", False),
        ("it('b', f);", "xit('b', f);", True),
        ("it('a', f);", "", True),
        ("it\n\n('b', f);", "it\n\n('c', f);", True),
        ("it(\n\n'b', f);", "it(\n\n'c', f);", True),
    ],
)
def test_an_edit_between_unchanged_paragraphs(old, new, may_stop):
    sides = (f"it('a', f);\n\n{middle}\n\nit('a', f);\n".encode() for middle in (old, new))
    assert may_stop_tests("a.js", *sides) == may_stop
