"""Every marker that history ever held, pruned ones too, and the commit that added it."""

from __future__ import annotations

import contextlib
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from golden_hooks import layout
from golden_hooks.git.rawdiff import commit_changes
from golden_hooks.git.repository import Repository
from golden_hooks.log.graph import Graph
from golden_hooks.markers.marker import InvalidMarker, Marker, is_marker_path, parse_marker


class Addition(NamedTuple):
    commit: str
    path: str
    blob: str


class Archive:
    def __init__(self, repo: Repository, graph: Graph) -> None:
        self._repo, self._graph = repo, graph
        self._parsed = cache(parse_marker)

    def was_added_once(self, seal: str) -> bool:
        return self._seals[seal] == 1

    def mentioning(self, name: str) -> Iterator[tuple[str, Marker]]:
        """The valid markers that may hold a path or an entry's name, each with its commit."""
        # JSON may spell any other character as an escape.
        fragment = max(re.findall(r"(?a)[\w.-]*", name), key=len).encode()
        for addition, data in zip(self._additions, self._contents, strict=True):
            if fragment in data:
                with contextlib.suppress(InvalidMarker):
                    yield addition.commit, self._parsed(addition.path, data)

    @cached_property
    def _additions(self) -> list[Addition]:
        parents = self._graph.parents
        pairs = [(commit, next(iter(parents[commit]), None)) for commit in reversed(parents)]
        found, known = [], set()
        for commit, paths in commit_changes(self._repo, pairs, layout.UPDATES).items():
            for path, (old, new) in paths.items():
                is_brought = path in known and len(parents[commit]) > 1
                if new and new.is_file and not (old or is_brought) and is_marker_path(path):
                    found.append(Addition(commit, path, new.oid))
                    known.add(path)
        return found

    @cached_property
    def _seals(self) -> Counter[str]:
        return Counter(it.path.removesuffix(".json").rpartition("-")[2] for it in self._additions)

    @cached_property
    def _contents(self) -> list[bytes]:
        return list(self._repo.objects.read_many([it.blob for it in self._additions]))
