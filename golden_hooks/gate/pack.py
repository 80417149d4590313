"""Write the evidence pack (the files that one run keeps), and check it against its digests."""

from __future__ import annotations

import hashlib
import os
import shutil
from collections.abc import Mapping
from typing import Literal, NamedTuple

from golden_hooks.common import files
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.gate.decision import EVIDENCE, Decision

PAGE = "index.html"
DECISION = "decision.json"
PATCH = "change.diff"
SCREENSHOT = "screenshot.png"
TRACE = "trace.zip"
_LEFT_BY_FILE_MANAGERS = (".DS_Store", "Thumbs.db", "desktop.ini")


class Condition(NamedTuple):
    status: Literal["unaltered", "altered", "missing"]
    differences: tuple[str, ...] = ()


def evidence_path(top: str, name: str) -> str:
    path = os.path.normpath(os.path.join(os.path.realpath(top), EVIDENCE, name))
    if os.path.realpath(path) != path:
        raise GoldenHooksError(f"{EVIDENCE}/{name} is behind a symbolic link", "remove the link")
    return path


def prepare_evidence(top: str) -> None:
    """Create the evidence folder with its own .gitignore, so that a run changes nothing in git."""
    files.write_atomically(evidence_path(top, ".gitignore"), b"*\n")


def digests(contents: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(data).hexdigest() for name, data in sorted(contents.items())}


def write_pack(top: str, decision: Decision, contents: Mapping[str, bytes]) -> None:
    draft = evidence_path(top, f"{decision.story}/.{decision.run}.tmp")
    try:
        for name, data in contents.items():
            files.write_atomically(os.path.join(draft, name), data)
        os.rename(draft, _folder(top, decision))
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def remove_pack(top: str, decision: Decision) -> None:
    shutil.rmtree(_folder(top, decision))


def pack_condition(top: str, decision: Decision) -> Condition:
    folder = _folder(top, decision)
    if not os.path.isdir(folder):
        return Condition("missing")
    present = set(os.listdir(folder)).difference(_LEFT_BY_FILE_MANAGERS)
    differences = [f"{name} was added" for name in sorted(present.difference(decision.files))]
    for name, digest in decision.files.items():
        if name not in present:
            differences.append(f"{name} is missing")
        elif _digest(os.path.join(folder, name)) != digest:
            differences.append(f"{name} was changed")
    return Condition("altered" if differences else "unaltered", tuple(differences))


def _folder(top: str, decision: Decision) -> str:
    return evidence_path(top, f"{decision.story}/{decision.run}")


def _digest(path: str) -> str | None:
    if os.path.islink(path) or not os.path.isfile(path):
        return None
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
