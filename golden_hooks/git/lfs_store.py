"""Read the content of a Git LFS pointer from the clone. Nothing is ever downloaded."""

from __future__ import annotations

import os

from golden_hooks.git.lfs import Pointer, pointer_to
from golden_hooks.git.repository import Repository


class LfsStore:
    def __init__(self, repo: Repository) -> None:
        common = os.path.join(repo.top, repo.text("rev-parse", "--git-common-dir"))
        storage = repo.text("config", "--default", "lfs", "--get", "lfs.storage")
        self._folder = os.path.join(common, storage, "objects")

    def read(self, pointer: Pointer) -> bytes | None:
        """None if the object is absent, or is not what the pointer names."""
        name = pointer.sha256
        try:
            with open(os.path.join(self._folder, name[:2], name[2:4], name), "rb") as file:
                data = file.read(pointer.size)
        except OSError:
            return None
        return data if pointer_to([data]) == pointer else None
