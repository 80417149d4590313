import pytest

from tests.hosts.github.servers import CommentApi, serving
from tests.hosts.github.support import Origin, report


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def origin(tmp_path):
    """Main has some history, and a baseline `report` of the lines a to g."""
    origin = Origin.create(tmp_path / "origin")
    origin.pad(2)
    origin.commit("start", report(*"abcdefg"))
    return origin


@pytest.fixture
def api():
    with serving(CommentApi()) as api:
        yield api
