"""Break one numbered rule of `golden_hooks.guard` on purpose, to show that histories notice."""

from collections.abc import Callable
from typing import NamedTuple
from unittest import mock

from golden_hooks.guard import coverage, differences, hook, pool, ranges, renames, routes


class Break(NamedTuple):
    kind: str
    """The kind of history that notices it soonest."""
    owner: object
    name: str
    replacement: Callable
    """Called with the real function, then its arguments."""

    def applied(self):
        real = getattr(self.owner, self.name)
        return mock.patch.object(
            self.owner, self.name, lambda *args, **options: self.replacement(real, *args, **options)
        )


def _any_step_to_the_new_value(real, old, new, steps):
    steps = list(steps)
    return real(old, new, steps) or tuple(it for it in steps if new and it.new == new[0]) or None


def _any_steps_cover_an_edit(real, old, new, steps):
    return real(old, new, steps) or (tuple(it for it in steps if it.new) if new else None)


def _a_removal_covers_any_value(real, self, old, new, steps, **options):
    return real(self, old, new, steps, **options) or real(self, old, None, steps, **options)


def _every_new_name_needs_a_marker(real, self, version):
    return True


def _a_rename_may_change_the_value(real, after, gone, arrived):
    return renames.likely_renames(after, gone, arrived)


def _a_value_may_go_anywhere(real, self, pairs):
    real(self, pairs)
    kept = {version.value for version in self.after.values()}
    self.changed[:] = [(old, new) for old, new in self.changed if old.value not in kept]


def _the_source_need_not_change(real, self, named, version):
    return True


def _a_rename_covers_later_edits(real, self, old, new, steps, **options):
    named = tuple(it for it in steps if new and it.target == new.address)
    return real(self, old, new, steps, **options) or named


def _any_step_serves_any_expectation(real, self, *addresses):
    return [step for steps in self._steps.values() for step in steps]


def _only_the_net_change(real, self, change):
    return self._net.rule(change)


def _every_part_has_landed(real, self, part):
    return True


def _a_merge_is_a_plain_commit(real, net):
    return net.rule(net.change)


def _nothing_seen_from_the_base(real, *args):
    return []


def _no_drafts(real, *args):
    return False


BREAKS = {
    1: Break("smuggled", routes, "by_chain", _any_step_to_the_new_value),
    2: Break("smuggled", routes, "by_edits", _any_steps_cover_an_edit),
    3: Break("smuggled", coverage._Coverage, "_route", _a_removal_covers_any_value),
    4: Break("honest", differences.Differences, "_overrides", _every_new_name_needs_a_marker),
    5: Break("honest", renames, "free_renames", _a_rename_may_change_the_value),
    6: Break("smuggled", differences.Differences, "_sort", _a_value_may_go_anywhere),
    7: Break("smuggled", differences.Differences, "_may_have_shifted", _the_source_need_not_change),
    8: Break("smuggled", coverage._Coverage, "_route", _a_rename_covers_later_edits),
    9: Break("smuggled", pool.StepPool, "steps", _any_step_serves_any_expectation),
    10: Break("ranges", ranges.RangeJudge, "rule", _only_the_net_change),
    11: Break("smuggled", ranges.RangeJudge, "_has_landed", _every_part_has_landed),
    12: Break("honest", hook, "rule_on_merge", _a_merge_is_a_plain_commit),
    13: Break("honest", hook, "_seen_only_from_base", _nothing_seen_from_the_base),
    14: Break("honest", hook, "_is_draft", _no_drafts),
}
