"""The Action's inputs, which action.yml passes as variables."""

from __future__ import annotations

import os

from golden_hooks.common.errors import UsageError
from golden_hooks.config import GuardSettings
from golden_hooks.git.change import Change
from golden_hooks.guard.scope import unmatched
from golden_hooks.options import PARTS, Options, Shard, parse_parts, parse_shard

PREFIX = "GOLDEN_HOOKS_ACTION_"
# These run with the repository's secrets, on code that anyone may have sent.
_PRIVILEGED_EVENTS = ("pull_request_target", "workflow_run", "issue_comment")


def given(name: str) -> str:
    return os.environ.get(PREFIX + name.upper().replace("-", "_"), "").strip()


def is_on(name: str) -> bool:
    return _choice(name, "false", "true") == "true"


def chosen_options() -> Options:
    for name in ("comment", "html"):
        is_on(name)
    parts = ",".join(given("only").replace(",", " ").split())
    return Options(
        everything=_choice("scope", "all", "changed") == "all",
        only=parse_parts(parts) if parts else PARTS,
        guard=_globs(),
        shard=parse_shard(given("shard")) if given("shard") else Shard(),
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


def _globs() -> tuple[str, ...]:
    lines = map(str.strip, given("guard").split("\n"))
    return tuple(line for line in lines if line and not line.startswith("#"))


def _choice(name: str, default: str, other: str) -> str:
    value = given(name).lower() or default
    if value not in (default, other):
        raise UsageError(f"the input {name} is '{given(name)}'", f"write {default} or {other}")
    return value
