"""Every marker that history ever held, pruned ones too, and the commit that added it."""

from __future__ import annotations

import contextlib
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property

from golden_hooks.git import history
from golden_hooks.git.repository import Repository
from golden_hooks.guard.marker import InvalidMarker, Marker, is_marker_path, parse_marker, seal_in


class Archive:
    def __init__(self, repo: Repository, survey: history.Survey) -> None:
        self._repo, self._survey = repo, survey
        self._parsed = cache(parse_marker)

    def was_added_once(self, seal: str) -> bool:
        return self._seals[seal] == 1

    def mentioning(self, name: str) -> Iterator[tuple[str, Marker]]:
        """The valid markers that may hold a path or an entry's name, each with its commit."""
        # JSON may spell any other character as an escape.
        fragments = [part.encode() for part in re.findall(r"(?a)[\w.-]+", name)]
        for addition, data in zip(self._additions, self._contents, strict=True):
            if all(map(data.__contains__, fragments)):
                with contextlib.suppress(InvalidMarker):
                    yield addition.commit, self._parsed(addition.path, data)

    @cached_property
    def _additions(self) -> list[history.Addition]:
        return [it for it in self._survey.additions if it.entry.is_file and is_marker_path(it.path)]

    @cached_property
    def _seals(self) -> Counter[str]:
        return Counter(seal_in(it.path) for it in self._additions)

    @cached_property
    def _contents(self) -> list[bytes]:
        return list(self._repo.objects.read_many([it.entry.oid for it in self._additions]))
