"""The files in which coding agents keep a repository's hooks, and our entries in them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, NamedTuple

from golden_hooks.setup.installed.documents import listed, mapping, readable_document

if TYPE_CHECKING:
    from golden_hooks.git.repository import Repository


class HostSettings(NamedTuple):
    file: str
    events: dict[str, str | None]
    """The events that we answer, each with the pattern of the tools that it is limited to."""
    is_flat: bool = False
    """An entry is one command, not a list of them, and the file states a version."""
    advice: str | None = None


AGENT_SETTINGS = {
    "claude": HostSettings(
        ".claude/settings.json",
        {"PreToolUse": "Bash|PowerShell|Edit|MultiEdit|Write", "Stop": None},
    ),
    "codex": HostSettings(
        ".codex/hooks.json",
        {"PreToolUse": "Bash|apply_patch", "Stop": None},
        advice="Codex skips a new hook until each person trusts it in /hooks.",
    ),
    "gemini": HostSettings(
        ".gemini/settings.json",
        {"BeforeTool": "run_shell_command|replace|write_file", "AfterAgent": None},
    ),
    "cursor": HostSettings(
        ".cursor/hooks.json",
        {"beforeShellExecution": None, "preToolUse": "Write|Delete", "stop": None},
        is_flat=True,
    ),
    "copilot": HostSettings(
        ".github/hooks/golden-hooks.json",
        {
            "preToolUse": "bash|powershell|edit|create|apply_patch|str_replace_editor",
            "agentStop": None,
        },
        is_flat=True,
    ),
}


def hook_entry(host: str, event: str) -> dict[str, object]:
    """What `init` adds to an event's list. Hosts ask for trust anew if its command changes."""
    settings, call = AGENT_SETTINGS[host], f"golden-hooks hook agent --host {host}"
    # An older release exits with 2, and a missing one with 127. Either can block every tool call.
    hook = {"type": "command", "command": f"{call} 2>/dev/null; exit 0"}
    if host == "copilot":
        hook["powershell"] = f"try {{ {call} 2>$null }} catch {{}}; exit 0"
    matcher = {"matcher": tools} if (tools := settings.events[event]) else {}
    return {**matcher, **hook} if settings.is_flat else {**matcher, "hooks": [hook]}


def event_entries(document: dict[Any, Any], event: str) -> list[Any]:
    return listed(mapping(document.get("hooks")).get(event))


def calls_agent_hook(entry: object) -> bool:
    hooks = map(mapping, [entry, *listed(mapping(entry).get("hooks"))])
    commands = (str(hook.get(key)) for hook in hooks for key in ("command", "bash"))
    return any(re.search(r"golden.hooks\S* hook agent\b", command) for command in commands)


def hooked_events(repo: Repository, host: str) -> list[str]:
    """The events for which the host's settings call us."""
    file, events = AGENT_SETTINGS[host][:2]
    document = readable_document(repo.read_text(file), file)
    return [event for event in events if any(map(calls_agent_hook, event_entries(document, event)))]
