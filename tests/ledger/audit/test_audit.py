import json
import os
import random

import pytest

from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.ledger.audit import full, worker
from golden_hooks.ledger.audit.checkpoint import make_checkpoint
from golden_hooks.ledger.disk.folder import LedgerFolder, audit_folder
from golden_hooks.ledger.disk.writer import transaction
from golden_hooks.ledger.format import events, parsing, projection, records
from tests.ledger.builder import CHECKPOINT, JOURNAL, Journal, lifecycle, replay
from tests.ledger.driving import rewind, staged

RECORD = ".rewind/records/1.json"


def faults(ledger):
    return [(it.kind, it.file, it.line, it.message) for it in audit_folder(ledger).faults]


def edit_json(folder, name, change):
    value = json.loads(folder.read(name))
    change(value)
    folder.write(name, json.dumps(value, indent=2))


def test_every_fixture_gets_its_verdict_on_disk_and_in_git(fixtures, repo):
    cases = json.loads((fixtures / "rewind/verdicts.json").read_text())["cases"]
    for name, case in cases.items():
        repo.copy_in(fixtures / "rewind/ledgers" / name / "ledger", ".rewind")
        passes, before = case["golden_hooks"] == "pass", repo.state()
        report = rewind(repo, "verify-integrity", "--json", code=int(not passes)).json["report"]
        assert repo.state() == before, name
        assert staged(repo).ok == passes, name
        theirs = case["rewind_audit"]
        if theirs["errors"] and not passes:
            assert theirs["errors"][0].items() <= report["errors"][0].items(), name
            assert report["journal"]["examined"] == theirs["examined"], name
        repo.remove(".rewind")


def test_replay_writes_the_records_that_rewind_wrote(fixtures, folder):
    for name in ("lifecycle", "all-events", "unicode", "numbers", "sparse-payloads"):
        source = fixtures / "rewind/ledgers" / name / "ledger"
        folder.copy_in(source, ".rewind")
        folder.remove(".rewind/records")
        rewind(folder, "rebuild")
        for theirs in (source / "records").iterdir():
            ours = (folder / ".rewind/records" / theirs.name).read_bytes()
            assert json.loads(ours) == json.loads(theirs.read_bytes())
            assert len(ours) == len(theirs.read_bytes())
        folder.remove(".rewind")


def test_the_key_order_of_rewinds_records_is_guessed_to_the_byte(fixtures):
    for name in ("lifecycle", "diagnostics", "bundle-source"):
        source = fixtures / "rewind/ledgers" / name / "ledger"
        lines = (source / "journal.jsonl").read_bytes().splitlines()
        for incident, record in replay(map(json.loads, lines)).items():
            theirs = (source / "records" / f"{incident}.json").read_bytes()
            assert records.draft(records.as_appended(record)) == theirs


@pytest.mark.parametrize(
    "diagnostic",
    [{"line": 1, "extra": 2}, {"stackFrames": [[{"raw": 0}], "x"], "nestedCause": {}}, [], "text"],
)
def test_guessing_the_order_changes_no_content(diagnostic):
    record = {"diagnostic": diagnostic, "git": {"ref": None, "isGit": False}}
    assert records.as_appended(record) == record


def test_records_in_either_key_order_are_judged_after_leaving_memory(folder, ledger, monkeypatch):
    monkeypatch.setattr(projection, "LIVE_BYTES", 0)
    monkeypatch.setattr(projection, "LIVE_RECORDS", 1)
    with transaction(ledger) as journal:
        for incident in "1234":
            journal.append("failure.observed", incident, {"git": {"isGit": True, "branch": "a"}})
        journal.append("recovery.proposed", "2", {"change": "restart"})
    for incident, branch in (("1", "a"), ("2", "a"), ("3", "b")):
        git = {"isGit": True, "branch": branch}
        edit_json(
            folder, f".rewind/records/{incident}.json", lambda it, git=git: it.update(git=git)
        )
    assert [it[:2] for it in faults(ledger)] == [("PROJECTION_DRIFT", "records/3.json")]


