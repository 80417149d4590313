"""The folder in which an incident's command was called, and in which its fix is verified."""

from __future__ import annotations

import os

from golden_hooks.common.errors import UsageError
from golden_hooks.common.files import is_inside
from golden_hooks.rewind import surroundings
from golden_hooks.rewind.incidents import Fields, Incident, string


def from_root(cwd: str, root: str) -> str:
    """A folder as it is stored: relative to the project, so that it holds in every clone."""
    try:
        return os.path.relpath(os.path.realpath(cwd), os.path.realpath(root)).replace(os.sep, "/")
    except ValueError:  # It is on another drive.
        return cwd


def recorded_folder(incident: Incident, root: str) -> str:
    """The incident's folder, relative to the project. An older event has only an absolute `cwd`."""
    if incident.folder:
        return incident.folder
    if any(attempt.is_imported for attempt in incident.attempts):
        return "."  # Its `cwd` is the root of whoever imported it.
    cwd = incident.text("cwd")
    if not cwd or "\0" in cwd:
        return cwd or "."
    # If it was recorded in another clone, its place in that clone says where it is in this one.
    theirs = _clone(incident.git.get("gitDir"))
    if theirs and (cwd + "/").replace("\\", "/").startswith(theirs + "/"):
        ours = _clone(surroundings.git_state(root)["gitDir"])
        if ours and not (theirs == ours or (is_inside(cwd, root) and not is_inside(theirs, root))):
            cwd = ours + cwd[len(theirs) :].replace("\\", "/")
    return from_root(cwd, root) if os.path.isabs(cwd) else os.path.join(os.sep, cwd)


def _clone(git_dir: object) -> str:
    """The top of the work tree that has this `.git` folder; empty for any other git folder."""
    top, _, name = string(git_dir).replace("\\", "/").rpartition("/")
    return top if name == ".git" and "\0" not in top else ""


def folder_on_disk(incident: Incident, root: str) -> str:
    """The absolute path of the incident's folder in this clone. It may not exist."""
    return os.path.normpath(os.path.join(os.path.realpath(root), recorded_folder(incident, root)))


def present_environment(incident: Incident, root: str) -> Fields:
    """The environment that the incident's command would have today."""
    folder = folder_on_disk(incident, root)
    is_usable = os.path.isdir(folder) and is_inside(folder, root)
    return surroundings.environment(folder if is_usable else root, incident.text("command"))


def folder_to_verify_in(incident: Incident, root: str) -> str:
    """The incident's folder on disk. Anywhere else, the command could harm other files.

    A ledger may come from anyone, so it cannot send a command outside the project. The user can,
    by calling `verify` in the very folder where the failure was recorded.
    """
    folder = folder_on_disk(incident, root)
    said = f"incident {incident.id} was recorded in {recorded_folder(incident, root)}"
    again = "record the failure again with rewind run, in a folder of the project"
    if "\0" in folder or not (
        is_inside(folder, root) or folder == incident.text("cwd") == os.getcwd()
    ):
        cause = f"{said}, which is outside the project, so nothing was run"
        raise UsageError(cause, f"call verify in that folder, or {again}")
    if not os.path.isdir(folder):
        raise UsageError(f"{said}, which is gone, so nothing was run", f"restore it, or {again}")
    return os.path.realpath(folder)
