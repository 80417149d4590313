"""Run act against the mock API. act reaches outward as it starts, so this insists on a network
namespace with nothing but loopback: `unshare -n python -m tests.hosts.github.under_act ...`.
Tests call it through `act.Act`.
"""

import json
import os
import subprocess
import sys

from tests.hosts.github.servers import CommentApi, serving
from tests.hosts.github.support import TOKEN


def main(workspace, scratch, event, wheels, *flags):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    links = json.loads(subprocess.check_output(["ip", "-json", "link", "show", "up"]))
    if [link["ifname"] for link in links if link] != ["lo"]:
        sys.exit("this is not a loopback-only network namespace")
    env = {
        "PATH": os.environ["PATH"],
        "HOME": scratch,
        "ACT_DISABLE_VERSION_CHECK": "1",
        "DOCKER_HOST": f"unix://{scratch}/none.sock",
    }
    with serving(CommentApi()) as api:
        # GitHub gives a fork's pull request a read-only token.
        with open(f"{scratch}/event.json") as stream:
            head = json.load(stream).get("pull_request", {}).get("head", {})
        api.writable = not head.get("repo", {}).get("fork")
        job = {
            "GITHUB_REPOSITORY": "o/r",
            "GITHUB_API_URL": api.base,
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": wheels,
            "PIP_CONFIG_FILE": os.devnull,
        }
        command = [
            *("act", event, "-e", f"{scratch}/event.json", "--json"),
            *("-P", "ubuntu-latest=-self-hosted", "--action-offline-mode"),
            *("--container-daemon-socket", "-", "--no-cache-server"),
            *("--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1"),
            *("-s", f"GITHUB_TOKEN={TOKEN}"),
            *(f"--env={name}={value}" for name, value in job.items()),
            *flags,
        ]
        done = subprocess.run(command, cwd=workspace, env=env, capture_output=True, text=True)
    records = [json.loads(line) for line in done.stdout.split("\n") if line.startswith("{")]
    result = {"code": done.returncode, "stderr": done.stderr, "records": records}
    json.dump(result | {"comments": api.comments}, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
