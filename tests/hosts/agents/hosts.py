"""Events as each host documents them, and its answers read back."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from unittest.mock import patch

from golden_hooks.cli.main import main
from tests.support import Repo

HOSTS = ("claude", "codex", "gemini", "cursor", "copilot")
SNAPSHOT = "__snapshots__/cart.test.js.snap"
CONFIG = '[guard]\npresets = ["jest"]\n'


def snapshot(total):
    return f"// Jest Snapshot v1\n\nexports[`cart 1`] = `total {total}`;\n"


def guarded(path):
    repo = Repo.create(path)
    repo.commit(files={".golden/config.toml": CONFIG, SNAPSHOT: snapshot(2)})
    return repo


def common(host, folder):
    claude = {"session_id": "s1", "transcript_path": "t.jsonl", "cwd": str(folder)}
    return {
        "claude": claude | {"permission_mode": "default"},
        "codex": claude | {"permission_mode": "default", "model": "m", "turn_id": "t1"},
        "gemini": claude | {"timestamp": "2026-01-01T00:00:00Z"},
        "cursor": {
            "conversation_id": "s1",
            "cursor_version": "3",
            "workspace_roots": [str(folder)],
        },
        "copilot": {"sessionId": "s1", "timestamp": 1767225600000, "cwd": str(folder)},
    }[host]


def tool_event(host, folder, tool, arguments):
    if host == "copilot":
        return common(host, folder) | {"toolName": tool, "toolArgs": json.dumps(arguments)}
    name = {"gemini": "BeforeTool", "cursor": "preToolUse"}.get(host, "PreToolUse")
    call = {"hook_event_name": name, "tool_name": tool, "tool_input": arguments}
    return common(host, folder) | call | ({} if host == "gemini" else {"tool_use_id": "u1"})


def shell_event(host, folder, command):
    if host == "cursor":
        call = {"hook_event_name": "beforeShellExecution", "command": command, "cwd": ""}
        return common(host, folder) | call
    tool = {"gemini": "run_shell_command", "copilot": "bash"}.get(host, "Bash")
    return tool_event(host, folder, tool, {"command": command})


def write_event(host, folder, file, text):
    patch = f"*** Begin Patch\n*** Add File: {file}\n+{text}\n*** End Patch\n"
    tool, arguments = {
        "codex": ("apply_patch", {"command": patch}),
        "gemini": ("write_file", {"file_path": file, "content": text}),
        "copilot": ("create", {"path": file, "file_text": text}),
    }.get(host, ("Write", {"file_path": f"{folder}/{file}", "content": text}))
    return tool_event(host, folder, tool, arguments)


def stop_event(host, folder, again=False):
    own = {
        "gemini": {"hook_event_name": "AfterAgent", "prompt": "p", "prompt_response": "r"},
        "cursor": {"hook_event_name": "stop", "status": "completed"},
        "copilot": {"stopReason": "end_turn", "transcriptPath": "t.jsonl"},
    }.get(host, {"hook_event_name": "Stop"})
    flag = {"loop_count": int(again)} if host == "cursor" else {"stop_hook_active": again}
    return common(host, folder) | own | flag


def send(host, event):
    """The hook's answer, from this process; None if it says nothing."""
    stdin = io.TextIOWrapper(io.BytesIO(json.dumps(event).encode()))
    out, errors = io.StringIO(), io.StringIO()
    with patch.object(sys, "stdin", stdin), redirect_stdout(out), redirect_stderr(errors):
        assert main(["hook", "agent", "--host", host]) == 0
    assert errors.getvalue() == ""
    return json.loads(out.getvalue() or "null")


def decision(host, answer):
    """The decision on a tool call and its text. Any other key is a fault, as it is for Codex."""
    if host in ("claude", "codex"):
        (answer,) = (answer[key] for key in {"hookSpecificOutput", *answer})
        answer = dict(answer)
        assert answer.pop("hookEventName") == "PreToolUse"
    keys = {
        "gemini": ("decision", "reason", "systemMessage"),
        "cursor": ("permission", "user_message", "agent_message"),
    }.get(host, ("permissionDecision", "permissionDecisionReason"))
    assert set(answer) == set(keys)
    return answer[keys[0]], answer[keys[1]]


def reminder(host, answer):
    """The text with which the host prolongs the turn."""
    text = answer["followup_message" if host == "cursor" else "reason"]
    others = {"cursor": {"followup_message": text}, "gemini": {"decision": "deny", "reason": text}}
    assert answer == others.get(host, {"decision": "block", "reason": text})
    return text
