"""Run any workflow that uses this Action under act, with no network.

    act = Act(tmp_path)
    run = act.run(origin.checkout(merge), "pull_request", payload)

The checkout holds the workflow. It names the Action as `example/golden-hooks@v1`, and passes
`python: {act.python}` to skip the installation.
"""

import json
import os
import shutil
import subprocess
import sys
from typing import NamedTuple

import pytest

from tests.hosts.github.support import ACTION
from tests.programs import installed, program
from tests.report.support import commands
from tests.support import PROJECT, Folder

UPLOAD = next(step["uses"] for step in ACTION["runs"]["steps"] if step["id"] == "upload")
_UPLOAD_STAND_IN = """\
name: upload
description: Copies one file into a folder, and fails if that is gone.
inputs:
  name: {{description: ""}}
  path: {{description: ""}}
  archive: {{description: ""}}
outputs:
  artifact-url:
    description: ""
    value: ${{{{ steps.copy.outputs.url }}}}
runs:
  using: composite
  steps:
    - id: copy
      shell: bash
      run: |
        cp "${{{{ inputs.path }}}}" "{artifacts}/${{{{ inputs.name }}}}"
        echo "url=https://github.example/artifacts/${{{{ inputs.name }}}}" >> "$GITHUB_OUTPUT"
"""
# Its virtualenv is a link to itself, and has the package that the tests run.
_PREPARED_PYTHON = """\
#!/bin/sh
case $3 in
  venv) mkdir -p "$5/bin" && ln -s "$0" "$5/bin/python" ;;
  pip) ;;
  *) exec "{python}" "$@" ;;
esac
"""


class ActRun(NamedTuple):
    code: int
    stderr: str
    records: list
    comments: list

    @property
    def log(self):
        return "\n".join(record["msg"] for record in self.records) + self.stderr

    @property
    def summary(self):
        return "".join(record.get("content", "") for record in self.records)

    def annotations(self, level):
        return commands("\n".join(it["raw"] for it in self.records if it.get("command") == level))


class Act:
    def __init__(self, path):
        program("act")
        self._wheels, self._namespace = installed("wheels"), _loopback_namespace()
        self.scratch, self.artifacts = Folder(path / "scratch"), Folder(path / "artifacts")
        self.python = self.scratch.write("python", _PREPARED_PYTHON.format(python=sys.executable))
        self.python.chmod(0o755)
        action, upload = Folder(path / "action"), Folder(path / "upload")
        for name in ("action.yml", "pyproject.toml", "README.md", "LICENSE"):
            shutil.copy(PROJECT / name, action.path)
        shutil.copytree(PROJECT / "approve", action / "approve")
        caches = shutil.ignore_patterns("__pycache__")
        shutil.copytree(PROJECT / "golden_hooks", action / "golden_hooks", ignore=caches)
        upload.write("action.yml", _UPLOAD_STAND_IN.format(artifacts=self.artifacts.path))
        self.actions = {"example/golden-hooks@v1": action.path, UPLOAD: upload.path}
        """The folder for each `uses:` other than actions/checkout."""

    def run(self, checkout, event, payload, *, job=(), secrets=(), flags=(), inside=()):
        """`inside` enters the namespace of a real forge, which then takes the mock's place."""
        self.scratch.write("event.json", json.dumps(payload))
        checkout.git("update-ref", "refs/remotes/pull/7/merge", "HEAD")  # act drops an empty refs/.
        local = [f"--local-repository={name}={path}" for name, path in self.actions.items()]
        offline = {"PIP_NO_INDEX": 1, "PIP_FIND_LINKS": self._wheels, "PIP_CONFIG_FILE": os.devnull}
        given = (checkout.path, self.scratch.path, event, offline | dict(job), dict(secrets))
        request = json.dumps([*given, [*local, *flags]], default=str)
        driver = (sys.executable, "-m", "tests.hosts.github.under_act")
        command = (*inside, *driver) if inside else (*self._namespace, *driver, "mock")
        return ActRun(**Folder(PROJECT).run(*command, stdin=request).json)


def _loopback_namespace():
    for flags in ("-n", "-rn"):
        prefix = [program("unshare"), flags]
        command = [*prefix, program("ip"), "link", "set", "lo", "up"]
        tried = subprocess.run(command, capture_output=True)
        if tried.returncode == 0:
            return prefix
    pytest.skip(f"no loopback-only network namespace for act: {tried.stderr.decode().strip()}")
