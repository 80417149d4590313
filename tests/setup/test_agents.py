"""`init --agents`, in scratch repositories. No agent is started."""

import json
import os
import shutil

import pytest

from golden_hooks.setup.edits.documents import parse_document
from golden_hooks.setup.tools.agents import AGENT_SETTINGS, hook_entry
from tests.hosts.agents.hosts import HOSTS, decision, reminder, shell_event, stop_event
from tests.programs import needs
from tests.setup.team import SNAPSHOT, Team
from tests.setup.test_uninstall import awkwardly

CLAUDE = ".claude/settings.json"
QUIET = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
FILES = [settings.file for settings in AGENT_SETTINGS.values()]
THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./lint ]}"}]}
FULL = {"model": "é", "hooks": {"PreToolUse": [THEIRS], "stop": [{"command": "x"}]}, "version": 1}
TEXTS = [
    None,
    "",
    "{}\n",
    "{\n}\n",
    '{"version": 1}\n',
    '{\n\t"hooks": {},\n\t"version": 1\n}\n',
    '{\n  "hooks": {\n    "Stop": [ ],\n    "stop": [],\n    "AfterAgent": [\n    ]\n  }\n}\n',
    '// Ours {.\n{\n  "model": "x", // the "best"\n}\n',
    json.dumps(FULL, indent=4, ensure_ascii=False) + "\n",
    json.dumps(FULL, separators=(",", ":")),
]


@pytest.mark.parametrize("text", [*TEXTS, *("\ufeff" + awkwardly("", it) for it in TEXTS[3::5])])
def test_what_is_there_stays_and_uninstall_restores_every_byte(tmp_path, text):
    team = Team.having(tmp_path, {} if text is None else dict.fromkeys(FILES, text))
    before = team.own_files()
    team.init(agents=HOSTS)
    for host, (file, events, *_) in AGENT_SETTINGS.items():
        old, new = (
            parse_document(it.lstrip("\ufeff"), file) for it in (text or "", team.read(file))
        )
        hooks = old.get("hooks", {})
        added = {event: [*hooks.get(event, []), hook_entry(host, event)] for event in events}
        assert {"version": 1} | new == {"version": 1} | old | {"hooks": hooks | added}
    assert not team.init(agents=HOSTS).edits
    team.uninstall()
    assert team.own_files() == before


def test_what_users_added_or_reformatted_since_stays(tmp_path):
    team = Team.having(tmp_path, {})
    team.init(agents=("claude",))
    settings = json.loads(team.read(CLAUDE))
    settings["hooks"]["PreToolUse"].append(THEIRS)
    settings["hooks"]["Stop"].append({"hooks": [{"command": "uvx golden-hooks hook agent"}]})
    team.write(CLAUDE, json.dumps(settings, indent=1, sort_keys=True))
    assert f"{CLAUDE} has a call that init did not add" in "".join(team.uninstall().advice)
    assert json.loads(team.read(CLAUDE))["hooks"] == {
        event: entries[1:] for event, entries in settings["hooks"].items()
    }


@pytest.mark.parametrize("text", ["{", "[]", "null", '{"hooks": []}', '{"hooks": {"Stop": 1}}'])
def test_settings_that_cannot_be_edited_are_left_to_the_user(tmp_path, text):
    team = Team.having(tmp_path, {CLAUDE: text})
    assert "hook agent --host claude" in "".join(team.init(agents=("claude",)).advice)
    assert team.read(CLAUDE) == text


def test_nothing_outside_the_repository_is_touched(tmp_path, folder):
    team = Team.having(tmp_path / "team", {})
    folder.write("settings.json", '{"note": "golden-hooks hook agent"}')
    before = folder.state()
    (team / ".claude").symlink_to(folder.path)
    assert "leads outside" in team.refuses("init", "--agents", "claude")
    assert "did you mean 'codex'" in team.refuses("init", "--agents", "gemini,codx")
    team.uninstall()
    assert not team.faults("agent-hook-off") and folder.state() == before


def test_the_installed_lines_answer_and_doctor_reports_them(tmp_path):
    team = Team.having(tmp_path, {})
    team.cli("init", "--agents", "claude,codex", "--agents", "cursor")
    team.save()
    team.write(SNAPSHOT, "new\n")
    (entry,) = json.loads(team.read(".cursor/hooks.json"))["hooks"]["stop"]
    said = team.run("sh", "-c", entry["command"], stdin=json.dumps(stop_event("cursor", team.path)))
    assert "+new" in reminder("cursor", said.json)
    assert f"claude has its hooks in {CLAUDE}" in team.doctor().notes
    team.replace(CLAUDE, '"Stop"', '"stop"')
    team.replace(".codex/hooks.json", '"hooks": {', '"disableAllHooks": true, "hooks": {')
    team.replace(".cursor/hooks.json", "]", "")
    assert team.faults("agent-hook-off") == [
        "it has no hook for Stop",
        "it turns all hooks off",
        "it is not valid JSON",
    ]


def test_the_line_of_an_earlier_release_is_replaced_by_init_and_removed_by_uninstall(tmp_path):
    team = Team.having(tmp_path, {})
    team.init(agents=("claude",))
    current = team.read(CLAUDE)
    earlier = current.replace("; exit 0", " 2>/dev/null; exit 0")
    team.write(CLAUDE, earlier)
    team.init(agents=("claude",))
    assert team.read(CLAUDE) == current != earlier
    team.write(CLAUDE, earlier)
    team.uninstall()
    assert not (team / CLAUDE).exists()


@pytest.mark.parametrize("shell", ["sh", pytest.param("pwsh", marks=needs("pwsh"))])
def test_a_host_with_one_line_for_all_systems_gets_an_answer_in_any_shell(tmp_path, shell):
    team = Team.having(tmp_path, {})
    team.init(agents=("gemini",))
    (entry,) = json.loads(team.read(".gemini/settings.json"))["hooks"]["BeforeTool"]
    line = entry["hooks"][0]["command"].replace("/dev/", "/absent/")  # As on Windows.
    event = json.dumps(shell_event("gemini", team.path, "git commit --no-verify"))
    command = (shutil.which(shell), "-c", line)
    assert decision("gemini", team.run(*command, stdin=event, env=QUIET).json)[0] == "ask"
    assert team.run(*command, stdin=event, env={"PATH": os.defpath, **QUIET}).stdout == ""


@pytest.mark.parametrize(
    ("shell", "key"), [("sh", "command"), pytest.param("pwsh", "powershell", marks=needs("pwsh"))]
)
def test_the_line_blocks_nothing_where_the_tool_is_missing_or_older(folder, shell, key):
    command = (shutil.which(shell), "-c", hook_entry("copilot", "preToolUse")[key])
    env = {"PATH": os.pathsep.join([str(folder.path), os.defpath]), **QUIET}
    assert folder.run(*command, env=env).output == ""
    folder.write("golden-hooks", "#!/bin/sh\necho invalid choice >&2\nexit 2\n").chmod(0o755)
    assert folder.run(*command, env=env).output == ""
