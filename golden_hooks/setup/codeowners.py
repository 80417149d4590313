"""Who owns a path, by a CODEOWNERS file as GitHub or GitLab reads it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.text import file_text

PLACES = {
    "github": (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"),
    "gitlab": ("CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"),
}
"""Each forge reads only the first of its places that exists."""
ANY_MARKER = f"{layout.UPDATES}/2000-01-01-any-reason-000000000000.json"
"""Stands for a marker that is yet to be written."""

_EMAIL = r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
_OWNER = {
    "github": rf"@[\w-]+(?:/[\w.-]+)?|{_EMAIL}",
    "gitlab": rf"@@(?i:developer|maintainer|owner)s?|@[\w.-]+(?:/[\w.-]+)*|{_EMAIL}",
}
_GITHUB_SIZE_LIMIT = 3 * 1024 * 1024
_HEADING = re.compile(r"(\^?)\[([^\]]+)\](?:\[\s*\d+\s*\])?(\s.*)?")


class OwnerEntry(NamedTuple):
    pattern: str
    owners: tuple[str, ...]
    section: str = ""
    """On GitLab. It starts with `^` where its heading makes it optional."""


class CodeOwners:
    def __init__(self, forge: str, text: str) -> None:
        self._forge = forge
        self._entries = list(_github_entries(text) if forge == "github" else _gitlab_entries(text))

    def deciding(self, path: str) -> list[OwnerEntry]:
        """The entries whose owners must approve a change: the last match of each section."""
        last: dict[str, OwnerEntry] = {}
        excluded = set()
        for entry in self._entries:
            if _matches(self._forge, entry.pattern.removeprefix("!"), path):
                last[entry.section.lstrip("^")] = entry
                if entry.pattern.startswith("!"):
                    excluded.add(entry.section.lstrip("^"))
        # Of two headings with one name, the required one counts.
        binding = {entry.section for entry in self._entries} - excluded
        return [entry for name, entry in last.items() if name in binding and entry.owners]

    def approvers(self, path: str) -> str:
        """Such as `@a or @b, and @c`; empty if nobody answers for the path."""
        choices = dict.fromkeys(" or ".join(entry.owners) for entry in self.deciding(path))
        return ", and ".join(choices)


def find_codeowners(forge: str, read: Callable[[str], str | None]) -> tuple[str, str] | None:
    """The place and the text of the file that the forge reads."""
    return next(
        ((place, text) for place in PLACES[forge] if (text := read(place)) is not None), None
    )


def owners_in(forge: str, read: Callable[[str], bytes | None]) -> tuple[str, CodeOwners]:
    """The place and the entries of a commit's file; none of either if it has no such file."""

    def read_text(place: str) -> str | None:
        data = read(place)
        return None if data is None else file_text(data, "replace")

    place, text = find_codeowners(forge, read_text) or ("", "")
    return place, CodeOwners(forge, text)


def is_owner(forge: str, word: str) -> bool:
    return re.fullmatch(_OWNER[forge], word) is not None


def _github_entries(text: str) -> Iterator[OwnerEntry]:
    """GitHub skips an invalid line, and all of a file that is too large."""
    for line in text.split("\n") if len(text) < _GITHUB_SIZE_LIMIT else ():
        pattern, *owners = _words(re.sub(r"(^|\s)#.*", "", line)) or [""]
        usable = pattern and not re.search(r"^!|[\[\]]", pattern)
        if usable and all(is_owner("github", owner) for owner in owners):
            yield OwnerEntry(pattern, tuple(owners))


def _gitlab_entries(text: str) -> Iterator[OwnerEntry]:
    """GitLab has no comments after an entry: it takes every word that looks like an owner."""

    def owners(words: list[str]) -> tuple[str, ...]:
        return tuple(word for word in words if is_owner("gitlab", word))

    section, default = "", owners([])
    for line in map(str.strip, text.split("\n")):
        if heading := _HEADING.fullmatch(line):
            section, default = heading[1] + heading[2].lower(), owners((heading[3] or "").split())
        elif line and not line.startswith("#"):
            pattern, *words = _words(line)
            yield OwnerEntry(pattern, owners(words) if words else default, section)


def _words(line: str) -> list[str]:
    return [re.sub(r"\\([ #])", r"\1", word) for word in re.findall(r"(?:\\ |\S)+", line)]


def _matches(forge: str, pattern: str, path: str) -> bool:
    """On GitHub, as in .gitignore, an inner slash anchors, and a folder needs no slash."""
    as_git = forge == "github"
    anchored = pattern.startswith("/") or (as_git and "/" in pattern.rstrip("/"))
    steps = [*(() if anchored else ("**",)), *filter(None, pattern.split("/"))]
    if pattern.endswith("/"):
        steps += ["**", "*"]
    elif steps[-1] == "**":
        steps[-1:] = ["**", "*"] if as_git else ["*"]
    elif as_git and steps[-1] != "*":
        steps.append("**")
    names, reached = path.split("/"), {0}
    for step in steps:
        if step == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], step)}
        if not reached:
            return False
    return len(names) in reached
