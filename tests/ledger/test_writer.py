import json
import os
import shutil
import socket
import subprocess
import sys

import pytest

from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.ledger.audit.checkpoint import make_checkpoint
from golden_hooks.ledger.disk import lock, rebuild
from golden_hooks.ledger.disk.folder import LedgerFolder, audit_folder
from golden_hooks.ledger.disk.writer import transaction
from golden_hooks.ledger.format.events import now
from golden_hooks.ledger.format.faults import LedgerError, UntrustedLedgerError
from golden_hooks.ledger.scrub import scrub_ledger
from tests.ledger.builder import CHECKPOINT, JOURNAL, Journal, github_token, lifecycle
from tests.ledger.driving import staged

LOCK = ".rewind/journal.lock"
needs_posix = pytest.mark.skipif(os.name == "nt", reason="needs fork, links and resource limits")


def record_failure(ledger):
    with transaction(ledger) as pending:
        incident = pending.new_incident_id()
        pending.append("failure.observed", incident, {"evidenceHash": pending.add_evidence("no")})
        pending.append("recovery.proposed", "1", {"change": f"after {incident}"})
    return incident


def refresh(ledger):
    with transaction(ledger) as pending:
        return pending.state


def assert_sound(ledger, events):
    verdict = audit_folder(LedgerFolder(ledger.root))
    assert (verdict.faults, verdict.lagging, verdict.events) == ((), False, events)


@pytest.fixture
def no_replay(monkeypatch):
    def forbid():
        monkeypatch.setattr(rebuild, "rebuild", lambda *_, **__: pytest.fail("it replayed"))

    return forbid


def test_a_new_ledger_commits_nothing_local(repo):
    ledger = LedgerFolder(str(repo.path))
    assert [record_failure(ledger), record_failure(ledger)] == ["1", "2"]
    with transaction(ledger) as pending:
        pending.append("gate.judged", "gate", {"score": 1.0})
        ledger.quarantine("note", b"")
        report = staged(repo)
    assert_sound(ledger, 5)
    assert (report.ok, report.checked["ledger_events"]) == (True, 4)
    tracked = {name.split("/")[1] for name in repo.git("ls-files").split()}
    assert tracked == {"journal.jsonl", "checkpoint.json", "records", "evidence"}
    assert os.name == "nt" or (repo / JOURNAL).stat().st_mode & 0o077 == 0


def test_appending_never_replays_even_after_another_writer(folder, ledger, no_replay):
    lifecycle().write(folder)
    assert record_failure(ledger) == "3"
    no_replay()
    assert record_failure(ledger) == "4"
    # As a pull leaves a ledger whose records are not committed.
    pulled = Journal.read(folder).failure(5).attempt(2, 1)
    folder.write(JOURNAL, b"".join(pulled.lines))
    folder.write(CHECKPOINT, make_checkpoint(pulled.head, previous={"highestIncidentId": 5}))
    assert record_failure(ledger) == "6"
    assert json.loads(folder.read(CHECKPOINT))["highestIncidentId"] == 6
    assert_sound(ledger, 14)


def test_records_follow_a_switch_of_branch_or_a_loss(folder, ledger):
    base = lifecycle().write(folder)
    record_failure(ledger)
    for name in ("journal.jsonl", "checkpoint.json"):
        folder.write(f".rewind/{name}", base.files()[name])
    assert refresh(ledger).highest_incident == 2
    assert_sound(ledger, 6)
    folder.remove(".rewind/records")
    record_failure(ledger)
    folder.write(".rewind/records/1.json", "{")
    record_failure(ledger)
    assert_sound(ledger, 10)


@pytest.mark.parametrize("known", [False, True])
def test_a_contradicted_journal_is_never_appended_to(folder, ledger, known):
    journal = lifecycle()
    whole = b"".join(journal.lines)
    for name, content in (
        (JOURNAL, b"".join(journal.lines[:5])),
        (JOURNAL, whole[:-40]),
        (JOURNAL, b"".join(journal.edited(4, change="other").lines)),
        (JOURNAL, whole.replace(b'"regressionOf":"1"', b'"regressionOf":"7"')),
        (JOURNAL, whole + b"junk\n"),
        (JOURNAL, b""),
        (CHECKPOINT, b"{}"),
    ):
        journal.write(folder)
        if known:
            refresh(ledger)
        folder.write(name, content)
        with pytest.raises(UntrustedLedgerError, match="cannot append"):
            record_failure(ledger)
        assert (folder / name).read_bytes() == content
        assert not (folder / LOCK).exists()


def test_a_torn_tail_is_quarantined_and_a_missing_newline_mended(folder, ledger):
    whole = b"".join(lifecycle().write(folder).lines)
    folder.write(JOURNAL, whole[:-1])
    record_failure(ledger)
    assert (folder / JOURNAL).read_bytes().startswith(whole)
    folder.write(JOURNAL, folder.read(JOURNAL) + '{"chainHash":"ab')
    record_failure(ledger)
    assert_sound(ledger, 10)
    (kept,) = (folder / ".rewind/quarantine").iterdir()
    assert kept.read_text() == '{"chainHash":"ab'


