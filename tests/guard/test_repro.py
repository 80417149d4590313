"""Hard cases: an approval covers no more than it showed, and honest work passes."""

import hashlib
import json

import pytest

from golden_hooks import engine
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.git import objects
from golden_hooks.git.change import select_change
from golden_hooks.git.repository import Repository
from golden_hooks.options import Options
from tests.dying import killed_at_each_step
from tests.guard.project import CONFIG, GUARD, Project, numbered
from tests.support import PROJECT

SNAP = "__snapshots__/a.test.js.snap"
JEST = '[guard]\npresets = ["jest"]\n'


def jest(*entries):
    rows = (f"\nexports[`{name}`] = `{value}`;\n" for name, value in entries)
    return "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n" + "".join(rows)


def started(path, files, config=GUARD):
    """A repository whose main holds these files, on the branch `work`."""
    project = Project.create(path)
    project.commit("start", {CONFIG: config, **files})
    project.branch("work")
    return project


def approved(project, files=None, reason="intended"):
    for name, content in (files or {}).items():
        project.write(name, content)
    assert project.approve(reason=reason).markers
    return project.commit(reason)


def hook_refuses(project):
    project.git("add", "--all")
    return project.refused()


# An approval covers what it showed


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


def test_a_pending_glob_does_not_free_a_file_that_another_preset_guards(tmp_path):
    files = {"pay.received.golden": "1\n", "a.golden": "2\n", "a.approved.txt": "3\n"}
    project = started(tmp_path, files, '[guard]\npresets = ["go", "approvaltests"]\n')
    project.remove("pay.received.golden")
    assert hook_refuses(project) == ["pay.received.golden"]


@pytest.mark.parametrize("name", ["A.golden", "aux.golden", "what?.golden"])
def test_a_name_that_another_system_cannot_check_out_is_refused(project, name):
    project.write(name, "new\n")
    assert name in hook_refuses(project)


def test_a_tag_called_main_is_ambiguous_whatever_git_is_told(project):
    project.branch("work")
    project.edit("a.golden", 3)
    project.commit()
    project.git("tag", "main")
    project.git("config", "core.warnAmbiguousRefs", "false")
    assert "main" in project.refuses("verify", "--base", "main")


# Honest work stays approved


def test_pull_requests_that_each_passed_pass_as_one_range(project):
    def land(branch):
        project.switch(branch)
        assert project.refused("main") == []
        project.switch("main")
        project.git("merge", "--squash", branch)
        project.commit("land")

    project.git("branch", "release")
    project.branch("feature")
    project.update("a.golden", 20)
    project.branch("bump1", "main")
    project.update("a.golden", 1, "1.1")
    land("bump1")
    land("feature")
    project.branch("bump2")
    project.update("a.golden", 1, "1.2")
    land("bump2")
    assert project.refused("release") == []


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


def test_a_new_first_assertion_renumbers_the_others_with_a_notice(tmp_path):
    def files(*values):
        checks = "".join(f"  expect(f({value})).toMatchSnapshot();\n" for value in values)
        entries = ((f"sums {number}", value) for number, value in enumerate(values, 1))
        return {SNAP: jest(*entries), "a.test.js": f"test('sums', () => {{\n{checks}}});\n"}

    project = started(tmp_path, files(10, 20, 30), JEST)
    project.commit("assert more", files(5, 10, 20, 30))
    assert project.rules("main") == ["renamed-snapshot"]


def test_two_approved_edits_merged_by_union(tmp_path):
    project = started(tmp_path, {"a.golden": numbered("a"), ".gitattributes": "* merge=union\n"})
    project.update("a.golden", 3, "ours")
    project.switch("main")
    project.update("a.golden", 3, "theirs")
    project.switch("work")
    project.git("merge", "--no-edit", "main")
    is_listed = "union merge" in (PROJECT / "docs/markers.md").read_text().lower()
    assert project.refused("main") == [] or is_listed


@pytest.mark.parametrize("drafts", [True, False])
def test_with_drafts_a_snapshot_that_is_new_on_the_branch_can_be_edited(tmp_path, drafts):
    project = started(tmp_path, {"a.golden": "1\n"}, f"{GUARD}drafts = {json.dumps(drafts)}\n")
    project.commit("add", {"new.golden": "draft\n"})
    project.write("new.golden", "final\n")
    assert hook_refuses(project) == ([] if drafts else ["new.golden"])
    project.commit()
    assert project.refused("main") == []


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


