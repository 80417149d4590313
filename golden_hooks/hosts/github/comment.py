"""Keep one comment on the pull request up to date."""

from __future__ import annotations

import hashlib
import os

from golden_hooks.hosts.github.api import Api, RefusedError
from golden_hooks.hosts.github.runner import action_input

REPORT_LIMIT = 60_000
"""The report's maximum size in bytes. GitHub refuses a comment over 65,536 characters."""


def post(api: Api, repository: str, pull_request: int, report: str, *, create: bool) -> None:
    """Update our comment. If there is none, add one only if `create` is set."""
    tag = _tag()
    body = f"{tag}\n{report}"
    comments = f"/repos/{repository}/issues/{pull_request}/comments"
    login = _own_login(api)
    for comment in api.items(comments):
        if isinstance(comment, dict) and _is_ours(comment, tag, login):
            if comment["body"].strip() != body.strip():
                path = f"/repos/{repository}/issues/comments/{comment['id']}"
                api.call("PATCH", path, {"body": body})
            return
    if create:
        api.call("POST", comments, {"body": body})


def _tag() -> str:
    """A hidden tag that identifies this job's comment.

    Each job and matrix leg has its own, so that a passing one cannot overwrite a failure.
    """
    job = [os.environ.get(name) for name in ("GITHUB_WORKFLOW", "GITHUB_JOB")]
    job += map(action_input, ("matrix", "scope", "only", "guard", "shard", "working-directory"))
    # A run triggered by a comment judges its checkout, which may not be the pull request.
    if os.environ.get("GITHUB_EVENT_NAME") == "issue_comment":
        job.append("issue_comment")
    return f"<!-- golden-hooks {hashlib.sha256(ascii(job).encode()).hexdigest()[:12]} -->"


def _own_login(api: Api) -> object:
    """The token's user name; None for a workflow's or an app's token, which cannot read `/user`."""
    try:
        user = api.call("GET", "/user")
    except RefusedError:
        return None
    return user.get("login") if isinstance(user, dict) else None


def _is_ours(comment: dict[str, object], tag: str, login: object) -> bool:
    """Anyone can copy the tag, so the author must match too."""
    body, user = comment.get("body"), comment.get("user")
    if not (isinstance(body, str) and isinstance(user, dict) and type(comment.get("id")) is int):
        return False
    by_us = user.get("login") == login if login else user.get("type") == "Bot"
    return by_us and body.startswith(tag)
