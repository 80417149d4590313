"""Put verdicts to another checkout of the product, which one long-lived process serves.

That process runs this file, and uses nothing of the product but the command line and its JSON.
"""

import contextlib
import functools
import io
import json
import os
import subprocess
import sys
from pathlib import Path


def refused_by(checkout, repository, base, message):
    """The path and entry of each error on the index, or since `base`."""
    words = ["verify", "--base", base] if base else ["verify", "--staged"]
    if message is not None:
        (file := repository / ".git/COMMIT_EDITMSG").write_text(message)
        words = ["hook", "commit-msg", str(file)]
    server = _server(checkout)
    print(json.dumps([str(repository), words]), file=server.stdin, flush=True)
    report, complaint = json.loads(server.stdout.readline())
    if not report:
        return {(f"no verdict: {complaint.splitlines()[-1]}", None)}
    findings = json.loads(report)["findings"]
    return {(it["path"], it.get("entry")) for it in findings if it["severity"] == "error"}


@functools.cache
def _server(checkout):
    return subprocess.Popen(
        [sys.executable, "-P", __file__],
        env={**os.environ, "PYTHONPATH": str(checkout)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def _serve():
    from golden_hooks.cli import main

    assert Path(main.__file__).is_relative_to(os.environ["PYTHONPATH"]), main.__file__
    for line in sys.stdin:
        repository, words = json.loads(line)
        report = io.TextIOWrapper(io.BytesIO(), write_through=True)
        with (
            contextlib.chdir(repository),
            contextlib.redirect_stdout(report),
            contextlib.redirect_stderr(io.StringIO()) as complaint,
        ):
            main.main([*words, "--only", "markers", "--format", "json"])
        print(json.dumps([report.buffer.getvalue().decode(), complaint.getvalue()]), flush=True)


if __name__ == "__main__":
    _serve()
