"""Files past the size limit, and edits with very many hunks."""

import hashlib

import pytest

from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.git import objects
from tests.guard.project import (
    approved,
    hook_refuses,
    started,
)


@pytest.fixture
def too_large(monkeypatch):
    """Content past the size limit, which is lowered for the test."""
    monkeypatch.setattr(objects, "SIZE_LIMIT", 10_000)
    return "large\n" * 10_000


def test_a_file_past_the_size_limit_is_refused_when_it_is_added(project, too_large):
    project.write("large.golden", too_large)
    try:
        assert hook_refuses(project) == ["large.golden"]
    except GoldenHooksError as error:
        assert "large.golden" in error.cause


@pytest.mark.parametrize("how", ["deleted", "moved to LFS"])
def test_a_file_past_the_size_limit_can_leave_with_a_marker(project, too_large, how):
    project.commit("before the limit", {"large.golden": too_large})
    project.remove("large.golden")
    if how == "moved to LFS":
        oid = hashlib.sha256(too_large.encode()).hexdigest()
        pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\n"
        project.write("large.golden", f"{pointer}size {len(too_large)}\n")
    project.approve()
    assert hook_refuses(project) == []


def test_a_file_with_very_many_hunks_is_approved_as_a_whole(tmp_path):
    def rows(word):
        return "".join(f"{number}\n{word}{number}\n" for number in range(100_000))

    project = started(tmp_path, {"a.golden": rows("a")})
    approved(project, {"a.golden": rows("b")})
    assert project.refused("main") == []
    assert project.markers()[0].stat().st_size < 1000
