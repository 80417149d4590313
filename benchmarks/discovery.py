"""How long `init` and `doctor` take to find the expected outputs among 100,000 files."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import SCRIPTS, Job, Row, measure
from benchmarks.repositories import commit_all, write

_TEST = 'test("renders", () => {\n  expect(render("a.md")).toBe(read("a.html"));\n});\n' * 40
_CASE = (
    "src/{}.ts",
    "src/{}.css",
    "src/{}/index.ts",
    "src/{}/view.tsx",
    "src/__snapshots__/{}.test.ts.snap",
    "test/cases/{}/input.js",
    "test/cases/{}/output.js",
    "test/pages/{}.md",
    "test/pages/{}.html",
)


def discovery(scratch: Path) -> Iterator[Row]:
    folder = scratch / "monorepo"
    for number in range(10_000):
        package = folder / f"packages/p{number // 50}"
        write(package / f"src/m{number}.test.ts", _TEST)
        for name in _CASE:
            write(package / name.format(f"m{number}"), "1\n")
    commit_all(folder)
    program = SCRIPTS / "golden-hooks"
    init, doctor = measure(
        Job((program, "init", "--suggested", "--dry-run"), folder),
        Job((program, "doctor"), folder, exit_code=1),
        rounds=1,
    )
    yield Row("`init --suggested` on 100,000 files, 60% of them tests", "", init.seconds, 5, " s")
    yield Row("`doctor` on the same", "", doctor.seconds, unit=" s")


GROUPS = (discovery,)