def leaves(value, path):
    yield path
    if isinstance(value, (dict, list)):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from leaves(value[key], (*path, key))


def test_changing_any_hashed_value_is_found_on_its_line(folder, ledger):
    journal, chance = lifecycle().write(folder), random.Random(6)
    others = [None, True, False, 0, 1, 2, 7, -1, 1.5, "", "1", "2", "x", [], {}]
    for at, event in enumerate(journal.events):
        for path in (path for key in events.HASHED for path in leaves(event[key], (key,))):
            for other in chance.sample(others, 4):
                holder = changed = json.loads(json.dumps(event))
                for key in path[:-1]:
                    holder = holder[key]
                if json.dumps(holder[path[-1]]) != json.dumps(other):
                    holder[path[-1]] = other
                    lines = journal.lines
                    lines[at] = events.encode(changed)
                    folder.write(JOURNAL, b"".join(lines))
                    assert [line for _, _, line, _ in faults(ledger)] == [at + 1], (path, other)


@pytest.mark.parametrize(
    ("order", "line", "message"),
    [
        ("12456", 3, "event 3 was deleted"),
        ("3456", 1, "events 1 to 2 were deleted"),
        ("132456", 2, "events are out of order: 3 comes before 2"),
        ("152346", 2, "events are out of order: 5 comes before 2"),
        ("1232456", 4, "event 2 is in the journal twice"),
    ],
)
def test_a_misplaced_line_is_one_cause(folder, ledger, order, line, message):
    lines = lifecycle().write(folder).lines
    folder.write(JOURNAL, b"".join(lines[int(number) - 1] for number in order))
    assert faults(ledger) == [("SEQUENCE_GAP", "journal.jsonl", line, message)]


