"""Ledgers in a change: what is audited, and what history allows."""

import json
import subprocess
import sys

import pytest

from golden_hooks.ledger.audit.checkpoint import make_checkpoint
from tests.ledger.builder import CHECKPOINT, JOURNAL, Journal, lifecycle
from tests.ledger.driving import between, errors, staged

BROKEN, REWRITTEN = "ledger-broken", "ledger-rewritten"


def test_a_ledger_that_rewind_trusts_is_refused_where_it_was_resealed(fixtures, repo):
    repo.copy_in(fixtures / "rewind/ledgers/lifecycle/ledger", ".rewind")
    repo.commit()
    repo.copy_in(fixtures / "rewind/ledgers/resealed-new-checkpoint/ledger", ".rewind")
    repo.git("add", "--all")
    (finding,) = repo.verify("--staged", code=1).findings()
    assert (finding["rule"], finding["path"], finding["line"]) == (REWRITTEN, JOURNAL, 4)


def test_a_rewrite_is_refused_until_a_marker_covers_it(repo, base):
    base.edited(4, verifyCmd="true").write(repo)
    report = staged(repo)
    assert errors(report) == [(REWRITTEN, JOURNAL, 4)]
    assert report.findings[0].message == "committed event 4 was changed"
    assert (report.findings[0].diff, report.passed) == (None, ())
    repo.cli("approve", JOURNAL, "--reason", "the command was wrong")
    assert staged(repo).ok
    repo.commit()
    assert between(repo, "HEAD^").ok


def test_truncation_replacement_and_deletion_are_rewrites(repo, base):
    base.first(4).write(repo)
    assert errors(staged(repo)) == [(REWRITTEN, JOURNAL, 5)]
    base.resealed(base.events[:2] + base.events[3:]).write(repo)
    assert errors(staged(repo)) == [(REWRITTEN, JOURNAL, 3)]
    # Every event survives, but no merge or rebase explains the new order.
    base.resealed([Journal().add("note", "x").events[0], *base.events]).write(repo)
    assert errors(staged(repo)) == [(REWRITTEN, JOURNAL, 1)]
    repo.commit()
    assert errors(between(repo, "HEAD^")) == [(REWRITTEN, JOURNAL, 1)]
    repo.remove(".rewind")
    assert errors(staged(repo)) == [(REWRITTEN, JOURNAL, None)]


def test_an_edit_in_place_is_one_finding_and_its_repair_needs_no_marker(repo, base):
    repo.write(JOURNAL, repo.read(JOURNAL).replace("a change", "a chance", 1))
    report = staged(repo)
    assert errors(report) == [(BROKEN, JOURNAL, 2)]
    assert report.findings[0].details == {"error_type": "EVENT_HASH_MISMATCH"}
    repo.commit()
    assert staged(repo).ok
    assert errors(staged(repo, everything=True)) == [(BROKEN, JOURNAL, 2)]
    base.write(repo)
    assert staged(repo).ok


def test_the_index_is_judged_and_nothing_is_written(repo, base):
    base.first(5).write(repo)
    repo.git("add", "--all")
    base.write(repo)
    before = repo.state()
    assert not staged(repo, add=False).ok
    assert repo.state() == before


def test_an_append_is_judged_by_its_new_events(repo, base):
    grown = base.attempt(1, 3).failure(3, "other\n").write(repo)
    report = staged(repo)
    assert (report.findings, report.checked["ledger_events"]) == ((), 2)
    assert report.passed == (JOURNAL,)
    assert staged(repo, everything=True).checked["ledger_events"] == 8
    repo.write(JOURNAL, b"".join(grown.lines).replace(b"\n", b"\r\n"))
    assert staged(repo).ok
    grown.write(repo, records=False)
    assert staged(repo).ok


def spoil(repo, name, old, new):
    repo.write(f".rewind/{name}", repo.read(f".rewind/{name}").replace(old, new))
    return f".rewind/{name}"


def stale_record(repo, base):
    repo.write(".rewind/records/1.json", base.files()["records/1.json"])
    return ".rewind/records/1.json"


def without(repo, name):
    repo.remove(f".rewind/{name}")
    return f".rewind/{name}"


