"""approve --again."""

import json
import re

import pytest

from tests.guard.project import (
    JEST,
    SNAP,
    approved,
    approved_on_main,
    hook_refuses,
    jest,
    numbered,
    started,
)

OFFER = "golden-hooks approve --again"


def without_ids(commands):
    return {path: text and re.sub(" [0-9a-f]{10}\\b", "", text) for path, text in commands.items()}


def again(project, *args, **options):
    return project.cli("approve", "--again", *args, **options)


def offers(project, *args):
    """For each refused path, the `--again` command that its hint prints, or None."""
    findings = project.verify(*args, code=1).findings()
    return {
        found["path"]: next((it for it in found["hint"].splitlines() if OFFER in it), None)
        for found in findings
        if found["severity"] == "error"
    }


def stop_at_conflict(project, how):
    """Both sides approve an edit of line 3. Resolve that, and leave git waiting."""
    project.branch("work")
    project.update("a.golden", 3, "ours")
    project.switch("main")
    project.update("a.golden", 3, "theirs")
    if how == "cherry-pick":
        project.branch("backport")
        project.git(how, "work", code=1)
    else:
        project.switch("work")
        project.git(how, "main", code=1)
    project.git("checkout", "--ours", "a.golden")
    project.edit("a.golden", 3, "both")
    project.git("add", "--all")


@pytest.fixture
def rebased(project):
    """A conflict in a.golden was resolved without `approve`."""
    stop_at_conflict(project, "rebase")
    project.git("rebase", "--continue")
    return project


@pytest.mark.parametrize("args", [(), ("--base", "main"), ("a.golden",), ("--all",)], ids=str)
def test_it_approves_what_the_branch_committed_and_shows_it(rebased, args):
    assert without_ids(offers(rebased, "--base", "main")) == {"a.golden": f"{OFFER} --base main"}
    printed = again(rebased, *args).stdout
    for text in ("-theirs 3", "+both 3", "ours 3", "APPROVED a.golden"):
        assert text in printed
    (staged,) = rebased.git("status", "--short").splitlines()
    assert staged.startswith("A  .golden/.updates/")
    assert rebased.refused() == []
    rebased.commit()
    assert rebased.reasons("main") == ["ours 3"]
    assert rebased.refused("main") == []


def test_it_covers_no_later_edit(rebased):
    again(rebased)
    rebased.edit("a.golden", 20)
    assert hook_refuses(rebased) == ["a.golden"]
    rebased.commit()
    assert rebased.refused("main") == ["a.golden"]


def test_it_survives_the_next_clean_rebase(rebased):
    again(rebased)
    rebased.commit()
    rebased.switch("main")
    rebased.update("a.golden", 20)
    rebased.git("rebase", "main", "work")
    assert rebased.refused("main") == []


@pytest.mark.parametrize("staged", [True, False])
def test_it_takes_an_uncommitted_edit_and_shows_it(project, staged):
    project.branch("work")
    project.update("a.golden", 3)
    project.edit("a.golden", 20, "further")
    if staged:
        project.git("add", "--all")
    assert without_ids(offers(project)) == {"a.golden": OFFER}
    assert "+further 20" in again(project).stdout
    assert project.reasons() == ["edited 3"]
    project.git("commit", "--message", "further")
    assert project.rules("main") == ["marked-update"]


@pytest.mark.parametrize("how", ["merge", "rebase", "cherry-pick"])
def test_while_git_waits_for_a_resolution(project, how):
    stop_at_conflict(project, how)
    assert "+both 3" in project.follow(offers(project, "--staged")["a.golden"]).stdout
    assert project.refused() == []
    project.git(how, "--continue")
    assert project.rules("main") == ["marked-update"]
    assert project.reasons("main") == ["ours 3"]


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_an_unresolved_conflict_is_not_approved(project, how):
    stop_at_conflict(project, how)
    project.git("checkout", "--merge", "a.golden")
    markers = project.markers()
    assert "conflict" in again(project, code=2).stderr
    assert project.markers() == markers


def test_every_earlier_reason_is_kept(project):
    project.branch("work")
    project.update("a.golden", 3, "first")
    project.update("a.golden", 9, "second")
    project.update("b.golden", 3, "other")
    project.edit("a.golden", 20)
    project.edit("b.golden", 20)
    project.commit()
    earlier = set(project.markers())
    printed = again(project).stdout
    assert all(reason in printed for reason in ("first 3", "second 9", "other 3"))
    written = [json.loads(marker.read_text()) for marker in set(project.markers()) - earlier]
    assert {it["reason"]: [step["path"] for step in it["changes"]] for it in written} == {
        "first 3": ["a.golden"],
        "second 9": ["a.golden"],
        "other 3": ["b.golden"],
    }
    project.commit()
    assert project.refused("main") == []
    of_a, of_b = project.reasons("main")
    assert (of_a.count("first 3"), of_a.count("second 9"), of_b) == (1, 1, "other 3")
    project.switch("main")
    project.update("a.golden", 28)
    project.git("rebase", "main", "work")
    assert project.refused("main") == []


