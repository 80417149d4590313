"""Ordinary git habits, none of which may raise an alarm."""

import pytest

from tests.guard.project import CONFIG, GUARD, Project


@pytest.fixture
def diverged(project):
    """`work` edits one line twice and another once; main has since edited the same file."""
    project.branch("work")
    project.update("a.golden", 20, "first")
    project.update("a.golden", 20, "second")
    project.update("a.golden", 25)
    project.switch("main")
    project.update("a.golden", 3)
    project.switch("work")
    return project


def test_a_marked_update_is_a_notice_with_its_reason_and_diff(project):
    project.edit("a.golden", 3)
    project.approve("a.golden", reason="VAT rises to 21%")
    (finding,) = project.verify("--staged").findings()
    assert (finding["rule"], finding["severity"]) == ("marked-update", "notice")
    assert "VAT rises to 21%" in finding["message"]
    assert "+edited 3" in finding["diff"]


def test_adding_and_moving_need_no_marker(project):
    project.write_baseline("report", "x\n")
    project.commit()
    project.write("new.golden", "new\n")
    project.git("mv", "a.golden", "moved.golden")
    project.git("mv", ".golden/report", ".golden/invoice")
    project.git("add", "--all")
    assert project.rules() == ["renamed-snapshot"]


@pytest.mark.parametrize("how", ["rebase", "merge"])
def test_catching_up_with_main(diverged, how):
    diverged.git(how, "main")
    assert diverged.rules("main") == ["marked-update"]
    diverged.update("a.golden", 20, "third")
    diverged.switch("main")
    diverged.update("a.golden", 8)
    diverged.switch("work")
    diverged.git(how, "main")
    assert diverged.rules("main") == ["marked-update"]


def test_a_squash_onto_a_newer_main_passes_with_the_branch_gone(diverged, tmp_path):
    diverged.switch("main")
    diverged.git("merge", "--squash", "work")
    assert diverged.refused() == []
    diverged.commit("squashed")
    clone = diverged.clone(tmp_path / "clone", "--single-branch")
    assert clone.verify("--base", "HEAD~1").findings("marked-update")


def test_rewording(diverged):
    diverged.git("commit", "--quiet", "--amend", "--message", "other words")
    assert diverged.refused("main") == []


@pytest.mark.parametrize("onto", ["main", "main~1"])
def test_cherry_picking_one_commit_of_several(diverged, onto):
    diverged.branch("picked", onto)
    diverged.git("cherry-pick", "--no-commit", "work")
    assert diverged.refused() == []


def test_cherry_picking_on_top_of_an_approval_of_ones_own(diverged):
    diverged.branch("picked", "main")
    diverged.update("a.golden", 12)
    diverged.git("cherry-pick", "work")
    assert diverged.refused("main") == []


def test_two_branches_that_each_approve_merge_without_conflict(project):
    start = project.git("rev-parse", "HEAD")
    for name, line in (("one", 3), ("two", 20)):
        project.branch(name, "main")
        project.update("a.golden", line)
    project.switch("main")
    for name in ("one", "two"):
        project.git("merge", "--no-ff", name)
        assert project.refused("HEAD^") == []
    assert project.refused(start) == []


@pytest.mark.parametrize("by", ["name", "id"])
def test_the_conflict_markers_of_a_stash_are_not_approved(project, by):
    project.edit("a.golden", 3, "stashed")
    project.git("stash")
    project.update("a.golden", 3)
    project.git("stash", "pop", code=1)
    what = "a.golden" if by == "name" else project.verify(code=1).findings()[0]["id"]
    assert "conflict markers" in project.refuses("approve", what, "--reason", "both")


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_a_resolved_conflict(project, how):
    project.branch("work")
    project.update("a.golden", 3, "ours")
    project.update("a.golden", 20)
    project.switch("main")
    project.update("a.golden", 3, "theirs")
    project.switch("work")
    project.git(how, "main", code=1)
    assert "conflict markers" in project.refuses("approve", "a.golden", "--reason", "both")
    assert "merge conflict" in project.refuses("verify", "--staged")
    project.git("checkout", "--ours", "a.golden")
    project.edit("a.golden", 3, "both")
    project.approve("a.golden")
    assert project.refused() == []
    project.git(how, "--continue")
    assert project.refused("main") == []


