"""Build a stand-in for the project, in which a command can ask only about the machine."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from glob import glob
from pathlib import Path
from typing import NamedTuple

from golden_hooks.baselines.search_paths import python_folders
from golden_hooks.baselines.site import Place
from golden_hooks.common import system
from golden_hooks.git.repository import Repository
from golden_hooks.git.workspace import link_ignored

# Shims such as pyenv's and asdf's read these to choose a tool, also for the baseline's own command.
_VERSION_FILES = (
    ".*-version", ".tool-versions", ".nvmrc", "mise.toml", ".mise.toml", "rust-toolchain*",
)  # fmt: skip
_TRAP = "import os; os._exit(99)\n"


class StandIn(NamedTuple):
    root: str
    """Holds only the git-ignored paths and the version files."""
    traps: str
    """For PYTHONPATH: modules named like the project's, which hide any installed copy of it."""


def build_stand_in(repo: Repository, place: Place) -> StandIn:
    source, traps = Path(place.site.root), repo.scratch_folder()
    root = Path(repo.scratch_folder(), os.path.basename(repo.top))
    home = Path(place.inner)
    (root / home).mkdir(parents=True)
    for folder in (home, *home.parents):
        for pattern in _VERSION_FILES:
            for name in glob(pattern, root_dir=source / folder):
                system.link(str(source / folder / name), str(root / folder / name))
    link_ignored(repo, str(root))
    for name in set(_own_modules(place, root)) - sys.stdlib_module_names:
        Path(traps, f"{name}.py").write_text(_TRAP)
    return StandIn(str(root), traps)


def _own_modules(place: Place, stand_in: Path) -> Iterator[str]:
    """Yield the names of the project's top-level Python modules, apart from git-ignored ones."""
    site = place.site
    usual = (Path(base, name) for base in (site.root, place.home) for name in ("", "src"))
    for folder in {*usual, *map(Path, python_folders(site.top, site.variables(site.root)))}:
        if folder.is_relative_to(site.root):
            for file in (*folder.glob("*.py"), *folder.glob("*/__init__.py")):
                if not (stand_in / file.relative_to(site.root)).exists():
                    yield file.relative_to(folder).parts[0].removesuffix(".py")
