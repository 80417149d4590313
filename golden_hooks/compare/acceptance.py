"""The file that `compare --accept` writes. docs/compare.md has the format.

As with a marker, its identity is its parsed content, of which its name holds a digest.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.sealed import SIZE_LIMIT, Unreadable, encoded, load, seal_of, slug
from golden_hooks.common.text import counted, path_from_utf8
from golden_hooks.compare.stored_diff import SIGNS, as_delta
from golden_hooks.diff.delta import Delta
from golden_hooks.findings import Finding, Justification, Remarks
from golden_hooks.git.snapshot import Entry, Snapshot

VERSION = 1
_OPTIONAL = ("agent", "variant")
REPAIR = "restore it from git, or remove it and run `compare --accept` again"


class DamagedAcceptance(GoldenHooksError):
    def __init__(self, path: str, fault: str, fix: str = REPAIR) -> None:
        super().__init__(f"{path} accepts nothing: {fault}", fix)
        self.fault = fault


class Binding(NamedTuple):
    """What must all be the same for an acceptance to hold. Each but the name is a SHA-256."""

    case: str
    input: str
    old: str
    new: str


class AcceptedCase(NamedTuple):
    binding: Binding
    source: str
    """The corpus file."""
    reference: str
    """That side's label."""
    parts: tuple[str, ...]
    """What differs, such as `stdout`."""
    diff: tuple[str, ...]
    omitted: int
    """How many differing lines the diff lacks or has shortened."""


class Acceptance(NamedTuple):
    reason: str
    command: str
    revisions: tuple[str, ...]
    """The references' commits, so that the same difference can be accepted anew later."""
    cases: tuple[AcceptedCase, ...]
    agent: str | None = None
    variant: str | None = None
    """Tells apart comparisons of one command, such as those with other variables."""

    @property
    def seal(self) -> str:
        return seal_of(self._document())

    def file(self, date: str) -> tuple[str, bytes]:
        """Its path and its bytes."""
        data = encoded(json.dumps(self._document(), indent=2, ensure_ascii=False) + "\n")
        if len(data) > SIZE_LIMIT:
            raise GoldenHooksError("the differences take more than 64 MiB", "accept each --shard")
        return f"{layout.ACCEPTED}/{date}-{slug(self.reason)}-{self.seal}.json", data

    def finding(self, case: AcceptedCase, path: str, fresh: Delta | None = None) -> Finding:
        """`path` is this acceptance's file. Without a `fresh` diff, the stored one is shown."""
        variant = case.binding.case.removeprefix(case.source).removeprefix("#")
        message = f"`{self.command}` differs from {case.reference} in {', '.join(case.parts)}"
        omission = f"{counted(case.omitted, 'differing line')} cut or left out; compare shows all"
        warnings = (omission,) if case.omitted and not fresh else ()
        agents = (self.agent,) if self.agent else ()
        return Finding.of(
            "accepted-difference",
            path_from_utf8(case.source),
            f"{variant}: {message}" if variant else message,
            justification=Justification(self.reason, agents=agents, ends_message=False),
            delta=fresh or as_delta(case.diff),
            remarks=Remarks(f"Accepted difference on `{case.source}`", warnings=warnings),
            details={"case": case.binding.case, "sha256": case.binding.input, "file": path},
        )

    def _document(self) -> dict[str, object]:
        return {
            "version": VERSION,
            "reason": self.reason,
            **({"agent": self.agent} if self.agent else {}),
            "command": self.command,
            **({"variant": self.variant} if self.variant else {}),
            "revisions": self.revisions,
            "cases": [
                case.binding._asdict() | {key: getattr(case, key) for key in case._fields[1:]}
                for case in self.cases
            ],
        }


def is_acceptance_path(path: str) -> bool:
    return path.rpartition("/")[0] == layout.ACCEPTED and path.endswith(".json")


def acceptance_files(snapshot: Snapshot) -> Iterator[tuple[str, Entry]]:
    listed = snapshot.starting_with(f"{layout.ACCEPTED}/")
    return ((path, entry) for path, entry in listed if is_acceptance_path(path))


def seal_in(path: str) -> str:
    """The digest that the file's name claims."""
    return path.removesuffix(".json").rpartition("-")[2]


def parse_acceptance(path: str, data: bytes) -> Acceptance:
    try:
        document = load(data)
    except Unreadable as error:
        raise DamagedAcceptance(path, str(error)) from error
    match document:
        case {"version": int(version)} if version > VERSION:
            fault = f"its format version, {version}, is newer than this golden-hooks"
            raise DamagedAcceptance(path, fault, "upgrade golden-hooks")
        case {
            "version": 1,
            "reason": str(reason),
            "command": str(command),
            "revisions": list(revisions),
            "cases": list(listed),
        } if reason.strip() and _are_texts([*revisions, *(document.get(k, "") for k in _OPTIONAL)]):
            cases = tuple(filter(None, map(_parse_case, listed)))
            found = Acceptance(
                reason, command, tuple(revisions), cases, *map(document.get, _OPTIONAL)
            )
            if cases and len(cases) == len(listed):
                if seal_of(document) != seal_in(path):
                    fault = "it was edited: its content does not match the digest in its name"
                    raise DamagedAcceptance(path, fault)
                return found
    raise DamagedAcceptance(path, "a key is missing or of the wrong type")


def _parse_case(value: Any) -> AcceptedCase | None:
    match value:
        case {
            "source": str(source),
            "reference": str(reference),
            "parts": list(parts),
            "diff": list(diff),
            "omitted": int(omitted),
        }:
            binding = Binding(*map(value.get, Binding._fields))
            if _are_texts([*binding, *parts, *diff]) and all(row[:1] in SIGNS for row in diff):
                return AcceptedCase(binding, source, reference, tuple(parts), tuple(diff), omitted)
    return None


def _are_texts(values: list[object]) -> bool:
    return all(isinstance(value, str) for value in values)
