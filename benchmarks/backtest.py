"""`backtest` on a real repository, against `git log -p` of the same commits' snapshots.

python -m benchmarks.backtest CLONE PATHSPEC

The clone is left alone. The target was set for rolldown/rolldown and '*.snap'.
"""

from __future__ import annotations

import argparse
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import SCRIPTS, Job, Row, measure
from benchmarks.repositories import git, write
from golden_hooks.common import layout

COMMITS = 200
TARGET = 10


def rows(source: Path, pathspec: str, scratch: Path) -> Iterator[Row]:
    git(scratch, "clone", "--quiet", "--shared", "--no-checkout", str(source), ".")
    git(scratch, "read-tree", "HEAD")
    # A file that the clone lacks does no harm, unless `backtest` needs it and then fails.
    subprocess.run(("git", "checkout-index", "--all"), cwd=scratch, check=False)
    log = ("git", "log", "-p", "--first-parent", f"HEAD~{COMMITS}..HEAD", "--", pathspec)
    backtest = (SCRIPTS / "golden-hooks", "backtest", "-n", str(COMMITS))
    for case, config in (("with no config", None), ("with an empty `[guard]`", "[guard]\n")):
        if config:
            write(scratch / layout.CONFIG, config)
        theirs, ours = measure(Job(log, scratch), Job(backtest, scratch), rounds=5)
        work = f"`backtest` of {COMMITS} commits {case}: {ours}"
        yield Row(work, f"`git log -p`: {theirs}", ours.seconds / theirs.seconds, TARGET)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("pathspec")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="golden-bench-") as scratch:
        found = list(rows(args.clone.resolve(), args.pathspec, Path(scratch)))
    print("\n".join(map(str, found)))
    return int(any(row.missed for row in found))


if __name__ == "__main__":
    raise SystemExit(main())
