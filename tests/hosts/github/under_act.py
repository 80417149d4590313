"""Run act, against the mock API or a real forge. act reaches outward as it starts, so this insists
on a network namespace with nothing but loopback. Tests call it through `act.Act`.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.hosts.github.servers import GitHub, serving
from tests.hosts.github.support import TOKEN


def run_act(workspace, scratch, event, job, secrets, flags):
    """Run the workflows for the event in `scratch`/event.json. `job` has the runner's variables."""
    links = json.loads(subprocess.check_output(["ip", "-json", "link", "show", "up"]))
    if [link["ifname"] for link in links if link] != ["lo"]:
        sys.exit("this is not a loopback-only network namespace")
    env = {
        "PATH": os.environ["PATH"],
        "HOME": scratch,
        "ACT_DISABLE_VERSION_CHECK": "1",
        "DOCKER_HOST": f"unix://{scratch}/none.sock",
    }
    command = [
        *("act", event, "-e", f"{scratch}/event.json", "--json"),
        *("-P", "ubuntu-latest=-self-hosted", "--action-offline-mode"),
        *("--container-daemon-socket", "-", "--no-cache-server"),
        *("--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1"),
        *(f"--secret={name}={value}" for name, value in secrets.items()),
        *(f"--env={name}={value}" for name, value in job.items()),
        *flags,
    ]
    done = subprocess.run(command, cwd=workspace, env=env, capture_output=True, text=True)
    records = [json.loads(line) for line in done.stdout.split("\n") if line.startswith("{")]
    return {"code": done.returncode, "stderr": done.stderr, "records": records, "comments": []}


def against_the_mock(workspace, scratch, event, job, secrets, flags):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with serving(GitHub(Path(scratch).parent)) as api:
        if (pull := Path(scratch, "pull.json")).exists():
            api.pull = json.loads(pull.read_text())
            job["GITHUB_SERVER_URL"] = api.url
        # GitHub gives a fork's pull request a read-only token.
        with open(f"{scratch}/event.json") as stream:
            head = json.load(stream).get("pull_request", {}).get("head", {})
        api.writable = not head.get("repo", {}).get("fork")
        job = {"GITHUB_REPOSITORY": "o/r", "GITHUB_API_URL": api.base, **job}
        result = run_act(workspace, scratch, event, job, {"GITHUB_TOKEN": TOKEN, **secrets}, flags)
    return result | {"comments": api.comments}


if __name__ == "__main__":
    run = against_the_mock if sys.argv[1:] == ["mock"] else run_act
    json.dump(run(*json.load(sys.stdin)), sys.stdout)
