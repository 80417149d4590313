"""Random honest histories are never refused; with one unapproved edit, they always are."""

import random

import pytest

from tests.markers.project import Project

# Lines far enough apart never conflict, so each actor edits lines of its own.
LINES = {"work": (3, 7, 11), "main": (15, 19), "side": (23, 27)}
SNEAKED = 30


class History:
    def __init__(self, project, seed):
        self.project = project
        self.random = random.Random(seed)
        self.hook_refused = False
        self.made = 0
        self.side_lines = list(LINES["side"])
        project.branch("work")

    def play(self, moves):
        for _ in range(moves):
            self.random.choice(self.MOVES)(self)

    def fresh(self):
        self.made += 1
        return f"text{self.made}"

    def pick(self, actor):
        return self.random.choice(("a.golden", "b.golden")), self.random.choice(LINES[actor])

    def commit(self, *flags):
        """As under the hook: what is staged must be allowed."""
        self.project.git("add", "--all")
        self.hook_refused |= bool(self.project.refused())
        self.project.git("commit", "--quiet", "--allow-empty", "--message", self.fresh(), *flags)

    def update(self, *flags):
        name, line = self.pick("work")
        self.project.edit(name, line, self.fresh())
        self.project.approve(name, reason=self.fresh())
        self.commit(*flags)

    def update_and_amend(self):
        self.update()
        self.update("--amend")

    def update_and_revert(self):
        self.update()
        self.project.git("revert", "--no-commit", "HEAD")
        self.commit()

    def add_file(self):
        self.project.write(f"{self.fresh()}.golden", f"{self.fresh()}\n")
        self.commit()

    def main_moves_on(self):
        self.project.switch("main")
        self.project.update(*self.pick("main"), self.fresh())
        self.project.switch("work")

    def merge_main(self):
        self.main_moves_on()
        self.project.git("merge", "--no-ff", "--no-commit", "main")
        self.commit()

    def rebase(self):
        self.main_moves_on()
        self.project.git("rebase", "main")

    def squash(self):
        self.project.git("reset", "--soft", self.project.git("merge-base", "main", "HEAD"))
        self.commit()

    def cherry_pick(self):
        if self.side_lines:
            self.project.branch(side := self.fresh(), "main")
            self.project.update("a.golden", self.side_lines.pop(), self.fresh())
            self.project.switch("work")
            self.project.git("cherry-pick", side)

    def land(self):
        """Merge the pull request, and return the commit that main was at."""
        before = self.project.git("rev-parse", "main")
        self.project.switch("main")
        self.project.git(
            "merge", "--no-commit", self.random.choice(("--squash", "--no-ff")), "work"
        )
        self.project.commit("land")
        return before

    MOVES = (
        *(update, update, update_and_amend, update_and_revert, add_file),
        *(main_moves_on, merge_main, rebase, squash, cherry_pick),
    )


# 68 cherry-picks a step from the very blob that later becomes the merge base.
@pytest.mark.parametrize("seed", [*range(8), 68])
def test_an_honest_history_is_never_refused(tmp_path, seed):
    history = History(Project.guarded(tmp_path), seed)
    for _ in range(4):
        history.play(2)
        assert history.project.refused("main") == []
    assert not history.hook_refused
    assert history.project.refused(history.land()) == []


@pytest.mark.parametrize("seed", range(8))
def test_one_unapproved_edit_is_always_refused(tmp_path, seed):
    history = History(Project.guarded(tmp_path), seed)
    history.play(seed % 7)
    name = history.random.choice(("a.golden", "b.golden"))
    history.project.edit(name, SNEAKED, "sneaked")
    history.commit()
    assert history.hook_refused
    history.play(7 - seed % 7)
    assert history.project.refused("main") == [name]
    assert history.project.refused(history.land()) == [name]
