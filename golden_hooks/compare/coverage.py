"""Decide whether a comparison exercised the expected values that an approval is about.

A value is "tied" to the comparison if a case ran its command, used its source or printed it.
"""

from __future__ import annotations

import hashlib
import posixpath
import shlex
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from golden_hooks.baselines.faults import Damage
from golden_hooks.baselines.format.meta import Meta, parse_meta
from golden_hooks.baselines.reach import read_metas, source_path, tracked_baselines
from golden_hooks.common import layout, template
from golden_hooks.common.errors import UsageError
from golden_hooks.git.change import Change
from golden_hooks.git.snapshot import Snapshot

_INPUT_WORDS = (template.PLACEHOLDER, f"${{{template.VARIABLE}}}", f"${template.VARIABLE}")
_LEAVE_OUT = "or leave --evidence out to declare a change of contract"


class Printed(NamedTuple):
    """The SHA-256 of a case's input and of each side's stdout; empty if the report has none."""

    case: str
    input: str
    reference: str
    candidate: str


class Exercised(NamedTuple):
    """The command and cases that a comparison ran, according to its report."""

    command: str
    folder: str
    cases: Sequence[Printed]
    used: Mapping[str, bool] | None
    """Whether the control used each pinned file that changed; None if that is not known."""


def pinned_among(snapshot: Snapshot, paths: Collection[str]) -> list[str]:
    """Return the paths that a baseline pins, as a file or inside a folder."""
    baselines = tracked_baselines(snapshot)
    sources = {
        source_path(snapshot, baseline.home, meta)
        for baseline, meta in zip(baselines, read_metas(snapshot, baselines), strict=True)
        if isinstance(meta, Meta) and meta.mode != "cmd"
    }
    return sorted(path for path in paths if any(_is_within(path, source) for source in sources))


