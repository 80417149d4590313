"""Ledgers with incidents in them, and the `rewind` command as a process."""

import json
import os
import sys

import pytest

from golden_hooks.rewind.incidents import incident_of
from tests.ledger.builder import JOURNAL, Journal

REWIND = (sys.executable, "-m", "golden_hooks", "rewind")
LINUX = {"platform": "linux", "arch": "x64", "nodeMajor": 20, "envKeys": [], "fingerprint": "e1"}
needs_posix = pytest.mark.skipif(os.name != "posix", reason="it needs signals and /bin/sh")


def failed(journal, incident, fingerprint="aa11", **payload):
    facts = {"fingerprint": fingerprint, "environment": LINUX, "git": {"headCommit": "c1"}}
    return journal.failure(incident, **facts | payload)


def recovered(incident=1, change="the fix", journal=None, **payload):
    opened = failed(journal or Journal(), incident, **payload)
    return opened.attempt(incident, 1, change).run(incident, 1, code=0)


def incidents(journal):
    """Newest first."""
    ids = dict.fromkeys(event["incidentId"] for event in journal.events)
    return [incident_of([e for e in journal.events if e["incidentId"] == i]) for i in ids][::-1]


def payloads(folder):
    return [json.loads(line)["payload"] for line in folder.read(JOURNAL).split("\n") if line]


def stored_text(folder):
    files = (file for file in (folder / ".rewind").rglob("*") if file.is_file())
    return "".join(file.read_bytes().decode("latin-1") for file in files)
