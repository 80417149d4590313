"""Find the baselines and families on disk from the current folder, with or without git."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from golden_hooks.baselines import sources, targets
from golden_hooks.baselines.faults import Damage
from golden_hooks.baselines.format.family import Family, families_among, inputs_among, membership
from golden_hooks.baselines.format.meta import Meta, from_top
from golden_hooks.baselines.format.store import Baseline, entries_in, names_in
from golden_hooks.baselines.site import Place, Site
from golden_hooks.common import environment, layout, system
from golden_hooks.common.errors import NoRepositoryError, UsageError
from golden_hooks.common.files import is_inside, require_inside
from golden_hooks.common.text import did_you_mean
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import addable_paths, left_out

_NOT_SEARCHED = ("node_modules", "__pycache__", "site-packages")


class Project:
    """The folder tree in which a command runs: a repository, or a plain folder without git."""

    def __init__(self, repo: Repository | None) -> None:
        self.repo = repo
        self.here = os.path.realpath(os.getcwd())
        self._nearest = self._nearest_home()
        self.home = self._nearest or self.here
        """The folder whose `.golden/` a plain name refers to."""
        self.top = repo.top if repo else self.home
        self.site = Site(repo, self.top, self.top)
        if repo:
            repo.cleanup.callback(self.site.close)

    def require_repo(self, flag: str) -> Repository:
        if self.repo is None:
            raise NoRepositoryError(
                f"{flag} needs a git repository", "leave it out, or run: git init"
            )
        return self.repo

    def place(self, baseline: Baseline) -> Place:
        place = self.site.place(baseline.home)
        return place if self.repo else place._replace(roots=(baseline.home,))

    def shown(self, path: str) -> str:
        """Format a path as the user would type it from the current folder."""
        relative = system.relative_path(path, self.here)
        return f"./{relative}" if relative.startswith("-") else relative

    def baseline(self, home: str, name: str) -> Baseline:
        golden = os.path.join(home, layout.GOLDEN)
        if os.path.islink(golden):
            require_inside(golden, self.top)
        label = name if home == self.home else self.shown(os.path.join(golden, name))
        return Baseline(home, name, label)

    @cached_property
    def baselines(self) -> list[Baseline]:
        """The baselines of the home, and of the `.golden/` folders beneath it."""
        return self._baselines_beneath(self._nearest or self.top)

    def baselines_of(self, home: str) -> list[Baseline]:
        self.baseline(home, "")  # Raises if `.golden` is a link out of the project.
        return [self.baseline(home, name) for name in names_in(home)]

    def select(self, arguments: Sequence[str]) -> list[Baseline]:
        """Return the baselines with these names, paths or families; all if none is given."""
        if arguments:
            own = {baseline.name: baseline for baseline in self.baselines_of(self.home)}
            found = ([own[word]] if word in own else self._find(word) for word in arguments)
            return list(dict.fromkeys(chain.from_iterable(found)))
        if not self.baselines:
            raise UsageError(
                f"there is no baseline in {self._nearest or self.top}",
                f"create one: {environment.program()} freeze NAME --cmd COMMAND; "
                f"to check snapshots, run: {environment.program()} verify",
            )
        return self.baselines

    def relative(self, path: str) -> str:
        """A path on disk, relative to the top and with `/`. Links are not resolved."""
        relative = system.relative_path(path, self.top)
        return "" if relative == "." else relative

    def _find(self, argument: str) -> list[Baseline]:
        """Resolve a name or path by the rule in `targets`."""
        for place in targets.places(self, argument):
            path = os.path.normpath(os.path.join(self.top, place))
            golden, name = os.path.split(os.path.dirname(path) if os.path.isfile(path) else path)
            home = os.path.realpath(os.path.dirname(golden))
            is_ours = self.repo is None or is_inside(home, self.top)
            is_home = os.path.basename(golden) == layout.GOLDEN and is_ours
            if is_home and (named := self._named(home, name)):
                return named
        known = {self.relative(found.folder): found for found in self._baselines_beneath(self.top)}
        if folder := targets.nearest_namesake(self, argument, known):
            home = os.path.normpath(os.path.join(self.top, folder, os.pardir, os.pardir))
            return self._named(home, argument)
        if matching := [
            b
            for b in self.baselines
            if fnmatchcase(b.name, argument) or fnmatchcase(b.label, argument)
        ]:
            return matching
        labels = {baseline.label for baseline in known.values()}
        labels |= set(map(layout.family_name, labels))
        fix = did_you_mean(argument, labels, f"see {environment.program()} list")
        raise UsageError(f"there is no baseline named '{argument}'", fix)

    def _named(self, home: str, name: str) -> list[Baseline]:
        names = names_in(home)
        members = [other for other in names if other.startswith(name + layout.MEMBER)]
        return [self.baseline(home, found) for found in ([name] if name in names else members)]

    def _baselines_beneath(self, root: str) -> list[Baseline]:
        homes = sorted({root, *self._homes_beneath(root)})
        return [baseline for home in homes for baseline in self.baselines_of(home)]

    def _nearest_home(self) -> str | None:
        folder = self.here
        while not os.path.isdir(os.path.join(folder, layout.GOLDEN)):
            if folder == os.path.dirname(folder) or (self.repo and folder == self.repo.top):
                return None
            folder = os.path.dirname(folder)
        return folder

    def _homes_beneath(self, root: str) -> Iterator[str]:
        if self.repo is not None:
            paths = addable_paths(self.repo, f":(glob)**/{layout.GOLDEN}/**")
            homes = {f"/{path}".partition(f"/{layout.GOLDEN}/")[0][1:] for path in paths}
            yield from (h for h in map(self.repo.absolute, homes) if is_inside(h, root))
            return
        for folder, children, _ in os.walk(root):
            if layout.GOLDEN in children:
                yield folder
            children[:] = [c for c in children if not c.startswith(".") and c not in _NOT_SEARCHED]


@contextlib.contextmanager
def open_project() -> Iterator[Project]:
    try:
        repo = Repository.discover() if shutil.which("git") else None
    except NoRepositoryError:
        repo = None
    with repo or contextlib.nullcontext():
        project = Project(repo)
        with contextlib.closing(project.site):
            yield project


class ChosenFamily(NamedTuple):
    """A family, with the `names` of those members that the user selected."""

    itself: Baseline
    """The family's home, name and label. No folder of that name exists."""
    family: Family
    names: frozenset[str]

    @property
    def is_whole(self) -> bool:
        return self.names >= self.family.members.keys()


