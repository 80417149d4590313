"""What it costs to prepare the markers for links, pasting and the page's download."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import VERIFY, Job, Row, measure
from benchmarks.repositories import commit_all, git, write


def _write_snapshots(folder: Path, count: int, word: str) -> None:
    for file in range(count // 20):
        values = ("".join(f"row {file}.{n}.{row}\n" for row in range(12)) for n in range(20))
        entries = (f"\nexports[`t{n} 1`] = `\n{word}\n{rows}`;\n" for n, rows in enumerate(values))
        write(
            folder / f"__snapshots__/{file}.test.js.snap",
            f"// Jest Snapshot v1\n{''.join(entries)}",
        )


def _refused(folder: Path, count: int) -> Path:
    write(folder / ".golden/config.toml", "[guard]\n")
    _write_snapshots(folder, count, "Tax")
    commit_all(folder)
    _write_snapshots(folder, count, "VAT")
    git(folder, "commit", "--quiet", "--all", "--message", "VAT")
    return folder


def offer(scratch: Path) -> Iterator[Row]:
    """`--from` judges the same change as `--base` here, and offers no marker."""
    for count, output in ((500, "markdown"), (5000, "markdown"), (5000, "html")):
        folder = _refused(scratch / f"{output}{count}", count)
        ours, plain = measure(
            Job((*VERIFY, "--base", "HEAD~", "--format", output), folder, 1),
            Job((*VERIFY, "--from", "HEAD~", "--format", output), folder, 1),
            rounds=3,
        )
        work = f"{output} for {count:,} refused snapshots, with the marker: {ours}"
        yield Row(work, f"without: {plain}", ours.seconds / plain.seconds, 1.5)


GROUPS = (offer,)
