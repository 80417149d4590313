"""Rewrites as findings."""

from __future__ import annotations

from golden_hooks import layout
from golden_hooks.diff.delta import Delta
from golden_hooks.findings import Finding
from golden_hooks.git.rawdiff import PathChange
from golden_hooks.git.snapshot import SYMLINK, Snapshot
from golden_hooks.markers.coverage import Route
from golden_hooks.markers.moves import redirected
from golden_hooks.markers.presentation import EntryDelta, by_entry
from golden_hooks.markers.rewrites import Rewrite
from golden_hooks.markers.steps import delta_of
from golden_hooks.text import counted

_NAME_LIMIT = 3
_FIXER_HINT = "If a white-space fixer or an editor did this, restore the file and exclude it there."


def rewrite_finding(snapshot: Snapshot, rewrite: Rewrite, successor: str | None = None) -> Finding:
    """With a `successor`, the diff of a deleted file is against that new one."""
    delta = delta_of(snapshot, rewrite.change)
    line, end_line = None, None
    file = layout.baseline_file(rewrite.path)
    subject = f"baseline '{file.name}'" if file else "guarded file"
    if rewrite.path == layout.CONFIG:
        subject = "the guard's config"
    happened = f"{subject} {_what_happened(rewrite.change)}"
    if rewrite.change.new is None and redirected(snapshot, rewrite.path):
        happened = f"{subject} lost its folder to a link or a submodule"
    aside = ""
    if successor:
        delta, aside = (
            Delta(delta.old, snapshot.read(successor)),
            f" (diff against the new {successor})",
        )
    else:
        if entries := by_entry(rewrite.path, delta):
            delta, aside = entries, _entry_names(entries)
        line, end_line = delta.first_lines("new")
    finding = Finding(
        "unmarked-update",
        "error",
        rewrite.path,
        f"{happened} with no update marker{aside}",
        line,
        end_line,
        hint=_FIXER_HINT if delta.differs_only_in_white_space else None,
        delta=delta,
        details={"baseline": file.name} if file else {},
    )
    if not rewrite.route:
        return finding
    # Each of the two steps was allowed, but nobody has declared what the file now holds.
    if rewrite.change.new is not None and (last := rewrite.route[-1]).new is None:
        moved = last.approval.kind == "move"
        first = f"moved to {last.approval.source}" if moved else f"deleted ({last.approval.reason})"
        message = f"{happened} in two steps: {first}, then added anew"
        return finding._replace(
            rule="replaced-file", severity="warning", message=message, hint=None
        )
    return approved(finding, happened + aside, rewrite.route)


def approved(finding: Finding, happened: str, route: Route) -> Finding:
    """The finding that stands in for a refusal once steps cover it."""
    approvals = [step.approval for step in route]
    reason = "; ".join(dict.fromkeys(approval.reason for approval in approvals))
    sources = list(dict.fromkeys(approval.source for approval in approvals))
    details = {**finding.details, "approved_by": sources}
    # A comparison vouches for a rewrite only if every step rests on one.
    if all(approval.evidence for approval in approvals):
        details["evidence"] = approvals[-1].evidence
    marked = finding._replace(hint=None, reason=reason, details=details)
    if reverted := next((s for s in approvals if s.kind == "revert"), None):
        message = f"{happened} by reverting {reverted.source[:12]}: {reason}"
        return marked._replace(rule="reverted-update", severity="warning", message=message)
    return marked._replace(rule="marked-update", severity="notice", message=f"{happened}: {reason}")


def _what_happened(change: PathChange) -> str:
    old, new = change
    if new is None:
        return "was deleted"
    if old is None:
        return "was added with trailers turned on"
    if old.mode == new.mode:
        return "was rewritten"
    if new.mode == SYMLINK:
        return "was replaced by a symbolic link"
    return f"changed its mode from {old.mode} to {new.mode}"


def _entry_names(delta: EntryDelta) -> str:
    names = [f"'{name}'" if name else "the header" for name in delta.names]
    more = f" and {len(names) - _NAME_LIMIT} more" if len(names) > _NAME_LIMIT else ""
    new = counted(delta.new_entries, "new entry", "new entries")
    return (
        f" ({', '.join(names[:_NAME_LIMIT])}{more}{f'; {new} not shown' * bool(delta.new_entries)})"
    )
