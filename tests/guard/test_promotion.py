"""A range that holds the commits of a main line, as when main is merged into a release."""

from hashlib import sha1
from itertools import pairwise

import pytest

from tests.guard.project import JEST, SNAP, TRAILERS, Project, approved, jest, sealed, started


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


NOTE = "judged as the promotion of a main line"


@pytest.fixture
def week(tmp_path):
    """On main, which `release` is about to fall behind."""
    config = f'main_lines = ["release", "release-*"]\n{TRAILERS}'
    project = Project.guarded(tmp_path / "project", config=config)
    project.git("branch", "release")
    return project


def prune(project):
    project.git("rm", "-r", "--quiet", ".golden/.updates")
    project.commit("prune")


def move(project, old, new):
    project.git("mv", old, new)
    project.commit("move")


def edits(project):
    project.update("a.golden", 3)
    prune(project)
    project.update("a.golden", 3, "again")
    project.update("b.golden", 9)


def renames(project):
    move(project, "a.golden", "c.golden")
    project.update("c.golden", 3)
    move(project, "c.golden", "d.golden")


def a_rename_with_an_edit(project):
    project.git("mv", "a.golden", "c.golden")
    project.edit("c.golden", 3)
    approved(project)
    project.update("c.golden", 9)


def a_deletion(project):
    project.remove("a.golden")
    approved(project)


def a_revert(project):
    update = project.update("a.golden", 3)
    project.update("a.golden", 9)
    project.git("revert", "--no-edit", update)


def a_trailer(project):
    project.update("a.golden", 3)
    project.edit("a.golden", 9)
    project.commit("Edit\n\nGolden-Update: a.golden: by trailer")
    project.update("a.golden", 9, "again")


def merged_pull_requests(project):
    for line in (3, 20):
        project.branch(f"line-{line}", "release")
        project.update("a.golden", line)
        project.switch("main")
        project.git("merge", "--no-ff", "--no-edit", f"line-{line}")


def promotions(project):
    """Main judged against `release`: as a pull request, its merge commit, and a push of that."""
    before = project.git("rev-parse", "release")
    yield project.judge(base="release")
    project.git("checkout", "--quiet", "--detach", "release")
    project.git("merge", "--no-ff", "--no-edit", "main")
    yield project.judge(base="release")
    project.git("checkout", "--quiet", "-B", "release")
    yield project.judge(base=before)


def errors(report):
    return [finding.path for finding in report.findings if finding.severity == "error"]


WEEKS = [
    edits,
    renames,
    a_rename_with_an_edit,
    a_deletion,
    a_revert,
    a_trailer,
    merged_pull_requests,
]


@pytest.mark.parametrize("work", WEEKS)
def test_pruned_markers_count_and_the_report_says_so(week, work):
    work(week)
    prune(week)
    for report in promotions(week):
        assert errors(report) == []
        assert any(finding.reason for finding in report.findings)
        assert any(NOTE in note for note in report.notes)


@pytest.mark.parametrize("work", [edits, a_revert, a_trailer, merged_pull_requests])
@pytest.mark.parametrize("when", ["before", "after"])
def test_an_unapproved_edit_on_the_way_is_refused(week, work, when):
    def unapproved():
        week.edit("a.golden", 28, "unapproved")
        week.commit()

    if when == "before":
        unapproved()
    work(week)
    prune(week)
    if when == "after":
        unapproved()
    assert [errors(report) for report in promotions(week)] == [["a.golden"]] * 3


def test_a_release_with_a_hotfix_of_its_own_takes_the_week(week):
    edits(week)
    prune(week)
    week.switch("release")
    week.update("a.golden", 25, "hotfix")
    week.switch("main")
    assert [errors(report) for report in promotions(week)] == [[]] * 3


def test_the_hook_passes_the_merge_of_a_week(week):
    edits(week)
    prune(week)
    week.switch("release")
    week.update("a.golden", 25, "hotfix")
    week.git("merge", "--no-commit", "main")
    assert week.refused() == []


def test_the_pre_push_hook_passes_a_week(week, tmp_path):
    remote = tmp_path / "remote.git"
    week.git("init", "--quiet", "--bare", remote)
    week.git("remote", "add", "origin", remote)
    edits(week)
    prune(week)
    week.git("push", "origin", "main", "release")
    week.write(".git/hooks/pre-push", '#!/bin/sh\ngolden-hooks hook pre-push "$@"\n').chmod(0o755)
    week.git("push", "origin", "main:release")
    week.commit("unapproved", {"a.golden": "666\n"})
    assert "unmarked-update" in week.run("git", "push", "origin", "main:release", code=1).output


def test_a_week_with_a_ledger(week):
    def record(text):
        week.run("rewind", "run", "sh", "-c", f"echo {text} >&2; exit 3", code=3)

    record("first")
    week.git("branch", "--force", "release", week.commit())
    record("second")
    week.commit()
    week.remove(".rewind")
    record("afresh")
    approved(week, reason="start the ledger afresh")
    week.verify("--base", "HEAD^")
    record("more")
    week.commit()
    week.verify("--base", "release")
    prune(week)
    assert week.verify("--base", "release", code=None).errors == []


