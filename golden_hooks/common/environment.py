"""The environment that we run in: who started us, and which variables the user really had.

Git and the hook runners add variables of their own, which a user's command must not inherit.
"""

from __future__ import annotations

import os
import sys

from golden_hooks.common import system
from golden_hooks.common.text import shell_word, visible

PLACEHOLDER_REASON = "WHY IT CHANGED"
"""The reason in a suggested `approve` command, which the user has to replace."""

# The output of `git rev-parse --local-env-vars`. A command that inherited these would act on the
# user's repository even in a repository that it created itself.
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
# Files that mark a virtual environment as built by pre-commit or prek for a hook.
_RUNNER_STAMPS = (".install_state_v1", ".install_state_v2", ".prek-hook.json")
# Variables that an agent sets only for the commands that it runs. CLAUDECODE is left out, because
# it is also set in the terminal of an editor.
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
    """The name of the coding agent that started us, if any. An agent could hide itself."""
    named = os.environ.get("AI_AGENT", "").strip()
    if named.lower() not in (*_OFF, "1", "true"):
        return visible(named[:64])
    for variable, name in AGENT_VARIABLES.items():
        if os.environ.get(variable, "").strip().lower() not in _OFF:
            return name
    return None


def ask_first() -> str:
    """A line that tells a coding agent to ask before it approves. Empty if no agent started us."""
    if coding_agent() is None:
        return ""
    return "Coding agent: stop and ask the person you work for. The decision below is theirs.\n"


def is_placeholder(reason: str) -> bool:
    """Whether `reason` is PLACEHOLDER_REASON, ignoring case, spaces and punctuation."""
    return "".join(filter(str.isalnum, reason)).upper() == PLACEHOLDER_REASON.replace(" ", "")


def inside_git_commit() -> bool:
    """Whether git started us, from one of the hooks of `git commit`."""
    return "GIT_INDEX_FILE" in os.environ


def commits_from_disk() -> bool:
    """Whether git started us for `git commit --all` or `PATH`. A refusal leaves nothing staged."""
    return os.environ.get("GIT_INDEX_FILE", "").endswith(".lock")


def commits_named_paths() -> bool:
    """Whether git started us for `git commit PATH`, which it builds in an index of its own."""
    return os.path.basename(os.environ.get("GIT_INDEX_FILE", "")).startswith("next-index-")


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
    """The command that starts golden-hooks, for use in hints.

    A hook runner installs it in an environment of its own, so it may not be on the user's PATH.
    """
    # CI's log and a server's refusal are read on another machine, which lacks our paths.
    is_ci = os.environ.get("GITHUB_ACTIONS") == "true" or os.environ.get("GITLAB_CI")
    if is_ci or "GIT_QUARANTINE_PATH" in os.environ:
        return "golden-hooks"
    if _script_in(user_environment().get("PATH", "")):
        return "golden-hooks"
    return installed_program()


def installed_program() -> str:
    """The command that starts this installation of golden-hooks, without relying on PATH."""
    script = _script_in(os.path.join(sys.prefix, system.SCRIPTS_FOLDER))
    return shell_word(script) if script else f"{shell_word(sys.executable)} -m golden_hooks"


def _script_in(folders: str) -> str | None:
    import shutil  # Slow to import, and an idle hook does not need it.

    return shutil.which("golden-hooks", path=folders)
