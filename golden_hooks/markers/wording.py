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
    happened = _what_happened(rewrite.change)
    if rewrite.change.new is None and redirected(snapshot, rewrite.path):
        happened = "lost its folder to a link or a submodule"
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
    finding = Finding.of(
        "unmarked-update",
        rewrite.path,
        "",
        line=line,
        end_line=end_line,
        delta=delta,
        baseline=file.name if file else None,
    )
    if not rewrite.route:
        hint = _FIXER_HINT if delta.differs_only_in_white_space else None
        return _saying(finding, f"{happened} with no update marker{aside}")._replace(hint=hint)
    # Each of the two steps was allowed, but nobody has declared what the file now holds.
    if rewrite.change.new is not None and (last := rewrite.route[-1]).new is None:
        moved = last.approval.kind == "move"
        first = f"moved to {last.approval.source}" if moved else f"deleted ({last.approval.reason})"
        steps = f"{happened} in two steps: {first}, then added anew"
        return _saying(finding.under("replaced-file"), steps)
    return approved(_saying(finding, happened + aside), rewrite.route)


def approved(finding: Finding, route: Route) -> Finding:
    """The finding that replaces a refusal once steps cover it. `finding` says what happened."""
    approvals = [step.approval for step in route]
    reason = "; ".join(dict.fromkeys(approval.reason for approval in approvals))
    sources = list(dict.fromkeys(approval.source for approval in approvals))
    reverted = next((approval for approval in approvals if approval.kind == "revert"), None)
    how = f" by reverting {reverted.source[:12]}" if reverted else ""
    # A comparison vouches for a rewrite only if every step rests on one.
    compared = all(approval.evidence for approval in approvals)
    return finding.under("reverted-update" if reverted else "marked-update")._replace(
        message=f"{finding.message}{how}: {reason}",
        happened=finding.message + how,
        gist=(finding.gist or finding.message) + how,
        reason=reason,
        hint=None,
        evidence=approvals[-1].evidence if compared else None,
        details={**finding.details, "approved_by": sources},
    )


def _saying(finding: Finding, predicate: str) -> Finding:
    """The finding with a message that names its file and goes on with `predicate`."""
    kind = "the guard's config" if finding.path == layout.CONFIG else "guarded file"
    subject = kind
    if finding.baseline is not None:
        kind, subject = "baseline", f"baseline '{finding.baseline}'"
    return finding._replace(message=f"{subject} {predicate}", gist=f"{kind} {predicate}")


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
