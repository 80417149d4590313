"""Open a checkout that another user owns, as a CI job in a container must."""

from __future__ import annotations

import json
import os
import tempfile
from pathlib import Path

from golden_hooks.common.errors import GitError, NoRepositoryError
from golden_hooks.git.repository import Repository


def open_trusting(folder: str, temp: str | None) -> Repository:
    """Open the repository that holds `folder`, even if another user owns it.

    In that case a git config with `safe.directory` is written under `temp`, and stays there.
    """
    try:
        return Repository.discover(folder)
    except NoRepositoryError:
        raise
    except GitError:
        places = (Path(folder), *Path(folder).parents)
        top = next((place for place in places if (place / ".git").exists()), None)
        if top is None:
            raise
    # Git before 2.38 reads safe.directory only from a global config, not from the environment. Git
    # before 2.32 ignores GIT_CONFIG_GLOBAL, but finds the same file through XDG_CONFIG_HOME.
    home = Path(tempfile.mkdtemp(prefix="golden-hooks-git-", dir=temp))
    config = home / "git" / "config"
    lines = ["[include]", *(f"path = {_quoted(path)}" for path in _global_configs())]
    lines += ["[safe]", f"directory = {_quoted(top)}", ""]
    config.parent.mkdir()
    config.write_bytes(os.fsencode("\n".join(lines)))
    return Repository.discover(folder, XDG_CONFIG_HOME=str(home), GIT_CONFIG_GLOBAL=str(config))


def _global_configs() -> list[Path]:
    if chosen := os.environ.get("GIT_CONFIG_GLOBAL"):
        return [Path(chosen).absolute()]
    home = Path(os.path.expanduser("~"))
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    return [settings / "git" / "config", home / ".gitconfig"]


def _quoted(path: Path) -> str:
    return json.dumps(path.as_posix(), ensure_ascii=False)
