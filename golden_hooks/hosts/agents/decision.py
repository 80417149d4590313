"""Decide on an event, whatever its host."""

from __future__ import annotations

import contextlib
import os

from golden_hooks.common import layout
from golden_hooks.common.errors import GoldenHooksError, NoRepositoryError
from golden_hooks.findings import Finding
from golden_hooks.git.change import staged_change
from golden_hooks.git.repository import Repository
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.verify import guards_anything
from golden_hooks.hosts.agents import messages, reminders
from golden_hooks.hosts.agents.attempts import AgentAttempt
from golden_hooks.hosts.agents.events import AgentEvent
from golden_hooks.hosts.agents.hosts import HOSTS, Reply, sender
from golden_hooks.hosts.agents.unmarked import unmarked_rewrites
from golden_hooks.setup.installed.agent_settings import hooked_events


def answer(named_host: str, event: AgentEvent, attempts: list[AgentAttempt]) -> Reply | None:
    name = sender(named_host, event)
    host = HOSTS[name]
    if name != named_host and _has_own_hook(name, event):
        return None
    if event.ends_turn:
        text = _reminder(name, event)
        return host.go_on(text) if text else None
    objections = [text for it in attempts if (text := _objection(it, event))]
    if not objections:
        return None
    can_ask = host.can_ask(event)
    text = messages.before_tool(objections, event, can_ask=can_ask)
    return host.before_tool("ask" if can_ask else "deny", text)


def _has_own_hook(host: str, event: AgentEvent) -> bool:
    """Whether the host also calls us from its own settings, and so gets its answer there."""
    with contextlib.suppress(GoldenHooksError), Repository.discover(event.folder) as repo:
        return bool(hooked_events(repo, host))
    return False


def _reminder(host: str, event: AgentEvent) -> str | None:
    untold: list[Finding] = []
    for folder in () if event.was_interrupted else event.roots or [event.folder]:
        with contextlib.suppress(NoRepositoryError), Repository.discover(folder) as repo:
            found = unmarked_rewrites(repo)
            if not found:
                reminders.forget(repo)
            elif not event.was_continued and reminders.is_first(repo, host, event, found):
                untold += found
    return messages.end_of_turn(untold) if untold else None


def _objection(attempt: AgentAttempt, event: AgentEvent) -> str | None:
    # A folder that does not exist yet, or is named by a variable, is taken to be the agent's own.
    folder = attempt.folder if os.path.isdir(attempt.folder) else event.folder
    with (
        contextlib.suppress(NoRepositoryError),
        Repository.discover(folder) as repo,
        contextlib.chdir(folder),
    ):
        try:
            if not _matters(repo, attempt):
                return None
            shows_rewrites = attempt.kind != "replace"
            found = unmarked_rewrites(repo, attempt.names, attempt.base) if shows_rewrites else []
        except GoldenHooksError:
            found = []  # The person is asked all the same.
        return messages.objection(attempt, found)
    return None


def _matters(repo: Repository, attempt: AgentAttempt) -> bool:
    if attempt.kind == "trailer":
        return Guard(staged_change(repo)).trailers
    if attempt.kind == "bypass":
        return os.path.isdir(repo.absolute(layout.GOLDEN)) or guards_anything(staged_change(repo))
    return True
