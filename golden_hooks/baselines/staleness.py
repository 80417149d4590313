"""Notice a built, git-ignored source that is older than the change it should reflect."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import chain, takewhile

from golden_hooks.baselines import sources
from golden_hooks.baselines.faults import BaselineFault
from golden_hooks.baselines.format.meta import Meta, from_top
from golden_hooks.common import layout
from golden_hooks.common.errors import UsageError
from golden_hooks.common.globs import globs_for
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import addable_paths, is_ignored, tracked_paths


def is_generated(repo: Repository, path: str) -> bool:
    """Whether git ignores a file, or the content of a folder apart from placeholders."""
    if (
        sources.is_outside(repo, path)
        or not os.path.exists(path)
        or not (inner := repo.relative(path))
    ):
        return False
    if not os.path.isdir(path):
        return is_ignored(repo, inner)
    kept = [name[len(inner) + 1 :] for name in addable_paths(repo, f":(literal){inner}")]
    return all(map(is_placeholder, kept)) and not set(sources.walk(path, inner)).issubset(kept)


def is_placeholder(path: str) -> bool:
    """Whether it is a file of the kind that keeps an otherwise ignored folder in git."""
    return bool(re.search(r"(?i)(?:^|/)(?:\.(?:gitkeep|keep|gitignore|empty)|readme[.\w]*)$", path))


def stale_source(
    repo: Repository, home: str, meta: Meta, changed: Callable[[], Iterable[str]]
) -> BaselineFault | None:
    """The fault if an input is newer than the source. With no inputs, any file is one."""
    if meta.mode == "cmd" or not (meta.generated or meta.inputs) or os.path.isabs(meta.source):
        return None
    source = from_top(home, meta.source)
    built = _last_written(repo.absolute(source))
    # A change that was pulled or committed since the build is in no diff.
    recent = takewhile(lambda pair: pair[0] > built, _newest_first(repo) if meta.generated else ())
    paths = chain(changed(), (path for _, path in recent))
    own = (path for path in paths if not (layout.in_golden(path) or layout.in_ledger(path)))
    newer = (path for path in own if 0 < built < _modified(repo.absolute(path)))
    with contextlib.suppress(UsageError):  # A malformed glob is reported as such.
        found = next(
            filter(globs_for(home, meta.inputs).matches if meta.inputs else None, newer), None
        )
        if found and is_generated(repo, repo.absolute(source)):
            narrow = "" if meta.inputs else ", or name what it is built from with --input"
            return BaselineFault(
                "source-stale",
                f"{source} was built before {found} changed, so it proves nothing about the change",
                f"build it again{narrow}; to let each check build it, "
                "amend it with --cmd COMMAND --writes PATH",
            )
    return None


@lru_cache(maxsize=1)
def _newest_first(repo: Repository) -> list[tuple[int, str]]:
    """Each tracked file, with the time at which it was written."""
    return sorted(((_modified(repo.absolute(p)), p) for p in tracked_paths(repo)), reverse=True)


def _last_written(path: str) -> int:
    """When a file, or the newest file in a folder, was written. 0 if there is none."""
    if not os.path.isdir(path):
        return _modified(path)
    files = (
        os.path.join(at, name) for at, _, names in os.walk(path) for name in names if name[0] != "."
    )
    return max(map(_modified, files), default=0)


def _modified(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0