def test_a_failed_transaction_writes_nothing(folder, ledger):
    lifecycle().write(folder)
    for incident, payload in (("3", {"n": float("nan")}), ("../x", {})):
        with pytest.raises(LedgerError), transaction(ledger) as pending:
            pending.append("recovery.proposed", "1", {})
            pending.append("failure.observed", incident, payload)
    assert_sound(ledger, 6)


def in_child(work):
    """Run `work` in a forked process, and give its exit code."""
    if (pid := os.fork()) == 0:
        code = 1
        try:
            work()
            code = 0
        finally:
            os._exit(code)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def dying_at(step, work):
    """`work`, ended without any clean-up just before its `step`th lasting change to the disk."""

    def run():
        left = [step]

        def fatal(real):
            def call(*args, **options):
                left[0] -= 1
                return real(*args, **options) if left[0] else os._exit(9)

            return call

        os.fsync = fatal(lambda _: None)
        os.replace, os.link, os.unlink = fatal(os.replace), fatal(os.link), fatal(os.unlink)
        work()

    return run


def each_kill(folder, ledger, start, work):
    for step in range(1, 99):
        shutil.rmtree(folder / ".rewind", ignore_errors=True)
        if start.events:
            start.write(folder)
        if in_child(dying_at(step, lambda: work(ledger))) == 0:
            assert step > 10
            return
        if (folder / LOCK).exists():
            assert lock.holder(ledger).is_dead
            folder.remove(LOCK)
        yield
    pytest.fail("it never finished")


@needs_posix
@pytest.mark.parametrize("start", [Journal(), lifecycle()], ids=["new", "existing"])
def test_a_kill_at_any_point_keeps_every_completed_event(folder, ledger, start):
    for _ in each_kill(folder, ledger, start, record_failure):
        left = audit_folder(LedgerFolder(ledger.root))
        assert left.trusted
        assert left.events in (len(start.events), len(start.events) + 2)
        record_failure(ledger)
        assert_sound(ledger, left.events + 2)


@needs_posix
def test_a_killed_scrub_leaves_a_whole_journal_and_can_be_repeated(folder, ledger):
    start = lifecycle().failure(3, github_token())
    for _ in each_kill(folder, ledger, start, scrub_ledger):
        scrub_ledger(LedgerFolder(ledger.root))
        assert_sound(ledger, 7)
        assert not any(github_token().encode() in data for data in folder.state().values())


@needs_posix
def test_a_full_disk_leaves_the_journal_as_it_was(folder, ledger):
    import resource

    lifecycle().write(folder)
    refresh(ledger)

    def cramped():
        room = (folder / JOURNAL).stat().st_size + 100
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        with pytest.raises(LedgerError, match="the journal is unchanged"):
            record_failure(ledger)

    assert in_child(cramped) == 0
    assert_sound(ledger, 6)


def test_concurrent_writers_lose_nothing(folder, ledger):
    script = (
        "from golden_hooks.ledger.disk.writer import LedgerFolder, transaction\n"
        "for _ in range(8):\n"
        "    with transaction(LedgerFolder('.')) as it:\n"
        "        it.append('failure.observed', it.new_incident_id(), {})"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script], cwd=folder.path) for _ in range(4)]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert_sound(ledger, 32)
    assert len(Journal.read(folder).records) == 32


def test_only_an_old_lock_of_a_dead_local_process_is_removed(folder, ledger, monkeypatch):
    monkeypatch.setattr(lock, "TIMEOUT", 0.02)
    outcome = subprocess.Popen([sys.executable, "-S", "-c", ""])
    outcome.wait()
    stale = {"pid": outcome.pid, "hostname": socket.gethostname()}
    stale["createdAt"] = "2020-01-01T00:00:00.000Z"
    others = ({"pid": os.getpid()}, {"hostname": "elsewhere"}, {"createdAt": now()}, {"pid": "x"})
    for held in ("", *(json.dumps(stale | other) for other in others)):
        folder.write(LOCK, held)
        with pytest.raises(lock.LockContentionError):
            record_failure(ledger)
        assert folder.read(LOCK) == held
    folder.write(LOCK, json.dumps(stale))
    with transaction(ledger):
        assert list(json.loads(folder.read(LOCK))) == ["pid", "hostname", "createdAt"]
    assert not (folder / LOCK).exists()


@needs_posix
@pytest.mark.parametrize(
    "name", ["", "records", "evidence", "tmp", "cache", "journal.jsonl", "records/3.json"]
)
def test_nothing_is_written_through_a_link(folder, tmp_path, name):
    lifecycle().write(folder)
    outside = type(folder)(tmp_path / "outside")
    link, target = folder / ".rewind" / name, outside / "target"
    if link.exists():
        link.rename(target)
    elif "." not in name:
        target.mkdir()
    link.symlink_to(target)
    before = outside.state()
    try:
        record_failure(LedgerFolder(str(folder.path)))
    except GoldenHooksError as error:
        assert "leads outside" in str(error) or "not a regular file" in str(error)
    assert outside.state() == before
