import pytest

from tests.git.branches.support import RELEASES
from tests.guard.project import CONFIG, GUARD

REWRITE = {"a.golden": "rewritten\n"}
REFUSAL = "unmarked-update a.golden"


@pytest.mark.parametrize(("config", "tracking"), [(GUARD, "--track"), (RELEASES, "--no-track")])
def test_a_backport_is_judged_against_its_release_branch(project, config, tracking):
    project.commit(files={CONFIG: config})
    project.branch("release/1")
    project.commit("a hotfix from before the hooks", {"b.golden": "fixed\n"})
    project.publish("origin", "main", "release/1")
    project.git("switch", "--create", "backport", tracking, "origin/release/1")
    project.update("a.golden", 3)
    project.push("origin", "backport")
    project.commit(files=REWRITE)
    output = project.push("origin", "HEAD", code=1)
    assert REFUSAL in output
    assert "b.golden" not in output


@pytest.mark.parametrize("published", [["trunk"], ["one", "two"]])
def test_a_push_is_judged_whatever_the_default_branch_is_called(project, published):
    project.git("branch", "--move", "work")
    project.publish("up", *(f"work:{name}" for name in published))
    project.commit(files=REWRITE)
    assert REFUSAL in project.push("up", "work", code=1)


def test_a_push_to_a_url_is_judged_from_what_that_remote_has(project):
    remote = project.publish("origin", "main")
    project.git("remote", "remove", "origin")
    project.commit(files=REWRITE)
    assert REFUSAL in project.push(remote.path, "main:work", code=1)

    newer = remote.git("commit-tree", "-p", "main", "-m", "newer", "main^{tree}")
    remote.git("update-ref", "refs/heads/main", newer)
    assert "fetch from that remote" in project.push(remote.path, "main:work", code=1)


def test_the_first_push_to_an_empty_remote_passes(project):
    project.commit(files=REWRITE)
    project.publish("origin")
    project.push("origin", "main")


def test_a_force_push_may_not_drop_an_update_from_a_release_branch(project):
    project.commit(files={CONFIG: RELEASES})
    project.branch("release/1")
    project.update("a.golden", 3)
    project.publish("origin", "main", "release/1")
    project.git("reset", "--hard", "HEAD^")
    assert REFUSAL in project.push("--force", "origin", "release/1", code=1)


@pytest.mark.parametrize("way", ["its config", "a local main line", "its upstream", "a new line"])
def test_a_push_cannot_make_its_own_commits_the_base(project, way):
    project.commit(files={CONFIG: RELEASES})
    project.publish("origin", "main")
    project.branch("work")
    project.commit(files=REWRITE)
    project.git("push", "--set-upstream", "origin", "work")
    project.commit(files={CONFIG: f'main_lines = ["work"]\n{GUARD}'} if "config" in way else {})
    if way == "a local main line":
        project.git("branch", "release/1")
    target = "work:release/2" if way == "a new line" else "work"
    assert REFUSAL in project.push("origin", target, code=1)
