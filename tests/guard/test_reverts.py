"""A commit is a revert only if it says so, and undoes an approved commit exactly."""

import pytest

from tests.guard.project import approved, hook_refuses, started


@pytest.fixture
def fixed(tmp_path):
    """The tag `fix` corrected a total, main has pruned its marker, and `undo` starts there."""
    project = started(tmp_path, {"a.golden": "total 100\n", "code.js": "v1\n"})
    project.switch("main")
    project.commit("add VAT", {"code.js": "v2\n"})
    project.git("tag", "fix", approved(project, {"a.golden": "total 119\n"}, "VAT was missing"))
    project.cli("prune")
    project.commit("prune")
    project.branch("undo")
    return project


@pytest.mark.parametrize("message", ["Update snapshots", 'Revert "VAT was missing"'])
def test_a_value_that_merely_comes_back_needs_a_marker(fixed, message):
    fixed.commit("lose VAT again", {"code.js": "v3\n"})
    fixed.write("a.golden", "total 100\n")
    assert hook_refuses(fixed) == ["a.golden"]
    assert fixed.refused(message=message) == ["a.golden"]
    fixed.commit(message)
    assert fixed.refused("main") == ["a.golden"]


def test_git_revert_passes_although_the_marker_was_pruned(fixed):
    fixed.git("revert", "--no-commit", "fix")
    assert fixed.rules() == ["reverted-update"]
    fixed.git("commit", "--no-edit")
    assert fixed.rules("main") == ["reverted-update"]


def test_naming_a_commit_that_it_does_not_undo_is_no_revert(fixed):
    message = f"Revert\n\nThis reverts commit {fixed.git('rev-parse', 'fix')}."
    fixed.commit(message, {"a.golden": "total 101\n"})
    assert fixed.refused("main") == ["a.golden"]


def test_a_revert_does_not_cover_a_later_edit(fixed):
    fixed.git("revert", "--no-edit", "fix")
    fixed.commit("edit", {"a.golden": "total 101\n"})
    assert fixed.refused("main") == ["a.golden"]


def test_a_revert_passes_over_a_later_edit_elsewhere_in_the_value(project):
    update = project.update("a.golden", 3)
    project.update("a.golden", 20)
    project.branch("undo")
    project.git("revert", "--no-edit", update)
    assert project.rules("main") == ["reverted-update"]
