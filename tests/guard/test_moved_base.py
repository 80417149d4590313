"""Honest work stays approved when its base moves on."""

import pytest

from tests.guard.project import (
    CONFIG,
    GUARD,
    JEST,
    SNAP,
    Project,
    approved,
    hook_refuses,
    jest,
    numbered,
    started,
)
from tests.support import PROJECT


@pytest.fixture
def crossed(project):
    """`edit` edits a.golden, while `rename` moves it and edits another line."""
    project.branch("edit")
    project.update("a.golden", 3)
    project.branch("rename", "main")
    project.git("mv", "a.golden", "moved.golden")
    project.edit("moved.golden", 20)
    approved(project)
    return project


def test_an_edit_is_rebased_onto_a_rename_with_an_edit(crossed):
    crossed.git("rebase", "rename", "edit")
    assert crossed.refused("rename") == []


def test_a_rename_with_an_edit_is_merged_into_an_edit(crossed):
    crossed.git("checkout", "--quiet", "--detach", "edit")
    crossed.git("merge", "--no-edit", "rename")
    assert crossed.refused("edit") == []


def test_an_edit_is_backported_to_before_a_rename_with_an_edit(crossed):
    crossed.update("moved.golden", 9)
    crossed.branch("backport", "main")
    crossed.git("cherry-pick", "rename")
    assert crossed.refused("main") == []


def test_an_edit_stays_approved_when_its_neighbour_becomes_an_entrys_last_line(tmp_path):
    project = started(tmp_path, {SNAP: jest(("a 1", "\n1\n2\n3\n4\n"))}, JEST)
    approved(project, {SNAP: jest(("a 1", "\n1\ntwo\n3\n4\n"))})
    project.switch("main")
    approved(project, {SNAP: jest(("a 1", "\n1\n2\n3\n"))})
    project.switch("work")
    project.git("rebase", "main")
    assert project.refused("main") == []


def test_a_new_entry_stays_free_when_main_gains_a_repeated_key(tmp_path):
    entries = [("b 1", 1), ("c 1", 2)]
    project = started(tmp_path, {SNAP: jest(*entries)}, JEST)
    project.write(SNAP, jest(("a 1", 0), *entries))
    assert hook_refuses(project) == []
    project.commit()
    project.switch("main")
    approved(project, {SNAP: jest(*entries, ("c 1", 3))})
    project.git("rebase", "main", "work")
    # Such a file can only be judged whole, so a refusal is right if it names the cause.
    for finding in project.judge(base="main").findings:
        assert finding.severity != "error" or "c 1" in f"{finding.message} {finding.hint}"


def test_two_approved_edits_merged_by_union(tmp_path):
    project = started(tmp_path, {"a.golden": numbered("a"), ".gitattributes": "* merge=union\n"})
    project.update("a.golden", 3, "ours")
    project.switch("main")
    project.update("a.golden", 3, "theirs")
    project.switch("work")
    project.git("merge", "--no-edit", "main")
    is_listed = "union merge" in (PROJECT / "docs/markers.md").read_text().lower()
    assert project.refused("main") == [] or is_listed


def test_the_printed_command_works_on_a_branch_from_before_the_config(tmp_path):
    project = Project.create(tmp_path)
    project.commit("start", {"a.golden": "1\n"})
    project.branch("old")
    project.commit("update", {"a.golden": "2\n"})
    project.switch("main")
    project.commit("guard", {CONFIG: GUARD})

    def check():
        project.git("checkout", "--quiet", "--detach", "main")
        project.git("merge", "--no-ff", "--no-edit", "old")
        return [found for found in project.judge(base="main").findings if found.severity == "error"]

    (refusal,) = check()
    project.switch("old")
    project.run("sh", "-c", refusal.remedy.command.replace("WHY IT CHANGED", "VAT rises"))
    project.commit("approve")
    assert check() == []
