"""Checkouts that lack files, belong to another user, or are read by an old git."""

import os
import shutil

import pytest

from tests.hosts.github.servers import PrivateGit, serving
from tests.hosts.github.support import OUTPUT, propose, push, report, run_action
from tests.ledger.builder import lifecycle
from tests.report.support import baseline
from tests.support import Folder

# Git 2.30 reads none of these variables, and no git before 2.38 takes trust from any.
OLD_GIT = """#!/bin/sh
unset GIT_CONFIG_COUNT GIT_CONFIG_GLOBAL
case $GIT_CONFIG_PARAMETERS in *safe.directory*) unset GIT_CONFIG_PARAMETERS ;; esac
exec {git} "$@"
"""


@pytest.fixture
def private(origin):
    """Runs the Action on a checkout that can reach its origin only with the token."""
    with serving(PrivateGit(origin.path.parent)) as server:

        def run(checkout, payload, env=None, event="pull_request", **options):
            checkout.git("remote", "set-url", "origin", f"{server.url}/origin")
            env = {"GITHUB_SERVER_URL": server.url} | (env or {})
            return run_action(checkout, event, payload, env=env, **options)

        yield run


@pytest.mark.parametrize(
    ("flags", "sparse"),
    [
        (["--filter=blob:none"], None),
        (["--filter=tree:0"], None),
        (["--filter=blob:none", "--depth=1"], "docs"),
    ],
)
def test_a_partial_clone_of_a_private_repository_is_judged(origin, private, flags, sparse):
    lifecycle().write(origin)
    files = {"src/total": "19\n", "docs/index": "words\n", "tests/list.out": "1\n2\n3\n4\n5\n"}
    origin.commit("more", files | baseline("total", "19\n", "cat src/total"))
    origin.git("switch", "--quiet", "--create", "topic")
    origin.approve("VAT rises", report(*"abcXefg"))
    origin.commit("unmarked", {"tests/list.out": "1\n2\n3\n4\nfive\n"})
    origin.git("switch", "--quiet", "main")
    origin.commit("main moves on", {"tests/list.out": "0\n1\n2\n3\n4\n5\n"})
    merge, payload = origin.open_pull_request("topic")
    run = private(origin.checkout(merge, flags, sparse), payload, code=1, guard="*.out")
    places = [(found.name, *found.place) for found in run.annotations]
    assert places == [("error", "tests/list.out", 5), ("notice", OUTPUT, 4)]
    assert run.report["checked"]["baselines"] == 2


@pytest.mark.parametrize("flags", [["--depth=1"], ["--filter=blob:none", "--depth=1"]])
def test_a_push_gets_the_steps_that_its_net_change_hides(origin, private, flags):
    config = {".golden/config.toml": '[guard]\npaths = ["*.out"]\n'}
    before = origin.commit("guard", config | {"a.out": "1\n", "b.out": "b\n"})
    origin.approve("VAT rises", {"a.out": "2\n"})
    origin.pad(3)
    origin.remove(".golden/.updates")
    after = origin.commit("prune")
    options = {"event": "push", "only": "markers", "html": "true"}
    run = private(origin.checkout(after, flags), push("main", before, after), **options)
    assert run.rules == ["marked-update"]
    origin.git("branch", "topic", after)
    origin.git("reset", "--quiet", "--hard", before)
    private(origin.checkout(after, flags), push("topic", before, after), code=1, **options)


def test_a_sparse_checkout_gets_no_other_files_unless_a_baseline_must_run(origin, private):
    origin.commit("more", {"src/large": "large\n", "docs/index": "words\n"})
    propose(origin, report(*"abcXefg"))
    merge, payload = origin.open_pull_request("topic")
    checkout = origin.checkout(merge, ["--filter=blob:none", "--depth=1"], "docs")
    private(checkout, payload, code=1, only="markers")
    missing = checkout.git("rev-list", "--objects", "--missing=print", "HEAD")
    assert "?" + origin.git("rev-parse", "main:src/large") in missing


@pytest.mark.parametrize("is_old", [False, True])
def test_a_container_job_trusts_the_checkout_and_sends_the_token(origin, tmp_path, is_old):
    propose(origin, report(*"abcXefg") | {"src/code": "1\n"})
    merge, payload = origin.open_pull_request("topic")
    workspace, checkout = Folder(tmp_path / "workspace"), origin.checkout(merge)
    env = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    if is_old:
        workspace.write("bin/git", OLD_GIT.format(git=shutil.which("git"))).chmod(0o755)
        env["PATH"] = f"{workspace / 'bin'}:{os.environ['PATH']}"
    with serving(PrivateGit(origin.path.parent)) as server:
        checkout.git("remote", "set-url", "origin", f"{server.url}/origin")
        checkout.path.rename(workspace / 'the "app"')
        env["GITHUB_SERVER_URL"] = server.url
        options = {"code": 1, "env": env, "working_directory": 'the "app"/src'}
        assert run_action(workspace, "pull_request", payload, **options).rules == [
            "unmarked-update"
        ]


def test_a_job_without_git_is_told_to_install_it(origin, tmp_path):
    tools = Folder(tmp_path / "bin")
    (tools / "bash").symlink_to(shutil.which("bash"))
    run = run_action(origin, "schedule", {}, code=2, env={"PATH": tools.path})
    assert run.report["error"] == "git was not found on PATH; install git 2.30 or newer"
