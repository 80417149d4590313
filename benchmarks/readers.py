"""How the time and memory of each reader grow when a file is ten times its usual size."""

from __future__ import annotations

import time
import tracemalloc
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import Row
from golden_hooks.expectations.inline.table import inline_expectations
from golden_hooks.expectations.table import stored_expectations

_USUAL_BYTES = 30_000
_TARGET = 13
"""Ten, and room for the processor's caches and for tables that double as they grow."""
_ROUNDS = 3
_numbers = count(10**7)


class Sample(NamedTuple):
    """A file's text. `@N` stands for a new number each time, and `@V` for a value's lines."""

    path: str
    entry: str
    line: str = "line @N\n"
    opening: str = ""
    closing: str = ""

    def text(self, entries: int, lines: int) -> bytes:
        """No two texts share a value, so nothing that a reader remembers can help it."""
        body = self.entry.replace("@V", self.line * lines) * entries
        first, *rest = f"{self.opening}{body}{self.closing}".split("@N")
        return (first + "".join(f"{next(_numbers)}{piece}" for piece in rest)).encode()


_API = "## API Report File for x\n"
SAMPLES = {
    "Jest": Sample("a.js.snap", "exports[`t@N 1`] = `\n@V`;\n\n", opening="// Jest Snapshot v1\n"),
    "syrupy": Sample("a.ambr", "# name: test_@N\n@V# ---\n", "  line @N\n"),
    "go-snaps": Sample("a.snap", "\n[Test@N - 1]\n@V---\n"),
    "testthat": Sample("_snaps/a.md", "# t@N\n\n@V\n", "    line @N\n"),
    "insta": Sample("a.snap", "@V", opening="---\nsource: a.rs\n---\n"),
    "API Extractor, Kotlin": Sample("a.api.md", "class C@N {\n@V}\n", "    m@N(): void;\n", _API),
    ".NET": Sample("PublicAPI.Shipped.txt", "@V", "C.M@N() -> void\n"),
    "`meta.json`": Sample(".golden/a/meta.json", '"k@N": [@V0],', '"@N",\n', "{", '"z": 0}'),
    "JavaScript": Sample("a.ts", "it('@N', () => {expect(f()).toMatchInlineSnapshot(`\n@V`)});\n"),
    "Rust": Sample("a.rs", '#[test]\nfn t@N() { assert_snapshot!(f(), @"\n@V"); }\n'),
    "Python": Sample("a.py", "def test_@N():\n  assert f() == snapshot([\n@V])\n", "Row(id=@N),\n"),
    "Python comments": Sample(
        "a.py", "def test_@N():\n  assert f() == snapshot(1)\n@V  pass\n", "  # line @N\n"
    ),
    "JavaScript comments": Sample(
        "a.ts",
        "it('@N', () => {expect(f()).toMatchInlineSnapshot(`1`); g()\n@V.h()});\n",
        "// line @N\n",
    ),
    "Go": Sample(
        "a_test.go",
        "func Test@N(t *T) { autogold.Expect([]Row{\n@V}).Equal(t, f()) }\n",
        "{ID: @N},\n",
        "package a\n",
    ),
    "cram": Sample("a.t", "  $ show @N\n@V", "  line @N\n"),
    "trycmd": Sample("a.trycmd", "```\n$ show @N\n@V```\n"),
    "trycmd's TOML": Sample("tests/cmd/a.toml", "@V", "line @N\n", "args=''\nstdout='''", "'''"),
    "testscript": Sample("a.txtar", "-- f@N --\n@V", opening="cmp stdout a\n-- a --\n"),
}


def readers(scratch: Path) -> Iterator[Row]:
    """For each reader, the worse of a file of many short values and a file of one long value."""
    for name, sample in SAMPLES.items():
        entries = _USUAL_BYTES // len(sample.text(1, 5))
        lines = _USUAL_BYTES // (len(sample.text(1, 1)) - len(sample.text(1, 0)))
        growth = [
            _growth(sample, (entries, 5), (10 * entries, 5)),
            _growth(sample, (1, lines), (1, 10 * lines)),
        ]
        for kind, ratios in zip(("CPU time", "memory"), zip(*growth, strict=True), strict=True):
            yield Row(f"{name}: {kind} to read 300 kB", "30 kB", max(ratios), _TARGET)


def _growth(sample: Sample, usual: tuple[int, int], large: tuple[int, int]) -> tuple[float, float]:
    runs = [[_seconds(sample, size) for size in (usual, large)] for _ in range(_ROUNDS)]
    fast, slow = map(min, zip(*runs, strict=True))
    return slow / fast, _peak_bytes(sample, large) / _peak_bytes(sample, usual)


def _seconds(sample: Sample, size: tuple[int, int]) -> float:
    data = sample.text(*size)
    start = time.process_time()
    _read(sample.path, data)
    return time.process_time() - start


def _peak_bytes(sample: Sample, size: tuple[int, int]) -> int:
    """tree-sitter allocates through Python, so its trees count too."""
    data = sample.text(*size)
    tracemalloc.start()
    try:
        _read(sample.path, data)
        return len(data) + tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _read(path: str, data: bytes) -> None:
    if not (stored_expectations(path, data) or inline_expectations(path, data)):
        raise RuntimeError(f"no reader found anything in {path}")


GROUPS = (readers,)
