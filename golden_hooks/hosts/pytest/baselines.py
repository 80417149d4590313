"""Collect the baselines as tests, and run each as `golden-hooks check NAME` would."""

from __future__ import annotations

import contextlib
import os
import sqlite3
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from golden_hooks.baselines.check import check_baselines
from golden_hooks.baselines.faults import Damage
from golden_hooks.baselines.format.family import Gaps
from golden_hooks.baselines.format.meta import Meta, is_serial
from golden_hooks.baselines.format.store import Baseline
from golden_hooks.baselines.locate import ChosenFamily, Project, open_project
from golden_hooks.baselines.survey import drift_lines, gap_lines, survey
from golden_hooks.baselines.wording import remedy
from golden_hooks.common import environment, layout
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.text import shell_word, visible


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if isinstance(collector, pytest.Session) and report.passed:
        name = layout.GOLDEN
        report.result.append(Baselines.from_parent(collector, name=name, nodeid=name))


class Baselines(pytest.Collector):
    def collect(self) -> Iterator[pytest.Item]:
        stack = contextlib.ExitStack()
        self.config.add_cleanup(stack.close)
        try:
            project = stack.enter_context(open_project())
            metas, families = survey(project, ())
        except GoldenHooksError as error:
            raise self.CollectError(visible(f"golden-hooks: {error}")) from error
        project.site.variables(project.top)  # Read the environment before any test can change it.
        lock = _lock_file(self.config) if any(map(is_serial, metas.values())) else None
        for baseline, meta in metas.items():
            check = partial(_check, project, baseline, meta, lock)
            yield BaselineTest.from_parent(
                self, name=visible(baseline.label), baseline=baseline, check=check
            )
        for chosen, gaps in families:
            if isinstance(gaps, GoldenHooksError) or any(gaps):
                itself, check = chosen.itself, partial(_gaps, project, chosen, gaps)
                yield BaselineTest.from_parent(
                    self, name=visible(itself.label), baseline=itself, check=check
                )


class BaselineTest(pytest.Item):
    def __init__(
        self, *, baseline: Baseline, check: Callable[[], Iterable[str]], **node: Any
    ) -> None:
        """`check` yields the lines of a failure, or nothing."""
        super().__init__(**node)
        self._baseline = baseline
        self._check = check
        self.add_marker("golden")

    def runtest(self) -> None:
        try:
            lines = list(self._check())
        except GoldenHooksError as error:
            lines = [str(error)]
        if lines:
            pytest.fail("\n".join(map(visible, lines)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return Path(self._baseline.folder, layout.META), 0, f"baseline {self.name}"


def _check(
    project: Project, baseline: Baseline, meta: Meta | Damage, lock: str | None
) -> Iterator[str]:
    with _turn(lock, alone=is_serial(meta)):
        ((_, verdict),) = check_baselines(project, {baseline: meta}, jobs=1, allow_outside=False)
    if verdict.skipped:
        pytest.skip(visible(f"{baseline.label}: {verdict.skipped}"))
    yield from drift_lines(baseline.label, verdict)
    yield from (f"VIOLATED {baseline.label}: {violation}" for violation in verdict.violations)
    if verdict.fault is not None:
        yield f"{baseline.label}: {verdict.fault.cause}; {remedy(verdict.fault, baseline.label)}"
    elif verdict.drifted and not verdict.violations:
        update = f"{environment.program()} check {shell_word(baseline.label)} --update"
        yield from f"{environment.ask_first()}if this output is right, run: {update}".split("\n")


def _gaps(project: Project, chosen: ChosenFamily, gaps: Gaps | GoldenHooksError) -> Iterator[str]:
    if isinstance(gaps, GoldenHooksError):
        raise gaps
    return gap_lines(project, chosen, gaps)


def _lock_file(config: pytest.Config) -> str | None:
    """A file that all of xdist's workers know; None without xdist."""
    if not hasattr(config, "workerinput") or not config.option.basetemp:
        return None
    return os.path.join(os.path.dirname(config.option.basetemp), "golden-hooks.lock")


@contextlib.contextmanager
def _turn(lock: str | None, *, alone: bool) -> Iterator[None]:
    """Hold a shared or an exclusive lock. SQLite's work on every system, and end with a kill."""
    if lock is None:
        yield
        return
    with contextlib.closing(sqlite3.connect(lock, timeout=1e6, isolation_level=None)) as database:
        database.execute("BEGIN EXCLUSIVE" if alone else "BEGIN")
        database.execute("SELECT count(*) FROM sqlite_master").fetchall()
        yield
