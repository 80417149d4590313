"""A quick share of the audit of random histories."""

import pytest

from tests.histories.audit import audit


@pytest.mark.parametrize(
    ("kind", "seed"), [("honest", 0), ("honest", 24), ("smuggled", 1), ("smuggled", 11)]
)
def test_log_says_no_marker_exactly_when_verify_refuses(tmp_path, kind, seed):
    assert audit(kind, seed, tmp_path).total()
