"""A change is held to its own config, its merge base's, and that of its base's tip."""

import pytest

from golden_hooks.cli.output import FORMATS
from tests.guard.project import CONFIG, GUARD, TRAILERS, Project, hook_refuses, inline

FILES = {"a.golden": "119\n", "expected.txt": "119\n", **inline(("total()", 119))}
PATHS = '[guard]\npaths = ["expected*.txt"]\n'


def older_branch(path, at_fork, at_tip):
    """On `work`, which left main before main's config changed."""
    project = Project.create(path / "project")
    project.commit(files=FILES | ({CONFIG: at_fork} if at_fork else {}))
    project.git("branch", "work")
    project.commit(files={CONFIG: at_tip})
    project.switch("work")
    return project


@pytest.mark.parametrize(
    ("at_fork", "at_tip", "name"),
    [
        (None, "[guard]\n", "a.golden"),
        (None, PATHS, "expected.txt"),
        ("[guard]\n", PATHS, "expected.txt"),
        ("[guard]\ninline = false\n", "[guard]\n", "a.test.js"),
        ('[guard]\nexclude = ["a.*"]\n', "[guard]\n", "a.golden"),
    ],
)
@pytest.mark.parametrize("committed", [True, False])
def test_an_older_branch_is_refused_and_the_printed_command_lifts_that(
    tmp_path, at_fork, at_tip, name, committed
):
    project = older_branch(tmp_path, at_fork, at_tip)
    project.write(name, FILES[name].replace("119", "666"))
    assert hook_refuses(project) == [name]
    where = ("--staged",)
    if committed:
        project.commit()
        where = ("--base", "main")
    (finding,) = project.verify(*where, code=1).findings()
    assert "666" in project.cli("diff", *where).stdout
    project.follow(finding["hint"])
    project.commit()
    assert project.rules("main") == ["marked-update"]
    project.switch("main")
    project.git("merge", "--no-edit", "work")
    assert project.rules("main^") == ["marked-update"]


def test_a_push_of_an_older_branch_is_refused(tmp_path):
    project = older_branch(tmp_path, None, PATHS)
    project.git("init", "--quiet", "--bare", tmp_path / "remote")
    project.git("remote", "add", "origin", tmp_path / "remote")
    project.git("push", "origin", "main")
    head = project.commit(files={"expected.txt": "666\n"})
    push = f"refs/heads/work {head} refs/heads/work {'0' * 40}\n"
    assert "unmarked-update" in project.cli("hook", "pre-push", "origin", stdin=push, code=1).output


def test_an_older_branch_may_rename_what_only_its_base_guards(tmp_path):
    project = older_branch(tmp_path, None, PATHS)
    project.git("mv", "expected.txt", "expected-total.txt")
    assert hook_refuses(project) == []
    project.commit()
    assert project.refused("main") == []


def test_trailers_end_once_the_base_turns_them_off(tmp_path):
    project = older_branch(tmp_path, TRAILERS, GUARD)
    message = "work\n\nGolden-Update: a.golden: intended"
    project.write("a.golden", "666\n")
    project.git("add", "--all")
    assert project.refused(message=message) == ["a.golden"]
    project.commit(message)
    assert project.refused("main") == ["a.golden"]


def test_an_unusable_config_at_the_base_is_reported(tmp_path):
    project = older_branch(tmp_path, GUARD, "[guard")
    project.commit(files={"a.golden": "666\n"})
    assert project.rules("main") == ["unmarked-update", "config-fault"]


@pytest.mark.parametrize("form", FORMATS)
def test_a_run_that_guarded_nothing_says_so(tmp_path, form):
    project = Project.create(tmp_path)
    project.commit(files=FILES)
    rewrite = project.commit(files={"a.golden": "666\n"})
    project.commit(files={CONFIG: GUARD})
    replay = ("verify", "--base", f"{rewrite}~", "--head", rewrite, "--format", form)
    assert "nothing is guarded" in project.cli(*replay, "--only", "markers").stdout
    assert "nothing is guarded" not in project.cli(*replay, "--guard", "a.golden", code=1).stdout


def test_every_way_to_run_says_that_nothing_is_guarded(repo):
    repo.commit(files=FILES)
    for command in ("verify", "verify --staged", "hook pre-commit", "diff"):
        assert "nothing is guarded" in repo.cli(*command.split()).stdout


@pytest.mark.parametrize(
    ("config", "files", "said"),
    [
        ("[guard]\n", {}, True),
        ('[guard]\nexclude = ["a.*"]\n', FILES, True),
        ("[guard]\n", {"a.golden": "1\n"}, False),
        ("[guard]\n", inline(("a()", 1)), False),
        (PATHS, {}, False),
    ],
)
def test_a_config_that_finds_no_snapshot_guards_nothing(tmp_path, config, files, said):
    project = Project.create(tmp_path)
    project.commit(files={CONFIG: config, "expected.txt": "1\n", "code.py": "a = 1\n", **files})
    project.commit(files={"code.py": "a = 2\n"})
    assert project.rules("HEAD^") == ["nothing-guarded"] * said
