"""Pass the mismatches that were accepted, and record new ones for `--accept`."""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from golden_hooks.baselines.faults import BaselineFault
from golden_hooks.common import layout
from golden_hooks.common.environment import coding_agent
from golden_hooks.common.ids import id_of
from golden_hooks.common.sealed import seal_of
from golden_hooks.common.text import path_to_utf8
from golden_hooks.compare.accepted_file import (
    Acceptance,
    AcceptedCase,
    Binding,
    acceptance_files,
    parse_acceptance,
    seal_in,
    stored_diff,
)
from golden_hooks.compare.corpus import Case
from golden_hooks.compare.differences import MISMATCH, Difference, differences, in_key_order
from golden_hooks.compare.noise import steady_edits
from golden_hooks.compare.observe import STDOUT, Observation, Reading
from golden_hooks.compare.parts import joined, redacted_texts
from golden_hooks.compare.sandbox import Unobserved
from golden_hooks.compare.settings import Rules, Settings
from golden_hooks.compare.sides import ComparedSides, Side
from golden_hooks.compare.trial import CaseObserver, CaseResult
from golden_hooks.config import disk_config
from golden_hooks.diff.delta import Delta
from golden_hooks.findings import Finding
from golden_hooks.git.branches.base import find_base
from golden_hooks.git.change import work_tree_change
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot

ACCEPTED = "accepted"

Store = Callable[[dict[str, bytes | None]], None]
"""Writes and stages files. None removes a file."""


class Confirmed(NamedTuple):
    """A mismatch that further runs have repeated exactly."""

    case: Case
    reference: Side
    outputs: Fingerprint

    @property
    def binding(self) -> Binding:
        return Binding(_stored_name(self.case), self.case.sha256, *self.outputs[:2])


