"""The cost of judging is linear in the values of one test, and in the commits of a range."""

from __future__ import annotations

import hashlib
import json
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

from benchmarks.measure import SCRIPTS, VERIFY, Job, Row, measure
from benchmarks.repositories import git, write

_CONFIG = {
    ".golden/config.toml": 'main_lines = ["main", "release"]\n\n'
    '[guard]\npresets = ["jest"]\ninline = true\ndrafts = true\n'
}
_UPDATES = ".golden/.updates"
_MERGED_FILES = 39


def many_values(scratch: Path, count: int = 190) -> Iterator[Row]:
    for place, files in (("snapshot file", _in_snapshot_file), ("inline", _inline)):
        work = f"refusing {{}} booleans of one test ({place})"
        yield _tenfold(work, scratch, count, partial(_refused_booleans, files))
        work = f"passing {{}} approved values of one test ({place})"
        yield _tenfold(work, scratch, count, partial(_approved_values, files))


def many_commits(scratch: Path, edits: int = 31, merged: int = 12) -> Iterator[Row]:
    work = "promoting main after {} approved edits of one file and `prune`"
    yield _tenfold(work, scratch, edits, _promotion)
    work = f"refusing a merged branch of {{}} commits that change {_MERGED_FILES} snapshot files"
    yield _tenfold(work, scratch, merged, _merged_branch)


def _tenfold(work: str, scratch: Path, count: int, build: Callable[[Path, int], Job]) -> Row:
    jobs = [build(scratch / work.format(size), size) for size in (count, 10 * count)]
    few, many = measure(*jobs, rounds=5)
    work = f"{work.format(f'{10 * count:,}')}: {many}"
    return Row(work, f"{count:,}: {few}", many.seconds / few.seconds, 12)


def _verify(folder: Path, base: str, rule: str, paths: int) -> Job:
    """The job that judges main against `base`, once it has reported `rule` for so many paths."""
    job = Job((*VERIFY, "--base", base), folder, exit_code=int(rule == "unmarked-update"))
    done = subprocess.run((*job.command, "--format", "json"), cwd=folder, capture_output=True)
    findings = json.loads(done.stdout)["findings"]
    reported = {finding["path"] for finding in findings if finding["rule"] == rule}
    if (done.returncode, len(reported)) != (job.exit_code, paths):
        rules = sorted({finding["rule"] for finding in findings})
        raise RuntimeError(f"{folder.name}: expected {rule} in {paths} files, but got {rules}")
    return job


Files = Callable[[Sequence[int]], dict[str, str]]
"""Lays out the values of one test."""


def _jest_file(values: Sequence[object]) -> str:
    entries = (f"\nexports[`t {at}`] = `{value}`;\n" for at, value in enumerate(values, 1))
    return "// Jest Snapshot v1\n" + "".join(entries)


def _in_snapshot_file(values: Sequence[int]) -> dict[str, str]:
    # The test's source changes too, which is what allows its values to be renumbered.
    source = f"// {sum(values)} in {len(values)} values\n"
    return {"a.test.js": source, "__snapshots__/a.test.js.snap": _jest_file(values)}


def _inline(values: Sequence[int]) -> dict[str, str]:
    lines = (f"  expect(next()).toMatchInlineSnapshot(`{value}`);\n" for value in values)
    return {"a.test.js": f"it('t', () => {{\n{''.join(lines)}}});\n"}


