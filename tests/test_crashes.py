"""After a kill or a full disk, each command leaves the old state or the new one, whole."""

import hashlib

import pytest

from golden_hooks.guard.marker import parse_marker
from tests.dying import ever_more_room, killed_at_each_step, on_a_small_disk
from tests.guard.project import Project

OLD, NEW = "old\n" * 3000, "new\n" * 3000
COMMANDS = {
    "freeze": ("freeze", "report", "--file", "data.txt", "--force"),
    "update": ("check", "--update"),
    "approve": ("approve", "a.golden", "--reason", "intended"),
}


def prepared(path):
    project = Project.guarded(path)
    project.write_baseline("report", OLD, "cat data.txt")
    project.commit(files={"data.txt": OLD})
    project.write("data.txt", NEW)
    project.edit("a.golden", 3)
    return project


def state_of(project):
    """`old` or `new`; anything in between fails."""
    output = project.read(".golden/report/output.txt")
    assert output in (OLD, NEW)
    assert f'"{_sha(output)}"' in project.read(".golden/report/meta.json")
    for marker in project.markers():
        assert parse_marker(marker.name, marker.read_bytes())
    staged = project.git("diff", "--cached", "--name-only").split()
    assert len(staged) in (0, 2)  # The marker and its file, or neither.
    return "new" if staged or output == NEW else "old"


def _sha(text):
    return hashlib.sha256(text.encode()).hexdigest()


@pytest.mark.parametrize("name", COMMANDS)
def test_a_kill_at_each_step(tmp_path, monkeypatch, name):
    original = prepared(tmp_path / "original")
    states = list(
        map(state_of, killed_at_each_step(original, COMMANDS[name], tmp_path, monkeypatch))
    )
    assert states == sorted(states, reverse=True)
    assert set(states[:-1]) == {"old", "new"}


def fill_the_disk(disk, name):
    project = prepared(disk / "project")
    failures = 0
    for _ in ever_more_room(disk):
        result = project.cli(*COMMANDS[name], code=None)
        if result.returncode == 0:
            break
        failures += 1
        assert (result.returncode, state_of(project)) == (2, "old"), result.output
        assert "space" in result.stderr.lower(), result.stderr
    assert failures > 1
    assert state_of(project) == "new"


@pytest.mark.parametrize("name", COMMANDS)
def test_a_full_disk(folder, name):
    on_a_small_disk(folder, fill_the_disk, name)
