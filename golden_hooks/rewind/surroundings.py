"""Record the machine and the work tree at the time of a failure or a fix."""

from __future__ import annotations

import contextlib
import os
import platform
import re
import shutil
import sys
from typing import Any

from golden_hooks.common import layout, process
from golden_hooks.common.errors import GitError
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import current_ref, uncommitted_paths
from golden_hooks.ledger.format.canonical import sha
from golden_hooks.ledger.format.values import joined, units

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
    # Only a bare name is looked up: a path from a ledger must never be started.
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
