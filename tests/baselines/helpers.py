"""Baselines written without the command line, for tests that are about something else."""

import hashlib
import json
import shlex
import sys

PYTHON = shlex.quote(sys.executable)


def plant(folder, name, output, command=None, home=".", **keys):
    """A baseline as golden-lock would write it, with any further keys."""
    data = output if isinstance(output, bytes) else output.encode()
    meta = {
        "mode": "cmd" if command else "file",
        "command": command,
        "file": None,
        "exitCode": 0 if command else None,
        "sha256": hashlib.sha256(data).hexdigest(),
        "createdAt": "2020-01-02T03:04:05.678Z",
        "normalizeEol": False,
        "stripAnsi": False,
    }
    folder.write(f"{home}/.golden/{name}/output.txt", data)
    folder.write(f"{home}/.golden/{name}/meta.json", json.dumps(meta | keys, indent=2) + "\n")


def meta_of(folder, name):
    return json.loads(folder.read(f".golden/{name}/meta.json"))


def output_of(folder, name):
    return (folder / f".golden/{name}/output.txt").read_bytes()


def verify(repo, *args, **options):
    return repo.verify("--only", "baselines", *args, **options)


def by_baseline(result):
    """The rule of each baseline's one finding."""
    rules = {finding["baseline"]: finding["rule"] for finding in result.findings()}
    assert len(rules) == len(result.findings()), result.stdout
    return rules
