"""`log` of a baseline or a whole file."""

from tests.guard.log.support import authored, changes, logged
from tests.guard.project import CONFIG, GUARD, numbered
from tests.support import SCRIPTS


def test_log_tells_who_when_and_why(project):
    project.write_baseline("report", "1\n")
    project.commit("add")
    project.branch("work")
    project.write_baseline("report", "2\n")
    project.approve(".golden/report", reason="at once")
    project.commit("second")
    project.write_baseline("report", "3\n")
    project.commit("third")
    project.approve(base="HEAD^", reason="afterwards")
    project.commit()
    project.switch("main")
    project.git("merge", "--no-ff", "work")
    project.cli("prune")
    project.remove(".golden/report")
    project.commit("gone")
    changes = project.cli("log", "report", "--format", "json").json["changes"]
    assert [(c["subject"], c["action"], c["reasons"]) for c in changes] == [
        ("gone", "deleted", []),
        ("third", "rewritten", ["afterwards"]),
        ("second", "rewritten", ["at once"]),
        ("add", "added", []),
    ]
    everything = project.cli("log").stdout
    assert "Test <test@example.invalid>  added a.golden" in everything
    assert "no marker" in everything
    assert "code.txt" not in everything
    assert len(project.cli("log", "-n", "1", "--format", "json").json["changes"]) == 1
    assert "'nope'" in project.refuses("log", "nope")


def test_log_follows_a_move(project):
    def logged(*name):
        found = changes(project, *name)
        return [(c["action"], c["path"], c.get("from"), c["reasons"]) for c in found]

    project.update("a.golden", 3)
    project.write_baseline("report", "1\n")
    project.commit("add")
    project.git("mv", "a.golden", "c.golden")
    project.git("mv", ".golden/report", ".golden/invoice")
    project.git("mv", "b.golden", "unguarded.txt")
    project.approve("b.golden", reason="unguard")
    project.commit("move")
    assert logged("b.golden")[0] == ("moved", "unguarded.txt", "b.golden", ["unguard"])
    assert (
        logged("c.golden")
        == logged("a.golden")
        == [
            ("moved", "c.golden", "a.golden", []),
            ("rewritten", "a.golden", None, ["edited 3"]),
            ("added", "a.golden", None, []),
        ]
    )
    assert [change[:2] for change in logged("invoice")] == [
        ("moved", ".golden/invoice"),
        ("added", ".golden/report"),
    ]
    assert sorted(change[:2] for change in logged("-n", "3")) == [
        ("deleted", "b.golden"),
        ("moved", ".golden/invoice"),
        ("moved", "c.golden"),
    ]
    assert "from: a.golden" in project.cli("log", "c.golden").stdout


ADDED = ("added", "free")


def test_a_clean_merge_of_two_approved_edits_is_no_change(project):
    project.branch("work")
    project.update("a.golden", 29)
    project.switch("main")
    project.update("a.golden", 1)
    project.git("merge", "--no-edit", "work")
    approved = {("rewritten", "approved", f"edited {line}") for line in (1, 29)}
    assert set(logged(project, "a.golden")) == {*approved, ADDED}
    assert "no marker" not in project.cli("log").stdout


def test_it_names_who_changed_the_value_and_who_committed_the_marker(project):
    project.branch("bump")
    for text in ("first", "second"):
        project.edit("a.golden", 3, text)
        authored(project, "bot")
    assert logged(project, "a.golden") == [("rewritten", "refused")] * 2 + [ADDED]
    project.approve(base="main", reason="checked")
    authored(project, "owner")
    for change in changes(project, "a.golden")[:2]:
        (approval,) = change["approvals"]
        assert (change["author"][:3], approval["author"][:5]) == ("bot", "owner")
        assert approval["commit"] == project.git("rev-parse", "HEAD")
    shown = project.cli("log", "a.golden", "-n", "1").stdout
    assert "bot <bot@example.invalid>  rewritten a.golden" in shown
    assert "reason: checked\n    marker: committed by owner <owner@example.invalid> in" in shown


def test_markers_that_say_the_same_are_shown_once(project):
    project.branch("work")
    for line in (3, 9):
        project.edit("a.golden", line)
        project.approve(reason="the same")
        project.commit()
    project.switch("main")
    project.git("merge", "--squash", "work")
    project.commit()
    assert len(changes(project, "a.golden")[0]["approvals"]) == 2
    assert project.cli("log", "a.golden").stdout.count("reason: the same") == 1


