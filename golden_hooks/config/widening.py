"""Decide whether an edit of the config can only make it guard more."""

from __future__ import annotations

from collections.abc import Sequence

from golden_hooks.common import layout
from golden_hooks.common.errors import ConfigError
from golden_hooks.config import GuardSettings, SectionSettings, snapshot_config
from golden_hooks.config.presets import PRESETS
from golden_hooks.git.change import Change
from golden_hooks.git.snapshot import Snapshot


def only_guards_more(before: Snapshot, after: Snapshot) -> bool:
    """Whether both have a config, and the later one differs at most in guarding more files."""
    old_entry, new_entry = before.entry(layout.CONFIG), after.entry(layout.CONFIG)
    if not (old_entry and new_entry and old_entry.mode == new_entry.mode):
        return False
    try:
        old, new = snapshot_config(before), snapshot_config(after)
    except ConfigError:
        return False
    reach = ("presets", "paths", "exclude", "inline", "by_default", "sections")
    widened = old.guard._replace(**{key: getattr(new.guard, key) for key in reach})
    return new == old._replace(guard=widened) and guards_as_much(old.guard, new.guard)


def continues_marked_edit(fork: Snapshot, commit: Change) -> bool:
    """Whether the branch's earlier edits of the config needed a marker, and the whole still does.

    That marker names the earlier text, so CI needs another that leads on to the new one.
    """
    at_fork = fork.entry(layout.CONFIG)
    if at_fork is None:
        return snapshot_config(commit.after).guard.trailers
    is_first_edit = at_fork == commit.before.entry(layout.CONFIG)
    return not (is_first_edit or only_guards_more(fork, commit.after))


def guards_as_much(old: GuardSettings, new: GuardSettings) -> bool:
    """Whether `new` certainly guards every file that `old` does, those yet to come too."""
    dropped = (PRESETS[name] for name in old.presets if name not in new.presets)
    return (
        new.by_default >= old.by_default
        and new.inline >= old.inline
        and not any(preset.adds_to_defaults for preset in dropped)
        and _matches_as_much(old.paths, new.paths)
        and _matches_as_much(new.exclude, old.exclude)
        and all(any(_reads_as_much(one, other) for other in new.sections) for one in old.sections)
    )


def _reads_as_much(old: SectionSettings, new: SectionSettings) -> bool:
    return old._replace(paths=new.paths) == new and _matches_as_much(old.paths, new.paths)


def _matches_as_much(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether each of the old globs stays, with no new `!` line after it to overrule it."""
    before, after = _exceptions(old), _exceptions(new)
    return all(glob in after and after[glob] <= before[glob] for glob in before)


def _exceptions(globs: Sequence[str]) -> dict[str, frozenset[str]]:
    """For each glob, the `!` lines that follow its last occurrence."""
    found: dict[str, frozenset[str]] = {}
    later: frozenset[str] = frozenset()
    for glob in reversed(globs):
        if glob.startswith("!"):
            later |= {glob}
        else:
            found.setdefault(glob, later)
    return found
