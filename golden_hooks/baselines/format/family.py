"""A family: one baseline for each file that a glob matches, all with the same settings.

It has no file of its own. Each member's `meta.json` holds the glob and the settings, so markers
guard them like any other, and a member is a plain baseline to tools that know no families.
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
    """How a family differs from its inputs."""

    unpinned: list[str]
    """The inputs that have no member."""
    orphans: list[str]
    """The names of the members whose input is gone."""
    outdated: list[str]
    """The names of the other members whose settings are not the family's."""


class Family:
    def __init__(self, name: str, members: Mapping[str, Meta], damaged: Collection[str] = ()):
        self.name = name
        self.members = members
        self._damaged = damaged

    @cached_property
    def settings(self) -> Meta:
        """A member with the newest settings. Others may differ after a merge or a killed write."""
        newest = max(membership(meta).revision for meta in self.members.values())
        metas = [meta for meta in self.members.values() if membership(meta).revision == newest]
        keys = list(map(shared_settings, metas))
        return metas[keys.index(Counter(keys).most_common(1)[0][0])]

    def gaps(self, inputs: Collection[str], settings: Meta | None = None) -> Gaps:
        """Compare the members with these inputs, and with these settings or else the family's."""
        settings = settings or self.settings
        each, key = membership(settings).each, shared_settings(settings)
        present, pinned = set(inputs), {membership(meta).input for meta in self.members.values()}
        gaps = Gaps([path for path in inputs if path not in pinned], [], [])
        if self._damaged:  # A member that cannot be read is an error of its own.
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
    """The families of one `.golden/` folder, given its baselines by name."""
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
    """All that must be equal throughout a family."""
    return (
        membership(meta)[:2],
        (meta.normalize_eol, meta.strip_ansi, meta.stderr_sha256 is None),
        (meta.inputs, frozenset(meta.env.items()), meta.plain_terminal, meta.timeout, meta.serial),
        (tuple(mask.label for mask in meta.masks), meta.comparison, meta.invariants),
    )


def member_settings(settings: Meta, path: str) -> Meta:
    """The settings of the member for one input. Raises UsageError if its name cannot be passed."""
    family = membership(settings)._replace(input=path)
    return settings._replace(command=_command(family), family=family, oracle=None, record={})


def with_next_revision(settings: Meta, family: Family) -> Meta:
    """New settings for a family, with the revision that makes them its newest."""
    has_changed = shared_settings(settings) != shared_settings(family.settings)
    revision = membership(family.settings).revision + has_changed
    return settings._replace(family=membership(settings)._replace(revision=revision))


def in_family_terms(old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """Two versions of a member's `meta.json` without its input, so that all members change alike.

    Any other two versions are returned as they are.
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
    """Those paths that are inputs, relative to the home. Raises UsageError for a bad glob."""
    globs = globs_for(home, each)
    globs.validate()
    found = {
        p for p in paths if globs.matches(p) and not (layout.in_golden(p) or layout.in_ledger(p))
    }
    return sorted(posixpath.relpath(f"/{path}", f"/{home}") if home else path for path in found)


def _command(family: Membership) -> str:
    # A program would take a leading hyphen for an option.
    return filled(
        family.command, "./" * family.input.startswith("-") + family.input, variable=False
    )


def _runs_its_input(meta: Meta) -> bool:
    try:
        return meta.command == _command(membership(meta))
    except UsageError:
        return False
