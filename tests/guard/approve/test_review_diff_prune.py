"""review, diff and prune."""

import pytest

from tests.guard.project import CONFIG, GUARD, Project, numbered


@pytest.fixture
def project(tmp_path):
    return Project.guarded(tmp_path / "project")


def test_review_accepts_restores_and_skips(project):
    project.write_baseline("report", "old\n")
    project.commit()
    project.write_baseline("report", "new\n")
    project.edit("a.golden", 3)
    project.git("rm", "--quiet", "b.golden")
    output = project.cli("review", stdin="what?\na\n\nVAT rises\ns\nr\n").stdout
    assert "+new" in output
    assert "sha256" not in output
    assert "1 accepted, 1 restored, 1 left." in output
    assert project.read("b.golden") == numbered("b")
    assert project.git("status", "--short", "b.golden") == ""
    findings = project.judge().findings
    assert [f.path for f in findings if f.severity == "error"] == ["a.golden"]
    assert {f.reason for f in findings} == {None, "VAT rises"}


def test_review_restores_no_further_than_what_is_approved(project):
    project.edit("a.golden", 5)
    project.approve("a.golden")
    approved = project.read("a.golden")
    project.edit("a.golden", 25)
    project.cli("review", stdin="r\n")
    assert project.read("a.golden") == approved
    assert project.rules() == ["marked-update"]


def test_review_without_answers_changes_nothing(project):
    assert "Nothing to review" in project.cli("review").stdout
    project.edit("a.golden", 3)
    state = project.state()
    assert "1 left" in project.cli("review", stdin="a\n").stdout
    assert project.state() == state


def test_diff_prints_whole_rewrites_without_a_prompt(project):
    project.write("a.golden", numbered("other", 100))
    project.edit("b.golden", 3)
    text = project.cli("diff", "a.golden").stdout
    assert "+other line 100" in text
    assert "b.golden" not in text
    first, second = project.cli("diff", "--format", "json").findings()
    assert "+other line 100" in first["diff"]
    assert (second["path"], second["line"]) == ("b.golden", 3)
    assert "Nothing is rewritten in code.txt" in project.cli("diff", "code.txt").stdout
    assert "'nope'" in project.refuses("diff", "nope")


def test_prune_keeps_the_markers_that_a_branch_still_needs(project):
    project.update("a.golden", 3)
    (spent,) = project.markers()
    project.branch("work")
    project.update("b.golden", 3)
    state = project.state()
    assert spent.name in project.cli("prune", "--dry-run").stdout
    assert project.state() == state
    project.cli("prune")
    assert project.rules() == []
    project.git("commit", "--message", "prune")
    assert len(project.markers()) == 1
    assert not spent.exists()
    assert project.rules("main") == ["marked-update"]


def test_prune_needs_a_default_branch_but_approve_does_not(project):
    project.git("branch", "--move", "trunk")
    project.update("a.golden", 3)
    assert "default_branch" in project.refuses("prune")
    project.write(CONFIG, 'default_branch = "trunk"\n' + GUARD)
    assert "1 marker already on trunk" in project.cli("prune").stdout
