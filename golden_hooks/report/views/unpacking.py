"""Turn a gzip, zip or tar file into the text of its contents, within fixed limits."""

from __future__ import annotations

import gzip
import io
import stat
import tarfile
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import IO

from golden_hooks.baselines.output.folders import Symlink, pack
from golden_hooks.common.text import counted
from golden_hooks.diff.binary import describe_binary
from golden_hooks.report.views.table import archive_format

SIZE_LIMIT = 8 * 2**20
"""The most bytes that an archive may have, and that its contents may have."""
RATIO_LIMIT = 100
"""How many times an archive may grow, once its contents pass `_ANY_RATIO` bytes."""
MEMBER_LIMIT = 1000
DEPTH_LIMIT = 3
"""A gzip file in a `.tar.gz` is at depth 3."""
_ANY_RATIO = 2**20

_Member = tuple[str, bytes | Symlink]


class NotUnpackedError(Exception):
    """Its text completes the sentence "The archive ..."."""


class _OverLimitError(NotUnpackedError):
    """The limits hold for an archive with all that it nests, so this ends the outermost one."""


def unpacked(data: bytes) -> bytes:
    """The content of a gzip file, or the members of an archive under their names.

    Data of any other kind is returned as it is. Raises NotUnpackedError.
    """
    if archive_format(data) and len(data) > SIZE_LIMIT:
        raise _OverLimitError(f"is larger than {SIZE_LIMIT >> 20} MiB")
    return _Unpacker(min(max(len(data) * RATIO_LIMIT, _ANY_RATIO), SIZE_LIMIT)).text(data, 1)


class _Unpacker:
    def __init__(self, limit: int) -> None:
        self._limit = self._bytes_left = limit
        self._members_left = MEMBER_LIMIT

    def text(self, data: bytes, depth: int) -> bytes:
        if (name := archive_format(data)) is None:
            return data
        if depth > DEPTH_LIMIT:
            raise NotUnpackedError(f"is nested more than {DEPTH_LIMIT} deep")
        try:
            if name == "gzip":
                with gzip.open(io.BytesIO(data)) as stream:
                    return self.text(self._read(stream), depth + 1)
            members = list(self._zip_members(data) if name == "zip" else self._tar_members(data))
        except NotUnpackedError:
            raise
        except Exception as error:  # The three libraries raise a dozen types for a bad file.
            raise NotUnpackedError("is damaged") from error
        files: dict[str, bytes | Symlink] = {}
        for number, (member, content) in enumerate(members, 1):
            key = f"{member} (again, as member {number})" if member in files else member
            files[key] = content if isinstance(content, Symlink) else self._nested(content, depth)
        return pack(files, bytes)

    def _nested(self, content: bytes, depth: int) -> bytes:
        try:
            return self.text(content, depth + 1)
        except _OverLimitError:
            raise
        except NotUnpackedError as error:
            return f"not unpacked, as it {error}: {describe_binary(content)}\n".encode()

    def _zip_members(self, data: bytes) -> Iterator[_Member]:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            self._count(len(members))
            if sum(member.compress_size for member in members) > len(data):
                raise NotUnpackedError("has members that overlap")
            for member in members:
                if member.flag_bits & 1:
                    raise NotUnpackedError("is encrypted")
                # `zipfile` puts no bound on what one read of bzip2 or LZMA expands to.
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise NotUnpackedError("is compressed by another method than Deflate")
                with archive.open(member) as stream:
                    content, mode = self._read(stream), member.external_attr >> 16
                if stat.S_ISLNK(mode):
                    yield member.filename, Symlink(content)
                else:
                    yield member.filename + _executable(0 if member.is_dir() else mode), content

    def _tar_members(self, data: bytes) -> Iterator[_Member]:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
            members = list(islice(archive, self._members_left + 1))
            self._count(len(members))
            # `tarfile` takes a damaged header for the end of the archive.
            if data[archive.offset :].strip(b"\0"):
                raise NotUnpackedError("is damaged")
            # The members take the place of the tar file, so their bytes must not count twice.
            self._bytes_left = min(self._bytes_left + len(data), self._limit)
            for member in members:
                if member.issym() or member.islnk():
                    yield member.name, Symlink(member.linkname.encode(errors="surrogateescape"))
                elif stream := archive.extractfile(member):
                    yield member.name + _executable(member.mode), self._read(stream)
                else:
                    yield member.name + ("/" if member.isdir() else " (special file)"), b""

    def _count(self, members: int) -> None:
        self._members_left -= members
        if self._members_left < 0:
            raise _OverLimitError(f"has more than {counted(MEMBER_LIMIT, 'member')}")

    def _read(self, stream: IO[bytes] | gzip.GzipFile) -> bytes:
        content = stream.read(self._bytes_left + 1)
        self._bytes_left -= len(content)
        if self._bytes_left < 0:
            raise _OverLimitError(f"unpacks to more than {counted(self._limit, 'byte')}")
        return content


def _executable(mode: int) -> str:
    return " (executable)" if mode & stat.S_IXUSR else ""
