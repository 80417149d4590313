"""The `approve` command that lifts the refusals of a report, and no others."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from golden_hooks.common import layout
from golden_hooks.common.environment import ask_first, commits_named_paths, program
from golden_hooks.common.ids import group_id
from golden_hooks.common.text import shell_word
from golden_hooks.findings import Finding, Remedy
from golden_hooks.git import history
from golden_hooks.git.change import Change, work_tree_change
from golden_hooks.guard.scope import Guard
from golden_hooks.rules import APPROVABLE, TOLERATED

_LISTED_IDS = 6
_LEFT_OUT = (
    "This commit names its paths, and so leaves out the marker {}. If that approves this change, "
    f"add {layout.FROM_TOP}{layout.UPDATES} to the paths, or commit without paths."
)


def with_approve_command(
    findings: Sequence[Finding], change: Change, guard: Sequence[str], hidden: Collection[str] = ()
) -> tuple[Finding, ...]:
    """Give each refusal the command that approves them all, and `--again` where that applies.

    `hidden` are the paths of the change's findings that the report leaves out.
    """
    if not (refusals := list(filter(calls_for_marker, findings))):
        return tuple(findings)
    where = ", run this on the branch and commit the marker" if change.kind == "range" else ""
    condition = f"{ask_first()}If this is intended{where}:"
    if left_out := _left_out_of_commit(change):
        hidden = [*hidden, *filter(Guard(change, guard).reaches, left_out)]
        if marker := next(filter(layout.in_updates, left_out), None):
            condition = f"{_LEFT_OUT.format(marker)}\n{condition}"
    options = _revision_options(change) + _repeated("--guard", guard)
    # What patterns an update has depends on all of it, so `approve` must look at the same part.
    folders = _folders((finding.path for finding in findings), hidden) if refusals[1:] else []
    scope = _repeated("--within", folders)
    shared = Remedy(None, condition, "", program(), " ".join(map(shell_word, options + scope)))
    shared = shared._replace(command=shared.naming(short_ids(refusals)))
    earlier = short_ids(finding for finding in refusals if finding.about.approved_before)
    again = (
        f"{ask_first()}This branch approved another change here. If the same reason holds:\n"
        + " ".join(filter(None, [shared.program, "approve", "--again", *earlier, shared.options]))
    )

    def with_remedy(finding: Finding) -> Finding:
        own_again = again if finding.about.approved_before else None
        advice = finding.remedy.advice if finding.remedy else finding.hint
        remedy = shared._replace(advice=advice, again=own_again)
        return finding._replace(remedy=remedy, hint=remedy.hint)

    return tuple(with_remedy(found) if calls_for_marker(found) else found for found in findings)


def calls_for_marker(finding: Finding) -> bool:
    return finding.rule in APPROVABLE or (finding.rule in TOLERATED and finding.hint is not None)


def short_ids(refusals: Iterable[Finding]) -> list[str]:
    """The ids of a few changes, or one id for many."""
    ids = list(dict.fromkeys(finding.id for finding in refusals))
    return ids if len(ids) <= _LISTED_IDS else [group_id(ids)]


def is_within(path: str, folders: Collection[str]) -> bool:
    """Whether `--within` with these files and folders includes a path. With none, it does."""
    return not folders or any(prefix in folders for prefix in layout.prefixes(path))


def _left_out_of_commit(change: Change) -> list[str]:
    """The changed files that `git commit PATH` is not going to record."""
    if change.kind != "staged" or not commits_named_paths():
        return []
    return [path for path in work_tree_change(change.repo).paths if path not in change.paths]


def _folders(shown: Iterable[str], hidden: Collection[str]) -> list[str]:
    """The fewest files and folders that hold each shown path and no hidden one."""
    mixed = {prefix for path in hidden for prefix in layout.prefixes(path)}
    own = (
        next((p for p in layout.prefixes(path) if p not in mixed), path) for path in shown if path
    )
    return sorted(set(own)) if hidden else []


def _revision_options(change: Change) -> list[str]:
    repo, before, after = change.repo, change.before.commit, change.after.commit
    if not (change.base_ref and before and after):
        return []
    if history.find_merge_base(repo, before, after) != before:
        return ["--from", before]
    if change.base_ref == before or (repo.branches.current and after == repo.head):
        return ["--base", change.base_ref]
    # This is CI's checkout. In a fork the base's name means another branch, so name a commit that
    # every clone of the branch has. If CI judged a trial merge, that is its merge base.
    head = history.merged_head(repo, before, after)
    fork = head and history.find_merge_base(repo, before, head)
    return ["--base", (fork or before)[:12]]


def _repeated(option: str, values: Iterable[str]) -> list[str]:
    pairs = ([f"{option}={value}"] if value[:1] == "-" else [option, value] for value in values)
    return [word for pair in pairs for word in pair]