def orphan(repo):
    repo.write(".rewind/records/9.json", repo.read(".rewind/records/2.json"))
    return ".rewind/records/9.json"


def test_an_append_does_not_shelter_other_damage(repo, base):
    grown = base.attempt(1, 3).failure(3, "other\n")
    logs = [name for name in grown.files() if name.startswith("evidence/")]
    for damage in (
        lambda: spoil(repo, "records/1.json", "npm test", "rm -rf"),
        lambda: spoil(repo, "records/2.json", "REGRESSED", "RECOVERED"),
        lambda: spoil(repo, "records/3.json", "OBSERVED", "RECOVERED"),
        lambda: spoil(repo, "checkpoint.json", '"eventCount":8', '"eventCount":9'),
        lambda: spoil(repo, logs[0], "boom", "fine"),
        lambda: spoil(repo, logs[1], "other", "fine"),
        lambda: spoil(repo, "journal.jsonl", '"attemptId":3', '"attemptId":4'),
        lambda: spoil(repo, "journal.jsonl", '"regressionOf":"1"', '"regressionOf":"2"'),
        lambda: stale_record(repo, base),
        lambda: without(repo, "records/2.json"),
        lambda: without(repo, "records/3.json"),
        lambda: without(repo, "checkpoint.json"),
        lambda: orphan(repo),
    ):
        grown.write(repo)
        path = damage()
        assert [error[:2] for error in errors(staged(repo))] == [(BROKEN, path)]


def test_an_append_may_not_reuse_an_id_or_understate_the_incidents(repo, base):
    base.resealed([*base.events, base.events[1]]).write(repo)
    assert errors(staged(repo)) == [(BROKEN, JOURNAL, 7)]
    grown = base.attempt(1, 3).write(repo)
    repo.write(CHECKPOINT, make_checkpoint(grown.head, previous={"highestIncidentId": 1}))
    assert errors(staged(repo)) == [(BROKEN, CHECKPOINT, None)]


def test_a_lagging_checkpoint_is_a_warning(repo, base):
    repo.write(JOURNAL, b"".join(base.failure(3).lines))
    report = staged(repo)
    assert [(it.rule, it.severity) for it in report.findings] == [("ledger-lagging", "warning")]


def test_a_ledger_may_stand_in_any_folder_and_move_whole(repo, base):
    repo.remove(".rewind")
    base.failure(3).write(repo, "a b/app")
    assert staged(repo).passed == (f"a b/app/{JOURNAL}",)
    assert staged(repo).ok
    base.first(5).write(repo, "a b/app")
    assert errors(staged(repo)) == [(REWRITTEN, JOURNAL, None)]
    base.write(repo)
    repo.remove("a b/app/.rewind/checkpoint.json")
    assert "rewind --root './a b/app' rebuild" in staged(repo).findings[0].hint


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_the_hint_for_a_record_that_was_not_staged_mends_it(repo, base):
    base.failure(3).write(repo)
    repo.git("add", "--update")
    (finding,) = repo.verify("--staged", code=1).findings()
    subprocess.run(finding["hint"].removeprefix("Run: "), shell=True, cwd=repo.path, check=True)
    repo.verify("--staged")


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_a_journal_replaced_by_a_link_is_refused(repo, base):
    (repo / JOURNAL).rename(repo / "elsewhere")
    (repo / JOURNAL).symlink_to("../elsewhere")
    assert {rule for rule, _, _ in errors(staged(repo))} == {BROKEN, REWRITTEN}


def test_sha256_repositories(tmp_path, repo):
    repo = type(repo).create(tmp_path / "new", "--object-format=sha256")
    base = lifecycle().write(repo)
    repo.commit()
    base.failure(3).write(repo)
    assert staged(repo).checked["ledger_events"] == 1


def test_a_change_that_touches_no_ledger_loads_nothing_of_the_audit(repo, base):
    repo.write("code.py", "")
    repo.git("add", "--all")
    probe = (
        "import json, sys; from golden_hooks.cli.main import main; main(['verify', '--staged']);"
        "print(json.dumps([m for m in sys.modules if '.ledger.' in m or m == 'orjson']))"
    )
    loaded = json.loads(repo.run(sys.executable, "-c", probe).stdout.splitlines()[-1])
    assert loaded == ["golden_hooks.ledger.verify"]
