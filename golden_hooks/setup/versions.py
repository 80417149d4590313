"""Notice when the hook and CI run different revisions of golden-hooks."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from golden_hooks.findings import Finding
from golden_hooks.git.repository import Repository
from golden_hooks.setup.forges.interface import CiJob
from golden_hooks.setup.hooks import team_runner
from golden_hooks.setup.runners import precommit
from golden_hooks.setup.source import installed_source, pinned_revision


def differing_versions(repo: Repository, job: CiJob) -> Iterator[Finding]:
    if (wanted := pinned_revision(job.installs)) is None:
        return
    for where, names in _hook_revisions(repo):
        if not any(_same(name, wanted) for name in names):
            message = f"CI is pinned to {wanted}, and {where} to {names[0]}"
            hint = "Pin both to one revision, or their verdicts may differ."
            yield Finding.of("versions-differ", job.path, message, hint=hint)


def _hook_revisions(repo: Repository) -> Iterator[tuple[str, list[str]]]:
    """Each place that pins the hook, with the names that its revision goes by."""
    runner, place = team_runner(repo) or (None, "")
    if runner is precommit and (revision := precommit.pinned_revision(repo, place)):
        yield place, [revision]
        return
    file = f"{place}/pre-commit" if os.path.isdir(repo.absolute(place)) else place
    if runner and (revision := pinned_revision(repo.read_text(repo.absolute(file)))):
        yield f"the install command in {file}", [revision]
    if copy := installed_source():
        yield "the installed copy", [copy.rev, *filter(None, [copy.requested])]


def _same(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return short == long or bool(re.fullmatch(r"[0-9a-f]{7,}", short) and long.startswith(short))
