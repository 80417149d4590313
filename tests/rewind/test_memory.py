"""The index makes reading quick, and never makes a ledger look sounder than it is."""

import os
import random
import shutil
import sqlite3

import pytest

from golden_hooks.ledger.format import events
from golden_hooks.rewind import index
from tests.ledger.builder import CHECKPOINT, JOURNAL, Journal, github_token, lifecycle
from tests.ledger.driving import rewind
from tests.rewind.support import failed, needs_posix, recovered

INDEX = f".rewind/{index.FILE}"


def statuses(folder):
    return [(it["id"], it["status"]) for it in rewind(folder, "history", "--json").json["data"]]


def replace_files(folder, journal):
    """As a pull does: the local files stay."""
    for name, data in journal.files().items():
        folder.write(f".rewind/{name}", data)


@needs_posix
def test_history_show_and_run_read_a_few_events_of_a_long_journal(folder, monkeypatch):
    journal = recovered()
    for number in range(2, 200):
        journal = failed(journal, number, f"f{number}")
    journal.write(folder)
    rewind(folder, "run", "false", code=1)
    decoded, decode = [], events.decode
    monkeypatch.setattr(events, "decode", lambda line: decoded.append(line) or decode(line))
    monkeypatch.setattr(index, "_is_prefix", None)
    assert "180 older incidents" in rewind(folder, "history").stdout
    assert "the fix" in rewind(folder, "show", "RW-1").stdout
    assert "seen 2 times" in rewind(folder, "run", "false", code=1).stderr
    assert statuses(folder)[0] == ("201", "OBSERVED")
    assert len(decoded) < 60


def test_it_follows_appends_and_rewrites_by_others(folder):
    journal = failed(Journal(), 1).write(folder)
    assert statuses(folder) == [("1", "OBSERVED")]
    journal = journal.attempt(1, 1).run(1, 1, code=0).add("gate.decided", "gate")
    replace_files(folder, journal)
    assert statuses(folder) == [("1", "RECOVERED")]
    replace_files(folder, journal.edited(3, exitCode=1))
    assert statuses(folder) == [("1", "OPEN")]
    replace_files(folder, failed(failed(journal, 1), 10))
    assert statuses(folder) == [("10", "OBSERVED"), ("1", "OBSERVED")]


def edit_in_place(folder):
    before = (folder / JOURNAL).stat()
    with open(folder / JOURNAL, "r+b") as stream:
        data = stream.read()
        stream.seek(data.index(b"a change"))
        stream.write(b"A")
    os.utime(folder / JOURNAL, ns=(before.st_atime_ns, before.st_mtime_ns))


def edit_and_append(folder):
    replace_files(folder, Journal.read(folder).failure(3))
    edit_in_place(folder)


def repeat_an_id(folder):
    journal = Journal.read(folder)
    replace_files(folder, journal.resealed([*journal.events, journal.events[0]]))


DAMAGE = {
    "edit": edit_in_place,
    "edit and append": edit_and_append,
    "repeated id": repeat_an_id,
    "lost tail": lambda folder: folder.write(JOURNAL, b"".join(Journal.read(folder).lines[:-1])),
    "resealed": lambda folder: folder.write(JOURNAL, b"".join(lifecycle().lines)),
    "no journal": lambda folder: folder.remove(JOURNAL),
    "no checkpoint": lambda folder: folder.remove(CHECKPOINT),
}


@needs_posix
@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_warm_index_hides_no_damage_and_nothing_is_appended(folder, damage):
    lifecycle().write(folder)
    assert len(statuses(folder)) == 2
    damage(folder)
    before = {file: data for file, data in folder.state().items() if "cache" not in file.parts}
    for command in (["history", "-n1"], ["show", "2"], ["recover", "2", "--change=x"]):
        assert rewind(folder, *command, "--json", code=1).json["error"]["code"] == "ERR_INTEGRITY"
    assert "was not recorded" in rewind(folder, "run", "sh", "-c", "exit 5", code=5).stderr
    assert before == {
        file: data for file, data in folder.state().items() if "cache" not in file.parts
    }


def test_an_event_is_checked_when_read_even_if_the_file_looks_untouched(folder, monkeypatch):
    monkeypatch.setattr(index.Index, "_stamp", lambda _: "always the same")
    lifecycle().write(folder)
    statuses(folder)
    edit_in_place(folder)
    assert "event 2 was edited" in rewind(folder, "show", "1", code=1).stderr


