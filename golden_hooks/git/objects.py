"""Read git objects through one long-lived `git cat-file`, instead of a process for each."""

from __future__ import annotations

import contextlib
import subprocess
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import cached_property
from typing import IO, TYPE_CHECKING, cast

from golden_hooks.common.errors import GitError, MissingHistoryError
from golden_hooks.git.command import Git

if TYPE_CHECKING:
    from _hashlib import HASH

# Pending requests must fit the smallest pipe (4 KiB), or both ends would deadlock.
_BATCH = 60
# By default each `git cat-file` caches up to 96 MiB of objects that it has already delivered.
_DELTA_CACHE = "core.deltaBaseCacheLimit=48m"
SIZE_LIMIT = 256 * 1024 * 1024
"""The largest file that is read into memory. Journals are streamed, and have no limit."""


class OversizedBlobError(GitError):
    def __init__(self, oid: str, size: int) -> None:
        super().__init__(
            f"a file to be judged is larger than 256 MiB (blob {oid})",
            "store it with Git LFS, or leave it out of what golden-hooks checks",
        )
        self.size = size


class ObjectStore:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._lock = threading.Lock()
        self._reader: subprocess.Popen[bytes] | None = None
        self._sizes: dict[str, int] = {}
        """The size of each object that has been read, by id."""

    def read(self, oid: str) -> bytes:
        return next(self.read_many([oid]))

    def read_many(self, oids: Sequence[str]) -> Iterator[bytes]:
        for start in range(0, len(oids), _BATCH):
            batch = oids[start : start + _BATCH]
            for oid, data in zip(batch, self._request(batch), strict=True):
                if data is None:
                    raise _missing(oid)
                self._sizes[oid] = len(data)
                yield data

    def read_ahead(self, oids: Sequence[str]) -> Generator[bytes, None, None]:
        """As `read_many`, but a separate git process reads ahead while the caller works.

        It stops without an error at the first object that is missing or too large.
        """
        with contextlib.suppress(EOFError, OversizedBlobError), self._start("--batch") as child:
            feeder = threading.Thread(target=_ask_all, args=(child, oids), daemon=True)
            feeder.start()
            try:
                for oid in oids:
                    if (data := _read_answer(child)) is None:
                        return
                    self._sizes[oid] = len(data)
                    yield data
            finally:
                child.kill()
                # If `git` is a wrapper, the real one survives the kill, but not a closed pipe.
                cast(IO[bytes], child.stdout).close()
                feeder.join()

    def find(self, oid: str) -> bytes | None:
        """Read an object that may be missing from this clone."""
        return self._request([oid])[0]

    def find_first(self, names: Sequence[str]) -> bytes | None:
        """Read the first of these objects that exists. A name may be `REF:PATH`."""
        return next((data for data in self._request(names) if data is not None), None)

    def sizes(self, oids: Sequence[str]) -> list[int | None]:
        """The size of each object without reading it; None for one that is absent."""
        if all(oid in self._sizes for oid in oids):
            return [self._sizes[oid] for oid in oids]
        query = ("cat-file", "--buffer", "--batch-check=%(objectsize)")
        answer = self._git.run(*query, stdin=_lines(oids))
        return [int(line) if line.isdigit() else None for line in answer.splitlines()]

    @contextlib.contextmanager
    def open(self, oid: str) -> Iterator[IO[bytes]]:
        """Stream a blob that may be too large to hold in memory."""
        with self._start("blob", oid) as child:
            stream = cast(IO[bytes], child.stdout)
            try:
                yield stream
                # If git fails, a truncated stream must not be taken for a short file.
                if not stream.read(1) and child.wait():
                    raise _missing(oid)
            finally:
                child.kill()

    def blob_id(self, size: int, chunks: Iterable[bytes]) -> str:
        """The id that git would give these bytes."""
        digest = self._new_hash(b"blob %d\0" % size)
        for chunk in chunks:
            digest.update(chunk)
        return digest.hexdigest()

    @cached_property
    def _new_hash(self) -> Callable[[bytes], HASH]:
        import hashlib  # Loads OpenSSL, which an idle hook does not need.

        return {"sha1": hashlib.sha1, "sha256": hashlib.sha256}[self._git.object_format]

    def opening(self, oid: str, size: int) -> Iterator[bytes]:
        """The first `size` bytes of a blob, in chunks."""
        with self.open(oid) as stream:
            while size > 0 and (chunk := stream.read(min(size, 1 << 20))):
                size -= len(chunk)
                yield chunk

    def close(self) -> None:
        reader, self._reader = self._reader, None
        if reader is not None:
            with contextlib.suppress(OSError), reader:
                reader.kill()

    def _start(self, *args: str) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            ("git", "-c", _DELTA_CACHE, "cat-file", *args),
            cwd=self._git.top,
            env=self._git.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=1 << 16,
        )

    def _request(self, oids: Sequence[str]) -> list[bytes | None]:
        with self._lock:
            self._reader = self._reader or self._start("--batch")
            found: list[bytes | None] = []
            try:
                _ask(self._reader, oids)
                while len(found) < len(oids):
                    found.append(_read_answer(self._reader))
            except (BrokenPipeError, EOFError):
                pass  # Git dies when a partial clone cannot fetch an object.
            finally:
                if len(found) < len(oids):  # Unread responses would be mistaken for later ones.
                    self.close()
            return found + [None] * (len(oids) - len(found))


def _lines(oids: Sequence[str]) -> bytes:
    return "".join(f"{oid}\n" for oid in oids).encode()


def _ask(reader: subprocess.Popen[bytes], oids: Sequence[str]) -> None:
    requests = cast(IO[bytes], reader.stdin)
    requests.write(_lines(oids))
    requests.flush()


def _ask_all(reader: subprocess.Popen[bytes], oids: Sequence[str]) -> None:
    """Send all requests, from a thread, because writing blocks until git has caught up.

    Errors are ignored here: the reading side notices if git has exited.
    """
    with contextlib.suppress(OSError), cast(IO[bytes], reader.stdin):
        _ask(reader, oids)


def _read_answer(reader: subprocess.Popen[bytes]) -> bytes | None:
    answers = cast(IO[bytes], reader.stdout)
    header = answers.readline().split()
    if not header:
        raise EOFError
    if not header[-1].isdigit():
        return None
    if int(header[-1]) > SIZE_LIMIT:
        raise OversizedBlobError(header[0].decode(), int(header[-1]))
    data = answers.read(int(header[-1]))
    if not answers.read(1):
        raise EOFError
    return data


def _missing(oid: str) -> MissingHistoryError:
    return MissingHistoryError(
        f"git cannot read object {oid}", "if this is a partial clone, run: git fetch --refetch"
    )
