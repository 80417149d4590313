"""What changes when a coding agent runs golden-hooks: words, and never a verdict."""

import json

import pytest

from golden_hooks.common.environment import coding_agent
from tests.hosts.agents.hosts import SNAPSHOT, guarded, snapshot

AGENT = {"CODEX_THREAD_ID": "1f"}


@pytest.mark.parametrize(
    ("variables", "name"),
    [
        ({"CLAUDECODE": "1", "TERM_PROGRAM": "vscode"}, None),
        ({"CURSOR_TRACE_ID": "1f", "AI_AGENT": "", "GEMINI_CLI": "0"}, None),
        ({"CLAUDECODE": "1", "CLAUDE_CODE_CHILD_SESSION": "1"}, "claude"),
        ({"AI_AGENT": "amp\x1b", "GEMINI_CLI": "1"}, "amp\\x1b"),
        ({"AI_AGENT": "1", "CURSOR_AGENT": "1"}, "cursor"),
        ({"AI_AGENT": "true"}, "agent"),
    ],
)
def test_who_is_taken_for_an_agent(monkeypatch, variables, name):
    for variable, value in variables.items():
        monkeypatch.setenv(variable, value)
    assert coding_agent() == name


def test_a_refusal_says_to_ask_and_a_marker_names_the_agent(tmp_path):
    repo = guarded(tmp_path)
    repo.write(SNAPSHOT, snapshot(3))
    assert "stop and ask" not in repo.cli("verify", code=1).output
    assert "stop and ask" in repo.cli("verify", code=1, env=AGENT).output
    repo.cli("approve", "--all", "--reason", "agreed", env=AGENT)
    (marker,) = (repo / ".golden/.updates").iterdir()
    assert json.loads(marker.read_text())["agent"] == "codex"
    assert "codex" in repo.cli("verify", "--format", "markdown").stdout


def test_so_does_the_offer_to_update_a_baseline(repo):
    repo.write_baseline("report", "old\n", "echo new")
    repo.commit()
    assert "stop and ask" in repo.cli("verify", "--all", code=1, env=AGENT).output
    assert "stop and ask" in repo.cli("check", "--update", env=AGENT).output
