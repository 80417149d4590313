"""With `drafts`, what is new on a branch may be edited without a marker."""

import json

import pytest

from tests.guard.project import (
    GUARD,
    approved,
    hook_refuses,
    started,
)


@pytest.mark.parametrize("drafts", [True, False])
def test_with_drafts_a_snapshot_that_is_new_on_the_branch_can_be_edited(tmp_path, drafts):
    project = started(tmp_path, {"a.golden": "1\n"}, f"{GUARD}drafts = {json.dumps(drafts)}\n")
    project.commit("add", {"new.golden": "draft\n"})
    project.write("new.golden", "final\n")
    assert hook_refuses(project) == ([] if drafts else ["new.golden"])
    project.commit()
    assert project.refused("main") == []


@pytest.fixture
def stack(tmp_path):
    """`work` adds new.golden, and `upper` builds on it."""
    project = started(tmp_path, {"a.golden": "1\n"}, f"{GUARD}drafts = true\n")
    project.commit("add", {"new.golden": "draft\n"})
    project.branch("upper")
    return project


@pytest.mark.parametrize("own_commits", [0, 1])
def test_what_a_lower_branch_added_is_no_draft(stack, own_commits):
    for _ in range(own_commits):
        stack.commit()
    stack.write("new.golden", "final\n")
    assert hook_refuses(stack) == ["new.golden"]
    approved(stack)
    assert stack.refused("work") == stack.refused("main") == []
    stack.switch("main")
    stack.git("merge", "--no-ff", "--no-edit", "work")
    stack.switch("upper")
    assert stack.rules("main") == ["marked-update"]


def test_what_the_upper_branch_added_is_a_draft(stack):
    stack.commit("add", {"own.golden": "draft\n"})
    stack.write("own.golden", "final\n")
    assert hook_refuses(stack) == []


@pytest.mark.parametrize(
    ("was_approved", "value", "refused"),
    [(False, "119\n", []), (False, "120\n", ["a.golden"]), (True, "119\n", ["a.golden"])],
)
def test_without_drafts_only_a_refused_rewrite_may_be_taken_back(
    tmp_path, was_approved, value, refused
):
    project = started(tmp_path, {"a.golden": "119\n"})
    project.write("a.golden", "666\n")
    approved(project) if was_approved else project.commit()
    project.write("a.golden", value)
    assert hook_refuses(project) == refused
