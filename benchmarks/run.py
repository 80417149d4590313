"""Measure golden-hooks against its targets: `make bench`, or `make bench ARGS='idle diff'`."""

from __future__ import annotations

import importlib
import os
import pkgutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import repositories
from benchmarks.ledger_data import append_events, write_ledger
from benchmarks.measure import SCRIPTS, VERIFY, Job, Row, measure
from golden_hooks.common.system import cpu_count

REWIND = SCRIPTS / "rewind"
HOOK = (SCRIPTS / "golden-hooks", "hook", "pre-commit")
LIBRARIES = "argparse, subprocess, tomli, typing"
LOADS = "import json\nfor line in open('.rewind/journal.jsonl', 'rb'): json.loads(line)"


def idle(scratch: Path) -> Iterator[Row]:
    bare = repositories.idle_commit(scratch / "bare", 10_000, 0)
    small = repositories.idle_commit(scratch / "small", 10_000, 20)
    large = repositories.idle_commit(scratch / "large", 100_000, 1_000)
    python, imports, hook, staged, few, many = measure(
        Job((sys.executable, "-c", "pass"), bare),
        Job((sys.executable, "-c", f"import {LIBRARIES}"), bare),
        Job(HOOK, bare, variables={"GIT_INDEX_FILE": ".git/index"}),  # As `git commit` sets it.
        *(Job((*VERIFY, "--staged"), folder) for folder in (bare, small, large)),
        rounds=25,
    )
    for work, cost, target in (
        ("`verify --staged`, reaching nothing; 10,000 files, presets and `inline`", staged, 5),
        ("the same as `hook pre-commit`", hook, 5),
        (f"only `import {LIBRARIES}`", imports, None),
        ("the first row with 20 baselines", few, None),
    ):
        against = f"`python -c pass`: {python}"
        yield Row(f"{work}: {cost}", against, cost.seconds / python.seconds, target)
    work = "the same with 100,000 files and 1,000 baselines"
    yield Row(f"{work}: {many}", "the row above", many.seconds / few.seconds, 3)


def commands(scratch: Path) -> Iterator[Row]:
    folder = repositories.small_commands(scratch / "commands", 200)
    xargs, ours, prysk = measure(
        Job(("sh", "-c", f"xargs -0 -n1 -P{cpu_count()} sh -c < commands.txt"), folder),
        Job((*VERIFY, "--all"), folder),
        Job((SCRIPTS / "prysk", "cram"), folder),
        rounds=9,
    )
    against = f"`xargs -P`: {xargs}"
    yield Row(f"`verify --all`, 200 commands: {ours}", against, ours.seconds / xargs.seconds, 1.8)
    yield Row(f"prysk, the same commands: {prysk}", against, prysk.seconds / xargs.seconds)


def diff(scratch: Path) -> Iterator[Row]:
    sizes = (2, 100_000, 1_000_000)
    folders = [repositories.drifted_output(scratch / f"diff{size}", size) for size in sizes]
    git, start, ours, tenfold = measure(
        Job(("git", "diff", "--no-index", ".golden/big/output.txt", "new.txt"), folders[1], 1),
        *(Job((*VERIFY, "--all"), folder, 1) for folder in folders),
        rounds=7,
    )
    work = f"report of 100,000 lines, every second one changed: {ours} less {start} for 2 lines"
    beyond = ours.seconds - start.seconds
    yield Row(work, f"`git diff --no-index`: {git}", beyond / git.seconds, 5)
    yield Row(
        f"the same with 1,000,000 lines: {tenfold}", "100,000", tenfold.seconds / ours.seconds
    )
    yield Row("its memory", "100,000", tenfold.mebibytes / ours.mebibytes)


def ledger(scratch: Path) -> Iterator[Row]:
    tiny, tenth, large = (_ledger(scratch, events) for events in (100, 10_000, 100_000))
    audit = (*VERIFY, "--staged", "--all")
    loads, full, on_disk, smaller = measure(
        Job((sys.executable, "-c", LOADS), large),
        Job(audit, large),
        Job((REWIND, "verify-integrity"), large),
        Job(audit, tenth),
        rounds=3,
    )
    against = f"`json.loads` on each line: {loads}"
    for name, cost in (("`verify --all`", full), ("`rewind verify-integrity`", on_disk)):
        yield Row(f"{name}, 100,000 events: {cost}", against, cost.seconds / loads.seconds, 2.5)
        yield Row("its memory", "", cost.mebibytes, 300, " MiB")
    yield Row(
        "`verify --all`, 100,000 events", f"10,000: {smaller}", full.seconds / smaller.seconds
    )

    append_events(large, 10)
    repositories.git(large, "add", "--all")
    (appended,) = measure(Job((*VERIFY, "--staged"), large), rounds=3)
    work = f"`verify --staged`, 10 events appended: {appended}"
    yield Row(work, "the full audit", appended.seconds / full.seconds, 1 / 3)

    failing = (REWIND, "run", "sh", "-c", "echo broken >&2; exit 3")
    for command, code in (((REWIND, "history"), 0), ((REWIND, "show", "1"), 0), (failing, 3)):
        few, many = measure(Job(command, tiny, code), Job(command, large, code), rounds=9)
        work = f"`rewind {command[1]}`, 100,000 events: {many}"
        yield Row(work, f"100 events: {few}", many.seconds / few.seconds, 2)


def _ledger(scratch: Path, events: int) -> Path:
    folder = scratch / f"ledger{events}"
    folder.mkdir()
    write_ledger(folder, events)
    return repositories.commit_all(folder)


def main(names: list[str]) -> int:
    found = [idle, commands, diff, ledger]
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        found += getattr(importlib.import_module(f"benchmarks.{module.name}"), "GROUPS", ())
    groups = {group.__name__: group for group in found}
    if unknown := set(names) - groups.keys():
        raise SystemExit(f"unknown benchmark {min(unknown)}; choose from {', '.join(groups)}")
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
    print("| Work | Against | Measured | Target |\n|---|---|---|---|")
    missed = False
    for name in names or groups:
        with tempfile.TemporaryDirectory(prefix="golden-bench-") as scratch:
            for row in groups[name](Path(scratch)):
                print(row, flush=True)
                missed |= row.missed
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main(sys.argv[1:]))
