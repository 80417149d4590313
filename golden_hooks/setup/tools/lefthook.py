"""Lefthook: our job in its YAML, TOML or JSON config, and exclusions for its formatters."""

from __future__ import annotations

import glob
import json
import os
import shutil
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from typing import Any, NamedTuple

from golden_hooks.git.repository import Repository
from golden_hooks.setup.edits import json_members, yaml_nodes
from golden_hooks.setup.edits.documents import is_readable, listed, mapping, readable_document
from golden_hooks.setup.edits.lines import ADDED, block_lines, with_block, without_blocks
from golden_hooks.setup.edits.yaml_nodes import with_child
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.source import Origin
from golden_hooks.setup.tools import scripts
from golden_hooks.setup.tools.formatters import (
    FormatterConflict,
    FormatterTargets,
    alternatives,
    formatter_in,
)
from golden_hooks.setup.tools.linked import is_generated, planned_text, source_of
from golden_hooks.setup.tools.lookup import finds_program
from golden_hooks.setup.tools.scripts import STAGES, hook_commands, shared_call

_NAMES = ("lefthook", ".lefthook", ".config/lefthook")
_SUFFIXES = (".yml", ".yaml", ".json", ".jsonc", ".toml")
_FILTERS = ("glob", "root", "file_types")
# Skipping merges and rebases is harmless, as git runs no hook for most of those commits anyway.
_HARMLESS_SKIPS = (False, "merge", "merge-commit", "rebase")
NAME = "lefthook"
# Lefthook runs `jobs` first, and then `commands` sorted by name. This name runs last.
_COMMAND = "zz-golden-hooks"
_ARGUMENTS = {"commit-msg": " {1}", "pre-push": " {1}"}


class LefthookJob(NamedTuple):
    keys: tuple[str | int, ...]
    """The job's path in the config."""
    scopes: tuple[dict[Any, Any], ...]
    """The settings of its stage, then of each enclosing group, then its own."""

    @property
    def name(self) -> str:
        return str(self.scopes[-1].get("name", self.keys[-1]))

    @property
    def command(self) -> str:
        return f"{self.scopes[-1].get('run', '')} {self.scopes[-1].get('args', '')}"

    def setting(self, key: str) -> list[Any]:
        """The job's own and inherited values for a key."""
        return [value for scope in self.scopes for value in listed(scope.get(key))]


def find(repo: Repository, variant: str = "") -> str | None:
    """The config that lefthook reads: the team's, or the `-local` variant."""
    files = (name + variant + suffix for suffix in _SUFFIXES for name in _NAMES)
    return next((file for file in files if os.path.exists(repo.absolute(file))), None)


def is_started_by(commands: Sequence[str], stage: str) -> bool:
    return any(
        scripts.starts(text, rf"lefthook\S* run( [\"']?({stage}\b|\$)|$)") for text in commands
    )


def runs_us(repo: Repository, stage: str, commands: Sequence[str]) -> bool:
    """Whether `commands`, which git runs at this stage, reach golden-hooks through lefthook."""
    if os.environ.get("LEFTHOOK") in ("0", "false") or not is_started_by(commands, stage):
        return False
    settings = _merged(load(repo, find(repo)), load(repo, find(repo, "-local")))
    return any(finds_program(repo, command) for command in our_commands(settings, stage))


def our_commands(settings: dict[Any, Any], stage: str) -> list[str]:
    """The commands of the jobs that run golden-hooks at this stage, whatever files change."""
    return [
        job.command
        for job in jobs(settings, stage)
        if scripts.stops_on_refusal(job.command, stage) and _always_runs(job)
    ]


def jobs(settings: dict[Any, Any], stage: str) -> Iterator[LefthookJob]:
    hook = mapping(settings.get(stage))
    yield from _listed_jobs(hook, (stage,), (hook,))
    for name, command in mapping(hook.get("commands")).items():
        yield LefthookJob((stage, "commands", name), (hook, mapping(command)))


def load(repo: Repository, file: str | None, seen: tuple[str, ...] = ()) -> dict[Any, Any]:
    """A config, merged with those that it extends."""
    if file is None or file in seen:
        return {}
    settings = readable_document(repo.read_text(repo.absolute(file)), file)
    for pattern in listed(settings.get("extends")):
        for other in sorted(glob.glob(str(pattern), root_dir=repo.top)):
            settings = _merged(settings, load(repo, other, (*seen, file)))
    return settings


def is_active(repo: Repository, stage: str) -> bool:
    return is_started_by(hook_commands(repo, stage), stage)


def lists_us(repo: Repository, place: str, stage: str) -> bool:
    return bool(our_commands(load(repo, place), stage))


def add(plan: SetupPlan, place: str, stages: Sequence[str], source: Origin | None) -> None:
    for stage in stages:
        # Lefthook skips a job that has no files, which can happen on a commit that only deletes. So
        # ours is always given one file.
        call = shared_call(stage, source, _ARGUMENTS.get(stage, ""))
        job = {"files": f"echo {place}", "run": f"true {{files}}; {call}"}
        if is_generated(plan.repo, place):
            command = f"{_COMMAND}:\n{_yaml_settings(job)}"
            plan.advice.append(f"Add this {stage} command to {source_of(place)}:\n{command}")
        elif not plan.add(place, partial(_with_job, place, stage, job), "added golden-hooks"):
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


