"""`log` of one file in a long history, against `git log --follow`."""

from __future__ import annotations

import hashlib
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import SCRIPTS, Job, Row, measure
from benchmarks.repositories import git
from golden_hooks.guard.marker import marker_file
from golden_hooks.guard.model import Address, Approval, Step

COMMITS = 10_000
_SOURCES, _SNAPSHOTS = 2_000, 10
_UPDATE_EVERY = 10
"""So each snapshot has 100 updates, and history has 1,000 markers."""


def _value(number: int) -> bytes:
    return b"".join(b"row %d\n" % row for row in range(20)) + b"total %d\n" % number


def _blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()


def _snapshot(number: int) -> str:
    return f"src/p{number % _SNAPSHOTS}/testdata/out.golden"


def _source(number: int) -> str:
    return f"src/p{number % 50}/m{number % _SOURCES}.py"


def long_history(folder: Path, *, squashed: bool, unapproved_every: int = 0) -> Path:
    """With `squashed`, each marker was written some commits before it landed."""
    git(folder.parent, "init", "--quiet", "--initial-branch=main", folder.name)
    importer = subprocess.Popen(
        ("git", "fast-import", "--quiet"), cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    files = {_source(number): b"VALUE = 0\n" for number in range(_SOURCES)}
    files |= {_snapshot(number): _value(0) for number in range(_SNAPSHOTS)}
    files[".golden/config.toml"] = b'[guard]\npresets = ["go"]\n'
    values = dict(files)
    with importer:
        for number in range(1, COMMITS + 1):
            importer.stdin.write(
                b"commit refs/heads/main\nmark :%d\n" % number
                + b"committer Bench <bench@example.invalid> %d +0000\ndata 4\nwork\n" % number
                + b"".join(
                    b"M 100644 inline %b\ndata %d\n%b\n" % (path.encode(), len(data), data)
                    for path, data in files.items()
                )
            )
            files = {_source(number): b"VALUE = %d\n" % number}
            if number % _UPDATE_EVERY:
                continue
            path = _snapshot(update := number // _UPDATE_EVERY)
            old, values[path] = values[path], _value(number)
            files[path] = values[path]
            if unapproved_every and update // _SNAPSHOTS % unapproved_every == 0:
                continue
            importer.stdin.write(b"get-mark :%d\n" % (number - 5 * squashed))
            importer.stdin.flush()
            after = importer.stdout.readline().decode().strip()
            step = Step(Address(path), _blob_id(old), _blob_id(values[path]))
            approval = Approval("marker", "", f"update {number}", fork=after)
            files.update([marker_file(approval, [step], "2026-01-01")])
    git(folder, "repack", "-adfq")
    return folder


def log(scratch: Path) -> Iterator[Row]:
    cases = {
        "100 approved updates of the file": {"squashed": False},
        "the same, squashed, a tenth with no marker": {"squashed": True, "unapproved_every": 10},
    }
    for at, (work, shape) in enumerate(cases.items()):
        folder = long_history(scratch / f"log{at}", **shape)
        follow, ours = measure(
            Job(("git", "log", "--follow", "--", _snapshot(1)), folder),
            Job((SCRIPTS / "golden-hooks", "log", _snapshot(1)), folder),
            rounds=7,
        )
        work = f"`log FILE`, {COMMITS:,} commits, {work}: {ours}"
        yield Row(work, f"`git log --follow`: {follow}", ours.seconds / follow.seconds, 3)


GROUPS = (log,)
