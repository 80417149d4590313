"""The marker that `approve` writes stays valid and small, and is never left half written."""

import json

from tests.dying import killed_at_each_step
from tests.guard.project import started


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
