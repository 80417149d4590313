"""Lefthook, which installs a shim and keeps the commands in its own config."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from golden_hooks.git.repository import Repository
from golden_hooks.setup.installed import scripts
from golden_hooks.setup.installed.documents import listed, mapping, readable_document

_NAMES = ("lefthook", ".lefthook", ".config/lefthook")
_SUFFIXES = (".yml", ".yaml", ".json", ".jsonc", ".toml")
_FILTERS = ("glob", "root", "file_types")
# Git itself skips hooks for most such commits.
_HARMLESS_SKIPS = (False, "merge", "merge-commit", "rebase")


class LefthookJob(NamedTuple):
    keys: tuple[str | int, ...]
    """The way to it from the top of the config."""
    scopes: tuple[dict[Any, Any], ...]
    """The settings of its stage, of the groups around it, and last its own."""

    @property
    def name(self) -> str:
        return str(self.scopes[-1].get("name", self.keys[-1]))

    @property
    def command(self) -> str:
        return f"{self.scopes[-1].get('run', '')} {self.scopes[-1].get('args', '')}"

    def setting(self, key: str) -> list[Any]:
        """The values that it has or inherits."""
        return [value for scope in self.scopes for value in listed(scope.get(key))]


def config_file(repo: Repository, variant: str = "") -> str | None:
    """The config that lefthook reads: the team's, or the `-local` variant."""
    files = (name + variant + suffix for suffix in _SUFFIXES for name in _NAMES)
    return next((file for file in files if os.path.exists(repo.absolute(file))), None)


def is_started_by(commands: Sequence[str], stage: str) -> bool:
    return any(
        scripts.starts(text, rf"lefthook\S* run( [\"']?({stage}\b|\$)|$)") for text in commands
    )


def runs_us(repo: Repository, stage: str, commands: Sequence[str]) -> bool:
    """`commands` is what git runs at the stage."""
    if os.environ.get("LEFTHOOK") in ("0", "false") or not is_started_by(commands, stage):
        return False
    settings = _merged(load(repo, config_file(repo)), load(repo, config_file(repo, "-local")))
    return any(map(scripts.finds_program, our_commands(settings, stage)))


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
    # A job is skipped when no file is left for it. Ours names one that is always there.
    sources = job.setting("files")
    fixed_file = bool(sources) and str(sources[-1]).startswith("echo ")
    return not (
        any(job.setting(key) for key in (*_FILTERS, "only"))
        or any(skip not in _HARMLESS_SKIPS for skip in job.setting("skip"))
        or any(label in excluded for label in (job.name, *job.setting("tags")))
        or (not fixed_file and (sources or job.setting("exclude")))
        or "{staged_files}" in job.command
    )


def load(repo: Repository, file: str | None, seen: tuple[str, ...] = ()) -> dict[Any, Any]:
    """A config, merged with those that it extends."""
    if file is None or file in seen:
        return {}
    settings = readable_document(repo.read_text(repo.absolute(file)), file)
    for pattern in listed(settings.get("extends")):
        for other in sorted(glob.glob(str(pattern), root_dir=repo.top)):
            settings = _merged(settings, load(repo, other, (*seen, file)))
    return settings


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
