"""Run act against the mock API. act reaches outward as it starts, so this insists on a network
namespace with nothing but loopback: `unshare -n python -m tests.github.under_act ...`.
"""

import json
import os
import subprocess
import sys

from tests.github.servers import CommentApi, serving
from tests.github.support import TOKEN


def main(workspace, scratch, action, wheels):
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
        job = {
            "GITHUB_REPOSITORY": "o/r",
            "GITHUB_API_URL": api.base,
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": wheels,
            "PIP_CONFIG_FILE": os.devnull,
        }
        command = [
            *("act", "pull_request", "-e", f"{scratch}/event.json", "--json"),
            *("-P", "ubuntu-latest=-self-hosted", "--action-offline-mode"),
            *("--container-daemon-socket", "-", "--no-cache-server"),
            *("--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1"),
            *("-s", f"GITHUB_TOKEN={TOKEN}"),
            *("--local-repository", f"example/golden-hooks@v1={action}"),
            *(f"--env={name}={value}" for name, value in job.items()),
        ]
        done = subprocess.run(command, cwd=workspace, env=env, capture_output=True, text=True)
    records = [json.loads(line) for line in done.stdout.split("\n") if line.startswith("{")]
    result = {"code": done.returncode, "stderr": done.stderr, "records": records}
    json.dump(result | {"comments": api.comments}, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
