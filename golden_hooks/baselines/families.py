"""Find the families on disk, and their inputs in the work tree."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from golden_hooks import environment, layout
from golden_hooks.baselines.format.family import Family, families_among, inputs_among, membership
from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.format.store import Baseline
from golden_hooks.baselines.locate import Project
from golden_hooks.baselines.running import disk
from golden_hooks.errors import UsageError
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


def chosen_families(project: Project, baselines: Sequence[Baseline]) -> Iterator[Chosen]:
    for home in dict.fromkeys(baseline.home for baseline in baselines):
        names = frozenset(baseline.name for baseline in baselines if baseline.home == home)
        for family in _families_of(project, home, set(map(layout.family_name, names))).values():
            if own := names.intersection(family.members):
                yield Chosen(project.baseline(home, family.name), family, own)


def family_named(project: Project, name: str) -> Family | None:
    return _families_of(project, project.home, {name}).get(name)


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
        # A sparse checkout leaves files out, which must not be taken for deleted.
        sparse, place = set(left_out(project.repo, ".")), project.relative(home)
        inputs = [
            path
            for path in inputs_among(place, each, addable_paths(project.repo))
            if os.path.lexists(os.path.join(home, path)) or layout.join(place, path) in sparse
        ]
    if not inputs:
        raise UsageError(
            f"--each '{' '.join(each)}' matches no file",
            f"the glob is relative to the folder that holds {layout.GOLDEN}/, "
            "and leaves out what git ignores",
        )
    return inputs


def _families_of(project: Project, home: str, names: set[str]) -> dict[str, Family]:
    candidates = (it for it in project.baselines_of(home) if layout.family_name(it.name) in names)
    return families_among({it.name: it.meta_or_damage() for it in candidates})
