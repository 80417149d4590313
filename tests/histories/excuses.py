"""When honest work may be asked for again. Any other refusal of it is a false alarm.

Each excuse is told from the values alone, and holds for one family: a plain file, or a test.
"""

from collections import Counter

from tests.histories.model import changed_families, members
from tests.histories.oracle import lost_beside_a_stranger, unproven_renames

ACROSS_A_RENAME = "a rebase, merge or backport across a rename or renumbering"
SAME_EDIT = "an edit that the other side had made too"
LIKE_PLACES = "an edit among like places, and the base has moved"
CONFLICT = "a conflict in that expectation"
OWN_MARKER = "the branch removed its own marker"
ALTERED_REVERT = "a revert that was amended, squashed or resolved by hand"
TRAILER_AND_MOVE = "a trailer that is squashed with a move to another file"
NAME_CAME_BACK = "a name went and came back with another value"
COMMON_VALUE = "a rename of a common value, beside a different one that is new"
STRANGER = "a test is abandoned, and an unrelated one is added in its file"


class Excuses:
    def __init__(self):
        self._causes = {}
        self._of_net_change = {}
        self._gone = {}
        self._shrunk, self._grown = set(), set()

    def add(self, cause, families):
        self._causes |= dict.fromkeys(families, cause)

    def cause(self, families):
        """The latest excuse of one of these families, or None."""
        causes = self._of_net_change | self._causes
        return next((causes[it] for it in sorted(families) if it in causes), None)

    def note_net_change(self, starts, result, abandoned, *, is_promotion):
        """The judge compares `result` with each of `starts`. What that excuses is not kept."""
        self._of_net_change = {}
        for start in starts:
            if not is_promotion:  # There each commit's free renames stay free.
                self._of_net_change |= dict.fromkeys(unproven_renames(start, result), COMMON_VALUE)
            if {it.family for it in abandoned} & {it.family for it in start}:
                self._of_net_change |= dict.fromkeys(
                    lost_beside_a_stranger(start, result), STRANGER
                )

    def note_edit(self, before, after):
        # A new assertion takes the number of one that is removed, before or after it.
        for family in changed_families(before, after):
            was, now = len(members(before, family)), len(members(after, family))
            if now and was != now:
                (self._grown if now > was else self._shrunk).add(family)
                self.add(NAME_CAME_BACK, {family} & self._grown & self._shrunk)
        for name in after.keys() - before.keys():
            if self._gone.get(name, after[name]) != after[name]:
                self.add(NAME_CAME_BACK, {name.family})
        self._gone |= {name: before[name] for name in before.keys() - after.keys()}

    def note_meeting(self, ancestor, ours, theirs):
        """Git joins two changes of `ancestor`. Returns the families that this excuses."""
        excused = set()
        for family in changed_families(ancestor, ours) & changed_families(ancestor, theirs):
            if cause := _cause_of_meeting(
                *(members(it, family) for it in (ancestor, ours, theirs))
            ):
                self.add(cause, {family})
                excused.add(family)
        return excused


def _cause_of_meeting(old, ours, theirs):
    if _is_renamed(old, ours) or _is_renamed(old, theirs):
        return ACROSS_A_RENAME
    was, left, right = map(_lines, (old, ours, theirs))
    if (was - left) & (was - right) or (left - was) & (right - was):
        return SAME_EDIT
    if any(count > 1 for count in was.values()):
        return LIKE_PLACES
    return None


def _is_renamed(old, new):
    """Whether a family was renamed or renumbered.

    Losing or gaining a last entry is neither, unless its twin could be the one that was lost.
    """
    if old.keys() == new.keys():
        return any(new[name] != old[name] and new[name] in old.values() for name in old)
    if any(old[name] in new.values() for name in old.keys() - new.keys()):
        return True
    return not (old.items() <= new.items() or new.items() <= old.items())


def _lines(values):
    return Counter((name, line) for name, value in values.items() for line in value.split("\n"))
