"""With `drafts`, what is new on a branch may be edited without a marker."""

import json

import pytest

from tests.guard.project import (
    GUARD,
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
