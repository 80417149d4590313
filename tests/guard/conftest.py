import pytest

from tests.guard.project import Project


@pytest.fixture
def project(tmp_path):
    """On main: two guarded files, `a.golden` and `b.golden`, and the config that guards them."""
    return Project.guarded(tmp_path / "project")
