"""Commands that write a file in a private copy, against plain ones in the same large repository."""

from __future__ import annotations

import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks import repositories
from benchmarks.measure import SCRIPTS, VERIFY, Job, Row, measure

COMMANDS, FILES = 200, 10_000


def writes(scratch: Path) -> Iterator[Row]:
    plain = _project(scratch / "plain", "--cmd", "cat {input}")
    writing = _project(scratch / "writing", "--cmd", "cat {input} > out.txt", "--writes", "out.txt")
    (temporary := scratch / "temporary").mkdir()
    verify, variables = (*VERIFY, "--all"), {"TMPDIR": str(temporary)}
    forgetting = ("sh", "-c", 'TMPDIR=$(mktemp -d) "$@"', "sh", *verify)
    theirs, kept, first = measure(
        Job(verify, plain),
        Job(verify, writing, variables=variables),
        Job(forgetting, writing, variables=variables),
        rounds=7,
    )
    work, against = f"{COMMANDS} commands with `--writes`, {FILES:,} files", f"plain ones: {theirs}"
    yield Row(f"{work}: {kept}", against, kept.seconds / theirs.seconds, 2)
    yield Row(f"{work}, on the first run: {first}", against, first.seconds / theirs.seconds)


def _project(folder: Path, *flags: str) -> Path:
    for number in range(COMMANDS):
        repositories.write(folder / f"data/{number}.txt", f"value {number}\n")
    freeze = (SCRIPTS / "golden-hooks", "freeze", "all", "--each", "data/*.txt", "--once", *flags)
    subprocess.run(freeze, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    for number in range(FILES - COMMANDS):
        repositories.write(folder / f"src/{number // 50}/{number}.py", f"VALUE = {number}\n" * 50)
    return repositories.settled(repositories.commit_all(folder))


GROUPS = (writes,)
