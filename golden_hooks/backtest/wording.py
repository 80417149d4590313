"""Render a backtest as text or JSON."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from golden_hooks.backtest.outcomes import Outcome
from golden_hooks.backtest.replay import Guarded
from golden_hooks.backtest.run import Backtest
from golden_hooks.backtest.timelines import Group
from golden_hooks.common import layout
from golden_hooks.common.environment import program
from golden_hooks.common.text import clipped, counted, some, visible
from golden_hooks.git.repository import UNSHALLOW
from golden_hooks.report.styled import Line
from golden_hooks.secrets.redaction import Redactor

_LISTED = 5
_SUBJECT_WIDTH = 72


def lines(result: Backtest) -> Iterator[Line]:
    yield from _headline(result)
    yield []
    yield from _guarded(result.guarded)
    if result.updates:
        yield from _spared(result)
    elif not result.guarded.files:
        yield [("No snapshot file was found. If you have some, add --guard GLOB.", "callout")]
    yield from _section(
        "The largest updates", [_update(result, outcome) for outcome in result.updates]
    )
    groups: tuple[tuple[str, Sequence[Group], Callable[[Group], list[str]]], ...] = (
        ("Rewritten most often", result.churning, _churn),
        ("Flipping back and forth", result.flipping, _flip),
        ("Changed in a blanket update, and changed back", result.changed_back, _round_trip),
    )
    for title, found, describe in groups:
        yield from _section(title, [describe(group) for group in found])
    yield from _section(
        "Not judged", [[_commit(outcome), str(outcome.error)] for outcome in result.not_judged]
    )


def document(result: Backtest) -> dict[str, object]:
    from golden_hooks.report.formats.json import VERSION  # Text needs none of its imports.

    guarded, settings = result.guarded, result.guarded.settings
    return {
        "version": VERSION,
        "commits": len(result.outcomes),
        "needed_marker": len(result.updates),
        "shallow": result.is_shallow,
        "guarded": {
            "suggested": guarded.is_suggested,
            "files": guarded.files,
            "inline": settings.inline,
            "presets": settings.presets,
            "paths": [*settings.paths, *guarded.extra],
            "sections": _section_globs(guarded),
            "exclude": settings.exclude,
            "allow": settings.allow,
        },
        "spared": [{"allow": kinds, "commits": count} for kinds, count in result.spared.items()],
        "updates": [
            {
                "commit": outcome.commit.oid,
                "date": outcome.commit.date,
                "subject": _subject(outcome),
                "rewrites": len(outcome.rewrites),
                "files": outcome.files,
                "approved": outcome.was_approved,
                "spared_by": sorted(outcome.spared_by),
                "command": result.page_command(outcome.commit),
            }
            for outcome in result.updates
        ],
        "churning": list(map(_group_document, result.churning)),
        "flipping": list(map(_group_document, result.flipping)),
        "changed_back": list(map(_group_document, result.changed_back)),
        "not_judged": [{"commit": one.commit.oid, "error": one.error} for one in result.not_judged],
    }


def _group_document(group: Group) -> dict[str, object]:
    return {
        "commits": [outcome.commit.oid for outcome in group.commits],
        "expectations": [{"path": name.path, "entry": name.entry or None} for name in group.names],
    }


def _headline(result: Backtest) -> Iterator[Line]:
    total, updates = len(result.outcomes), result.updates
    if total:
        last = f"the last {counted(total, 'commit')}"
        yield [(f"{len(updates):,} of {last} would have needed a marker.", "strong")]
    if approved := sum(outcome.was_approved for outcome in updates):
        yield [(f"{approved:,} of them had one.", "")]
    if failed := len(result.not_judged):
        yield [(f"{counted(failed, 'commit')} could not be judged.", "warning")]
    if result.is_shallow:
        extent = "goes back no further" if total else "has no commit with its parent to judge"
        yield [(f"This shallow clone {extent}; {UNSHALLOW}", "callout")]
    elif total < result.asked:
        yield [("That is the whole history.", "")]


def _guarded(guarded: Guarded) -> Iterator[Line]:
    settings = guarded.settings
    source = f"`{program()} init --suggested` would" if guarded.is_suggested else None
    inline = " and inline snapshots" if settings.inline else ""
    files = f"{counted(guarded.files, 'snapshot file')}{inline}"
    yield [(visible(f"Guarded, as {source or f'{layout.CONFIG} does today'}: {files}"), "")]
    lists = {
        "presets": settings.presets,
        "paths": settings.paths,
        "sections": _section_globs(guarded),
        "exclude": settings.exclude,
        "allow": settings.allow,
        "--guard": guarded.extra,
    }
    for key, items in lists.items():
        if items:
            yield [(f"  {key}: ", "faint"), (visible(some(items, limit=_LISTED)), "")]


def _section_globs(guarded: Guarded) -> list[str]:
    return [glob for section in guarded.settings.sections for glob in section.paths]


def _spared(result: Backtest) -> Iterator[Line]:
    if not any(result.spared.values()):
        yield [("`guard.allow` would spare none of these commits.", "")]
        return
    counts = (
        f"{count:,} with {'both' if others else kind}"
        for (kind, *others), count in result.spared.items()
    )
    yield [(f"Commits that `guard.allow` would spare: {', '.join(counts)}.", "")]


def _section(title: str, items: Sequence[Sequence[str]]) -> Iterator[Line]:
    """A list in which each item has a first line, and further lines that are indented."""
    if not items:
        return
    yield []
    yield [(title, "strong")]
    for first, *rest in items[:_LISTED]:
        yield [(f"  {visible(first)}", "")]
        yield from ([(f"    {visible(line)}", "faint")] for line in rest)
    if more := len(items[_LISTED:]):
        yield [(f"  and {more:,} more, which --format json lists", "faint")]


def _update(result: Backtest, outcome: Outcome) -> list[str]:
    size = f"{counted(len(outcome.rewrites), 'value')} in {counted(outcome.files, 'file')}"
    return [f"{size}: {_commit(outcome)}", result.page_command(outcome.commit)]


def _churn(group: Group) -> list[str]:
    return [f"{len(group.commits):,} times: {_names(group)}"]


def _flip(group: Group) -> list[str]:
    commits = some([outcome.commit.oid[:12] for outcome in group.commits], limit=_LISTED)
    return [_names(group), f"went back to an earlier value in {commits}"]


def _round_trip(group: Group) -> list[str]:
    away, back = group.commits
    share = f"{len(group.names):,} of {len(away.rewrites):,} values"
    return [f"{share}: {_names(group)}", f"changed in {_commit(away)}", f"back in {_commit(back)}"]


def _names(group: Group) -> str:
    first, *others = group.names
    return first.label + (f" and {counted(len(others), 'other')}" if others else "")


def _commit(outcome: Outcome) -> str:
    commit = outcome.commit
    return f"{commit.oid[:12]} {commit.date[:10]} {clipped(_subject(outcome), _SUBJECT_WIDTH)}"


def _subject(outcome: Outcome) -> str:
    return Redactor().known_only(outcome.commit.message.partition("\n")[0])