def _refused_booleans(files: Files, folder: Path, count: int) -> Job:
    """Half of the values flip and one is added, so that very many renumberings nearly fit."""
    with _History(folder) as history:
        history.commit(_CONFIG | files([at * at // 3 % 2 for at in range(count)]))
        history.commit(files([(at * at // 3 + at // 2) % 2 for at in range(count + 1)]))
    return _verify(folder, "HEAD~", "unmarked-update", paths=1)


def _approved_values(files: Files, folder: Path, count: int) -> Job:
    with _History(folder) as history:
        history.commit(_CONFIG | files([at * 7 for at in range(count)]))
    for path, text in files([at * 7 + 1 for at in range(count)]).items():
        write(folder / path, text)
    approve = (SCRIPTS / "golden-hooks", "approve", "--all", "--reason", "intended")
    subprocess.run(approve, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    git(folder, "commit", "--quiet", "--all", "--message", "work")
    return _verify(folder, "HEAD~", "marked-update", paths=1)


def _promotion(folder: Path, edits: int) -> Job:
    path = "__snapshots__/total.txt"
    values = [f"total {number}\n" for number in range(edits + 1)]
    with _History(folder) as history:
        last = history.commit(_CONFIG | {path: values[0]})
        for old, new in pairwise(values):
            last = history.commit({path: new} | _marker(path, old, new, after=last))
        history.commit({_UPDATES: None})  # As `prune` does.
    git(folder, "branch", "release", f"main~{edits + 1}")
    return _verify(folder, "release", "marked-update", paths=1)


def _merged_branch(folder: Path, commits: int) -> Job:
    """Each commit edits four files, so that both sizes change them all."""
    paths = [f"__snapshots__/f{number}.test.js.snap" for number in range(_MERGED_FILES)]

    def version(path: str, number: int) -> str:
        return _jest_file([f"{path} row {row} of version {number}" for row in range(5)])

    changed: dict[str, str] = {}
    with _History(folder) as history:
        history.commit(_CONFIG | {path: version(path, 0) for path in paths})
        for number in range(1, commits + 1):
            edited = (paths[(4 * number + at) % len(paths)] for at in range(4))
            files = {path: version(path, number) for path in edited}
            history.commit(files, branch="work", parent="from refs/heads/main\n" * (number == 1))
            changed |= files
        history.commit({"notes.txt": "main moves on\n"})
        history.commit(changed, parent="merge refs/heads/work\n")
    return _verify(folder, "HEAD~", "unmarked-update", paths=len(changed))


def _marker(path: str, old: str, new: str, after: str) -> dict[str, str]:
    """A marker in the format of docs/markers.md: running `approve` for each would take minutes."""

    def blob(text: str) -> str:
        return hashlib.sha1(f"blob {len(text)}\0{text}".encode()).hexdigest()

    step = {"path": path, "from": blob(old), "to": blob(new)}
    marker = {"version": 2, "reason": "intended", "after": after, "changes": [step]}
    text = json.dumps(marker, sort_keys=True, separators=(",", ":"))
    seal = hashlib.sha256(text.encode()).hexdigest()[:12]
    return {f"{_UPDATES}/2026-01-01-intended-{seal}.json": text}


class _History:
    """A new repository, written by `git fast-import`. Leaving the block checks out main."""

    def __init__(self, folder: Path) -> None:
        git(folder.parent, "init", "--quiet", "--initial-branch=main", folder.name)
        self._folder, self._count = folder, 0
        command, pipe = ("git", "fast-import", "--quiet"), subprocess.PIPE
        self._importer = subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, text=True)

    def __enter__(self) -> _History:
        return self

    def __exit__(self, *_: object) -> None:
        self._importer.communicate()
        if self._importer.returncode:
            raise RuntimeError(f"git fast-import failed in {self._folder}")
        git(self._folder, "reset", "--quiet", "--hard")

    def commit(
        self, files: Mapping[str, str | None], branch: str = "main", parent: str = ""
    ) -> str:
        """Commit the files, deleting those that are None, and return the commit's id."""
        self._count += 1
        stream = self._importer.stdin
        committer = f"committer Bench <bench@example.invalid> {1_700_000_000 + self._count} +0000"
        stream.write(f"commit refs/heads/{branch}\nmark :{self._count}\n{committer}\n")
        stream.write(f"data 5\nwork\n{parent}")
        for path, text in files.items():
            added = f"M 100644 inline {path}\ndata {len(text or '')}\n{text}\n"
            stream.write(f"D {path}\n" if text is None else added)
        stream.write(f"\nget-mark :{self._count}\n")
        stream.flush()
        return self._importer.stdout.readline().strip()


GROUPS = (many_values, many_commits)
