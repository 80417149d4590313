"""The errors for a baseline whose files are damaged or too large."""

from __future__ import annotations

from golden_hooks import layout
from golden_hooks.output.faults import BaselineFault, Damage

__all__ = ["Damage", "linked_folder", "missing_meta", "too_large"]


def missing_meta() -> Damage:
    fix = "restore it from git, or delete the folder"
    return Damage(layout.META, "is missing", fix, missing=True)


def linked_folder() -> Damage:
    return Damage("", "the folder is a link", "replace it with the folder itself")


def too_large(what: str) -> BaselineFault:
    return BaselineFault(
        "output-too-large", f"{what} is larger than 256 MiB", "pin a summary of it"
    )
