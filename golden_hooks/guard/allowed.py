"""The kinds of change that `guard.allow` frees from markers. They are still shown."""

from __future__ import annotations

from golden_hooks.common import layout
from golden_hooks.expectations.inline.values import NOTE_OPENING
from golden_hooks.guard.model import Address, Approval, Sides, Step, Steps, Value
from golden_hooks.guard.pairing import Unpaired, neighbourhood

REMOVED_TESTS = "removed-tests"
ADDED_LINES = "added-lines"


def removed_tests(sides: Sides, rest: Unpaired) -> dict[Address, Steps]:
    """The allowance for each removed value in `rest` whose test is deleted too.

    None is given beside a new value of unknown origin, which may be the same test's.
    """
    if REMOVED_TESTS not in sides.allow:
        return {}
    places = sides.succession.places
    unexplained = {neighbourhood(new) for new in rest.added.values() if new.address not in places}
    return {
        name: _allowance(REMOVED_TESTS, old, None)
        for name, old in rest.gone.items()
        if name not in sides.after and name in places and places[name].is_deleted
        if neighbourhood(old) not in unexplained
    }


def added_lines(sides: Sides, old: Value, new: Value | None) -> Steps:
    """The allowance for a text that keeps its name and all its lines, in order, and gains more."""
    is_allowed = ADDED_LINES in sides.allow and new and only_gains_lines(old, new)
    return _allowance(ADDED_LINES, old, new) if is_allowed else ()


def only_gains_lines(old: Value, new: Value) -> bool:
    if not _is_plain_text(old, new):
        return False
    # The last item of a list gains a comma when another follows it.
    wanted, lines = (
        [line.removesuffix(b",") for line in side.content().splitlines()] for side in (old, new)
    )
    rest = iter(lines)
    is_kept = 0 < len(wanted) < len(lines) and all(line in rest for line in wanted)
    is_weakened = new.content().count(NOTE_OPENING) > old.content().count(NOTE_OPENING)
    return is_kept and not is_weakened


def _is_plain_text(old: Value, new: Value) -> bool:
    """Whether both are text under one name, in which a new line can only add to what is expected.

    In settings, or in a file that its reader cannot parse, a new line may override an old one.
    """
    path = old.address.path
    baseline = layout.baseline_file(path)
    if path == layout.CONFIG or (baseline and baseline.inner != layout.OUTPUT):
        return False
    return (old.address, old.mode) == (new.address, new.mode) and not any(
        side.store.content(side.file).fault or b"\0" in side.content() for side in (old, new)
    )


def _allowance(kind: str, old: Value, new: Value | None) -> Steps:
    approval = Approval("config", layout.CONFIG, f"guard.allow has {kind}")
    return (Step(old.address, old.id, new.id if new else None, approval=approval),)
