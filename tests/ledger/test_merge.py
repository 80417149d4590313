"""`rewind merge`, and what the hooks and the Action make of merges and rebases."""

import random

import pytest

from golden_hooks.ledger.format import events
from golden_hooks.ledger.reseal import JournalAppender
from tests.ledger.builder import JOURNAL, Journal, github_token, lifecycle, replay
from tests.ledger.driving import between, errors, rewind, staged

REWRITTEN = "ledger-rewritten"


def diverge(repo, on_main, *on_feature, records=True):
    """Commit each journal on its branch, and stay on `feature`."""
    repo.git("branch", "feature")
    on_main.write(repo, records=records)
    repo.commit("main")
    repo.git("switch", "--quiet", "feature")
    for journal in on_feature:
        journal.write(repo, records=records)
        repo.commit("feature")


def ids(journal):
    return [(event["eventId"], event["timestamp"]) for event in journal.events]


def test_merge_keeps_the_default_branch_first_and_mends_references(repo, base):
    main = base.failure(3, "main\n").attempt(2, 1, "main's fix").run(2, 1, code=1)
    feature = base.failure(3, "feature\n").attempt(3, 1).run(3, 1, code=0).regression(4, of=3)
    feature = feature.attempt(2, 1, "feature's fix").run(2, 1, code=0)
    diverge(repo, main, feature)
    old_tip = repo.git("rev-parse", "HEAD")
    repo.git("merge", "main", code=1)

    (result,) = rewind(repo, "merge", "--json").json["ledgers"]

    assert (result["onto"], result["renumbered"]) == ("theirs", {"3": "4", "4": "5"})
    assert (repo / JOURNAL).read_bytes().startswith(b"".join(main.lines))
    merged = Journal.read(repo)
    assert ids(merged) == ids(main) + ids(feature)[6:]
    records = merged.records
    assert (records["4"]["status"], records["5"]["regressionOf"]) == ("RECOVERED", "4")
    attempts = [(it["id"], it["change"], it["status"]) for it in records["2"]["recoveryAttempts"]]
    assert attempts == [(1, "main's fix", "FAILED"), (2, "feature's fix", "VERIFIED")]
    assert staged(repo, add=False).findings == ()
    repo.git("commit", "--no-edit")
    assert repo.git("status", "--porcelain") == ""
    assert between(repo, "main").findings == between(repo, old_tip).findings == ()
    rewind(repo, "verify-integrity")


def test_onto_overrides_the_order_and_later_merges_take_no_event_twice(repo, base):
    main, feature = base.failure(3, "main\n"), base.failure(3, "feature\n")
    diverge(repo, main, feature)
    repo.git("merge", "main", code=1)
    rewind(repo, "merge", "--onto", "ours")
    assert ids(Journal.read(repo)) == ids(feature) + ids(main)[6:]
    assert staged(repo, add=False).ok
    repo.git("commit", "--no-edit")
    assert between(repo, "main").ok

    repo.git("switch", "--quiet", "main")
    main.attempt(3, 1, "for main's incident").write(repo)
    repo.commit()
    repo.git("merge", "feature", code=1)
    rewind(repo, "merge")
    merged = Journal.read(repo)
    assert len(merged.events) == 9
    assert [len(merged.records[key]["recoveryAttempts"]) for key in "34"] == [1, 0]
    assert staged(repo, add=False).ok


def test_a_rebase_of_several_commits_and_the_forced_push_after_it(repo, base):
    main, first = base.failure(3, "main\n"), base.failure(3, "feature\n")
    second = first.attempt(3, 1).run(3, 1, code=0)
    diverge(repo, main, first, second)
    old_tip = repo.git("rev-parse", "HEAD")
    repo.git("rebase", "main", code=1)
    for code in (1, 0):
        rewind(repo, "merge")
        assert staged(repo, add=False).findings == ()
        repo.git("rebase", "--continue", code=code)
    rebased = Journal.read(repo)
    assert ids(rebased) == ids(main) + ids(second)[6:]
    assert [rebased.records[key]["status"] for key in "34"] == ["OBSERVED", "RECOVERED"]
    assert between(repo, "main").ok
    assert between(repo, old_tip).ok

    moved = [*rebased.events[:-2], *(it | {"incidentId": "3"} for it in rebased.events[-2:])]
    swapped = [*rebased.events[:3], rebased.events[5], *rebased.events[3:5], *rebased.events[6:]]
    reordered = [rebased.events[at] for at in (0, 1, 3, 2, *range(4, 10))]
    for forged, passes in (
        (rebased.first(9), False),
        (rebased.edited(10, exitCode=1), False),
        (rebased.resealed(moved), False),
        (rebased.resealed(reordered), False),
        (rebased.resealed(swapped), True),
    ):
        forged.write(repo)
        repo.commit()
        assert between(repo, old_tip).ok == passes


