"""Every way round the guard that we know of."""

import pytest

from tests.guard.project import CONFIG, GUARD

REPORT = [".golden/report/meta.json", ".golden/report/output.txt"]


def test_code_and_baseline_change_together(project):
    project.edit("a.golden", 7)
    project.write("code.txt", "bug\n")
    project.git("add", "--all")
    (finding,) = project.verify("--staged", code=1).findings()
    assert (finding["rule"], finding["path"], finding["line"]) == ("unmarked-update", "a.golden", 7)
    assert "-a line 7" in finding["diff"]
    assert "+edited 7" in finding["diff"]


def test_a_marker_covers_only_the_file_it_names(project):
    project.commit("twins", {"b.golden": project.read("a.golden")})
    project.edit("a.golden", 3)
    project.edit("b.golden", 3)
    project.approve("a.golden")
    project.git("add", "--all")
    assert project.refused() == ["b.golden"]


@pytest.mark.parametrize("how", [("--amend", "--no-edit"), ("--fixup", "HEAD")])
@pytest.mark.parametrize("line", [3, 9])
def test_an_edit_after_approval(project, how, line):
    project.branch("work")
    project.update("a.golden", 3)
    project.edit("a.golden", line, "sneaked")
    project.git("add", "--all")
    assert project.refused() == ["a.golden"]
    project.git("commit", "--quiet", *how)
    assert project.refused("main") == ["a.golden"]


def test_an_approved_hunk_moved_to_another_place(project):
    project.branch("work")
    original = project.read("a.golden")
    project.write("a.golden", "extra\n" + original)
    project.approve("a.golden")
    project.commit(files={"a.golden": original + "extra\n"})
    assert project.refused("main") == ["a.golden"]


def test_one_of_two_approved_edits_taken_back(project):
    project.branch("work")
    project.update("a.golden", 3)
    project.update("a.golden", 9)
    project.edit("a.golden", 3, "a line")
    project.commit()
    assert project.refused("main") == ["a.golden"]


def test_a_marker_left_unstaged(project):
    project.edit("a.golden", 3)
    project.approve("a.golden")
    project.git("reset", "--quiet", "--", ".golden/.updates")
    assert project.refused() == ["a.golden"]
    project.approve("a.golden")
    assert project.refused() == []


@pytest.mark.parametrize("reuse", ["kept", "copied", "restored after pruning"])
def test_a_marker_from_history(project, reuse):
    project.update("a.golden", 3)
    (marker,) = project.markers()
    data = marker.read_bytes()
    project.update("a.golden", 3, "a line")
    if reuse == "copied":
        marker.with_name(f"2030-01-01-again-{marker.name[-13:]}").write_bytes(data)
    if reuse == "restored after pruning":
        marker.unlink()
        project.commit("prune")
        marker.write_bytes(data)
    project.edit("a.golden", 3)
    project.git("add", "--all")
    assert project.refused() == ["a.golden"]
    project.approve("a.golden", reason="edited 3")  # The very same words and blobs as before.
    assert project.refused() == []


def test_an_edited_marker(project):
    project.edit("a.golden", 3)
    project.approve("a.golden")
    (marker,) = project.markers()
    marker.write_text(marker.read_text().replace("intended", "harmless"))
    project.git("add", "--all")
    assert project.rules() == ["unmarked-update", "marker-invalid"]


def test_deletion_and_a_move_out_of_the_guard(project):
    project.commit(files={"c.golden": "c\n"})
    project.git("rm", "--quiet", "a.golden")
    project.git("mv", "b.golden", "b.txt")
    assert project.refused() == ["a.golden", "b.golden"]


def test_a_marker_for_deletion_does_not_cover_a_rewrite(project):
    project.remove("a.golden")
    project.approve("a.golden")
    project.write("a.golden", "other\n")
    project.git("add", "--all")
    assert project.refused() == ["a.golden"]


def test_a_copy_excuses_neither_a_rewrite_nor_a_second_deletion(project):
    project.commit("twins", {"twin.golden": project.read("b.golden")})
    project.write("copy.golden", project.read("a.golden"))
    project.edit("a.golden", 1)
    project.git("mv", "b.golden", "moved.golden")
    project.remove("twin.golden")
    project.git("add", "--all")
    assert {"a.golden", "twin.golden"} <= set(project.refused())


