"""Select the tree that the gate judges, and make the `diff` check: the change holds real work."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.errors import ConfigError
from golden_hooks.common.files import read_if_present
from golden_hooks.common.text import counted, some
from golden_hooks.config import snapshot_config
from golden_hooks.gate.config_table import GateSettings, Story
from golden_hooks.gate.decision import Check, tree_id
from golden_hooks.git import history, scratch
from golden_hooks.git.change import Change, range_change, work_tree_change
from golden_hooks.git.objects import OversizedBlobError
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import untracked_paths

_PACK = rb"\.evidence[/\\][^/\\\s]+[/\\]\d{8}T\d{6}Z-[0-9a-f]{6}"
_REPORT_LIMIT = 1 << 20


class JudgedTree(NamedTuple):
    """The work tree as git would record it, and the change that leads to it."""

    change: Change
    uncommitted: Change
    """The change from HEAD to the work tree. Without --base it is the same as `change`."""
    tree: str
    patch: bytes


def select_tree(repo: Repository, base: str | None) -> JudgedTree:
    change = uncommitted = work_tree_change(repo)
    if base is not None and all(map(layout.in_ledger, uncommitted.paths)):
        change = range_change(repo, base)  # Only a range has commits, whose trailers count.
    elif base is not None:
        change = uncommitted.against(history.merge_base(repo, base, "HEAD"))
        change.base_ref, change.base_tip = base, repo.commit(base)
    patch = scratch.patch(uncommitted.repo, change.before.commit, layout.LEDGER)
    return JudgedTree(change, uncommitted, tree_id(uncommitted), patch)


def gate_settings(uncommitted: Change) -> GateSettings:
    """Read [gate] from the judged tree, so that the tree's id covers the settings too."""
    settings = snapshot_config(uncommitted.after).gate
    if settings is None:
        raise ConfigError(
            f"git would record no [gate] table in {layout.CONFIG}",
            'add one, with checks = ["..."] and either serve and url, or screen = false',
        )
    return settings


def judge_diff(repo: Repository, change: Change, excluded: Collection[str]) -> Check:
    """Check that the change holds work. Paths in `excluded` do not count as changes."""
    work = [path for path in change.paths if _is_work(path) and path not in excluded]
    since = f"the merge base with {change.base_ref}" if change.base_ref else "HEAD"
    if not work:
        fix = "" if change.base_ref else "; for committed work, add --base REF"
        if change.paths:
            cause = "only markers, ledger entries or untracked files changed"
            paths = some(list(change.paths))
            return Check("diff", "red", f"{cause}, which does not count as work: {paths}{fix}")
        return Check("diff", "red", f"the change is empty: nothing differs from {since}{fix}")
    if all(_changes_only_blanks(change, path) for path in work):
        cause = "only blank lines or the white space that ends a line changed"
        return Check("diff", "red", f"{cause}, which does not count as work: {some(work)}")
    if hidden := scratch.hidden_edits(repo):
        problem = f"git would not record the edits in {some(hidden)}"
        fix = "undo them, or commit the submodule, or clear assume-unchanged or skip-worktree"
        return Check("diff", "amber", f"{problem}; {fix}")
    return Check("diff", "green", f"{counted(len(work), 'file')} changed: {some(work)}")


def stray_files(repo: Repository) -> list[str]:
    """List the untracked files that hold the gate's own redirected output."""
    return [path for path in untracked_paths(repo) if _is_our_output(repo, path)]


def rule_changes(change: Change, settings: GateSettings, name: str) -> Iterator[str]:
    """Describe the change's edits to [gate] and the journey, which a reviewer should read."""
    journey = settings.stories.get(name, Story()).journey
    if journey in change.paths and change.paths[journey].old:
        yield f"this change also edits the story's journey, {journey}"
    if layout.CONFIG not in change.paths:
        return
    try:
        old = snapshot_config(change.before).gate
    except ConfigError:
        old = None
    if old is None:
        yield "this change also sets up [gate]"
        return
    if dropped := [f"`{command}`" for command in old.checks if command not in settings.checks]:
        yield f"this change drops from [gate] checks: {some(dropped)}"
    for key in ("screen", "serve", "url", "browser", "ignore_page_errors", "watch"):
        if getattr(old, key) != getattr(settings, key):
            yield f"this change alters [gate] {key}"
    if (before := old.stories.get(name, Story()).journey) not in (None, journey):
        yield f"this change replaces the story's journey, which was {before}"


def _is_work(path: str) -> bool:
    return not (layout.in_ledger(path) or layout.in_updates(path) or layout.in_accepted(path))


def _changes_only_blanks(change: Change, path: str) -> bool:
    """Whether only blank lines and trailing white space changed. Indentation counts as work."""
    sides = change.paths[path]
    modes = {entry.mode for entry in sides if entry}
    if len(modes) > 1 or not all(entry.is_file for entry in sides if entry):
        return False
    try:
        old, new = (change.repo.objects.read(entry.oid) if entry else b"" for entry in sides)
    except OversizedBlobError:
        return False
    return old != new and b"\0" not in new and _filled_lines(old) == _filled_lines(new)


def _filled_lines(data: bytes) -> list[bytes]:
    return list(filter(None, map(bytes.rstrip, data.splitlines())))


def _is_our_output(repo: Repository, path: str) -> bool:
    """Whether a file looks like `gate > gate.log`: it is empty, or names an earlier pack."""
    file = repo.absolute(path)
    if os.path.islink(file) or not os.path.isfile(file):
        return False
    data = read_if_present(file, _REPORT_LIMIT)
    return not data or re.search(_PACK, data) is not None
