"""Find the git URL from which teammates and CI can install golden-hooks."""

from __future__ import annotations

import json
import re
from importlib import metadata
from typing import NamedTuple

from golden_hooks.errors import UsageError

PLACEHOLDER = "YOUR-ORG"


class Origin(NamedTuple):
    url: str
    rev: str


def find_source(url: str | None, rev: str | None) -> Origin | None:
    """Use the given URL and revision, or else those that this copy was installed from."""
    if (url is None) != (rev is None):
        raise UsageError("--source and --rev go together", "give the git URL and a tag or commit")
    if url is not None and rev is not None:
        return Origin(url, rev)
    try:
        origin = json.loads(
            metadata.distribution("golden-hooks").read_text("direct_url.json") or ""
        )
        found = Origin(origin["url"], origin["vcs_info"]["commit_id"])
    except (metadata.PackageNotFoundError, ValueError, KeyError):
        return None
    return None if found.url.startswith("file:") else found


def action_reference(source: Origin | None) -> str:
    """The value of `uses:` in a workflow."""
    match = source and re.search(r"github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?$", source.url)
    if source and match and re.fullmatch(r"[\w./-]+", source.rev):
        return f"{match[1]}@{source.rev}"
    return f"{PLACEHOLDER}/golden-hooks@main"
