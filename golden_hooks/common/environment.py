"""The user's own environment, recovered from the one that git and the hook runner hand us."""

from __future__ import annotations

import os
import sys

from golden_hooks.common import system
from golden_hooks.common.text import shell_word, visible

PLACEHOLDER_REASON = "WHY IT CHANGED"
"""Stands in a suggested command for the words that only the user knows."""

# `git rev-parse --local-env-vars`. A child that inherits these commits to the user's repository
# wherever it runs `git init`.
_REPOSITORY_VARIABLES = frozenset(
    {
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_COMMON_DIR",
        "GIT_CONFIG",
        "GIT_CONFIG_COUNT",
        "GIT_CONFIG_PARAMETERS",
        "GIT_DIR",
        "GIT_GRAFT_FILE",
        "GIT_IMPLICIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_INTERNAL_SUPER_PREFIX",
        "GIT_NO_REPLACE_OBJECTS",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_REPLACE_REF_BASE",
        "GIT_SHALLOW_FILE",
        "GIT_WORK_TREE",
    }
)
_RUNNER_PREFIXES = ("PRE_COMMIT", "PREK_", "GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_")
_COMMIT_PREFIXES = ("GIT_AUTHOR_", "GIT_EDITOR", "GIT_EXEC_PATH", "GIT_REFLOG_ACTION")
# What pre-commit and prek leave in an environment that they built for a hook.
_RUNNER_STAMPS = (".install_state_v1", ".install_state_v2", ".prek-hook.json")
# Set only for what the agent itself starts. CLAUDECODE is not: an editor's terminal has it too.
AGENT_VARIABLES = {
    "CLAUDE_CODE_CHILD_SESSION": "claude",
    "CODEX_THREAD_ID": "codex",
    "CODEX_SANDBOX": "codex",
    "GEMINI_CLI": "gemini",
    "CURSOR_AGENT": "cursor",
    "COPILOT_CLI": "copilot",
    "COPILOT_AGENT": "copilot",
    "OPENCODE": "opencode",
    "AI_AGENT": "agent",
}
_OFF = ("", "0", "false")


def coding_agent() -> str | None:
    """The name of the coding agent that started us. It is a hint: an agent can unset these."""
    named = os.environ.get("AI_AGENT", "").strip()
    if named.lower() not in (*_OFF, "1", "true"):
        return visible(named[:64])
    for variable, name in AGENT_VARIABLES.items():
        if os.environ.get(variable, "").strip().lower() not in _OFF:
            return name
    return None


def ask_first() -> str:
    """What precedes any offer of an approval: a line for a coding agent, and nothing otherwise."""
    if coding_agent() is None:
        return ""
    return "Coding agent: stop and ask the person you work for. The decision below is theirs.\n"


def is_placeholder(reason: str) -> bool:
    """However it was quoted, spaced or capitalised."""
    return "".join(filter(str.isalnum, reason)).upper() == PLACEHOLDER_REASON.replace(" ", "")


def inside_git_commit() -> bool:
    """Whether git started us, from one of the hooks of `git commit`."""
    return "GIT_INDEX_FILE" in os.environ


def user_environment() -> dict[str, str]:
    """The variables that a command would have had at the user's own prompt."""
    dropped = _RUNNER_PREFIXES + (_COMMIT_PREFIXES if inside_git_commit() else ())
    env = {
        name: value
        for name, value in os.environ.items()
        if name not in _REPOSITORY_VARIABLES and not name.startswith(dropped)
    }
    if any(os.path.exists(os.path.join(sys.prefix, stamp)) for stamp in _RUNNER_STAMPS):
        _leave_hook_virtualenv(env)
    return env


def _leave_hook_virtualenv(env: dict[str, str]) -> None:
    own = os.path.realpath(os.path.join(sys.prefix, system.SCRIPTS_FOLDER))
    folders = [f for f in env.get("PATH", "").split(os.pathsep) if os.path.realpath(f) != own]
    env["PATH"] = os.pathsep.join(folders)
    # The runner overwrote VIRTUAL_ENV; the user's is the first one left on PATH.
    env.pop("VIRTUAL_ENV", None)
    for prefix in map(os.path.dirname, folders):
        if prefix and os.path.isfile(os.path.join(prefix, "pyvenv.cfg")):
            env["VIRTUAL_ENV"] = prefix
            break


def program() -> str:
    """How the user can start golden-hooks: under a hook runner it is seldom on their PATH."""
    import shutil

    # A CI log is read on another machine, where this one's paths mean nothing.
    if os.environ.get("GITHUB_ACTIONS") == "true" or os.environ.get("GITLAB_CI"):
        return "golden-hooks"
    if shutil.which("golden-hooks", path=user_environment().get("PATH", "")):
        return "golden-hooks"
    return installed_program()


def installed_program() -> str:
    """A command that starts this very copy, whatever PATH holds."""
    import shutil

    script = shutil.which("golden-hooks", path=os.path.join(sys.prefix, system.SCRIPTS_FOLDER))
    return shell_word(script) if script else f"{shell_word(sys.executable)} -m golden_hooks"
