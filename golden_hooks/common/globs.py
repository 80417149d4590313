"""Globs as in .gitignore."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from golden_hooks.common.errors import UsageError

if TYPE_CHECKING:
    from pathspec import PathSpec
    from pathspec.pattern import Pattern


class Globs:
    """A list of patterns, of which the last to match decides; `!` negates one."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self.patterns = tuple(patterns)
        self._fragments = [literal_fragments(p) for p in self.patterns if not p.startswith("!")]
        self._negates = len(self._fragments) < len(self.patterns)

    def matches(self, path: str) -> bool:
        if not self.might_match(path):
            return False
        # Importing pathspec costs twice as much as starting Python.
        plainly = not self._negates and any(plainly_matches(p, path) for p in self.patterns)
        return plainly or self._spec.match_file(path, separators=())

    def might_match(self, path: str) -> bool:
        """A necessary condition, which spares an idle hook the import of pathspec."""
        for parts in self._fragments:  # Plain loops: this is asked many times for each path.
            for part in parts:
                if part not in path:
                    break
            else:
                return True
        return False

    def validate(self) -> None:
        """Raise UsageError now if a pattern is malformed."""
        if not all(map(_plain_test, self.patterns)):
            self._spec  # noqa: B018

    @cached_property
    def _spec(self) -> PathSpec[Pattern]:
        from pathspec import PathSpec

        try:
            return PathSpec.from_lines("gitignore", self.patterns, backend="simple")
        except (ValueError, re.error) as error:
            raise UsageError(
                f"bad glob among {', '.join(self.patterns)}: {error}", "write it as in .gitignore"
            ) from error


def plainly_matches(pattern: str, path: str) -> bool:
    """A sufficient condition, for the commonest shapes: `dir/*.x`, `dir/name`, `**/dir/**`."""
    test = _plain_test(pattern)
    return test is not None and test(path)


@lru_cache(maxsize=1024)
def _plain_test(pattern: str) -> Callable[[str], bool] | None:
    """None unless the pattern has one of those shapes, which are all well formed."""
    folder, slash, name = pattern.rpartition("/")
    if re.fullmatch(r"\*\*/[\w.-]+/\*\*", pattern):
        return lambda path: folder[2:] + slash in f"/{path}"
    if not re.fullmatch(r"/?([\w.-]+/)*\*?[\w.-]+", pattern):
        return None
    home = folder.lstrip("/")
    ending = name[1:] if name.startswith("*") else f"/{name}"
    return lambda path: (
        f"/{path}".endswith(ending) and (not slash or path.rpartition("/")[0] == home)
    )


def literal_fragments(pattern: str) -> list[str]:
    """Pieces of text that every matching path contains."""
    plain = re.split(r"[\[\\]", re.sub(r"\[\w+\]", "?", pattern.rstrip()), maxsplit=1)[0]
    return [part for piece in re.split(r"[*?]+", plain) if (part := piece.strip("/"))]


def literal_glob(path: str) -> str:
    """A pattern for this path. It has `?` for what a pattern cannot spell, such as a line break."""
    if path.isprintable() and set(path).isdisjoint("*?[\\ "):  # An idle hook asks for thousands.
        return f"/{path}"
    escaped = re.sub(r"[*?\[\\]", r"\\\g<0>", path)
    return "/" + re.sub(r"[\r\n]|\s\Z", "?", escaped)


def literal_prefix(pattern: str) -> str:
    """Text that every matching path starts with."""
    pattern = pattern.rstrip().rstrip("/")
    if "/" not in pattern:
        return ""
    return re.split(r"[*?\[\\]", pattern.lstrip("/"), maxsplit=1)[0]


def named_folders(pattern: str) -> list[str]:
    """A pattern for each folder that this one spells out on the way to its files."""
    *folders, last = pattern.rstrip().lstrip("/").split("/")
    top = "/" if last or len(folders) > 1 else ""  # `name/` stands at any depth.
    return [
        top + "/".join(folders[:depth])
        for depth, name in enumerate(folders, 1)
        if name and not pattern.startswith("!") and not re.search(r"[*?\[\\]", name)
    ]


def rooted(pattern: str, folder: str = "") -> str:
    """A pattern that was written for `folder`, as one for the top of the repository."""
    sign, body = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    anchored = "/" in body.rstrip("/")
    if not folder and not body.startswith(("./", "../")):
        return pattern
    escaped = re.sub(r"[*?\[\]\\]", r"\\\g<0>", folder)
    path = posixpath.normpath(posixpath.join(escaped, "" if anchored else "**", body.lstrip("/")))
    return f"{sign}/{'**' if path == '.' else path}{'/' if body.endswith('/') else ''}"


def globs_for(folder: str, patterns: Iterable[str]) -> Globs:
    return Globs(rooted(pattern, folder) for pattern in patterns)
