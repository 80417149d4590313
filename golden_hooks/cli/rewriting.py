"""Shared by the commands that rewrite baselines: `--reason`, and the list of written files."""

from __future__ import annotations

import os
from collections.abc import Sequence

from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.format.store import Baseline
from golden_hooks.baselines.locate import Project
from golden_hooks.cli.approve import announce
from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.console import say
from golden_hooks.common import environment, layout
from golden_hooks.common.text import shell_word
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard.approve.record import approve, require_reason


def add_reason(parser: Parser) -> None:
    parser.add_argument(
        "--reason", metavar="TEXT", help="also approve the rewrite, and stage it with its marker"
    )


def require_approvable(project: Project, reason: str | None) -> None:
    """Check that `--reason` can be honoured. Call this before anything is written."""
    if reason is not None:
        require_reason(reason)
        project.require_repo("--reason")


def headline(word: str, baseline: Baseline, meta: Meta) -> str:
    return f"{word} {baseline.label} [{meta.mode}] sha256={meta.sha256[:12]}"


def say_written(project: Project, paths: Sequence[str]) -> None:
    for path in paths:
        say(f"  {'wrote' if os.path.exists(path) else 'removed'} {project.shown(path)}")


def declare(
    project: Project,
    baselines: Sequence[Baseline],
    reason: str | None,
    families: Sequence[Baseline] = (),
) -> None:
    """Approve rewritten baselines. Without a reason, print the command that does.

    That command names each of the `families` in place of its members.
    """
    if project.repo is None or not baselines:
        return
    if reason is not None:
        announce(approve(project.repo, [baseline.folder for baseline in baselines], reason))
        return
    if project.repo.head is None:
        return
    head = Snapshot.of_commit(project.repo, project.repo.head)
    whole = {(family.home, family.name): family for family in families}
    labels = dict.fromkeys(
        shell_word(whole.get((it.home, layout.family_name(it.name)), it).label)
        for it in baselines
        if any(head.starting_with(f"{project.repo.relative(it.folder)}/"))
    )
    if labels:
        reason = shell_word(environment.PLACEHOLDER_REASON)
        command = f"{environment.program()} approve {' '.join(labels)} --reason {reason}"
        offer = f"a rewrite needs a reason before it can be committed; run: {command}"
        say(environment.ask_first() + offer, lines=True)
