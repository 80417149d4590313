"""Decide how to answer an event, for any host.

Before a tool call that would approve or bypass, the user is asked. At the end of a turn, the agent
is reminded of rewrites that have no marker, once for each.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import shutil
from collections.abc import Sequence

from golden_hooks.common import layout
from golden_hooks.common.errors import GoldenHooksError, NoRepositoryError
from golden_hooks.findings import Finding
from golden_hooks.git.change import staged_change
from golden_hooks.git.repository import Repository
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.verify import guards_anything
from golden_hooks.hosts.agents import messages
from golden_hooks.hosts.agents.attempts import AgentAttempt
from golden_hooks.hosts.agents.protocol import HOSTS, AgentEvent, Reply, sender
from golden_hooks.hosts.agents.rewrites import Unmarked, selected, unmarked
from golden_hooks.setup.tools.agents import hooked_events

_REMINDERS = "golden-hooks-reminders"


def answer(named_host: str, event: AgentEvent, attempts: list[AgentAttempt]) -> Reply | None:
    name = sender(named_host, event)
    host = HOSTS[name]
    if name != named_host and _has_own_hook(name, event):
        return None
    if event.ends_turn:
        text = _reminder(name, event)
        return host.continue_turn(text) if text else None
    objections = [text for attempt in attempts if (text := _objection(attempt, event))]
    if not objections:
        return None
    can_ask = host.can_ask(event)
    text = messages.before_tool(objections, event, can_ask=can_ask)
    return host.before_tool("ask" if can_ask else "deny", text)


def _has_own_hook(host: str, event: AgentEvent) -> bool:
    """Whether the host's own settings also call us. It is then answered in that call instead."""
    with contextlib.suppress(GoldenHooksError), Repository.discover(event.folder) as repo:
        return bool(hooked_events(repo, host))
    return False


def _reminder(host: str, event: AgentEvent) -> str | None:
    unreported: list[Unmarked] = []
    for folder in () if event.was_interrupted else event.roots or [event.folder]:
        with contextlib.suppress(NoRepositoryError), Repository.discover(folder) as repo:
            groups = unmarked(repo)
            found = [finding for group in groups for finding in group.findings]
            if not found:
                _forget_reminders(repo)
            elif not event.was_continued and _record_reminder(repo, host, event, found):
                unreported += groups
    return messages.end_of_turn(unreported) if unreported else None


def _objection(attempt: AgentAttempt, event: AgentEvent) -> str | None:
    # If the folder does not exist yet, or its name has a variable, use the agent's working folder.
    folder = attempt.folder if os.path.isdir(attempt.folder) else event.folder
    with (
        contextlib.suppress(NoRepositoryError),
        Repository.discover(folder) as repo,
        contextlib.chdir(folder),
    ):
        try:
            if not _matters(repo, attempt):
                return None
            found = [] if attempt.kind == "replace" else selected(repo, attempt.selection)
        except GoldenHooksError:
            found = []  # Still ask the user, without the list of rewrites.
        return messages.objection(attempt, found)
    return None


def _matters(repo: Repository, attempt: AgentAttempt) -> bool:
    """Whether the attempt has any effect here: trailers may be off, or nothing may be guarded."""
    if attempt.kind == "trailer":
        return Guard(staged_change(repo)).trailers
    if attempt.kind == "bypass":
        return os.path.isdir(repo.absolute(layout.GOLDEN)) or guards_anything(staged_change(repo))
    return True


def _record_reminder(
    repo: Repository, host: str, event: AgentEvent, rewrites: Sequence[Finding]
) -> bool:
    """Record these rewrites as reported to the session. True if any of them is new to it."""
    host_ends_loops = event.was_continued is not None
    folder = repo.git_path(_REMINDERS)
    file = os.path.join(folder, _digest(host, event.session))
    # If the host does not limit repeated reminders, ignore the new value, so that an agent which
    # keeps changing it is not reminded for ever.
    keys = {
        _digest(
            finding.path, finding.entry, host_ends_loops and finding.delta and finding.delta.new
        )
        for finding in rewrites
    }
    try:
        os.makedirs(folder, exist_ok=True)
        with open(file, "a+", encoding="ascii", errors="replace") as stream:
            stream.seek(0)
            news = keys.difference(stream.read().split())
            stream.writelines(f"{key}\n" for key in news)
    except OSError:
        return host_ends_loops
    return bool(news)


def _forget_reminders(repo: Repository) -> None:
    shutil.rmtree(repo.git_path(_REMINDERS), ignore_errors=True)


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
