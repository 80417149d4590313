"""A quick share of the random histories. `python -m tests.histories` plays as many as you like."""

import pytest

from tests.histories.stories import play

SEEDS = {
    "honest": [*range(8), 65, 68, 72],
    "smuggled": [seed for seed in range(13) if seed != 4],
    "ranges": range(3),
}


@pytest.mark.parametrize(("kind", "seed"), [(k, seed) for k in SEEDS for seed in SEEDS[k]])
def test_each_verdict_is_the_oracles(tmp_path, kind, seed):
    played = play(kind, seed, tmp_path)
    assert not played.failed, str(played)
