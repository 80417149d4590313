"""The files through which a step talks to GitHub's runner."""

from __future__ import annotations

import os
import tempfile

from golden_hooks.hosts.github import inputs

_SECRETS = ("GITHUB_TOKEN", "GH_TOKEN", "ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN")
_CHANNELS = ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE")


class Runner:
    def __init__(self) -> None:
        self._outputs = os.environ.get("GITHUB_OUTPUT")
        self._summary = os.environ.get("GITHUB_STEP_SUMMARY")
        self._folder: str | None = None

    def set_outputs(self, **values: str | int) -> None:
        end = os.urandom(16).hex()
        _append(self._outputs, "".join(f"{k}<<{end}\n{v}\n{end}\n" for k, v in values.items()))

    def add_summary(self, markdown: str) -> None:
        _append(self._summary, markdown)

    def keep(self, name: str, text: str) -> str:
        """Write a file that later steps of the job can read, outside the checkout."""
        parent = os.environ.get("RUNNER_TEMP")
        self._folder = self._folder or tempfile.mkdtemp(prefix="golden-hooks-report-", dir=parent)
        path = os.path.join(self._folder, name)
        _append(path, text)
        return path


def hide_from_commands() -> None:
    """Remove tokens and the runner's files from the environment that baselines' commands get."""
    for name in list(os.environ):
        if name in _SECRETS + _CHANNELS or name.startswith(("INPUT_", inputs.PREFIX)):
            del os.environ[name]
    if os.environ.get("MSYS2_ENV_CONV_EXCL", "").startswith(inputs.PREFIX):  # Set by action.yml.
        del os.environ["MSYS2_ENV_CONV_EXCL"]


def _append(path: str | None, text: str) -> None:
    if path:
        with open(path, "ab") as stream:
            stream.write(text.encode("utf-8", "surrogateescape"))
