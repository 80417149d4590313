"""Talk to GitHub's runner: the Action's inputs, a step's outputs and summary, and the run's URL."""

from __future__ import annotations

import os
import re
import tempfile

from golden_hooks.common.errors import UsageError
from golden_hooks.config import GuardSettings
from golden_hooks.git.change import Change
from golden_hooks.guard.scope import unmatched
from golden_hooks.options import PARTS, Options, Shard, parse_parts, parse_shard

PREFIX = "GOLDEN_HOOKS_ACTION_"
# These run with the repository's secrets, on code that anyone may have sent.
_PRIVILEGED_EVENTS = ("pull_request_target", "workflow_run", "issue_comment")
_SECRETS = ("GITHUB_TOKEN", "GH_TOKEN", "ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN")
_CHANNELS = ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE")


class Runner:
    """Writes a step's outputs, summary and report files."""

    def __init__(self) -> None:
        self._outputs = os.environ.get("GITHUB_OUTPUT")
        self._summary = os.environ.get("GITHUB_STEP_SUMMARY")
        self._folder: str | None = None

    def set_outputs(self, **values: str | int) -> None:
        end = os.urandom(16).hex()
        _append(self._outputs, "".join(f"{k}<<{end}\n{v}\n{end}\n" for k, v in values.items()))

    def add_summary(self, markdown: str) -> None:
        _append(self._summary, markdown)

    def keep(self, name: str, text: str | bytes) -> str:
        """Write a file that later steps of the job can read, outside the checkout."""
        parent = os.environ.get("RUNNER_TEMP")
        self._folder = self._folder or tempfile.mkdtemp(prefix="golden-hooks-report-", dir=parent)
        path = os.path.join(self._folder, name)
        _append(path, text)
        return path


def action_input(name: str) -> str:
    """The value of one of the Action's inputs, which action.yml passes as environment variables."""
    return os.environ.get(PREFIX + name.upper().replace("-", "_"), "").strip()


def chosen_options() -> Options:
    for name in ("comment", "html", "patch"):
        _choice(name, "false", "true")  # action.yml reads these; only validate them.
    parts = ",".join(action_input("only").replace(",", " ").split())
    return Options(
        everything=_choice("scope", "all", "changed") == "all",
        only=parse_parts(parts) if parts else PARTS,
        guard=_globs(),
        shard=parse_shard(action_input("shard")) if action_input("shard") else Shard(),
        untrusted=os.environ.get("GITHUB_EVENT_NAME") in _PRIVILEGED_EVENTS,
    )


def require_guard_matches(change: Change, options: Options) -> None:
    """Refuse unmatched globs here, so that the message names the input instead of the flag."""
    if "markers" not in options.only:
        return
    for label in unmatched(GuardSettings(paths=options.guard), (change.after, change.before)):
        raise UsageError(
            f"in the input guard, {label} matches no file",
            "write one glob on each line, as in .gitignore and from the top of the repository, "
            "with no commas, quotes or dashes",
        )


def hide_from_commands() -> None:
    """Remove tokens and the runner's files from the environment that baselines' commands get."""
    for name in list(os.environ):
        if name in _SECRETS + _CHANNELS or name.startswith(("INPUT_", PREFIX)):
            del os.environ[name]
    if os.environ.get("MSYS2_ENV_CONV_EXCL", "").startswith(PREFIX):  # Set by action.yml.
        del os.environ["MSYS2_ENV_CONV_EXCL"]


def artifact_name(extension: str = "html") -> str:
    """A name for an artifact, partly random as matrix legs share a job id."""
    parts = (
        "golden-hooks",
        os.environ.get("GITHUB_JOB", ""),
        action_input("shard").replace("/", "of"),
    )
    stem = re.sub(r"[^A-Za-z0-9_-]+", "-", "-".join(filter(None, parts)))
    return f"{stem}-{os.urandom(4).hex()}.{extension}"


def forge() -> str:
    """`gitea` on the runners of Gitea and Forgejo, and else `github`."""
    is_gitea = "true" in (os.environ.get("GITEA_ACTIONS"), os.environ.get("FORGEJO_ACTIONS"))
    return "gitea" if is_gitea else "github"


def repository_url() -> str | None:
    server, name = os.environ.get("GITHUB_SERVER_URL"), os.environ.get("GITHUB_REPOSITORY")
    return f"{server.rstrip('/')}/{name}" if server and name else None


def run_url() -> str | None:
    """The page with the job's summary and artifacts; None on Gitea, which shows no summary."""
    home, run = repository_url(), os.environ.get("GITHUB_RUN_ID")
    return f"{home}/actions/runs/{run}" if home and run and forge() == "github" else None


def markdown_link(text: str, url: str | None) -> str:
    """A link as a Markdown paragraph; empty if there is no URL."""
    return f"[{text}](<{url}>)\n\n" if url else ""


def _globs() -> tuple[str, ...]:
    lines = map(str.strip, action_input("guard").split("\n"))
    return tuple(line for line in lines if line and not line.startswith("#"))


def _choice(name: str, default: str, other: str) -> str:
    value = action_input(name).lower() or default
    if value not in (default, other):
        raise UsageError(
            f"the input {name} is '{action_input(name)}'", f"write {default} or {other}"
        )
    return value


def _append(path: str | None, text: str | bytes) -> None:
    if path:
        with open(path, "ab") as stream:
            stream.write(text.encode("utf-8", "surrogateescape") if isinstance(text, str) else text)
