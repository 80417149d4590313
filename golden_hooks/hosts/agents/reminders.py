"""Remember, in the git directory, which rewrites a session was told about, to tell it only once."""

from __future__ import annotations

import hashlib
import os
import shutil
from collections.abc import Sequence

from golden_hooks.findings import Finding
from golden_hooks.git.repository import Repository
from golden_hooks.hosts.agents.events import AgentEvent

_FOLDER = "golden-hooks-reminders"


def is_first(repo: Repository, host: str, event: AgentEvent, rewrites: Sequence[Finding]) -> bool:
    """Whether any of the rewrites is news to this session. From now on none is."""
    host_ends_loops = event.was_continued is not None
    folder = os.path.join(repo.git_dir, _FOLDER)
    file = os.path.join(folder, _digest(host, event.session))
    # Where only we can end a loop, another value under the same name is no news.
    keys = {
        _digest(it.path, it.entry, host_ends_loops and it.delta and it.delta.new) for it in rewrites
    }
    try:
        os.makedirs(folder, exist_ok=True)
        with open(file, "a+", encoding="ascii", errors="replace") as stream:
            stream.seek(0)
            news = keys.difference(stream.read().split())
            stream.writelines(f"{key}\n" for key in news)
    except OSError:
        return host_ends_loops
    return bool(news)


def forget(repo: Repository) -> None:
    shutil.rmtree(os.path.join(repo.git_dir, _FOLDER), ignore_errors=True)


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
