"""The globs of `--writes`, and the names under which a baseline stores the written files."""

from __future__ import annotations

import posixpath
import re

from golden_hooks.common import layout

FILE_LIMIT = 1000
# Git and golden-hooks would act on a stored `.gitignore` or `.golden`, so such names get a `_`.
_ACTIVE = r"(?i)(?<![^/])(?=_*\.(?:git|golden|rewind))"


def stored_name(path: str) -> str:
    """The name, in the baseline's folder, of a file that was written at `path`."""
    return layout.WRITTEN + re.sub(_ACTIVE, "_", path)


def written_path(name: str) -> str | None:
    """The reverse of `stored_name`; None for a name such as `output.txt`."""
    if not name.startswith(layout.WRITTEN):
        return None
    return re.sub(r"(?i)(?<![^/])_(?=_*\.(?:git|golden|rewind))", "", name[len(layout.WRITTEN) :])


def is_storable(path: str) -> bool:
    """Whether the path is relative, stays inside its folder, and can be committed."""
    steps = path.split("/")
    return (
        path.isprintable()
        and "\\" not in path
        and {"", ".", ".."}.isdisjoint(steps)
        and ":" not in steps[0][:2]
    )


def glob_steps(glob: str) -> list[str]:
    """Split a glob at its slashes, without its `!`. A final `**` means the folder itself."""
    steps = posixpath.normpath(glob.removeprefix("!")).split("/")
    return steps[:-1] if steps[-1] == "**" and len(steps) > 1 else steps


def glob_problem(glob: str) -> str | None:
    steps = glob_steps(glob)
    if not is_storable("/".join(steps)):
        return f"must name a path beneath the folder that holds {layout.GOLDEN}/, with /"
    if steps[0] == "**":
        return "must start with a folder's name, not with **"
    return None
