"""Hooks in the repository's own settings for coding agents."""

from __future__ import annotations

import json
import shutil
from functools import partial
from itertools import pairwise
from typing import Any

from golden_hooks.config import Config
from golden_hooks.findings import Finding, Report, combined
from golden_hooks.git.repository import Repository
from golden_hooks.setup.edits import json_members
from golden_hooks.setup.installed.agent_settings import (
    AGENT_SETTINGS,
    calls_agent_hook,
    event_entries,
    hook_entry,
    hooked_events,
)
from golden_hooks.setup.installed.documents import is_readable, mapping, readable_document
from golden_hooks.setup.outcome import run_init
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.request import InitRequest

_NOT_ON_PATH = "golden-hooks is not on PATH, so the agents' hooks do nothing"


def install(plan: SetupPlan, request: InitRequest, config: Config) -> None:
    for host in request.agents:
        settings = AGENT_SETTINGS[host]
        file, old = settings.file, plan.read(settings.file)
        if (text := _with_hooks(host, old)) is None:
            wanted = _with_hooks(host, None)
            plan.leave_to_user(
                file, f"{file} cannot be edited safely. Merge this into it:\n{wanted}"
            )
            continue
        if text == old:
            plan.kept.append(file)
        else:
            plan.write(file, text, f"makes {host} ask before it approves")
            plan.advice += filter(None, [settings.advice])
        if settings.is_flat and "version" not in readable_document(text, file):
            plan.advice.append(f'Add "version": 1 to {file}, or {host} will not load it.')
    if request.agents and not shutil.which("golden-hooks"):
        plan.advice.append(f"{_NOT_ON_PATH}. Install it with pipx or uv tool.")


def examine(repo: Repository, config: Config) -> Report:
    is_own = SetupPlan(repo).may_write
    return combined(_examined(repo, host) for host, it in AGENT_SETTINGS.items() if is_own(it.file))


def remove(plan: SetupPlan) -> None:
    for host, settings in AGENT_SETTINGS.items():
        file = settings.file
        if not plan.may_write(file) or b"hook agent" not in plan.repo.read_bytes(file):
            continue
        old = plan.read(file) or ""
        if (text := _without_hooks(host, old)) is None:
            plan.delete(file, "took out golden-hooks")
            continue
        if text != old:
            plan.write(file, text, "took out golden-hooks")
        if "hook agent" in text:
            plan.advice.append(f"{file} has a call that init did not add. Edit it yourself.")


def _examined(repo: Repository, host: str) -> Report:
    file, events = AGENT_SETTINGS[host][:2]
    if "hook agent" not in (text := repo.read_text(file)):
        return Report()
    fault = partial(Finding.of, "agent-hook-off", file)
    document, hooked = readable_document(text, file), hooked_events(repo, host)
    if not document:
        return Report((fault("it is not valid JSON", hint="Correct it."),))
    if missing := [event for event in events if event not in hooked]:
        hint = f"{run_init()} --agents {host}"
        return Report((fault(f"it has no hook for {', '.join(missing)}", hint=hint),))
    if _is_disabled(document):
        return Report((fault("it turns all hooks off", hint="Take that setting out."),))
    if not shutil.which("golden-hooks"):
        return Report((fault(_NOT_ON_PATH, hint="Install it with pipx or uv tool."),))
    return Report(notes=(f"{host} has its hooks in {file}",))


def _is_disabled(document: dict[Any, Any]) -> bool:
    switch = mapping(document.get("hooksConfig")).get("enabled")
    return document.get("disableAllHooks") is True or switch is False


def _with_hooks(host: str, old: str | None) -> str | None:
    """None if the file is not JSON, or has something else where the hooks belong."""
    settings = AGENT_SETTINGS[host]
    if not is_readable(old or "", settings.file):
        return None
    document = readable_document(old or "", settings.file)
    entries = {event: hook_entry(host, event) for event in settings.events}
    version = {"version": 1} if settings.is_flat else {}
    if not (old or "").strip():
        new = {"hooks": {event: [entry] for event, entry in entries.items()}, **version}
        # The blank line tells `uninstall` that there was a file.
        return ("" if old is None else f"{old}\n") + json.dumps(new, indent=2) + "\n"
    text = old
    for event, entry in entries.items():
        theirs = event_entries(document, event)
        if text and not any(map(calls_agent_hook, theirs)):
            text = json_members.with_member(text, ["hooks", event, len(theirs)], entry)
    if text and version and document.keys().isdisjoint(("hooks", "version")):
        return json_members.with_member(text, ["version"], 1)
    return text


def _without_hooks(host: str, text: str) -> str | None:
    """None if `init` made the file, and nothing else is left in it."""
    settings = AGENT_SETTINGS[host]
    if not (before := readable_document(text, settings.file)):
        return text
    is_new = not json_members.was_empty(text, [])
    for event in reversed(settings.events):
        ours = hook_entry(host, event)
        if ours in (entries := event_entries(before, event)):
            text = json_members.without_member(text, ["hooks", event, entries.index(ours)])
    left = readable_document(text, settings.file)
    # Where `init` adds the version, it stands after the hooks.
    if "hooks" not in left and ("hooks", "version") in pairwise(before):
        text = json_members.without_member(text, ["version"])
    if json_members.members(text, []) or not is_new:
        return text
    blank = text[: text.rindex("{")]
    return blank[:-1] if blank else None
