"""Notice that a command has written outside its private copy, where nothing clears old files."""

from __future__ import annotations

import os
import posixpath
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from golden_hooks.baselines.faults import BaselineFault
from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.format.written import glob_steps
from golden_hooks.baselines.site import Place
from golden_hooks.baselines.watch import CLOCK_STEP, Watch
from golden_hooks.common import system
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.globs import globs_for

Item = TypeVar("Item")
T = TypeVar("T")


def without_escapes(
    run: Callable[[Sequence[Item]], list[T | GoldenHooksError]],
    items: Sequence[Item],
    described: Callable[[Item], tuple[Meta, Place]],
) -> list[T | GoldenHooksError]:
    """Return `run(items)`, but with a fault for the items with `--writes` if a write left a copy.

    Those run apart from the others, which may write anywhere.
    """
    writers = [item for item in items if described(item)[0].writes]
    if not writers:
        return run(items)
    baselines = list(map(described, writers))
    time.sleep(CLOCK_STEP / 1e9)  # Otherwise an earlier command's files would count as new.
    watch = Watch(baselines[0][1].site.root)
    results = run(writers)
    if fault := _escaped_write(watch, baselines):
        results = [one if isinstance(one, GoldenHooksError) else fault for one in results]
    watched, others = iter(results), iter(run([i for i in items if not described(i)[0].writes]))
    return [next(watched if described(item)[0].writes else others) for item in items]


def _escaped_write(watch: Watch, baselines: Sequence[tuple[Meta, Place]]) -> BaselineFault | None:
    """The fault if a path that copies only link to, or that a command names absolutely, changed.

    Those paths can be huge, so they are searched by `freeze` and `amend`, and not on each check.
    """
    # Few baselines have --writes, so the others do not pay for these imports.
    from golden_hooks.baselines.writes.copy import is_cache
    from golden_hooks.baselines.writes.pool import undeclared

    place = baselines[0][1]
    root = place.site.root
    linked = [name for name in place.site.copies.original.linked if not is_cache(root, name)]
    metas = [meta for meta, _ in baselines]
    written = watch.written(metas, [os.path.join(root, name) for name in linked])
    # What a glob matches is never linked, so there the writer was some other process.
    declared = [
        globs_for(home, tuple("/" + "/".join(glob_steps(glob)) for glob in writes))
        for home, writes in {(own.inner, tuple(meta.writes)) for meta, own in baselines}
    ]
    files = []
    for path in written:
        name = system.relative_path(path, root)
        if name.startswith("../"):
            files.append(path)
        elif not (is_cache(root, name) or any(globs.matches(name) for globs in declared)):
            files.append(posixpath.relpath(f"/_/{name}", f"/_/{place.inner}"))
    return undeclared(files) if files else None
