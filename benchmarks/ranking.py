"""Plant one wrong value in real blanket updates, and report where a reader meets it.

python -m benchmarks.ranking REPOSITORY GLOB [--commits N] [--plants N] [--seed N]
"""

from __future__ import annotations

import argparse
import contextlib
import os
import random
import re
import string
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from golden_hooks import engine
from golden_hooks.common.globs import Globs, rooted
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.excerpt import excerpt
from golden_hooks.findings import Report
from golden_hooks.git.change import Change, commit_change
from golden_hooks.git.repository import Repository
from golden_hooks.options import Options
from golden_hooks.report.digest.overview import digest
from golden_hooks.report.formats import github, markdown
from golden_hooks.report.verdict import Verdict

GROUPS = ()
"""It needs a repository, so `make bench` leaves it out."""
KINDS = ("new", "neighbour")
FIRST_SCREEN = 4000
_FEWEST_FILES, _MOST_FILES = 6, 300
_SHARED_BY = 3
_TRIES = 30
_COLUMNS = {
    "plants": "Plants",
    "first screen": f"In the first {FIRST_SCREEN:,} characters",
    "annotation": "In an annotation",
    "absent": "Absent",
    "plain diff": "As early in a plain diff",
}
# Escape codes and the addresses of terminal links are passed over, so that a plant is visible.
_ESCAPE = r"\x1b\[[\d;]*\w|\x1b\][^\a\x1b]*|\\\w+"
_VALUE = re.compile(rf"{_ESCAPE}|\b(\d+(?:\.\d+)?|[A-Za-z]{{2,}})\b")
_PLAIN = r"[ !#-&(-\[\]-_a-~]{0,12}"


class Plant(NamedTuple):
    kind: str
    path: str
    line: int
    needle: str
    """The wrong value, with the text that stands beside it."""
    content: bytes


class Trial(NamedTuple):
    commit: str
    plant: Plant
    report: Report
    has_shared_edit: bool