def command_words(command: str) -> list[str]:
    """Split a command into words, ignoring quoting, spacing and a leading `./`."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        words = list(lexer)
    except ValueError:
        words = command.split()
    return [word.removeprefix("./") for word in words]


class Coverage:
    def __init__(
        self, exercised: Exercised, earlier: Sequence[Snapshot | None], change: Change, report: str
    ) -> None:
        """`earlier` holds each reference's expected values, or None if it is another program."""
        self._ran = exercised
        self._earlier = earlier
        self._change = change
        self._report = report

    def untied(self, paths: Collection[str]) -> list[str]:
        """Return the paths that cannot be tied to the comparison.

        Raises UsageError for a baseline that the comparison certainly did not exercise.
        """
        files = {path: layout.baseline_file(path) for path in sorted(paths)}
        baselines = {file.folder: file for file in files.values() if file}
        tied = {folder: self._ties_baseline(file) for folder, file in baselines.items()}
        return [
            path
            for path, file in files.items()
            if not (tied[file.folder] if file else self._was_printed(path))
        ]

    def _ties_baseline(self, file: layout.BaselineFile) -> bool:
        change, path = self._change, f"{file.folder}/{layout.META}"
        meta = _meta(change.after, path) if change.after.entry(path) else _meta(change.before, path)
        # A comparison shows nothing about other variants, or about a baseline's own files.
        if meta is None or meta.variant or meta.writes or meta.stdin or meta.stdin_text:
            return False
        if meta.mode != "cmd":
            return self._ties_source(file, meta)
        words = tuple(command_words(meta.command or ""))
        if file.home == self._ran.folder and (own := self._commands.get(words)):
            self._require_older_reference(file, meta, [own])
            # Masks or variables of its own may have given the baseline another output.
            is_rewritten = f"{file.folder}/{layout.OUTPUT}" in change.paths
            return own.candidate == meta.sha256 or not is_rewritten
        # Accept another command line for the same program if a case printed exactly this output.
        program = set(command_words(self._ran.command)) - {"<", *_INPUT_WORDS}
        if program <= set(words) and (cases := self._outputs.get(meta.sha256)):
            self._require_older_reference(file, meta, cases)
            return True
        raise self._missed(
            file, f"no case ran `{meta.command}`", "compare that command, with its input as a case"
        )

    def _require_older_reference(
        self, file: layout.BaselineFile, meta: Meta, cases: Sequence[Printed]
    ) -> None:
        def pins_other_output(snapshot: Snapshot) -> bool:
            old = _meta(snapshot, f"{file.folder}/{layout.META}")
            return bool(old and old.sha256 != meta.sha256 and _recipe(old) == _recipe(meta))

        if self._reference_has_changed(cases, meta.sha256, pins_other_output):
            raise self._missed(
                file,
                "the reference already prints the new output, so it holds the change",
                "compare with the revision from before the change",
            )

    def _reference_has_changed(
        self, cases: Sequence[Printed], new: str, expects_other: Callable[[Snapshot], bool]
    ) -> bool:
        """Whether every reference prints `new` for an input that used to give other output.

        The references then already contain the change, so agreeing with them proves nothing.
        """
        return all(
            earlier is not None
            and expects_other(earlier)
            and any(
                case.reference == new and _digest(earlier, case.case) == case.input
                for case in cases
            )
            for earlier in self._earlier
        )

    def _ties_source(self, file: layout.BaselineFile, meta: Meta) -> bool:
        source = source_path(self._change.after, file.home, meta)
        if self._ran.used is None:
            return False
        used = [is_used for path, is_used in self._ran.used.items() if _is_within(path, source)]
        if any(used):
            return all(used)
        if meta.sha256 in self._outputs:
            return True
        raise self._missed(
            file,
            f"no change in {meta.source} was run, and no case printed it",
            "compare with a --control that uses it",
        )

    def _was_printed(self, path: str) -> bool:
        digest = _digest(self._change.after, path)
        if not (digest and (cases := self._outputs.get(digest))):
            return False
        return not self._reference_has_changed(
            cases, digest, lambda earlier: _digest(earlier, path) not in (None, digest)
        )

    @cached_property
    def _outputs(self) -> dict[str, list[Printed]]:
        """The cases, by the digest of what the candidate printed."""
        outputs: dict[str, list[Printed]] = {}
        for case in self._ran.cases:
            outputs.setdefault(case.candidate, []).append(case)
        return outputs

    @cached_property
    def _commands(self) -> dict[tuple[str, ...], Printed]:
        return {
            tuple(words): case for case in self._ran.cases for words in self._spellings(case.case)
        }

    def _spellings(self, name: str) -> Iterator[list[str]]:
        """Yield the ways in which a baseline could write the command for one case."""
        path = name if posixpath.isabs(name) else posixpath.relpath(name, self._ran.folder or ".")
        words = command_words(self._ran.command)
        if template.reads_stdin(self._ran.command):
            yield from ([*words, "<", path], ["cat", path, "|", *words])
            return
        for placeholder in _INPUT_WORDS:
            words = [word.replace(placeholder, path) for word in words]
        yield words

    def _missed(self, file: layout.BaselineFile, cause: str, fix: str) -> UsageError:
        return UsageError(
            f"{self._report} is no evidence for the baseline {file.name}: {cause}",
            f"{fix}, {_LEAVE_OUT}",
        )


def _digest(snapshot: Snapshot, path: str) -> str | None:
    """Return the file's SHA-256, or None if it is missing or empty."""
    data = snapshot.read(path)
    return hashlib.sha256(data).hexdigest() if data else None


def _meta(snapshot: Snapshot, path: str) -> Meta | None:
    try:
        return parse_meta(snapshot.read(path) or b"")
    except Damage:
        return None


def _recipe(meta: Meta) -> tuple[object, ...]:
    """The settings that decide what a baseline stores."""
    return meta.command, meta.env, meta.masks, meta.normalize_eol, meta.strip_ansi


def _is_within(path: str, source: str) -> bool:
    return not source or f"{path}/".startswith(f"{source}/")