@pytest.mark.parametrize("renamer", ["main", "work"])
def test_under_a_new_name(rebased, renamer):
    rebased.switch(renamer)
    rebased.git("mv", "a.golden", "moved.golden")
    rebased.commit()
    rebased.git("rebase", "main", "work")
    (command,) = offers(rebased, "--base", "main").values()
    assert "+both 3" in rebased.run("sh", "-c", command).stdout
    rebased.commit()
    assert rebased.refused("main") == []
    assert rebased.reasons("main") == ["ours 3"]


def test_under_the_name_that_the_base_gave_an_entry(tmp_path):
    project = started(tmp_path, {SNAP: jest(("bill 1", 119), ("count 1", 7))}, JEST)
    approved(project, {SNAP: jest(("bill 1", 121), ("count 1", 7))}, "VAT rises")
    project.switch("main")
    project.commit("rename", {SNAP: jest(("count 1", 7), ("invoice 1", 119))})
    project.switch("work")
    project.git("merge", "--strategy=ours", "--no-edit", "main")
    project.commit("run jest -u", {SNAP: jest(("count 1", 7), ("invoice 1", 122))})
    assert "invoice 1" in again(project).stdout
    project.commit()
    assert project.reasons("main") == ["VAT rises"]


def test_a_refusal_that_no_marker_names_is_neither_offered_nor_taken(rebased):
    rebased.edit("b.golden", 3, "unapproved")
    rebased.commit()
    expected = {"a.golden": f"{OFFER} --base main", "b.golden": None}
    assert without_ids(offers(rebased, "--base", "main")) == expected
    printed = again(rebased).stdout
    assert "NOT APPROVED b.golden" in printed
    assert "unapproved 3" not in printed
    rebased.commit()
    assert rebased.refused("main") == ["b.golden"]
    assert OFFER not in rebased.cli("verify", "--base", "main", code=1).output
    assert "b.golden" in again(rebased, code=2).stderr


def test_another_entry_of_the_same_file_is_not_taken(tmp_path):
    project = started(tmp_path, {SNAP: jest(("a 1", 1), ("b 1", 2))}, JEST)
    approved(project, {SNAP: jest(("a 1", 10), ("b 1", 2))})
    project.write(SNAP, jest(("a 1", 11), ("b 1", 666)))
    assert "(in part)" in again(project).stdout
    project.commit()
    (refusal,) = project.verify("--base", "main", code=1).findings("unmarked-update")
    assert "b 1" in refusal["message"]


def test_an_unrelated_uncommitted_edit_is_neither_staged_nor_in_the_way(rebased):
    rebased.edit("b.golden", 3, "unapproved")
    printed = again(rebased).stdout
    assert "APPROVED a.golden" in printed
    assert "NOT APPROVED b.golden" in printed
    assert rebased.git("diff", "--name-only") == "b.golden"


def test_an_uncommitted_refusal_is_named_on_a_branch_with_commits(project):
    project.branch("work")
    project.update("a.golden", 3)
    project.edit("b.golden", 3)
    assert "b.golden" in again(project, code=2).stderr


def test_a_name_limits_it(rebased):
    rebased.update("b.golden", 3)
    rebased.edit("b.golden", 9)
    rebased.commit()
    again(rebased, "b.golden")
    rebased.commit()
    assert rebased.refused("main") == ["a.golden"]


@pytest.mark.parametrize("branch", ["main", "work"])
def test_a_marker_that_has_landed_is_not_the_branchs_own(project, branch):
    project.update("a.golden", 3)
    project.git("checkout", "--quiet", "-B", branch)
    project.edit("a.golden", 9)
    assert offers(project) == {"a.golden": None}
    assert "a.golden" in again(project, code=2).stderr


def test_the_reason_for_a_removal_is_none_for_a_new_value(project):
    project.branch("work")
    project.remove("a.golden")
    approved(project)
    project.commit("reuse the name", {"a.golden": "666\n"})
    assert offers(project, "--base", "main") == {"a.golden": None}
    assert "a.golden" in again(project, code=2).stderr


