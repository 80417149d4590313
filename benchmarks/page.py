"""How long a reader waits for a review page of 500 entries, in CPU time of its main thread."""

from __future__ import annotations

import random
import shutil
import statistics
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks import repositories
from benchmarks.measure import VERIFY, Row

_FILES = 499
_ROUNDS = 3
_QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-gpu")
_PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def page(scratch: Path) -> Iterator[Row]:
    file = _write_page(scratch)
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)
        rounds = [dict(_visit(browser.new_page(), file)) for _ in range(_ROUNDS)]
    size = (
        f"{file.read_text('utf-8').count('<article')} entries, {file.stat().st_size / 1e6:.1f} MB"
    )
    for work in rounds[0]:
        cost = statistics.median(costs[work] for costs in rounds)
        yield Row(f"the page ({size}): {work}", "", cost, 1 if work == "open" else 0.2, " s")


def _visit(tab: Page, file: Path) -> Iterator[tuple[str, float]]:
    session = tab.context.new_cdp_session(tab)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy() -> float:
        tab.evaluate(_PAINTED)
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(one["value"] for one in metrics if one["name"] == "TaskDuration")

    def slowest(action: Callable[[str], object], *arguments: str) -> float:
        costs = []
        for argument in arguments:
            before = busy()
            action(argument)
            costs.append(busy() - before)
        return max(costs)

    tab.goto(file.as_uri())
    yield "open", busy()
    press = tab.keyboard.press
    press("j")
    yield "the slowest of ten decisions", slowest(press, *"aaaaraaaar")
    yield "the slowest key of a filter", slowest(press, *"/t417.out")
    yield "clear the filter", slowest(press, "Escape")
    tab.close()


def _write_page(scratch: Path) -> Path:
    """Each file has three edits of its own, and one that makes a pattern of all."""
    folder, file = scratch / "update", scratch / "review.html"
    folder.mkdir()
    for label in ("Tax", "VAT"):
        for number in range(_FILES):
            lines = [_words(f"{number} {at} {label * (at % 10 == 5)}") for at in range(30)]
            (folder / f"t{number}.out").write_text("\n".join([*lines, f"{label} due\n"]))
        if label == "Tax":
            repositories.commit_all(folder)
    options = ("--guard", "*.out", "--format", "html", "--output", file)
    subprocess.run((*VERIFY, *options), cwd=folder, stdout=subprocess.DEVNULL, check=False)
    return file


def _words(seed: str) -> str:
    pick = random.Random(seed).choice
    words = ("".join(pick("bdfgklmnprstvz") + pick("aeiou") for _ in range(3)) for _ in range(6))
    return " ".join(words)


GROUPS = (page,)
