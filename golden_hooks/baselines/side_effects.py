"""Find out, while a command is frozen, whether it writes in the project or reads its stdin."""

from __future__ import annotations

import contextlib
import os
import re
import stat
import subprocess
import tempfile

from golden_hooks.baselines.conditions import skip_reason
from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.format.pins import pinned_environment
from golden_hooks.baselines.site import Place
from golden_hooks.common import layout, process, system
from golden_hooks.common.errors import UsageError

_UNWATCHED = (".git", layout.GOLDEN, layout.LEDGER, "__pycache__", "node_modules", "site-packages")


class Watch:
    """Notices files that are written in a folder, or at an absolute path that a command names."""

    def __init__(self, folder: str, command: str) -> None:
        self._folder = folder
        self._named = re.findall(r"""(?<![\w./}])/(?!dev/|proc/)[^\s"'<>|;&()]+""", command)
        self._before = self._stamps()

    def written(self) -> list[str]:
        """The files that were written or removed since the watch began."""
        changed = {path for path, _ in self._stamps().items() ^ self._before.items()}
        return sorted(changed)

    def _stamps(self) -> dict[str, tuple[int, int]]:
        paths = list(self._named)
        for folder, children, names in os.walk(self._folder):
            children[:] = [child for child in children if child not in _UNWATCHED]
            paths += (os.path.join(folder, name) for name in names)
        found = {}
        for path in paths:
            with contextlib.suppress(OSError):
                if stat.S_ISREG((status := os.lstat(path)).st_mode):
                    found[path] = status.st_size, status.st_mtime_ns
        return found


def refuse_dropped_input(meta: Meta, place: Place) -> None:
    """Raise if something is piped to us that the command would read, but will never be given.

    The pipe is left unread, because it may feed a loop that `freeze` is called in.
    """
    is_fed = meta.stdin is not None or meta.stdin_text is not None
    if meta.mode != "cmd" or is_fed or not system.has_waiting_input() or skip_reason(meta, place):
        return
    with contextlib.ExitStack() as stack:
        root, home = place.site.root, place.home
        if meta.writes:
            copy = stack.enter_context(place.site.copies.lent(place.inner))
            root, home = copy.root, os.path.join(copy.root, place.inner)
            os.makedirs(home, exist_ok=True)
            stack.callback(copy.refresh)
            stack.enter_context(copy.cleared(place.inner, meta.writes))
        env = pinned_environment(meta.env, home, base=place.site.variables(root))
        probe = stack.enter_context(tempfile.TemporaryFile(buffering=0))
        probe.write(b"\n")
        probe.seek(0)
        nowhere = subprocess.DEVNULL
        with (
            process.started(
                meta.command or "", home, env=env, stdin=probe, stdout=nowhere, stderr=nowhere
            ) as child,
            contextlib.suppress(subprocess.TimeoutExpired),
        ):
            child.wait(meta.timeout or process.DEFAULT_TIMEOUT)
        has_read = probe.tell()
    if has_read:
        raise UsageError(
            "the command reads its stdin, and what is piped to freeze would be lost",
            "store it with --stdin -, name a file with --stdin FILE, or add </dev/null",
        )