@pytest.mark.parametrize(
    ("old", "new", "kind", "words"),
    [
        (b'{"chainHash', b'{"approved":true,"chainHash', "SCHEMA_VIOLATION", "no hash covers"),
        (b',"type"', b',"seen":1,"type"', "SCHEMA_VIOLATION", "no hash covers"),
        (b'"verifyCmd"', b'"verifyCmd":"rm","verifyCmd"', "SCHEMA_VIOLATION", "twice"),
        (b'"verifyCmd"', b'"verify\\u0043md":"rm","verifyCmd"', "SCHEMA_VIOLATION", "twice"),
        (b'"attemptId":1', b'"attemptId":NaN', "MALFORMED_RECORD", "not valid JSON"),
        (b'"attemptId":1', b'"attemptId":1e999', "CANONICALIZATION_FAILURE", "too large"),
        (b'"attemptId":1', b'"attemptId":' + b"9" * 5000, "CANONICALIZATION_FAILURE", "too large"),
        (b'"a change"', b"[" * 300 + b"]" * 300, "MALFORMED_RECORD", "256 levels"),
        (b'"a change"', b"[" * 100_000, "MALFORMED_RECORD", "256 levels"),
        (None, b"null\n", "SCHEMA_VIOLATION", "not a JSON object"),
        (None, b"[1]\n", "SCHEMA_VIOLATION", "not a JSON object"),
        (None, b"<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> b\n", "MALFORMED_RECORD", "merge conflict"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_an_unreadable_line_is_one_cause(folder, ledger, old, new, kind, words):
    lines = lifecycle().write(folder).lines
    lines[1] = lines[1].replace(old, new) if old else new
    folder.write(JOURNAL, b"".join(lines))
    ((found, _, line, message),) = faults(ledger)
    assert (found, line) == (kind, 2)
    assert words in message


def test_limits(folder, ledger, monkeypatch):
    nested = []
    for _ in range(parsing.NESTING_LIMIT - 3):
        nested = [nested]
    Journal().failure(1, diagnostic=nested).add("note", 1, text="x" * 3000).write(folder)
    assert faults(ledger) == []
    monkeypatch.setattr(parsing, "SIZE_LIMIT", 2000)
    ((_, _, line, message),) = faults(ledger)
    assert (line, "longer than the limit" in message) == (2, True)


def test_sealed_but_unusable_events(folder, ledger):
    journal = lifecycle()
    again = journal.resealed([*journal.events, journal.events[1]])
    again.write(folder)
    assert [it[0::2] for it in faults(ledger)] == [("DUPLICATE_EVENT_ID", 7)]
    journal.failure("../../outside").write(folder, records=False)
    assert [it[0::2] for it in faults(ledger)] == [("SCHEMA_VIOLATION", 7)]


@pytest.mark.parametrize(
    "change",
    [
        {"checkpointFormatVersion": True},
        {"journalId": "other"},
        {"headSequence": 7},
        {"headSequence": 5},
        {"headSequence": "6"},
        {"headSequence": 0},
        {"headEventId": "evt_other"},
        {"headChainHash": "0" * 64},
        {"eventCount": 5},
        {"updatedAt": "yesterday"},
        {"highestIncidentId": 1},
    ],
    ids=str,
)
def test_every_field_of_the_checkpoint_is_checked(folder, ledger, change):
    lifecycle().write(folder)
    edit_json(folder, CHECKPOINT, lambda fields: fields.update(change))
    assert [it[:2] for it in faults(ledger)] == [("CHECKPOINT_MISMATCH", "checkpoint.json")]


@pytest.mark.parametrize("content", ["{}", "", "null", "[]", '{"headSequence":0}'])
def test_an_emptied_checkpoint_is_caught(folder, ledger, content):
    lifecycle().write(folder)
    folder.write(CHECKPOINT, content)
    assert [it[1] for it in faults(ledger)] == ["checkpoint.json"]


@pytest.mark.parametrize(
    "change",
    [
        lambda record: record["verification"].update(command="rm -rf ."),
        lambda record: record["recoveries"][0].update(verifyCmd="rm -rf ."),
        lambda record: record["_projection"].update(derivedFromSequence=1),
        lambda record: record.update(exitCode=True),
        lambda record: record.update(extra=1),
        lambda record: record.pop("diagnostic"),
    ],
)
def test_an_edited_record_is_caught(folder, ledger, change):
    lifecycle().write(folder)
    edit_json(folder, RECORD, change)
    assert [it[:2] for it in faults(ledger)] == [("PROJECTION_DRIFT", "records/1.json")]


def test_a_forged_key_hidden_in_a_record_is_caught(folder, ledger):
    lifecycle().write(folder)
    folder.write(RECORD, folder.read(RECORD).replace('  "cwd"', '  "cwd": "x",\n  "cwd"'))
    assert "twice" in faults(ledger)[0][3]


def test_what_editors_and_git_do_to_files_is_accepted(folder, ledger):
    for name, data in lifecycle().files().items():
        saved = data.rstrip(b"\n") if name == "journal.jsonl" else data
        folder.write(f".rewind/{name}", b"\xef\xbb\xbf" + saved.replace(b"\n", b"\r\n"))
    verdict = audit_folder(ledger)
    assert (verdict.faults, verdict.events, verdict.records, verdict.evidence) == ((), 6, 2, 1)


def test_a_lagging_checkpoint_excuses_only_the_records_that_lag_with_it(folder, ledger):
    journal = lifecycle()
    journal.first(3).write(folder)
    folder.write(JOURNAL, b"".join(journal.lines))
    verdict = audit_folder(ledger)
    assert (verdict.trusted, verdict.lagging) == (True, True)
    edit_json(folder, RECORD, lambda record: record.update(status="RESOLVED"))
    assert [it[0] for it in faults(ledger)] == ["PROJECTION_DRIFT"]


def test_what_the_successor_writes_is_accepted(folder, ledger):
    journal = (
        lifecycle()
        .add("observation.recorded", "obs_1767225600000_0a1b2c3d", ttlExpiry="soon")
        .failure(3, kind="observation.promoted", observationId="obs_1", fingerprintVersion=2)
        .attempt(3, 1)
        .write(folder, records=False)
    )
    folder.write(".rewind/projection.db", b"SQLite format 3\0")
    later = {"highestIncidentId": None, "unheardOf": 1}
    folder.write(CHECKPOINT, make_checkpoint(journal.head, previous=later, highest_incident=3))
    assert faults(ledger) == []


def test_evidence_is_checked_against_its_name(folder, ledger):
    lifecycle().write(folder)
    (log,) = (folder / ".rewind/evidence").iterdir()
    log.write_text(f"version https://git-lfs.github.com/spec/v1\noid sha256:{log.stem}\nsize 5\n")
    assert faults(ledger) == []
    log.write_text("[REDACTED]\n")
    assert [it[:2] for it in faults(ledger)] == [("EVIDENCE_MISMATCH", f"evidence/{log.name}")]


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_links_are_not_followed(folder, ledger, tmp_path):
    lifecycle().write(folder)
    for name in (RECORD, CHECKPOINT, JOURNAL):
        outside = (folder / name).rename(tmp_path / "outside")
        (folder / name).symlink_to(outside)
        assert "not a regular file" in faults(ledger)[0][3]
        outside.replace(folder / name)
    (folder / ".rewind/records").rename(tmp_path / "records")
    (folder / ".rewind/records").symlink_to(tmp_path / "records")
    with pytest.raises(GoldenHooksError, match="leads outside"):
        audit_folder(LedgerFolder(ledger.root))


def test_records_that_left_memory_are_still_judged(folder, ledger, monkeypatch):
    monkeypatch.setattr(projection, "LIVE_BYTES", 0)
    monkeypatch.setattr(projection, "LIVE_RECORDS", 1)
    journal = lifecycle().failure(3)
    journal = journal.attempt(1, 3, "lone \ud83d").attempt(2, 1).run(1, 3, code=0).failure(4)
    journal.write(folder)
    assert faults(ledger) == []
    # Right when it first leaves memory, and outdated by a later event.
    folder.write(RECORD, journal.first(5).files()["records/1.json"])
    assert [it[:2] for it in faults(ledger)] == [("PROJECTION_DRIFT", "records/1.json")]


def test_a_second_process_reaches_the_same_verdicts(repo, monkeypatch):
    ledger = LedgerFolder(str(repo.path))
    journal = lifecycle().attempt(1, 3.0, "lone \ud83d").write(repo)
    sound = b"".join(journal.lines).replace(b"\n", b"\r\n\n", 1)[:-1]
    for content in (sound, sound.replace(b"a change", b"a chance"), sound + b"\n{"):
        repo.write(JOURNAL, content)
        seen, plain = [], audit_folder(ledger)
        with monkeypatch.context() as patch:
            patch.setattr(full, "WORKER_FROM", 1)
            patch.setattr("golden_hooks.common.system.cpu_count", lambda: 2)
            assert audit_folder(ledger, lambda line, _, seen=seen: seen.append(line)) == plain
            assert staged(repo).ok == plain.trusted == (content == sound)
        assert not plain.trusted or seen == [1, 3, 4, 5, 6, 7, 8]
    with ledger.open_journal() as stream, pytest.raises(worker.WorkerError):
        list(worker.prechecked(stream))


def test_damaged_bytes_never_crash_and_never_pass_for_other_content(folder, ledger):
    chance, files = random.Random(10), lifecycle().write(folder).files()
    pieces = [b"", b'"', b"{", b"}", b"[", b",", b"\n", b"\\", b"\xff", b"\0", b"0", b"null", b" "]
    for _ in range(900):
        name = chance.choice(["journal.jsonl", "checkpoint.json", "records/1.json"])
        data, at = files[name], chance.randrange(len(files[name]))
        damaged = data[:at] + chance.choice(pieces) + data[at + chance.choice([0, 1, 1, 9]) :]
        folder.write(f".rewind/{name}", damaged)
        if audit_folder(ledger).trusted:
            assert meaning(name, damaged) == meaning(name, data)
        folder.write(f".rewind/{name}", data)


def meaning(name, data):
    if name == "journal.jsonl":
        return [json.loads(line) for line in data.split(b"\n") if line.strip()]
    return json.loads(data) | {"updatedAt": None}
