"""Make commands run the code of the checkout that is being checked, and of no other."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from functools import cache
from glob import glob

from golden_hooks.common import system
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.files import is_inside, read_if_present
from golden_hooks.common.text import decode
from golden_hooks.git.repository import Repository

_SEARCH_PATHS = ("PATH", "PYTHONPATH", "NODE_PATH")
# How setuptools' editable finder names each package: 'name': '/path/to/name'.
_MAPPED = r"'[\w.]+': '([^']+)'"
_OWN_ENVIRONMENTS = (".venv", "venv")


def redirected(
    repo: Repository | None, top: str, root: str, env: Mapping[str, str]
) -> dict[str, str]:
    """Return `env` for commands that run in `root`: the work tree, or a copy of it.

    Search paths and editable installs that lead into any checkout of the project are pointed at
    `root`. Otherwise a command would run that checkout's code.
    """
    is_same_project = cache(lambda other: repo and repo.shares_history(other))

    def moved(folder: str) -> str:
        if not os.path.isabs(folder):
            return folder
        real = os.path.realpath(folder)
        other = _checkout_of(real)
        if other and other != top and not _is_environment(os.path.dirname(real)):
            twin = os.path.normpath(os.path.join(root, os.path.relpath(real, other)))
            if _share_a_name(real, twin) and is_same_project(other):
                return twin
        if root == top or not is_inside(real, top):
            return folder
        copy = os.path.normpath(os.path.join(root, os.path.relpath(real, top)))
        # A folder that the copy only links to, such as .venv, keeps its original path.
        return copy if is_inside(copy, root) else folder

    paths = {name: env[name].split(os.pathsep) for name in _SEARCH_PATHS if env.get(name)}
    for folder in _editable_folders(top, env):
        if moved(folder) != folder:
            paths.setdefault("PYTHONPATH", []).append(folder)
    return {**env, **{name: os.pathsep.join(map(moved, own)) for name, own in paths.items()}}


def python_folders(top: str, env: Mapping[str, str]) -> list[str]:
    """The folders that PYTHONPATH and editable installs add to Python's search path."""
    return [*env.get("PYTHONPATH", "").split(os.pathsep), *_editable_folders(top, env)]


def uv_variables(command: str, env: Mapping[str, str], has_venv: bool) -> dict[str, str]:
    """Give `uv run` an environment of its own in a copy of the project.

    It would otherwise install the copy into the user's, which breaks once the copy is removed.
    """
    has_environment = "UV_PROJECT_ENVIRONMENT" in env or has_venv
    if not has_environment or "--no-sync" in command or "UV_NO_SYNC" in env:
        return {}
    return {"UV_PROJECT_ENVIRONMENT": ".venv-golden-hooks"}


def require_active_environment(command: str, top: str, env: Mapping[str, str]) -> None:
    """Raise if a failed command names a program of the project's inactive virtual environment.

    That stops the whole run, because every other baseline would fail for the same reason.
    """
    searched = set(map(os.path.realpath, env.get("PATH", "").split(os.pathsep)))
    words = re.findall(r"(?:^|[;&|(])\s*([\w.-]+)(?=\s|$)", command)
    for name in _OWN_ENVIRONMENTS:
        scripts = os.path.join(top, name, system.SCRIPTS_FOLDER)
        if not _is_environment(os.path.dirname(scripts)) or os.path.realpath(scripts) in searched:
            continue
        programs = {program.removesuffix(".exe") for program in os.listdir(scripts)}
        for word in filter(programs.__contains__, words):
            raise GoldenHooksError(
                f"the baselines need `{word}` from the virtual environment {name}, "
                "which is not active",
                "activate it, or start your editor from a shell in which it is active",
            )


def _checkout_of(folder: str) -> str | None:
    while not os.path.lexists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return folder


def _is_environment(prefix: str) -> bool:
    return any(os.path.exists(os.path.join(prefix, mark)) for mark in ("pyvenv.cfg", "conda-meta"))


def _share_a_name(one: str, other: str) -> bool:
    """A quick test that spares asking git about most checkouts of other projects."""
    if not (os.path.isdir(one) and os.path.isdir(other)):
        return False
    return any(not name.startswith(".") for name in {*os.listdir(one)} & {*os.listdir(other)})


def _editable_folders(top: str, env: Mapping[str, str]) -> Iterator[str]:
    """Yield the source folders of the editable installs in the virtual environments."""
    searched = filter(_is_environment, map(os.path.dirname, env.get("PATH", "").split(os.pathsep)))
    prefixes = (env.get("VIRTUAL_ENV"), *searched, os.path.join(top, ".venv"))
    for prefix in dict.fromkeys(filter(None, prefixes)):
        for site in (*_found(prefix, "lib/*/site-packages"), *_found(prefix, "Lib/site-packages")):
            for file in _found(site, "*.pth"):
                yield from _text(file).splitlines()
            for file in _found(site, "__editable__*finder.py"):
                yield from map(os.path.dirname, re.findall(_MAPPED, _text(file)))


def _found(folder: str, pattern: str) -> list[str]:
    return [os.path.join(folder, name) for name in sorted(glob(pattern, root_dir=folder))]


def _text(path: str) -> str:
    return decode(read_if_present(path) or b"")
