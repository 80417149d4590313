"""The files of a commit or an index, as git records them."""

import os
import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain, takewhile
from typing import NamedTuple, Self

from golden_hooks.common import globs, layout
from golden_hooks.git.repository import Repository

SYMLINK = "120000"
SUBMODULE = "160000"
_MARKERS = f"{layout.UPDATES}/"
_LIST_TREE = ("ls-tree", "-r", "-z")


class Entry(NamedTuple):
    mode: str
    oid: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


class Listing:
    """The sorted output of `git ls-tree` or `git ls-files --stage`.

    It can be very long, so it is searched as bytes, and only the records found are parsed.
    """

    def __init__(self, load: Callable[[], bytes], oid_field: int) -> None:
        self._load = load
        self._oid_field = oid_field

    @cached_property
    def _data(self) -> bytes:
        """Records of the form `fields TAB path NUL`."""
        return self._load()

    @property
    def is_loaded(self) -> bool:
        return "_data" in vars(self)

    def unload(self, load: Callable[[], bytes]) -> None:
        """Free the records. If they are needed again, they come from `load`."""
        vars(self).pop("_data", None)
        self._load = load

    def patched(self, entries: Mapping[str, Entry | None]) -> bytes:
        """The records of a tree's listing, with some entries replaced, or removed by None."""
        data, done = self._data, 0
        view = memoryview(data)  # Its slices are no copies.
        pieces: list[bytes | memoryview] = []
        for name, entry in sorted((os.fsencode(path), entries[path]) for path in entries):
            start = self._first_from(name)
            pieces.append(view[done:start])
            is_listed = data.startswith(name + b"\0", data.find(b"\t", start) + 1)
            done = data.find(b"\0", start) + 1 if is_listed and start < len(data) else start
            if entry:
                kind = "commit" if entry.mode == SUBMODULE else "blob"
                pieces.append(f"{entry.mode} {kind} {entry.oid}\t".encode() + name + b"\0")
        return b"".join([*pieces, view[done:]])

    def entry(self, path: str) -> Entry | None:
        found, entry = next(self.starting_with(path), (None, None))
        return entry if found == path else None

    def starting_with(self, prefix: str) -> Iterator[tuple[str, Entry]]:
        data, wanted = self._data, os.fsencode(prefix)
        start = self._first_from(wanted)
        while start < len(data) and data.startswith(wanted, data.find(b"\t", start) + 1):
            end = data.find(b"\0", start)
            yield self._parse(start, end)
            start = end + 1

    def containing(self, fragment: str, *, markers: bool) -> Iterator[tuple[str, Entry]]:
        data, wanted = self._data, os.fsencode(fragment)
        end = -1
        while 0 <= (hit := data.find(wanted, end + 1)) < len(data):
            start, end = data.rfind(b"\0", 0, hit) + 1, data.find(b"\0", hit)
            path, entry = self._parse(start, end)
            if not markers and path.startswith(_MARKERS):
                end = self._marker_records()[1] - 1
            elif fragment in path:
                yield path, entry

    def paths(self) -> list[str]:
        """Every path except those of markers. This is faster than parsing each record."""
        start, end = self._marker_records()
        return re.findall("\t([^\0]*)\0", os.fsdecode(self._data[:start] + self._data[end:]))

    def with_mode(self, mode: str) -> Iterator[tuple[str, Entry]]:
        data, start = b"\0" + self._data, -1
        while (start := data.find(f"\0{mode} ".encode(), start + 1)) >= 0:
            yield self._parse(start, self._data.find(b"\0", start))

    def _marker_records(self) -> tuple[int, int]:
        """The byte range of the markers' records, which are adjacent and can be skipped at once."""
        # `0` sorts right after `/`, so the second offset is just past the folder.
        start, end = (self._first_from(f"{layout.UPDATES}{after}".encode()) for after in "/0")
        return start, end

    def _first_from(self, path: bytes) -> int:
        """The offset of the first record whose path sorts at or after `path`, by binary search."""
        data = self._data
        low, high = 0, len(data)
        while low < high:
            start = data.rfind(b"\0", 0, (low + high) // 2) + 1
            end = data.find(b"\0", start)
            if data[data.find(b"\t", start) + 1 : end] < path:
                low = end + 1
            else:
                high = start
        return low

    def _parse(self, start: int, end: int) -> tuple[str, Entry]:
        head, _, path = os.fsdecode(self._data[start:end]).partition("\t")
        fields = head.split(" ")
        return path, Entry(fields[0], fields[self._oid_field])


class Snapshot:
    """The files on one side of a change.

    `commit` is None for an index, and for the empty side before the first commit.
    """

    def __init__(
        self,
        repo: Repository,
        commit: str | None,
        listing: Listing,
        overrides: Mapping[str, Entry | None] | None = None,
    ) -> None:
        self.repo = repo
        self.commit = commit
        self._listing = listing
        self._overrides = overrides or {}
        self._inner_paths: dict[str, set[str]] = {}

    @classmethod
    def of_commit(cls, repo: Repository, commit: str) -> Self:
        return cls(repo, commit, Listing(lambda: repo.run(*_LIST_TREE, commit), 2))

    @classmethod
    def prefetched(cls, repo: Repository, commit: str) -> Self:
        """As `of_commit`, but git starts to list the files now, while the caller works."""
        return cls(repo, commit, Listing(repo.begin(*_LIST_TREE, commit), 2))

    @classmethod
    def of_index(cls, repo: Repository) -> Self:
        # Started now, so that git lists the index while the caller computes its diff.
        return cls(repo, None, Listing(repo.begin("ls-files", "--stage", "-z"), 1))

    def altered(self, commit: str | None, entries: Mapping[str, Entry | None]) -> "Snapshot":
        """A copy with some entries replaced, or removed by None. The listing is shared."""
        return Snapshot(self.repo, commit, self._listing, {**self._overrides, **entries})

    def entry(self, path: str) -> Entry | None:
        if path in self._overrides:
            return self._overrides[path]
        return self._listing.entry(path)

    def link_target(self, path: str) -> str | None:
        """The path that a symbolic link points to directly; None if `path` is not a link."""
        entry = self.entry(path)
        if entry is None or entry.mode != SYMLINK:
            return None
        link = os.fsdecode(self.content(entry))
        return posixpath.normpath(posixpath.join(posixpath.dirname(path), link))

    def starting_with(self, prefix: str = "") -> Iterator[tuple[str, Entry]]:
        """The files whose path starts with `prefix`. They are found by binary search."""
        own = self._sorted_overrides
        later = (own[at] for at in range(bisect_left(own, prefix), len(own)))
        wanted = takewhile(lambda path: path.startswith(prefix), later)
        return self._with_overrides(self._listing.starting_with(prefix), wanted)

    def containing(self, fragment: str, *, markers: bool = True) -> Iterator[tuple[str, Entry]]:
        """The files whose path contains `fragment`.

        Pass `markers=False` if markers are of no interest, because there may be thousands.
        """
        listed = self._listing.containing(fragment, markers=markers)
        own = (path for path in self._overrides if fragment in path)
        return self._with_overrides(listed, (p for p in own if markers or not layout.in_updates(p)))

    def paths(self) -> list[str]:
        """Every file but the markers."""
        kept = [path for path in self._listing.paths() if path not in self._overrides]
        return kept + [
            p for p, entry in self._overrides.items() if entry and not layout.in_updates(p)
        ]

    def links_and_submodules(self) -> Iterator[str]:
        listed = (item for mode in (SYMLINK, SUBMODULE) for item in self._listing.with_mode(mode))
        found = self._with_overrides(listed, self._overrides)
        return (path for path, entry in found if not entry.is_file)

    def argument_for(self, path: str) -> str:
        """How to name a file, or the baseline that it belongs to, in a suggested command.

        The result means the same in every folder. It starts with `:/` if it would otherwise look
        like an option, or could name another file when run from a subfolder.
        """
        file = layout.baseline_file(path)
        place = file.folder if file else path
        is_ambiguous = place in self._seen_from_subfolders(place.partition("/")[0])
        word = file.name if file and not file.home else place
        return layout.FROM_TOP + place if word.startswith(("-", ":")) or is_ambiguous else word

    def _seen_from_subfolders(self, name: str) -> set[str]:
        """The paths that start with `name` and exist relative to some subfolder."""
        if name not in self._inner_paths:
            found = (path.split("/") for path, _ in self.containing(f"/{name}", markers=False))
            tails = (
                parts[at:] for parts in found for at in range(1, len(parts)) if parts[at] == name
            )
            inner = (layout.prefixes("/".join(tail)) for tail in tails)
            self._inner_paths[name] = set(chain.from_iterable(inner))
        return self._inner_paths[name]

    def candidates(self, pattern: str) -> Iterator[str]:
        """The paths that a glob might match; cheaper than `matching`."""
        if prefix := globs.literal_prefix(pattern):
            found = self.starting_with(prefix)
        else:
            fragment = max(globs.literal_fragments(pattern), key=len, default="")
            found = self.containing(fragment, markers=False)
        glob = globs.Globs([pattern])
        return (path for path, _ in found if glob.might_match(path))

    def matching(self, pattern: str, among: Callable[[str], bool] = bool) -> Iterator[str]:
        """The paths that match a glob. `among` filters them before the costly exact match."""
        glob, found = globs.Globs([pattern]), filter(among, self.candidates(pattern))
        return (
            path for path in found if globs.plainly_matches(pattern, path) or glob.matches(path)
        )

    def read(self, path: str) -> bytes | None:
        entry = self.entry(path)
        return None if entry is None else self.content(entry)

    def content(self, entry: Entry) -> bytes:
        """A file's bytes, a link's target, or the commit that a submodule is at."""
        if entry.mode == SUBMODULE:
            return f"Subproject commit {entry.oid}\n".encode()
        return self.repo.objects.read(entry.oid)

    def checked_out(self, path: str, entry: Entry) -> bytes:
        """A file as a checkout would write it: line ends converted, LFS content fetched."""
        return self.repo.run("cat-file", "--filters", f"--path={path}", entry.oid)

    @cached_property
    def _sorted_overrides(self) -> list[str]:
        return sorted(self._overrides)

    def _with_overrides(
        self, listed: Iterable[tuple[str, Entry]], overridden: Iterable[str]
    ) -> Iterator[tuple[str, Entry]]:
        yield from (item for item in listed if item[0] not in self._overrides)
        for path in overridden:
            if (entry := self._overrides[path]) is not None:
                yield path, entry
