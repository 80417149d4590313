"""Make commands in an export run the exported code, not the work tree's."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping

from golden_hooks.common.environment import user_environment
from golden_hooks.common.files import is_inside

_SEARCH_PATHS = ("PATH", "PYTHONPATH", "NODE_PATH")
# How setuptools' editable finder names each package: 'name': '/path/to/name'.
_MAPPED = r"'[\w.]+': '([^']+)'"


def redirected(top: str, root: str) -> dict[str, str]:
    """The variables to set for commands that run under `root` in place of `top`."""
    if root == top:
        return {}
    env = user_environment()

    def moved(folder: str) -> str:
        if not (os.path.isabs(folder) and is_inside(folder, top)):
            return folder
        copy = os.path.normpath(os.path.join(root, os.path.relpath(os.path.realpath(folder), top)))
        # A folder that the export only links to, such as .venv, keeps its original path.
        return copy if is_inside(copy, root) else folder

    paths = {name: env[name].split(os.pathsep) for name in _SEARCH_PATHS if env.get(name)}
    for folder in _editable_folders(top, env):
        if moved(folder) != folder:
            paths.setdefault("PYTHONPATH", []).append(folder)
    return {name: os.pathsep.join(map(moved, folders)) for name, folders in paths.items()}


def _editable_folders(top: str, env: Mapping[str, str]) -> Iterator[str]:
    from pathlib import Path

    prefixes = dict.fromkeys(filter(None, (env.get("VIRTUAL_ENV"), os.path.join(top, ".venv"))))
    for prefix in map(Path, prefixes):
        for site in (*prefix.glob("lib/*/site-packages"), prefix / "Lib" / "site-packages"):
            for file in sorted(site.glob("*.pth")):
                yield from file.read_text("utf-8", "replace").splitlines()
            for file in sorted(site.glob("__editable__*finder.py")):
                packages = re.findall(_MAPPED, file.read_text("utf-8", "replace"))
                yield from map(os.path.dirname, packages)
