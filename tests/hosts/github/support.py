"""A stand-in for GitHub's side of a workflow: the origin, the checkout and the runner."""

import json
import re
import shutil
from typing import NamedTuple

from ruamel.yaml import YAML

from tests.report.support import Command, baseline, commands
from tests.support import PROJECT, Folder, Repo

ACTION = YAML(typ="safe").load(PROJECT / "action.yml")
TOKEN = "dummy-token"
ZEROS = "0" * 40
OUTPUT = ".golden/report/output.txt"


def report(*lines):
    return baseline("report", "".join(f"{line}\n" for line in lines))


class Origin(Repo):
    """The repository on GitHub. Its work tree is where the tests make commits."""

    def approve(self, reason, files):
        for name, content in files.items():
            self.write(name, content)
        self.cli("approve", "--all", "--reason", reason)
        return self.commit(reason)

    def pad(self, count):
        for number in range(count):
            self.commit(f"padding {number}")
        return self.git("rev-parse", "HEAD")

    def open_pull_request(self, branch, base_sha=None, into="main"):
        """The test merge of `branch`, and the event."""
        head, base = self.git("rev-parse", branch, into).split()
        self.git("switch", "--quiet", "--detach", base)
        self.git("merge", "--quiet", "--no-ff", "--no-edit", head)
        merge = self.git("rev-parse", "HEAD")
        self.git("update-ref", "refs/pull/7/merge", merge)
        self.git("switch", "--quiet", "main")
        sides = {
            "head": {"ref": branch, "sha": head},
            "base": {"ref": into, "sha": base_sha or base},
        }
        return merge, event(pull_request={"number": 7, **sides})

    def checkout(self, commit, flags=("--depth=1",), sparse=None):
        """As actions/checkout leaves it: by default one commit, detached."""
        count = len(list(self.path.parent.glob("checkout*")))
        repo = Repo.create(self.path.parent / f"checkout{count}")
        repo.git("remote", "add", "origin", self.path.as_uri())
        if any(flag.startswith("--filter") for flag in flags):
            self.git("config", "uploadpack.allowFilter", "true")
        repo.git("fetch", "--quiet", "--no-tags", *flags, "origin", commit)
        if sparse:
            repo.git("sparse-checkout", "set", "--cone", sparse)
        repo.git("checkout", "--quiet", "--detach", "FETCH_HEAD")
        return repo


def propose(origin, files):
    origin.git("switch", "--quiet", "--create", "topic")
    head = origin.commit("topic", files)
    origin.git("switch", "--quiet", "main")
    return head


def pushed(origin, branch, before, code=0, env=None, **keys):
    after = origin.git("rev-parse", branch)
    payload = push(branch, before, after, **keys)
    return run_action(origin.checkout(after), "push", payload, code=code, env=env)


def event(**keys):
    return {"repository": {"default_branch": "main"}, **keys}


def push(branch, before, after, **keys):
    return event(ref=f"refs/heads/{branch}", before=before, after=after, **keys)


class Run(NamedTuple):
    log: str
    outputs: dict
    summary: str

    @property
    def annotations(self) -> list[Command]:
        return commands(self.log)

    @property
    def report(self):
        with open(self.outputs["report"]) as stream:
            return json.load(stream)

    @property
    def rules(self):
        return sorted({finding["rule"] for finding in self.report["findings"]})


def run_action(workspace, name, payload, *, code=0, env=None, **inputs):
    """Run the steps of action.yml as the runner does, with this Python as the installed one."""
    temp = Folder(workspace.path.with_name(f"{workspace.path.name}-temp"))
    summary = temp.write("summary.md", "")
    values = {f"inputs.{key}": spec["default"] for key, spec in ACTION["inputs"].items()}
    values |= {f"inputs.{key.replace('_', '-')}": value for key, value in inputs.items()}
    values["inputs.token"] = _expanded(values["inputs.token"], {"github.token": TOKEN})
    values["toJSON(matrix)"] = inputs.get("matrix", "null")
    values |= {"github.action_repository": "example/golden-hooks", "github.action_ref": "v1"}
    values["steps.install.outputs.python"] = shutil.which("warm-python")
    values["steps.upload.outputs.artifact-url"] = ""
    job = {
        "GITHUB_ACTIONS": "true",
        "GITHUB_EVENT_NAME": name,
        "GITHUB_EVENT_PATH": temp.write("event.json", json.dumps(payload)),
        "GITHUB_REPOSITORY": "o/r",
        "GITHUB_STEP_SUMMARY": summary,
        "RUNNER_TEMP": temp.path,
    }
    log, worst = "", 0
    for step in ACTION["runs"]["steps"][1:]:
        wanted_by = {"upload": "html", "link": "html", "comment": "comment"}.get(step["id"])
        # The upload is another project's action, and here fails by never running.
        if "uses" in step or (wanted_by and values[f"inputs.{wanted_by}"] != "true"):
            continue
        own = {key: _expanded(value, values) for key, value in step["env"].items()}
        own["GITHUB_OUTPUT"] = temp.write("outputs", "")
        shell = ("bash", "-eo", "pipefail", "-c", step["run"])
        result = workspace.run(*shell, code=None, env=job | (env or {}) | own)
        assert result.stderr == ""
        log, worst = log + result.stdout, max(worst, result.returncode)
        for key, _, value in re.findall(r"(?ms)^(\w+)<<(\w+)\n(.*?)\n\2$", temp.read("outputs")):
            values[f"steps.{step['id']}.outputs.{key}"] = value
    assert worst == code, log
    outputs = {key: _expanded(spec["value"], values) for key, spec in ACTION["outputs"].items()}
    return Run(log, outputs, summary.read_text("utf-8"))


def _expanded(text, values):
    return re.sub(r"\$\{\{ (\S+).*?\}\}", lambda match: values[match[1]], text)
