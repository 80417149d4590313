import json
import os
import socket

import pytest

from tests.ledger.builder import CHECKPOINT, JOURNAL, Journal, github_token, lifecycle
from tests.ledger.driving import rewind

LOCK = ".rewind/journal.lock"


def complaints(folder, *flags):
    result = rewind(folder, "doctor", "--json", *flags, code=None)
    found = {it["name"]: it["status"] for it in result.json["checks"] if it["status"] != "PASS"}
    assert result.returncode == ("FAIL" in found.values())
    return found


def test_a_sound_ledger_passes_every_check_and_is_not_changed(folder):
    lifecycle().write(folder)
    before = folder.state()
    said = rewind(folder, "doctor").stdout
    assert said.count("PASS") == 15 and "6 events, 2 incidents, 1 evidence file" in said
    assert folder.state() == before
    assert "--repair" in rewind(folder, "doctor", "--dry-run", code=2).stderr


def test_repair_fixes_derived_data_only(folder):
    journal = lifecycle().write(folder)
    folder.write(CHECKPOINT, journal.first(5).files()["checkpoint.json"])
    folder.write(".rewind/records/1.json", "{")
    dead = {"pid": 2**22 + 9, "hostname": socket.gethostname(), "createdAt": "2020-01-01T00:00:00Z"}
    folder.write(LOCK, json.dumps(dead))
    os.utime(folder.write(".rewind/tmp/old.tmp", ""), (0, 0))
    folder.write(".rewind/tmp/in-use.tmp", "")
    before = folder.state()
    warned = dict.fromkeys(("lock", "integrity", "temporary files"), "WARN")
    assert complaints(folder, "--repair", "--dry-run") == warned | {"record consistency": "FAIL"}
    assert rewind(folder, "doctor", "--repair", "--dry-run", code=1).stdout.count("would ") == 3
    assert folder.state() == before
    assert complaints(folder, "--repair") == {}
    assert (folder / JOURNAL).read_bytes() == before[folder / JOURNAL]
    assert (folder / ".rewind/tmp/in-use.tmp").exists()


def lines(folder, *numbers):
    kept = Journal.read(folder).lines
    folder.write(JOURNAL, b"".join(kept[number] for number in numbers))


@pytest.mark.parametrize(
    ("check", "status", "damage"),
    [
        ("syntax", "FAIL", lambda it: it.write(JOURNAL, it.read(JOURNAL) + '{"torn')),
        ("sequence", "FAIL", lambda it: lines(it, 0, 2, 3, 4, 5)),
        ("integrity", "FAIL", lambda it: lines(it, 0, 1)),
        ("replayability", "FAIL", lambda it: it.remove(CHECKPOINT)),
        ("redaction", "FAIL", lambda it: lifecycle().attempt(2, 1, github_token()).write(it)),
        ("lock", "FAIL", lambda it: it.write(LOCK, "")),
        ("storage", "FAIL", lambda it: it.write(".rewind/tmp", "")),
        ("quarantine", "WARN", lambda it: it.write(".rewind/quarantine/x", "")),
    ],
)
def test_what_repair_cannot_mend_is_named_and_left(folder, check, status, damage):
    lifecycle().write(folder)
    damage(folder)
    before = folder.state()
    assert complaints(folder, "--repair")[check] == status
    assert folder.state() == before


def test_the_surroundings_are_checked(folder, tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setenv("REWIND_ROOT", str(tmp_path))
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(os, "fsync", full)
    assert complaints(folder) == {"configuration": "WARN", "runtime": "WARN", "write probe": "FAIL"}
    assert not folder.state()