def test_a_rebase_with_the_picked_side_first_passes_the_hook(repo, base):
    diverge(repo, base.failure(3, "main\n"), base.failure(3, "feature\n"))
    repo.git("rebase", "main", code=1)
    rewind(repo, "merge", "--onto", "theirs")
    assert staged(repo, add=False).ok


def test_a_squash_of_main_into_a_branch_keeps_main_first(repo, base):
    main = base.failure(3, "main\n")
    diverge(repo, main, base.failure(3, "feature\n"))
    repo.git("merge", "--squash", "main", code=1)
    rewind(repo, "merge")
    assert ids(Journal.read(repo))[:7] == ids(main)
    assert staged(repo, add=False).findings == ()


def test_a_squash_of_a_nested_ledger_without_records(repo):
    base = lifecycle().write(repo, "app", records=False)
    repo.commit(files={".gitignore": "records/\n"})
    for branch, output in (("feature", "feature\n"), ("main", "main\n")):
        repo.git("switch", "--quiet", "-C", branch, "main")
        base.failure(3, output).write(repo, "app")
        repo.write(f"app/{JOURNAL}", repo.read(f"app/{JOURNAL}").rstrip("\n"))
        repo.commit()
    repo.git("merge", "--squash", "feature", code=1)
    rewind(repo, "merge")
    assert staged(repo, add=False).findings == ()
    assert "records" not in repo.git("ls-files")
    assert len(Journal.read(repo, "app").events) == 8


@pytest.mark.parametrize("kept", ["--ours", "--theirs"])
def test_keeping_one_side_is_refused_and_can_be_mended(repo, base, kept):
    diverge(repo, base.failure(3, "main\n"), base.failure(3, "feature\n"))
    repo.git("merge", "main", code=1)
    repo.git("checkout", kept, "--", ".rewind")
    report = staged(repo)
    assert errors(report) == [(REWRITTEN, JOURNAL, 7)]
    assert "rewind merge" in report.findings[0].hint
    Journal.read(repo).add("note", "late").write(repo)
    assert "set aside as quarantine/" in rewind(repo, "merge").stdout
    assert staged(repo).ok
    assert len(Journal.read(repo).events) == 8


def test_a_loss_with_no_net_change_is_found_in_the_range_and_can_be_approved(repo, base):
    diverge(repo, base.failure(3, "main\n"), base.failure(3, "feature\n"))
    repo.git("switch", "--quiet", "main")
    repo.git("merge", "--strategy=ours", "--no-commit", "feature")
    assert errors(staged(repo)) == [(REWRITTEN, JOURNAL, 7)]
    repo.git("commit", "--no-edit")
    assert errors(between(repo, "HEAD^")) == [(REWRITTEN, JOURNAL, 7)]
    repo.cli("approve", JOURNAL, "--base", "HEAD^", "--reason", "an experiment's noise")
    repo.commit()
    assert between(repo, "HEAD~2").ok


def test_a_loss_approved_during_the_merge_passes_in_the_range(repo, base):
    diverge(repo, base.failure(3, "main\n"), base.failure(3, "feature\n"))
    repo.git("merge", "main", code=1)
    repo.git("checkout", "--theirs", "--", ".rewind")
    repo.git("add", "--all")
    repo.cli("approve", JOURNAL, "--reason", "an experiment's noise")
    assert staged(repo).ok
    repo.git("commit", "--no-edit")
    report = between(repo, "main")
    assert [(it.severity, it.reason) for it in report.findings] == [
        ("notice", "an experiment's noise")
    ]


def test_a_ledger_that_main_has_moved_takes_a_branchs_events(repo, base):
    repo.git("switch", "--quiet", "-c", "feature")
    base.failure(3, "feature\n").write(repo)
    repo.commit()
    repo.git("switch", "--quiet", "main")
    repo.remove(".rewind")
    base.failure(3, "main\n").write(repo, "app")
    repo.commit()
    repo.git("switch", "--quiet", "feature")
    repo.git("merge", "main", code=1)
    rewind(repo, "merge")
    assert len(Journal.read(repo, "app").events) == 8
    assert (repo.git("ls-files", ".rewind"), len(repo.git("ls-files", "*.log").split())) == ("", 3)
    assert staged(repo, add=False).findings == ()
    repo.git("commit", "--no-edit")
    assert between(repo, "main").findings == between(repo, "HEAD^").findings == ()