@pytest.mark.parametrize("to", [".golden/.hidden", ".golden/other/inside", "elsewhere.golden"])
def test_a_baseline_moved_to_where_it_is_no_longer_checked(project, to):
    project.write_baseline("report", "x\n")
    project.commit()
    (project / to).parent.mkdir(exist_ok=True)
    project.git("mv", ".golden/report", to)
    assert REPORT[0] in project.refused()


def test_a_swap_for_a_symlink(project):
    project.write("a.golden", "code.txt")
    project.approve("a.golden")
    project.remove("a.golden")
    (project / "a.golden").symlink_to("code.txt")  # The same blob as was approved.
    project.git("add", "--all")
    assert project.refused() == ["a.golden"]
    project.approve("a.golden")
    assert project.refused() == []


def test_a_command_changed_to_print_its_own_baseline(project):
    project.write_baseline("report", "x\n", "python report.py")
    project.commit()
    project.write_baseline("report", "x\n", "cat .golden/report/output.txt")
    project.git("add", "--all")
    assert project.refused() == REPORT[:1]


@pytest.mark.parametrize("narrower", [GUARD + 'exclude = ["a.golden"]\n', "", None])
def test_narrowing_the_config_and_editing_what_it_uncovered(project, narrower):
    project.branch("work")
    project.remove(CONFIG) if narrower is None else project.write(CONFIG, narrower)
    project.approve(CONFIG)
    project.commit()
    project.edit("a.golden", 3)
    project.commit()
    assert project.refused("main") == ["a.golden"]


def test_exclude_never_reaches_into_dot_golden(project):
    project.write_baseline("report", "x\n")
    project.commit(files={CONFIG: GUARD + 'exclude = [".golden/", "*.txt", "*.toml"]\n'})
    project.write_baseline("report", "y\n")
    project.write(CONFIG, GUARD + 'exclude = [".golden/", "*.txt", "*.toml", "x"]\n')
    project.git("add", "--all")
    assert project.refused() == [CONFIG, REPORT[1]]


@pytest.mark.parametrize("own_update", [False, True])
@pytest.mark.parametrize("how", ["merge -s ours", "reset --soft"])
def test_dropping_an_update_that_main_approved(project, how, own_update):
    project.branch("work")
    project.commit(files={"code.txt": "v2\n"})
    if own_update:
        project.update("a.golden", 20)
    project.switch("main")
    project.update("a.golden", 3)
    project.switch("work")
    project.git(*how.split(), "main")
    if how == "reset --soft":
        assert project.refused() == ["a.golden"]
        project.commit()
    assert project.refused("main") == ["a.golden"]


def test_an_edit_slipped_into_a_merge(project):
    project.branch("work")
    project.update("a.golden", 20)
    project.switch("main")
    project.update("a.golden", 3)
    project.commit(files={"new.golden": "new\n"})
    project.switch("work")
    project.git("merge", "--no-commit", "main")
    assert project.refused() == []
    project.edit("a.golden", 10)
    project.write("new.golden", "other\n")
    project.git("add", "--all")
    assert project.refused() == ["a.golden", "new.golden"]


def test_a_revert_with_something_else_in_it(project):
    project.update("a.golden", 3)
    project.git("revert", "--no-commit", "HEAD")
    project.write("code.txt", "bug\n")
    project.git("add", "--all")
    assert project.refused() == ["a.golden"]


def test_reverting_a_commit_that_approved_nothing(project):
    project.edit("a.golden", 3)
    project.commit()
    project.git("revert", "--no-commit", "HEAD")
    assert project.refused() == ["a.golden"]


def test_edits_never_cover_a_binary_file(project):
    project.commit(files={"a.golden": "\0\n" + project.read("a.golden")})
    project.branch("work")
    project.update("a.golden", 20)
    approved = project.read("a.golden")
    project.switch("main")
    project.update("a.golden", 3)
    project.git("checkout", "work", "--", ".golden/.updates")
    project.write("a.golden", approved.replace("a line 2\n", "edited 3\n"))
    project.git("add", "--all")
    assert project.refused() == ["a.golden"]


