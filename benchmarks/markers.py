"""The cost of judging markers follows the change, not the repository or its past."""

from __future__ import annotations

import hashlib
import json
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path

from benchmarks.measure import SCRIPTS, VERIFY, Job, Row, measure
from benchmarks.repositories import git, write

Commit = Mapping[str, str | None]
"""The new content of each changed path; None deletes it."""

STAGED = (*VERIFY, "--staged")
UPDATES = ".golden/.updates"


def moved_and_edited(scratch: Path) -> Iterator[Row]:
    few, many = measure(*(Job(STAGED, _moved(scratch, n), 1) for n in (30, 300)), rounds=5)
    work = f"refusing 300 Jest files that were moved and edited: {many}"
    yield Row(work, f"30 files: {few}", many.seconds / few.seconds, 12)


def often_updated(scratch: Path) -> Iterator[Row]:
    folders = [_imported(scratch / f"updated{n}", _updates(n, files=1)) for n in (10, 1_000)]
    for folder in folders:
        write(folder / "f0.golden", "unapproved\n")
        git(folder, "add", "--all")
    few, many = measure(*(Job(STAGED, folder, 1) for folder in folders), rounds=9)
    work = f"refusing a file after 1,000 updates of it: {many}"
    yield Row(work, f"10 updates: {few}", many.seconds / few.seconds, 2)


def many_markers(scratch: Path) -> Iterator[Row]:
    for state in ("kept", "pruned"):
        folders = [_approved_after(scratch, count, state) for count in (100, 10_000)]
        few, many = measure(*(Job(STAGED, folder) for folder in folders), rounds=9)
        work = f"an approved commit after 10,000 markers, {state}: {many}"
        yield Row(work, f"100 markers: {few}", many.seconds / few.seconds, 2)


def clean_merge(scratch: Path) -> Iterator[Row]:
    """Both sides have approved an edit of each of 200 files, on lines far apart."""
    paths = [f"f{number}.golden" for number in range(200)]
    start = {path: "".join(f"{path} row {n}\n" for n in range(30)) for path in paths}
    merging = _imported(scratch / "merging", [_config("go") | start])
    for branch, row in (("main", "row 3\n"), ("work", "row 20\n")):
        git(merging, "checkout", "--quiet", "-B", branch, "main" if branch == "main" else "main^")
        for path, text in start.items():
            write(merging / path, text.replace(row, f"by {branch}\n"))
        _approve(merging)
        git(merging, "commit", "--quiet", "--message", branch)
    git(merging, "checkout", "--quiet", "main")
    git(merging, "merge", "--message", "merge", "work")
    merged = Path(shutil.copytree(merging, scratch / "merged"))
    git(merging, "reset", "--quiet", "--soft", "HEAD^")
    shutil.copy(merging / ".git/refs/heads/work", merging / ".git/MERGE_HEAD")
    hook, ranged = measure(
        Job(STAGED, merging), Job((*VERIFY, "--base", "HEAD^"), merged), rounds=7
    )
    work = f"committing a clean merge of 200 files that both sides updated: {hook}"
    yield Row(work, f"the same as a range: {ranged}", hook.seconds / ranged.seconds, 2)


def large_files(scratch: Path) -> Iterator[Row]:
    few, many = measure(*(Job(STAGED, _large(scratch, n), 1) for n in (10, 500)), rounds=1)
    work = f"memory to refuse 500 files of 1 MB: {many.mebibytes:.0f} MiB"
    yield Row(work, f"10 files: {few.mebibytes:.0f} MiB", many.mebibytes / few.mebibytes, 2)


def _config(preset: str) -> dict[str, str]:
    return {".golden/config.toml": f'[guard]\npresets = ["{preset}"]\n'}


def _approve(folder: Path) -> None:
    command = (SCRIPTS / "golden-hooks", "approve", "--all", "--reason", "intended")
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def _imported(folder: Path, commits: Iterable[Commit], *, check_out: bool = True) -> Path:
    """A repository whose main has these commits."""
    folder.mkdir()
    git(folder, "init", "--quiet", "--initial-branch=main")
    command = ("git", "-c", "core.compression=1", "fast-import", "--quiet")
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, text=True) as importer:
        assert importer.stdin
        for time, files in enumerate(commits, 1_700_000_000):
            committer = f"committer Bench <bench@example.invalid> {time} +0000"
            importer.stdin.write(f"commit refs/heads/main\n{committer}\ndata 1\nc\n")
            for path, text in files.items():
                added = f"M 100644 inline {path}\ndata {len(text or '')}\n{text}\n"
                importer.stdin.write(f"D {path}\n" if text is None else added)
    git(folder, "reset", "--quiet", "--hard" if check_out else "--mixed")
    return folder


def _staged(folder: Path, commits: Iterable[Commit], last: int = 1) -> Path:
    """A repository in which the `last` commits are only staged."""
    _imported(folder, commits, check_out=False)
    git(folder, "reset", "--quiet", "--soft", f"HEAD~{last}")
    return folder


def _moved(scratch: Path, count: int) -> Path:
    def files(home: str, word: str) -> dict[str, str]:
        text = "// Jest Snapshot v1\n\nexports[`t 1`] = `{} of {}`;\n\nexports[`u 1`] = `{}`;\n"
        return {
            f"{home}/__snapshots__/f{n}.test.js.snap": text.format(word, n, n) for n in range(count)
        }

    old = files("a", "line")
    moved = {**dict.fromkeys(old), **files("b", "LINE")}
    return _staged(scratch / f"moved{count}", [_config("jest") | old, moved])


def _large(scratch: Path, count: int) -> Path:
    body = "".join(f"{number:099}\n" for number in range(10_000))
    # One commit for each file and version, as all the texts at once would take a gigabyte.
    texts = (
        {f"f{n}.golden": f"{n} {word}\n{body}"} for word in ("old", "new") for n in range(count)
    )
    return _staged(scratch / f"large{count}", chain([_config("go")], texts), last=count)


def _updates(count: int, files: int) -> Iterator[Commit]:
    """Commits that each update one file, with a marker as the first release wrote it."""

    def blob(text: str) -> str:
        return hashlib.sha1(f"blob {len(text)}\0{text}".encode()).hexdigest()

    values = {f"f{number}.golden": f"start {number}\n" for number in range(files)}
    yield _config("go") | values
    for number in range(count):
        path, new = f"f{number % files}.golden", f"{number}\n"
        edit = hashlib.sha256(f"-{values[path]}+{new}".encode()).hexdigest()
        step = {"path": path, "from": blob(values[path]), "to": blob(new), "edits": [edit]}
        marker = json.dumps({"version": 1, "reason": "r", "changes": [step]}, indent=2) + "\n"
        seal = hashlib.sha256(marker.encode()).hexdigest()[:8]
        values[path] = new
        yield {path: new, f"{UPDATES}/2026-01-01-r-{seal}.json": marker}


def _approved_after(scratch: Path, count: int, state: str) -> Path:
    # Ten updates to a commit: each commit rewrites the tree that lists all the markers.
    first, *updates = _updates(count, files=50)
    commits = [first]
    for at in range(0, count, 10):
        commits.append(
            {path: text for files in updates[at : at + 10] for path, text in files.items()}
        )
    if state == "pruned":
        commits.append({UPDATES: None})
    folder = _imported(scratch / f"{state}{count}", commits)
    write(folder / "f0.golden", "approved\n")
    _approve(folder)
    return folder


GROUPS = (moved_and_edited, often_updated, many_markers, clean_merge, large_files)
