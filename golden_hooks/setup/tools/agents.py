"""Coding agents' settings files, and our hook entries in them.

The agent hook imports this module, so it must stay quick to import.
"""

from __future__ import annotations

import json
import re
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from golden_hooks.setup.edits import json_members
from golden_hooks.setup.edits.documents import is_readable, listed, mapping, readable_document

if TYPE_CHECKING:
    from golden_hooks.git.repository import Repository


class HostSettings(NamedTuple):
    file: str
    events: dict[str, str | None]
    """The events that we handle, each with a pattern for the tools that trigger it."""
    is_flat: bool = False
    """Each entry is one command rather than a list, and the file needs a `version`."""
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
    """The entry that `init` adds for an event. Changing its command makes hosts ask for trust."""
    settings, call = AGENT_SETTINGS[host], f"golden-hooks hook agent --host {host}"
    # Always exit with 0. An older release exits with 2 and a missing program with 127, and either
    # could block every tool call. On Windows a host may run the line in PowerShell, which has no
    # /dev/null. Only Copilot takes a line for each shell.
    hook = {"type": "command", "command": f"{call}; exit 0"}
    if host == "copilot":
        hook["command"] = f"{call} 2>/dev/null; exit 0"
        hook["powershell"] = f"try {{ {call} 2>$null }} catch {{}}; exit 0"
    matcher = {"matcher": tools} if (tools := settings.events[event]) else {}
    return {**matcher, **hook} if settings.is_flat else {**matcher, "hooks": [hook]}


def _with_current_line(host: str, text: str) -> str:
    """Replace the line that `init` once wrote for every host, which fails in PowerShell."""
    earlier = f'"golden-hooks hook agent --host {host} 2>/dev/null; exit 0"'
    return text if host == "copilot" else text.replace(earlier, earlier.replace(" 2>/dev/null", ""))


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


def is_disabled(document: dict[Any, Any]) -> bool:
    switch = mapping(document.get("hooksConfig")).get("enabled")
    return document.get("disableAllHooks") is True or switch is False


def with_hooks(host: str, old: str | None) -> str | None:
    """The settings with our hooks added; None if they are not JSON or have an unexpected shape."""
    settings = AGENT_SETTINGS[host]
    if not is_readable(old or "", settings.file):
        return None
    document = readable_document(old or "", settings.file)
    entries = {event: hook_entry(host, event) for event in settings.events}
    version = {"version": 1} if settings.is_flat else {}
    if not (old or "").strip():
        new = {"hooks": {event: [entry] for event, entry in entries.items()}, **version}
        # The leading blank line tells `uninstall` that an empty file existed.
        return ("" if old is None else f"{old}\n") + json.dumps(new, indent=2) + "\n"
    text = old and _with_current_line(host, old)
    for event, entry in entries.items():
        theirs = event_entries(document, event)
        if text and not any(map(calls_agent_hook, theirs)):
            text = json_members.with_member(text, ["hooks", event, len(theirs)], entry)
    if text and version and document.keys().isdisjoint(("hooks", "version")):
        return json_members.with_member(text, ["version"], 1)
    return text


def without_hooks(host: str, text: str) -> str | None:
    """The settings without our hooks; None if `init` created the file and nothing else is in it."""
    settings, text = AGENT_SETTINGS[host], _with_current_line(host, text)
    if not (before := readable_document(text, settings.file)):
        return text
    is_new = not json_members.was_empty(text, [])
    for event in reversed(settings.events):
        ours = hook_entry(host, event)
        if ours in (entries := event_entries(before, event)):
            text = json_members.without_member(text, ["hooks", event, entries.index(ours)])
    left = readable_document(text, settings.file)
    # `init` adds `version` right after `hooks`, so one in that position is ours.
    if "hooks" not in left and ("hooks", "version") in pairwise(before):
        text = json_members.without_member(text, ["version"])
    if json_members.members(text, []) or not is_new:
        return text
    blank = text[: text.rindex("{")]
    return blank[:-1] if blank else None
