"""A family against as many single baselines with the same commands, inputs and settings."""

from __future__ import annotations

import json
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks import repositories
from benchmarks.measure import SCRIPTS, VERIFY, Job, Row, measure

MEMBERS = 1000
CHECK = (SCRIPTS / "golden-hooks", "check")
# The two run the same processes, so only the noise of the measurement is allowed for.
TARGET = 1.05


def families(scratch: Path) -> Iterator[Row]:
    family = _family(scratch / "family")
    singles = _as_singles(family, scratch / "singles")
    for folder in (family, singles):
        repositories.commit_all(folder)
    for name, command in (("verify --all", (*VERIFY, "--all")), ("check", CHECK)):
        yield _row(f"`{name}`", command, family, singles, rounds=11)
    for folder in (family, singles):
        repositories.write(folder / "data/0.txt", "value 0\nnot printed\n")
        repositories.git(folder, "add", "--all")
    yield _row("one input staged", (*VERIFY, "--staged"), family, singles, rounds=15)


def _row(work: str, command: tuple[str | Path, ...], *folders: Path, rounds: int) -> Row:
    ours, theirs = measure(*(Job(command, folder) for folder in folders), rounds=rounds)
    against = f"{MEMBERS:,} single baselines: {theirs}"
    ratio = ours.seconds / theirs.seconds
    return Row(f"{work}, a family of {MEMBERS:,}: {ours}", against, ratio, TARGET)


def _family(folder: Path) -> Path:
    for number in range(MEMBERS):
        repositories.write(folder / f"data/{number}.txt", f"value {number}\n")
    repositories.write(folder / "src/first.sed", "q\n")
    freeze = ("freeze", "all", "--each", "data/*.txt", "--input", "src/*", "--once")
    command = (CHECK[0], *freeze, "--cmd", "sed -f src/first.sed {input}")
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return folder


def _as_singles(family: Path, folder: Path) -> Path:
    shutil.copytree(family, folder)
    for file in list(folder.glob(".golden/*/meta.json")):
        meta = json.loads(file.read_text())
        del meta["family"]
        file.write_text(json.dumps(meta, indent=2) + "\n")
        file.parent.rename(file.parent.with_name(file.parent.name.replace("--", "-")))
    return folder


GROUPS = (families,)
