import pytest

from golden_hooks.common.errors import ConfigError
from golden_hooks.config import Config, parse_config
from golden_hooks.git.branches.main_lines import is_listed, main_lines
from golden_hooks.git.history import is_reachable
from golden_hooks.git.repository import Repository
from tests.git.branches.support import RELEASES, Published
from tests.guard.project import CONFIG, GUARD


@pytest.fixture
def released(project):
    """`main` and `release/1` have each moved on since they parted, and are published."""
    project.commit(files={CONFIG: RELEASES})
    project.branch("release/1")
    project.commit("hotfix")
    project.switch("main")
    project.commit("feature")
    project.publish("origin", "main", "release/1")
    return project


@pytest.mark.parametrize("line", ["main", "release/1"])
def test_the_base_is_the_main_line_that_a_branch_left_last(released, line):
    released.branch("work", line)
    released.commit()
    assert released.base() == (f"origin/{line}", released.git("rev-parse", line), False)


def main_line_holds(repo, config, commit):
    return is_reachable(repo, commit, [line.commit for line in main_lines(repo, config)])


def test_an_upstream_decides_only_if_it_is_a_main_line(released):
    released.branch("work", "release/1")
    released.git("push", "--set-upstream", "origin", "work")
    assert released.base().ref == "origin/release/1"
    released.git("branch", "--set-upstream-to", "origin/main")
    assert released.base()[:2] == ("origin/main", released.git("rev-parse", "main^"))


def test_a_branch_that_is_being_rebased_keeps_its_name(released):
    released.commit(files={"code.txt": "v2\n"})
    released.git("rebase", "--exec", "false", "origin/main", code=1)
    assert released.git("branch", "--show-current") == ""
    assert released.base() == ("origin/main", released.git("rev-parse", "origin/main"), True)


def test_only_what_a_remote_holds_has_landed(released):
    hotfix, local = released.git("rev-parse", "release/1"), released.commit("not pushed")
    released.git("branch", "release/2")
    with Repository.discover(released.path) as repo:
        config = parse_config(RELEASES.encode())
        assert main_line_holds(repo, config, hotfix)
        assert main_line_holds(repo, config, released.git("rev-parse", "main~2"))
        assert not main_line_holds(repo, config, local)
        assert not main_line_holds(repo, Config(), hotfix)


@pytest.mark.parametrize(("remote", "name"), [("up", "trunk"), ("our/fork", "main"), ("a", "prod")])
def test_the_default_branch_and_the_remote_may_have_any_name(project, remote, name):
    project.git("branch", "--move", name)
    project.publish(remote, name)
    project.branch("work")
    assert project.base().ref == f"{remote}/{name}"


def test_a_remotes_head_goes_before_a_usual_name_and_the_config_before_both(project):
    project.publish("up", "main", "main:next", "main:stable")
    project.git("remote", "set-head", "up", "next")
    assert project.base().ref == "up/next"
    for setting in ("stable", "up/stable"):
        project.write(CONFIG, f'default_branch = "{setting}"\n{GUARD}')
        assert project.base().ref == "up/stable"


def test_a_forks_stale_copy_yields_to_the_newer_one(project):
    project.publish("origin", "main")
    project.commit()
    project.publish("upstream", "main")
    project.branch("work")
    assert project.base().ref == "upstream/main"


@pytest.mark.parametrize("flag", ["--single-branch", "--no-single-branch"])
def test_a_clone_that_does_not_reach_the_fork_has_no_base(project, tmp_path, flag):
    project.branch("work")
    project.commit("work")
    project.switch("main")
    project.commit("more")
    clone = project.clone(tmp_path / "clone", "--depth=1", "--branch=work", flag)
    assert Published(clone.path).base() is None


def test_an_unborn_branch_has_no_base(tmp_path):
    assert Published.create(tmp_path).base() is None


def test_only_two_stars_cross_a_slash():
    names = ["release/1", "release/1/fix", "old/release/1", "release"]
    assert [name for name in names if is_listed(name, ["release/*"])] == names[:1]
    assert [name for name in names if is_listed(name, ["release/**"])] == names[:2]


def test_prune_keeps_a_marker_that_no_remote_holds(project):
    project.publish("upstream", "main")
    project.update("a.golden", 3)
    assert "0 markers already on upstream/main" in project.cli("prune").stdout
    project.git("push", "upstream", "main")
    assert "1 marker already on upstream/main" in project.cli("prune").stdout


def test_a_tag_never_stands_in_for_a_branch_of_its_name(project):
    project.branch("work")
    project.commit(files={"a.golden": "rewritten\n"})
    project.git("tag", "main")
    project.git("config", "core.warnAmbiguousRefs", "false")
    assert "more than one" in project.refuses("verify", "--base", "main")
    assert project.base().ref == "heads/main"


@pytest.mark.parametrize("text", ["main_line = []", "later = 1", '[guard]\npresets = ["later"]'])
def test_an_unknown_setting_may_come_from_a_later_version(text):
    with pytest.raises(ConfigError, match="later version of golden-hooks, upgrade"):
        parse_config(text.encode())
