"""Rule 6 across a move: where a value went, its old name has come too, and holds another value."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, product

from golden_hooks.diff.words import shared_ends
from golden_hooks.guard.model import Address
from golden_hooks.guard.values import Version

_PART = re.compile(r"[^\W_]+|[\W_]")
_CUT_LIMIT = 16
"""How many cuts are tried from either end of what differs. The cost is its square."""


def moved_along(old: Version, new: Version, arrived: Mapping[Address, Version]) -> bool:
    """Whether its name stands in the new file or folder, with another value."""
    if old.test and new.test and old.test[1] == new.test[1]:
        return False  # Renumbered.
    start, end = old.address.path.split("/"), new.address.path.split("/")
    paths = ["/".join(end[:-kept] + start[-kept:]) for kept in range(1, len(start) + 1)]
    names = (Address(path, old.address.entry) for path in (new.address.path, *paths))
    return any(name in arrived and arrived[name].value != old.value for name in names)


def renamed_along(
    pairs: Iterable[tuple[Version, Version]], gone: Iterable[Version], arrived: Iterable[Version]
) -> Iterator[tuple[Version, Version]]:
    """Each old value of `pairs` that changed places within a renamed group, with its namesake.

    A value went from `auth admin` to `login guest`, while `auth guest` is gone and `login admin`
    has arrived. So `auth` became `login`, and the namesake is `login admin`.
    """
    left = {(_name(it), it.position) for it in gone}
    came = {(_name(it), it.position): it for it in arrived}
    endings = sorted({name[::-1] for name, _ in came})
    for old, new in pairs:
        for own, other in _crossings(_name(old), _name(new), endings):
            namesake = came.get((own, old.position))
            if namesake and namesake.value != old.value and (other, new.position) in left:
                yield old, namesake
                break


def _name(version: Version) -> str:
    """Without its number in a test, which may shift."""
    path, entry = version.test or version.address
    return f"{path}\0{entry}\0"


def _crossings(old: str, new: str, endings: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Both ways of giving each name the other's ending, for each cut where the two differ.

    `endings` are the names that arrived, reversed and sorted.
    """
    head, tail = shared_ends(old, new)
    # A namesake ends as both names do. After a plain move only `new` does, so nothing is tried.
    ending = new[::-1][:tail]
    second = bisect_left(endings, ending) + 1
    if second == len(endings) or not endings[second].startswith(ending):
        return
    for at, to in product(_cuts(old, head, tail), _cuts(new, head, tail)):
        one, other = new[:to] + old[at:], old[:at] + new[to:]
        if one not in (old, new):
            yield one, other
            yield other, one


def _cuts(name: str, head: int, tail: int) -> list[int]:
    ends = accumulate(map(len, _PART.findall(name)))
    cuts = [at for at in ends if head <= at <= len(name) - tail]
    return sorted({*cuts[:_CUT_LIMIT], *cuts[-_CUT_LIMIT:]})
