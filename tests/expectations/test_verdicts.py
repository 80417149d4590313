"""What the rules make of the readers' expectations."""

import json

import pytest

from tests.guard.project import CONFIG, Project

SHIPPED, UNSHIPPED = "a/PublicAPI.Shipped.txt", "a/PublicAPI.Unshipped.txt"
INSTA = "---\nsource: t.rs\nexpression: {}\n---\n{}\n"
JEST = "// Jest Snapshot v1, https://{}\n\nexports[`{} 1`] = `1`;\n"
KOTLIN = "public class A {{\n{}}}\n\npublic class B {{\n{}}}\n"
CASES = {
    "insta's header": ({"a.snap": INSTA.format("x", 1)}, {"a.snap": INSTA.format("y", 1)}, False),
    "insta's body": ({"a.snap": INSTA.format("x", 1)}, {"a.snap": INSTA.format("x", 2)}, True),
    "a new test under Jest 30's header": (
        {"a.snap": JEST.format("goo.gl/fbAQLP", "a")},
        {"a.snap": JEST.format("jestjs.io/docs/snapshot-testing", "a") + "exports[`b 1`] = `2`;\n"},
        False,
    ),
    "Vitest respells a CR in a name": (
        {"a.snap": JEST.format("", "a\rb")},
        {"a.snap": JEST.format("", "a\nb")},
        False,
    ),
    "a new testthat test": (
        {"_snaps/a.md": "# a\n\n    1\n\n"},
        {"_snaps/a.md": "# b\n\n    2\n\n# a\n\n    1\n\n"},
        False,
    ),
    "shipping": (
        {SHIPPED: "#nullable enable\nA\n", UNSHIPPED: "#nullable enable\nB\nC\n"},
        {SHIPPED: "#nullable enable\nA\nB\nC\n", UNSHIPPED: "#nullable enable\n"},
        False,
    ),
    "a new symbol": ({UNSHIPPED: ""}, {UNSHIPPED: "B\n"}, False),
    "a removal": ({SHIPPED: "A\n", UNSHIPPED: ""}, {UNSHIPPED: "*REMOVED*A\n"}, True),
    "a moved member": (
        {"a.api": KOTLIN.format("\tf\n", "")},
        {"a.api": KOTLIN.format("", "\tf\n")},
        True,
    ),
    "a variant": ({"expected/a.out": "1\n"}, {"expected/a_1.out": "2\n"}, True),
    "a new test with one": ({"x": ""}, {"expected/a.out": "1\n", "expected/a_1.out": "2\n"}, False),
    "a first error": ({"tests/ui/a.rs": ""}, {"tests/ui/a.stderr": "error\n"}, True),
    "a new ui test": ({"x": ""}, {"tests/ui/a.rs": "", "tests/ui/a.stderr": "error\n"}, False),
}


@pytest.mark.parametrize(("before", "after", "refused"), CASES.values(), ids=CASES)
def test_what_needs_a_marker(tmp_path, before, after, refused):
    project = Project.create(tmp_path)
    project.commit(files={CONFIG: '[guard]\npaths = ["*"]\n', **before})
    for path, text in after.items():
        project.write(path, text)
    project.git("add", "--all")
    assert bool(project.refused()) == refused
    if refused:
        project.approve()
        assert project.refused() == []


def test_formatting_meta_json_needs_no_marker(tmp_path):
    project, path = Project.create(tmp_path), ".golden/a/meta.json"
    project.write_baseline("a", "1\n")
    project.commit()
    settings = json.loads(project.read(path))
    for change, refused in (({}, []), ({"exit_code": 3}, [path])):
        project.write(path, json.dumps(settings | change, sort_keys=True))
        project.git("add", "--all")
        assert project.refused() == refused
