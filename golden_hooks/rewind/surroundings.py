"""Where a command ran: its folder, the machine, and the state of git."""

from __future__ import annotations

import contextlib
import os
import platform
import re
import shutil
import sys
from typing import Any

from golden_hooks.common import layout, process
from golden_hooks.common.errors import GitError, UsageError
from golden_hooks.common.files import is_inside
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import current_ref, uncommitted_paths
from golden_hooks.ledger.format.canonical import sha
from golden_hooks.ledger.format.values import joined, units
from golden_hooks.rewind.incidents import Fields, Incident, string

_SAFE_VARIABLES = (
    "NODE_ENV", "CI", "LANG", "LC_ALL", "TZ", "TERM", "NO_COLOR", "FORCE_COLOR", "COLORTERM",
)  # fmt: skip
_NODE_ARCH = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64", "i686": "ia32", "x86": "ia32"}
_SENSITIVE_PATH = r"(?:^|/)\.env|\.(?:key|pem)$|id_rsa"
_PROBE_SECONDS = 3.0
_LISTED_CHANGES = 10


def setting(folder: str, root: str, command: str) -> dict[str, Any]:
    """The environment and git state where a command ran; at `root` if it removed its folder.

    A subfolder can be a repository of its own, or select its own version of Python or Node.
    """
    place = folder if os.path.isdir(folder) else root
    return {"environment": environment(place, command), "git": git_state(place)}


def environment(root: str, command: str = "") -> dict[str, Any]:
    """Describe the machine. Only the names of variables are kept, except a few harmless values."""
    names = sorted(os.environ, key=units)
    machine = platform.machine().lower()
    node, python = _version(root, "node"), _python_version(root, command)
    found = {
        "platform": sys.platform.rstrip("0123456789") if "bsd" in sys.platform else sys.platform,
        "arch": _NODE_ARCH.get(machine, machine),
        "osRelease": platform.release(),
        "nodeVersion": node and f"v{node}",
        "nodeMajor": node and int(node.partition(".")[0]),
        "pythonVersion": python,
        "totalEnvVars": len(names),
        "envKeys": names,
        "envKeysHash": sha(",".join(names))[:16],
        "safeValues": {name: os.environ[name] for name in _SAFE_VARIABLES if name in os.environ},
    }
    parts = [found[key] for key in ("platform", "arch", "nodeMajor", "envKeysHash")]
    return found | {"fingerprint": sha(joined(parts, "|"))[:16]}


def _python_version(root: str, command: str) -> str | None:
    # Only a bare name is looked up on PATH. A path may come from a ledger, and is never run.
    named = [command] if re.fullmatch(r"python[0-9.]*", command) else ["python3", "python"]
    return next(filter(None, (_version(root, name) for name in named)), None)


def _version(root: str, name: str) -> str | None:
    # Windows looks in the current folder too, where a clone may have put a program of that name.
    if not os.path.isabs(program := shutil.which(name) or ""):
        return None
    try:
        if os.path.samefile(program, sys.executable):
            return platform.python_version()
        said = process.run([program, "--version"], root, timeout=_PROBE_SECONDS)
    except OSError:
        return None
    match = re.match(rb"(?:v|Python )(\d{1,4}\.\d{1,4}\.\d{1,4})", said.stdout or said.stderr)
    return match[1].decode() if match else None


def git_state(root: str) -> dict[str, Any]:
    git_dir = head = ref = None
    with contextlib.suppress(GitError), Repository.discover(root) as repo:
        git_dir, head, ref = repo.git_dir, repo.head, current_ref(repo)
    return {
        "isGit": git_dir is not None,
        "gitDir": git_dir,
        "headCommit": head,
        "ref": ref,
        "branch": ref and ref.removeprefix("refs/heads/"),
        "detached": head is not None and ref is None,
        "workingTreeState": "unverified",
    }


def observed_changes(root: str) -> dict[str, Any] | None:
    """The uncommitted files, without the ledger and those whose names suggest a credential."""
    try:
        with Repository.discover(root) as repo:
            changed = uncommitted_paths(repo)
    except GitError:
        return None
    paths = [p for p in changed if not (layout.in_ledger(p) or re.search(_SENSITIVE_PATH, p))]
    if not paths:
        return None
    listed = {"files": paths[:_LISTED_CHANGES], "count": len(paths)}
    return listed | {"provenance": "AUTOMATICALLY_OBSERVED"}


def from_root(cwd: str, root: str) -> str:
    """Make a folder relative to the project, so that the path is valid in every clone."""
    try:
        return os.path.relpath(os.path.realpath(cwd), os.path.realpath(root)).replace(os.sep, "/")
    except ValueError:  # It is on another drive.
        return cwd


def recorded_folder(incident: Incident, root: str) -> str:
    """The incident's folder, relative to the project.

    An event that Rewind or an older release wrote has no `folder`, so it is worked out from the
    absolute `cwd`.
    """
    if incident.folder:
        return incident.folder
    if any(attempt.is_imported for attempt in incident.attempts):
        return "."  # Its `cwd` is the root of whoever imported it.
    cwd = incident.text("cwd")
    if not cwd or "\0" in cwd:
        return cwd or "."
    # If the incident comes from another clone, take the same subfolder of this clone.
    theirs = _clone(incident.git.get("gitDir"))
    if theirs and (cwd + "/").replace("\\", "/").startswith(theirs + "/"):
        ours = _clone(git_state(root)["gitDir"])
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
    return environment(folder if is_usable else root, incident.text("command"))


def folder_to_verify_in(incident: Incident, root: str) -> str:
    """Return the incident's folder, or refuse: elsewhere, the command could harm other files.

    A ledger may come from anyone, so it cannot send a command outside the project. The user can, by
    calling `verify` in the very folder where the failure was recorded.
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
