"""The part of `verify` that checks that each rewrite of a guarded file is approved."""

from __future__ import annotations

from collections.abc import Iterator

from golden_hooks.common import layout
from golden_hooks.common.errors import ConfigError
from golden_hooks.config import snapshot_config
from golden_hooks.expectations.inline.table import has_trigger
from golden_hooks.findings import Finding, Report
from golden_hooks.git.change import Change
from golden_hooks.git.objects import OversizedBlobError
from golden_hooks.guard.scope import Guard, has_baselines, unmatched_globs, unmatched_presets
from golden_hooks.guard.succession.unchecked import abandons_snapshots
from golden_hooks.options import Options

_SETTINGS = (".json", ".toml", ".ini", ".cfg", ".yml", ".yaml", ".sh", "file")
"""How the names of scripts and settings end, such as `Makefile`."""
_OLD_COMMITS = (
    "A range is held to the config in its own commits and in its base. "
    "To judge commits from before that, add --guard GLOB."
)


def verify_markers(change: Change, options: Options) -> Report:
    guard = Guard(change, options.guard)
    guard.require_matches()
    findings = [*_config_warnings(change, guard), *_pending_files(change, guard)]
    findings += _update_flags(change, guard)
    if not (change.other_parents or touches_guarded(change, guard)):
        return Report(tuple(findings))
    # Imported late, because most commits touch nothing guarded and do not need the judge.
    from golden_hooks.guard.check import check_rewrites

    report = check_rewrites(change, guard, options)
    notes = (*report.notes, *_free_config_edit(change, report))
    return report._replace(findings=(*findings, *report.findings), notes=notes)


def guards_anything(change: Change) -> bool:
    """Whether the change is held to a `[guard]` table, or to files that golden-hooks stores."""
    try:
        if snapshot_config(change.after).guard.by_default or _has_own_files(change):
            return True
        return any(settings.by_default for settings in Guard(change).settings)
    except ConfigError:
        return True  # The check of markers reports that.


def nothing_guarded(change: Change, options: Options) -> Iterator[Finding]:
    """Warn of a run that could not have refused anything.

    Whether a `[guard]` table finds a file is not asked of a single commit, which must be fast.
    """
    if options.guard:
        return
    if not guards_anything(change):
        message = "nothing is guarded here: run `golden-hooks init`"
        hint = _OLD_COMMITS if change.kind == "range" else None
        yield Finding.of("nothing-guarded", "", message, hint=hint)
    elif (options.everything or change.kind == "range") and not _has_own_files(change):
        from golden_hooks.guard.census import guards_no_file

        if guards_no_file(change):
            message = "nothing is guarded here: the config finds no snapshot"
            hint = f"Name yours in `paths` of {layout.CONFIG}. `golden-hooks doctor` suggests some."
            yield Finding.of("nothing-guarded", "", message, hint=hint)


def _has_own_files(change: Change) -> bool:
    """Whether either side has a baseline, a ledger, or differences accepted with `compare`."""
    return any(
        has_baselines(side)
        or any(layout.is_journal(path) for path, _ in side.containing(layout.JOURNAL))
        or any(side.starting_with(f"{layout.ACCEPTED}/"))
        for side in (change.after, change.before)
    )


def stray_config(path: str) -> Finding:
    message = f"only the {layout.CONFIG} at the top of the repository is read"
    return Finding.of("config-fault", path, message, hint="Move its settings there.")


def touches_guarded(change: Change, guard: Guard) -> bool:
    """Whether the change needs the judge. Most commits do not."""
    return _touches_files(change, guard) or abandons_snapshots(change, guard)


def _touches_files(change: Change, guard: Guard) -> bool:
    """Whether a marker, a guarded file, or a source file that may hold snapshots has changed."""
    if any(guard.covers(path) or path.startswith(layout.UPDATES) for path in change.paths):
        return True
    sources = [
        (path, entry.oid)
        for path in filter(guard.reaches, change.paths)
        for entry in change.paths[path]
        if entry and entry.is_file
    ]
    contents = change.repo.objects.read_many([oid for _, oid in sources])
    try:
        files = zip(sources, contents, strict=True)
        return any(has_trigger(path, data, guard.readers(path)) for (path, _), data in files)
    except OversizedBlobError:
        return True


def _config_warnings(change: Change, guard: Guard) -> Iterator[Finding]:
    for path, (_, new) in change.paths.items():
        if new and path.endswith(f"/{layout.CONFIG}"):
            yield stray_config(path)
    # Only a warning, because a new project or an old release branch may have no snapshots.
    for label in unmatched_presets(guard.config.guard.presets, [change.after]):
        hint = "Remove it, unless its snapshots are yet to come."
        yield Finding.of("guard-unmatched", layout.CONFIG, f"{label} matches no file", hint=hint)
    if any(new is None and guard.covers(path) for path, (_, new) in change.paths.items()):
        for label in unmatched_globs(guard.config.guard.paths, [change.after]):
            message = f"{label} loses its last file, and will be an error in the next change"
            yield Finding.of("guard-unmatched", layout.CONFIG, message, hint="Remove it.")
    for place, fault in guard.faults.items():
        message = f"the config {place} was unusable: {fault.cause}"
        yield Finding.of("config-fault", layout.CONFIG, message)


def _free_config_edit(change: Change, judged: Report) -> Iterator[str]:
    is_edited = all(change.paths.get(layout.CONFIG, (None,))) and not change.other_parents
    if is_edited and all(finding.path != layout.CONFIG for finding in judged.findings):
        yield f"{layout.CONFIG} changed, and needs no marker: it guards no less than before"


def _update_flags(change: Change, guard: Guard) -> list[Finding]:
    if not any(path.endswith(_SETTINGS) or ".config." in path for path in change.paths):
        return []
    from golden_hooks.guard.update_flags.verify import update_flag_warnings

    return update_flag_warnings(change, guard)


def _pending_files(change: Change, guard: Guard) -> Iterator[Finding]:
    for path, (old, new) in change.paths.items():
        # A tracked file that another glob guards is a real snapshot, whatever its name.
        if new and guard.is_pending(path) and not (old and guard.covers(path)):
            yield Finding.of(
                "pending-snapshot",
                path,
                "a snapshot tool's pending file must not be committed",
                # In the work tree it is harmless: it is waiting for review, as its tool intends.
                special=change.kind == "work tree",
                hint="Accept or reject it with its tool, or unstage it with `git rm --cached`. "
                f"If no such tool wrote it, add it to `exclude` in {layout.CONFIG}.",
            )