def test_a_trailer_for_a_rewritten_journal_gets_one_verdict(tmp_path):
    project = started(tmp_path, {"a.golden": "1\n"}, f'{GUARD}markers = ["file", "trailer"]\n')

    def record(text):
        project.run("rewind", "run", "sh", "-c", f"echo {text} >&2; exit 3", code=3)

    record("first")
    base = project.commit()
    project.remove(".rewind")
    record("second")
    project.git("add", "--all")
    message = "Rewrite\n\nGolden-Update: .rewind/journal.jsonl: start afresh\n"
    with Repository.discover(project.path) as repo:
        options = Options(only=("markers", "ledger"), message=message)
        hook_passes = engine.verify(select_change(repo, staged=True), options).ok
    project.commit(message)
    project.verify("--base", base, code=0 if hook_passes else 1)


# Markers


def test_a_formatter_does_not_void_a_marker(project):
    project.branch("work")
    project.edit("a.golden", 3)
    project.approve()
    (marker,) = project.markers()
    marker.write_text(json.dumps(json.loads(marker.read_bytes()), indent=4))
    project.commit()
    assert project.rules("main") == ["marked-update"]


def test_a_marker_written_in_an_ascii_locale_holds_in_utf_8(tmp_path):
    project = started(tmp_path, {"é.golden": "1\n"})
    project.write("é.golden", "2\n")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": 0, "PYTHONCOERCECLOCALE": 0}
    project.cli("approve", "--all", "--reason", "two", env=ascii_only)
    assert project.verify("--staged", env={"LC_ALL": "C.UTF-8"}).findings("marked-update")


def test_a_marker_does_not_grow_with_those_before_it(project):
    for number in range(6):
        project.branch(f"update{number}")
        project.update("a.golden", 1, f"version {number}")
        project.switch("main")
        project.git("merge", "--squash", f"update{number}")
        project.commit("land")
    (lines,) = {len(marker.read_bytes().splitlines()) for marker in project.markers()}
    assert lines <= 8


def test_approving_again_before_the_commit_replaces_the_reason(project):
    project.edit("a.golden", 3)
    project.approve("a.golden", reason="wip")
    project.approve("a.golden", reason="VAT rises to 21%")
    assert [found.reason for found in project.judge(staged=True).findings] == ["VAT rises to 21%"]
    assert len(project.markers()) == 1


def test_a_killed_approve_leaves_nothing_stray_to_stage(project, tmp_path, monkeypatch):
    project.edit("a.golden", 3)
    command = ("approve", "a.golden", "--reason", "intended")
    for killed in killed_at_each_step(project, command, tmp_path, monkeypatch):
        killed.git("add", "--all")
        staged = killed.git("diff", "--cached", "--name-only").split()
        markers = [marker.relative_to(killed.path).as_posix() for marker in killed.markers()]
        assert staged == [*markers, "a.golden"]
        assert killed.refused() == ([] if markers else ["a.golden"])


# Large files


@pytest.fixture
def too_large(monkeypatch):
    """Content past the size limit, which is lowered for the test."""
    monkeypatch.setattr(objects, "SIZE_LIMIT", 10_000)
    return "large\n" * 10_000


def test_a_file_past_the_size_limit_is_refused_when_it_is_added(project, too_large):
    project.write("large.golden", too_large)
    try:
        assert hook_refuses(project) == ["large.golden"]
    except GoldenHooksError as error:
        assert "large.golden" in error.cause


@pytest.mark.parametrize("how", ["deleted", "moved to LFS"])
def test_a_file_past_the_size_limit_can_leave_with_a_marker(project, too_large, how):
    project.commit("before the limit", {"large.golden": too_large})
    project.remove("large.golden")
    if how == "moved to LFS":
        oid = hashlib.sha256(too_large.encode()).hexdigest()
        pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\n"
        project.write("large.golden", f"{pointer}size {len(too_large)}\n")
    project.approve()
    assert hook_refuses(project) == []


def test_a_file_with_very_many_hunks_is_approved_as_a_whole(tmp_path):
    def rows(word):
        return "".join(f"{number}\n{word}{number}\n" for number in range(100_000))

    project = started(tmp_path, {"a.golden": rows("a")})
    approved(project, {"a.golden": rows("b")})
    assert project.refused("main") == []
    assert project.markers()[0].stat().st_size < 1000
