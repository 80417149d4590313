"""The hooks for coding agents, in the repository's settings for each agent."""

from __future__ import annotations

import shutil
from functools import partial

from golden_hooks.config import Config
from golden_hooks.findings import Finding, Report, combined
from golden_hooks.git.repository import Repository
from golden_hooks.setup.edits.documents import readable_document
from golden_hooks.setup.plan import InitRequest, SetupPlan, run_init
from golden_hooks.setup.tools.agents import (
    AGENT_SETTINGS,
    hooked_events,
    is_disabled,
    with_hooks,
    without_hooks,
)

_NOT_ON_PATH = "golden-hooks is not on PATH, so the agents' hooks do nothing"


def install(plan: SetupPlan, request: InitRequest, config: Config) -> None:
    for host in request.agents:
        settings = AGENT_SETTINGS[host]
        file, old = settings.file, plan.read(settings.file)
        if (text := with_hooks(host, old)) is None:
            wanted = with_hooks(host, None)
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
    return combined(
        _examined(repo, host) for host, settings in AGENT_SETTINGS.items() if is_own(settings.file)
    )


def remove(plan: SetupPlan) -> None:
    for host, settings in AGENT_SETTINGS.items():
        file = settings.file
        if not plan.may_write(file) or b"hook agent" not in plan.repo.read_bytes(file):
            continue
        old = plan.read(file) or ""
        if (text := without_hooks(host, old)) is None:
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
    if is_disabled(document):
        return Report((fault("it turns all hooks off", hint="Take that setting out."),))
    if not shutil.which("golden-hooks"):
        return Report((fault(_NOT_ON_PATH, hint="Install it with pipx or uv tool."),))
    return Report(notes=(f"{host} has its hooks in {file}",))
