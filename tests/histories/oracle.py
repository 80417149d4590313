"""The right verdicts, from values alone. None means that the promises allow either."""

from collections import Counter
from typing import NamedTuple

from tests.histories.model import Name, members, stem


def hook_refuses(edit, base, before, after, *, tangled, drafts):
    """Whether the hook refuses `edit` with no marker, on a branch that passed before it."""
    name = edit.target
    if edit.rewrites:
        if drafts and name.family in tangled:
            return None  # The value may be the branch's own, under a name of the base.
        if name in base and name in after:
            return True if after[name] not in (*base.values(), before.get(name)) else None
        if name in base:
            return None if _stands_anew(base[name], base, after) else True
        is_own = not members(base, name.family) and name.family not in tangled
        others_stay = all(after.get(n) == v for n, v in before.items() if n.family != name.family)
        return False if drafts and is_own and others_stay else None
    if name not in before:
        return False
    # A rename is free where it can be paired in one way, which equal values may prevent.
    moved = [old for old in before if before[old] != after.get(old)]
    counts = Counter(before.values()) | Counter(base.values())
    is_plain = all(counts[before[old]] == 1 and before[old] == base.get(old) for old in moved)
    return (
        False if is_plain and members(base, name.family) == members(before, name.family) else None
    )


def difference(before, after):
    return before.items() - after.items(), after.items() - before.items()


def _stands_anew(value, base, result):
    return any(text == value and base.get(name) != text for name, text in result.items())


class Smuggled(NamedTuple):
    """A change to an expectation of the base that nobody approved."""

    victim: Name
    line: str | None
    """A line that it brought into the victim; None if it deleted the victim."""
    follows_renames: bool = True

    def is_in(self, base, result):
        """Whether the change is surely part of the net change from `base` to `result`."""
        old, new = (self._lineage(values) for values in (base, result))
        # If a conflict has left two copies, either one may count as new.
        if not old or len({name[:2] for name in new}) > len({name[:2] for name in old}):
            return False
        if self.line is None:
            return len(new) < len(old) and not any(
                name.family not in {n.family for n in base} and text in old.values()
                for name, text in result.items()
            )
        rest = iter(new[name] for name in sorted(new))
        is_kept = len(new) > len(old) and all(old[name] in rest for name in sorted(old))
        if is_kept and self.follows_renames:
            return False  # The test has since gained an assertion, and this may be its value.
        return self._count(new.values()) > self._count(old.values())

    def is_shown(self, path, old, new):
        """Whether a diff of this file shows the change, so that approving the diff approves it."""
        if self.line is None:
            homes = (stem(self.victim.path), self.victim.family.partition(".")[0])
            return stem(path) in homes and not new
        return self._count([new]) > self._count([old])

    def _lineage(self, values):
        if self.follows_renames:
            return members(values, self.victim.family)
        return {name: text for name, text in values.items() if name == self.victim}

    def _count(self, texts):
        return sum(self.line in line.split("`") for text in texts for line in text.splitlines())
