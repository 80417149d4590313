"""The summary names who must approve."""

import pytest

from tests.hosts.github.support import propose, report, run_action


@pytest.mark.parametrize("flags", [("--depth=1",), ("--depth=1", "--filter=blob:none")])
def test_the_owners_are_those_of_the_base(origin, flags):
    origin.commit(files={"CODEOWNERS": "/.golden/.updates/ @org/golden\n"})
    origin.git("switch", "--quiet", "--create", "topic")
    origin.approve("intended", {**report("new"), ".github/CODEOWNERS": "* @author\n"})
    merge, event = origin.open_pull_request("topic")
    summary = run_action(origin.checkout(merge, flags, ".golden"), "pull_request", event).summary
    assert "`@org/golden` must approve" in summary and "@author" not in summary


@pytest.mark.parametrize(("files", "code"), [(report("new"), 1), ({"notes.txt": "x\n"}, 0)])
def test_that_nobody_answers_is_said_only_where_a_marker_is_needed(origin, files, code):
    propose(origin, files)
    merge, event = origin.open_pull_request("topic")
    summary = run_action(origin.checkout(merge), "pull_request", event, code=code).summary
    assert ("no code owner answers" in summary) == bool(code)
