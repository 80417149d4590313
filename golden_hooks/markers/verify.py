"""The markers' part of `verify`: was each rewrite of a guarded file declared?"""

from __future__ import annotations

from collections.abc import Iterator

from golden_hooks import layout
from golden_hooks.config import snapshot_config
from golden_hooks.findings import Finding, Report
from golden_hooks.git.change import Change
from golden_hooks.markers.guard import Guard, unmatched
from golden_hooks.options import Options


def verify_markers(change: Change, options: Options) -> Report:
    guard = Guard(change, options.guard)
    guard.require_matches()
    findings = [*_config_warnings(change, guard), *_pending_files(change, guard)]
    touched = (p for p in change.paths if guard.covers(p) or p.startswith(layout.UPDATES))
    if not (change.other_parents or any(touched)):
        return Report(tuple(findings))
    # Most commits touch nothing guarded, and should not pay for importing the rules.
    from golden_hooks.markers.judge import judge_change

    report = judge_change(change, guard, options)
    return report._replace(findings=(*findings, *report.findings))


def guards_anything(change: Change) -> bool:
    """Whether either side has a baseline, a ledger or a configured glob."""
    for side in (change.after, change.before):
        if any(layout.baseline_file(path) for path, _ in side.containing(layout.GOLDEN)):
            return True
        if any(layout.is_journal(path) for path, _ in side.containing(layout.JOURNAL)):
            return True
    settings = snapshot_config(change.after).guard
    return bool(settings.presets or settings.paths)


def stray_config(path: str) -> Finding:
    message = f"only the {layout.CONFIG} at the top of the repository is read"
    return Finding.of("config-fault", path, message, hint="Move its settings there.")


def _config_warnings(change: Change, guard: Guard) -> Iterator[Finding]:
    for path, (_, new) in change.paths.items():
        if new and path.endswith(f"/{layout.CONFIG}"):
            yield stray_config(path)
    if any(new is None and guard.covers(path) for path, (_, new) in change.paths.items()):
        for label in unmatched(guard.config.guard, [change.after]):
            message = f"{label} loses its last file, and will be an error in the next change"
            yield Finding.of("guard-unmatched", layout.CONFIG, message, hint="Remove it.")
    if guard.fault:
        message = f"the config before this change was unusable: {guard.fault.cause}"
        yield Finding.of("config-fault", layout.CONFIG, message)


def _pending_files(change: Change, guard: Guard) -> Iterator[Finding]:
    for path, (_, new) in change.paths.items():
        if new is not None and guard.is_pending(path):
            yield Finding.of(
                "pending-snapshot",
                path,
                "a snapshot tool's pending file must not be committed",
                # In the work tree it is only waiting for review, as its tool intends.
                special=change.kind == "work tree",
                hint="Accept or reject it with its tool, or unstage it with `git rm --cached`.",
            )
