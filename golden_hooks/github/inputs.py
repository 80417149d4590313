"""The Action's inputs, which action.yml passes as variables."""

from __future__ import annotations

import os

from golden_hooks.errors import UsageError
from golden_hooks.options import PARTS, Options, Shard, parse_parts, parse_shard

PREFIX = "GOLDEN_HOOKS_ACTION_"
# These run with the repository's secrets, on code that anyone may have sent.
_PRIVILEGED_EVENTS = ("pull_request_target", "workflow_run", "issue_comment")


def given(name: str) -> str:
    return os.environ.get(PREFIX + name.upper().replace("-", "_"), "").strip()


def chosen_options() -> Options:
    _choice("comment", "false", "true")
    parts = ",".join(given("only").replace(",", " ").split())
    return Options(
        everything=_choice("scope", "all", "changed") == "all",
        only=parse_parts(parts) if parts else PARTS,
        guard=tuple(filter(None, map(str.strip, given("guard").split("\n")))),
        shard=parse_shard(given("shard")) if given("shard") else Shard(),
        untrusted=os.environ.get("GITHUB_EVENT_NAME") in _PRIVILEGED_EVENTS,
    )


def _choice(name: str, default: str, other: str) -> str:
    value = given(name).lower() or default
    if value not in (default, other):
        raise UsageError(f"the input {name} is '{given(name)}'", f"write {default} or {other}")
    return value
