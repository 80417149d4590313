import hashlib
import itertools
import json
import re

import pytest

from tests.guard.project import CONFIG, GUARD, Project


@pytest.fixture
def project(tmp_path):
    project = Project.guarded(tmp_path / "project")
    project.write_baseline("report", "one\ntwo\n")
    project.commit()
    return project


def test_the_marker_format(project):
    old = project.git("rev-parse", "HEAD:a.golden")
    project.edit("a.golden", 3)
    project.cli("approve", "a.golden", "--reason", "VAT rises to 21%")
    (marker,) = project.markers()
    document = json.loads(marker.read_bytes())
    canonical = json.dumps(document, sort_keys=True, separators=(",", ":"))
    digest = hashlib.sha256(canonical.encode()).hexdigest()[:12]
    assert re.fullmatch(rf"\d{{4}}-\d\d-\d\d-vat-rises-to-21-{digest}\.json", marker.name)

    def weight(*lines):
        pairs = (f"{len(a) + 1} {a}\n{b}\n".encode() for a, b in itertools.pairwise(lines))
        return sum(int(hashlib.sha256(pair).hexdigest()[:32], 16) for pair in pairs)

    gain = weight("a line 2", "edited 3", "a line 4") - weight("a line 2", "a line 3", "a line 4")
    lines = ("a line 2", "a line 3", "a line 4", "a line 2", "edited 3", "a line 4")
    hunk = hashlib.sha256(f"3 {''.join(f'9 {line}{chr(10)}' for line in lines)}".encode())
    new, head = project.git("hash-object", "a.golden"), project.git("rev-parse", "HEAD")
    change = {"path": "a.golden", "from": old, "to": new, "edits": [f"{gain % 2**128:032x}"]}
    change["hunks"] = [hunk.hexdigest()[:16]]
    reason = "VAT rises to 21%"
    assert document == {"reason": reason, "version": 2, "after": head, "changes": [change]}
    assert len(marker.read_bytes().splitlines()) == 7


def test_only_what_is_named_is_staged_from_any_folder(project):
    project.write_baseline("report", "one\nthree\n")
    project.edit("a.golden", 3)
    project.write("sub/new.txt", "x\n")
    project.cli("approve", "report", "--reason", "x", cwd="sub")
    marker, *files = project.git("diff", "--cached", "--name-only").split()
    assert marker.startswith(".golden/.updates/")
    assert files == [".golden/report/meta.json", ".golden/report/output.txt"]
    assert "ALREADY APPROVED" in project.cli("approve", "report", "--reason", "x").stdout
    project.cli("approve", "--all", "--reason", "the rest")
    assert len(project.markers()) == 2
    assert project.git("status", "--short", "sub") == "?? sub/"
    assert project.refused() == []


def test_the_printed_command_carries_the_base_and_the_extra_guard(project):
    project.branch("work")
    project.commit(files={"code.txt": "v2\n"})
    flags = ("--base", "main", "--guard", "code.*", "--only", "markers")
    (finding,) = project.verify(*flags, code=1).findings()
    project.follow(finding["hint"])
    project.commit()
    assert project.verify(*flags).findings("marked-update")


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["a.golden"], "--reason"),
        (["a.golden", "--reason", " \u200b"], "reason is empty"),
        (["a.golden", "--reason", "why it changed."], "placeholder"),
        (["--reason", "x"], "names or --all"),
        (["a.golden", "--all", "--reason", "x"], "names or --all"),
        (["a.golden", "reprot", "--reason", "x"], "'reprot'"),
        (["report", "--reason", "x"], "--base"),
        (["code.txt", "--reason", "x"], "nothing to approve"),
        (["--all", "--base", "nowhere", "--reason", "x"], "'nowhere' is not a commit"),
    ],
)
def test_mistakes_change_nothing(project, args, words):
    project.edit("a.golden", 3)
    project.write("code.txt", "v2\n")
    assert words in project.refuses("approve", *args)


def test_a_locked_index_leaves_no_marker(project):
    project.edit("a.golden", 3)
    project.write(".git/index.lock", "")
    assert "locked" in project.refuses("approve", "a.golden", "--reason", "x")


