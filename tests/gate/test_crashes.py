"""After a kill or a full disk, a story has passed only if its evidence is whole."""

from golden_hooks.gate.stories import Board
from golden_hooks.git.repository import Repository
from tests.dying import ever_more_room, killed_at_each_step, on_a_small_disk
from tests.gate.project import gate, screenless
from tests.support import Repo


def state_of(project):
    with Repository.discover(project.path) as repo:
        board = Board(repo)
        status = board.status("checkout")
        assert board.fault is None
        if status.last_pass:
            assert board.proof(status.last_pass).pack.status == "unaltered"
    return status.state


def test_a_kill_at_each_step(repo, tmp_path, monkeypatch):
    screenless(repo, "true")
    states = list(
        map(state_of, killed_at_each_step(repo, ("gate", "checkout"), tmp_path, monkeypatch))
    )
    assert states == sorted(states)
    assert set(states[:-1]) == {"open", "passed"}


def fill_the_disk(disk):
    project = screenless(Repo.create(disk / "project"), "true")
    outcomes = []
    for _ in ever_more_room(disk):
        outcomes.append(gate(project, code=None)["ok"])
        (disk / "filler").unlink()
        assert state_of(project) == ("passed" if outcomes[-1] else "open")
        if outcomes[-1]:
            break
    assert len(outcomes) > 2


def test_a_full_disk(folder):
    on_a_small_disk(folder, fill_the_disk)
