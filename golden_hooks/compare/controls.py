"""Check, before any case runs, that each side works and runs its own revision's code.

The control is one input that must succeed on every side. It is then run with the side's files
corrupted: if it behaves the same, the command does not use those files.
"""

from __future__ import annotations

import functools
import os
import re
import stat
from collections.abc import Collection, Iterator
from typing import NamedTuple

from golden_hooks.baselines.faults import BaselineFault
from golden_hooks.common import layout, tree
from golden_hooks.common.text import counted
from golden_hooks.compare.corpus import INPUT_FOLDER, Case
from golden_hooks.compare.coverage import command_words, pinned_among
from golden_hooks.compare.differences import MISMATCH, differences
from golden_hooks.compare.observe import STDERR, STDOUT, Observation, observe
from golden_hooks.compare.sandbox import Sandbox, TimedOut, Unobserved
from golden_hooks.compare.settings import Settings
from golden_hooks.compare.sides import ComparedSides, Side
from golden_hooks.findings import Finding

CONTROL, UNREACHED = "compare-control", "compare-unreached"
# A pipeline has the exit code of its last command, whatever happened to the others.
_HIDDEN_FAILURE = re.compile(
    rb"(?m)^(?:\S*sh: .*(?:not found|Permission denied)$|Traceback \(most recent call last\):)"
)
# These files are deleted, not corrupted. An installed copy of the program may read them too, and
# its failure would look like proof that the revision's code ran.
_SETTINGS_FILE = re.compile(r"(?:^|/)\.[^/]*$|\.(?:toml|json|ya?ml|cfg|ini)$")
_CD = re.compile(r"(?<![\w./-])cd\s")
_PROBED_FILES = 50
_FIX_CONTROL = (
    "The control must exit 0 on every side: fix the command, or choose an input that works with "
    "--control FILE. If none exits 0, as with a linter, end the command with: ; echo $?\n"
    "An export lacks what git ignores (see --setup, --copy), "
    'and HOME is empty (--env HOME="$HOME" shares yours).'
)
_USE_OWN_CODE = (
    "Run the revision's own code: by a relative path (./prog, PYTHONPATH=src python -m prog), "
    "or from what --setup builds inside the export. What --copy brings is the same on every side."
)


class _Failure(NamedTuple):
    side: Side
    cause: str
    stderr: bytes = b""
    started: bool = False
    """Whether the command started, and then failed or hung."""


