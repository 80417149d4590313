"""Globs as regular expressions, for formatters and to search a long list of paths."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable

from golden_hooks.common.globs import literal_fragments, literal_prefix

_TOKEN = r"\\.|(?<![^/])\*\*/|(?<=/)\*\*$|\*+|\[[!^]?\]?[^\]]*\]|."


class PathList:
    """Paths that many globs are tried on. A glob is tested only where its literal text occurs."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = sorted(paths)
        self._text = "\0".join(self.paths)

    def starting_with(self, prefix: str) -> list[str]:
        start = bisect_left(self.paths, prefix)
        return self.paths[start : bisect_left(self.paths, prefix + "\U0010ffff", start)]

    def matching(self, *globs: str) -> set[str]:
        found: set[str] = set()
        for glob in globs:
            if glob.startswith("!"):
                found -= PathList(found).matching(glob[1:])
                continue
            prefix, fragments = literal_prefix(glob), literal_fragments(glob)
            if not (prefix or all(fragment in self._text for fragment in fragments)):
                continue
            paths = self.starting_with(prefix)
            for fragment in sorted(fragments, key=len, reverse=True):
                paths = [path for path in paths if fragment in path]
            if paths:
                found.update(filter(re.compile(_translated(glob), re.DOTALL).search, paths))
        return found


def literal(path: str) -> str:
    """A piece of a glob that matches exactly this text."""
    return re.sub(r"[*?\[\]\\]|^[!#]| $", r"\\\g<0>", path)


def regex_of(globs: Iterable[str]) -> str:
    """A regular expression that is found in the paths that the globs match, and in no others."""
    branches: list[str] = []
    for glob in globs:
        if not glob.startswith("!"):
            branches.append(_translated(glob))
        elif branches:
            branches = [f"^(?!.*(?:{_translated(glob[1:])})).*(?:{'|'.join(branches)})"]
    return "|".join(dict.fromkeys(branches)) or "(?!)"


def _translated(glob: str) -> str:
    glob = re.sub(r"(?<!\\) +$", "", glob)
    anchored = "/" in glob.rstrip("/") and not glob.startswith("**/")
    body = glob.removeprefix("**/").lstrip("/")
    end = "/" if body.endswith(("/", "/**")) else "($|/)"
    end = "$" if glob.endswith("/*") else end  # As pathspec reads it: the files of one folder.
    body = body.removesuffix("/**").rstrip("/")
    start = "^" if anchored else "(^|/)"
    if not anchored and re.match(r"\*[^*]", body):
        start, body = "", body[1:]
    if end != "/" and re.search(r"[^*/\\]\*$", body):
        end, body = "", body[:-1]
    return start + "".join(map(_token_regex, re.findall(_TOKEN, body, re.DOTALL))) + end


def _token_regex(token: str) -> str:
    if token == "**/":
        return "(.*/)?"
    if token[0] == "*":
        return "[^/]*"
    if token == "?":
        return "[^/]"
    if token[0] == "[" and len(token) > 2:
        return re.sub(r"^\[!", "[^", token)
    return token[-1] if token[-1] == "-" else re.escape(token[-1])
