import pytest

from tests.guard.project import Project


@pytest.fixture
def project(tmp_path):
    return Project.guarded(tmp_path / "project")
