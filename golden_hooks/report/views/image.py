"""Images: the share of pixels that changed, where, and any change of size."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache
from weakref import WeakKeyDictionary

from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.diff.binary import is_image
from golden_hooks.diff.delta import Delta
from golden_hooks.git.lfs import LfsStore, parse_pointer
from golden_hooks.git.repository import Repository
from golden_hooks.report.views.image_comparison import ImageChange, compare_images
from golden_hooks.report.views.view import Layer, View

_SUFFIXES = (".png", ".apng", ".jpg", ".jpeg", ".gif", ".webp", ".bmp")
_LFS_LIMIT = 200_000_000
# One run may render several formats, each with views of its own.
_COMPARED: WeakKeyDictionary[Delta, ImageChange] = WeakKeyDictionary()


def view(path: str, delta: Delta) -> View | None:
    """Accept an image by its content, or by its suffix if it is damaged or an LFS pointer."""
    if delta.is_same:  # Only its mode or its path changed.
        return None
    found = ImageView(delta)
    if path.lower().endswith(_SUFFIXES) or any(map(is_image, found.contents())):
        return found
    return None


class ImageView(View):
    kind = "image"

    def contents(self) -> tuple[bytes | None, bytes | None]:
        """The old and the new file. An LFS pointer is resolved if the clone has its content."""
        return _content(self.delta.old), _content(self.delta.new)

    @property
    def change(self) -> ImageChange:
        if self.delta not in _COMPARED:
            _COMPARED[self.delta] = compare_images(*self.contents())
        return _COMPARED[self.delta]

    @property
    def account(self) -> str:
        return self.change.account

    @property
    def size(self) -> float:
        """The share of pixels that changed; 1 if the images could not be compared."""
        return self.change.pixels.share if self.change.pixels else 1.0

    @property
    def triviality(self) -> str | None:
        return self.account if self.change.is_only_reencoded else None

    @property
    def layers(self) -> Sequence[Layer]:
        return ()


def _content(data: bytes | None) -> bytes | None:
    pointer = parse_pointer(data or b"")
    if pointer and pointer.size <= _LFS_LIMIT and (store := _lfs_store(os.getcwd())):
        return store.read(pointer) or data
    return data


@cache
def _lfs_store(folder: str) -> LfsStore | None:
    """Objects are checked against their digest, so any repository's store is safe to ask."""
    try:
        with Repository.discover(folder) as repo:
            return LfsStore(repo)
    except GoldenHooksError:
        return None