@pytest.mark.parametrize(
    ("resolved", "is_within"),
    [("Wrong type: got 1\n", True), ("Wrong type: got 2\n", False), ("Bad type: got 1\n", False)],
)
def test_a_bounded_approval_is_asked_again_after_a_conflict(tmp_path, resolved, is_within):
    project = started(tmp_path, {"a.golden": "Invalid input: received 1\n"})
    project.write("a.golden", "Wrong type: received 1\n")
    project.cli("approve", "--edit", "Invalid input", "Wrong type", "--reason", "Friendlier")
    project.commit()
    approved_on_main(project, {"a.golden": "Invalid input: got 1\n"})
    project.git("rebase", "main", code=1)
    project.write("a.golden", resolved)
    project.git("add", "--all")
    project.git("rebase", "--continue")
    assert bool(offers(project, "--base", "main")["a.golden"]) == is_within
    again(project, code=0 if is_within else 2)
    project.commit()
    assert project.reasons("main") == (["Friendlier"] if is_within else [])
    # The new marker has the same bound.
    project.write("a.golden", "Wrong type: got 666\n")
    assert "a.golden" in again(project, code=2).stderr


def twin_rows():
    text = "# v1\n\nAnn\nplan\nadmin: {}\nseats\nBob\nplan\nadmin: false\nseats\n"
    old, new = text.format("false"), text.format("true")
    return old, new, old.replace("v1", "v2")


def partly_the_same_edit():
    old = numbered("a")
    theirs = old.replace("line 7\n", "seven\n")
    return old, theirs.replace("line 15\n", "fifteen\n"), theirs


@pytest.mark.parametrize("values", [twin_rows, partly_the_same_edit])
@pytest.mark.parametrize("base", ["main", "origin/main"])
def test_the_printed_command_lifts_a_refusal_of_the_merge_alone(tmp_path, values, base):
    """The Action judges from the base's tip to the merge commit, which the author does not have."""
    old, ours, theirs = values()
    project = started(tmp_path, {"a.golden": old})
    approved(project, {"a.golden": ours}, "our edit")
    approved_on_main(project, {"a.golden": theirs})
    project.git("update-ref", "refs/remotes/origin/main", "main")

    def merge_as_the_forge_does():
        project.git("checkout", "--quiet", "--detach", "main")
        project.git("merge", "--no-ff", "--no-edit", "work")

    assert project.refused(base) == []
    merge_as_the_forge_does()
    command = offers(project, "--base", base)["a.golden"]
    project.switch("work")
    assert "APPROVED a.golden" in project.run("sh", "-c", command).stdout
    assert project.refused() == []
    project.commit()
    assert project.refused(base) == []
    merge_as_the_forge_does()
    assert project.reasons(base) == ["our edit"]
    project.git("rebase", "main", "work")
    assert project.refused(base) == []


@pytest.mark.parametrize("args", [(), ("--base", "main")], ids=str)
@pytest.mark.parametrize("is_approved", [False, True], ids=["no change", "all approved"])
def test_nothing_to_do(project, args, is_approved):
    project.branch("work")
    if is_approved:
        project.update("a.golden", 3)
    assert "nothing is refused" in again(project, *args, code=2).stderr
    assert again(project, *args, "--if-any").stdout == "Nothing to approve.\n"
    assert project.git("status", "--short") == ""


def test_running_it_twice_writes_one_marker(rebased):
    again(rebased)
    markers = rebased.markers()
    again(rebased, "--if-any")
    assert rebased.markers() == markers


@pytest.mark.parametrize(
    ("args", "named"),
    [
        (("--reason", "another"), "--reason"),
        (("--reason", ""), "--reason"),
        (("--edit", "theirs", "both"), "--edit"),
        (("--evidence", "report.json"), "--evidence"),
        (("--base", "main", "--from", "main"), "--from"),
        (("--all", "a.golden"), "--all"),
        (("--base", "nowhere"), "nowhere"),
        (("missing.golden",), "missing.golden"),
    ],
    ids=str,
)
def test_a_mistake_is_named_and_changes_nothing(rebased, args, named):
    assert named in again(rebased, *args, code=2).stderr
    assert rebased.git("status", "--short") == ""


def test_conflict_markers_are_never_approved_again(project):
    project.conflict()
    project.git("merge", "--abort")
    project.switch("work")
    project.git("rebase", "main", code=1)
    project.git("add", "--all")
    assert offers(project) == {"a.golden": None}
    assert "resolve the conflict" in again(project, code=2).stderr
    project.git("-c", "core.editor=true", "rebase", "--continue")
    assert offers(project, "--base", "main") == {"a.golden": None}
    again(project, code=2)
    assert project.rules("main") == ["conflicted-snapshot"]