class Controls:
    def __init__(
        self, sandbox: Sandbox, case: Case, sides: ComparedSides, settings: Settings, top: str
    ) -> None:
        self._case = case
        self._sides = sides
        self._settings = settings
        self._top = top
        self._runs: dict[Side, Observation] = {}
        copied = (os.path.join(top, settings.folder, name) for name in settings.copies)
        self._copied = tuple(os.path.join(os.path.normpath(path), "") for path in copied)
        self._observe = functools.partial(observe, sandbox, case=case, settings=settings, pins={})

    def check(self) -> tuple[list[Finding], bool]:
        """Run the control on every side. Returns the findings, and whether to run the cases."""
        failures, runs = [], self._runs
        for side in self._sides.all:
            try:
                runs[side] = self._observe(side)
            except Unobserved as fault:
                failures.append(
                    _Failure(side, str(fault), fault.stderr, isinstance(fault, TimedOut))
                )
            except BaselineFault as fault:
                failures.append(_Failure(side, str(fault)))
            else:
                failures += _failures(side, runs[side])
        if failures:
            # A candidate that starts and then fails where the references work is a mismatch.
            go_on = all(
                failure.side == self._sides.candidate and failure.started for failure in failures
            )
            return list(map(self._failed, failures)), go_on
        found = list(self._own_code_findings(runs))
        return found, all(finding.severity != "error" for finding in found)

    def pinned_files_used(self) -> dict[str, bool] | None:
        """For each possibly changed file that a baseline pins, whether the control uses it.

        Returns None after a --setup command, which reads its sources before they can be corrupted.
        """
        candidate = self._sides.candidate
        if self._settings.setup is not None or candidate not in self._runs:
            return None
        revision = candidate.revision
        named = (
            layout.join(self._settings.folder, word) for word in command_words(candidate.command)
        )
        paths = {*named, *revision.uncommitted}
        paths.update(*(_changed(side, candidate) for side in self._sides.references))
        pinned = pinned_among(revision.snapshot, paths & revision.files.keys())[:_PROBED_FILES]
        return {path: self._notices(candidate, self._runs[candidate], {path}) for path in pinned}

    def _failed(self, failure: _Failure) -> Finding:
        hint, cause = _FIX_CONTROL, failure.cause
        if INPUT_FOLDER.encode() in failure.stderr and _CD.search(failure.side.command):
            hint = '{input} is a relative path: after a cd, write "$OLDPWD"/{input}'
        return Finding.of(CONTROL, self._case.source, f"the control failed: {cause}", hint=hint)

    def _own_code_findings(self, runs: dict[Side, Observation]) -> Iterator[Finding]:
        """Check that sides which differ only in their revision each run their own files."""
        candidate = self._sides.candidate
        same_command = [
            side
            for side in self._sides.references
            if side.command == candidate.command and _changed(side, candidate)
        ]
        if not same_command:
            return
        for side in (*same_command, candidate):
            if cause := self._foreign_code(side, runs[side]):
                yield Finding.of(CONTROL, self._case.source, cause, hint=_USE_OWN_CODE)
                return
        changed = set().union(*(_changed(side, candidate) for side in same_command))
        changed &= candidate.revision.files.keys()
        built = self._settings.setup is not None
        if changed and not built and not self._notices(candidate, runs[candidate], changed):
            message = (
                f"the control uses none of the {counted(len(changed), 'changed file')}, "
                f"such as {min(changed)}"
            )
            hint = f"If it should, an installed copy may be running. {_USE_OWN_CODE}"
            yield Finding.of(UNREACHED, self._case.source, message, hint=hint)

    def _foreign_code(self, side: Side, usual: Observation) -> str:
        """Describe how the side runs code from outside its revision, or return ""."""
        if not self._notices(side, usual, None):
            return (
                f"the command does not run the code of {side.label}: "
                "it works the same when every file of that revision is corrupted"
            )
        if module := self._imported_from_checkout(side):
            return f"{side.label} imports {module} from your checkout, not from its own revision"
        return ""

    def _notices(self, side: Side, usual: Observation, paths: Collection[str] | None) -> bool:
        """Whether the control behaves differently when these files (None: all) are corrupted."""
        rules = self._settings.rules
        try:
            corrupted = self._observe(side, corrupt=functools.partial(self._corrupt, paths))
            if corrupted.exit_code != usual.exit_code:
                return True
            found = differences([usual, self._observe(side)], [corrupted], rules)
        except (Unobserved, BaselineFault):
            return True
        return any(one.kind == MISMATCH and not one.hidden_by for one in found)

    def _corrupt(self, paths: Collection[str] | None, root: str) -> None:
        """Overwrite files with nonsense. If they were deleted, an installed copy might run."""
        for name, stamp in tree.scan(root).items():
            path = os.path.join(root, name)
            wanted = stat.S_ISREG(stamp.mode) and (paths is None or name in paths)
            if wanted and not self._is_as_copied(name, path):
                os.unlink(path)
                if not _SETTINGS_FILE.search(name):
                    with open(path, "wb") as stream:
                        stream.write(b") corrupted (\n")
                    os.chmod(path, stamp.mode)

    def _is_as_copied(self, name: str, path: str) -> bool:
        """Whether the file came from --copy and is unchanged, and so is equal on every side."""
        original = os.path.join(self._top, name)
        if not os.path.join(original, "").startswith(self._copied) or not os.path.isfile(original):
            return False
        return os.stat(original).st_mtime_ns == os.stat(path).st_mtime_ns

    def _imported_from_checkout(self, side: Side) -> str | None:
        """Find a module that Python loads from the work tree, as after an editable install."""
        try:
            run = self._observe(side, pins={"PYTHONVERBOSE": "1"})
        except (Unobserved, BaselineFault):
            return None
        said = os.fsdecode(run.parts[STDERR].raw + run.parts[STDOUT].raw)
        top = re.escape(os.path.join(self._top, ""))
        loaded = re.findall(rf"(?m)^# (?:code object from|.* matches) {top}(.+\.py)\r?$", said)
        own = self._sides.candidate.revision.files
        return next((path for path in loaded if path.replace(os.sep, "/") in own), None)


def _failures(side: Side, run: Observation) -> Iterator[_Failure]:
    stderr = run.parts[STDERR].raw
    if run.exit_code or _HIDDEN_FAILURE.search(stderr):
        ending = run.exit_code or "0, but a part of the command failed"
        cause = f"{side.label} exited with {ending}{side.last_words(stderr)}"
        yield _Failure(side, cause, stderr, started=True)


def _changed(one: Side, other: Side) -> set[str]:
    entries = one.revision.files.items() ^ other.revision.files.items()
    return {path for path, _ in entries if not layout.in_golden(path)}
