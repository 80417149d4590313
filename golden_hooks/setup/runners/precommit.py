"""pre-commit and prek: an entry in their config, from which they can install golden-hooks."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Sequence
from functools import partial
from typing import Any

from golden_hooks.git.repository import Repository
from golden_hooks.setup.edits.lines import ADDED, block_lines, with_block, without_blocks
from golden_hooks.setup.edits.yaml_nodes import (
    HOLDER,
    scalar,
    with_child,
    with_word,
    without_added_nodes,
)
from golden_hooks.setup.installed import precommit
from golden_hooks.setup.installed.documents import mapping, readable_document
from golden_hooks.setup.installed.installed import hook_commands
from golden_hooks.setup.installed.precommit import PRE_COMMIT_CONFIG, PreCommitConfig
from golden_hooks.setup.installed.stages import STAGES
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.runners.shell import shared_call
from golden_hooks.setup.source import SOURCE_OPTIONS, Origin

NAME = "pre-commit"
_HOOK_IDS = {stage: hook_id for hook_id, stage in STAGES.items()}


def find(repo: Repository) -> str | None:
    started = precommit.started_config(repo, hook_commands(repo, "pre-commit"))
    return (
        started
        if started and os.path.exists(repo.absolute(started))
        else precommit.config_file(repo)
    )


def is_active(repo: Repository, stage: str) -> bool:
    return precommit.started_config(repo, hook_commands(repo, stage)) is not None


def lists_us(repo: Repository, place: str, stage: str) -> bool:
    return PreCommitConfig(repo.read_text(place), place, strict=False).guard_at(stage) is not None


def pinned_revision(repo: Repository, place: str) -> str | None:
    """The `rev` of the entry, if the runner installs golden-hooks itself."""
    hook = PreCommitConfig(repo.read_text(place), place, strict=False).guard_at("pre-commit")
    return str(hook.repo["rev"]) if hook and "rev" in hook.repo else None


def add(plan: SetupPlan, place: str, stages: Sequence[str], source: Origin | None) -> None:
    hooks = [_hook(stage, source) for stage in stages]
    head = {"repo": source.url, "rev": source.rev} if source else {"repo": "local"}
    if place.endswith(".toml"):
        entry = "\n".join(_toml_entry(head, hooks))
        change = partial(_with_toml_entry, entry)
    else:
        entry = _yaml_entry(head, hooks)
        change = partial(with_child, keys=["repos"], child=entry)
    if not plan.add(place, change, f"added {' and '.join(hook['id'] for hook in hooks)}"):
        plan.advice.append(f"Add this to `repos` in {place}:\n{entry}")
    elif source is None:
        plan.advice.append(
            f"The entry in {place} calls an installed golden-hooks. For one that pre-commit "
            f"installs for everyone, run `uninstall` and then `init {SOURCE_OPTIONS}`."
        )
    elif "pre-commit" in stages:
        _skip_on_hosted_service(plan, place)


def activation(repo: Repository, stage: str) -> list[str] | None:
    programs = ("pre-commit", "prek") if find(repo) in (None, PRE_COMMIT_CONFIG) else ("prek",)
    program = next(filter(shutil.which, programs), None)
    return [program, "install", "--hook-type", stage] if program else None


def remove(plan: SetupPlan) -> None:
    repo = plan.repo
    for file in precommit.CONFIGS:
        change = without_blocks if file.endswith(".toml") else without_added_nodes
        plan.take_out(file, change, "took out golden-hooks")
    if not (place := find(repo)) or not any(edit.data is None for edit in plan.edits):
        return
    if plan.read(place) is None:
        # Without its config, the runner's hook would fail every commit.
        plan.advice.append(f"Once {place} is gone, other clones need: pre-commit uninstall")
        for stage in filter(partial(is_active, repo), STAGES.values()):
            program = "prek" if "prek" in "".join(hook_commands(repo, stage)) else NAME
            if shutil.which(program):
                plan.commands.append([program, "uninstall", "--hook-type", stage])


def _hook(stage: str, source: Origin | None) -> dict[str, Any]:
    """Without a source URL, the hook calls an installed copy."""
    hook_id = _HOOK_IDS[stage]
    if source:
        return {"id": hook_id}
    return {
        "id": hook_id,
        "name": hook_id,
        "entry": f"sh -c '{shared_call(stage, None, '')}'",
        "language": "system",
        "stages": [stage, "manual"] if stage == "pre-commit" else [stage],
        "always_run": True,
        "pass_filenames": False,
        "verbose": True,  # Or the line for those who lack the program would be hidden.
    }


def _yaml_entry(head: dict[str, str], hooks: Sequence[dict[str, Any]]) -> str:
    lines = [f"- repo: {scalar(head['repo'])}"]
    lines += [f"  rev: {json.dumps(head['rev'])}"] if "rev" in head else []
    lines.append(f"  hooks: {HOLDER}")
    for hook in hooks:
        lines.append(f"    - id: {hook['id']} {ADDED}")
        lines += [
            f"      {key}: {scalar(value) if isinstance(value, str) else json.dumps(value)}"
            for key, value in hook.items()
            if key != "id"
        ]
    return "\n".join(lines) + "\n"


def _toml_entry(head: dict[str, str], hooks: Sequence[dict[str, Any]]) -> list[str]:
    lines = []
    for name, table in [("repos", head), *(("repos.hooks", hook) for hook in hooks)]:
        lines += [f"[[{name}]]", *(f"{key} = {json.dumps(table[key])}" for key in table)]
    return lines


def _with_toml_entry(entry: str, text: str) -> str | None:
    result = with_block(text, [*block_lines(text), entry])
    return result if readable_document(result, ".toml") else None


def _skip_on_hosted_service(plan: SetupPlan, place: str) -> None:
    """pre-commit.ci has neither the network nor the project's dependencies to run baselines."""
    service = mapping(readable_document(plan.read(place) or "", place).get("ci"))
    if not service or "golden-hooks" in str(service.get("skip")):
        return
    change = partial(with_word, keys=["ci", "skip"], word="golden-hooks")
    if place.endswith(".toml") or not plan.add(place, change, "skipped it on pre-commit.ci"):
        plan.advice.append(f"For pre-commit.ci, add golden-hooks to `ci: skip` in {place}.")
