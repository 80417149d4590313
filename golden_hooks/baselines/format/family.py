"""A family: one baseline for each file that a glob matches, all with the same settings.

A family has no file of its own. Each member's `meta.json` holds the glob and the settings, so
markers guard them like any other setting, and tools without families see ordinary baselines.
"""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from golden_hooks.baselines.faults import Damage
from golden_hooks.baselines.format.meta import Membership, Meta, dump_meta, parse_meta
from golden_hooks.baselines.format.names import member_name
from golden_hooks.common import layout
from golden_hooks.common.errors import UsageError
from golden_hooks.common.globs import globs_for
from golden_hooks.common.template import filled


class Gaps(NamedTuple):
    """The ways in which a family's members are out of step with its inputs and settings."""

    unpinned: list[str]
    """The inputs that have no member."""
    orphans: list[str]
    """The names of the members whose input is gone."""
    outdated: list[str]
    """The names of the members that have an input, but not the family's settings."""


class Family:
    def __init__(self, name: str, members: Mapping[str, Meta], damaged: Collection[str] = ()):
        self.name = name
        self.members = members
        self._damaged = damaged

    @cached_property
    def settings(self) -> Meta:
        """The family's settings: the most common among the members of the newest revision.

        Members can disagree after a merge or an interrupted write.
        """
        newest = max(membership(meta).revision for meta in self.members.values())
        metas = [meta for meta in self.members.values() if membership(meta).revision == newest]
        keys = list(map(shared_settings, metas))
        return metas[keys.index(Counter(keys).most_common(1)[0][0])]

    def gaps(self, inputs: Collection[str], settings: Meta | None = None) -> Gaps:
        """Compare the members with these inputs, and with `settings` (by default the family's)."""
        settings = settings or self.settings
        each, key = membership(settings).each, shared_settings(settings)
        present, pinned = set(inputs), {membership(meta).input for meta in self.members.values()}
        gaps = Gaps([path for path in inputs if path not in pinned], [], [])
        if self._damaged:  # A damaged member is reported as such, not also as missing.
            gaps.unpinned[:] = [
                path
                for path in gaps.unpinned
                if member_name(self.name, each, path) not in self._damaged
            ]
        for name, meta in self.members.items():
            if membership(meta).input not in present:
                gaps.orphans.append(name)
            elif shared_settings(meta) != key or not _runs_its_input(meta):
                gaps.outdated.append(name)
        return gaps


def families_among(metas: Mapping[str, Meta | Damage]) -> dict[str, Family]:
    """Group the baselines of one `.golden/` folder, given by name, into families."""
    members: dict[str, dict[str, Meta]] = {}
    for name, meta in metas.items():
        if isinstance(meta, Meta) and meta.family:
            members.setdefault(layout.family_name(name), {})[name] = meta
    damaged = {name for name, meta in metas.items() if isinstance(meta, Damage)}
    return {name: Family(name, own, damaged) for name, own in members.items()}


def membership(meta: Meta) -> Membership:
    assert meta.family is not None
    return meta.family


def shared_settings(meta: Meta) -> Hashable:
    """Return the settings that all members of a family must have in common."""
    return (
        membership(meta)[:2],
        (meta.normalize_eol, meta.strip_ansi, meta.stderr_sha256 is None),
        (meta.inputs, frozenset(meta.env.items()), meta.plain_terminal, meta.timeout, meta.serial),
        (tuple(mask.label for mask in meta.masks), meta.comparison, meta.invariants),
        (meta.writes, meta.stdin, meta.stdin_text, meta.arguments, meta.only_if, meta.variant),
    )


def member_settings(settings: Meta, path: str) -> Meta:
    """Derive the settings for one input. Raises UsageError if its path cannot be quoted."""
    family = membership(settings)._replace(input=path)
    return settings.without_result()._replace(command=command_for(family), family=family, record={})


def with_next_revision(settings: Meta, family: Family) -> Meta:
    """Return `settings` with the family's revision, increased by one if they have changed."""
    has_changed = shared_settings(settings) != shared_settings(family.settings)
    revision = membership(family.settings).revision + has_changed
    return settings._replace(family=membership(settings)._replace(revision=revision))


def in_family_terms(old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """Remove the member's own input from two versions of its `meta.json`.

    A change of the family's settings then has the same diff in every member, so a report can show
    it once. Files that are not two versions of one member are returned unchanged.
    """
    try:
        metas = parse_meta(old), parse_meta(new)
    except Damage:
        return old, new
    are_members = all(meta.family and _runs_its_input(meta) for meta in metas)
    if not are_members or len({membership(meta).input for meta in metas}) > 1:
        return old, new
    return _without_input(metas[0]), _without_input(metas[1])


def _without_input(meta: Meta) -> bytes:
    family = membership(meta)._replace(input="*")
    return dump_meta(meta._replace(command=family.command, family=family))


def inputs_among(home: str, each: Iterable[str], paths: Iterable[str]) -> list[str]:
    """Return the matching paths, relative to the home. Raises UsageError for a bad glob."""
    globs = globs_for(home, each)
    globs.validate()
    found = {
        p for p in paths if globs.matches(p) and not (layout.in_golden(p) or layout.in_ledger(p))
    }
    return sorted(posixpath.relpath(f"/{path}", f"/{home}") if home else path for path in found)


def command_for(family: Membership) -> str:
    # A program would take a leading hyphen for an option.
    return filled(
        family.command, "./" * family.input.startswith("-") + family.input, variable=False
    )


def _runs_its_input(meta: Meta) -> bool:
    try:
        return meta.command == command_for(membership(meta))
    except UsageError:
        return False