def test_a_rewritten_ledger_is_refused_in_a_week(week):
    week.run("rewind", "run", "sh", "-c", "echo first >&2; exit 3", code=3)
    week.git("branch", "--force", "release", week.commit())
    edits(week)
    week.remove(".rewind")
    week.run("rewind", "run", "sh", "-c", "echo afresh >&2; exit 3", code=3)
    prune(week)
    refused = week.verify("--base", "release", code=1).errors
    assert ".rewind/journal.jsonl" in [path for _, path in refused]


def test_the_note_is_printed_only_where_it_decided_something(week):
    week.update("a.golden", 3)
    week.update("a.golden", 9)
    assert NOTE not in week.cli("verify", "--base", "release").output
    prune(week)
    for name in ("text", "markdown", "json"):
        assert NOTE in week.cli("verify", "--base", "release", "--format", name).stdout


def test_a_branch_that_builds_on_the_week_cannot_prune_its_own_marker(week):
    edits(week)
    week.branch("work")
    week.update("b.golden", 25)
    prune(week)
    assert week.refused("release") == ["b.golden"]


@pytest.mark.parametrize("branch", ["work", "release-2", "main"])
@pytest.mark.parametrize("how", ["moved", "deleted with approval"])
def test_a_name_that_comes_back_with_another_value_needs_a_marker(week, branch, how):
    week.git("checkout", "--quiet", "-B", branch)
    if how == "moved":
        move(week, "a.golden", "legacy.golden")
    else:
        a_deletion(week)
        prune(week)
    week.commit("reuse the name", {"a.golden": "666\n"})
    assert week.refused("release") == ["a.golden"]


def test_the_main_line_can_approve_a_name_that_came_back(tmp_path):
    project = started(tmp_path, {SNAP: jest(("a 1", "one"), ("b 1", "two"))}, JEST)
    project.switch("main")
    project.git("branch", "release")
    approved(project, {SNAP: jest(("a 1", "one"), ("b 1", "three"))})
    prune(project)
    project.commit("rename", {SNAP: jest(("b 1", "three"), ("c 1", "one"))})
    project.commit("reuse", {SNAP: jest(("a 1", "four"), ("b 1", "three"), ("c 1", "one"))})
    assert project.refused("release") == [SNAP]
    project.cli("approve", SNAP, "--base", "release", "--reason", "another test now")
    project.commit("approve")
    assert project.refused("release") == []


def commit_each(project, contents):
    """Commit each set of files to the current branch, faster than `git commit` would."""
    stream = [f"reset refs/heads/{(branch := project.git('branch', '--show-current'))}\n"]
    stream.append(f"from {project.git('rev-parse', 'HEAD')}\n")
    for files in contents:
        stream.append(f"commit refs/heads/{branch}\ncommitter T <t@example.invalid> 1 +0000\n")
        stream.append("data 4\nwork\n")
        for path, text in files.items():
            stream.append(f"M 100644 inline {path}\ndata {len(text.encode())}\n{text}\n")
    project.git("fast-import", "--quiet", stdin="".join(stream))
    project.git("reset", "--hard")


def test_hundreds_of_pruned_edits_of_one_file_pass(week):
    def update(number, old, new):
        ids = [sha1(f"blob {len(text)}\0{text}".encode()).hexdigest() for text in (old, new)]
        step = {"path": "a.golden", "from": ids[0], "to": ids[1]}
        path, marker = sealed({"reason": f"edit {number}", "version": 2, "changes": [step]})
        return {"a.golden": new, path: marker.decode()}

    values = [week.read("a.golden"), *(f"total {number}\n" for number in range(310))]
    commit_each(week, (update(at, *pair) for at, pair in enumerate(pairwise(values))))
    week.cli("prune")
    week.commit()
    assert week.markers() == []
    assert week.rules("release") == ["marked-update"]


def test_a_long_merge_without_markers_is_refused_for_every_file(week):
    names = [f"{number:02}.golden" for number in range(39)]
    week.git("branch", "--force", "release", week.commit(files={it: f"{it}\n" for it in names}))
    commit_each(week, ({names[number % 39]: f"edit {number}\n"} for number in range(119)))
    assert [errors(report) for report in promotions(week)] == [names] * 3


@pytest.mark.parametrize("is_pruned", [True, False])
def test_a_value_that_the_main_line_superseded_does_not_come_back(week, is_pruned):
    for value in ("2\n", "3\n"):
        approved(week, {"a.golden": value})
    if is_pruned:
        week.remove(".golden/.updates")
        week.commit("prune")
    week.branch("promote")
    assert week.refused("release") == []
    week.commit("the bug returns", {"a.golden": "2\n"})
    assert week.refused("release") == ["a.golden"]
