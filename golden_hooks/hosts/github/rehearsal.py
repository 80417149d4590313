"""Prefetch the commits and files that judging will read. Only the `fetch` step has the token."""

from __future__ import annotations

from functools import partial

from golden_hooks import engine
from golden_hooks.common.errors import MissingHistoryError
from golden_hooks.git import history
from golden_hooks.git.change import commit_change
from golden_hooks.git.fetch import Remote
from golden_hooks.git.repository import UNSHALLOW, Repository
from golden_hooks.hosts.github.offering import read_offer_history
from golden_hooks.hosts.github.ranges import Range
from golden_hooks.hosts.github.runner import forge, require_guard_matches
from golden_hooks.options import Options
from golden_hooks.setup.codeowners import PLACES


def rehearse(remote: Remote, chosen: Range, options: Options) -> None:
    """Judge the range as a dry run, without running commands, and fetch whatever is missing."""
    options = options._replace(untrusted=True, can_fetch=True)
    is_partial = remote.view().is_partial
    if is_partial:
        _fetch_files(remote, chosen, options)
    if is_partial or remote.view().is_shallow:
        remote.with_history(partial(_read_history, chosen, options, is_partial))


def _fetch_files(remote: Remote, chosen: Range, options: Options) -> None:
    """Fetch a partial clone's files in bulk.

    Git would fetch them one at a time on demand, some of them after the token is gone.
    """
    repo = remote.view()
    change = chosen.change(repo)
    for commit in filter(None, (chosen.before, chosen.drawn_on)):
        paths = commit_change(repo, commit, chosen.after).paths.values()
        remote.files(
            [commit, chosen.after], {side.oid for sides in paths for side in sides if side}
        )
    if chosen.before and (owners := list(filter(None, map(change.before.entry, PLACES[forge()])))):
        remote.files([chosen.before], {entry.oid for entry in owners})
    if "baselines" in options.only:
        report = engine.verify(change, options._replace(only=("baselines",)))
        if report.checked["baselines"] or report.withheld:  # A command may read any file.
            remote.files([chosen.after], {entry.oid for _, entry in change.after.starting_with()})


def _read_history(chosen: Range, options: Options, is_partial: bool, repo: Repository) -> None:
    """Read the history that judging needs. Raises MissingHistoryError if more must be fetched."""
    parts = tuple(part for part in options.only if part != "baselines")
    if not parts:
        return
    change = chosen.change(repo)
    require_guard_matches(change, options)
    # Ledgers that the change does not touch need no history, only their files.
    everything = options.everything and is_partial
    report = engine.verify(change, options._replace(only=parts, everything=everything))
    read_offer_history(change, chosen, report, options)
    if not any(finding.rule == "unmarked-update" for finding in report.findings):
        return
    # A commit that would lift the refusal, such as a revert, may not be fetched yet.
    _ = change.commits
    # The commits that show a rewrite to be already on a main line may be missing too.
    if chosen.landed and history.crosses_shallow_edge(repo, *chosen.landed, f"^{chosen.after}"):
        raise MissingHistoryError("this shallow clone lacks commits of a main line", UNSHALLOW)
