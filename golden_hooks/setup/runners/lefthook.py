"""Lefthook: a job in its config, be that YAML, TOML or JSON."""

from __future__ import annotations

import json
import shutil
from collections.abc import Sequence
from functools import partial

from golden_hooks.git.repository import Repository
from golden_hooks.setup.edits import json_members, yaml_nodes
from golden_hooks.setup.edits.lines import ADDED, block_lines, with_block, without_blocks
from golden_hooks.setup.installed import lefthook
from golden_hooks.setup.installed.documents import is_readable, mapping, readable_document
from golden_hooks.setup.installed.installed import hook_commands
from golden_hooks.setup.installed.stages import STAGES
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.runners.shell import shared_call
from golden_hooks.setup.source import Origin

NAME = "lefthook"
# Lefthook runs `jobs` in order, and then `commands` by name: this one comes last.
_COMMAND = "zz-golden-hooks"
_ARGUMENTS = {"commit-msg": " {1}", "pre-push": " {1}"}


def find(repo: Repository) -> str | None:
    return lefthook.config_file(repo)


def is_active(repo: Repository, stage: str) -> bool:
    return lefthook.is_started_by(hook_commands(repo, stage), stage)


def lists_us(repo: Repository, place: str, stage: str) -> bool:
    return bool(lefthook.our_commands(lefthook.load(repo, place), stage))


def add(plan: SetupPlan, place: str, stages: Sequence[str], source: Origin | None) -> None:
    for stage in stages:
        # Lefthook skips a job for which no file is staged, in some versions or settings on a
        # commit that only deletes. A job that is given a file always runs.
        call = shared_call(stage, source, _ARGUMENTS.get(stage, ""))
        job = {"files": f"echo {place}", "run": f"true {{files}}; {call}"}
        if not plan.add(place, partial(_with_job, place, stage, job), "added golden-hooks"):
            plan.leave_to_user(
                place,
                f"Add this to the `commands` of {stage} in {place}, and let no `skip`, `only` or "
                f"`exclude_tags` turn it off:\n{_COMMAND}:\n{_yaml_settings(job)}",
            )


def activation(repo: Repository, stage: str) -> list[str] | None:
    local = shutil.which("lefthook", path=repo.absolute("node_modules/.bin"))
    program = local or shutil.which("lefthook")
    return [program, "install"] if program else None


def remove(plan: SetupPlan) -> None:
    if place := find(plan.repo):
        plan.take_out(place, partial(_without_jobs, place), "took out golden-hooks")


def _with_job(file: str, stage: str, job: dict[str, str], text: str) -> str | None:
    settings = readable_document(text, file)
    hook = mapping(settings.get(stage))
    keys = (stage, "commands", _COMMAND)
    result: str | None
    if file.endswith(".toml"):
        table = [f"[{'.'.join(keys)}]", *(f"{key} = {json.dumps(job[key])}" for key in job)]
        result = with_block(text, [*block_lines(text), *table])
    elif file.endswith((".json", ".jsonc")):
        result = json_members.with_member(text, keys, job) if is_readable(text, file) else None
    else:
        item = f"- name: golden-hooks {ADDED}\n{_yaml_settings(job)}"
        only_jobs = "jobs" in hook and "commands" not in hook
        result = yaml_nodes.with_child(text, (stage, "jobs"), item) if only_jobs else None
        result = result or yaml_nodes.with_child(
            text, keys[:2], f"{_COMMAND}: {ADDED}\n{_yaml_settings(job)}"
        )
    runs = result and lefthook.our_commands(readable_document(result, file), stage)
    return (
        result if runs and _without_jobs(file, result or "") == _without_jobs(file, text) else None
    )


def _without_jobs(file: str, text: str) -> str:
    if file.endswith(".toml"):
        return without_blocks(text)
    if not file.endswith((".json", ".jsonc")):
        return yaml_nodes.without_added_nodes(text)
    for stage in STAGES.values() if readable_document(text, file) else ():
        text = json_members.without_member(text, [stage, "commands", _COMMAND])
    return text


def _yaml_settings(job: dict[str, str]) -> str:
    return "".join(f"  {key}: {yaml_nodes.scalar(value)}\n" for key, value in job.items())
