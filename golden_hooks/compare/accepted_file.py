"""The file of accepted differences: its format, and the findings for a change that adds one.

The file is JSON with `version`, `reason`, any coding `agent`, `command`, `variant` (a digest of the
other settings), `revisions` and `cases`. A case has the SHA-256 of its `input` and of the `old` and
`new` output, and a redacted `diff`. As with a marker, the file's name holds a digest of its parsed
content (its seal), so it may be reformatted but not edited. `verify` imports this module, so it
must not import the code that runs a comparison.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.sealed import SIZE_LIMIT, Unreadable, encoded, load, seal_of, slug
from golden_hooks.common.text import clipped, counted, decode, path_from_utf8
from golden_hooks.diff.binary import describe_binary
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.excerpt import CONTEXT
from golden_hooks.findings import Finding, Justification, Remarks
from golden_hooks.git.change import Change
from golden_hooks.git.snapshot import Entry, Snapshot

VERSION = 1
_OPTIONAL = ("agent", "variant")
REPAIR = "restore it from git, or remove it and run `compare --accept` again"
SIGNS = (" ", "-", "+", "\\")
_NO_NEWLINE = "\\ no final newline"
_LINES = 50
"""The most removed lines, and the most added lines, that are stored for each part."""
_WIDTH = 400
_LEAD = 80


class DamagedAcceptance(GoldenHooksError):
    def __init__(self, path: str, fault: str, fix: str = REPAIR) -> None:
        super().__init__(f"{path} accepts nothing: {fault}", fix)
        self.fault = fault


class Binding(NamedTuple):
    """Identifies an accepted mismatch: the case's name, and SHA-256s of its input and outputs."""

    case: str
    input: str
    old: str
    new: str


class AcceptedCase(NamedTuple):
    binding: Binding
    source: str
    """The corpus file."""
    reference: str
    """The label of the reference that it was compared with."""
    parts: tuple[str, ...]
    """What differs, such as `stdout`."""
    diff: tuple[str, ...]
    omitted: int
    """The number of differing lines that `diff` leaves out or shortens."""