def test_keeping_ours_in_a_merge_is_a_warning_that_approve_lifts(project):
    project.branch("work")
    project.update("a.golden", 3, "ours")
    project.switch("main")
    project.update("a.golden", 3, "theirs")
    project.switch("work")
    project.git("merge", "--no-commit", "--strategy-option", "ours", "main")
    assert project.rules() == ["dropped-update"]
    project.approve("a.golden")
    assert project.rules() == ["marked-update"]
    project.commit()
    assert project.refused("main") == []


@pytest.mark.parametrize(("into", "other"), [("main", "work"), ("work", "main")])
def test_taking_theirs_in_a_merge_matters_only_on_the_default_branch(project, into, other):
    project.branch("work")
    project.update("a.golden", 3, "work")
    project.switch("main")
    tip = project.update("a.golden", 3, "main")
    project.switch(into)
    project.git("merge", "--no-commit", "--strategy-option", "theirs", other)
    assert project.rules() == (["dropped-update"] if into == "main" else [])
    if into == "main":
        project.approve("a.golden")
    project.commit()
    assert project.refused(tip) == []


def test_a_pull_may_drop_an_update_that_was_never_pushed(project, tmp_path):
    clone = Project(project.clone(tmp_path / "clone").path)
    project.update("a.golden", 3, "theirs")
    clone.update("a.golden", 3, "ours")
    clone.git("pull", "--no-rebase", "--no-commit", "--strategy-option", "theirs")
    assert clone.rules() == []


def test_a_merge_that_follows_a_move_drops_nothing(project):
    project.branch("work")
    project.git("mv", "a.golden", "z.golden")
    project.commit()
    project.switch("main")
    project.update("a.golden", 3)
    project.switch("work")
    project.git("merge", "--no-commit", "main")
    assert "dropped-update" not in project.rules()


def test_approval_in_a_later_commit(project):
    project.branch("work")
    project.edit("a.golden", 3)
    project.remove("b.golden")
    project.commit()
    assert project.refused("main") == ["a.golden", "b.golden"]
    project.approve(base="main")
    project.commit()
    assert project.refused("main") == []


def test_an_unapproved_edit_is_not_laundered_by_approving_the_next(project):
    project.branch("work")
    project.edit("a.golden", 3)
    project.commit()
    project.update("a.golden", 20)
    assert project.refused("main") == ["a.golden"]


@pytest.mark.parametrize("meanwhile", ["nothing", "pruned", "edited elsewhere"])
def test_a_true_revert(project, meanwhile):
    project.write("code.txt", "v2\n")
    update = project.update("a.golden", 3)
    if meanwhile == "pruned":
        project.remove(".golden/.updates")
        project.commit()
    if meanwhile == "edited elsewhere":
        project.update("a.golden", 20)
    project.branch("undo")
    project.git("revert", "--no-commit", update)
    assert project.rules() == ["reverted-update"]
    project.git("commit", "--no-edit")
    project.commit(files={"code.txt": "v3\n"})
    assert project.rules("main") == ["reverted-update"]


def test_reverting_a_merge_and_then_that_revert(project):
    project.branch("work")
    project.edit("a.golden", 3)
    project.commit()
    project.approve(base="main")
    project.commit()
    project.switch("main")
    project.git("merge", "--no-ff", "work")
    project.git("revert", "--mainline", "1", "HEAD")
    assert project.rules("HEAD^") == ["reverted-update"]
    project.git("revert", "HEAD")
    assert project.rules("HEAD^") == ["marked-update"]


