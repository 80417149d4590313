"""Which hooks git would run in this clone, and whether a refusal of ours would stop it."""

from __future__ import annotations

import os
import re

from golden_hooks.git.repository import Repository
from golden_hooks.text import decode

PRE_COMMIT_CONFIG = ".pre-commit-config.yaml"
# Hook runners keep the real commands in these files, and install only a shim.
_RUNNER_FILES = {
    "pre-commit.com": (PRE_COMMIT_CONFIG,),
    "prek": (PRE_COMMIT_CONFIG, ".pre-commit-config.yml", "prek.toml"),
    "lefthook": ("lefthook.yml", ".lefthook.yml", "lefthook.yaml"),
}
_HOOK_IDS = {
    "pre-commit": "golden-(?:hooks|markers)(?!-)",
    "commit-msg": "golden-trailer",
    "pre-push": "golden-hooks-push",
}
_SUBCOMMANDS = {
    "pre-commit": "(?:hook pre-commit|verify)",
    "commit-msg": "hook commit-msg",
    "pre-push": "hook pre-push",
}


def hook_script(repo: Repository, stage: str) -> str:
    return os.path.join(repo.git_path("hooks"), stage)


def configured_commands(repo: Repository, stage: str) -> list[str]:
    """The hooks defined in git's config. Empty with an older git, which ignores those keys."""
    names = os.fsdecode(repo.attempt("hook", "list", stage).stdout).splitlines()
    return [line for name in names for line in repo.settings(f"hook.{name}.command")]


def script_text(repo: Repository, path: str) -> str:
    """A script's text. Not `read_text`, because a shell cannot run one saved as UTF-16."""
    return decode(repo.read_bytes(path)).replace("\r\n", "\n")


def has_runner(repo: Repository, stage: str) -> bool:
    """Whether pre-commit or prek is installed at this stage."""
    return PRE_COMMIT_CONFIG in _runner_files(_scripts(repo, stage))


def runs_us(repo: Repository, stage: str) -> bool:
    scripts = _scripts(repo, stage)
    entry = rf"""(?m)^[^#\n]*(?:id["']?\s*[:=]\s*["']?{_HOOK_IDS[stage]}|{_call(stage)})"""
    configured = (re.search(entry, repo.read_text(file)) for file in _runner_files(scripts))
    return any(configured) or any(_stops_on_refusal(script, stage) for script in scripts)


def is_stale_call(line: str, stage: str) -> bool:
    """Whether a script's line calls a copy of golden-hooks that has since been moved or deleted."""
    program = re.match(r"""\s*(?:exec\s+)?(?:'(/[^']*)'|"(/[^"$]*)"|(/[^\s$]*))""", line)
    if not (program and re.search(_call(stage), line)):
        return False
    return not os.path.exists(program[1] or program[2] or program[3])


def _call(stage: str) -> str:
    return rf"golden.hooks\S* {_SUBCOMMANDS[stage]}"


def _stops_on_refusal(script: str, stage: str) -> bool:
    """Read a shell script just far enough to see the usual ways of losing an exit code."""
    lines = [line for line in script.split("\n") if line.strip()[:1] not in ("", "#")]
    strict = re.search(r"(?m)^(?:set|#!.*sh) -\w*e", script) is not None
    for number, line in enumerate(lines, 1):
        if re.match(r"exit\b", line):
            return False
        if not re.search(_call(stage), line) or re.match(r"\s*(?:echo|printf)\b", line):
            continue
        if is_stale_call(line, stage) or re.search(r"\|\|\s*(?:true|:|exit 0)", line):
            continue
        if strict or number == len(lines) or re.search(r"^\s*(?:exec|if)\b|\|\|.*\bexit\b", line):
            return True
    return False


def _scripts(repo: Repository, stage: str) -> list[str]:
    """The text of everything that git starts at a stage."""
    # Newer git also takes hooks from its config; older git ignores those keys.
    names = os.fsdecode(repo.attempt("hook", "list", stage).stdout).splitlines()
    scripts = [line for name in names for line in repo.settings(f"hook.{name}.command")]
    script = hook_script(repo, stage)
    if os.access(script, os.X_OK):
        scripts += [repo.read_text(script), repo.read_text(f"{script}.legacy")]
        if f"{os.sep}.husky{os.sep}" in script:
            scripts.append("set -e\n" + repo.read_text(f".husky/{stage}"))  # As husky runs it.
    return scripts


def _runner_files(scripts: list[str]) -> list[str]:
    text = "\n".join(scripts)
    return sorted({file for name, files in _RUNNER_FILES.items() if name in text for file in files})
