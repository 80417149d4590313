"""Write .gitignore globs for given files, and as regular expressions."""

from __future__ import annotations

import re
from collections.abc import Iterable

_TOKEN = r"\\.|(?<![^/])\*\*/|(?<=/)\*\*$|\*+|\[[!^]?\]?[^\]]*\]|."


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
