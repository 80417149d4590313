"""Steps whose names neither side of a change has, as after a rename on another branch."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

from golden_hooks.common.errors import MissingHistoryError
from golden_hooks.config import Config
from golden_hooks.git import history
from golden_hooks.git.branches.main_lines import main_lines
from golden_hooks.git.change import Change
from golden_hooks.git.repository import UNSHALLOW
from golden_hooks.guard import imprints
from golden_hooks.guard.differences import Differences
from golden_hooks.guard.model import Address, Rewrite, Step
from golden_hooks.guard.pool import StepPool

_RENAME_LIMIT = 10


def connect_renamed_files(change: Change, config: Config, pool: StepPool) -> bool:
    """Connect each file that steps name, and the base lacks, to its name in the base."""
    named = {step.address.path for _, steps in pool.trails() for step in steps}
    absent = {path for path in named if _is_plain_path(path) and not change.before.entry(path)}
    if not absent or (base := change.before.commit) is None:
        return False
    # The steps of a file that was deleted belong to no other.
    names = [(path, now or "") for path, now in _later_names(change, [base], absent)]
    if absent := {path for path in absent - dict(names).keys() if not change.after.entry(path)}:
        # A backport comes from a main line that has renamed the file since.
        ahead = [*(line.commit for line in main_lines(change.repo, config)), f"^{base}"]
        edited = {path for path, (old, _) in change.paths.items() if old}
        later = _later_names(change, ahead, edited) if ahead[1:] else ()
        names += [(now, path) for path, now in later if now in absent and now]
    for path, in_base in names:
        pool.connect_files(path, in_base)
    return bool(names)


def _later_names(
    change: Change, revisions: Sequence[str], paths: set[str]
) -> Iterator[tuple[str, str | None]]:
    """Each path with each name that these commits went on to give it; None if they deleted it."""
    moving = {path: path for path in paths}
    for _ in range(_RENAME_LIMIT):
        if not moving:
            break
        fates = history.fates_of(change.repo, revisions, set(moving.values()))
        onward = {path: fates[now] for path, now in moving.items() if now in fates}
        yield from onward.items()
        moving = {path: now for path, now in onward.items() if now and not change.before.entry(now)}


class Strays:
    """Git takes an edit along to the file's other name, as in a backport to before a rename."""

    def __init__(self, change: Change, found: Differences, pool: StepPool) -> None:
        self._change, self._found, self._pool = change, found, pool

    def fitting(self, rewrite: Rewrite, own: Sequence[Step]) -> Iterator[list[Step]]:
        """The stray trails that, each as a whole, may be what this rewrite's own steps lack."""
        old, new = rewrite.old, rewrite.new
        if old is None or not self._trails:
            return
        lacking = imprints.weight_of(new) - imprints.weight_of(old)
        weights = (lacking, lacking - sum(imprints.total(step.imprints) for step in own))
        keys = [old.id, *(step.new for step in own), *(it % imprints.MODULUS for it in weights)]
        for trail in (trail for key in dict.fromkeys(keys) for trail in self._trails.get(key, ())):
            if self._pool.is_unspent(trail) and self._may_be_about(trail, rewrite):
                if self._change.repo.is_shallow and trail[0].address.path not in rewrite.paths:
                    cause = f"this shallow clone cannot tell what became of {trail[0].address.path}"
                    raise MissingHistoryError(cause, UNSHALLOW)
                yield trail

    @cached_property
    def _trails(self) -> dict[Hashable, list[list[Step]]]:
        """By their weight; those of version 1, which have none, by each value that they leave."""
        trails: defaultdict[Hashable, list[list[Step]]] = defaultdict(list)
        for names, steps in self._pool.trails():
            if any(map(self._exists, names)):
                continue
            trails[imprints.total(it for step in steps for it in step.imprints)].append(steps)
            for start in {step.old for step in steps if step.hunks is not None}:
                trails[start].append(steps)
        return trails

    @cached_property
    def _new_values(self) -> set[str]:
        return {version.id for version in self._found.arrived.values()}

    def _exists(self, address: Address) -> bool:
        """A new entry does not count: it may only have taken a name that was vacated."""
        path, change = address.path, self._change
        if address in self._found.before:
            return True
        was_read = bool(address.entry) and path in change.paths
        return not path or (
            not was_read and bool(change.before.entry(path) or change.after.entry(path))
        )

    def _may_be_about(self, trail: list[Step], rewrite: Rewrite) -> bool:
        path, entry = rewrite.address
        named = trail[0].address
        same_file = any(name.path == path for name in self._pool.names(named))
        same_kind = posixpath.splitext(named.path)[1] == posixpath.splitext(path)[1]
        if not (same_file or (same_kind and named.entry == entry)):
            return False
        # Any file of the same content would fit a removal, so version 2 records the earlier name.
        if any(step.new is None and step.hunks is None for step in trail):
            return False
        # A trail that ends in a new value is about that one.
        ends = {step.new for step in trail} - {step.old for step in trail}
        renamed = rewrite.new is not None and rewrite.new.address in self._found.arrived
        return ends.isdisjoint(self._new_values) or bool(
            renamed and rewrite.new and rewrite.new.id in ends
        )


def _is_plain_path(path: str) -> bool:
    """A marker may hold any text; only a path inside the repository can be asked about."""
    return path.isprintable() and {"", ".", ".."}.isdisjoint(path.split("/"))
