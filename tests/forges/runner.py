"""A stand-in for Gitea's runner, which no registry has as a package.

It takes real jobs from Gitea, with their events, tokens and secrets, and reports their results. It
runs them with act, of which the real runner is a fork.
"""

import base64
import json
import re

from tests.forges.gitea import URL, eventually
from tests.forges.hosted import Clone
from tests.hosts.github.act import Act


def set_up_main(clone, *flags):
    """Run `init` with the Action as this runner knows it, and push main. The clone gets no hook."""
    source = ("--source", f"{URL}/example/golden-hooks", "--rev", "v1")
    clone.cli("init", "--ci", "gitea", *source, *flags)
    clone.remove(".git/hooks")
    clone.commit("start")
    clone.git("push", "--quiet", "origin", "main")


class Runner:
    def __init__(self, hosted, path):
        self._hosted, self._path, self._headers = hosted, path, []
        self._act = Act(path)
        token = hosted.api("owner", "POST", "/actions/runners/registration-token")["token"]
        own = self._call("Register", name="test", token=token, labels=["ubuntu-latest"])["runner"]
        self._headers = [f"x-runner-uuid: {own['uuid']}", f"x-runner-token: {own['token']}"]

    def run_next(self, event):
        """Run the next job for this kind of event. Jobs for other events are skipped."""
        while True:
            task = eventually(lambda: self._call("FetchTask").get("task"))
            if task["context"]["event_name"] == event:
                break
            self._finish(task, "RESULT_SKIPPED")
        run = self._run(task)
        self._finish(task, "RESULT_FAILURE" if run.code else "RESULT_SUCCESS")
        return run

    def _run(self, task):
        context = task["context"]
        checkout = Clone(self._path / f"job{task['id']}", self._hosted.gitea)
        checkout.git("init")
        checkout.git("remote", "add", "origin", f"{self._hosted.url}.git")
        checkout.git("fetch", "--depth=1", "origin", context["sha"])
        checkout.git("checkout", "FETCH_HEAD")
        # Unlike Gitea's fork of it, act cannot name an Action by its URL.
        workflow = base64.b64decode(task["workflowPayload"]).decode()
        workflow = re.sub(
            rf"(?m)uses: {URL}/(\S+)\n( +)with:\n",
            rf"uses: \1\n\2with:\n\2  python: {self._act.python}\n",
            workflow,
        )
        names = ("server_url", "api_url", "repository", "ref", "run_id")
        job = {f"GITHUB_{name.upper()}": context[name].rstrip("/") for name in names}
        return self._act.run(
            checkout,
            context["event_name"],
            context["event"],
            job=job | {"GITEA_ACTIONS": "true"},
            secrets=task["secrets"],
            flags=[f"--workflows={self._act.scratch.write('workflow.yml', workflow)}"],
            inside=self._hosted.gitea.inside,
        )

    def _finish(self, task, result):
        self._call("UpdateTask", state={"id": task["id"], "result": result})

    def _call(self, name, /, **body):
        path = f"/api/actions/runner.v1.RunnerService/{name}"
        status, text = self._hosted.gitea.request("POST", path, body, self._headers)
        assert status == 200, text
        return json.loads(text)