def test_no_marker_is_written_through_a_link(project, folder):
    (project / ".golden/.updates").symlink_to(folder.path)
    project.edit("a.golden", 3)
    assert "leads outside" in project.refuses("approve", "a.golden", "--reason", "x")
    assert folder.state() == {}


def test_printed_commands_name_the_same_thing_in_every_folder(project):
    project.remove(".golden/report")
    for home in (".", "pkg"):
        project.write_baseline("total", "1\n", "cat data.txt", home)
    project.commit(files={"pkg/a.golden": "1\n", "data.txt": "1\n", "pkg/data.txt": "1\n"})
    project.write("data.txt", "2\n")
    project.edit("a.golden", 3)
    project.git("add", "--all")
    project.write("pkg/a.golden", "unrelated\n")
    for finding in project.verify("--staged", code=1).findings():
        command = finding["hint"].splitlines()[-1].rpartition("run: ")[2]
        if "--update" in command:
            command = project.follow(command, cwd="pkg").stdout.splitlines()[-1]
        assert "placeholder" in project.run("sh", "-c", command, cwd="pkg", code=2).stderr
        project.follow(command, cwd="pkg")
    project.verify("--staged")
    assert project.git("diff", "--name-only") == "pkg/a.golden"


def test_approving_more_than_was_staged_says_so(project):
    project.edit("a.golden", 3)
    project.git("add", "--all")
    project.edit("a.golden", 9)
    assert "had unstaged edits" in project.cli("approve", "a.golden", "--reason", "x").stderr


def publish_and_guard_pushes(project, tmp_path):
    project.git("remote", "add", "origin", Project.create(tmp_path / "remote", "--bare").path)
    project.git("push", "origin", "main")
    hook = '#!/bin/sh\ngolden-hooks hook pre-push --only markers "$@"\n'
    project.write(".git/hooks/pre-push", hook).chmod(0o755)


def test_a_force_push_that_drops_an_update_can_be_approved(project, tmp_path):
    project.update("a.golden", 3)
    publish_and_guard_pushes(project, tmp_path)
    project.git("reset", "--hard", "HEAD^")
    output = project.run("git", "push", "--force", "origin", "main", code=1).output
    (command,) = (line for line in output.splitlines() if " approve " in line)
    project.follow(command)
    project.commit()
    project.git("push", "--force", "origin", "main")


@pytest.mark.parametrize("left_on_disk", ["an ignored file", "a folder"])
def test_an_approved_deletion_stays_a_deletion(project, left_on_disk):
    project.git("rm", "--quiet", "--cached", "a.golden")
    if left_on_disk == "a folder":
        project.remove("a.golden")
        project.write("a.golden/inner", "x\n")
    else:
        project.write(".gitignore", "a.golden\n")
    project.git("add", "--all")
    project.cli("approve", "a.golden", "--reason", "x")
    assert "a.golden" not in project.git("ls-files").split("\n")
    assert project.rules() == ["marked-update"]


def test_deleting_a_marker_and_approving_again_changes_the_reason(project):
    project.edit("a.golden", 3)
    project.approve("a.golden", reason="a typo")
    project.remove(".golden/.updates")
    project.approve("a.golden", reason="the real one")
    assert [finding.reason for finding in project.judge(staged=True).findings] == ["the real one"]
    assert project.git("diff", "--name-only") == ""


@pytest.mark.parametrize("trick", ["config", "branch"])
def test_a_push_cannot_choose_what_it_is_judged_against(project, tmp_path, trick):
    publish_and_guard_pushes(project, tmp_path)
    project.branch("work")
    project.commit(files={"a.golden": "rewritten\n"})
    if trick == "config":
        project.commit(files={CONFIG: 'default_branch = "work"\n' + GUARD})
    else:
        project.git("branch", "origin/main")
        assert "more than one" in project.refuses("verify", "--base", "origin/main")
    assert "unmarked-update a.golden" in project.run("git", "push", "origin", "work", code=1).output


def test_a_branch_with_a_history_of_its_own_is_judged_from_its_own_tip(project, tmp_path):
    publish_and_guard_pushes(project, tmp_path)
    project.git("checkout", "--orphan", "pages")
    project.commit("another start")
    project.git("push", "origin", "pages")
    project.commit(files={"a.golden": "rewritten\n"})
    assert "unmarked-update" in project.run("git", "push", "origin", "pages", code=1).output