@pytest.mark.parametrize("steps", ["me", "em", "mem", "md", "ma", "da"])
def test_free_steps_between_approved_ones(project, steps):
    """m: move, e: edit, d: delete, a: add a new file at the first path."""
    project.branch("work")
    name = "a.golden"
    for number, step in enumerate(steps, 1):
        if step == "m":
            project.git("mv", name, name := f"moved{number}.golden")
        elif step == "a":
            project.write("a.golden", "fresh\n")
            project.approve("a.golden")
        else:
            project.edit(name, number) if step == "e" else project.remove(name)
            project.approve(name)
        project.git("add", "--all")
        assert project.refused() == []
        project.commit()
    assert project.refused("main") == []


@pytest.mark.parametrize("mover", ["main", "work"])
def test_one_side_moves_the_file_that_the_other_edits(project, mover):
    project.branch("work")
    project.update("a.golden", 20)
    project.switch("main")
    project.update("a.golden", 3)
    project.switch(mover)
    project.git("mv", "a.golden", "moved.golden")
    project.commit()
    project.switch("work")
    project.git("merge", "--no-commit", "main")
    assert project.refused() == []
    project.commit()
    assert project.refused("main") == []


def test_a_broken_config_can_be_repaired(project):
    project.commit(files={CONFIG: "[guard\n"})
    project.write(CONFIG, GUARD)
    project.approve(CONFIG)
    assert project.rules() == ["config-fault", "marked-update"]


def test_an_edit_that_main_has_since_made_too_is_approved_again(project, tmp_path):
    project.branch("work")
    project.edit("a.golden", 7)
    project.update("a.golden", 15)
    project.switch("main")
    project.update("a.golden", 7)
    project.git("merge", "--squash", "work")
    assert project.refused() == ["a.golden"]
    project.cli("approve", "--again")
    project.commit()
    assert project.rules("HEAD^") == ["marked-update"]
    shallow = project.clone(tmp_path / "shallow", "--depth=2")
    assert shallow.verify("--base", "HEAD^").findings("marked-update")


def test_reverts_that_may_be_squashed_are_told_how_to_stay_approved(project):
    updates = project.update("a.golden", 3), project.update("b.golden", 3)
    project.branch("undo")
    project.git("revert", *updates)
    warning, _ = project.verify("--base", "main").findings("reverted-update")
    project.follow(warning["hint"])
    project.git("reset", "--soft", "main")
    assert project.rules() == ["marked-update"] * 2


def test_a_stacked_branch_that_edits_its_parents_line_survives_a_rebase(project):
    project.branch("parent")
    project.update("a.golden", 5, "first")
    project.branch("child")
    project.update("a.golden", 5, "second")
    project.switch("parent")
    project.update("a.golden", 25)
    project.git("rebase", "parent", "child")
    assert project.refused("main") == []


def test_two_edits_of_one_line_can_be_backported(project):
    project.git("branch", "release")
    project.update("a.golden", 25)
    picks = project.update("a.golden", 5, "first"), project.update("a.golden", 5, "second")
    project.branch("backport", "release")
    project.git("cherry-pick", *picks)
    assert project.refused("release") == []


def test_every_reason_reaches_the_reviewer(diverged):
    (finding,) = diverged.judge(base="main").findings
    assert set(finding.reason.split("; ")) == {"first 20", "second 20", "edited 25"}


def test_pruning_in_a_shallow_clone_does_not_look_like_a_revert(project, tmp_path):
    project.update("a.golden", 3)
    clone = Project(project.clone(tmp_path / "clone", "--depth=1").path)
    clone.cli("prune")
    clone.edit("a.golden", 9)
    clone.edit("b.golden", 9)
    assert len(clone.approve().paths) == 2


def test_what_will_stop_the_guard_later_is_a_warning_now(project):
    project.git("rm", "--quiet", "a.golden", "b.golden")
    project.approve()
    project.write("pkg/.golden/config.toml", GUARD)
    project.git("add", "--all")
    assert project.rules()[:2] == ["config-fault", "guard-unmatched"]
    assert project.refused() == []
