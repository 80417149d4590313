import pytest

from tests.git.branches.support import Published


@pytest.fixture
def project(tmp_path):
    return Published.guarded(tmp_path / "project")
