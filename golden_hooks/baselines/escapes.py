"""Notice that a command has written outside its private copy, where nothing clears old files."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Sequence

from golden_hooks.baselines.faults import BaselineFault
from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.format.written import glob_steps
from golden_hooks.baselines.site import Place
from golden_hooks.baselines.watch import Watch
from golden_hooks.baselines.writes.copy import is_cache
from golden_hooks.baselines.writes.pool import undeclared
from golden_hooks.common import system
from golden_hooks.common.globs import globs_for


def escaped_write(watch: Watch, metas: Sequence[Meta], place: Place) -> BaselineFault | None:
    """The fault if a path that copies only link to, or that a command names absolutely, changed.

    Those paths can be huge, so they are searched when a baseline is frozen and not on each check.
    """
    root = place.site.root
    linked = [name for name in place.site.copies.original.linked if not is_cache(root, name)]
    written = watch.written(metas, [os.path.join(root, name) for name in linked])
    # What a glob matches is never linked, so there the writer was some other process.
    globs = ["/" + "/".join(glob_steps(glob)) for meta in metas for glob in meta.writes]
    is_declared = globs_for(place.inner, tuple(dict.fromkeys(globs))).matches
    files = []
    for path in written:
        name = system.relative_path(path, root)
        if name.startswith("../"):
            files.append(path)
        elif not (is_cache(root, name) or is_declared(name)):
            files.append(posixpath.relpath(f"/_/{name}", f"/_/{place.inner}"))
    return undeclared(files) if files else None
