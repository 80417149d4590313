"""An approval that was removed, spent or undone, and a guard that was narrowed."""

import pytest

from tests.guard.project import CONFIG, GUARD, approved, hook_refuses, started

FILES = {"a.golden": "119\n", "b.golden": "0\n"}


def remove_markers(project):
    project.git("rm", "-r", "--quiet", ".golden/.updates")


def squash_into_main(project, branch):
    project.switch("main")
    project.git("merge", "--quiet", "--squash", branch)
    project.commit("squashed")


def test_a_marker_that_the_branch_removes_approves_nothing(tmp_path):
    project = started(tmp_path, FILES)
    approved(project, {"a.golden": "666\n"})
    remove_markers(project)
    project.commit()
    assert project.rules("main") == ["unmarked-update"]
    project.approve(base="main", reason="again")
    project.commit()
    assert project.rules("main") == ["marked-update"]


def test_a_marker_that_a_main_line_pruned_counts_in_full(tmp_path):
    project = started(tmp_path, {**FILES, "CODEOWNERS": "* @org/team\n"})
    project.switch("main")
    approved(project, {"a.golden": "120\n"})
    remove_markers(project)
    project.commit()
    assert project.rules("work") == ["marked-update"]


def test_the_printed_command_replaces_a_committed_marker(tmp_path):
    project = started(tmp_path, FILES)
    approved(project, {"a.golden": "120\n"}, reason="teh")
    remove_markers(project)
    (refusal,) = project.judge(staged=True).findings
    assert "its marker is removed" in refusal.message
    project.follow(refusal.hint)
    assert project.refused() == []
    project.commit()
    assert [it.reason for it in project.judge(base="main").findings] == ["intended"]


def test_a_revert_does_not_bring_back_an_unapproved_value(tmp_path):
    project = started(tmp_path, FILES)
    project.commit("smuggled", {"a.golden": "666\n"})
    approved(project, {"a.golden": "119\n"})
    project.git("revert", "--no-edit", "HEAD")
    assert project.refused("main") == ["a.golden"]


@pytest.mark.parametrize("pruned", [False, True])
def test_a_stack_does_not_spend_the_lower_branchs_marker_again(tmp_path, pruned):
    project = started(tmp_path, FILES)
    approved(project, {"a.golden": "120\n"})
    squash_into_main(project, "work")
    if pruned:
        remove_markers(project)
        project.commit()
    approved(project, {"a.golden": "119\n"}, reason="that was wrong")
    project.switch("work")
    project.git("merge", "--quiet", "--no-edit", "main")
    assert project.refused("main") == ["a.golden"]


def test_a_stack_can_merge_main_after_its_lower_branch_was_squashed(tmp_path):
    project = started(tmp_path, FILES)
    approved(project, {"a.golden": "120\n"})
    project.branch("upper")
    approved(project, {"a.golden": "121\n"})
    squash_into_main(project, "work")
    project.switch("upper")
    project.git("merge", "--quiet", "--no-commit", "--strategy-option=ours", "main")
    assert project.refused() == []


@pytest.mark.parametrize("config", [f'{GUARD}exclude = ["a.*"]\n', "# No table.\n"])
def test_the_hook_keeps_the_bases_guard_until_a_narrower_one_has_landed(tmp_path, config):
    project = started(tmp_path, FILES)
    approved(project, {CONFIG: config})
    project.write("a.golden", "666\n")
    assert hook_refuses(project) == ["a.golden"]
    approved(project)
    assert project.refused("main") == []
    squash_into_main(project, "work")
    project.write("a.golden", "667\n")
    assert hook_refuses(project) == []


@pytest.mark.parametrize("how", ["added in a merge", "overwritten"])
def test_no_other_way_to_lose_a_marker_slips_past_an_owner(tmp_path, how):
    project = started(tmp_path, {**FILES, "CODEOWNERS": "* @org/team\n"})
    if how == "overwritten":
        approved(project, {"a.golden": "666\n"})
        project.markers()[0].write_text("{}")
    else:
        project.commit("own", {"own.txt": "1"})
        project.branch("side", "main")
        project.commit("side", {"side.txt": "1"})
        project.git("merge", "--quiet", "--no-commit", "work")
        approved(project, {"a.golden": "666\n"})
        remove_markers(project)
    project.commit()
    assert project.refused("main") == ["a.golden"]


def test_a_trailer_with_the_placeholder_draws_the_warning(tmp_path):
    project = started(tmp_path, FILES, f'{GUARD}markers = ["file", "trailer"]\n')
    project.commit("x\n\nGolden-Update: a.golden: WHY IT CHANGED", {"a.golden": "120\n"})
    assert "placeholder-reason" in project.rules("main")
