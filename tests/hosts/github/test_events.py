"""Events other than a pull request."""

import pytest

from tests.hosts.github.support import OUTPUT, ZEROS, event, push, pushed, report, run_action
from tests.ledger.builder import lifecycle

UNMARKED, MARKED = ["unmarked-update"], ["marked-update"]


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_an_approved_update_passes_on_main_after_each_merge_method(origin, method):
    origin.git("switch", "--quiet", "--create", "topic")
    origin.approve("VAT rises", report(*"abcXefg"))
    origin.commit("tidy", {"notes": "1\n"})
    origin.git("switch", "--quiet", "main")
    before = origin.commit("main moves on", {"other": "1\n"})
    if method == "rebase":
        origin.git("cherry-pick", "main..topic")
    else:
        origin.git(
            "merge", "--quiet", "--no-commit", f"--{method}".replace("merge", "no-ff"), "topic"
        )
        origin.commit("the pull request")
    assert pushed(origin, "main", before).rules == MARKED


def test_a_push_to_main_is_judged_whole_and_not_by_its_last_commit(origin):
    before = origin.git("rev-parse", "HEAD")
    origin.commit("rewrite", report(*"abcXefg"))
    origin.pad(3)
    (error,) = pushed(origin, "main", before, code=1).annotations
    assert error.place == (OUTPUT, 4) and f"--base {before}" in error.message


def test_a_force_push_that_drops_an_update_from_main_is_refused(origin):
    before = origin.approve("VAT rises", report(*"abcXefg"))
    origin.git("reset", "--quiet", "--hard", "HEAD^")
    assert pushed(origin, "main", before, code=1, forced=True).rules == UNMARKED
    lost = pushed(origin, "main", "1" * 40, code=2, forced=True)
    cause, _, command = lost.report["error"].partition(" run: ")
    assert "which this force push replaced" in cause
    assert (
        "unmarked-update" in origin.run(*command.replace("1" * 40, before).split(), code=1).stdout
    )


def test_a_branch_is_judged_whole_whatever_starts_the_run(origin):
    origin.git("switch", "--quiet", "--create", "topic")
    refused = origin.commit("rewrite", report(*"abcXefg"))
    head = origin.pad(2)
    assert pushed(origin, "topic", ZEROS, code=1).rules == UNMARKED
    assert pushed(origin, "topic", refused, code=1).rules == UNMARKED
    by_hand = event(ref="refs/heads/topic")
    run = run_action(origin.checkout(head), "workflow_dispatch", by_hand, code=1)
    assert f"--base {origin.git('rev-parse', 'main')[:12]}" in run.annotations[0].message


def test_a_rebased_branch_is_not_blamed_for_what_main_did(origin):
    origin.commit("a guarded file", {"x.out": "1\n"})
    origin.git("switch", "--quiet", "--create", "topic")
    before = origin.approve("VAT rises", report(*"abcXefg"))
    origin.git("switch", "--quiet", "main")
    origin.commit("an unmarked rewrite on main", {"x.out": "2\n"})
    origin.git("rebase", "--quiet", "main", "topic")
    after = origin.git("rev-parse", "topic")
    payload = push("topic", before, after, forced=True)
    assert run_action(origin.checkout(after), "push", payload, guard="*.out").rules == MARKED


def test_a_merge_group_is_judged_with_every_entry_before_it(origin):
    origin.git("switch", "--quiet", "--create", "queue")
    previous = origin.commit("first entry", report(*"abcXefg"))
    head = origin.commit("second entry", {"notes": "1\n"})
    group = {"head_sha": head, "base_sha": previous, "base_ref": "refs/heads/main"}
    run = run_action(origin.checkout(head), "merge_group", event(merge_group=group), code=1)
    assert run.rules == UNMARKED


def test_a_rerun_after_the_merge_still_judges_the_pull_request(origin):
    origin.git("switch", "--quiet", "--create", "topic")
    head = origin.commit("rewrite", report(*"abcXefg"))
    merge, payload = origin.open_pull_request("topic")
    origin.git("merge", "--quiet", "--ff-only", merge)
    assert run_action(origin.checkout(head), "pull_request", payload, code=1).rules == UNMARKED


