"""Match paths against globs as .gitignore does.

pathspec does the matching, but importing it takes twice as long as starting Python. An idle hook
must not pay that, so two quick tests come first: `might_match` rules a path out, and
`plainly_matches` accepts one for the simplest globs.
"""

from __future__ import annotations

import contextlib
import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from golden_hooks.common.errors import UsageError

if TYPE_CHECKING:
    from pathspec import PathSpec
    from pathspec.pattern import Pattern

_NEVER = "(?!)"


class Globs:
    """A list of patterns. The last one that matches decides, and a leading `!` negates it."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self.patterns = tuple(patterns)
        self._fragments = [literal_fragments(p) for p in self.patterns if not p.startswith("!")]
        self._negates = len(self._fragments) < len(self.patterns)

    def matches(self, path: str) -> bool:
        if not self.might_match(path):
            return False
        plainly = not self._negates and any(plainly_matches(p, path) for p in self.patterns)
        return plainly or self._spec.match_file(path, separators=())

    def might_match(self, path: str) -> bool:
        """False if the path certainly does not match, as it lacks each pattern's literal text."""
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
        from pathspec import PathSpec, RegexPattern

        try:
            # A folder's name may hold a line break, at which pathspec's `.` would stop.
            compiled: list[Pattern] = [
                RegexPattern(re.compile(regex, re.DOTALL), not pattern.startswith("!"))
                for pattern in self.patterns
                if (regex := _regex(pattern))
            ]
            return PathSpec(compiled, backend="simple")
        except (ValueError, re.error) as error:
            raise UsageError(
                f"bad glob among {', '.join(self.patterns)}: {error}", "write it as in .gitignore"
            ) from error


class PathList:
    """A sorted list of paths, which can be searched with many globs quickly."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = sorted(paths)

    def starting_with(self, prefix: str) -> list[str]:
        start = bisect_left(self.paths, prefix)
        return self.paths[start : bisect_left(self.paths, prefix + "\U0010ffff", start)]

    def matching(self, *patterns: str) -> set[str]:
        """The paths that the patterns match. As in git, a malformed pattern matches nothing."""
        found: set[str] = set()
        for pattern in patterns:
            if pattern.startswith("!"):
                found -= PathList(found).matching(pattern[1:])
            elif candidates := self._candidates(pattern):
                with contextlib.suppress(ValueError, re.error):
                    search = re.compile(_regex(pattern) or _NEVER, re.DOTALL).search
                    found.update(filter(search, candidates))
        return found

    @cached_property
    def _names(self) -> str:
        """Each name of a file or a folder once, which is far less to search than the paths."""
        parts = [path.rpartition("/") for path in self.paths]
        folders = "/".join({folder for folder, _, _ in parts})
        return "/".join({*folders.split("/"), *[name for _, _, name in parts]})

    def _candidates(self, pattern: str) -> list[str]:
        """The paths that contain the pattern's literal text."""
        prefix, fragments = literal_prefix(pattern), literal_fragments(pattern)
        words = (word for fragment in fragments for word in fragment.split("/"))
        if not (prefix or all(word in self._names for word in words)):
            return []
        paths = self.starting_with(prefix)
        for fragment in sorted(fragments, key=len, reverse=True):
            paths = [path for path in paths if fragment in path]
        return paths


def regex_of(patterns: Iterable[str]) -> str:
    """One regular expression, for `re.search`, that selects the same paths as the patterns."""
    patterns = tuple(patterns)
    Globs(patterns).validate()
    branches: list[str] = []
    for pattern in patterns:
        if not (regex := _regex(pattern)):
            continue
        if not pattern.startswith("!"):
            branches.append(regex)
        elif branches:
            branches = [f"^(?!.*(?:{regex})).*(?:{'|'.join(branches)})"]
    return "|".join(dict.fromkeys(branches)) or _NEVER


def _regex(pattern: str) -> str | None:
    """pathspec's translation of a pattern, ignoring a leading `!`. None for a blank or comment."""
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    regex: str | None = GitIgnoreBasicPattern.pattern_to_regex(pattern)[0]
    return regex


def plainly_matches(pattern: str, path: str) -> bool:
    """True if the path certainly matches. Knows `dir/*.x`, `dir/name`, `**/*.x`, `**/dir/**`."""
    test = _plain_test(pattern)
    return test is not None and test(path)


@lru_cache(maxsize=1024)
def _plain_test(pattern: str) -> Callable[[str], bool] | None:
    """The test for a pattern of one of those shapes, which are all well formed; else None."""
    folder, slash, name = pattern.rpartition("/")
    if re.fullmatch(r"\*\*/[\w.-]+/\*\*", pattern):
        return lambda path: folder[2:] + slash in f"/{path}"
    if not re.fullmatch(r"(\*\*/|/?([\w.-]+/)*)\*?[\w.-]+", pattern):
        return None
    is_anywhere = not slash or folder == "**"
    home = folder.lstrip("/")
    ending = name[1:] if name.startswith("*") else f"/{name}"
    return lambda path: (
        f"/{path}".endswith(ending) and (is_anywhere or path.rpartition("/")[0] == home)
    )


def literal_fragments(pattern: str) -> list[str]:
    """Pieces of text that every matching path contains."""
    plain = re.split(r"[\[\\]", re.sub(r"\[\w+\]", "?", pattern.rstrip()), maxsplit=1)[0]
    return [part for piece in re.split(r"[*?]+", plain) if (part := piece.strip("/"))]


@lru_cache(maxsize=256)
def escape(text: str) -> str:
    """Escape text so that, as part of a pattern, it matches only itself."""
    return re.sub(r"[*?\[\]\\]|^[!#]| $", r"\\\g<0>", text)


def literal_glob(path: str) -> str:
    """A pattern for exactly this path, with `?` for what cannot be escaped, such as a newline."""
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
    """A pattern for each folder that this one names literally: `/a` and `/a/b` for `a/b/*.x`."""
    *folders, last = pattern.rstrip().lstrip("/").split("/")
    top = "/" if last or len(folders) > 1 else ""  # `name/` matches at any depth.
    return [
        top + "/".join(folders[:depth])
        for depth, name in enumerate(folders, 1)
        if name and not pattern.startswith("!") and not re.search(r"[*?\[\\]", name)
    ]


def rooted(pattern: str, folder: str = "") -> str:
    """Rewrite a pattern that is relative to `folder` as one relative to the repository's top."""
    sign, body = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    anchored = "/" in body.rstrip("/")
    if not folder and not body.startswith(("./", "../")):
        return pattern
    escaped = re.sub(r"[*?\[\]\\]", r"\\\g<0>", folder)
    path = posixpath.normpath(posixpath.join(escaped, "" if anchored else "**", body.lstrip("/")))
    return f"{sign}/{'**' if path == '.' else path}{'/' if body.endswith('/') else ''}"


def globs_for(folder: str, patterns: Iterable[str]) -> Globs:
    return Globs(rooted(pattern, folder) for pattern in patterns)
