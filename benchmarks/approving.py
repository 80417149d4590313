"""Approving by id costs about as much as approving everything."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import SCRIPTS, VERIFY, Job, Row, measure
from benchmarks.repositories import git, write

CHANGES = 1_000
# Each run first undoes the one before it.
APPROVE = (
    *("sh", "-c", 'git reset --quiet && rm -rf .golden/.updates && exec "$@"', "sh"),
    *(SCRIPTS / "golden-hooks", "approve", "--reason", "intended"),
)


def approving_ids(scratch: Path) -> Iterator[Row]:
    for files in (CHANGES, 1):
        folder = _updated(scratch / f"ids{files}", files)
        report = subprocess.run((*VERIFY, "--format=json"), cwd=folder, capture_output=True)
        findings = json.loads(report.stdout)["findings"]
        ids = [finding["id"] for finding in findings if finding["severity"] == "error"]
        assert len(ids) == CHANGES
        jobs = (Job((*APPROVE, *words), folder) for words in (ids, ["--all"]))
        by_id, everything = measure(*jobs, rounds=5)
        work = f"approving {CHANGES:,} ids in {files:,} files, each staged in part: {by_id}"
        yield Row(work, f"`approve --all`: {everything}", by_id.seconds / everything.seconds, 2)


def _updated(folder: Path, files: int) -> Path:
    """Every snapshot is rewritten on disk, and each file gains one that is not to be staged."""

    def write_all(word: str, extra: str) -> None:
        for file in range(files):
            numbers = range(file, CHANGES, files)
            entries = (f"exports[`t{n} 1`] = `\npage {n}\n{word} 20\n`;\n\n" for n in numbers)
            write(folder / f"__snapshots__/f{file}.test.js.snap", "".join(entries) + extra)

    git(folder.parent, "init", "--quiet", "--initial-branch=main", folder.name)
    write(folder / ".golden/config.toml", "[guard]\n")
    write_all("Tax", "")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message", "start")
    write_all("VAT", "exports[`new 1`] = `1`;\n")
    return folder


GROUPS = (approving_ids,)
