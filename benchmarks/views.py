"""The cost of a report: against `git diff`, and at ten times the size for each view."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.images import plot
from benchmarks.measure import VERIFY, Job, Row, measure
from benchmarks.repositories import commit_all, git, write

Content = Callable[[int, int, int], bytes]
"""A snapshot, from its number, its length and its version."""

STAGED = (*VERIFY, "--staged")
_LINES = 30


def refusal(scratch: Path) -> Iterator[Row]:
    kinds = {"one shared edit": _blanket, "a shared edit and one of its own in each": _jest}
    for kind, content in kinds.items():
        folder = _rewritten(scratch / content.__name__, content, 500, _LINES)
        python, diff, ours = measure(
            Job((sys.executable, "-c", "pass"), folder),
            Job(("git", "diff", "--cached"), folder),
            Job(STAGED, folder, 1),
            rounds=9,
        )
        yield Row(
            f"refusing 500 snapshots with {kind}, and the report: {ours}",
            f"`git diff` of them: {diff}, plus `python -c pass`: {python}",
            ours.seconds / (diff.seconds + python.seconds),
            8,
        )


def views(scratch: Path) -> Iterator[Row]:
    """The page, since it draws all that a view gives."""
    for content in (_text, _terminal, _json, _numbers, _image):
        name = content.__name__.lstrip("_")
        sizes = ((20, 100), (200, 100), (20, 1_000))
        folders = [_rewritten(scratch / f"{name}{n}x{m}", content, n, m) for n, m in sizes]
        usual, *larger = measure(
            *(Job((*STAGED, "--format", "html"), folder, 1) for folder in folders), rounds=3
        )
        for cost, how in zip(larger, ("as many files", "as large"), strict=True):
            work = f"the {name} view, ten times {how}: {cost}"
            yield Row(work, f"20 files: {usual}", cost.seconds / usual.seconds, 10)
            yield Row("its memory", "", cost.mebibytes / usual.mebibytes, 10)


def _rewritten(folder: Path, content: Content, files: int, length: int) -> Path:
    """A repository with a staged rewrite of every snapshot."""
    write(folder / ".golden/config.toml", '[guard]\npresets = ["jest"]\n')
    (home := folder / "__snapshots__").mkdir()
    suffix = "test.js.snap" if content is _jest else "out"
    for version in (1, 2):
        for number in range(files):
            (home / f"f{number}.{suffix}").write_bytes(content(number, length, version))
        if version == 1:
            commit_all(folder)
    git(folder, "add", "--all")
    return folder


def _rows(number: int, length: int, version: int) -> list[str]:
    """In every 30 lines, one edit that all files share and one of a value that none does."""
    rows = [f"<li id=row{at}>order {number} costs {number * at}</li>" for at in range(length)]
    for at in range(0, length - 9, _LINES):
        rows[at + 2] = f"<p>page {number}, built by v{version}</p>"
        rows[at + 9] = f"<b>checksum {(number * length + at + 1) * 7919**version % 10**8}</b>"
    return rows


def _text(number: int, length: int, version: int) -> bytes:
    return "".join(f"{row}\n" for row in _rows(number, length, version)).encode()


def _blanket(number: int, length: int, version: int) -> bytes:
    return _text(number, length, 1).replace(b"by v1", b"by v%d" % version)


def _jest(number: int, length: int, version: int) -> bytes:
    rows = _rows(number, length, version)
    values = ("\n".join(rows[at : at + 15]) for at in range(0, length, 15))
    entries = (f"\nexports[`order {at} 1`] = `\n{value}\n`;\n" for at, value in enumerate(values))
    return f"// Jest Snapshot v1\n{''.join(entries)}".encode()


def _terminal(number: int, length: int, version: int) -> bytes:
    rows = enumerate(_rows(number, length, version))
    return "".join(f"\x1b[3{2 if at % 20 else version}m{row}\x1b[0m\n" for at, row in rows).encode()


def _json(number: int, length: int, version: int) -> bytes:
    rows = enumerate(_rows(number, length, version))
    return json.dumps({f"row{at}": row for at, row in rows}, indent=2).encode()


def _numbers(number: int, length: int, version: int) -> bytes:
    """Noise on every line, and a real change on every tenth."""
    errors = (version * (1e-15 if at % 10 else 0.01) for at in range(length))
    values = ((number + at + 1) / 7 * (1 + error) for at, error in enumerate(errors))
    return "".join(f"step {at}: {value}\n" for at, value in enumerate(values)).encode()


def _image(number: int, length: int, version: int) -> bytes:
    return plot(number, 36 + 4 * version, height=length * 2)


GROUPS = (refusal, views)