def test_white_space_alone_is_refused_with_a_word_on_fixers(project):
    project.write("a.golden", project.read("a.golden").rstrip())
    (finding,) = project.judge().findings
    assert finding.rule == "unmarked-update"
    assert "fixer" in finding.hint


def test_a_baseline_with_an_illegal_name_is_guarded_all_the_same(project):
    project.write_baseline("my report", "x\n")
    project.commit()
    project.write_baseline("my report", "y\n")
    project.git("add", "--all")
    assert project.refused() == [".golden/my report/output.txt"]


def test_half_of_an_approved_rewrite_on_a_newer_main(project):
    project.branch("work")
    project.edit("a.golden", 7)
    project.update("a.golden", 15)
    project.switch("main")
    project.update("a.golden", 25)
    project.git("merge", "--squash", "work")
    project.edit("a.golden", 7, "a line")
    project.git("add", "--all")
    assert project.refused() == ["a.golden"]


def test_a_rename_does_not_hide_an_edit_from_the_reviewer(project):
    project.edit("a.golden", 7)
    project.git("mv", "a.golden", "renamed.golden")
    project.write("unrelated.golden", "new\n")
    (finding,) = project.judge().findings
    assert (finding.path, finding.line) == ("a.golden", None)
    assert "renamed.golden" in finding.message
    assert [row.split()[1] for row in finding.diff.splitlines()] == ["-a", "+edited"]


@pytest.mark.parametrize("taken_back", [3, 9, 15])
def test_one_of_three_approved_edits_taken_back(project, taken_back):
    project.branch("work")
    for line in (3, 9, 15):
        project.update("a.golden", line)
    project.edit("a.golden", taken_back, "a line")
    project.git("commit", "--all", "--message", "undo")
    # Without the last edit, the file is exactly as the second approval left it.
    assert project.refused("main") == ([] if taken_back == 15 else ["a.golden"])


def test_a_file_moved_away_and_added_anew_needs_a_marker(project):
    project.branch("work")
    project.git("mv", "a.golden", "attic.golden")
    project.commit()
    project.commit(files={"a.golden": "bad\n"})
    (refusal,) = project.verify("--base", "main", code=1).findings()
    assert "+bad" in refusal["diff"]
    project.follow(refusal["hint"])
    project.git("reset", "--soft", "main")
    assert project.rules() == ["marked-update"]


def test_the_reason_for_a_deletion_is_not_lent_to_new_content(project):
    project.branch("work")
    project.remove("a.golden")
    project.approve("a.golden", reason="obsolete")
    project.commit()
    project.commit(files={"a.golden": "other\n"})
    (finding,) = project.judge(base="main").findings
    assert (finding.rule, finding.reason) == ("unmarked-update", None)


def test_a_move_is_not_free_if_a_link_takes_the_place_of_the_folder(project):
    project.commit(files={"data/c.golden": "119\n"})
    project.branch("work")
    project.git("mv", "data", "old")
    assert project.refused() == []
    (project / "data").symlink_to("old")
    project.git("add", "--all")
    assert project.refused() == []
    project.remove("data")
    project.write("new/c.golden", "121\n")
    (project / "data").symlink_to("new")
    project.git("add", "--all")
    assert project.refused() == ["data/c.golden"]
    assert "lost its folder to a link" in project.judge(staged=True).findings[0].message
    project.approve()
    project.commit()
    assert project.refused("main") == []


def test_each_of_many_files_is_judged_by_its_own_bytes(project):
    """Enough of them to be read ahead. Some share a blob, with each other or across the sides."""
    names = [f"f{number:03}.golden" for number in range(300)]
    project.commit(files={name: f"{at % 250}\n" for at, name in enumerate(names)})
    for at, name in enumerate(names):
        project.write(name, f"{at + 100}\n")
    project.git("add", "--all")
    shown = {it.path: (it.delta.old, it.delta.new) for it in project.judge(staged=True).findings}
    assert shown == {
        name: (b"%d\n" % (at % 250), b"%d\n" % (at + 100)) for at, name in enumerate(names)
    }


def test_a_tag_called_main_is_ambiguous_whatever_git_is_told(project):
    project.branch("work")
    project.edit("a.golden", 3)
    project.commit()
    project.git("tag", "main")
    project.git("config", "core.warnAmbiguousRefs", "false")
    assert "main" in project.refuses("verify", "--base", "main")
