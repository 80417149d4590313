"""What a command prints when it fails, finds nothing, or finds an invisible difference."""

import pytest

from tests.report.support import baseline


@pytest.mark.parametrize("command", ["diff", "log"])
def test_a_failure_is_json_when_json_was_asked_for(repo, command):
    repo.commit()
    report = repo.cli(command, "unknown", "--format", "json", code=2).json
    assert report["ok"] is False and "unknown" in report["error"]


def test_counters_that_are_zero_are_only_in_json(repo):
    repo.commit(files=baseline("total", "1\n"))
    assert repo.cli("verify", "--all").stdout.endswith("ok: 1 baseline\n")
    checked = repo.cli("verify", "--all", "--format", "json").json["checked"]
    zeros = ("skipped", "guarded_changes", "new_expectations", "ledger_events")
    assert checked == {"baselines": 1, **dict.fromkeys(zeros, 0)}


@pytest.mark.parametrize("command", ["verify", "check"])
def test_an_invisible_difference_is_named_once(repo, command):
    repo.commit(files=baseline("total", "1\n"))
    repo.write("total.txt", b"1\r\n")
    assert repo.cli(command, code=1).output.count("only line ends differ") == 1
