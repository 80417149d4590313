"""`--show` and `--list`: what can still be said of a story later."""

import json

import pytest

from golden_hooks.ledger.audit import checkpoint
from golden_hooks.ledger.format import events
from tests.gate.project import CONFIG, JOURNAL, failing, gate, reason, screenless
from tests.support import Repo


def show(repo, code=0):
    return gate(repo, "--show", code=code)


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_a_pass_is_traced_to_the_commit_that_also_holds_its_record(tmp_path, object_format):
    repo = screenless(Repo.create(tmp_path / "repo", f"--object-format={object_format}"), "true")
    passed = gate(repo, "--claim", "done", code=0)
    commit = repo.commit("the work, and the ledger")
    assert show(repo)["current"]
    repo.commit("later", {"code.txt": "newer\n"})

    before = repo.state()
    shown = show(repo)

    assert repo.state() == before
    assert (shown["state"], shown["commit"], shown["current"]) == ("passed", commit, False)
    assert shown["last_pass"] | {"recorded": True} == passed
    assert shown["pack"] == {"status": "unaltered", "differences": []}
    assert json.loads(repo.read(JOURNAL))["type"] == "gate.decided"
    assert not (repo / ".rewind/records").exists()


def test_a_story_from_open_to_passed_to_an_altered_pack(repo, tmp_path):
    screenless(repo, "grep -q new code.txt")
    repo.commit("plan", {CONFIG: repo.read(CONFIG) + "[gate.stories.search]\n"})
    assert repo.cli("gate", "checkout", "--show", code=1).stdout.split() == [
        *("checkout:", "open", "verified:", "never")
    ]

    repo.write("code.txt", "newer\n")
    pack = gate(repo, code=0)["pack"]
    repo.write("code.txt", "broken\n")
    report = gate(repo)
    assert (report["ok"], report["previous_state"], report["state"]) == (False, "passed", "passed")

    checkout, search = repo.cli("gate", "--list").stdout.splitlines()
    assert checkout.startswith("checkout  passed  20")
    assert checkout.endswith("; last run failed on commands")
    assert search == "search    open"
    shown = repo.cli("gate", "checkout", "--show").stdout
    for fact in ("none here holds that tree", "has changed since", "unaltered", "not passed"):
        assert fact in shown

    repo.write(f"{pack}/index.html", "All fine")
    repo.write(f"{pack}/screenshot.png", "borrowed")
    repo.remove(f"{pack}/verify.log")
    assert show(repo, code=1)["pack"]["differences"] == [
        "screenshot.png was added",
        "index.html was changed",
        "verify.log is missing",
    ]

    repo.commit()
    elsewhere = show(repo.clone(tmp_path / "clone"), code=1)
    assert (elsewhere["state"], elsewhere["pack"]["status"]) == ("passed", "missing")


@pytest.mark.parametrize("reseal", [False, True])
def test_a_failure_edited_into_a_pass_is_not_believed(repo, reseal):
    gate(screenless(repo, "grep -q fixed code.txt"))
    repo.commit()
    line = repo.read(JOURNAL).replace('"red"', '"green"').encode()
    if reseal:
        event = events.reseal(events.Head(), json.loads(line))
        line = events.encode(event)
        repo.write(".rewind/checkpoint.json", checkpoint.make_checkpoint(events.Head.of(event)))
    repo.write(JOURNAL, line)
    repo.write("code.txt", "fixed\n")

    shown = show(repo, code=1)
    assert (shown["state"], shown["last_pass"]) == ("untrusted", None)
    assert "cannot be trusted" in repo.cli("gate", "--list", code=1).stderr

    report = gate(repo)
    assert failing(report) == {"ledger": "red"}
    assert JOURNAL in reason(report, "ledger")
    assert (report["recorded"], repo.read(JOURNAL).encode()) == (False, line)
