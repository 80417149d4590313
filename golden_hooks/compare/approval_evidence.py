"""Read a comparison's JSON report as the evidence for an approval."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple, TypeVar

from golden_hooks.common import layout
from golden_hooks.common.errors import UsageError
from golden_hooks.common.text import counted, path_to_utf8
from golden_hooks.compare.accept import ACCEPTED
from golden_hooks.compare.coverage import Coverage, Exercised, Printed
from golden_hooks.compare.sides import Revision, commit_revision, work_tree_revision
from golden_hooks.git.change import Change
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Entry, Snapshot

SIZE_LIMIT = 64 * 1024 * 1024
_AGAIN = "run: golden-hooks compare ... --format json --output REPORT"
_PRINTED_KEYS = ("case", "sha256", "reference_stdout", "stdout")
T = TypeVar("T")


class Compared(NamedTuple):
    """One side, as the report records it."""

    commit: str | None
    uncommitted: Mapping[str, Entry | None]
    digest: str
    command: str

    @property
    def revision(self) -> str:
        return f"uncommitted {self.digest[:12]}" if self.uncommitted else str(self.commit)


class ComparisonEvidence(NamedTuple):
    corpus: str
    cases: int
    references: list[Compared]
    candidate: Compared
    accepted: int
    tolerances: Mapping[str, float]
    """The tolerances that are not 0. They tell a reviewer how loosely the sides were compared."""
    exercised: Exercised
    name: str
    """The name of the report's file."""

    def for_marker(self, change: Change, paths: Collection[str]) -> dict[str, object]:
        """Return the facts for the marker. Raises UsageError if a path was not exercised."""
        facts: dict[str, object] = {"corpus": self.corpus, "cases": self.cases}
        facts |= {"accepted_differences": self.accepted} if self.accepted else {}
        facts |= self.tolerances
        for number, reference in enumerate(self.references, 1):
            key = "reference" if number == 1 else f"reference_{number}"
            facts[key] = reference.revision
            if reference.command != self.candidate.command:
                facts[f"{key}_command"] = reference.command
        facts |= {"candidate": self.candidate.revision, "command": self.candidate.command}
        earlier = [self._earlier_version(side, change) for side in self.references]
        untied = Coverage(self.exercised, earlier, change, self.name).untied(paths)
        return facts | ({"untied": list(map(path_to_utf8, untied))} if untied else {})

    def _earlier_version(self, reference: Compared, change: Change) -> Snapshot | None:
        """Return the snapshot with the reference's expected values; None for another program."""
        commit = reference.commit
        if reference.command != self.candidate.command or not commit:
            return None
        if any(commit == own.oid for own in change.commits):
            return change.before
        return Snapshot.of_commit(change.repo, commit) if change.repo.find_commit(commit) else None


def evidence_from(
    repo: Repository, path: str, *, committed: bool, is_guarded: Callable[[str], bool]
) -> ComparisonEvidence:
    """Read the report at `path`, which must cover the current code."""
    with open(path, "rb") as stream:
        evidence = parse_evidence(stream.read(SIZE_LIMIT + 1), path)
    present = commit_revision(repo, "HEAD") if committed else work_tree_revision(repo)
    report = repo.relative(path)

    def code_changes(one: Mapping[str, Entry], other: Mapping[str, Entry]) -> list[str]:
        # Expected output is often updated after the comparison.
        paths = {name for name, _ in one.items() ^ other.items()} - {report}
        exempt = (layout.in_golden, layout.in_ledger, is_guarded)
        return sorted(name for name in paths if not any(test(name) for test in exempt))

    compared = _files(repo, evidence.candidate, present)
    if compared is None:
        raise UsageError(f"the candidate of {path} is not a commit of this repository", _AGAIN)
    if changed := code_changes(compared, present.files):
        others = f" and {counted(len(changed) - 1, 'more file')}" if changed[1:] else ""
        where = "HEAD" if committed else "the work tree"
        raise UsageError(
            f"{path} compared other code than {where}: see {changed[0]}{others}", _AGAIN
        )
    for reference in evidence.references:
        files = _files(repo, reference, present)
        same_command = reference.command == evidence.candidate.command
        if same_command and files is not None and not code_changes(files, compared):
            raise UsageError(
                f"{path} compared the candidate with itself",
                "compare it with the revision from before the change",
            )
    return evidence


def parse_evidence(data: bytes, name: str) -> ComparisonEvidence:
    if len(data) > SIZE_LIMIT:
        raise UsageError(f"{name} is larger than 64 MiB", "compare a smaller corpus")
    try:
        report = json.loads(data)
        verdict, record = _typed(report["verdict"], str), report["comparison"]
        cases, candidate = _typed(report["cases"], list), _compared(record["candidate"])
        evidence = ComparisonEvidence(
            _typed(record["corpus"]["digest"], str),
            len(cases),
            [_compared(side) for side in _typed(record["references"], list)],
            candidate,
            sum(_typed(case, dict).get("class") == ACCEPTED for case in cases),
            {key: float(record[key]) for key in ("atol", "rtol") if record.get(key)},
            _exercised(record, cases, candidate.command),
            name,
        )
        if report["version"] != 1 or not evidence.references:
            raise ValueError
        ok, complete = _typed(report["ok"], bool), _typed(record["complete"], bool)
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        raise UsageError(f"{name} is not the JSON report of a comparison", _AGAIN) from None
    if verdict != "passed" or not ok or not evidence.cases:
        raise UsageError(
            f"the comparison in {name} did not pass: its verdict is {verdict[:20]}",
            "fix that, or leave --evidence out to declare a change of contract",
        )
    if not complete:
        raise UsageError(
            f"{name} covers only a part of its corpus", "compare without --shard and --case"
        )
    return evidence


def _exercised(record: dict[str, Any], cases: list[dict[str, Any]], command: str) -> Exercised:
    """Read what was run. Older reports lack the outputs' digests and the pinned files."""
    used = record.get("pinned_files_used")
    return Exercised(
        command,
        _typed(record.get("folder", ""), str),
        [
            Printed(*(_typed(case.get(key) or "", str) for key in _PRINTED_KEYS))
            for case in cases
            if case.get("case")
        ],
        None if used is None else _typed(used, dict),
    )


def _compared(side: Any) -> Compared:
    uncommitted = {
        path: None if entry is None else Entry(*(_typed(x, str) for x in _typed(entry, list)))
        for path, entry in _typed(side["uncommitted"], dict).items()
    }
    commit = None if side["commit"] is None else bytes.fromhex(side["commit"]).hex()
    return Compared(commit, uncommitted, _typed(side["digest"], str), _typed(side["command"], str))


def _typed(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError
    return value


def _files(repo: Repository, side: Compared, present: Revision) -> dict[str, Entry] | None:
    """Return the side's files, or None if this clone lacks its commit."""
    if side.digest == present.digest:
        return present.files
    if side.commit is not None and not repo.find_commit(side.commit):
        return None
    committed = {} if side.commit is None else commit_revision(repo, side.commit).files
    return {path: entry for path, entry in {**committed, **side.uncommitted}.items() if entry}
