"""The files of a ledger, relative to its `.rewind` folder."""

from __future__ import annotations

import re

from golden_hooks.common import layout

JOURNAL = layout.JOURNAL
CHECKPOINT = "checkpoint.json"
RECORDS = "records"
EVIDENCE = "evidence"
LOCK = "journal.lock"
TMP = "tmp"
QUARANTINE = "quarantine"
CACHE = "cache"
"""Local files that can be derived again, such as an index."""

_FILE_NAME = re.compile(r"\w[\w.-]{0,99}", re.ASCII)


def record(incident: str) -> str:
    return f"{RECORDS}/{incident}.json"


def evidence(digest: str) -> str:
    return f"{EVIDENCE}/{digest}.log"


def is_record(name: str) -> bool:
    return _is_directly_in(RECORDS, name) and name.endswith(".json")


def is_evidence(name: str) -> bool:
    return _is_directly_in(EVIDENCE, name) and name.endswith(".log")


def incident_of(record_name: str) -> str:
    return record_name.removeprefix(f"{RECORDS}/").removesuffix(".json")


def can_name_file(incident: str) -> bool:
    return _FILE_NAME.fullmatch(incident) is not None


def _is_directly_in(folder: str, name: str) -> bool:
    return name.rpartition("/")[0] == folder
