"""pre-commit and prek, which install a shim and list their hooks in a config file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from golden_hooks.errors import ConfigError
from golden_hooks.git.hooks import script_text
from golden_hooks.git.repository import Repository
from golden_hooks.runners.stages import STAGES, calls_us

PRE_COMMIT_CONFIG = ".pre-commit-config.yaml"
# Text that identifies a runner's shim, and the files which that runner reads.
_CONFIGS = {
    "pre-commit.com": (PRE_COMMIT_CONFIG,),
    "prek": (PRE_COMMIT_CONFIG, ".pre-commit-config.yml", "prek.toml"),
}
# golden-baselines and rewind-ledger are absent because they let an unmarked rewrite pass.
_GUARDING_HOOKS = STAGES | {"golden-markers": "pre-commit"}
_LEGACY_STAGES = {"commit": "pre-commit", "push": "pre-push"}


class PreCommitConfig:
    """A parsed config. YAML nodes keep their positions, which `init` needs to edit the text."""

    def __init__(self, text: str, file: str = PRE_COMMIT_CONFIG, *, strict: bool = True) -> None:
        """With `strict`, a repeated YAML key is an error. pre-commit itself accepts one."""
        import tomllib

        from ruamel.yaml import YAML
        from ruamel.yaml.error import YAMLError

        yaml = YAML()
        yaml.allow_duplicate_keys = not strict
        try:
            self.top: Any = (tomllib.loads if file.endswith(".toml") else yaml.load)(text) or {}
            repos = self.top.get("repos") or []
            listed = [(repo, hook) for repo in repos for hook in repo.get("hooks") or []]
            self.hooks: list[Any] = [hook for _, hook in listed]
            self.hook_ids = {hook["id"] for hook in self.hooks}
            self.our_stages = {stage for pair in listed for stage in self._our_stages(*pair)}
            """The stages at which a listed hook runs golden-hooks."""
        except (
            YAMLError,
            ValueError,
            AttributeError,
            KeyError,
            TypeError,
            RecursionError,
        ) as error:
            cause = f"{file} is not a pre-commit config: {' '.join(str(error).split())}"
            raise ConfigError(cause, "correct it; pre-commit validate-config shows how") from error

    def _our_stages(self, repo: Any, hook: Any) -> Iterator[str]:
        # Our published hooks name their stage, which takes precedence over `default_stages`.
        published = repo.get("repo") != "local" and _GUARDING_HOOKS.get(hook["id"])
        named = hook.get("stages", [published] if published else [])
        named = named or self.top.get("default_stages") or STAGES.values()
        stages = {_LEGACY_STAGES.get(name, name) for name in named}
        command = " ".join(map(str, [hook.get("entry", ""), *(hook.get("args") or [])]))
        for stage in stages.intersection(STAGES.values()):
            if _GUARDING_HOOKS.get(hook["id"]) == stage or calls_us(command, stage):
                yield stage


def config_files(commands: Sequence[str]) -> list[str]:
    """The configs of the runners that these hook commands start; empty if they start neither."""
    text = "\n".join(commands)
    return sorted({file for sign, files in _CONFIGS.items() if sign in text for file in files})


def legacy_script(repo: Repository, shim: str) -> str:
    """The text of the hook that the shim replaced, which the runner still runs."""
    return script_text(repo, f"{shim}.legacy")


def runs_us(repo: Repository, stage: str, commands: Sequence[str]) -> bool:
    """`commands` is what git runs at the stage."""
    return any(stage in _stages_in(repo.read_text(file), file) for file in config_files(commands))


def _stages_in(text: str, file: str) -> set[str]:
    try:
        return PreCommitConfig(text, file, strict=False).our_stages
    except ConfigError:
        return set()  # The runner cannot read it either, so it runs none of its hooks.
