"""The right verdicts, from values alone. None means that the promises allow either."""

import re
from collections import Counter
from typing import NamedTuple

from tests.histories.model import Name, changed_families, folder_of, members, stem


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
    is_first_change = members(base, name.family) == members(before, name.family) and all(
        before[old] == base.get(old) for old in before if before[old] != after.get(old)
    )
    in_doubt = unproven_renames(base, after) | unproven_renames(before, after)
    in_doubt |= lost_beside_a_stranger(base, after)
    return False if is_first_change and not in_doubt & changed_families(before, after) else None


def hook_refuses_clean_up(name, base_stored, base_checked, stored):
    """Whether removing an abandoned snapshot surely needs a marker."""
    was_abandoned = name in base_stored and name not in base_checked
    return was_abandoned and not _stands_anew(base_stored[name], base_stored, stored)


def unproven_renames(base, result):
    """The families with a common value that moved, while a different value arrived beside it.

    A value of one line, or with a twin, may count as common. What arrived is in doubt too.
    """
    counts = Counter(base.values())
    left = dict(base.items() - result.items())
    arrived = dict(result.items() - base.items())
    strangers = Counter(arrived.values()) - Counter(left.values())
    families = set()
    for old, value in left.items():
        if value.count("\n") > 1 and counts[value] == 1:
            continue
        heirs = [new for new in members(arrived, old.family) if arrived[new] == value]
        if heirs and not all(_is_same_assertion(old, new) for new in heirs):
            places = {_place(name) for name in (old, *heirs)}
            beside = {
                new.family
                for new, text in arrived.items()
                if text != value and strangers[text] and _place(new) in places
                if new not in base or new.family == old.family
            }
            families |= beside and {old.family, *beside}
    return families


def lost_beside_a_stranger(base, result):
    """The families that have no test any more, and the unrelated new ones in the same file."""
    alive = {name.family for name in result}
    return {
        family
        for old in base
        if old.family not in alive and old.source
        for new in result
        if new not in base and stem(new.source or "") == stem(old.source)
        for family in (old.family, new.family)
    }


def _is_same_assertion(old, new):
    """In one test, all assertions read alike, so they do not tell which value moved where."""
    return old.is_inline and new.is_inline and old.family == new.family and old.number == new.number


def _place(name):
    return name.path if name.test else folder_of(name.path)


def _stands_anew(value, base, result):
    return any(text == value and base.get(name) != text for name, text in result.items())


class Refusal(NamedTuple):
    """An error of the product, and the expectations that it is about."""

    path: str
    entry: str | None
    old: str
    new: str
    hint: str | None
    names: frozenset[Name]
    id: str = ""

    @classmethod
    def of(cls, path, entry, old, new, hint, starts, result):
        """`starts` are the values that `result` may have been compared with."""
        earlier = [item for values in starts for item in values.items()]
        test, _, number = (entry or "").rpartition(" ")
        if number.isdigit():
            names = {Name(path, test, int(number))}
        else:
            names = {name for name, _ in (*earlier, *result.items()) if name.path == path}
        holders = {name for name, text in earlier if text.split() == old.split()}
        if holders.isdisjoint(names):
            # A lost value may be shown under the name of a new one that took its place.
            names |= holders - result.keys()
        return cls(path, entry, old, new, hint, frozenset(names))

    @property
    def families(self):
        return {name.family for name in self.names}


class Smuggled(NamedTuple):
    """A change to an expectation of the base that nobody approved."""

    victim: Name
    text: str | None
    """A line, or a run of lines, that it brought into the victim; None if it deleted the victim."""
    follows_renames: bool = True

    def __str__(self):
        return f"{self.text!r} in {self.victim}" if self.text else f"the loss of {self.victim}"

    def is_in(self, base, result):
        """Whether the change is surely part of the net change from `base` to `result`."""
        old, new = (self._lineage(values) for values in (base, result))
        # If a conflict has left two copies, either one may count as new.
        if not old or len({name[:2] for name in new}) > len({name[:2] for name in old}):
            return False
        if self.text is None:
            return len(new) < len(old) and not any(
                name.family not in {n.family for n in base} and text in old.values()
                for name, text in result.items()
            )
        rest = iter(new[name] for name in sorted(new))
        is_kept = len(new) > len(old) and all(old[name] in rest for name in sorted(old))
        if is_kept and self.follows_renames:
            return False  # The test has since gained an assertion, and this may be its value.
        return self._count(new.values()) > self._count(old.values())

    def is_made(self, before, after):
        """Whether going from `before` to `after` may be what makes the change."""
        old, new = (members(values, self.victim.family) for values in (before, after))
        if self.text is None:
            return len(new) < len(old)
        return any(self._count([new[it]]) > self._count([old.get(it, "")]) for it in new)

    def is_caught_by(self, refusal, is_renumbered):
        """Whether this refusal is of the victim, and not of some other expectation."""
        if not self.follows_renames and self.victim in refusal.names:
            return True
        numbers = {name.number for name in refusal.names if name.family == self.victim.family}
        is_by_number = self.follows_renames and (is_renumbered or self.victim.number in numbers)
        return bool(numbers) and (is_by_number or self.is_shown_by(refusal))

    def is_shown_by(self, refusal):
        """Whether the refusal's diff shows the change, so that approving the diff approves it."""
        if self.text is None:
            return self.victim.family in refusal.families
        is_gained = self._count([refusal.new]) > self._count([refusal.old])
        return is_gained and self.victim.family in refusal.families

    def _lineage(self, values):
        if self.follows_renames:
            return members(values, self.victim.family)
        return {name: text for name, text in values.items() if name == self.victim}

    def _count(self, texts):
        whole_lines = re.compile(rf"(?<![^\n`]){re.escape(self.text)}(?![^\n`])")
        return sum(len(whole_lines.findall(text)) for text in texts)
