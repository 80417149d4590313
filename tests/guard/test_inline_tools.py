"""The real tools rewrite real tests. `.ci/snapshot-tools` installs them."""

import sys

import pytest

from golden_hooks.expectations.inline.table import inline_expectations
from golden_hooks.expectations.table import stored_expectations
from tests.guard.project import CONFIG, Project
from tests.guard.snapshot_tools import CRATE, IGNORED, TOOLS, UNSET, needs, remove_bytecode

PYTHON = {"PYTHONPATH": TOOLS / "python", **UNSET}


@pytest.fixture
def project(tmp_path):
    project = Project.create(tmp_path)
    config = '[guard]\nexclude = ["*.snap"]\n'
    project.commit("start", {CONFIG: config, ".gitignore": IGNORED})
    return project


def refused(project):
    project.git("add", "--all")
    return [it.entry for it in project.judge(staged=True).findings if it.severity == "error"]


def values(project, path, reader=inline_expectations):
    return [it.value for it in reader(path, (project / path).read_bytes())]


def rewrite_and_approve(project, path, update, expected):
    """The tool records a change of `old` to `new`, which needs a marker."""
    project.commit("recorded")
    project.write(path, project.read(path).replace("old", "new", 1))
    assert refused(project) == []
    update()
    assert refused(project) == expected
    project.approve(path)
    assert refused(project) == []
    project.commit("approved")


VITEST = """\
const word = "old";
describe("text", () => {
  it("inline", () => {
    expect({ word, odd: "`${a}` \\\\ é\\n\\n  b" }).toMatchInlineSnapshot();
    expect(() => { throw Error("no") }).toThrowErrorMatchingInlineSnapshot();
  });
  it("stored", () => { expect({ word, odd: "`${a}` \\\\ é\\n\\n  b" }).toMatchSnapshot(); });
});
"""


@needs("node_modules/.bin/vitest", "node_modules/.bin/prettier", program="node")
def test_vitest_and_prettier(project):
    path, programs = "a.test.js", TOOLS / "node_modules/.bin"

    def update():
        project.run(programs / "vitest", "run", "--globals", "--update", "--no-cache")

    project.commit("tests", {path: VITEST})
    update()
    assert refused(project) == []
    stored = values(project, f"__snapshots__/{path}.snap", stored_expectations)
    assert values(project, path) == [*stored, b"[Error: no]"]
    rewrite_and_approve(project, path, update, ["text > inline 1"])
    project.run(programs / "prettier", "--write", "--use-tabs", "--print-width=30", path)
    assert project.git("diff", "--stat")
    assert refused(project) == []


PYTEST = """\
from expecttest import assert_expected_inline
from inline_snapshot import snapshot

WORD = "old"

def test_data():
    assert {"word": WORD, "rest": [1.5, None, ("it's",), "two\\nlines"]} == snapshot()
    assert 5 <= snapshot()

def test_text():
    assert_expected_inline(f"{WORD}\\n\\\\b\\n", '''old\\n\\\\b\\n''')
"""


@needs("python/inline_snapshot", "python/expecttest", "python/black")
def test_inline_snapshot_expecttest_and_black(project):
    path = "test_a.py"

    def run(*command, **env):
        remove_bytecode(project)
        project.run(sys.executable, "-m", *command, path, env=PYTHON | env, code=None)

    def update():
        # One at a time: each rewrites the file from what it read.
        run("pytest", "--inline-snapshot=create,fix", "-k", "data")
        run("pytest", "-k", "text", EXPECTTEST_ACCEPT=1)

    project.commit("tests", {path: PYTEST})
    run("pytest", "--inline-snapshot=create")
    assert refused(project) == []
    rewrite_and_approve(project, path, update, ["test_data 1", "test_text 1"])
    assert values(project, path)[1:] == [b"5\n(snapshot: compared with <=)", b"new\n\\b\n"]
    run("black", "--line-length=30")
    assert project.git("diff", "--stat")
    assert refused(project) == []


PYTEST_VARIABLES = """\
from inline_snapshot import snapshot, snapshot_arg

WORD = "old"
WANT = ["o" "ld"]

def check(got, want=...):
    assert got == snapshot_arg(want)

def test_variable():
    assert [WORD] == snapshot(WANT)

def test_argument():
    check(WORD)
"""


@needs("python/inline_snapshot")
def test_inline_snapshot_replaces_a_variable_and_rewrites_a_helpers_argument(project):
    def update():
        command = ("pytest", "--inline-snapshot=create,fix", "test_a.py")
        remove_bytecode(project)
        project.run(sys.executable, "-m", *command, env=PYTHON, code=None)

    project.commit("tests", {"test_a.py": PYTEST_VARIABLES})
    update()
    assert refused(project) == []
    expected = ["test_variable 1", "test_argument (indirect) 1"]
    rewrite_and_approve(project, "test_a.py", update, expected)


@needs("python/prysk")
def test_prysk(project):
    def update():
        project.run(sys.executable, "-m", "prysk", "-iy", "a.t", env=PYTHON, code=1)

    project.write("a.t", "Prose.\n\n  $ A=old\n  $ echo $A; false\n  old\n  [1]\n")
    rewrite_and_approve(project, "a.t", update, ["command 2"])
    assert values(project, "a.t") == [b"", b"new\n[1]\n"]


INSTA = """\
#[test]
fn prints() {
    let text = format!("\\"{}\\"\\n\\n  \\\\ é\\n", "old");
    insta::assert_snapshot!(text, @"");
    insta::assert_snapshot!(text);
    insta::assert_debug_snapshot!(1, @"1");
}
"""


@needs("crates", "python/bin/cargo-insta", program="cargo")
def test_insta(project):
    path = "src/lib.rs"

    def update():
        env = {"INSTA_FORCE_PASS": 1, "INSTA_UPDATE": "new", "CI": None}
        project.run("cargo", "test", "--offline", env=env)
        project.run(TOOLS / "python/bin/cargo-insta", "accept", env=env)

    project.commit("tests", {path: INSTA, **CRATE})
    update()
    assert refused(project) == ["prints 1"]
    (snap,) = (project / "src/snapshots").iterdir()
    stored = values(project, f"src/snapshots/{snap.name}", stored_expectations)
    assert values(project, path) == [*stored, b"1"]
    rewrite_and_approve(project, path, update, ["prints 1"])
