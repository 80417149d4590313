"""Baselines written without the command line, for tests that are about something else."""

import json
import shlex
import sys

PYTHON = shlex.quote(sys.executable)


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
