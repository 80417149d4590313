"""The errors that concern a single baseline, and so do not stop the others from being checked."""

from __future__ import annotations

from golden_hooks.common import layout
from golden_hooks.common.errors import GoldenHooksError


class BaselineFault(GoldenHooksError):
    """A baseline cannot be checked. `check` prints it as an error, and `verify` as a finding."""

    def __init__(self, rule: str, cause: str, fix: str = "", file: str = layout.META) -> None:
        super().__init__(cause, fix)
        self.rule = rule
        self.file = file
        """The file to point at, inside the baseline's folder."""


class Damage(BaselineFault):
    """The baseline's own files are missing or contradict each other."""

    def __init__(
        self, file: str, cause: str, fix: str = "", *, conflict: bool = False, missing: bool = False
    ) -> None:
        super().__init__("baseline-damaged", f"{file} {cause}".strip(), fix, file)
        self.conflict = conflict
        """Whether the file holds git's conflict markers."""
        self.missing = missing
        """Whether the file does not exist."""
        self.original: bytes | None = None
        """The file's correct content, if it could be recovered."""


def missing_meta() -> Damage:
    fix = "restore it from git, or delete the folder"
    return Damage(layout.META, "is missing", fix, missing=True)


def linked_folder() -> Damage:
    return Damage("", "the folder is a link", "replace it with the folder itself")


def too_large(what: str) -> BaselineFault:
    return BaselineFault(
        "output-too-large", f"{what} is larger than 256 MiB", "pin a summary of it"
    )
