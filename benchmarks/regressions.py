"""Report where a reader meets the regressions that real teams committed inside blanket updates.

python -m benchmarks.regressions CASES CLONES [--only OWNER/NAME ...]

CASES is a JSON list, described in docs/performance.md. CLONES has a clone at OWNER/NAME for each
repository that the list names.
"""

from __future__ import annotations

import argparse
import json
import re
import statistics
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from benchmarks.ranking import FIRST_SCREEN, annotations_of, scratch_clone
from golden_hooks import engine
from golden_hooks.findings import Report
from golden_hooks.git.change import commit_change
from golden_hooks.options import Options
from golden_hooks.report.formats import markdown
from golden_hooks.report.verdict import Verdict

_SIZES = (("under 200", 0, 200), ("200 to 999", 200, 1000), ("1,000 or more", 1000, 2**63))
_PLACE = re.compile(r"(?:file=|`|, as at |^# |^ *)([^\s`:,][^`:,]*)(?::|,line=)(\d+)")
_HUNK_HEADER = re.compile(r"@@ -(\d+)\S* \+(\d+)")
_SUMMARY_ROW = re.compile(r"([-+]) +(\d+) +│")
_ANNOTATION_ROW = re.compile(r" *(\d+) +([-+])")


class BadPlace(NamedTuple):
    """The wrong lines of one edit."""

    path: str
    at: int
    added: Sequence[int]
    removed: Sequence[int]


class Case(NamedTuple):
    repository: str
    commit: str
    bad: Sequence[BadPlace]
    report: Report
    git_diff: str


class Outcome(NamedTuple):
    changed_lines: int
    is_on_first_screen: bool
    is_on_gits_first_screen: bool
    is_annotated: bool
    length: float
    """Of the summary, against git's diff."""


def cases(listed: Path, clones: Path, only: Sequence[str] = ()) -> Iterator[Case]:
    records = sorted(json.loads(listed.read_bytes()), key=lambda record: record["repository"])
    for name, own in groupby(records, lambda record: record["repository"]):
        if only and name not in only:
            continue
        with scratch_clone(clones / name) as repo:
            for record in own:
                commit, glob = record["commit"], record["glob"]
                change = commit_change(repo, repo.commit(f"{commit}^"), commit)
                options = Options(only=("markers",), guard=(glob,), shows_additions=True)
                report = engine.verify(change, options)
                diff = repo.run("diff", f"{commit}^", commit, "--", f":(glob){glob}")
                bad = [BadPlace(**place) for place in record["bad"]]
                yield Case(name, commit, bad, report, diff.decode(errors="replace"))


def position(bad: Sequence[BadPlace], text: str) -> int | None:
    """Where a report first draws a bad line. To name its file or its number is not enough."""
    done, named = 0, 0
    here: list[BadPlace] = []
    for row in text.split("\n"):
        done += len(row) + 1
        if numbered := _SUMMARY_ROW.match(row) or _ANNOTATION_ROW.match(row):
            sign, number = sorted(numbered.groups())
            if any(int(number) in (own.added if sign == "+" else own.removed) for own in here):
                return done
            named = 0
        elif row.lstrip().startswith(("+", "-")) and not row.startswith("- `"):
            if any(named in (own.at, *own.added) for own in here):
                return done
        elif place := _PLACE.search(row):
            path, named = place[1].rpartition("…")[2], int(place[2])
            files = [own for own in bad if f"/{own.path}".endswith(f"/{path.lstrip('/')}")]
            if re.search(r"(?:`|  )\+", row) and any(named in own.added for own in files):
                return done
            here = files
        elif row.startswith("### "):
            here = []
    return None


def is_in_diff(bad: Sequence[BadPlace], diff: str) -> bool:
    """Whether this part of a unified diff holds a bad line."""
    here: list[BadPlace] = []
    old = new = 0
    for row in diff.split("\n"):
        if row.startswith("diff "):
            here, old, new = [own for own in bad if row.endswith(f" b/{own.path}")], -1, -1
        elif header := _HUNK_HEADER.match(row):
            old, new = map(int, header.groups())
        elif old >= 0:
            sign = row[:1]
            if any(
                (sign == "+" and new in own.added) or (sign == "-" and old in own.removed)
                for own in here
            ):
                return True
            old, new = old + (sign in " -"), new + (sign in " +")
    return False


def outcome(case: Case) -> Outcome:
    verdict = Verdict(case.report)
    summary = markdown.render(verdict)
    at = position(case.bad, summary)
    return Outcome(
        len(re.findall(r"(?m)^(?!--- |\+\+\+ )[-+]", case.git_diff)),
        at is not None and at <= FIRST_SCREEN,
        is_in_diff(case.bad, case.git_diff[:FIRST_SCREEN]),
        position(case.bad, annotations_of(verdict)) is not None,
        len(summary) / len(case.git_diff),
    )


def table(outcomes: Sequence[Outcome]) -> Iterator[str]:
    screen = f"In the summary's first {FIRST_SCREEN:,} characters"
    columns = (screen, "In those of git's diff", "In an annotation", "Median length against git's")
    yield f"| Changed lines | Cases | {' | '.join(columns)} |"
    yield "|---|---|---|---|---|---|"
    for label, least, most in (*_SIZES, ("all", 0, 2**63)):
        if own := [found for found in outcomes if least <= found.changed_lines < most]:
            first = sum(found.is_on_first_screen for found in own)
            annotated = sum(found.is_annotated for found in own)
            by_git = sum(found.is_on_gits_first_screen for found in own)
            counts = (first, by_git, annotated)
            shares = " | ".join(f"{hits} ({hits / len(own):.0%})" for hits in counts)
            length = statistics.median(found.length for found in own)
            yield f"| {label} | {len(own)} | {shares} | {length:.2f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--only", nargs="+", default=(), metavar="OWNER/NAME")
    args = parser.parse_args()
    outcomes = []
    for case in cases(args.cases, args.clones.resolve(), args.only):
        outcomes.append(outcome(case))
        if not outcomes[-1].is_on_first_screen:
            print(f"missed: {case.repository} {case.commit[:12]}")
    print("\n".join(table(outcomes)))


if __name__ == "__main__":
    main()
