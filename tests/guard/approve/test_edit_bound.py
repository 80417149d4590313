"""approve --edit."""

import json

import pytest

from golden_hooks.guard.approve.bound import is_within
from tests.guard.project import CONFIG, Project

SNAP = "__snapshots__/a.test.js.snap"
BUMP = ("approve", "--edit", "1.0", "1.1", "--reason", "bump lib to 1.1")


def jest(**values):
    return "".join(f"exports[`{name} 1`] = `{value}`;\n\n" for name, value in values.items())


@pytest.fixture
def project(tmp_path):
    project = Project.create(tmp_path / "project")
    project.write_baseline("report", "lib 1.0\n")
    files = {SNAP: jest(a="lib 1.0", b="lib 1.0, total 2"), "a.golden": "v1.0\n"}
    project.commit(files={CONFIG: '[guard]\npresets = ["jest", "go"]\n', **files})
    return project


@pytest.mark.parametrize(
    ("old", "new", "within"),
    [
        ("lib 1.0, v1.0.", "lib 1.1, v1.1.", True),
        ("lib 1.0 costs 1.0", "lib 1.1 costs 1.0", True),
        ("a cat 1.0", "a tiger 1.1", True),
        ("lib 1.0 total 2", "lib 1.1 total 666", False),
        ("lib 1.0", "lib 1.1\n", False),
        ("lib 1.0", "lib 1.10", False),
        ("11.05", "11.15", False),
        ("2.1.0", "2.1.1", False),
        ("concat", "contiger", False),
        ("1.1", "1.0", False),
    ],
)
def test_only_whole_occurrences_are_replaced(old, new, within):
    assert is_within(old, new, [("1.0", "1.1"), ("cat", "tiger")]) == within


def test_an_expectation_with_another_change_is_listed_and_stays_refused(project):
    project.write(SNAP, jest(a="lib 1.1", b="lib 1.1, total 666"))
    project.write("a.golden", "v1.1\n")
    project.write_baseline("report", "lib 1.1\n")
    assert f"NOT APPROVED {SNAP} 'b 1'" in project.cli(*BUMP).stdout
    findings = project.judge(staged=True).findings
    assert [(it.path, it.entry) for it in findings if it.severity == "error"] == [(SNAP, "b 1")]
    assert len(findings) == 4
    (marker,) = project.markers()
    assert json.loads(marker.read_bytes())["bound"] == [["1.0", "1.1"]]


def test_a_bound_never_approves_a_changed_command_or_a_deletion(project):
    project.write_baseline("report", "lib 1.1\n", "echo 1.1")
    project.remove("a.golden")
    assert "more than those edits" in project.cli(*BUMP, code=2).stderr
    assert project.cli(*BUMP, "--if-any").stdout.count("NOT APPROVED") == 3
    assert project.markers() == []


def test_an_edit_that_matches_nothing_names_a_near_one(project):
    assert "Nothing to approve" in project.cli(*BUMP, "--if-any").stdout
    project.write("a.golden", "v1.0.7\n")
    typo = ("approve", "--edit", "v1.0", "v1.0.1", "--reason", "bump")
    assert "did you mean 'v1.0.7'" in project.refuses(*typo)
    assert "replaces nothing" in project.refuses("approve", "--edit", "", "x", "--reason", "bump")


@pytest.mark.parametrize(
    ("old", "new"), [("-x", "-y"), ("--old", "--new"), ("--all", "--help"), ("--", "--edit")]
)
def test_the_values_may_start_with_a_dash(project, old, new):
    project.commit(files={"b.golden": f"run {old} now\n"})
    project.write("b.golden", f"run {new} now\n")
    project.write("a.golden", "v2\n")
    said = project.cli("approve", "--edit", old, new, "--reason", "a flag was renamed").stdout
    assert said.startswith("APPROVED b.golden") and "NOT APPROVED a.golden" in said
    assert json.loads(project.markers()[0].read_bytes())["bound"] == [[old, new]]


def test_a_forgotten_value_is_named(project):
    assert "both OLD and NEW" in project.refuses("approve", "--edit", "1.0", "--reason", "bump")
    assert "expected 2 arguments" in project.refuses("approve", "--reason", "bump", "--edit", "1")


def test_if_any_accepts_an_unchanged_name_but_no_unknown_one(project):
    assert "Nothing to approve" in project.cli(*BUMP, "--if-any", "report", ":/a.golden").stdout
    assert "'nope'" in project.refuses(*BUMP, "--if-any", "nope")
