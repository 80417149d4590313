"""One private copy of the project, in which one command at a time runs.

HOLDER/work/NAME   the copy
HOLDER/parked      the files that are hidden from the running command
HOLDER/folders     the inode of each folder that was copied
"""

from __future__ import annotations

import contextlib
import json
import os
import posixpath
import re
import shutil
import stat
from collections.abc import Collection, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property

from golden_hooks.baselines.faults import BaselineFault, too_large
from golden_hooks.baselines.format.written import FILE_LIMIT, glob_steps, is_storable
from golden_hooks.common import layout, system, tree
from golden_hooks.common.files import is_inside, read_if_present
from golden_hooks.common.process import OUTPUT_LIMIT

_LEFT_OUT = (".git", layout.GOLDEN, layout.LEDGER, "__pycache__")
_CACHES = ("__pycache__", "node_modules", ".cache", ".hypothesis")
_SMALL_COUNT, _SMALL_SIZE = 200, 64 << 20
_BUFFER = 8192
_LINKED = tree.Stamp(0)


class Original:
    """The folder that is copied. What git ignores is linked instead, unless it is small."""

    def __init__(self, root: str, ignored: Collection[str]) -> None:
        self.root = root
        self._ignored = {path.rstrip("/") for path in ignored}

    @cached_property
    def stamps(self) -> tree.Stamps:
        found = tree.scan(self.root, self._ignored, _LEFT_OUT)
        for path in sorted(self._ignored):
            parent = posixpath.dirname(path)
            # An export lacks some ignored paths, and git may list both a folder and its files.
            is_held = not parent or (parent in found and stat.S_ISDIR(found[parent].mode))
            if is_held and path not in found and posixpath.basename(path) not in _LEFT_OUT:
                found |= small_or_linked(os.path.join(self.root, path), path)
        return found

    @cached_property
    def inodes(self) -> dict[str, int]:
        """The inode of each folder, and of the root as "". It tells that one was swapped."""
        found = {}
        for name in ("", *(name for name, own in self.stamps.items() if stat.S_ISDIR(own.mode))):
            with contextlib.suppress(OSError):
                found[name] = os.stat(os.path.join(self.root, name)).st_ino
        return found

    @property
    def linked(self) -> list[str]:
        return [name for name, own in self.stamps.items() if own == _LINKED]

    def ignores(self, path: str) -> bool:
        return any(folder in self._ignored for folder in _upwards(path))


def small_or_linked(source: str, name: str) -> tree.Stamps:
    """Stamp a file or folder and all beneath it if it is small. Otherwise mark it to be linked."""
    try:
        found = {name: tree.stamp(os.path.realpath(source))}
        waiting = [""] if stat.S_ISDIR(found[name].mode) else []
        while waiting and len(found) <= _SMALL_COUNT:
            inner = waiting.pop()
            for child in set(os.listdir(os.path.join(source, inner))).difference(_LEFT_OUT):
                path = layout.join(inner, child)
                found[f"{name}/{path}"] = own = tree.stamp(os.path.join(source, path))
                waiting += [path] * stat.S_ISDIR(own.mode)
    except FileNotFoundError:
        return {}
    except PermissionError:
        return {name: _LINKED}
    is_small = len(found) <= _SMALL_COUNT and sum(s.size for s in found.values()) <= _SMALL_SIZE
    return found if is_small else {name: _LINKED}


