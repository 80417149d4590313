"""The events that each host sends, and the replies that it understands.

Events differ only in the names of their keys and tools, so one reader handles them all. No reply
ever says `allow`, which would skip the host's own permission prompt.
"""

from __future__ import annotations

import json
import os
import re

_BEFORE_TOOL = ("pretooluse", "beforetool", "beforeshellexecution")
_END_OF_TURN = ("stop", "afteragent", "agentstop")
_SHELLS = ("bash", "shell", "powershell", "run_shell_command")
_EDITORS = (
    *("write", "edit", "multiedit", "delete", "strreplace"),
    *("apply_patch", "replace", "write_file", "create", "str_replace_editor"),
)
Reply = dict[str, object]


class AgentEvent:
    """A tool call that is about to run, or the end of a turn."""

    def __init__(self, fields: dict[str, object], name: str) -> None:
        self.fields = fields
        self.name = name
        """The host's name for the event, in lower case."""
        roots = fields.get("workspace_roots")
        self.roots = [str(root) for root in roots] if isinstance(roots, list) else []
        self.folder = _text(fields, "cwd") or next(iter(self.roots), ".")
        self.session = _text(fields, "session_id", "sessionId", "conversation_id")
        self.command = ""
        """The shell command that would run."""
        self.files: list[str] = []
        """The files that an editing tool would write."""
        self.content = ""
        """The text that the tool would write."""
        self.replaced = ""
        """The text that the tool would replace, if it says so."""

    @property
    def ends_turn(self) -> bool:
        return self.name in _END_OF_TURN

    @property
    def was_continued(self) -> bool | None:
        """Whether a hook has already made this turn continue; None if the host does not say."""
        flag = self.fields.get("stop_hook_active", self.fields.get("loop_count"))
        return None if flag is None else bool(flag)

    @property
    def was_interrupted(self) -> bool:
        return self.fields.get("status") in ("aborted", "error")


class Claude:
    """Claude Code's replies. The other hosts override what they do differently."""

    def can_ask(self, event: AgentEvent) -> bool:
        return True

    def before_tool(self, decision: str, text: str) -> Reply:
        """`decision` is `ask` or `deny`."""
        fields = {"permissionDecision": decision, "permissionDecisionReason": text}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}

    def continue_turn(self, text: str) -> Reply:
        return {"decision": "block", "reason": text}


class Codex(Claude):
    def can_ask(self, event: AgentEvent) -> bool:
        return False  # Codex treats `ask` as a failed hook, and runs the call.


class Gemini(Claude):
    def before_tool(self, decision: str, text: str) -> Reply:
        # Its prompt shows only `systemMessage`.
        return {"decision": decision, "reason": text, "systemMessage": text}

    def continue_turn(self, text: str) -> Reply:
        return {"decision": "deny", "reason": text}


class Cursor(Claude):
    def can_ask(self, event: AgentEvent) -> bool:
        return event.name == "beforeshellexecution"  # It ignores `ask` in `preToolUse`.

    def before_tool(self, decision: str, text: str) -> Reply:
        return {"permission": decision, "user_message": text, "agent_message": text}

    def continue_turn(self, text: str) -> Reply:
        return {"followup_message": text}


class Copilot(Claude):
    def before_tool(self, decision: str, text: str) -> Reply:
        return {"permissionDecision": decision, "permissionDecisionReason": text}


HOSTS = {
    "claude": Claude(),
    "codex": Codex(),
    "gemini": Gemini(),
    "cursor": Cursor(),
    "copilot": Copilot(),
}


def read_event(fields: object) -> AgentEvent | None:
    """Read a pending tool call or the end of a turn; None for any other event."""
    if not isinstance(fields, dict):
        return None
    # Copilot does not name its events.
    implied = "pretooluse" if "toolName" in fields else "stop" if "stopReason" in fields else ""
    name = _text(fields, "hook_event_name").lower() or implied
    if name not in (*_BEFORE_TOOL, *_END_OF_TURN) or "toolResult" in fields:
        return None
    event = AgentEvent(fields, name)
    tool = _text(fields, "tool_name", "toolName").lower()
    given = _arguments(fields.get("tool_input", fields.get("toolArgs")))
    if name == "beforeshellexecution":
        event.command = _text(fields, "command")
    elif tool in _SHELLS:
        event.command = _text(given, "command")
        if folder := _text(given, "dir_path", "working_directory", "workdir"):
            event.folder = os.path.join(event.folder, folder)
    elif tool in _EDITORS and given.get("command") != "view":
        patch, file = _text(given, "command", "input", "patch"), _text(given, "file_path", "path")
        event.files = [file] if file else patched_files(patch)
        event.content = _text(given, "content", "file_text", "new_string", "new_str") or patch
        event.replaced = _text(given, "old_string", "old_str")
    return event


def patched_files(patch: str) -> list[str]:
    """The files that a patch in the format of `apply_patch` names."""
    heading = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*)"
    return [name.strip() for name in re.findall(heading, patch)]


def sender(named: str, event: AgentEvent) -> str:
    """The host that really sent the event: Cursor and Copilot also run Claude's hooks."""
    keys = event.fields.keys()
    if "cursor_version" in keys:
        return "cursor"
    stamped = "timestamp" in keys and keys.isdisjoint(("tool_use_id", "permission_mode"))
    return "copilot" if named == "claude" and stamped else named


def _arguments(given: object) -> dict[str, object]:
    """A tool's arguments as a mapping. Copilot sends a string that holds JSON or a patch."""
    if isinstance(given, str):
        given = json.loads(given) if given.lstrip().startswith("{") else {"command": given}
    return given if isinstance(given, dict) else {}


def _text(fields: dict[str, object], *keys: str) -> str:
    return next((value for key in keys if isinstance(value := fields.get(key), str) and value), "")
