"""approve --edit."""

import json

import pytest

from golden_hooks.git.change import range_change
from golden_hooks.git.repository import Repository
from golden_hooks.guard.approve.bound import fits, is_within
from golden_hooks.guard.judge import Judge
from golden_hooks.guard.scope import Guard
from golden_hooks.options import Options
from tests.guard.project import CONFIG, Project

SNAP = "__snapshots__/a.test.js.snap"
BUMP = ("approve", "--edit", "1.0", "1.1", "--reason", "bump lib to 1.1")


def jest(**values):
    return "".join(f"exports[`{name} 1`] = `{value}`;\n\n" for name, value in values.items())


@pytest.fixture
def project(tmp_path):
    project = Project.create(tmp_path / "project")
    project.write_baseline("report", "lib 1.0\n")
    files = {SNAP: jest(a="lib 1.0", b="lib 1.0, total 2"), "a.golden": "lib@1.0\n"}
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
    project.write("a.golden", "lib@1.1\n")
    project.write_baseline("report", "lib 1.1\n")
    assert f"NOT APPROVED {SNAP} 'b 1'" in project.cli(*BUMP).stdout
    assert not project.refused()
    findings = project.judge().findings
    assert [(it.path, it.entry) for it in findings if it.severity == "error"] == [(SNAP, "b 1")]
    assert len(findings) == 4
    (marker,) = project.markers()
    assert json.loads(marker.read_bytes())["bound"] == [["1.0", "1.1"]]


def test_a_bare_number_in_unlike_places_is_refused_and_the_advice_works(project):
    project.commit(files={"b.golden": "Shop\nunit price 1.0\n"})
    project.write(SNAP, jest(a="lib 1.1", b="lib 1.1, total 2"))
    project.write("b.golden", "Shop\nunit price 1.1\n")
    said = project.refuses(*BUMP, "--if-any")
    assert f"'lib 1.0' ({SNAP}:1 'a 1' and 1 like it), 'unit price 1.0' (b.golden:2)" in said
    assert "--edit 'lib 1.0' 'lib 1.1', or approve by the ids" in said
    assert project.markers() == []
    narrower = project.cli("approve", "--edit", "lib 1.0", "lib 1.1", "--reason", "bump")
    assert "NOT APPROVED b.golden" in narrower.stdout


def test_a_bot_approves_no_bare_number_since_it_may_be_a_price(project):
    project.commit(files={"b.golden": "price 1.0\n"})
    project.write("b.golden", "price 1.1\n")
    assert "may be no version: 'price 1.0' (b.golden:1)" in project.refuses(*BUMP, "--if-any")
    assert project.markers() == []


def test_which_places_of_a_number_are_alike(project):
    # `@` is replaced. A `1.0` stays.
    alike = [
        'lib @, "Lib": "@", lib==@',
        "lib @ costs 1.0",
        "price 1.0, lib @ and 1.0 more, lib @",
        "<b>lib</b> <i>@</i>, lib:\n  @",
        "@",
    ]
    unlike = [
        "lib @\nprice @",
        "lib,@,@",
        "@\n@",
        "<td>lib</td><td>@</td><td>price</td><td>@</td>",
        '<a version="@" opacity="@">',
        "版本@ 价格@",
    ]
    files = {f"{number}.golden": text for number, text in enumerate([*alike, *unlike])}

    def fitting(old, new):
        project.commit(files={path: text.replace("@", old) for path, text in files.items()})
        project.commit(files={path: text.replace("@", new) for path, text in files.items()})
        with Repository.discover(project.path) as repo:
            change = range_change(repo, "HEAD^")
            rewrites = Judge(change, Guard(change), Options()).unapproved(change).rewrites
            return [files[one.address.path] for one in rewrites if fits(one, [(old, new)])]

    for old, new in (("1.0", "1.1"), ("$1,000.50", "$2"), ("-1e-3", "0")):
        assert sorted(fitting(old, new)) == sorted(alike)
    assert len(fitting("1.2.3", "1.2.4")) == len(files)


def test_a_bound_never_approves_a_changed_command_or_a_deletion(project):
    project.write_baseline("report", "lib 1.1\n", "echo 1.1")
    project.remove("a.golden")
    assert "more than those edits" in project.cli(*BUMP, code=2).stderr
    assert project.cli(*BUMP, "--if-any").stdout.count("NOT APPROVED") == 3
    assert project.markers() == []


def test_an_edit_that_matches_nothing_names_a_near_one(project):
    assert "Nothing to approve" in project.cli(*BUMP, "--if-any").stdout
    project.write("a.golden", "lib@1.0.7\n")
    typo = ("approve", "--edit", "1.0", "1.0.1", "--reason", "bump")
    assert "did you mean '1.0.7'" in project.refuses(*typo)
    assert "replaces nothing" in project.refuses("approve", "--edit", "", "x", "--reason", "bump")


@pytest.mark.parametrize(
    ("old", "new"), [("-x", "-y"), ("--old", "--new"), ("--all", "--help"), ("--", "--edit")]
)
def test_the_values_may_start_with_a_dash(project, old, new):
    project.commit(files={"b.golden": f"run {old} now\n"})
    project.write("b.golden", f"run {new} now\n")
    project.write("a.golden", "v2\n")
    said = project.cli("approve", "--edit", old, new, "--reason", "a flag was renamed").stdout
    assert "\nAPPROVED b.golden" in said and "NOT APPROVED a.golden" in said
    assert json.loads(project.markers()[0].read_bytes())["bound"] == [[old, new]]


def test_a_forgotten_value_is_named(project):
    assert "both OLD and NEW" in project.refuses("approve", "--edit", "1.0", "--reason", "bump")
    assert "expected 2 arguments" in project.refuses("approve", "--reason", "bump", "--edit", "1")


def test_if_any_accepts_an_unchanged_name_but_no_unknown_one(project):
    assert "Nothing to approve" in project.cli(*BUMP, "--if-any", "report", ":/a.golden").stdout
    assert "'nope'" in project.refuses(*BUMP, "--if-any", "nope")
