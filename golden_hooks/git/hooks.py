"""Which hooks git would run in this clone."""

from __future__ import annotations

import os
import re

from golden_hooks.git.repository import Repository

PRE_COMMIT_CONFIG = ".pre-commit-config.yaml"
# Hook runners keep the real commands in these files, and install only a shim.
_RUNNER_FILES = {
    "pre-commit.com": (PRE_COMMIT_CONFIG,),
    "prek": (PRE_COMMIT_CONFIG, ".pre-commit-config.yml", "prek.toml"),
    "lefthook": ("lefthook.yml", ".lefthook.yml", "lefthook.yaml"),
}
_OUR_CALLS = {
    "pre-commit": r"""id["']?\s*[:=]\s*["']?golden-(?:hooks|markers)(?!-)"""
    r"|golden.hooks\S* (?:hook pre-commit|verify)",
    "commit-msg": r"golden-trailer|golden.hooks\S* hook commit-msg",
}


def hook_script(repo: Repository, stage: str) -> str:
    return os.path.join(repo.git_path("hooks"), stage)


def installed_commands(repo: Repository, stage: str) -> str:
    """The text of whatever runs at a stage, with its runner's config; empty if nothing does."""
    script = hook_script(repo, stage)
    text = _configured_commands(repo, stage)
    if os.access(script, os.X_OK):
        text += repo.read_text(script) + repo.read_text(f"{script}.legacy")
        if f"{os.sep}.husky{os.sep}" in script:
            text += repo.read_text(f".husky/{stage}")
    files = {file for name, files in _RUNNER_FILES.items() if name in text for file in files}
    text += "".join(repo.read_text(file) for file in sorted(files))
    return text


def runs_us(repo: Repository, stage: str) -> bool:
    return (
        re.search(rf"(?m)^[^#\n]*(?:{_OUR_CALLS[stage]})", installed_commands(repo, stage))
        is not None
    )


def _configured_commands(repo: Repository, stage: str) -> str:
    """Newer git also takes hooks from its config; older git ignores those keys."""
    names = os.fsdecode(repo.attempt("hook", "list", stage).stdout).splitlines()
    return "".join(f"{line}\n" for name in names for line in repo.settings(f"hook.{name}.command"))