def test_a_later_approval_holds_after_a_rebase(project):
    project.branch("work")
    for line in (3, 9):
        project.edit("a.golden", line)
        project.commit()
    project.approve(base="main", reason="both")
    project.commit()
    project.switch("main")
    project.edit("a.golden", 25)
    project.commit("smuggled")
    project.git("rebase", "main", "work")
    both = ("rewritten", "approved", "both")
    assert logged(project, "a.golden") == [both, both, ("rewritten", "refused"), ADDED]


def test_an_approval_of_something_else_does_not_excuse_an_earlier_change(project):
    project.branch("work")
    project.commit(files={"a.golden": "666\n"})
    project.commit(files={"a.golden": numbered("a")})
    project.update("a.golden", 3)
    assert [row[1] for row in logged(project, "a.golden")] == [
        "approved",
        "draft",
        "refused",
        "free",
    ]


def test_a_marker_that_the_branch_committed_first_counts(project):
    project.branch("work")
    project.edit("a.golden", 3)
    project.approve(reason="apart")
    project.git("commit", "--message", "marker", ".golden")
    project.commit()
    assert logged(project, "a.golden")[0] == ("rewritten", "approved", "apart")


def test_it_follows_a_rename_with_an_edit(project):
    project.update("a.golden", 5)
    project.git("mv", "a.golden", "c.golden")
    project.update("c.golden", 20)
    found = [
        (change["action"], change["path"], change.get("from"))
        for change in changes(project, "c.golden")
    ]
    assert found == [
        ("rewritten", "c.golden", "a.golden"),
        ("rewritten", "a.golden", None),
        ("added", "a.golden", None),
    ]
    assert [row[2:] for row in logged(project, "c.golden")] == [("edited 20",), ("edited 5",), ()]


def test_it_follows_a_file_that_one_branch_renamed_and_another_edited(project):
    project.branch("work")
    project.git("mv", "a.golden", "c.golden")
    project.commit()
    project.switch("main")
    project.update("a.golden", 5)
    project.git("merge", "--no-edit", "work")
    *later, first = logged(project, "c.golden")
    assert sorted(later) == [("moved", "free"), ("rewritten", "approved", "edited 5")]
    assert first == ADDED


def test_a_merge_answers_for_its_own_edit_and_for_an_update_that_it_drops(project):
    project.branch("work")
    project.commit(files={"code.txt": "v2\n"})
    project.switch("main")
    project.update("a.golden", 3)
    project.switch("work")
    project.git("merge", "--no-commit", "--strategy=ours", "main")
    project.edit("b.golden", 7)
    project.commit("merge", {"c.golden": "new\n"})
    dropped = [("rewritten", "refused"), ("rewritten", "approved", "edited 3"), ADDED]
    assert logged(project, "a.golden") == dropped
    assert logged(project, "b.golden") == [("rewritten", "refused"), ADDED]
    assert logged(project, "c.golden") == [ADDED]


def test_an_approved_resolution_has_its_reason(project):
    project.conflict()
    project.write("a.golden", numbered("a"))
    project.update("a.golden", 3, "both")
    assert logged(project, "a.golden")[0] == ("rewritten", "approved", "ours 3", "both 3")


def test_a_true_revert_needs_no_marker_but_a_used_one_approves_nothing(project):
    undone = project.update("a.golden", 3)
    (marker,) = project.markers()
    content = marker.read_bytes()
    project.cli("prune")
    project.commit()
    project.git("revert", "--no-edit", undone)
    assert f"reverts: {undone[:12]} update" in project.cli("log", "a.golden", "-n1").stdout
    project.edit("a.golden", 3)
    project.commit("again", {marker.relative_to(project.path): content})
    assert project.refused("HEAD^") == ["a.golden"]
    assert logged(project, "a.golden")[:2] == [("rewritten", "refused"), ("rewritten", "approved")]


def test_a_name_that_a_branch_vacated_and_took_again_has_no_marker(project):
    project.branch("work")
    project.git("mv", "a.golden", "c.golden")
    project.commit()
    project.commit(files={"a.golden": "666\n"})
    assert logged(project, "a.golden")[:2] == [("added", "refused"), ("moved", "free")]