@pytest.mark.parametrize("branch", ["main", "shared"])
def test_a_pull_puts_the_remotes_events_first(repo, base, tmp_path, branch):
    clone = repo.clone(tmp_path / "clone", "--config", "core.autocrlf=true")
    repo.git("switch", "--quiet", "-C", branch)
    clone.git("fetch", "--quiet")
    clone.git("switch", "--quiet", branch)
    remote = base.failure(3, "remote\n").write(repo)
    repo.commit()
    base.failure(3, "local\n").write(clone)
    clone.commit()
    clone.git("pull", "--no-rebase", code=1)
    rewind(clone, "merge")
    assert ids(Journal.read(clone))[:7] == ids(remote)
    assert staged(clone, add=False).findings == ()


def test_a_scrub_on_main_reaches_a_branch_that_has_appended(repo):
    token = github_token()
    base = lifecycle().failure(3, f"bad credentials: {token}\n").write(repo)
    repo.commit()
    repo.git("switch", "--quiet", "-c", "feature")
    base.attempt(3, 1).write(repo)
    repo.commit()
    repo.git("branch", "idle", "main")
    repo.git("switch", "--quiet", "main")
    rewind(repo, "scrub")
    repo.cli("approve", JOURNAL, "--reason", "leak")
    repo.commit()
    repo.git("switch", "--quiet", "idle")
    repo.git("merge", "--no-ff", "--no-commit", "main")
    assert staged(repo).ok
    repo.commit()
    repo.git("switch", "--quiet", "feature")
    repo.git("merge", "main", code=1)
    assert "rewrote the event on line 7" in rewind(repo, "merge", "--onto", "ours", code=1).stderr
    rewind(repo, "merge")
    assert token not in repo.read(JOURNAL)
    assert staged(repo, add=False).ok
    repo.git("commit", "--no-edit")
    assert between(repo, "main").ok


def test_merging_an_unapproved_rewrite_is_refused(repo, base):
    diverge(repo, base, base.edited(4, verifyCmd="true"))
    repo.git("switch", "--quiet", "main")
    repo.git("merge", "--no-ff", "--no-commit", "feature")
    assert errors(staged(repo)) == [(REWRITTEN, JOURNAL, 4)]


def test_merge_refuses_an_unsound_side_and_changes_nothing(repo, base):
    assert "no ledger is in conflict" in rewind(repo, "merge", code=2).stderr
    diverge(repo, base.failure(3, "main\n"), base.failure(3, "feature\n"))
    repo.commit(files={JOURNAL: repo.read(JOURNAL).replace("feature", "forged!")})
    repo.git("merge", "main", code=1)
    before = repo.state()
    assert "'ours' fails its audit: journal.jsonl:7" in rewind(repo, "merge", code=1).stderr
    assert repo.state() == before


def grow(journal, chance, side):
    """Random events, with references explicit, implied and dangling."""
    for step in range(chance.randrange(1, 9)):
        records, mark = journal.records, f"{side}{step}"
        incident = chance.randrange(1, len(records) + 3)
        attempts = len(records.get(str(incident), {}).get("recoveryAttempts", []))
        kind = chance.randrange(4)
        if kind == 0:
            journal = journal.failure(len(records) + 1, mark)
        elif kind == 1:
            number = chance.choice([attempts + 1, None])
            journal = journal.attempt(incident, number, mark)
        else:
            attempt = chance.choice([None, chance.randrange(1, attempts + 2)])
            journal = journal.run(incident, attempt, code=1, output=mark)
    return journal


def stories(records):
    """Which attempt belongs to which failure, and which run to which attempt."""
    return {
        (record["stderr"], attempt["change"], run and run["output"])
        for record in records.values()
        for attempt in record["recoveryAttempts"]
        for run in [None, *attempt["verificationRuns"]]
    }


def test_any_two_branches_merge_into_the_sum_of_their_stories():
    chance = random.Random(6)
    for _ in range(300):
        base = grow(Journal().failure(1, "first"), chance, "base")
        first, second = grow(base, chance, "first"), grow(base, chance, "second")
        added = [
            it
            for _, it in events.readable_events(JournalAppender(first.events).lines(second.events))
        ]
        assert len(added) == len(second.events) - len(base.events)
        merged = stories(replay([*first.events, *added]))
        assert merged == stories(first.records) | stories(second.records)


@pytest.mark.parametrize("command", [("cherry-pick", "feature"), ("stash", "pop")])
def test_a_cherry_pick_and_a_stash_are_resolved_like_a_merge(repo, base, command):
    main, feature = base.failure(3, "main\n"), base.failure(3, "feature\n")
    feature.write(repo)
    repo.git("add", "--all")
    repo.git("stash")
    diverge(repo, main, feature)
    repo.git("switch", "--quiet", "main")
    repo.git(*command, code=1)
    rewind(repo, "merge")
    assert ids(Journal.read(repo)) == ids(main) + ids(feature)[6:]
    assert staged(repo, add=False).findings == ()
