"""The three kinds of history, one for each property."""

import traceback
from collections import Counter
from functools import partial
from typing import NamedTuple

from tests.histories import smuggling
from tests.histories.checks import End
from tests.histories.history import History


def _catch_up(how):
    def habit(history):
        history.colleague_works()
        how(history)

    return habit


def _edit_own_addition(history):
    added = history.work(history.editor.add).target
    history.work(partial(history.editor.change, name=added))


def _reuse_a_name(history):
    editor = history.editor
    history.work(lambda values: editor.random.choice((editor.rename, editor.delete))(values))
    history.work(editor.add_again)


def _abandon_and_clean_up(history):
    editor = history.editor
    history.work(
        editor.random.choice((editor.rename_and_abandon, editor.rename_abandon_and_change))
    )
    history.check()
    history.clean_up()


HABITS = {
    History.work: 7,
    _edit_own_addition: 1,
    _reuse_a_name: 1,
    _abandon_and_clean_up: 1,
    History.clean_up: 1,
    History.amend: 2,
    History.fix_up: 2,
    History.squash: 2,
    History.revert: 2,
    History.prune: 1,
    History.reformat_markers: 1,
    History.pick_from_colleague: 1,
    History.colleague_works: 1,
    _catch_up(History.merge): 3,
    _catch_up(History.rebase): 3,
}


def _develop(history, habits):
    for habit in history.random.choices(list(HABITS), list(HABITS.values()), k=habits):
        habit(history)
        history.check()


def _one_branch(history):
    history.open_branch()
    history.work()
    _develop(history, 3)


def _stack(history):
    """The upper branch goes on after the lower one has landed."""
    history.open_branch()
    history.work()
    lower = history.branch
    history.switch(upper := history.editor.fresh("upper"), lower)
    history.work()
    history.check()
    history.check(lower)
    fork = history.clone.oid(lower)
    history.switch(lower)
    _develop(history, 1)
    history.land()
    history.switch(upper)
    history.rebase(fork)
    history.check()


def _backport(history):
    """Main moves on twice, and its second commit goes to a release from before the first."""
    history.git("branch", "release/1")
    history.work()
    history.work()
    history.target = "release/1"
    history.switch("release/1")
    history.work()
    history.open_branch()
    history.git("branch", "--set-upstream-to", history.target)
    history.pick("main")
    history.check()
    _develop(history, 1)


def honest(history):
    """What every hook allowed, the range accepts."""
    if history.random.random() < 0.5:
        history.work()
    history.random.choice((_one_branch, _one_branch, _one_branch, _stack, _backport))(history)
    history.land()


def smuggled(history):
    """An unapproved change to an expectation of the base is refused while it is in the result."""
    if history.random.random() < 0.3:
        history.work()
    history.open_branch()
    _develop(history, before := history.random.randrange(3))
    way = smuggling.WAYS[history.seed % len(smuggling.WAYS)]
    while not (planted := way(history)):
        way = history.random.choice(smuggling.WAYS)
    history.smuggled = planted
    history.note(way.__name__.replace("_", " "))
    history.check()
    _develop(history, 3 - before)
    history.land()


def ranges(history):
    """A promotion: pull requests that each passed also pass as one range of the main line."""
    tips = []
    for _ in range(history.random.choice((3, 4))):
        # Some were opened before the last one or two landed.
        start = history.random.choice((history.target, history.target, *tips[-2:]))
        history.switch(history.editor.fresh("topic"), start)
        history.work()
        if history.random.random() < 0.5:
            _develop(history, 1)
        else:
            history.check()
        tips.append(history.land())
        if history.random.random() < 0.4:
            history.prune()
    history.is_promoting = True
    for tip in tips[:-1]:
        history.check(tip)


KINDS = {"honest": honest, "smuggled": smuggled, "ranges": ranges}


class Played(NamedTuple):
    seed: int
    outcome: str
    """`ok`, `asked again`, or in capitals a failure."""
    detail: str
    log: list[str]
    counts: Counter
    disagreements: list[str]

    @property
    def failed(self):
        return self.outcome.isupper()

    def __str__(self):
        steps = (f"{number:2} {step}" for number, step in enumerate(self.log))
        return "\n    ".join((f"seed {self.seed}: {self.outcome}: {self.detail}", *steps))


def play(kind, seed, folder, compare_with=None):
    history = History(folder, kind, seed, compare_with)
    try:
        KINDS[kind](history)
        outcome, detail = "ok", ""
    except End as end:
        outcome, detail = end.outcome, end.detail
    except Exception:
        outcome, detail = "CRASH", traceback.format_exc(limit=-4)
    return Played(seed, outcome, detail, history.log, history.counts, history.disagreements)
