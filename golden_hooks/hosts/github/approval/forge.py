"""What an approval asks of the forge's API. Only the permission differs between forges."""

from __future__ import annotations

import os
from typing import NamedTuple
from urllib.parse import quote

from golden_hooks.common.errors import UsageError
from golden_hooks.hosts.github.api import Api
from golden_hooks.hosts.github.event import WorkflowEvent
from golden_hooks.hosts.github.runner import action_input, forge

_OTHER_WAYS = "follow a link in the report, or run the command that it prints"


class PullRequest(NamedTuple):
    base: str
    branch: str
    head: str
    """The commit that is judged, and the only one from which the branch is moved."""


class Conversation:
    """The pull request on which the event's comment was made."""

    def __init__(self, event: WorkflowEvent) -> None:
        self._event = event
        self._api = Api(os.environ.get("GITHUB_API_URL", ""), action_input("token"))
        self._repository = f"/repos/{os.environ.get('GITHUB_REPOSITORY', '')}"
        self.commenter = event.required("comment.user.login")

    def require_writer(self) -> None:
        if self._event.get("comment.user.type") == "Bot":
            raise UsageError("a bot cannot approve by comment", "a person must write the command")
        if not self._may_write():
            raise UsageError(
                "only someone with write access can approve by comment", "ask a maintainer"
            )

    def open_pull_request(self) -> PullRequest:
        """The pull request as it is now, if a marker can be committed to it."""
        path = f"{self._repository}/pulls/{self._event.pull_request}"
        pull = WorkflowEvent("pull request", self._api.call("GET", path))
        if pull.required("state") != "open":
            raise UsageError("this pull request is closed", "comment on an open one")
        if pull.get("head.repo.id") != pull.get("base.repo.id"):
            raise UsageError("this job cannot commit to a fork", f"its author can {_OTHER_WAYS}")
        names = map(pull.required, ("base.ref", "head.ref"))
        return PullRequest(next(names), next(names), pull.commit("head.sha"))

    def answer(self, markdown: str) -> None:
        path = f"{self._repository}/issues/{self._event.pull_request}/comments"
        self._api.call("POST", path, {"body": markdown})

    def _may_write(self) -> bool:
        if forge() == "gitea":
            # Its API tells only an administrator, but its event has the commenter's permissions.
            return self._event.get("repository.permissions.push") is True
        # The event's `author_association` is no permission, and is wrong for private members.
        path = f"{self._repository}/collaborators/{quote(self.commenter, '')}/permission"
        access = self._api.call("GET", path)
        return isinstance(access, dict) and access.get("permission") in ("admin", "write")