class Copy:
    def __init__(self, holder: str, original: Original) -> None:
        self.holder = holder
        self.root = os.path.join(holder, "work", os.path.basename(original.root) or "root")
        self.hidden: list[str] = []
        """The files that `cleared` last hid, unless they are empty or git ignores them."""
        self._original = original
        self._parking = os.path.join(holder, "parked")
        self._stamps: tree.Stamps = {}
        self._linked: set[str] = set()

    def refresh(self) -> None:
        """Make the copy equal to the original, copying only what differs."""
        for path in (self._parking, *map(self._path, self._neighbours())):
            tree.remove(path)
        os.makedirs(self._parking)
        self._remove_swapped_folders()
        os.makedirs(self.root, exist_ok=True)
        wanted, self._stamps = self._original.stamps, tree.scan(self.root)
        outdated = [n for n, own in self._stamps.items() if not _is_copy(own, wanted.get(n))]
        for name in sorted(outdated, reverse=True):
            tree.remove(self._path(name))
            del self._stamps[name]
        for name in sorted(wanted.keys() - self._stamps.keys()):
            self._provide(os.path.join(self._original.root, name), name, wanted[name])

    def strays(self) -> list[str]:
        """The paths that commands have changed and that were not put back, except caches."""
        now = tree.scan(self.root, names=_CACHES[:1])
        touched = [] if now == self._stamps else tree.touched(self._stamps, now)
        return [
            *self._neighbours(),
            *(n + "/" * self._is_folder(n) for n in touched if not is_cache(self.root, n)),
        ]

    @contextlib.contextmanager
    def cleared(self, home: str, globs: Sequence[str]) -> Iterator[None]:
        """Hide the files that the globs match, and afterwards remove those written instead."""
        parked = self._matched_entries(home, globs, open_links=True)
        intact = {n for n in parked if tree.stamp(self._path(n)) == self._stamps.get(n)}
        for number, name in enumerate(parked):
            os.rename(self._path(name), os.path.join(self._parking, str(number)))
        own = (name for name in intact if not self._original.ignores(name))
        self.hidden = [name for name in own if self._stamps[name].size]
        yield
        for name in self._matched_entries(home, globs):
            tree.remove(self._path(name))
            with contextlib.suppress(OSError):
                for folder in _upwards(posixpath.dirname(name)):
                    if folder not in self._stamps:
                        os.rmdir(self._path(folder))
        for number, name in enumerate(parked):
            # If the command has removed the folder, or put a link there, `strays` reports that.
            if all(map(self._is_folder, _upwards(posixpath.dirname(name)))):
                tree.remove(self._path(name))
                os.rename(os.path.join(self._parking, str(number)), self._path(name))
                if name in intact:
                    self._stamps[name] = tree.stamp(self._path(name))
            else:
                tree.remove(os.path.join(self._parking, str(number)))

    def written(self, home: str, globs: Sequence[str]) -> dict[str, bytes]:
        """Read the files that the globs pin, by their paths from the home."""
        names: set[str] = set()
        for glob in globs:
            matches = self._matches(home, glob_steps(glob), False)
            files = {file for match in matches for file in self._files(match)}
            names = names - files if glob.startswith("!") else names | files
        if len(names) > FILE_LIMIT:
            cause = f"the command wrote {len(names):,} files, and a baseline holds {FILE_LIMIT:,}"
            raise BaselineFault("output-too-large", cause, "narrow --writes, or pin a summary")
        stamps = {name: tree.stamp(self._path(name)) for name in sorted(names)}
        if sum(own.size for own in stamps.values()) > OUTPUT_LIMIT:
            raise too_large("what the command wrote")
        start = len(home) + bool(home)
        return {name[start:]: self._read(name, own) for name, own in stamps.items()}

    def write(self, home: str, files: Mapping[str, bytes]) -> None:
        """Put files that `written` returned back into a cleared copy."""
        for path, data in files.items():
            os.makedirs(os.path.dirname(file := self._path(layout.join(home, path))), exist_ok=True)
            with open(file, "xb") as stream:
                stream.write(data)

    def _remove_swapped_folders(self) -> None:
        """Moving a folder leaves the times of its files alone, so they could pass for the old."""
        record, inodes = os.path.join(self.holder, "folders"), self._original.inodes
        copied = json.loads(read_if_present(record) or "{}")
        for name in sorted(name for name, inode in inodes.items() if copied.get(name) != inode):
            if all(map(self._is_folder, _upwards(name))):
                tree.remove(os.path.normpath(self._path(name)))
        with open(record, "w", encoding="ascii") as stream:
            json.dump(inodes, stream)

    def _read(self, name: str, own: tree.Stamp) -> bytes:
        if stat.S_ISLNK(own.mode):
            data = b"link to %b\n" % os.fsencode(os.readlink(self._path(name)))
        elif stat.S_ISREG(own.mode):
            with open(self._path(name), "rb") as stream:
                data = stream.read()
        if not (is_storable(name) and (stat.S_ISLNK(own.mode) or stat.S_ISREG(own.mode))):
            cause = f"the command wrote {name}, which no commit can hold on every system"
            raise BaselineFault("undeclared-write", cause, "leave it out with --writes '!GLOB'")
        return data

    def _matched_entries(
        self, home: str, globs: Sequence[str], *, open_links: bool = False
    ) -> list[str]:
        """The paths to move or remove so that nothing matches, none of them beneath another."""
        matches = [m for glob in globs for m in self._matches(home, glob_steps(glob), open_links)]
        found = {entry for match in matches for entry in self._entries(match)}
        return [name for name in found if found.isdisjoint(_upwards(posixpath.dirname(name)))]

    def _entries(self, name: str) -> Iterator[str]:
        # A folder that a fresh clone has too stays, as the command may count on it.
        if name in self._stamps and self._is_folder(name) and not self._original.ignores(name):
            for child in os.listdir(self._path(name)):
                yield from self._entries(f"{name}/{child}")
        else:
            yield name

    def _files(self, name: str) -> Iterator[str]:
        if not self._is_folder(name):
            yield name
        elif posixpath.basename(name) not in (".git", "__pycache__"):
            for child in os.listdir(self._path(name)):
                yield from self._files(f"{name}/{child}")

    def _matches(self, folder: str, steps: Sequence[str], open_links: bool) -> Iterator[str]:
        """Yield the paths beneath a folder that match the steps of a glob. No link is followed."""
        step, *rest = steps
        if step == "**":
            yield from self._matches(folder, rest or ["*"], open_links)
            step, rest = "*", list(steps)
        children = [step]
        if re.search(r"[*?\[]", step):
            children = [name for name in os.listdir(self._path(folder)) if fnmatchcase(name, step)]
        for name in (layout.join(folder, child) for child in children):
            if not rest:
                yield from [name] * os.path.lexists(self._path(name))
                continue
            # The project's own links may form a loop, so `**` opens only those that were made here.
            if open_links and (steps[0] != "**" or name in self._linked):
                self._open_link(name)
            if self._is_folder(name):
                yield from self._matches(name, rest, open_links)

    def _open_link(self, name: str) -> None:
        """Replace a link by a folder, so that no declared file is written through it."""
        target = os.path.realpath(self._path(name))
        if not (
            name in self._stamps and system.is_link(self._path(name)) and os.path.isdir(target)
        ):
            return
        children = {child: os.path.join(target, child) for child in os.listdir(target)}
        tree.remove(self._path(name))
        self._provide(target, name, tree.stamp(target))
        for child, source in children.items():
            start = f"{name}/{child}"
            stamps = (
                {start: tree.stamp(source)}
                if os.path.islink(source)
                else small_or_linked(source, start)
            )
            for inner, own in sorted(stamps.items()) if child not in _LEFT_OUT else ():
                self._provide(source + inner[len(start) :], inner, own)

    def _provide(self, source: str, name: str, wanted: tree.Stamp) -> None:
        path = self._path(name)
        # A file that has vanished or cannot be read is left out, as are sockets and pipes.
        with contextlib.suppress(FileNotFoundError, PermissionError):
            if wanted == _LINKED:
                system.link(os.path.realpath(source), path)
                self._linked.add(name)
            elif stat.S_ISDIR(wanted.mode):
                os.mkdir(path)
            elif stat.S_ISLNK(wanted.mode):
                os.symlink(self._link_target(source, name), path)
            elif stat.S_ISREG(wanted.mode):
                # For a small file, the checks in shutil.copyfile take longer than the copying.
                with open(source, "rb", 0) as old, open(path, "xb", _BUFFER) as new:
                    shutil.copyfileobj(old, new)
                os.chmod(path, stat.S_IMODE(wanted.mode))
                os.utime(path, ns=(wanted.mtime_ns,) * 2)
            self._stamps[name] = tree.stamp(path)

    def _link_target(self, link: str, name: str) -> str:
        """Where a link's copy leads: into this copy if the link leads into the project."""
        written, root = os.readlink(link), self._original.root
        reached = os.path.normpath(os.path.join(os.path.dirname(name), written))
        if not os.path.isabs(written) and reached.split(os.sep)[0] != os.pardir:
            return written
        target = os.path.realpath(link)
        if is_inside(target, root):
            return self._path(os.path.relpath(target, os.path.realpath(root)))
        return os.path.join(os.path.dirname(link), written)

    def _neighbours(self) -> list[str]:
        work, own = os.path.split(self.root)
        return (
            [f"../{name}" for name in os.listdir(work) if name != own]
            if os.path.isdir(work)
            else []
        )

    def _is_folder(self, name: str) -> bool:
        return os.path.isdir(self._path(name)) and not system.is_link(self._path(name))

    def _path(self, name: str) -> str:
        return f"{self.root}/{name}"


def is_cache(root: str, name: str) -> bool:
    return any(
        posixpath.basename(folder) in _CACHES or os.path.isfile(f"{root}/{folder}/CACHEDIR.TAG")
        for folder in _upwards(name)
    )


def _is_copy(own: tree.Stamp, wanted: tree.Stamp | None) -> bool:
    """Whether a path of the copy can stay. Links are always made anew."""
    if wanted is None:
        return False
    if stat.S_ISREG(own.mode):
        # Any change of the original after it was copied gives it the later ctime.
        return own.ctime_ns > wanted.ctime_ns and own[:3] == wanted[:3]
    return stat.S_ISDIR(own.mode) and stat.S_ISDIR(wanted.mode)


def _upwards(path: str) -> Iterator[str]:
    """Yield a path, and then each folder above it."""
    while path:
        yield path
        path = posixpath.dirname(path)