def test_each_commit_is_judged_by_the_config_of_its_time(project):
    project.commit(files={"code.txt": "v2\n"})
    project.commit(files={CONFIG: "[guard", "code.txt": "v3\n"})
    project.commit(files={CONFIG: '[guard]\npaths = ["*.txt"]\nmarkers = ["file", "trailer"]\n'})
    project.commit("work\n\nGolden-Update: code.txt: newer", {"code.txt": "v4\n"})
    verdicts = [("approved", "newer"), ("unknown",), ("unguarded",), ("free",)]
    assert [row[1:] for row in logged(project, "code.txt")] == verdicts
    assert "no marker" not in project.cli("log", "code.txt").stdout


def test_a_draft_stays_one_once_its_branch_is_merged(project):
    project.commit(files={CONFIG: f"{GUARD}drafts = true\n"})
    project.branch("work")
    for text in ("1\n", "2\n"):
        project.commit(files={"c.golden": text})
    project.switch("main")
    project.git("merge", "--no-ff", "work")
    project.commit(files={"c.golden": "3\n"})
    assert [row[1] for row in logged(project, "c.golden")] == ["refused", "draft", "free"]


def test_a_shallow_clone_says_where_its_knowledge_ends(project, tmp_path):
    edge = project.update("a.golden", 3)
    project.update("a.golden", 4)
    clone = project.clone(tmp_path / "clone", "--depth=2")
    assert logged(clone, "a.golden") == [("rewritten", "approved", "edited 4")]
    assert clone.cli("log", "b.golden", "--format", "json").json["shallow"] == [edge]
    last = clone.cli("log", "a.golden").stdout.splitlines()[-1]
    assert edge[:12] in last and "git fetch --unshallow" in last


def test_a_folder_stands_for_its_guarded_files(project):
    project.commit(files={"pkg/c.golden": "1\n", "pkg/code.txt": "1\n"})
    assert [change["path"] for change in changes(project, ".", cwd="pkg")] == ["pkg/c.golden"]
    assert "did you mean 'pkg/c.golden'" in project.refuses("log", "pkg/c.goldn")


def test_a_clean_merge_of_an_unguarded_file_is_no_change_either(project):
    project.commit(files={"code.txt": numbered("code")})
    project.branch("work")
    for line in (1, 29):
        project.edit("code.txt", line)
        project.commit()
        project.switch("main")
    project.git("merge", "--no-edit", "work")
    assert len(changes(project, "code.txt")) == 4
    project.edit("code.txt", 15)
    project.git("commit", "--all", "--amend", "--no-edit")
    assert len(changes(project, "code.txt")) == 5


def test_a_ledger_is_judged_by_its_own_rules(project):
    for code in (1, 2):
        project.run(SCRIPTS / "rewind", "run", "sh", "-c", f"exit {code}", code=code)
        project.commit()
    journal = ".rewind/journal.jsonl"
    project.commit(files={journal: project.read(journal).splitlines(keepends=True)[0]})
    assert logged(project, ".rewind") == [("rewritten", "refused"), ("extended", "free"), ADDED]


def test_a_family_stands_for_all_its_members(project):
    for name in ("one", "two"):
        project.write(f"in/{name}.txt", f"{name}\n")
    project.write_baseline("cases", "another\n")
    project.cli("freeze", "case", "--each", "in/*.txt", "--cmd", "cat {input}")
    project.commit()
    members = sorted(
        path.name for path in (project / ".golden").glob("case?*/") if path.name != "cases"
    )
    assert len(members) == 2
    assert [change["path"] for change in changes(project, "case")] == [
        f".golden/{member}" for member in members
    ]


def test_a_known_secret_in_a_reason_is_redacted(project):
    secret = "correct-horse-battery-77"
    project.edit("a.golden", 3)
    project.approve(reason=f"rotated to {secret} today")
    project.commit(f"Rotate to {secret}")
    project.git("revert", "--no-edit", "HEAD")
    for name in ("text", "json"):
        shown = project.cli("log", "--format", name, env={"DB_PASSWORD": secret}).stdout
        assert "horse" not in shown and "rotated to [REDACTED" in shown, name


def test_a_later_approval_holds_for_a_value_that_had_other_names_in_between(project):
    project.branch("work")
    project.git("mv", "a.golden", "c.golden")
    project.commit()
    project.edit("c.golden", 3)
    project.commit()
    project.git("mv", "c.golden", "d.golden")
    project.commit()
    assert logged(project, "d.golden")[1] == ("rewritten", "refused")
    project.approve(base="main", reason="checked")
    project.commit()
    assert logged(project, "d.golden")[1] == ("rewritten", "approved", "checked")
