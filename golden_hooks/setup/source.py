"""Find the git URL from which teammates and CI can install golden-hooks."""

from __future__ import annotations

import json
import re
from typing import NamedTuple

from golden_hooks.common.errors import UsageError

PLACEHOLDER = "YOUR-ORG"
SOURCE_OPTIONS = "--source URL --rev REF"


class Origin(NamedTuple):
    url: str
    rev: str
    requested: str | None = None
    """The tag or branch that this copy was installed from, which resolved to `rev`."""


def find_source(url: str | None, rev: str | None) -> Origin | None:
    """Use the given URL and revision, or else those that this copy was installed from."""
    if (url is None) != (rev is None):
        raise UsageError("--source and --rev go together", "give the git URL and a tag or commit")
    if url is not None and rev is not None:
        if not all(re.fullmatch(r"[^\s'\"`$\\;&|<>(){}#]+", word) for word in (url, rev)):
            raise UsageError(
                "--source or --rev holds a space, a quote or another character special to a shell",
                "give a plain git URL, percent-encoded if need be, and a tag or commit",
            )
        return Origin(url, rev)
    return installed_source()


def installed_source() -> Origin | None:
    """The git URL that pip installed this copy from; None if there is none or it is local."""
    from importlib import metadata  # Slow to import, and a refusing hook loads this module.

    try:
        origin = json.loads(
            metadata.distribution("golden-hooks").read_text("direct_url.json") or ""
        )
        vcs = origin["vcs_info"]
        found = Origin(origin["url"], vcs["commit_id"], vcs.get("requested_revision"))
    except (metadata.PackageNotFoundError, ValueError, KeyError):
        return None
    return None if found.url.startswith("file:") else found


def action_reference(source: Origin | None) -> str:
    """The value of `uses:` in a workflow."""
    match = source and re.search(r"github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?$", source.url)
    if source and match and re.fullmatch(r"[\w./-]+", source.rev):
        return f"{match[1]}@{source.rev}"
    return f"{PLACEHOLDER}/golden-hooks@main"


def action_url(source: Origin | None) -> str:
    """The value of `uses:` on Gitea, which takes an Action from any web address."""
    address = r"(?:(https?)://(?:[^/@]*@)?([^/]+)/|(?:ssh://)?[\w.-]+@([\w.-]+)(?::\d+/|[:/]))"
    pattern = rf"(?:git\+)?{address}([\w.-]+/[\w.-]+?)(?:\.git)?/?"
    match = source and re.fullmatch(pattern, source.url)
    if source and match and re.fullmatch(r"[\w./-]+", source.rev):
        return f"{match[1] or 'https'}://{match[2] or match[3]}/{match[4]}@{source.rev}"
    return f"https://github.com/{action_reference(None)}"


def in_folder(action: str, folder: str) -> str:
    """The value of `uses:` for the Action in a folder of the same repository."""
    return action.replace("@", f"/{folder}@", 1)


def requirement(source: Origin | None) -> str:
    """The requirement with which pip or pipx installs golden-hooks from this source."""
    if source is None:
        return f"git+https://github.com/{PLACEHOLDER}/golden-hooks"
    url = re.sub(r"^([\w.-]+@[\w.-]+):/?", r"ssh://\1/", source.url.removeprefix("git+"))
    return f"git+{url if '://' in url else f'file://{url}'}@{source.rev}"


def pinned_revision(text: str) -> str | None:
    """The revision of golden-hooks that an Action reference or requirement in the text pins."""
    match = re.search(r"(?m)^[^#\n]*golden.hooks(?:\.git)?/?@([\w./-]*\w)", text)
    return match[1] if match and PLACEHOLDER not in match[0] else None
