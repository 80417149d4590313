"""The paths of golden-hooks' own files, relative to the top of the repository and with `/`."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

GOLDEN = ".golden"
CONFIG = ".golden/config.toml"
WORKFLOW = "golden-hooks.yml"
COMMENT_WORKFLOW = "golden-hooks-approve.yml"
"""The names of the workflows that `init` writes, in the forge's folder of workflows."""
UPDATES = ".golden/.updates"
NARROWING = "narrows-guard"
"""Part of the file name of a marker that approves guarding fewer files.

The hook can then find such markers without reading any.
"""
ACCEPTED = ".golden/.accepted"
META = "meta.json"
OUTPUT = "output.txt"
WRITTEN = "files/"
"""The folder of a baseline that holds the files which its command writes."""
VARIANTS = "variants/"
RESULT = "result.json"
"""The exit code and checksums of one variant, in `variants/KEY/` of its baseline."""
BACKUPS = "golden-hooks-restored"
"""In the git directory: copies of the files that `restore` overwrote."""
LEDGER = ".rewind"
JOURNAL = "journal.jsonl"
DECISION_EVENT = "gate.decided"
"""The type of the ledger event that holds a decision of the gate."""
MEMBER = "--"
"""A member of a family is named FAMILY--INPUT."""
FROM_TOP = ":/"
"""The prefix of an argument that is relative to the top of the repository, as in git."""


class BaselineFile(NamedTuple):
    home: str
    """The folder that holds `.golden/`; empty at the top."""
    name: str
    inner: str
    """The file's path inside the baseline's folder."""

    @property
    def folder(self) -> str:
        return join(self.home, GOLDEN, self.name)

    @property
    def is_record(self) -> bool:
        """Whether it is `meta.json` or a variant's `result.json`, which hold no expected output."""
        steps = self.inner.split("/")
        return self.inner == META or (f"{steps[0]}/" == VARIANTS and steps[2:] == [RESULT])

    @property
    def family(self) -> str | None:
        """The family that the baseline's name suggests. Only its `meta.json` can confirm it."""
        return family_name(self.name) if MEMBER in self.name else None


def family_name(member: str) -> str:
    return member.partition(MEMBER)[0]


def baseline_file(path: str) -> BaselineFile | None:
    """Split the path of a file that belongs to a baseline."""
    file = golden_entry(path)
    return file if file and file.inner else None


def golden_entry(path: str) -> BaselineFile | None:
    """As `baseline_file`, but also for a file or link directly in `.golden/`.

    Any name that does not start with a dot counts, so that a baseline with an invalid name is still
    checked and guarded.
    """
    if GOLDEN not in path:
        return None
    home, _, rest = f"/{path}".partition(f"/{GOLDEN}/")
    name, _, inner = rest.partition("/")
    return BaselineFile(home[1:], name, inner) if name[:1] not in ("", ".") else None


def is_settings(path: str) -> bool:
    """Whether it is the config or a baseline's `meta.json`, which hold no expected output."""
    file = baseline_file(path)
    return path == CONFIG or (file is not None and file.is_record)


def in_golden(path: str) -> bool:
    return f"/{GOLDEN}/" in f"/{path}"


def prefixes(path: str) -> Iterator[str]:
    """`a`, `a/b` and `a/b/c` for the path `a/b/c`."""
    return accumulate(path.split("/"), lambda folder, name: f"{folder}/{name}")


def in_updates(path: str) -> bool:
    return path.startswith(f"{UPDATES}/")


def in_accepted(path: str) -> bool:
    return path.startswith(f"{ACCEPTED}/")


def in_ledger(path: str) -> bool:
    return f"/{LEDGER}/" in f"/{path}"


def is_journal(path: str) -> bool:
    return f"/{path}".endswith(f"/{LEDGER}/{JOURNAL}")


def join(*parts: str) -> str:
    return "/".join(part for part in parts if part)
