"""The event that started the workflow."""

from __future__ import annotations

import json
import os
import re

from golden_hooks.common.errors import UsageError

SIZE_LIMIT = 32 * 1024 * 1024
"""GitHub sends no payload above 25 MB."""
_FIX = "run this as a step of a GitHub workflow"


class WorkflowEvent:
    def __init__(self, name: str, payload: object) -> None:
        self.name = name
        self._payload = payload

    @classmethod
    def current(cls) -> WorkflowEvent:
        name, path = os.environ.get("GITHUB_EVENT_NAME"), os.environ.get("GITHUB_EVENT_PATH")
        if not name or not path:
            raise UsageError("GITHUB_EVENT_NAME or GITHUB_EVENT_PATH is not set", _FIX)
        with open(path, "rb") as stream:
            data = stream.read(SIZE_LIMIT + 1)
        if len(data) > SIZE_LIMIT:
            raise UsageError(f"the event in {path} is larger than 32 MiB", _FIX)
        try:
            return cls(name, json.loads(data))
        except (ValueError, RecursionError) as error:
            raise UsageError(f"the event in {path} is not valid JSON", _FIX) from error

    def get(self, key: str) -> object:
        """The payload's value at a dotted path, such as `commits.0.id`; None if absent."""
        value = self._payload
        for part in key.split("."):
            if isinstance(value, list):
                value = {str(at): item for at, item in enumerate(value)}
            value = value.get(part) if isinstance(value, dict) else None
        return value

    def text(self, key: str) -> str | None:
        value = self.get(key)
        if value is not None and not (isinstance(value, str) and _is_name(value)):
            raise self._lacking(key)
        return value

    def required(self, key: str) -> str:
        if value := self.text(key):
            return value
        raise self._lacking(key)

    def commit(self, key: str) -> str:
        if _is_commit_id(value := self.required(key)):
            return value
        raise self._lacking(key)

    @property
    def pull_request(self) -> int | None:
        keys = ["pull_request.number", "number"]
        if self.get("issue.pull_request") is not None:
            keys.append("issue.number")
        if pull := self.run_pull_request:
            keys.append(f"{pull}.number")
        return next((value for value in map(self.get, keys) if type(value) is int), None)

    @property
    def run_pull_request(self) -> str | None:
        """The payload path of the pull request that a `workflow_run` is about, if it names one.

        GitHub lists every open pull request from the run's branch, including those into other
        repositories. It omits those from forks.
        """
        listed, key = self.get("workflow_run.pull_requests"), "workflow_run.pull_requests.{}"
        is_on_default = self.get("workflow_run.head_branch") == self.get(
            "repository.default_branch"
        )
        if not isinstance(listed, list) or (
            is_on_default and self.get("workflow_run.event") == "push"
        ):
            return None
        for pull in map(key.format, range(min(len(listed), 100))):
            if self.get(f"{pull}.base.repo.id") == self.get("repository.id"):
                return pull
        return None

    def _lacking(self, key: str) -> UsageError:
        return UsageError(f"the {self.name} event has no usable {key}", _FIX)


def _is_commit_id(text: str) -> bool:
    return re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", text) is not None


def _is_name(text: str) -> bool:
    """Whether the text can safely be passed to git as an argument."""
    return len(text) <= 4096 and not re.search("[\0-\x1f\ud800-\udfff]", text)
