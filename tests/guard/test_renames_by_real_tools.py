"""A developer renames a test or moves its file, and lets the real tool record the snapshots again.

Most tools write the value under the new name, and leave the old snapshot behind.
"""

import sys
from typing import NamedTuple

import pytest

from tests.guard.project import Project
from tests.guard.snapshot_tools import CRATE, IGNORED, TOOLS, UNSET, needs, remove_bytecode
from tests.histories import product


class Tool(NamedTuple):
    files: dict[str, str]
    """A project whose code computes 119, with the tests `total` and `currency` in one file."""
    code: str
    tests: str
    moved: str
    """Where the file of tests moves to."""
    update: tuple
    """The command that records every snapshot."""
    env: tuple = ()
    exit_code: int = 0


NODE = TOOLS / "node_modules"
JEST_TESTS = """\
const { price } = require(`${process.cwd()}/shop.js`);

describe("cart", () => {
  it("adds the total", () => {
    expect(price()).toMatchSnapshot();
  });
  it("names the currency", () => {
    expect("EUR").toMatchSnapshot();
  });
});
"""
JAVASCRIPT = {"package.json": "{}\n", "shop.js": "exports.price = () => 119;\n"}
JEST = Tool(
    {**JAVASCRIPT, "cart.test.js": JEST_TESTS},
    *("shop.js", "cart.test.js", "test/basket.test.js"),
    (NODE / ".bin/jest", "-u", "--runInBand", "--no-watchman", "--cacheDirectory=node_modules"),
)
VITEST = JEST._replace(update=(NODE / ".bin/vitest", "run", "-u", "--globals", "--pool=threads"))

PLAYWRIGHT_TESTS = """\
const { test, expect } = require("@playwright/test");
const { price } = require(`${process.cwd()}/shop.js`);

test.describe("cart", () => {
  test("adds the total", () => {
    expect(`${price()}`).toMatchSnapshot();
  });
  test("names the currency", () => {
    expect("EUR").toMatchSnapshot();
  });
});
"""
PLAYWRIGHT = Tool(
    {**JAVASCRIPT, "cart.spec.js": PLAYWRIGHT_TESTS},
    *("shop.js", "cart.spec.js", "e2e/basket.spec.js"),
    (NODE / ".bin/playwright", "test", "--update-snapshots", "--output=target"),
    (("NODE_PATH", NODE),),
)

PYTEST = (sys.executable, "-m", "pytest")
PYTEST_ENV = (
    ("PYTHONPATH", TOOLS / "pytest-files"),
    ("PYTEST_DISABLE_PLUGIN_AUTOLOAD", 1),
)
PYTHON = {"shop.py": "def price():\n    return 119\n"}
SYRUPY_TESTS = """\
from shop import price

def test_total(snapshot):
    assert price() == snapshot

def test_currency(snapshot):
    assert "EUR" == snapshot
"""
SYRUPY = Tool(
    {**PYTHON, "test_cart.py": SYRUPY_TESTS},
    *("shop.py", "test_cart.py", "tests/test_basket.py"),
    (*PYTEST, "-p", "syrupy", "--snapshot-update"),
    PYTEST_ENV,
)

APPROVAL_TESTS = """\
from approvaltests import Options, verify
from approvaltests.reporters.reporter_that_automatically_approves import (
    ReporterThatAutomaticallyApproves,
)
from shop import price

APPROVING = Options().with_reporter(ReporterThatAutomaticallyApproves())

def test_total():
    verify(price(), options=APPROVING)

def test_currency():
    verify("EUR", options=APPROVING)
"""
APPROVALTESTS = SYRUPY._replace(
    files={**PYTHON, "test_cart.py": APPROVAL_TESTS},
    update=PYTEST,
    exit_code=1,  # A test fails in the run that approves it.
)

INSTA_TESTS = """\
#[test]
fn total() {
    insta::assert_debug_snapshot!(a::price());
}

#[test]
fn currency() {
    insta::assert_snapshot!("EUR");
}
"""
INSTA = Tool(
    {**CRATE, "src/lib.rs": "pub fn price() -> u32 {\n    119\n}\n", "tests/cart.rs": INSTA_TESTS},
    *("src/lib.rs", "tests/cart.rs", "tests/basket.rs"),
    ("cargo", "test", "--offline", "--test", "*"),
    (("INSTA_UPDATE", "always"), ("INSTA_FORCE_PASS", 1)),
)

