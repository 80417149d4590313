"""pre-commit and prek: our entry in their config, and exclusions for the formatters they run."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from golden_hooks.common.errors import ConfigError
from golden_hooks.common.globs import Globs
from golden_hooks.git.repository import Repository
from golden_hooks.setup.edits.documents import listed, mapping, parse_document, readable_document
from golden_hooks.setup.edits.lines import (
    ADDED,
    block_lines,
    split_lines,
    with_block,
    without_blocks,
)
from golden_hooks.setup.edits.yaml_nodes import (
    ADDED_PARENT,
    scalar,
    with_child,
    with_word,
    without_added_nodes,
)
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.source import SOURCE_OPTIONS, Origin
from golden_hooks.setup.tools.formatters import (
    IMAGES,
    PRETTIER,
    FormatterConflict,
    FormatterTargets,
    formatter_in,
)
from golden_hooks.setup.tools.linked import current_text, is_generated, planned_text, source_of
from golden_hooks.setup.tools.lookup import finds_program
from golden_hooks.setup.tools.scripts import (
    STAGES,
    calls_us,
    hook_commands,
    shared_call,
    starts,
)

PRE_COMMIT_CONFIG = ".pre-commit-config.yaml"
CONFIGS = ("prek.toml", PRE_COMMIT_CONFIG, ".pre-commit-config.yml")
"""prek reads the first of these that exists."""
# golden-baselines and rewind-ledger are absent because they let an unmarked rewrite pass.
_GUARDING_HOOKS = STAGES | {"golden-markers": "pre-commit"}
_LEGACY_STAGES = {"commit": "pre-commit", "push": "pre-push"}
NAME = "pre-commit"
_HOOK_IDS = {stage: hook_id for hook_id, stage in STAGES.items()}
# Regex comments mark our part of an `exclude`, so that it can be joined to the user's pattern.
_OPEN, _CLOSE = "(?#golden-hooks)", "(?#end)"
_OURS = rf"{re.escape(_OPEN)}.*?{re.escape(_CLOSE)}"
_TYPES = {"python": "py", "markdown": "md", "javascript": "js", "yaml": "yaml yml"}
_TYPES |= {"jpeg": "jpg jpeg", "image": IMAGES, "binary": IMAGES}


class ListedHook(NamedTuple):
    keys: tuple[str | int, ...]
    """The hook's path in the config."""
    id: str
    settings: Any
    repo: Any

    @property
    def command(self) -> str:
        words = [self.settings.get("entry", ""), *listed(self.settings.get("args"))]
        return " ".join(map(str, words))


class PreCommitConfig:
    """A parsed config. YAML nodes keep their positions, which `init` needs to edit the text."""

    def __init__(self, text: str, file: str = PRE_COMMIT_CONFIG, *, strict: bool = True) -> None:
        """With `strict`, a repeated YAML key is an error. pre-commit itself accepts one."""
        self.top: Any = parse_document(text, file, strict=strict)
        try:
            repos = self.top.get("repos") or []
            self.hooks = [
                ListedHook(("repos", row, "hooks", number), str(hook["id"]), hook, repo)
                for row, repo in enumerate(repos)
                for number, hook in enumerate(repo.get("hooks") or [])
            ]
            self._ours = [(stage, hook) for hook in self.hooks for stage in self._stages_of(hook)]
            self.our_stages = {stage for stage, _ in self._ours}
            """The stages at which some hook runs golden-hooks, if not on every commit."""
        except (AttributeError, KeyError, TypeError) as error:
            cause = f"{file} is not a pre-commit config: {' '.join(str(error).split())}"
            raise ConfigError(cause, "correct it; pre-commit validate-config shows how") from error

    def guard_at(self, stage: str) -> ListedHook | None:
        """The hook that runs golden-hooks at this stage, even on a commit that only deletes."""
        for hook in (hook for named, hook in self._ours if named == stage):
            published = hook.repo.get("repo") != "local"
            if stage != "pre-commit" or hook.settings.get("always_run", published):
                return hook
        return None

    def _stages_of(self, hook: ListedHook) -> Iterator[str]:
        # Our published hooks name their stage, which takes precedence over `default_stages`.
        published = hook.repo.get("repo") != "local" and _GUARDING_HOOKS.get(hook.id)
        named = hook.settings.get("stages", [published] if published else [])
        named = named or self.top.get("default_stages") or STAGES.values()
        stages = {_LEGACY_STAGES.get(name, name) for name in named}
        for stage in stages.intersection(STAGES.values()):
            implied = published == stage and "entry" not in hook.settings
            entry = f"golden-hooks hook {stage}" if implied else ""
            if calls_us(entry + hook.command, stage):
                yield stage


