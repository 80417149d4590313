"""An approval covers what it showed, and nothing else."""

from tests.guard.project import JEST, SNAP, approved, hook_refuses, jest, started


def test_an_approved_conflict_does_not_cover_an_earlier_edit(project):
    project.branch("work")
    project.edit("a.golden", 25, "smuggled")
    project.commit()
    project.update("a.golden", 3, "ours")
    project.switch("main")
    project.update("a.golden", 3, "theirs")
    project.switch("work")
    project.git("merge", "main", code=1)
    project.git("checkout", "--ours", "a.golden")
    project.edit("a.golden", 3, "both")
    assert hook_refuses(project) == ["a.golden"]
    approved(project)
    assert project.refused("main") == ["a.golden"]


def test_an_approved_rename_does_not_cover_a_later_edit(project):
    project.branch("work")
    project.git("mv", "a.golden", "moved.golden")
    project.edit("moved.golden", 3)
    approved(project)
    assert project.refused("main") == []
    project.edit("moved.golden", 15, "smuggled")
    assert hook_refuses(project)
    project.commit()
    assert project.refused("main")


def test_an_approved_removal_does_not_cover_another_value_under_that_name(tmp_path):
    project = started(tmp_path, {SNAP: jest(("a 1", 119), ("b 1", 2))}, JEST)
    approved(project, {SNAP: jest(("b 1", 2))})
    project.commit("restore", {SNAP: jest(("a 1", 119), ("b 1", 2))})
    project.write(SNAP, jest(("a 1", 666), ("b 1", 2)))
    assert hook_refuses(project) == [SNAP]
    project.commit()
    assert project.refused("main") == [SNAP]


def test_an_approved_deletion_does_not_cover_equal_files(tmp_path):
    project = started(tmp_path, {"a.golden": "", "b.golden": "", "c.golden": "", "d.golden": "1"})
    project.git("mv", "a.golden", "z.golden")
    project.commit()
    project.remove("z.golden")
    approved(project)
    assert project.refused("main") == []
    project.git("rm", "b.golden", "c.golden")
    project.commit()
    assert len(project.refused("main")) == 2


def test_an_approved_replacement_does_not_cover_the_deletion_of_an_equal_file(tmp_path):
    project = started(tmp_path, {"a.golden": "ok\n", "b.golden": "ok\n", "c.golden": "1"})
    project.remove("a.golden")
    approved(project)
    project.git("rm", "b.golden")
    project.commit()
    project.write("a.golden", "new\n")
    project.git("add", "--all")
    project.approve("a.golden")
    project.commit()
    assert project.refused("main") == ["b.golden"]


def test_an_approved_deletion_names_no_other_file(project):
    project.remove("a.golden")
    project.approve(reason="unused")
    assert [it.message for it in project.judge(staged=True).findings] == [
        "guarded file was deleted: unused"
    ]


def test_an_approved_edit_does_not_cover_the_same_edit_of_another_moved_file(tmp_path):
    files = {"user.golden": "user\nallow: false\n", "guest.golden": "guest\nallow: false\nx\n"}
    project = started(tmp_path, files)
    project.git("mv", "user.golden", "u1.golden")
    project.commit()
    approved(project, {"u1.golden": "user\nallow: true\n"})
    project.git("mv", "u1.golden", "u2.golden")
    project.commit()
    assert project.refused("main") == []
    project.remove("guest.golden")
    project.commit("smuggle", {"g2.golden": "guest\nallow: true\nx\n"})
    assert project.refused("main") in (["guest.golden"], ["g2.golden"])


def test_the_hook_refuses_a_new_file_where_one_was_moved_away(project):
    project.branch("work")
    project.git("mv", "a.golden", "moved.golden")
    project.commit()
    project.write("a.golden", "another\n")
    assert hook_refuses(project) == ["a.golden"]
    approved(project)
    assert project.refused("main") == []
    project.git("reset", "--soft", "main")
    assert project.refused() == []


def test_a_renamed_entry_shows_its_new_value(tmp_path):
    project = started(tmp_path, {SNAP: jest(("bill 1", 119))}, JEST)
    approved(project, {SNAP: jest(("invoice 1", 7654))}, "rename the test")
    assert "7654" in project.cli("verify", "--base", "main", "--format", "markdown").stdout


def test_conflict_markers_that_git_wrote_are_named_and_cannot_be_approved(project):
    project.conflict()
    project.git("add", "--all")
    assert "conflicted-snapshot" in project.rules()
    assert "conflict" in project.cli("approve", "--all", "--reason", "merged", code=2).stderr
    assert project.refused()
