"""Which branches the Action takes for main lines."""

import pytest

from golden_hooks.git.fetch import Remote
from golden_hooks.git.repository import Repository
from golden_hooks.hosts.github.event import WorkflowEvent
from golden_hooks.hosts.github.ranges import choose_ranges
from tests.hosts.github.support import ZEROS, event, pushed, report, run_action

UNMARKED = ["unmarked-update"]
PROTECTED = {"GITHUB_REF_PROTECTED": "true"}
RELEASES = {".golden/config.toml": 'main_lines = ["release/*"]\n'}


def by_hand(origin, branch, code=0):
    head = origin.git("rev-parse", branch)
    env = PROTECTED | {"GITHUB_REF": f"refs/heads/{branch}", "GITHUB_SHA": head}
    return run_action(origin.checkout(head), "workflow_dispatch", event(), code=code, env=env)


@pytest.mark.parametrize("config", [{}, RELEASES])
def test_a_ruleset_on_all_branches_turns_no_refused_branch_green(origin, config):
    origin.commit("config", config)
    origin.git("switch", "--quiet", "--create", "topic")
    refused = origin.commit("rewrite", report(*"abcXefg"))
    origin.commit("its own judge", {".golden/config.toml": 'main_lines = ["topic"]\n'})
    run = pushed(origin, "topic", refused, code=1, env=PROTECTED)
    assert [error.place[1] for error in run.annotations if "report" in error.place[0]] == [4]
    assert ("is unset" in run.summary) == (not config)
    assert by_hand(origin, "topic", code=1).rules == UNMARKED


@pytest.mark.parametrize(("config", "env"), [({}, PROTECTED), (RELEASES, {})])
def test_a_force_push_may_not_drop_an_update_from_a_release_branch(origin, config, env):
    origin.commit("config", config)
    origin.git("switch", "--quiet", "--create", "release/1")
    start = origin.pad(1)
    before = origin.approve("VAT rises", report(*"abcXefg"))
    assert pushed(origin, "release/1", start, env=env).outputs["notices"] == "1"
    origin.git("reset", "--quiet", "--hard", start)
    assert pushed(origin, "release/1", before, code=1, env=env, forced=True).rules == UNMARKED


def test_a_release_branch_and_its_backports_do_not_answer_for_an_old_hotfix(origin):
    origin.git("switch", "--quiet", "--create", "release/1")
    hotfix = origin.commit("hotfix", report(*"abcXefg"))
    origin.pad(2)
    origin.git("switch", "--quiet", "--create", "backport")
    origin.pad(2)
    origin.git("switch", "--quiet", "main")
    origin.commit("config", RELEASES)
    assert pushed(origin, "release/1", hotfix).rules == []
    assert by_hand(origin, "release/1").rules == []
    assert "merge base with release/1" in pushed(origin, "backport", ZEROS).report["notes"][0]


@pytest.mark.parametrize(
    ("source", "target", "landed"),
    [("main", "release/1", ["main"]), ("release/1", "main", ["release/1"]), ("topic", "main", [])],
)
def test_a_promotion_names_the_main_line_that_holds_its_commits(origin, source, target, landed):
    origin.commit("config", RELEASES)
    for branch in ("release/1", "topic", "main"):
        origin.git("switch", "--quiet", "--force-create", branch, "main")
        origin.commit(branch)
    merge, payload = origin.open_pull_request(source, into=target)
    with Repository.discover(origin.checkout(merge).path) as repo:
        (chosen,) = choose_ranges(WorkflowEvent("pull_request", payload), Remote(repo))
    assert list(chosen.landed) == [origin.git("rev-parse", branch) for branch in landed]


def test_a_pruned_marker_counts_only_if_a_main_line_has_pruned_it(origin):
    origin.commit("config", {".golden/config.toml": '[guard]\npaths = ["*.out"]\n', "a.out": "1\n"})
    origin.commit("another", {"b.out": "b\n"})
    origin.git("branch", "release/1")
    origin.git("switch", "--quiet", "--create", "promote")
    origin.approve("VAT rises", {"a.out": "2\n"})
    origin.remove(".golden/.updates")
    origin.commit("prune")
    merge, payload = origin.open_pull_request("promote", into="release/1")
    run_action(origin.checkout(merge), "pull_request", payload, code=1, only="markers")
    origin.git("merge", "--quiet", "--ff-only", "promote")
    origin.pad(20)
    run = run_action(origin.checkout(merge), "pull_request", payload, only="markers")
    assert run.rules == ["marked-update"]


def test_a_branch_that_is_older_than_the_guard_is_held_to_the_main_lines_config(origin):
    origin.commit("expect", {"expected.txt": "119\n"})
    origin.git("branch", "topic")
    origin.commit("config", {".golden/config.toml": '[guard]\npaths = ["expected.txt"]\n'})
    origin.git("switch", "--quiet", "topic")
    origin.commit("rewrite", {"expected.txt": "666\n"})
    assert pushed(origin, "topic", ZEROS, code=1).rules == UNMARKED
