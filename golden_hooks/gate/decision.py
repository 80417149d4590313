"""The gate's five checks, and the decision that records their results beside the claim."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.text import clipped
from golden_hooks.gate.config_table import is_story_name
from golden_hooks.git import scratch
from golden_hooks.git.change import Change
from golden_hooks.secrets.redaction import Redactor

Status = Literal["green", "red", "amber", "waived"]
STATUSES: tuple[Status, ...] = ("green", "red", "amber", "waived")
BROWSER_CHECKS = ("screenshot", "trace")
CHECKS = (*BROWSER_CHECKS, "commands", "ledger", "diff")
VERSION = 1
EVIDENCE = f"{layout.GOLDEN}/.evidence"
OPEN, PASSED = "open", "passed"
_FILE_NAME = r"[a-z0-9][a-z0-9.-]{0,79}"


class Check(NamedTuple):
    id: str
    status: Status
    reason: str

    @property
    def holds(self) -> bool:
        """Whether the check allows a pass. Only the browser checks can be waived."""
        return self.status == "green" or (self.status == "waived" and self.id in BROWSER_CHECKS)


def all_hold(checks: Sequence[Check]) -> bool:
    return tuple(check.id for check in checks) == CHECKS and all(check.holds for check in checks)


def one_line(text: str, limit: int = 200) -> str:
    """Collapse another program's output to one line of at most `limit` characters."""
    return clipped(" ".join(text.split()), limit)


class Decision(NamedTuple):
    story: str
    run: str
    """The name of the evidence pack's folder. Names sort by time."""
    time: str
    claim: str | None
    checks: tuple[Check, ...]
    tree: str
    """The id of the tree that was judged, without the ledger, which the decision itself changes."""
    head: str | None
    base: str | None
    previous_state: str
    notes: tuple[str, ...] = ()
    files: Mapping[str, str] = MappingProxyType({})
    """The SHA-256 of each file in the pack. Empty until the pack has been written."""

    @property
    def passed(self) -> bool:
        return all_hold(self.checks)

    @property
    def state(self) -> str:
        return PASSED if self.passed else self.previous_state

    @property
    def pack(self) -> str:
        return f"{EVIDENCE}/{self.story}/{self.run}"

    def with_check(self, new: Check) -> Decision:
        return self._replace(checks=tuple(new if old.id == new.id else old for old in self.checks))

    def redacted(self) -> Decision:
        """Remove credentials, because reasons quote output and a ledger is often committed."""
        redactor = Redactor()

        def storable(text: str) -> str:
            return redactor.text(text).encode(errors="backslashreplace").decode()

        return self._replace(
            claim=self.claim and storable(self.claim),
            checks=tuple(check._replace(reason=storable(check.reason)) for check in self.checks),
            notes=tuple(map(storable, self.notes)),
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "ok": self.passed,
            "story": self.story,
            "state": self.state,
            "previous_state": self.previous_state,
            "claim": self.claim,
            "checks": [check._asdict() for check in self.checks],
            "notes": list(self.notes),
            "tree": self.tree,
            "head": self.head,
            "base": self.base,
            "time": self.time,
            "run": self.run,
            "pack": self.pack,
        } | ({"files": dict(self.files)} if self.files else {})


def tree_id(change: Change) -> str:
    """Return the id of the change's resulting tree, without the ledger."""
    if change.after.commit:
        return scratch.trees_without(change.repo, [change.after.commit], layout.LEDGER)[0]
    # The work tree is read through a scratch index already.
    view = scratch.copied_index(change.repo) if change.kind == "staged" else change.repo
    return scratch.id_without(view, scratch.write_tree(view), layout.LEDGER)


def new_run(time: str) -> str:
    return f"{re.sub('[-:]', '', time[:19])}Z-{os.urandom(3).hex()}"


def read_decision(payload: object) -> Decision | None:
    """Parse a stored decision, or return None. Names become file names, so they are checked."""
    match payload:
        case {
            "version": 1,
            "story": str(story),
            "run": str(run),
            "time": str(time),
            "claim": str() | None as claim,
            "checks": list(listed),
            "tree": str(tree),
            "head": str() | None as head,
            "base": str() | None as base,
            "previous_state": str(previous),
            "notes": list(notes),
            "files": dict(files),
        } if is_story_name(story) and is_story_name(run) and _are_digests(files):
            checks = tuple(filter(None, map(_read_check, listed)))
            if len(checks) == len(listed) and all(isinstance(note, str) for note in notes):
                about = (story, run, time, claim, checks, tree, head, base, previous)
                return Decision(*about, tuple(notes), files)
    return None


def _read_check(value: object) -> Check | None:
    match value:
        case {"id": str(name), "status": status, "reason": str(reason)}:
            return next((Check(name, known, reason) for known in STATUSES if known == status), None)
    return None


def _are_digests(files: Mapping[str, object]) -> bool:
    return bool(files) and all(
        re.fullmatch(_FILE_NAME, name) and isinstance(digest, str) for name, digest in files.items()
    )
