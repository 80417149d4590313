"""Find input globs that match nothing or match untracked files. Both can hide a change."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.output.faults import BaselineFault
from golden_hooks.baselines.reach import input_globs
from golden_hooks.common.errors import UsageError
from golden_hooks.common.globs import Globs, literal_prefix
from golden_hooks.git.change import Change

# A glob with no leading folder needs a scan of all paths, so only this many are checked for
# unaffected baselines. That is safe: removing a glob's last match affects its baseline.
_IDLE_SCANS = 4


class Inputs:
    def __init__(self, change: Change) -> None:
        self._change = change
        self._matched: dict[tuple[str, bool], bool] = {}
        self._scans = 0

    def faults(self, home: str, meta: Meta, *, exact: bool) -> Iterator[BaselineFault]:
        """The globs that match nothing. Without `exact`, only those that are cheap to find."""
        patterns = input_globs(home, meta)
        try:
            if exact and patterns:
                Globs(patterns).validate()
        except UsageError as error:
            yield BaselineFault("input-unmatched", error.cause, error.fix)
            return
        if patterns and all(pattern.startswith("!") for pattern in patterns):
            yield unmatched(" ".join(meta.inputs))
        for written, pattern in zip(meta.inputs, patterns, strict=True):
            if not pattern.startswith("!") and not self._matches(pattern, exact):
                yield unmatched(written)

    def untracked(self, home: str, meta: Meta) -> list[str]:
        if not meta.inputs or self._change.kind == "work tree":
            return []
        try:
            return list(filter(Globs(input_globs(home, meta)).matches, self._untracked))
        except UsageError:
            return []

    @cached_property
    def _untracked(self) -> list[str]:
        from golden_hooks.git.worktree import untracked_paths

        is_checked_out = self._change.after.commit in (None, self._change.repo.head)
        return untracked_paths(self._change.repo) if is_checked_out else []

    def _matches(self, pattern: str, exact: bool) -> bool:
        if (pattern, exact) not in self._matched:
            after = self._change.after
            if exact:
                found = any(after.matching(pattern))
            elif literal_prefix(pattern):
                found = any(after.candidates(pattern))
            elif after.entry(pattern):
                found = True
            else:
                self._scans += 1
                found = self._scans > _IDLE_SCANS or any(after.candidates(pattern))
            self._matched[pattern, exact] = found
        return self._matched[pattern, exact]


def unmatched(pattern: str) -> BaselineFault:
    return BaselineFault(
        "input-unmatched",
        f"the input '{pattern}' matches no file that git tracks",
        "correct the glob, which is relative to the folder that holds .golden/",
    )
