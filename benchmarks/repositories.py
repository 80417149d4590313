"""The repositories that the benchmarks run in."""

from __future__ import annotations

import hashlib
import json
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path


def git(folder: Path, *args: str) -> None:
    identity = ("-c", "user.name=Bench", "-c", "user.email=bench@example.invalid")
    command = ("git", *identity, "-c", "gc.auto=0", *args)
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def commit_all(folder: Path) -> Path:
    git(folder, "init", "--quiet")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message", "start")
    git(folder, "repack", "-adq", "--window=0")
    return folder


def settled(folder: Path) -> Path:
    """Git rereads each file that was written in the same second as its index, on every call."""
    time.sleep(1)
    git(folder, "update-index", "--refresh")
    return folder


def write_baseline(
    folder: Path, name: str, command: str, output: str, inputs: Sequence[str] = ()
) -> None:
    meta = {
        "mode": "cmd",
        "command": command,
        "file": None,
        "exitCode": 0,
        "sha256": hashlib.sha256(output.encode()).hexdigest(),
        "createdAt": "2026-01-01T00:00:00.000Z",
        "normalizeEol": False,
        "stripAnsi": False,
        **({"inputs": inputs} if inputs else {}),
    }
    write(folder / ".golden" / name / "output.txt", output)
    write(folder / ".golden" / name / "meta.json", json.dumps(meta, indent=2) + "\n")


def idle_commit(folder: Path, files: int, baselines: int) -> Path:
    """A staged source file that reaches no preset, inline snapshot or baseline's input glob."""
    for number in range(files):
        write(folder / f"src/p{number // 100}/m{number}.py", f"VALUE = {number % 100}\n")
    for number in range(baselines):
        write_baseline(
            folder, f"b{number}", f"echo {number}", f"{number}\n", [f"src/p{number}/*.py"]
        )
    write(folder / ".golden/config.toml", '[guard]\npresets = ["jest", "go"]\ninline = true\n')
    write(folder / "web/__snapshots__/a.test.js.snap", "snapshot\n")
    write(folder / "pkg/testdata/a.golden", "snapshot\n")
    write(folder / "tools/build.py", "VALUE = 1\n")
    commit_all(folder)
    write(folder / "tools/build.py", "VALUE = 2\n")
    git(folder, "add", "tools/build.py")
    return folder


def small_commands(folder: Path, count: int) -> Path:
    """The same commands as baselines, as lines for xargs, and as prysk tests."""
    commands = [f"cat data/{number}.txt" for number in range(count)]
    for number, command in enumerate(commands):
        write(folder / f"data/{number}.txt", f"value {number}\n")
        write_baseline(folder, f"b{number}", command, f"value {number}\n")
        write(
            folder / f"cram/{number}.t",
            f"  $ cat $TESTDIR/../data/{number}.txt\n  value {number}\n",
        )
    write(folder / "commands.txt", "".join(f"{command}\0" for command in commands))
    return settled(commit_all(folder))


def drifted_output(folder: Path, lines: int) -> Path:
    """A baseline of which every second line no longer matches."""
    old = "".join(f"row {number} has the value {number * 7}\n" for number in range(lines))
    new = "".join(
        f"row {number} has the value {number * 7 + number % 2}\n" for number in range(lines)
    )
    write_baseline(folder, "big", "cat new.txt", old)
    write(folder / "new.txt", new)
    return commit_all(folder)
