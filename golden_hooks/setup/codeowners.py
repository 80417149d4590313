"""Read a CODEOWNERS file as GitHub, GitLab or Gitea does, to find who owns a path."""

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
    "gitea": ("CODEOWNERS", "docs/CODEOWNERS", ".gitea/CODEOWNERS", ".forgejo/CODEOWNERS"),
}
"""Where each forge looks for the file. It reads only the first that exists.

The last place of `gitea` is known only to Forgejo.
"""
ANY_MARKER = f"{layout.UPDATES}/2000-01-01-any-reason-000000000000.json"
"""A sample path, to ask who would own a marker that does not exist yet."""

_EMAIL = r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
_OWNER = {
    "github": rf"@[\w-]+(?:/[\w.-]+)?|{_EMAIL}",
    "gitlab": rf"@@(?i:developer|maintainer|owner)s?|@[\w.-]+(?:/[\w.-]+)*|{_EMAIL}",
    "gitea": r"@[\w.-]+(?:/[\w.-]+)?",
}
_GITHUB_SIZE_LIMIT = 3 * 1024 * 1024
_HEADING = re.compile(r"(\^?)\[([^\]]+)\](?:\[\s*\d+\s*\])?(\s.*)?")


class OwnerEntry(NamedTuple):
    pattern: str
    owners: tuple[str, ...]
    section: str = ""
    """The GitLab section, with a leading `^` if its approval is optional."""


class CodeOwners:
    def __init__(self, forge: str, text: str) -> None:
        self._forge = forge
        read = {"github": _github_entries, "gitlab": _gitlab_entries, "gitea": _gitea_entries}
        self._entries = list(read[forge](text))

    def deciding(self, path: str) -> list[OwnerEntry]:
        """The entries whose owners must approve a change: the last match of each section.

        Gitea has no such order: it asks the owners of every line that matches.
        """
        if self._forge == "gitea":
            return [entry for entry in self._entries if _matches_regex(entry.pattern, path)]
        last: dict[str, OwnerEntry] = {}
        excluded = set()
        for entry in self._entries:
            if _matches(self._forge, entry.pattern.removeprefix("!"), path):
                last[entry.section.lstrip("^")] = entry
                if entry.pattern.startswith("!"):
                    excluded.add(entry.section.lstrip("^"))
        # A section is required if any of its headings lacks the `^`.
        binding = {entry.section for entry in self._entries} - excluded
        return [entry for name, entry in last.items() if name in binding and entry.owners]

    def approvers(self, path: str) -> str:
        """The required approvals, as in `@a or @b, and @c`; empty if the path has no owner."""
        choices = dict.fromkeys(" or ".join(entry.owners) for entry in self.deciding(path))
        return ", and ".join(choices)


def find_codeowners(forge: str, read: Callable[[str], str | None]) -> tuple[str, str] | None:
    """The path and text of the file that the forge reads; None if there is none."""
    return next(
        ((place, text) for place in PLACES[forge] if (text := read(place)) is not None), None
    )


def owners_in(forge: str, read: Callable[[str], bytes | None]) -> tuple[str, CodeOwners]:
    """The path and entries of a commit's CODEOWNERS file. Both are empty if it has none."""

    def read_text(place: str) -> str | None:
        data = read(place)
        return None if data is None else file_text(data, "replace")

    place, text = find_codeowners(forge, read_text) or ("", "")
    return place, CodeOwners(forge, text)


def is_owner(forge: str, word: str) -> bool:
    return re.fullmatch(_OWNER[forge], word) is not None


def pattern_for(forge: str, path: str) -> str:
    """The pattern for one file, or for a folder if the path ends in a slash."""
    if forge != "gitea":
        return "/" + path.replace(" ", "\\ ")
    # Gitea drops one level of backslashes before it compiles the pattern.
    literal = re.sub(r"[ #!\\+*?^$(){}\[\]|]", r"\\\\\\\g<0>", path).replace(".", "[.]")
    return literal + ".+" * path.endswith("/")


def _gitea_entries(text: str) -> Iterator[OwnerEntry]:
    """A backslash escapes any character, and an owner's `@` is optional."""
    for line in text.split("\n"):
        words = re.findall(r"(?:\\.|[^\s\\#])+|#.*", line)
        pattern, *names = [re.sub(r"\\(.)", r"\1", w) for w in words if w[0] != "#"] or [""]
        owners = (f"@{name.removeprefix('@')}" for name in names)
        if known := tuple(owner for owner in owners if is_owner("gitea", owner)):
            yield OwnerEntry(pattern, known)


def _matches_regex(pattern: str, path: str) -> bool:
    """Gitea's pattern is a regular expression for the whole path, which a leading `!` negates."""
    import regex  # Slow to import, and only Gitea needs it. Unlike `re`, it has a time limit.

    try:
        # Go lets a pattern that starts with `*` repeat the anchor, so `*` matches every path.
        found = regex.search(f"(?:^){pattern.removeprefix('!')}$", path, timeout=1)
    except (regex.error, TimeoutError):
        return False
    return bool(found) != pattern.startswith("!")


def _github_entries(text: str) -> Iterator[OwnerEntry]:
    """GitHub skips invalid lines, and ignores a file that is too large."""
    for line in text.split("\n") if len(text) < _GITHUB_SIZE_LIMIT else ():
        pattern, *owners = _words(re.sub(r"(^|\s)#.*", "", line)) or [""]
        usable = pattern and not re.search(r"^!|[\[\]]", pattern)
        if usable and all(is_owner("github", owner) for owner in owners):
            yield OwnerEntry(pattern, tuple(owners))


def _gitlab_entries(text: str) -> Iterator[OwnerEntry]:
    """GitLab has no trailing comments, so any word that looks like an owner is one."""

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
    """Match a CODEOWNERS pattern against a path.

    On GitHub, as in .gitignore, an inner slash anchors the pattern, and a folder's name matches its
    contents. GitLab anchors only at a leading slash, and needs a trailing one for a folder.
    """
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