def config_file(repo: Repository) -> str | None:
    return next((file for file in CONFIGS if os.path.exists(repo.absolute(file))), None)


def started_config(repo: Repository, commands: Sequence[str]) -> str | None:
    """The config that these hook commands use; None if they start neither pre-commit nor prek."""
    whole_run = r"\bpre-commit run *($|\|\| exit)"
    if any("generated by pre-commit" in text or starts(text, whole_run) for text in commands):
        return PRE_COMMIT_CONFIG
    if any(starts(text, r"\bprek\b") for text in commands):
        return config_file(repo) or PRE_COMMIT_CONFIG
    return None


def runs_us(repo: Repository, stage: str, commands: Sequence[str]) -> bool:
    """Whether `commands`, which git runs at this stage, reach golden-hooks through pre-commit."""
    if (file := started_config(repo, commands)) is None:
        return False
    try:
        hook = PreCommitConfig(current_text(repo, file), file, strict=False).guard_at(stage)
    except ConfigError:
        return False  # The runner cannot read it either, so it runs none of its hooks.
    skipped = os.environ.get("SKIP", "").replace(" ", "").split(",")
    return hook is not None and hook.id not in skipped and finds_program(repo, hook.command)


def find(repo: Repository) -> str | None:
    started = started_config(repo, hook_commands(repo, "pre-commit"))
    return started if started and os.path.exists(repo.absolute(started)) else config_file(repo)


def is_active(repo: Repository, stage: str) -> bool:
    return started_config(repo, hook_commands(repo, stage)) is not None


def lists_us(repo: Repository, place: str, stage: str) -> bool:
    return (
        PreCommitConfig(current_text(repo, place), place, strict=False).guard_at(stage) is not None
    )


def pinned_revision(repo: Repository, place: str) -> str | None:
    """The `rev` of the entry, if the runner installs golden-hooks itself."""
    hook = PreCommitConfig(current_text(repo, place), place, strict=False).guard_at("pre-commit")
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
    if is_generated(plan.repo, place):
        plan.advice.append(f"Add this hook to {source_of(place)}:\n{entry}")
    elif not plan.add(place, change, f"added {' and '.join(hook['id'] for hook in hooks)}"):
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
    for file in CONFIGS:
        change = without_blocks if file.endswith(".toml") else without_added_nodes
        plan.take_out(file, change, "took out golden-hooks")
    if not (place := find(repo)) or not any(edit.data is None for edit in plan.edits):
        return
    if not is_generated(repo, place) and plan.read(place) is None:
        # Without its config, the runner's hook would fail every commit.
        plan.advice.append(f"Once {place} is gone, other clones need: pre-commit uninstall")
        for stage in filter(partial(is_active, repo), STAGES.values()):
            program = "prek" if "prek" in "".join(hook_commands(repo, stage)) else NAME
            if shutil.which(program):
                plan.commands.append([program, "uninstall", "--hook-type", stage])


def add_exclusions(plan: SetupPlan, targets: FormatterTargets) -> None:
    file = config_file(plan.repo)
    if file is None or file.endswith(".toml") or is_generated(plan.repo, file):
        return
    for hook, _ in list(_rewriters(plan, file, targets)):
        change = partial(_with_exclusion, hook.keys, f"{_OPEN}{targets.regex}{_CLOSE}")
        plan.add(file, change, "kept formatters off guarded files")


def conflicts(plan: SetupPlan, targets: FormatterTargets) -> Iterator[FormatterConflict]:
    if file := config_file(plan.repo):
        for hook, path in _rewriters(plan, file, targets):
            if not _is_prettier(hook):  # Prettier is checked through its ignore file instead.
                yield FormatterConflict(
                    file, hook.id, path, f"Add this to its `exclude`:\n{targets.regex}"
                )


def remove_exclusions(plan: SetupPlan) -> None:
    for file in CONFIGS:
        plan.take_out(file, _without_exclusions, "took out the formatters' exclusions")


def _hook(stage: str, source: Origin | None) -> dict[str, Any]:
    """A hook's settings. Without a source URL, it is a local hook that calls an installed copy."""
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
        "verbose": True,  # Otherwise the "not found" message would be hidden.
    }


