"""Find the families on disk, and their inputs in the work tree."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from golden_hooks.baselines.format.family import Family, families_among, inputs_among, membership
from golden_hooks.baselines.format.faults import Damage
from golden_hooks.baselines.format.meta import Meta, from_top
from golden_hooks.baselines.format.store import Baseline
from golden_hooks.baselines.locate import Project
from golden_hooks.baselines.running import disk
from golden_hooks.common import environment, layout
from golden_hooks.common.errors import UsageError
from golden_hooks.git.worktree import addable_paths, left_out


class Chosen(NamedTuple):
    """A family of which the user has named some members, or all."""

    itself: Baseline
    """The family's home, name and label. It has no folder."""
    family: Family
    names: frozenset[str]

    @property
    def is_whole(self) -> bool:
        return self.names >= self.family.members.keys()


def chosen_families(project: Project, metas: Mapping[Baseline, Meta | Damage]) -> Iterator[Chosen]:
    """The families to which any of these baselines belongs."""
    members: dict[str, list[str]] = {}
    for baseline, meta in metas.items():
        if isinstance(meta, Meta) and meta.family:
            members.setdefault(baseline.home, []).append(baseline.name)
    for home, names in members.items():
        known = {baseline.name: meta for baseline, meta in metas.items() if baseline.home == home}
        wanted = set(map(layout.family_name, names))
        for family in _families_of(project, home, wanted, known).values():
            own = frozenset(family.members.keys() & known.keys())
            yield Chosen(project.baseline(home, family.name), family, own)


def family_named(project: Project, name: str) -> Family | None:
    return _families_of(project, project.home, {name}, {}).get(name)


def require_no_family(project: Project, name: str) -> None:
    """Refuse to freeze one baseline in the place of a family, or of a member."""
    family = family_named(project, layout.family_name(name))
    if family and (name == family.name or name in family.members):
        raise UsageError(
            f"the name '{name}' belongs to the family {family.name}",
            f"choose another, or change the family with: {environment.program()} amend",
        )


def inputs_of(project: Project, home: str, settings: Meta) -> list[str]:
    """The family's inputs, relative to the home. Raises UsageError if there is none."""
    each = membership(settings).each
    if project.repo is None:
        inputs = inputs_among("", each, disk.walk(home, project.shown(home)))
    else:
        place = project.relative(home)
        listed = inputs_among(place, each, addable_paths(project.repo))
        absent = {path for path in listed if not os.path.lexists(os.path.join(home, path))}
        # A sparse checkout leaves files out, which must not be taken for deleted.
        sparse = set(left_out(project.repo, ".")) if absent else set()
        inputs = [it for it in listed if it not in absent or from_top(place, it) in sparse]
    if not inputs:
        raise UsageError(
            f"--each '{' '.join(each)}' matches no file",
            f"the glob is relative to the folder that holds {layout.GOLDEN}/, "
            "and leaves out what git ignores",
        )
    return inputs


def _families_of(
    project: Project, home: str, families: set[str], known: Mapping[str, Meta | Damage]
) -> dict[str, Family]:
    golden = os.path.join(home, layout.GOLDEN)
    listed = sorted(os.listdir(golden)) if os.path.isdir(golden) else []
    return families_among(
        {
            name: known.get(name) or project.baseline(home, name).meta_or_damage()
            for name in listed
            if layout.family_name(name) in families
        }
    )