class Acceptances:
    """The accepted differences in the work tree and the candidate.

    They are parsed at once, so that a damaged file is an error before anything runs.
    """

    def __init__(self, repo: Repository, settings: Settings, sides: ComparedSides) -> None:
        self._repo = repo
        self._settings = settings
        self._sides = sides
        self._command = path_to_utf8(sides.candidate.redactor.text(settings.command))
        self._variant = _variant(settings, sides)
        snapshots = [sides.candidate.revision.snapshot]
        if settings.candidate is not None and os.path.isdir(repo.absolute(layout.ACCEPTED)):
            snapshots.append(work_tree_change(repo).after)
        self._files = {
            path: parse_acceptance(path, snapshot.content(entry))
            for snapshot in snapshots
            for path, entry in acceptance_files(snapshot)
        }
        self._unspent = {side: dict(self._bindings(side)) for side in sides.references}
        self._cases = {binding[:2] for bindings in self._unspent.values() for binding in bindings}

    def concerns(self, result: CaseResult) -> bool:
        """Whether the result is a mismatch that is being accepted, or may have been before."""
        known = (_stored_name(result.case), result.case.sha256) in self._cases
        return result.kind == MISMATCH and (known or self._settings.accept is not None)

    def confirm(self, result: CaseResult, observe: CaseObserver) -> Confirmed | str:
        """Rerun both sides, and return the confirmed mismatch or why it cannot be accepted."""
        case, reference = result.case, result.reference
        if not (result.differences and reference):
            return "there is no output to accept"
        try:
            runs = [observe(case, side, {}) for side in (reference, self._sides.candidate) * 2]
            found = fingerprint(result.differences, runs[::2], runs[1::2], self._settings.rules)
        except (Unobserved, Unsteady, BaselineFault) as fault:
            return str(fault)
        return Confirmed(case, reference, found)

    def finding(self, mismatch: Confirmed) -> Finding | None:
        """Return the finding for an accepted mismatch; None if these outputs are not accepted."""
        if not (found := self._unspent[mismatch.reference].get(mismatch.binding)):
            return None
        path, case = found
        finding = self._files[path].finding(case, path, joined(_redacted_parts(mismatch)))
        return finding._replace(details={**finding.details, "class": ACCEPTED})

    def record(self, mismatches: Sequence[Confirmed], reason: str, store: Store) -> str | None:
        """Store the newly accepted mismatches in one file, and return its path.

        What the branch accepted earlier for the same cases is removed, because it would still pass
        and be shown to the reviewer. If no mismatch is new, those that are accepted but not yet
        committed are stored again with this reason.
        """
        drafts = self._own_files(since=self._repo.head)
        held = [(each, self._unspent[each.reference].get(each.binding)) for each in mismatches]
        chosen = [mismatch for mismatch, found in held if not found]
        chosen = chosen or [mismatch for mismatch, found in held if found and found[0] in drafts]
        if not chosen:
            return None
        revisions = {side.revision.commit or "" for side in self._sides.references}
        reason = path_to_utf8(self._sides.candidate.redactor.text(reason))
        cases = tuple(map(_accepted_case, chosen))
        about = (self._command, tuple(sorted(revisions)))
        new = Acceptance(reason, *about, cases, coding_agent(), self._variant)
        replaced, date = set(map(_case_key, cases)), time.strftime("%F", time.gmtime())
        files: dict[str, bytes | None] = {}
        base = find_base(self._repo, disk_config(self._repo))
        for path, earlier in (self._own_files(since=base.fork) if base else drafts).items():
            rest = tuple(case for case in earlier.cases if _case_key(case) not in replaced)
            if rest != earlier.cases:
                files[path] = None
                if rest:
                    files.update([self._adopt(earlier._replace(cases=rest), date)])
        path, files[path] = self._adopt(new, date)
        store(files)
        return path

    def _adopt(self, acceptance: Acceptance, date: str) -> tuple[str, bytes]:
        path, data = acceptance.file(date)
        self._files[path] = acceptance
        for bindings in self._unspent.values():
            bindings.update({case.binding: (path, case) for case in acceptance.cases})
        return path, data

    def _own_files(self, since: str | None) -> dict[str, Acceptance]:
        """Return this comparison's files that are in neither the commit `since` nor a reference."""
        holders = [Snapshot.of_commit(self._repo, since)] if since else []
        holders += filter(None, map(self._earlier_version, self._sides.references))
        held = {path for snapshot in holders for path, _ in acceptance_files(snapshot)}
        return {
            path: acceptance
            for path, acceptance in self._files.items()
            if (acceptance.command, acceptance.variant) == (self._command, self._variant)
            and path not in held
            and os.path.exists(self._repo.absolute(path))
        }

    def _earlier_version(self, reference: Side) -> Snapshot | None:
        """Return the reference's files if it is another revision of the candidate's program."""
        is_same_program = reference.command == self._sides.candidate.command
        return reference.revision.snapshot if is_same_program else None

    def _bindings(self, reference: Side) -> Iterator[tuple[Binding, tuple[str, AcceptedCase]]]:
        """Yield the accepted cases that still apply against this reference.

        A file that the reference already holds belongs to an earlier change, and does not apply.
        """
        earlier = self._earlier_version(reference)
        spent = {seal_in(path) for path, _ in acceptance_files(earlier)} if earlier else set()
        for path, acceptance in self._files.items():
            if seal_in(path) not in spent:
                yield from ((case.binding, (path, case)) for case in acceptance.cases)


def _variant(settings: Settings, sides: ComparedSides) -> str | None:
    """Return a digest of the settings, other than the command, that decide what runs."""
    variables = sorted(f"{name}={value}" for name, value in settings.variables.items())
    parts = [*variables, *filter(None, [settings.setup]), *settings.reference_commands]
    redacted = [path_to_utf8(sides.candidate.redactor.text(part)) for part in parts]
    return seal_of({"settings": redacted}) if parts else None


def _case_key(case: AcceptedCase) -> tuple[str, str]:
    return case.binding.case, case.reference


def _stored_name(case: Case) -> str:
    return path_to_utf8(case._replace(source=case.portable_source).name)


def _accepted_case(mismatch: Confirmed) -> AcceptedCase:
    parts = _redacted_parts(mismatch)
    diff, omitted = stored_diff({part: Delta(*texts) for part, texts in parts.items()})
    source, label = map(path_to_utf8, (mismatch.case.portable_source, mismatch.reference.label))
    return AcceptedCase(mismatch.binding, source, label, tuple(parts), diff, omitted)


