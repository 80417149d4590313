"""Break one numbered rule of the judge on purpose, to show that the histories notice.

A rule is found by its number: it is the function of `verdict` whose docstring starts with that.
"""

import re
from collections.abc import Callable
from typing import NamedTuple
from unittest import mock

from golden_hooks.guard import pairing, verdict

RULES = {
    int(found[1]): name
    for name, function in vars(verdict).items()
    if (found := re.match(r"Rule (\d+)\.", (callable(function) and function.__doc__) or ""))
}


class Break(NamedTuple):
    rule: int
    kind: str
    """The kind of history that notices it soonest."""
    replacement: Callable
    """Called with the real function, then its arguments."""

    def applied(self):
        real = getattr(verdict, RULES[self.rule])

        def broken(*args, **options):
            return self.replacement(real, *args, **options)

        return mock.patch.object(verdict, RULES[self.rule], broken)


def _any_step_to_the_new_value(real, old, new, steps):
    return real(old, new, steps) or tuple(step for step in steps if new and step.new == new.id)


def _any_steps_cover_an_edit(real, old, new, steps):
    return steps if new else ()


def _any_step_serves_any_expectation(real, sides, steps):
    own = real(sides, steps)
    alike = {
        name: [step for step in steps if step.old == value.id]
        for name, value in sides.before.items()
    }
    return {name: own.get(name, []) + alike.get(name, []) for name in {*own, *alike}}


def _a_name_means_nothing(real, old, new):
    new = list(new)
    moved = {value.key for value in new}
    for one, other in real(old, new):
        is_apart = one and other and one.key != other.key and one.key in moved
        yield from [(one, None), (None, other)] if is_apart else [(one, other)]


def _only_the_equal_value_is_followed(real, rest, own):
    """An approved rename frees whatever comes to stand under the new name."""
    for old in list(rest.gone.values()):
        if any(step.target in rest.added for step in own.get(old.address, ())):
            del rest.gone[old.address]
    return real(rest, own)


def _a_rename_may_change_the_value(real, rest, before):
    pairing.pair_guesses(rest)
    return rest.pairs


def _a_merge_is_never_refused(real, from_base, *args, **options):
    return from_base._replace(rewrites=[])


BREAKS = {
    entry.rule: entry
    for entry in (
        Break(1, "smuggled", _any_step_to_the_new_value),
        Break(2, "smuggled", _any_steps_cover_an_edit),
        Break(3, "smuggled", _any_step_serves_any_expectation),
        Break(4, "smuggled", lambda *args: list(_a_name_means_nothing(*args))),
        Break(5, "smuggled", lambda real, before, old, new: True),
        Break(6, "honest", lambda real, sides, new: False),
        Break(7, "smuggled", _only_the_equal_value_is_followed),
        Break(8, "honest", _a_rename_may_change_the_value),
        Break(9, "smuggled", lambda real, sides, kept: {}),
        Break(10, "honest", lambda real, commit, branch: commit),
        Break(11, "honest", lambda real, commit, branch, earlier: []),
        Break(12, "smuggled", _a_merge_is_never_refused),
        Break(13, "smuggled", lambda real, commit, earlier: commit._replace(rewrites=[])),
    )
}
assert BREAKS.keys() == RULES.keys(), "each rule of the judge needs a way to break it"
