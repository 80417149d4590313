"""Keep one comment on the pull request up to date."""

from __future__ import annotations

import hashlib
import os

from golden_hooks.hosts.github.api import Api, RefusedError
from golden_hooks.hosts.github.inputs import given

REPORT_LIMIT = 60_000
"""In bytes of the report. GitHub refuses a comment of more than 65,536 characters."""


def post(api: Api, repository: str, pull_request: int, report: str, *, create: bool) -> None:
    """Without `create`, an earlier comment is brought up to date but none is started."""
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
    """Jobs and matrix legs each keep their own comment, or a passing one would erase a failure."""
    job = [os.environ.get(name) for name in ("GITHUB_WORKFLOW", "GITHUB_JOB")]
    job += map(given, ("matrix", "scope", "only", "guard", "shard", "working-directory"))
    # A run on a comment judges its checkout, which need not be the pull request.
    if os.environ.get("GITHUB_EVENT_NAME") == "issue_comment":
        job.append("issue_comment")
    return f"<!-- golden-hooks {hashlib.sha256(ascii(job).encode()).hexdigest()[:12]} -->"


def _own_login(api: Api) -> object:
    """None for the workflow's own token and an app's, which may not ask who they are."""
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