def test_an_edited_record_proves_nothing(folder):
    failed(Journal(), 1).write(folder)
    folder.write(".rewind/records/1.json", recovered().files()["records/1.json"])
    assert statuses(folder) == [("1", "OBSERVED")]
    assert "VERIFIED" not in rewind(folder, "show", "1").stdout


def test_a_damaged_or_foreign_index_is_not_believed(folder):
    lifecycle().write(folder)
    expected = statuses(folder)
    sound = (folder / INDEX).read_bytes()
    for data in (b"", b"not a database" * 99, sound[:5000], sound[:4096] + b"\xff" * len(sound)):
        folder.write(INDEX, data)
        assert statuses(folder) == statuses(folder) == expected
    shutil.copy(folder / INDEX, folder / "copy")
    database = sqlite3.connect(folder / "copy", isolation_level=None)
    database.execute("DELETE FROM incidents")
    database.close()
    os.replace(folder / "copy", folder / INDEX)
    assert statuses(folder) == expected


@needs_posix
def test_no_link_leads_the_index_outside(folder, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    for link, target in ((".rewind/cache", outside), (INDEX, outside / "file")):
        lifecycle().write(folder)
        (folder / link).parent.mkdir(exist_ok=True)
        (folder / link).symlink_to(target)
        assert len(statuses(folder)) == 2
        assert not list(outside.iterdir())


def test_reading_creates_no_ledger_and_leaves_a_committed_one_clean(repo):
    for command in (
        ["history"],
        ["search", "x"],
        ["patterns"],
        ["context"],
        ["doctor", "--repair"],
    ):
        rewind(repo, *command)
    assert "rewind run" in repo.refuses("rewind", "show", "1", code=1)
    assert not (repo / ".rewind").exists()
    lifecycle().write(repo, records=False)
    repo.commit()
    assert len(statuses(repo)) == 2
    assert repo.git("status", "--porcelain") == ""


READERS = (
    ["history"], ["show", "latest"], ["search", "test", "x"], ["patterns", "--explain"],
    ["context"], ["doctor"], ["export-shared", "--include-unverified"],
)  # fmt: skip
ODD = [None, True, 0, -1.5, "", "x", "\ud800", "\x1b[2J\n::error::", [], [None, {}], {}, {"a": []}]


def test_payloads_of_any_shape_are_shown_as_text_without_credentials(folder, monkeypatch):
    monkeypatch.setenv("PATH", "")
    chance, odd = random.Random(3), [*ODD, github_token()]

    def fields(keys):
        return {key: chance.choice(odd) for key in keys.split() if chance.random() < 0.8}

    journal = Journal()
    for number in range(1, 40):
        nested = {
            "environment": fields("platform nodeMajor nodeVersion pythonVersion envKeys"),
            "diagnostic": fields("message errorType line stackFrames nestedCause"),
            "git": fields("headCommit branch"),
        }
        flat = fields("command args cwd stderr normalizedError exitCode startTime fullCommand")
        payload = (nested if number % 3 else fields(" ".join(nested))) | flat
        name = chance.choice(["x", "x", *odd])
        journal = journal.add("failure.observed", number, fingerprint=name, **payload)
        said = fields(
            "attemptId cause change verifyCmd status observedChanges externalVerification"
        )
        journal = journal.add("recovery.proposed", number, **said)
        journal = journal.add("verification.run", number, **fields("exitCode output command git"))
    journal.write(folder)
    each = [[name, str(number)] for number in range(1, 40, 3) for name in ("show", "context")]
    for command in (*READERS, *each):
        for flags in ([], ["--json"]):
            output = rewind(folder, *command, *flags, code=int(command == ["doctor"])).output
            assert output.replace("\n", "").isprintable() and github_token() not in output
    assert github_token() not in folder.read("shared-recovery.json")


def test_rewinds_own_ledgers_are_read(folder, fixtures, monkeypatch):
    monkeypatch.setenv("PATH", "")
    for name in ("lifecycle", "all-events", "sparse-payloads", "unicode", "numbers", "crlf", "bom"):
        folder.copy_in(fixtures / "rewind/ledgers" / name / "ledger", f"{name}/.rewind")
        for command in READERS:
            rewind(
                folder,
                *command,
                "--root",
                str(folder / name),
                code=None if "doctor" in command else 0,
            )
