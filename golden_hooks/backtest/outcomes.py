"""Judge each past commit, and keep only what the summary needs of its result."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from types import MappingProxyType
from typing import NamedTuple

from golden_hooks.backtest.replay import Replay
from golden_hooks.common import layout, progress
from golden_hooks.common.errors import ConfigError, GoldenHooksError
from golden_hooks.config import ALLOWANCES
from golden_hooks.expectations.model import PatternFault
from golden_hooks.git.history import Commit
from golden_hooks.guard.allowed import ADDED_LINES, REMOVED_TESTS, only_gains_lines
from golden_hooks.guard.hook import result_of
from golden_hooks.guard.judge import Judge
from golden_hooks.guard.model import Address, Result, Rewrite


class Transition(NamedTuple):
    """One expectation before and after a commit. A side that does not exist is None."""

    old_name: Address | None
    new_name: Address | None
    old_value: str | None
    new_value: str | None
    """The values' blob ids."""


class Outcome(NamedTuple):
    commit: Commit
    rewrites: Sequence[Transition] = ()
    """The changes that need a marker, whether or not they had one."""
    free: Sequence[Transition] = ()
    """Additions, renames, and the rewrites that need no marker."""
    moved_files: Mapping[str, str] = MappingProxyType({})
    was_approved: bool = False
    """Whether the commit's markers or trailers cover all its rewrites."""
    spared_by: frozenset[str] = frozenset()
    """The further kinds in `guard.allow` that together would free all its rewrites."""
    error: str | None = None
    """Why it could not be judged."""

    @property
    def files(self) -> int:
        names = (one.old_name or one.new_name for one in self.rewrites)
        return len({name.path for name in names if name})


def outcomes(replay: Replay, commits: Sequence[Commit]) -> Iterator[Outcome]:
    """The outcome of each commit, in the same order."""
    for done, (commit, judge) in enumerate(zip(commits, replay.judges(commits), strict=True)):
        progress.advance("Judging commits", done, len(commits))
        try:
            yield _outcome(commit, judge)
        except GoldenHooksError as error:
            yield Outcome(commit, error=error.cause)


def _outcome(commit: Commit, judge: Judge) -> Outcome:
    # A first commit rewrites nothing, and may be very large.
    if not commit.parents:
        return Outcome(commit)
    result = judged(judge)
    needing = [rewrite for rewrite in result.rewrites if _needs_marker(rewrite)]
    free = [rewrite for rewrite in result.rewrites if not _needs_marker(rewrite)]
    free += [Rewrite(old, new) for old, new in result.renamed]
    free += [Rewrite(None, new) for new in result.added]
    return Outcome(
        commit,
        _transitions(needing),
        _transitions(free),
        result.moved_files,
        was_approved=bool(needing) and not result.refused,
        spared_by=_sparing_kinds(judge, needing),
    )


def judged(judge: Judge) -> Result:
    """The commit's result. Raises if a section's pattern fails on one of its files, as CI does."""
    result = result_of(judge)
    for value in chain(result.added, *(rewrite.values for rewrite in result.rewrites)):
        if value.file.inline and not value.outline:
            content = value.store.content(value.file)
            if content.fault_kind is PatternFault:
                cause = f"{value.file.path} cannot be read: {content.fault}"
                raise ConfigError(cause, f"correct the pattern in {layout.CONFIG}")
    return result


def _needs_marker(rewrite: Rewrite) -> bool:
    kinds = {step.approval.kind for step in rewrite.covering}
    return not kinds or not kinds.isdisjoint(("marker", "trailer"))


def _transitions(rewrites: Iterable[Rewrite]) -> list[Transition]:
    return [
        Transition(old and old.address, new and new.address, old and old.id, new and new.id)
        for old, new, *_ in rewrites
    ]


def _sparing_kinds(judge: Judge, needing: Sequence[Rewrite]) -> frozenset[str]:
    candidates = (old and (not new or only_gains_lines(old, new)) for old, new, *_ in needing)
    if not (needing and all(candidates)):
        return frozenset()
    if all(rewrite.new for rewrite in needing):
        return frozenset([ADDED_LINES]) - judge.guard.allow
    # Only the judge can tell whether a removed value's test went with it.
    result = judge.with_steps(judge.change, (), (), guard=judge.guard.allowing(ALLOWANCES))
    if result.refused:
        return frozenset()
    kinds = (ADDED_LINES if one.new else REMOVED_TESTS for one in result.rewrites if one.is_allowed)
    return frozenset(kinds) - judge.guard.allow