@pytest.mark.parametrize("method", ["squash", "rebase"])
def test_a_closed_pull_request_is_judged_by_what_it_added(origin, method):
    origin.commit("guarded", {"x.out": "1\n"})
    origin.git("switch", "--quiet", "--create", "topic")
    origin.commit("rewrite", report(*"abcXefg"))
    head = origin.commit("notes", {"notes": "1\n"})
    _, payload = origin.open_pull_request("topic")
    origin.commit("another's unmarked rewrite", {"x.out": "2\n"})
    origin.git("cherry-pick", *(["--no-commit"] if method == "squash" else []), "main..topic")
    last = origin.commit("squashed") if method == "squash" else origin.git("rev-parse", "HEAD")
    origin.git("update-ref", "-d", "refs/pull/7/merge")
    origin.git("update-ref", "refs/pull/7/head", head)
    payload["pull_request"] |= {"merged": True, "merge_commit_sha": last}
    run = run_action(origin.checkout(last), "pull_request", payload, code=1, guard="*.out")
    assert [error.place for error in run.annotations] == [(OUTPUT, 4)]


def test_a_workflow_run_ignores_pull_requests_into_other_repositories(origin, api):
    old = origin.git("rev-parse", "HEAD")
    origin.commit("an old rewrite", report(*"abcXefg"))
    head = origin.pad(1)
    theirs = {"number": 7, "base": {"ref": "main", "sha": old, "repo": {"id": 2}}}
    payload = event(workflow_run={"head_sha": head, "pull_requests": [theirs]})
    payload["repository"]["id"] = 1
    options = {"env": {"GITHUB_API_URL": api.base}, "comment": "true"}
    checkout = origin.checkout(head)
    assert run_action(checkout, "workflow_run", payload, **options).rules == []
    assert api.requests == []
    theirs["base"]["repo"]["id"] = 1
    assert run_action(checkout, "workflow_run", payload, code=1, **options).rules == UNMARKED
    assert len(api.comments) == 1


@pytest.mark.parametrize(
    ("name", "payload"),
    [
        ("schedule", {}),
        ("workflow_dispatch", event(ref="refs/heads/main")),
        ("push", event(ref="refs/tags/v1")),
        ("push", push("gone", "1" * 40, ZEROS)),
    ],
)
def test_an_event_without_a_range_checks_everything_and_says_so(origin, name, payload):
    head = origin.commit("drift", {"report.txt": "other\n"})
    run = run_action(origin.checkout(head), name, payload, code=1, scope="changed")
    assert run.rules == ["baseline-drift"] and "this event names no change" in run.summary


def test_a_checkout_off_the_default_branch_is_judged_unless_it_is_a_release(origin):
    on_main = {"GITHUB_REF": "refs/heads/main", "GITHUB_SHA": origin.git("rev-parse", "main")}
    origin.git("switch", "--quiet", "--create", "topic")
    head = origin.commit("rewrite", report(*"abcXefg"))
    checkout = origin.checkout(head)

    def rules(name, code, **env):
        return run_action(checkout, name, event(), code=code, env=on_main | env).rules

    assert rules("workflow_dispatch", 1) == UNMARKED
    assert rules("schedule", 0) == []
    origin.git("tag", "--annotate", "--message", "v1", "v1")
    assert rules("workflow_dispatch", 0) == []
    assert rules("workflow_dispatch", 1, GITHUB_REF="refs/heads/topic", GITHUB_SHA=head) == UNMARKED
    assert rules("issue_comment", 1) == UNMARKED


def test_the_first_push_of_a_repository_checks_its_baselines(origin):
    assert pushed(origin, "main", ZEROS).report["checked"]["baselines"] == 1


def test_a_full_clone_stays_full(origin, tmp_path):
    clone = origin.clone(tmp_path / "full")
    before = origin.git("rev-parse", "HEAD")
    payload = push("main", before, origin.commit("rewrite", report(*"abcXefg")))
    assert run_action(clone, "push", payload, code=1, only="markers").rules == UNMARKED
    assert clone.git("rev-parse", "--is-shallow-repository", "origin/main") == f"false\n{before}"


def test_a_force_push_that_drops_ledger_events_is_refused(origin):
    start = origin.git("rev-parse", "HEAD")
    journal = lifecycle()
    journal.first(1).write(origin)
    origin.commit("one event")
    origin.pad(3)
    journal.write(origin)
    before = origin.commit("more events")
    assert pushed(origin, "main", start).report["checked"]["ledger_events"] > 1
    origin.git("reset", "--quiet", "--hard", "HEAD^")
    assert pushed(origin, "main", before, code=1, forced=True).rules == ["ledger-rewritten"]