def _redacted_parts(mismatch: Confirmed) -> dict[str, tuple[bytes, bytes]]:
    parts = {}
    for part in sorted(mismatch.outputs.shown, reverse=True):  # Stdout first, the exit code last.
        old, new = redacted_texts(mismatch.outputs.shown[part], mismatch.reference.redactor)
        parts[part] = (old, new if new != old else b"[a redacted credential differs]\n" + new)
    return parts


class Unsteady(Exception):
    """The output varies, so no digest would match a later run. The message says where."""


class Fingerprint(NamedTuple):
    """Digests of what the reference (`old`) and the candidate (`new`) did in a mismatch."""

    old: str
    new: str
    shown: dict[str, tuple[bytes, bytes]]
    """For each part that differs, the two texts to diff."""


def mismatches_id(results: Sequence[CaseResult], rules: Rules) -> str:
    """An id for the mismatches of a run. It ignores what the masks hide, as an acceptance does."""

    def digest(part: str, reading: Reading) -> str:
        return hashlib.sha256(_comparable(reading, part, rules)).hexdigest()

    return id_of(
        *(
            (
                result.case.sha256,
                one.part,
                digest(one.part, one.expected),
                digest(one.part, one.actual),
            )
            for result in results
            for one in result.differences
            if result.kind == MISMATCH
        )
    )


def fingerprint(
    found: Sequence[Difference],
    references: Sequence[Observation],
    candidates: Sequence[Observation],
    rules: Rules,
) -> Fingerprint:
    """Hash the parts that were `found` to differ. Raises Unsteady if the reruns disagree."""
    parts = {difference.part for difference in found}
    for again in (*found, *differences(references, candidates, rules)):
        if again.kind != MISMATCH:
            raise Unsteady(f"the reference varies in {again.part}; add a mask")
        if again.part not in parts and not again.hidden_by:
            raise Unsteady(f"the candidate varies in {again.part}")
    digests, shown = (hashlib.sha256(), hashlib.sha256()), {}
    for difference in sorted(found, key=lambda difference: difference.part):
        part = difference.part
        olds = [difference.expected, *(run.parts[part] for run in references)]
        news = [difference.actual, *(run.parts[part] for run in candidates)]
        texts = (
            _steady(olds, part, rules, f"the reference varies in {part}; add a mask"),
            _steady(news, part, rules, f"the candidate varies in {part}"),
        )
        hidden = _hidden_edits(olds, news)
        for digest, text, words in zip(digests, texts, hidden, strict=True):
            for field in (part.encode(), text, words):
                digest.update(b"%d:%b" % (len(field), field))
        shown[part] = (olds[0].normalized, news[0].normalized) if any(hidden) else difference.shown
    return Fingerprint(digests[0].hexdigest(), digests[1].hexdigest(), shown)


def _comparable(reading: Reading, part: str, rules: Rules) -> bytes:
    """The masked text, with its keys in order if it is compared as JSON."""
    is_json = rules.comparison.mode == "json" and part.endswith(STDOUT)
    return in_key_order(reading.masked.data) if is_json else reading.masked.data


def _steady(runs: Sequence[Reading], part: str, rules: Rules, complaint: str) -> bytes:
    texts = {_comparable(run, part, rules) for run in runs}
    if len(texts) > 1:
        raise Unsteady(complaint)
    return texts.pop()


def _hidden_edits(olds: Sequence[Reading], news: Sequence[Reading]) -> tuple[bytes, bytes]:
    """Return the masked words that the candidate removes and adds in every run.

    They are not noise, so they go into the fingerprint although a mask covers them.
    """
    edits = steady_edits(*([_hidden(run) for run in runs] for runs in (olds, news)))
    # Line breaks only separate matches, whose number the masked text already shows.
    removed, added = (b"\0".join(word for word in words if word != b"\n") for words in edits)
    return removed, added


def _hidden(run: Reading) -> bytes:
    matches = (match for found in run.masked.hidden.values() for match in found)
    return "\n".join(matches).encode("utf-8", "surrogateescape")