def chosen_families(
    project: Project, metas: Mapping[Baseline, Meta | Damage]
) -> Iterator[ChosenFamily]:
    """Yield each family that has a member among these baselines."""
    members: dict[str, list[str]] = {}
    for baseline, meta in metas.items():
        if isinstance(meta, Meta) and meta.family:
            members.setdefault(baseline.home, []).append(baseline.name)
    for home, names in members.items():
        known = {baseline.name: meta for baseline, meta in metas.items() if baseline.home == home}
        wanted = set(map(layout.family_name, names))
        for family in _families_of(project, home, wanted, known).values():
            own = frozenset(family.members.keys() & known.keys())
            yield ChosenFamily(project.baseline(home, family.name), family, own)


def family_named(project: Project, name: str) -> Family | None:
    return _families_of(project, project.home, {name}, {}).get(name)


def require_no_family(project: Project, name: str) -> None:
    """Refuse a name for a single baseline if a family or one of its members has it."""
    family = family_named(project, layout.family_name(name))
    if family and (name == family.name or name in family.members):
        raise UsageError(
            f"the name '{name}' belongs to the family {family.name}",
            f"choose another, or change the family with: {environment.program()} amend",
        )


def inputs_of(project: Project, home: str, settings: Meta) -> list[str]:
    """List the family's inputs, relative to the home. Raises UsageError if there are none."""
    each = membership(settings).each
    if project.repo is None:
        inputs = inputs_among("", each, sources.walk(home, project.shown(home)))
    else:
        place = project.relative(home)
        listed = inputs_among(place, each, addable_paths(project.repo))
        absent = {path for path in listed if not os.path.lexists(os.path.join(home, path))}
        # A sparse checkout leaves files out, which must not be taken for deleted.
        sparse = set(left_out(project.repo, ".")) if absent else set()
        inputs = [path for path in listed if path not in absent or from_top(place, path) in sparse]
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
    return families_among(
        {
            name: known.get(name) or project.baseline(home, name).meta_or_damage()
            for name in entries_in(home)
            if layout.family_name(name) in families
        }
    )
