"""Links that open a forge's own editor on a new file, with its name and text filled in."""

from __future__ import annotations

import os
import re
from typing import NamedTuple
from urllib.parse import quote

URL_LIMIT = 8000
"""In bytes, once a redirect to the sign-in page has encoded the link again. GitHub takes 8,191."""
INSTRUCTION = "Replace the first line with your reason, and commit"
_WITH_NAME = "Replace the first line with your reason, type any file name if asked, and commit"
_FORGES = {
    "github": ("new", "filename", "value", INSTRUCTION),
    "gitea": ("_new", "filename", "value", _WITH_NAME),
    "gitlab": ("-/new", "file_name", "content", INSTRUCTION),
}


class Editor(NamedTuple):
    branch: str
    before_path: str
    """The start of a link, which the file's path follows."""
    before_text: str
    instruction: str
    """What to do once the editor is open."""

    def link(self, path: str, text: str) -> str | None:
        """None if it would be too long."""
        url = f"{self.before_path}{quote(path)}{self.before_text}{quote(text, '/:,')}"
        return url if len(quote(url, "")) <= URL_LIMIT else None


def editor_of(forge: str, repository: str | None, branch: str | None) -> Editor | None:
    """The editor for a branch of the repository at this web address."""
    if not (branch and repository and re.match("https?://", repository)):
        return None
    route, path_key, text_key, instruction = _FORGES[forge]
    home = quote(os.fsencode(repository.rstrip("/")), "/:%[]")
    page = f"{home}/{route}/{quote(os.fsencode(branch))}"
    return Editor(branch, f"{page}?{path_key}=", f"&{text_key}=", instruction)


def gitlab_editor() -> Editor | None:
    """The editor for the source branch, in a pipeline of a merge request."""
    names = ("CI_MERGE_REQUEST_SOURCE_PROJECT_URL", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME")
    return editor_of("gitlab", *map(os.environ.get, names))
