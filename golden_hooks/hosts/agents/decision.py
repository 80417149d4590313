"""Decide on an event."""

from __future__ import annotations

import contextlib
import hashlib
import os
import shutil
from collections.abc import Sequence

from golden_hooks.common import layout
from golden_hooks.common.errors import GoldenHooksError, NoRepositoryError, UsageError
from golden_hooks.config import snapshot_config
from golden_hooks.findings import Finding
from golden_hooks.git.branches.base import find_base
from golden_hooks.git.change import Change, range_change, staged_change, work_tree_change
from golden_hooks.git.repository import Repository
from golden_hooks.guard.approve.pending import rewrites
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.verify import guards_anything
from golden_hooks.hosts.agents import messages
from golden_hooks.hosts.agents.attempts import AgentAttempt
from golden_hooks.hosts.agents.protocol import HOSTS, AgentEvent, Reply, sender
from golden_hooks.report.digest.folding import folded
from golden_hooks.rules import APPROVABLE
from golden_hooks.setup.tools.agents import hooked_events

_ByName = dict[tuple[str, str | None], Finding]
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
    """Whether the host also calls us from its own settings, and so gets its answer there."""
    with contextlib.suppress(GoldenHooksError), Repository.discover(event.folder) as repo:
        return bool(hooked_events(repo, host))
    return False


def _reminder(host: str, event: AgentEvent) -> str | None:
    unreported: list[Finding] = []
    for folder in () if event.was_interrupted else event.roots or [event.folder]:
        with contextlib.suppress(NoRepositoryError), Repository.discover(folder) as repo:
            found = _unmarked_rewrites(repo)
            if not found:
                _forget_reminders(repo)
            elif not event.was_continued and _record_reminder(repo, host, event, found):
                unreported += found
    return messages.end_of_turn(unreported) if unreported else None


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
            found = _unmarked_rewrites(repo, attempt.names, attempt.base) if shows_rewrites else []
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


def _unmarked_rewrites(
    repo: Repository, names: Sequence[str] = (), base: str | None = None
) -> list[Finding]:
    """Those of the commits since `base`; without one, of the work tree and the branch's commits."""
    if base:
        return list(_refused(range_change(repo, base), names).values())
    change = work_tree_change(repo)
    found = _refused(change, names)
    with contextlib.suppress(GoldenHooksError):
        found = _committed(change, names) | found
    return list(found.values())


def _committed(change: Change, names: Sequence[str]) -> _ByName:
    """What was committed where no hook ran, unless the work tree restores or approves it."""
    repo = change.repo
    start = find_base(repo, snapshot_config(change.before))
    if start is None or not (refused := _refused(range_change(repo, start.fork), names)):
        return {}
    remaining = _refused(change.against(start.fork), names)
    return {name: finding for name, finding in remaining.items() if name in refused}


def _refused(change: Change, names: Sequence[str]) -> _ByName:
    try:
        findings = rewrites(change, names, ()).findings
    except UsageError:
        if not names:
            raise
        findings = rewrites(change, (), ()).findings  # A name may be the shell's to expand.
    errors = [
        finding
        for finding in findings
        if finding.rule in APPROVABLE and finding.severity == "error"
    ]
    return {(finding.path, finding.entry): finding for finding in folded(errors)}


def _record_reminder(
    repo: Repository, host: str, event: AgentEvent, rewrites: Sequence[Finding]
) -> bool:
    """Whether any of the rewrites is news to this session. From now on none is."""
    host_ends_loops = event.was_continued is not None
    folder = os.path.join(repo.git_dir, _REMINDERS)
    file = os.path.join(folder, _digest(host, event.session))
    # Where only we can end a loop, another value under the same name is no news.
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
    shutil.rmtree(os.path.join(repo.git_dir, _REMINDERS), ignore_errors=True)


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