class Acceptance(NamedTuple):
    reason: str
    command: str
    revisions: tuple[str, ...]
    """The references' commits. They give a later acceptance of the same difference a new seal."""
    cases: tuple[AcceptedCase, ...]
    agent: str | None = None
    variant: str | None = None
    """A digest that tells apart comparisons of one command with different settings."""

    @property
    def seal(self) -> str:
        return seal_of(self._document())

    def file(self, date: str) -> tuple[str, bytes]:
        """Return the file's path and content."""
        data = encoded(json.dumps(self._document(), indent=2, ensure_ascii=False) + "\n")
        if len(data) > SIZE_LIMIT:
            raise GoldenHooksError("the differences take more than 64 MiB", "accept each --shard")
        return f"{layout.ACCEPTED}/{date}-{slug(self.reason)}-{self.seal}.json", data

    def finding(self, case: AcceptedCase, path: str, fresh: Delta | None = None) -> Finding:
        """Report one case of the file at `path`, with the `fresh` diff or else the stored one."""
        variant = case.binding.case.removeprefix(case.source).removeprefix("#")
        message = f"`{self.command}` differs from {case.reference} in {', '.join(case.parts)}"
        omission = f"{counted(case.omitted, 'differing line')} cut or left out; compare shows all"
        warnings = (omission,) if case.omitted and not fresh else ()
        title = f"Accepted difference on `{case.source}`"
        agents = (self.agent,) if self.agent else ()
        return Finding.of(
            "accepted-difference",
            path_from_utf8(case.source),
            f"{variant}: {message}" if variant else message,
            justification=Justification(self.reason, agents=agents, ends_message=False),
            delta=fresh or as_delta(case.diff),
            remarks=Remarks(title, warnings=warnings, sides=("reference", "candidate")),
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
    """Return the digest in the file's name."""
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


def acceptance_findings(change: Change) -> Iterator[Finding]:
    """Report the differences that a change accepts, and any damaged file that it adds.

    A file that was only reformatted, or that a merge brings in, is not reported again.
    """
    earlier = (change.before, *change.other_sides)
    known = {seal_in(path) for side in earlier for path, _ in acceptance_files(side)}
    for path, (_, new) in change.paths.items():
        if not (new and is_acceptance_path(path)):
            continue
        try:
            acceptance = parse_acceptance(path, change.after.content(new))
        except DamagedAcceptance as damage:
            hint = f"{damage.fix[0].upper()}{damage.fix[1:]}."
            yield Finding.of("accepted-damaged", path, damage.fault, hint=hint)
        else:
            if seal_in(path) not in known:
                yield from (acceptance.finding(case, path) for case in acceptance.cases)


def stored_diff(parts: Mapping[str, Delta]) -> tuple[tuple[str, ...], int]:
    """Return a short diff as rows of text, and the number of lines that it omits or shortens."""
    rows: list[str] = []
    omitted = 0
    for name, delta in parts.items():
        rows += [f" [{name}]"] if len(parts) > 1 else []
        if delta.is_binary:
            sides = (("-", delta.old), ("+", delta.new))
            rows += (sign + describe_binary(data or b"") for sign, data in sides)
            continue
        omitted += sum(len(delta.removed(hunk)) + len(delta.added(hunk)) for hunk in delta.hunks)
        for sign, line, skip in _lines(delta):
            text = decode(line).removesuffix("\n")
            shown = clipped(f"…{text[skip:]}" if skip else text, _WIDTH)
            rows.append(sign + shown)
            omitted -= sign != " " and shown == text
            if sign != " " and not line.endswith(b"\n"):
                rows.append(_NO_NEWLINE)
    return tuple(rows), omitted


def as_delta(rows: Sequence[str]) -> Delta:
    """Rebuild a Delta from stored rows."""

    def side(sign: str) -> bytes:
        lines = (
            row[1:] + "\n" * (following != _NO_NEWLINE)
            for row, following in zip(rows, [*rows[1:], ""], strict=False)
            if row[0] in (" ", sign)
        )
        return b"".join(map(_as_bytes, lines))

    return Delta(side("-"), side("+"))


def _as_bytes(line: str) -> bytes:
    try:
        return line.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return line.encode(errors="backslashreplace")


def _lines(delta: Delta) -> Iterator[tuple[str, bytes, int]]:
    """Yield each line's sign, its text, and how many characters to skip to show the edit."""
    room, at = {"-": _LINES, "+": _LINES}, 0
    for hunk in delta.hunks:
        if min(room.values()) <= 0:
            return
        yield from ((" ", line, 0) for line in _context(delta.old_lines[at : hunk.old_start], at))
        old, new = delta.removed(hunk)[: room["-"]], delta.added(hunk)[: room["+"]]
        for sign, own, other in (("-", old, new), ("+", new, old)):
            room[sign] -= len(own)
            yield from ((sign, line, _skip(line, other[n : n + 1])) for n, line in enumerate(own))
        at = hunk.old_end
    if min(room.values()) > 0:
        yield from ((" ", line, 0) for line in delta.old_lines[at : at + CONTEXT])


def _context(same: list[bytes], start: int) -> list[bytes]:
    """Shorten the unchanged lines before a hunk to those next to a change."""
    head = CONTEXT if start else 0
    if (skipped := len(same) - head - CONTEXT) <= 1:
        return same
    return [*same[:head], f"[{counted(skipped, 'unchanged line')}]\n".encode(), *same[-CONTEXT:]]


def _skip(line: bytes, counterpart: Sequence[bytes]) -> int:
    pair = [decode(text) for text in (line, *counterpart)]
    if not counterpart or max(map(len, pair)) <= _WIDTH:
        return 0
    first = next((at for at, (a, b) in enumerate(zip(*pair, strict=False)) if a != b), None)
    return max((min(map(len, pair)) if first is None else first) - _LEAD, 0)
