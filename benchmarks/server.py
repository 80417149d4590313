"""The pre-receive hook costs no more than `verify` of the same range in a clone."""

from __future__ import annotations

import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import SCRIPTS, VERIFY, Job, Row, measure
from benchmarks.repositories import git, idle_commit, write

PROGRAM = SCRIPTS / "golden-hooks"


def pre_receive(scratch: Path) -> Iterator[Row]:
    clone = idle_commit(scratch / "clone", 10_000, 0)
    git(clone, "commit", "--quiet", "--message", "reaches nothing")
    yield _compared("reaches nothing", clone, scratch / "idle.git", 0)
    write(clone / "pkg/testdata/a.golden", "rewritten\n")
    git(clone, "commit", "--quiet", "--all", "--message", "rewrite")
    yield _compared("is refused", clone, scratch / "refused.git", 1)


def _compared(outcome: str, clone: Path, bare: Path, code: int) -> Row:
    """The clone's last commit, pushed to a server that has its parent."""
    query = ("git", "rev-parse", "HEAD~", "HEAD", "--symbolic-full-name", "HEAD")
    old, new, ref = subprocess.check_output(query, cwd=clone, text=True).split()
    git(clone, "clone", "--quiet", "--bare", ".", str(bare))
    git(bare, "update-ref", ref, old)
    write(bare / "update", f"{old} {new} {ref}\n")
    quarantined = {"GIT_DIR": ".", "GIT_QUARANTINE_PATH": str(bare / "objects")}
    verify, hook = measure(
        Job((*VERIFY, "--only", "markers,ledger", "--base", old), clone, code),
        Job((PROGRAM, "hook", "pre-receive"), bare, code, bare / "update", quarantined),
        rounds=25,
    )
    work = f"`hook pre-receive`, a push that {outcome}; 10,000 files: {hook}"
    return Row(work, f"`verify --base`: {verify}", hook.seconds / verify.seconds, 1)


GROUPS = (pre_receive,)
