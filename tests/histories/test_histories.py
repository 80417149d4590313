"""A quick share of the random histories. `python -m tests.histories` plays as many as you like."""

import pytest

from tests.histories.stories import play

# The single seeds each found a fault once.
SEEDS = {
    "honest": [*range(6), 97, 132, 464],
    "smuggled": [*range(13), 82, 1226, 1484],
    "ranges": [*range(2), 42, 219, 282, 300],
}


@pytest.mark.parametrize(("kind", "seed"), [(k, seed) for k in SEEDS for seed in SEEDS[k]])
def test_each_verdict_is_the_oracles(tmp_path, kind, seed):
    played = play(kind, seed, tmp_path)
    assert not played.failed, str(played)
