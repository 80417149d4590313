"""Decide whether a comparison exercised what an approval is about."""

from __future__ import annotations

import hashlib
import posixpath
import shlex
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from golden_hooks import layout, template
from golden_hooks.baselines.format.faults import Damage
from golden_hooks.baselines.format.meta import Meta, parse_meta
from golden_hooks.baselines.reach import read_metas, source_path, tracked_baselines
from golden_hooks.errors import UsageError
from golden_hooks.git.change import Change
from golden_hooks.git.snapshot import Snapshot

_INPUT_WORDS = (template.PLACEHOLDER, f"${{{template.VARIABLE}}}", f"${template.VARIABLE}")
_LEAVE_OUT = "or leave --evidence out to declare a change of contract"


class Exercised(NamedTuple):
    """What a comparison's report says that it ran."""

    command: str
    folder: str
    inputs: Collection[str]
    """The names of its cases."""
    outputs: Collection[str]
    """The SHA-256 of what the candidate printed in each."""
    used: Mapping[str, bool] | None
    """Whether the control used each pinned file that changed; None if that is not known."""


def pinned_among(snapshot: Snapshot, paths: Collection[str]) -> list[str]:
    """Those of the paths that a baseline pins as a file, or in a folder."""
    baselines = tracked_baselines(snapshot)
    sources = {
        source_path(snapshot, baseline.home, meta)
        for baseline, meta in zip(baselines, read_metas(snapshot, baselines), strict=True)
        if isinstance(meta, Meta) and meta.mode != "cmd"
    }
    return sorted(path for path in paths if any(_is_within(path, it) for it in sources))


def command_words(command: str) -> list[str]:
    """So that quoting, spacing and a leading `./` do not tell two commands apart."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        words = list(lexer)
    except ValueError:
        words = command.split()
    return [word.removeprefix("./") for word in words]


class Coverage:
    def __init__(self, exercised: Exercised, change: Change, report: str) -> None:
        self._ran = exercised
        self._change = change
        self._report = report

    def untied(self, paths: Collection[str]) -> list[str]:
        """The paths that the comparison may or may not concern. Raises if it missed a baseline."""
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
        try:
            meta = parse_meta(change.after.read(path) or change.before.read(path) or b"")
        except Damage:
            return False
        if meta.mode != "cmd":
            return self._ties_source(file, meta)
        words = tuple(command_words(meta.command or ""))
        was_printed = meta.sha256 in self._ran.outputs
        if file.home == self._ran.folder and words in self._commands:
            # Masks or variables of its own may have given the baseline another output.
            return was_printed or f"{file.folder}/{layout.OUTPUT}" not in change.paths
        # The same program, fed in some other way, and a case that printed this very output.
        program = set(command_words(self._ran.command)) - {"<", *_INPUT_WORDS}
        if program <= set(words) and was_printed:
            return True
        raise self._missed(
            file, f"no case ran `{meta.command}`", "compare that command, with its input as a case"
        )

    def _ties_source(self, file: layout.BaselineFile, meta: Meta) -> bool:
        source = source_path(self._change.after, file.home, meta)
        if self._ran.used is None:
            return False
        used = [is_used for path, is_used in self._ran.used.items() if _is_within(path, source)]
        if any(used):
            return all(used)
        if meta.sha256 in self._ran.outputs:
            return True
        raise self._missed(
            file,
            f"no change in {meta.source} was run, and no case printed it",
            "compare with a --control that uses it",
        )

    def _was_printed(self, path: str) -> bool:
        data = self._change.after.read(path)
        return bool(data) and hashlib.sha256(data or b"").hexdigest() in self._ran.outputs

    @cached_property
    def _commands(self) -> set[tuple[str, ...]]:
        return {tuple(words) for name in self._ran.inputs for words in self._spellings(name)}

    def _spellings(self, name: str) -> Iterator[list[str]]:
        """The command of one case, as a baseline would have it."""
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


def _is_within(path: str, source: str) -> bool:
    return not source or f"{path}/".startswith(f"{source}/")
