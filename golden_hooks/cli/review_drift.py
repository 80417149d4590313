"""The baselines that `review` offers because today's output differs from the stored one."""

from __future__ import annotations

import contextlib
from collections.abc import Collection
from typing import NamedTuple

from golden_hooks.baselines import wording
from golden_hooks.baselines.check import Checked, check_baselines, update
from golden_hooks.baselines.conditions import with_stored_result
from golden_hooks.baselines.locate import Project
from golden_hooks.baselines.targets import unit_of
from golden_hooks.cli.console import complain, say
from golden_hooks.cli.diff import print_rewrites
from golden_hooks.cli.progress import shown_progress
from golden_hooks.common.errors import UsageError
from golden_hooks.common.text import some
from golden_hooks.findings import Finding
from golden_hooks.git.repository import Repository


class Drift(NamedTuple):
    project: Project
    checked: Checked

    def draw(self) -> None:
        baseline, verdict = self.checked
        if verdict.exit_changed:
            say(verdict.exit_summary)
        folder = self.project.relative(baseline.folder)
        print_rewrites(
            [
                Finding.of(
                    "baseline-drift",
                    f"{folder}/{verdict.meta.path_of(file)}",
                    "today's output differs",
                    delta=wording.drift_delta(verdict, file),
                )
                for file in verdict.mismatches
            ]
        )

    def store(self) -> str:
        """Store the output that was shown, and return the baseline's folder."""
        baseline, verdict = self.checked
        stored = baseline.meta()._replace(key=verdict.meta.key)
        if with_stored_result(stored, baseline.read) != verdict.meta:
            raise UsageError(f"{baseline.label} has changed since it was shown", "review it again")
        update(self.project, self.checked, force=False, allow_outside=False)
        return baseline.folder


def drifts(
    repo: Repository, named: Collection[str] | None, left_out: Collection[str]
) -> list[Drift]:
    """Run the baselines, or those with `named` files, but not those in the `left_out` folders."""
    project = Project(repo)
    folders = {project.relative(baseline.folder): baseline for baseline in project.baselines}
    wanted = folders.keys() if named is None else folders.keys() & set(map(unit_of, named))
    metas = {folders[key]: folders[key].meta_or_damage() for key in sorted(wanted - {*left_out})}
    results = check_baselines(project, metas, jobs=None, allow_outside=False)
    with contextlib.closing(results), shown_progress():
        checked = list(results)
    failed = [one for one in checked if one.verdict.fault or one.verdict.violations]
    if labels := [one.baseline.label for one in failed]:
        complain(f"warning: {some(labels)} cannot be reviewed; `golden-hooks check` says why")
    is_sound = (one for one in checked if not (one.verdict.fault or one.verdict.violations))
    return [Drift(project, one) for one in is_sound if one.verdict.drifted]
