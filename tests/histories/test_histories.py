"""A quick share of the random histories. `python -m tests.histories` plays as many as you like."""

from pathlib import Path

import pytest

from tests.histories.checks import End
from tests.histories.history import History
from tests.histories.model import Name
from tests.histories.oracle import Smuggled
from tests.histories.stories import play

REWRITTEN = Name("__snapshots__/s1.test.js.snap", "t3", 2)
SEEDS = {
    "honest": [*range(8), 14, 26, 46, 64, 65, 97, 131, 759, 1217],
    "smuggled": [*range(25), 54, 74, 77, 224, 653, 1293],
    "ranges": [*range(3), 87, 89, 112, 157, 176, 261],
}


@pytest.mark.parametrize(("kind", "seed"), [(k, seed) for k in SEEDS for seed in SEEDS[k]])
def test_each_verdict_is_the_oracles(tmp_path, kind, seed):
    played = play(kind, seed, tmp_path)
    assert not played.failed, str(played)


@pytest.fixture
def history(tmp_path):
    """A branch on which `t3 2` was rewritten with no approval."""
    history = History(tmp_path, "honest", 0)
    history.open_branch()
    history.clone.stage(history.clone.values() | {REWRITTEN: "unapproved\n"})
    history.commit()
    return history


def _outcome(check):
    with pytest.raises(End) as end:
        check()
    return end.value.outcome


def test_only_a_refusal_of_the_victim_catches_a_smuggled_edit(history):
    history.must_refuse(Smuggled(REWRITTEN, "unapproved"), "main")
    neighbour = Smuggled(REWRITTEN._replace(number=1), "smuggled")
    assert _outcome(lambda: history.must_refuse(neighbour, "main")) == "FALSE PASS"


def test_a_refusal_is_a_false_alarm_unless_that_expectation_has_an_excuse(history):
    history.excuses.add("an excuse", {"s1.t1"})
    assert _outcome(history.check) == "FALSE ALARM"
    history.excuses.add("an excuse", {REWRITTEN.family})
    assert _outcome(lambda: history.must_pass("main")) == "asked again"


def test_a_checkout_agrees_with_itself(tmp_path):
    played = play("honest", 0, tmp_path, compare_with=Path(__file__).resolve().parents[2])
    assert played.counts["verdicts compared"]
    assert played.disagreements == []
