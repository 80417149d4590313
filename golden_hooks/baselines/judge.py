"""Compare a baseline's current output with its stored output."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from golden_hooks.baselines.capture import Capture, Place, is_opaque, last_words, violations
from golden_hooks.baselines.faults import BaselineFault, Damage
from golden_hooks.baselines.format.meta import STDERR, Meta, Parts
from golden_hooks.baselines.format.store import altered, digest, intact
from golden_hooks.baselines.format.written import written_path
from golden_hooks.baselines.output.comparison import compare, comparison_of_file, parses
from golden_hooks.baselines.output.folders import compare_folders
from golden_hooks.baselines.output.modes import Comparison, Mismatch
from golden_hooks.common import layout


class Judgement(NamedTuple):
    """The result of checking one baseline."""

    meta: Meta
    stored: Parts
    actual: Capture | None = None
    mismatches: Mapping[str, Mismatch] = {}
    """By the name of the stored file."""
    violations: tuple[str, ...] = ()
    fault: BaselineFault | None = None
    skipped: str = ""
    """Why it was not run, if its `--only-if` does not hold."""

    @property
    def is_first(self) -> bool:
        """Whether the command ran, but no output is stored for it yet."""
        return self.actual is not None and not self.meta.sha256

    @property
    def exit_changed(self) -> bool:
        if self.actual is None or self.is_first:
            return False
        return self.actual.exit_code != self.meta.exit_code

    @property
    def drifted(self) -> bool:
        return bool(self.mismatches) or self.exit_changed

    @property
    def updated_parts(self) -> dict[str, bytes]:
        """The output to store. Files within tolerance stay, so that small drifts cannot add up."""
        kept = {name: data for name, data in self.stored.items() if name not in self.mismatches}
        return {**(self.actual.parts if self.actual else {}), **kept}

    @property
    def exit_summary(self) -> str:
        if self.actual is None or not self.exit_changed:
            return ""
        said = last_words(self.actual.stderr) if self.actual.exit_code else ""
        return f"the exit code changed from {self.meta.exit_code} to {self.actual.exit_code}{said}"


def judge(
    meta: Meta,
    files: Mapping[str, bytes | None],
    captures: Iterator[Capture],
    place: Place,
) -> Judgement:
    """Check one baseline, given its stored files.

    `captures` lazily yields the current output, and then equivalent versions of it, such as a
    source with git's line-end conversion. The baseline passes if any of them matches.
    """
    try:
        stored = {name: intact(name, files[name], sha256) for name, sha256 in meta.digests.items()}
    except Damage as damage:
        return Judgement(meta, {}, fault=_diagnosed(damage, meta, files[damage.file], captures))
    verdict = Judgement(meta, stored)
    try:
        for capture in captures:
            candidate = Judgement(meta, stored, capture, mismatches(meta, stored, capture.parts))
            if verdict.actual is None or not candidate.drifted or _has_cluttered_diff(verdict):
                verdict = candidate
            if not candidate.drifted:
                break
        if verdict.actual is not None:
            return verdict._replace(violations=tuple(violations(meta, verdict.actual, place)))
    except BaselineFault as fault:
        return verdict._replace(fault=fault)
    return verdict


def mismatches(meta: Meta, expected: Parts, actual: Parts) -> dict[str, Mismatch]:
    differ = compare_folders if meta.mode == "dir" else compare
    found = {}
    for name in {**expected, **actual}:
        old, new = expected.get(name), actual.get(name)
        if old is None or new is None:
            found[name] = Mismatch(
                f"it was {'not written' if new is None else 'newly written'}", new or b""
            )
        elif old != new and (mismatch := differ(old, new, comparison_of(meta, name, old))):
            found[name] = mismatch
    return found


def comparison_of(meta: Meta, name: str, expected: bytes) -> Comparison:
    comparison = meta.comparison
    if is_opaque(name, expected) or (name == STDERR and comparison.is_json):
        return Comparison()
    # Beside written files, stdout may be a log rather than a JSON document.
    is_log = bool(meta.writes) and comparison.is_json and not parses(expected, comparison.mode)
    if name.startswith(layout.WRITTEN) or is_log:
        return comparison_of_file(name, expected, comparison)
    return comparison


def title(name: str) -> str:
    """What a sentence calls one of a baseline's stored files."""
    return written_path(name) or ("stderr" if name == STDERR else "the output")


def _has_cluttered_diff(verdict: Judgement) -> bool:
    """Whether line ends, colours or cut-off output would obscure the real difference."""
    if verdict.actual is None or verdict.is_first:
        return False
    actual, stored = verdict.actual.parts[layout.OUTPUT], verdict.stored[layout.OUTPUT]
    marks = (b"\r\n", b"\x1b[")
    return verdict.actual.has_strays or any((mark in actual) != (mark in stored) for mark in marks)


def _diagnosed(
    damage: Damage, meta: Meta, data: bytes | None, captures: Iterator[Capture]
) -> Damage:
    """If the current output has the stored hash, use it to show how the file was altered."""
    if data is None or damage.conflict or damage.original is not None:
        return damage
    try:
        for capture in captures:
            output = capture.parts.get(damage.file)
            if output is not None and digest(output) == meta.digests[damage.file]:
                return altered(damage.file, data, output)
    except BaselineFault:
        pass  # Report the damage, not the failure to diagnose it.
    return damage
