"""Read and write a baseline's files on disk."""

from __future__ import annotations

import os
import stat
from collections.abc import Mapping
from typing import NamedTuple

from golden_hooks import layout
from golden_hooks.baselines.format import swap
from golden_hooks.baselines.format.damage import digest
from golden_hooks.baselines.format.faults import Damage, linked_folder, missing_meta
from golden_hooks.baselines.format.meta import (
    SIZE_LIMIT,
    STDERR,
    Meta,
    Parts,
    dump_meta,
    parse_meta,
)
from golden_hooks.errors import UsageError
from golden_hooks.files import write_atomically
from golden_hooks.process import OUTPUT_LIMIT

ATTRIBUTES = (
    b"# Baselines are compared byte for byte: git must not convert their line ends.\n* -text\n"
)


class Baseline(NamedTuple):
    home: str
    """The absolute path of the folder that holds `.golden/`."""
    name: str
    label: str
    """What the user types for it: its name, or the path of its folder."""

    @property
    def folder(self) -> str:
        return os.path.join(self.home, layout.GOLDEN, self.name)

    def read(self, file: str) -> bytes | None:
        """The file's bytes, or None if it is absent. Raises Damage unless it is a regular file."""
        self._require_unlinked()
        path = os.path.join(self.folder, file)
        limit = SIZE_LIMIT if file == layout.META else OUTPUT_LIMIT
        try:
            status = os.lstat(path)
            if not stat.S_ISREG(status.st_mode):
                raise Damage(file, "is not a regular file", "replace it with the file itself")
            if status.st_size > limit:
                raise Damage(file, f"is larger than {limit >> 20} MiB", "restore it from git")
            with open(path, "rb") as stream:
                return stream.read()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise Damage(
                file, f"cannot be read: {error.strerror}", "check its permissions"
            ) from error

    def meta(self) -> Meta:
        if (data := self.read(layout.META)) is None:
            raise missing_meta()
        return parse_meta(data)

    def changes(self, meta: Meta, parts: Parts) -> dict[str, bytes | None]:
        """The files that storing this would write; None for one that it would remove."""
        self._require_unlinked()
        dropped = {STDERR: None} if meta.record.get("stderrSha256") else {}
        wanted = {**dropped, **parts, layout.META: dump_meta(meta)}
        if len(wanted[layout.META] or b"") > SIZE_LIMIT:
            raise UsageError(f"{layout.META} would be larger than 1 MiB", "use fewer options")
        return {file: data for file, data in wanted.items() if not self._holds(file, data)}

    def write(self, changes: Mapping[str, bytes | None]) -> list[str]:
        """Store `changes` atomically, and return the paths of the files that changed."""
        written = [os.path.join(self.folder, file) for file in sorted(changes)]
        golden = os.path.dirname(self.folder)
        attributes = os.path.join(golden, ".gitattributes")
        # Only for the first baseline: existing ones checked out with CRLF would show as modified.
        if not os.path.lexists(attributes) and not names_in(self.home):
            write_atomically(attributes, ATTRIBUTES)
            written.insert(0, attributes)
        if changes:
            swap.replace_files(self.folder, changes)
        return written

    def _holds(self, file: str, data: bytes | None) -> bool:
        try:
            return self.read(file) == data
        except Damage:
            return False

    def _require_unlinked(self) -> None:
        if os.path.islink(self.folder):
            raise linked_folder()


def sealed(meta: Meta, parts: Parts) -> Meta:
    """`meta` with the hashes of these outputs."""
    stderr = digest(parts[STDERR]) if STDERR in parts else None
    return meta._replace(sha256=digest(parts[layout.OUTPUT]), stderr_sha256=stderr)


def names_in(home: str) -> list[str]:
    """The names of the baselines in one `.golden/` folder, including damaged ones."""
    golden = os.path.join(home, layout.GOLDEN)
    if not os.path.isdir(golden):
        return []
    swap.recover(golden)
    with os.scandir(golden) as entries:
        return sorted(e.name for e in entries if not e.name.startswith(".") and _has_files(e))


def _has_files(entry: os.DirEntry[str]) -> bool:
    if entry.is_symlink():
        return layout.join(layout.GOLDEN, entry.name) != layout.CONFIG
    try:
        return entry.is_dir() and any(not name.startswith(".") for name in os.listdir(entry))
    except PermissionError:
        return True