GO_HELPER = """\
package golden

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

var update = flag.Bool("update", false, "record the golden files")

func Check(t *testing.T, value any) {
	path, got := filepath.Join("testdata", t.Name()+".golden"), fmt.Sprintln(value)
	if *update {
		os.MkdirAll(filepath.Dir(path), 0o755)
		os.WriteFile(path, []byte(got), 0o644)
	}
	if want, _ := os.ReadFile(path); string(want) != got {
		t.Errorf("got %q, want %q", got, want)
	}
}
"""
GO_TESTS = """\
package cart_test

import (
	"shop"
	"shop/golden"
	"testing"
)

func TestCart(t *testing.T) {
	t.Run("adds the total", func(t *testing.T) { golden.Check(t, shop.Price()) })
	t.Run("names the currency", func(t *testing.T) { golden.Check(t, "EUR") })
}
"""
GO = Tool(
    {
        "go.mod": "module shop\n\ngo 1.18\n",
        "shop.go": "package shop\n\nfunc Price() int { return 119 }\n",
        "golden/golden.go": GO_HELPER,
        "cart/cart_test.go": GO_TESTS,
    },
    *("shop.go", "cart/cart_test.go", "basket/basket_test.go"),
    ("go", "test", "-vet=off", "./...", "-update"),
)


def _case(name, tool, installed):
    return pytest.param(tool, id=name, marks=installed)


@pytest.fixture(
    scope="module",
    params=[
        _case("jest", JEST, needs("node_modules/.bin/jest", program="node")),
        _case("vitest", VITEST, needs("node_modules/.bin/vitest", program="node")),
        _case("playwright", PLAYWRIGHT, needs("node_modules/.bin/playwright", program="node")),
        _case("syrupy", SYRUPY, needs("pytest-files/syrupy")),
        _case("approvaltests", APPROVALTESTS, needs("pytest-files/approvaltests")),
        _case("insta", INSTA, needs("crates", program="cargo")),
        _case("go", GO, needs(program="go")),
    ],
)
def tool(request):
    return request.param


@pytest.fixture(scope="module")
def recorded(tool, tmp_path_factory):
    """Main holds the first snapshots and the hook. The tests share it, so a build is reused."""
    project = Project.create(tmp_path_factory.mktemp("project"))
    project.commit("Add the tests", {".gitignore": IGNORED, **tool.files})
    update(project, tool)
    project.commit("Record the snapshots")
    project.cli("init")
    project.commit("Guard them")
    return project


@pytest.fixture
def project(recorded):
    recorded.git("checkout", "--quiet", "--force", "-B", "work", "main")
    recorded.git("clean", "--quiet", "--force", "-d")
    return recorded


def update(project, tool):
    remove_bytecode(project)
    project.run(*tool.update, env=UNSET | dict(tool.env), code=tool.exit_code)
    project.git("add", "--all")


def rename_the_test(project, tool):
    project.write(tool.tests, project.read(tool.tests).replace("total", "sum"))


def move_the_file(project, tool):
    project.write(tool.moved, project.read(tool.tests))
    project.remove(tool.tests)


RENAMES = pytest.mark.parametrize("rename", [rename_the_test, move_the_file])


def verify(project):
    return product.run(project, "verify", "--base", "main")


@RENAMES
def test_a_rename_that_keeps_the_value_is_free(tool, project, rename):
    rename(project, tool)
    update(project, tool)
    changed = project.git("diff", "--staged", "--name-only").splitlines()
    assert set(changed) - {tool.tests, tool.moved}, "the tool wrote no snapshot"
    project.commit("Rename")
    code, printed = verify(project)
    assert code == 0, printed


@RENAMES
def test_a_rename_that_hides_a_bug_is_refused_until_it_is_approved(tool, project, rename):
    rename(project, tool)
    project.write(tool.code, project.read(tool.code).replace("119", "666"))
    update(project, tool)
    by_hook = project.run("git", "commit", "--message", "Rename", code=1).output
    project.git("commit", "--no-verify", "--message", "Rename")
    unapproved = project.git("rev-parse", "HEAD")
    code, by_ci = verify(project)
    assert code == 1, by_ci
    (refusal,) = product.errors(project.judge(base="main").findings)
    assert [side.strip() for side in product.sides(refusal)] == ["119", "666"]

    for printed, start in ((by_ci, unapproved), (by_hook, "main")):
        assert "-119" in printed and "+666" in printed
        project.git("reset", "--quiet", "--hard", unapproved)
        project.git("reset", "--quiet", "--soft", start)
        code, said = product.run(project, *product.printed_command(printed, "intended"))
        assert code == 0, said
        project.commit("Approve")
        code, said = verify(project)
        assert code == 0, said