def trials(source: Path, glob: str, commits: int, plants: int, seed: int) -> Iterator[Trial]:
    """`plants` of each kind in each of `commits` blanket updates."""
    chance = random.Random(seed)
    options = Options(only=("markers",), guard=(glob,))
    with scratch_clone(source) as repo:
        found = _blanket_updates(repo, glob)
        for commit in chance.sample(found, len(found)):
            change = commit_change(repo, repo.commit(f"{commit}^"), commit)
            report = engine.verify(change, options)
            paths = sorted({f.path for f in report.findings if _is_rewritten_text(f.delta)})
            paths = [path for path in paths if all(change.paths.get(path, [None]))]
            if len(paths) < _FEWEST_FILES:
                continue
            entries = digest(Verdict(report)).entries
            shared = any(e.edits and len(e.findings) >= _SHARED_BY for e in entries)
            for number in range(plants * len(KINDS)):
                kind, on_changed_line = KINDS[number % 2], (number // 2 + commits) % 2 == 0
                for _ in range(_TRIES):
                    plant = _plant(chance, change, paths, kind, on_changed_line)
                    planted = plant and engine.verify(_with(change, plant), options)
                    if plant and planted and _is_judged(plant, planted):
                        yield Trial(commit, plant, planted, shared)
                        break
            if not (commits := commits - 1):
                return


@contextlib.contextmanager
def scratch_clone(source: Path) -> Iterator[Repository]:
    """It shares the objects of `source`, which the plants then leave alone."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "-qsn", source, folder], check=True)
        with contextlib.chdir(folder), Repository.discover() as repo:
            yield repo


def _blanket_updates(repo: Repository, glob: str) -> list[str]:
    guarded = Globs([rooted(glob)])
    log = repo.run(
        "log", "--no-merges", "--no-renames", "--diff-filter=M", "--name-only", "--format=%x00%H",
        "--max-count=4000",
    )  # fmt: skip
    commits = (os.fsdecode(record).split("\n") for record in log.split(b"\0")[1:])
    return [
        commit
        for commit, *paths in commits
        if _FEWEST_FILES <= sum(map(guarded.matches, filter(None, paths))) <= _MOST_FILES
    ]


def _is_rewritten_text(delta: Delta | None) -> bool:
    return delta is not None and all(delta.sizes) and not delta.is_binary


def _plant(
    chance: random.Random, change: Change, paths: list[str], kind: str, on_changed_line: bool
) -> Plant | None:
    path = chance.choice(paths)
    delta = Delta(change.before.read(path), change.after.read(path))
    lines = [line.decode("latin-1") for line in delta.new_lines]
    changed = {line for hunk in delta.hunks for line in range(hunk.new_start, hunk.new_end)}
    places = [at for at in range(len(lines)) if (at in changed) == on_changed_line]
    if not places or not (targets := _values(lines[at := chance.choice(places)])):
        return None
    target = chance.choice(targets)
    is_number = target[0][0].isdigit()
    if kind == "neighbour":
        near = "".join(lines[max(at - 2, 0) : at] + lines[at + 1 : at + 3])
        offered = [value[0] for value in _values(near)]
    else:
        elsewhere = (change.after.read(chance.choice(paths)) or b"").decode("latin-1")
        offered = [value[0] for value in _values(elsewhere)] if chance.random() < 0.5 else []
        offered = offered[:2000] or _invented(chance, target[0])
        taken = set(
            re.findall(r"\d+\.\d+|\w+", "".join(lines) + (delta.old or b"").decode("latin-1"))
        )
        offered = [value for value in offered if value not in taken]
    offered = [v for v in offered if v[0].isdigit() == is_number and v != target[0]]
    if not offered:
        return None
    value, before, after = chance.choice(offered), *_around(lines[at], target)
    lines[at] = lines[at][: target.start()] + value + lines[at][target.end() :]
    if (
        lines[at].encode("latin-1") in delta.old_lines[max(at - 20, 0) : at + 20]
        and on_changed_line
    ):
        return None  # That may take the commit's own edit back, which leaves nothing to show.
    content = "".join(lines).encode("latin-1")
    return Plant(kind, path, at + 1, f"{before}{value}{after}".strip(), content)


def _values(text: str) -> list[re.Match[str]]:
    return [found for found in _VALUE.finditer(text) if found[1]]


def _invented(chance: random.Random, like: str) -> list[str]:
    if not like[0].isdigit():
        return ["".join(chance.choices(string.ascii_lowercase, k=6))]
    head, last = like[:-3], like[-3:].rpartition(".")[2]
    return [like[: -len(last)] + str(int(last) + chance.randint(1, 30)), f"{head}7{like[-3:]}"]


def _around(line: str, value: re.Match[str]) -> tuple[str, str]:
    """The text on each side, as far as every format is sure to draw it unaltered."""
    left = re.sub(_ESCAPE, "\0", line[: value.start()])
    before, after = re.match(_PLAIN, left[::-1]), re.match(_PLAIN, line[value.end() :])
    return before[0][::-1] if before else "", after[0] if after else ""


def _with(change: Change, plant: Plant) -> Change:
    oid = change.repo.run("hash-object", "-w", "--stdin", stdin=plant.content).decode().strip()
    pair = change.paths[plant.path]
    entry = pair.new and pair.new._replace(oid=oid)
    after = change.after.altered(change.after.commit, {plant.path: entry})
    paths = {**change.paths, plant.path: pair._replace(new=entry)}
    return Change("range", change.before.commit, after, paths, base_ref=change.base_ref)


def _is_judged(plant: Plant, report: Report) -> bool:
    """Not if it fell into a header or a new entry, which are no rewrites."""
    for finding in report.findings:
        if finding.path == plant.path and finding.severity == "error" and (delta := finding.delta):
            at = plant.line - delta.starts[1]
            if any(hunk.new_start <= at < hunk.new_end for hunk in delta.hunks):
                return plant.needle.encode() in delta.new_lines[at]
    return False


def position(plant: Plant, text: str) -> int | None:
    """Where `text` first shows the plant as a new line, with its number on that row or the last."""
    done, last = 0, ""
    for row in text.split("\n"):
        at = row.find(plant.needle)
        numbered = rf"(?<![\d.]){plant.line} [│+]|:{plant.line}\b"
        is_listed = last.lstrip("# ").split(" ")[0].rstrip(":").endswith(f":{plant.line}")
        if at >= 0 and "+" in row[: at + 1] and (re.search(numbered, row[:at]) or is_listed):
            return done + at + len(plant.needle)
        done, last = done + len(row) + 1, last if row.lstrip().startswith("-") else row
    return None


def annotations_of(verdict: Verdict) -> str:
    commands = github.render(verdict).partition("::stop-commands::")[0]
    return commands.replace("%0A", "\n").replace("%25", "%")


def outcomes(trial: Trial) -> dict[str, bool]:
    verdict = Verdict(trial.report)
    summary = markdown.render(verdict)
    at = position(trial.plant, summary)
    return {
        "plants": True,
        "first screen": at is not None and at <= FIRST_SCREEN,
        "annotation": position(trial.plant, annotations_of(verdict)) is not None,
        "absent": at is None,
        "plain diff": position(trial.plant, _plain_diff(trial.report)) is not None,
    }


def _plain_diff(report: Report) -> str:
    """The control: the first screen of the diffs in the order of their paths."""
    text = ""
    for finding in sorted(report.findings, key=lambda it: (it.path, it.line or 0)):
        if finding.delta and len(text) < FIRST_SCREEN:
            text += f"{finding.path}\n{excerpt(finding.delta, limit=FIRST_SCREEN, context=3)}\n"
    return text[:FIRST_SCREEN]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("glob", help="the snapshots, as for --guard")
    parser.add_argument("--commits", type=int, default=20)
    parser.add_argument("--plants", type=int, default=2, help="of each kind, in each commit")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rows: dict[str, Counter[str]] = {
        label: Counter() for label in (*KINDS, "neighbour, with a shared edit")
    }
    for trial in trials(args.repository.resolve(), args.glob, args.commits, args.plants, args.seed):
        found = outcomes(trial)
        rows[trial.plant.kind].update(key for key in found if found[key])
        if trial.plant.kind == "neighbour" and trial.has_shared_edit:
            rows["neighbour, with a shared edit"].update(key for key in found if found[key])
        if found["absent"]:
            print(f"absent: {trial.commit[:12]} {trial.plant.path}:{trial.plant.line}")
    print(f"| Plant | {' | '.join(_COLUMNS.values())} |\n|---{'|---' * len(_COLUMNS)}|")
    for label, row in rows.items():
        cells = (row[key] for key in _COLUMNS)
        print(f"| {label} | {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    main()
