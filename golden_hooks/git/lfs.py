"""Git LFS: the pointers that git records in place of content, and the local store of content."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from golden_hooks.git.repository import Repository

_OPENING = b"version https://git-lfs.github.com/spec/"
# A pointer with LFS extensions does not match, because its digest is of transformed content.
_POINTER = rb"v1\r?\noid sha256:([0-9a-f]{64})\r?\nsize (\d{1,20})\r?\n?"
_SIZE_LIMIT = 1024


class Pointer(NamedTuple):
    sha256: str
    size: int

    def as_bytes(self) -> bytes:
        return b"%bv1\noid sha256:%b\nsize %d\n" % (_OPENING, self.sha256.encode(), self.size)


def pointer_to(chunks: Iterable[bytes]) -> Pointer:
    import hashlib  # Loads OpenSSL, which an idle hook does not need.

    digest, size = hashlib.sha256(), 0
    for chunk in chunks:
        digest.update(chunk)
        size += len(chunk)
    return Pointer(digest.hexdigest(), size)


def is_pointer(data: bytes) -> bool:
    return len(data) < _SIZE_LIMIT and data.startswith(_OPENING)


def parse_pointer(data: bytes) -> Pointer | None:
    """Parse an LFS pointer; None if `data` is not one, or uses extensions."""
    found = is_pointer(data) and re.fullmatch(_POINTER, data[len(_OPENING) :])
    return Pointer(found[1].decode(), int(found[2])) if found else None


class LfsStore:
    """Reads the content of LFS pointers from the clone. Nothing is ever downloaded."""

    def __init__(self, repo: Repository) -> None:
        storage = repo.text("config", "--default", "lfs", "--get", "lfs.storage")
        self._folder = os.path.join(repo.common_dir, storage, "objects")

    def read(self, pointer: Pointer) -> bytes | None:
        """The content of a pointer; None if the clone lacks it, or has a damaged copy."""
        name = pointer.sha256
        try:
            with open(os.path.join(self._folder, name[:2], name[2:4], name), "rb") as file:
                data = file.read(pointer.size)
        except OSError:
            return None
        return data if pointer_to([data]) == pointer else None
