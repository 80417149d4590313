"""A reason is asked for, is no placeholder, and can be bettered until it is committed."""

import json
import os
import subprocess

import pytest

from tests.guard.project import Project, sealed
from tests.support import GOLDEN_HOOKS


@pytest.fixture
def project(tmp_path):
    project = Project.guarded(tmp_path / "project")
    project.edit("a.golden", 3)
    return project


def reasons(project):
    return {finding.path: finding.reason for finding in project.judge(staged=True).findings}


def test_a_terminal_asks_until_it_gets_a_reason(project):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    os.write(ours, b"\nWHY IT CHANGED\nVAT rises\n")
    subprocess.run([*GOLDEN_HOOKS, "approve", "--all"], cwd=project.path, stdin=theirs, check=True)
    os.close(ours)
    os.close(theirs)
    assert reasons(project) == {"a.golden": "VAT rises"}


def test_approving_again_before_the_commit_changes_that_reason_alone(project):
    project.edit("b.golden", 3)
    project.approve(reason="first")
    project.approve("a.golden", reason="better")
    assert reasons(project) == {"a.golden": "better", "b.golden": "first"}
    project.approve(reason="best")
    assert set(reasons(project).values()) == {"best"}
    assert len(project.markers()) == 1
    assert project.git("diff", "--name-only") == ""


def test_a_stored_placeholder_approves_with_a_warning(project):
    project.approve()
    (marker,) = project.markers()
    project.write(*sealed(json.loads(marker.read_bytes()) | {"reason": "WHY IT CHANGED"}))
    marker.unlink()
    project.git("add", "--all")
    assert project.rules() == ["placeholder-reason", "marked-update"]


def test_only_the_conflict_markers_that_git_has_just_written_are_refused(project):
    project.conflict()
    project.git("add", "--all")
    assert project.rules() == ["conflicted-snapshot"]
    assert "conflict markers" in project.refuses("approve", "--all", "--reason", "merged")
    conflicted = project.read("a.golden")
    project.git("merge", "--abort")
    project.write("a.golden", conflicted)
    project.approve()
    assert project.rules() == ["marked-update"]


@pytest.mark.parametrize("named", ["a.golden", "z.golden"])
def test_a_rename_is_approved_whole_whichever_file_is_named(project, named):
    (project / "a.golden").rename(project / "z.golden")
    project.approve(named, reason="renamed")
    assert reasons(project) == {"z.golden": "renamed"}


@pytest.mark.parametrize("secret", ["correct-horse-battery-77", "ghp_" + "horse7Q2x" * 4])
@pytest.mark.parametrize("command", [("approve", "a.golden"), ("check", "report", "--update")])
def test_a_known_secret_reaches_neither_the_marker_nor_its_name(tmp_path, secret, command):
    project = Project.guarded(tmp_path / "other")
    project.cli("freeze", "report", "--file", "code.txt")
    project.commit()
    project.write("code.txt", "v2\n")
    project.edit("a.golden", 3)
    env = {} if secret.startswith("ghp_") else {"DB_PASSWORD": secret}
    printed = project.cli(*command, "--reason", f"{secret} is the new key", env=env).output
    (marker,) = project.markers()
    assert "horse" not in printed + marker.name + marker.read_text()
    assert "is the new key" in project.reasons()[0]
