"""The cost of judging is linear in the values of one test, in new names, and in commits."""

from __future__ import annotations

import hashlib
import json
import subprocess
from collections import defaultdict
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


def many_names(scratch: Path, count: int = 300) -> Iterator[Row]:
    for kind, files in (
        ("retitled tests in one Jest file", _jest_tests),
        ("retitled `test.each` tests in one Jest file", partial(_jest_tests, each=True)),
        ("moved Jest test files", _jest_files),
        ("retitled Go tests, ten to a file", _go_tests),
        ("retitled Verify tests, ten to a class", _verify_tests),
    ):
        work = f"refusing {{}} {kind}, with their old snapshots left"
        yield _tenfold(work, scratch, count, partial(_left_behind, files))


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
    return {"__snapshots__/a.test.js.snap": _jest_file(values)}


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


Tests = Callable[[str, Sequence[str]], dict[str, str]]
"""Lays out tests whose names hold a word, and the snapshots with their values."""


def _jest_tests(word: str, values: Sequence[str], *, each: bool = False) -> dict[str, str]:
    call, gap, row = ('it.each(["eu"])', " in %s", " in eu") if each else ("it", "", "")
    titles = [f"{word} of case{at}x" for at in range(len(values))]
    tests = (f'{call}("{title}{gap}", () => expect(f()).toMatchSnapshot());\n' for title in titles)
    entries = (
        f"\nexports[`{title}{row} 1`] = `{value}`;\n"
        for title, value in zip(titles, values, strict=True)
    )
    return {"a.test.js": "".join(tests), "__snapshots__/a.test.js.snap": "".join(entries)}


def _jest_files(word: str, values: Sequence[str]) -> dict[str, str]:
    files = {}
    for at, value in enumerate(values):
        files[f"{word}/{at}/a.test.js"] = f'it("t", () => expect(f{at}()).toMatchSnapshot());\n'
        files[f"{word}/{at}/__snapshots__/a.test.js.snap"] = _jest_file([value])
    return files


def _go_tests(word: str, values: Sequence[str]) -> dict[str, str]:
    files: dict[str, str] = defaultdict(str)
    for at, value in enumerate(values):
        files[f"f{at // 10}_test.go"] += f"func Test{word}{at}x(t *T) {{ golden(t, f()) }}\n"
        files[f"testdata/Test{word}{at}x.golden"] = value
    return files


def _verify_tests(word: str, values: Sequence[str]) -> dict[str, str]:
    methods, files = defaultdict(str), {}
    for at, value in enumerate(values):
        methods[f"C{at // 10}Tests"] += f"  public Task {word}{at}x() => Verify(F());\n"
        files[f"tests/_snapshots/C{at // 10}Tests.{word}{at}x.verified.txt"] = value
    classes = {f"tests/{name}.cs": f"class {name}\n{{\n{own}}}\n" for name, own in methods.items()}
    return files | classes


def _left_behind(tests: Tests, folder: Path, count: int) -> Job:
    """Every value is a boolean and every third flips, so that each could be mistaken for any."""
    old = tests("Total", [str(at % 2 == 0) for at in range(count)])
    new: dict[str, str | None] = {
        **tests("Sum", [str((at % 2 == 0) != (at % 3 == 0)) for at in range(count)])
    }
    snapshots = [path for path in new if not path.endswith((".js", ".go", ".cs"))]
    for path, text in old.items():
        if path.endswith(".js") and path not in new:
            new[path] = None
        elif path in snapshots:
            new[path] = f"{new[path]}{text}"
    with _History(folder) as history:
        history.commit(_CONFIG | old)
        history.commit(new)
    return _verify(folder, "HEAD~", "unmarked-update", paths=max(len(snapshots) // 3, 1))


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


GROUPS = (many_values, many_names, many_commits)