def add_exclusions(plan: SetupPlan, targets: FormatterTargets) -> None:
    file = find(plan.repo)
    if file is None or not file.endswith((".yml", ".yaml")) or is_generated(plan.repo, file):
        return
    for job, _ in list(_rewriters(plan, file, targets)):
        new = [glob for glob in _globs(targets) if glob not in job.setting("exclude")]
        items = "".join(f"- {json.dumps(glob)} {ADDED}\n" for glob in new)
        # A command without a files placeholder finds its own files, so `exclude` has no effect.
        if "_files}" in job.command or "{files}" in job.command:
            change = partial(with_child, keys=(*job.keys, "exclude"), child=items)
            plan.add(file, change, "kept formatters off guarded files")


def conflicts(plan: SetupPlan, targets: FormatterTargets) -> Iterator[FormatterConflict]:
    if file := find(plan.repo):
        hint = f"Exclude these, in the job or the tool's settings:\n{json.dumps(_globs(targets))}"
        yield from (
            FormatterConflict(file, job.name, path, hint)
            for job, path in _rewriters(plan, file, targets)
        )


def _listed_jobs(
    owner: dict[Any, Any], keys: tuple[str | int, ...], scopes: tuple[dict[Any, Any], ...]
) -> Iterator[LefthookJob]:
    for number, job in enumerate(map(mapping, listed(owner.get("jobs")))):
        place, group = (*keys, "jobs", number), mapping(job.get("group"))
        if not group:
            yield LefthookJob(place, (*scopes, job))
        elif not any(group is scope for scope in scopes):  # An alias can make a cycle.
            yield from _listed_jobs(group, (*place, "group"), (*scopes, job, group))


def _always_runs(job: LefthookJob) -> bool:
    excluded = [*job.setting("exclude_tags"), *os.environ.get("LEFTHOOK_EXCLUDE", "").split(",")]
    # Lefthook skips a job that has no files. Ours uses `echo` to name one that always exists.
    sources = job.setting("files")
    fixed_file = bool(sources) and str(sources[-1]).startswith("echo ")
    return not (
        any(job.setting(key) for key in (*_FILTERS, "only"))
        or any(skip not in _HARMLESS_SKIPS for skip in job.setting("skip"))
        or any(label in excluded for label in (job.name, *job.setting("tags")))
        or (not fixed_file and (sources or job.setting("exclude")))
        or "{staged_files}" in job.command
    )


def _merged(base: dict[Any, Any], override: dict[Any, Any]) -> dict[Any, Any]:
    """Merge as lefthook does: mappings by key, and jobs by name."""
    result = dict(base)
    for key, value in override.items():
        if isinstance(value, dict):
            value = _merged(mapping(base.get(key)), value)
        elif key == "jobs":
            named: dict[str, dict[Any, Any]] = {}
            for number, job in enumerate(map(mapping, [*listed(base.get(key)), *listed(value)])):
                name = str(job.get("name", number))
                named[name] = _merged(named.get(name, {}), job)
            value = list(named.values())
        result[key] = value
    return result


def _with_job(file: str, stage: str, job: dict[str, str], text: str) -> str | None:
    """Add our job to the config. None unless the job would run, and could be removed again."""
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
    runs = result and our_commands(readable_document(result, file), stage)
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


def _rewriters(
    plan: SetupPlan, file: str, targets: FormatterTargets
) -> Iterator[tuple[LefthookJob, str]]:
    """Each formatter job that would rewrite a guarded file, with one such file."""
    for job in jobs(readable_document(planned_text(plan, file), file), "pre-commit"):
        formatter = formatter_in(job.command)
        root = str([*job.setting("root"), ""][0]).removeprefix("./")
        globs, excluded = job.setting("glob") or ["*"], job.setting("exclude")
        for path in formatter.handled(plan.repo, targets.files.paths) if formatter else ():
            if path.startswith(root) and _matches(globs, path) and not _matches(excluded, path):
                yield job, path
                break


def _matches(globs: Sequence[object], path: str) -> bool:
    """In lefthook's default matcher, `*` crosses slashes."""
    return any(fnmatchcase(path, one) for glob in globs for one in alternatives(str(glob)))


def _globs(targets: FormatterTargets) -> list[str]:
    """The guarded files as lefthook globs that work with both values of its `glob_matcher`."""
    result = []
    for line in targets.globs:
        anywhere = "/" not in line.rstrip("/") or line.startswith("**/")
        body = line.removeprefix("**/").lstrip("/")
        ends = [f"{body}**"] if body.endswith("/") else [body]
        ends += [] if "*" in body or body.endswith("/") else [f"{body}/**"]
        starts = ("", "**/") if anywhere else ("",)
        result += [start + end for end in ends for start in starts]
    return list(dict.fromkeys(result))