def _yaml_entry(head: dict[str, str], hooks: Sequence[dict[str, Any]]) -> str:
    lines = [f"- repo: {scalar(head['repo'])}"]
    lines += [f"  rev: {json.dumps(head['rev'])}"] if "rev" in head else []
    lines.append(f"  hooks: {ADDED_PARENT}")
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
    """Skip our hook on pre-commit.ci, which lacks the network and dependencies for baselines."""
    service = mapping(readable_document(plan.read(place) or "", place).get("ci"))
    if not service or "golden-hooks" in str(service.get("skip")):
        return
    change = partial(with_word, keys=["ci", "skip"], word="golden-hooks")
    if place.endswith(".toml") or not plan.add(place, change, "skipped it on pre-commit.ci"):
        plan.advice.append(f"For pre-commit.ci, add golden-hooks to `ci: skip` in {place}.")


def _rewriters(
    plan: SetupPlan, file: str, targets: FormatterTargets
) -> Iterator[tuple[ListedHook, str]]:
    """Each formatter hook that would rewrite a guarded file, with one such file."""
    config = PreCommitConfig(planned_text(plan, file), file, strict=False)
    for hook in config.hooks:
        formatter = PRETTIER if _is_prettier(hook) else formatter_in(f"{hook.id} {hook.command}")
        # Without --autofix a pretty-format hook writes nothing, but fails until the file is
        # reformatted.
        formatter = formatter or formatter_in(f"{hook.id} --autofix")
        for path in formatter.handled(plan.repo, targets.files.paths) if formatter else ():
            if _has_type(hook, path) and all(
                _selects(s, path) for s in (config.top, hook.settings)
            ):
                yield hook, path
                break


def _is_prettier(hook: ListedHook) -> bool:
    return re.search(PRETTIER.pattern, f"{hook.id} {hook.command}") is not None


def _has_type(hook: ListedHook, path: str) -> bool:
    types = [str(tag) for key in ("types", "types_or") for tag in listed(hook.settings.get(key))]
    if not types or {"text", "file", "plain-text"}.issuperset(types):
        return True
    return any(path.rpartition(".")[2] in _TYPES.get(tag, tag).split() for tag in types)


def _selects(scope: Any, path: str) -> bool:
    """Whether the `files` and `exclude` of a hook, or of the whole config, select the path."""
    return _finds(scope.get("files", ""), path) and not _finds(scope.get("exclude", "^$"), path)


def _finds(pattern: object, path: str) -> bool:
    if isinstance(pattern, dict):  # prek also takes globs.
        return Globs(map(str, listed(pattern.get("glob")))).matches(path)
    try:
        return re.search(str(pattern), path) is not None
    except re.error as error:
        raise ConfigError(
            f"pre-commit's config has the bad pattern {pattern}", "correct it"
        ) from error


def _with_exclusion(keys: tuple[str | int, ...], ours: str, text: str) -> str | None:
    """Add the regex `ours` to a hook's `exclude`; None if the user's part would change."""
    hook = _hook_at(text, keys)
    old, single_quoted = hook.get("exclude"), ours.replace("'", "''")
    if old is None:
        return with_child(text, keys, f"exclude: '{single_quoted}' {ADDED_PARENT}\n")
    if not isinstance(old, str) or not old or "exclude" not in hook.lc.data:
        return None
    lines = split_lines(text)
    row, column = hook.lc.value("exclude")
    style = lines[row][column]
    spelled = {"'": single_quoted, '"': json.dumps(ours)[1:-1]}.get(style, ours)
    if style in "|>":
        row += 1
        column = len(lines[row]) - len(lines[row].lstrip())
    start = sum(map(len, lines[:row])) + column + (style in "'\"")
    # Put ours first, outside any group or comment of the user's, but after flags such as `(?x)`.
    head = re.compile(rf"(\(\?[a-z]+\))?({_OURS}\|?)?").match(text, start)
    assert head is not None
    joint = "" if re.fullmatch(_OURS, old) else "|"
    result = f"{text[:start]}{head[1] or ''}{spelled}{joint}{text[head.end() :]}"
    new = _hook_at(result, keys).get("exclude", "")
    return result if ours in new and _without_exclusions(new) == _without_exclusions(old) else None


def _hook_at(text: str, keys: tuple[str | int, ...]) -> Any:
    node: Any = readable_document(text, ".yaml")
    for key in keys if node else ():
        node = node[key]
    return node


def _without_exclusions(text: str) -> str:
    return re.sub(rf"\|{_OURS}(?!\|)|{_OURS}\|?", "", text)
