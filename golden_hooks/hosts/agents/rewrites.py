"""Find the rewrites that have no marker, without running any baseline's command."""

from __future__ import annotations

import contextlib
import io
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from golden_hooks.cli.choosing import Selectors, find_ids, find_named
from golden_hooks.common.errors import GoldenHooksError, UsageError
from golden_hooks.config import snapshot_config
from golden_hooks.findings import Finding
from golden_hooks.git.branches.base import find_base
from golden_hooks.git.change import Change, range_change, work_tree_change
from golden_hooks.git.repository import Repository
from golden_hooks.guard.approve.judged import Choice, Scope, branch_of
from golden_hooks.guard.approve.pending import rewrites
from golden_hooks.hosts.agents.attempts import Selection
from golden_hooks.report.digest.folding import folded
from golden_hooks.rules import APPROVABLE

_ByName = dict[tuple[str, str | None], Finding]


class Unmarked(NamedTuple):
    """Rewrites that one command can take."""

    findings: Sequence[Finding]
    base: str | None = None
    """The command's `--base`, if they are committed."""


def unmarked(
    repo: Repository, names: Sequence[str] = (), guard: Sequence[str] = ()
) -> list[Unmarked]:
    """The rewrites in the work tree, and those that only the branch's commits have."""
    change = work_tree_change(repo)
    own = _refused(change, names, guard)
    found = [Unmarked(list(own.values()))]
    with contextlib.suppress(GoldenHooksError):
        start = find_base(repo, snapshot_config(change.before))
        base = start.name(repo) if start else ""
        if start and (committed := _refused(range_change(repo, base), names, guard)):
            remaining = _refused(change.against(start.fork), names, guard).keys() - own.keys()
            left = [finding for name, finding in committed.items() if name in remaining]
            found.append(Unmarked(left, base))
    return [group for group in found if group.findings]


def selected(repo: Repository, selection: Selection) -> list[Finding]:
    """The rewrites that a command would approve now.

    All of them if it names what cannot be found: the name may be a variable or a glob of the shell,
    or an earlier part of the command may make that change.
    """
    within = frozenset(path.rstrip("/") for path in selection.within)
    scope = Scope(selection.base, selection.guard, selection.is_base_exact, within)
    with contextlib.suppress(UsageError):
        selectors = Selectors.parse(repo, scope, selection.names, selection.entries)
        if selectors.ids:
            # For a stale id it prints a report, which would spoil our answer to the host.
            with contextlib.redirect_stdout(io.StringIO()):
                judged, (found,) = find_ids(repo, scope, [selectors.ids], work_tree_first=False)
            return _open(item.finding for item in Choice(judged, found.whole).items)
        if selectors.places or selectors.entries:
            return _open(item.finding for item in find_named(repo, scope, selectors).items)
        return _in_files(repo, scope, selectors.names)
    return _in_files(repo, scope, ())


def _in_files(repo: Repository, scope: Scope, names: Sequence[str]) -> list[Finding]:
    if scope.base:
        return list(_refused(branch_of(repo, scope).change, names, scope.guard).values())
    return [finding for group in unmarked(repo, names, scope.guard) for finding in group.findings]


def _refused(change: Change, names: Sequence[str], guard: Sequence[str]) -> _ByName:
    found = _open(rewrites(change, names, guard).findings)
    return {(finding.path, finding.entry): finding for finding in found}


def _open(findings: Iterable[Finding]) -> list[Finding]:
    return list(folded([it for it in findings if it.rule in APPROVABLE and it.severity == "error"]))
