"""Where golden-hooks' files stand in a repository. Paths are relative to its top, with `/`."""

from typing import NamedTuple

GOLDEN = ".golden"
CONFIG = ".golden/config.toml"
WORKFLOW = ".github/workflows/golden-hooks.yml"
UPDATES = ".golden/.updates"
NARROWING = "narrows-guard"
"""In the name of a marker that approves a narrower guard, so that the hook finds it at no cost."""
ACCEPTED = ".golden/.accepted"
META = "meta.json"
OUTPUT = "output.txt"
LEDGER = ".rewind"
JOURNAL = "journal.jsonl"
DECISION_EVENT = "gate.decided"
"""The type of the ledger event that holds a decision of the gate."""
MEMBER = "--"
"""A member of a family is named FAMILY--INPUT."""
FROM_TOP = ":/"
"""As in git, an argument that starts so is a path from the top, whatever the current folder."""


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
    def family(self) -> str | None:
        """Going by its name alone; only its `meta.json` says for certain."""
        return family_name(self.name) if MEMBER in self.name else None


def family_name(member: str) -> str:
    return member.partition(MEMBER)[0]


def baseline_file(path: str) -> BaselineFile | None:
    """Split the path of a file that belongs to a baseline."""
    file = golden_entry(path)
    return file if file and file.inner else None


def golden_entry(path: str) -> BaselineFile | None:
    """As `baseline_file`, but also for what stands where a baseline's folder should.

    Any name that is not hidden counts, so that an illegal one is still checked and guarded.
    """
    if GOLDEN not in path:
        return None
    home, _, rest = f"/{path}".partition(f"/{GOLDEN}/")
    name, _, inner = rest.partition("/")
    return BaselineFile(home[1:], name, inner) if name[:1] not in ("", ".") else None


def in_golden(path: str) -> bool:
    return f"/{GOLDEN}/" in f"/{path}"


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
