"""Take expected output from an independent implementation."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from golden_hooks.baselines import sources
from golden_hooks.baselines.capture import capture_content, violations
from golden_hooks.baselines.comparable import require_comparable
from golden_hooks.baselines.conditions import with_key, with_stored_result
from golden_hooks.baselines.faults import BaselineFault
from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.format.store import Baseline, intact, with_hashes
from golden_hooks.baselines.locate import Project
from golden_hooks.common import layout
from golden_hooks.common.errors import GoldenHooksError, UsageError
from golden_hooks.common.files import is_inside
from golden_hooks.common.text import some


class Swap(NamedTuple):
    """The replacement of one baseline's output with an oracle's."""

    baseline: Baseline
    meta: Meta
    changes: dict[str, bytes | None]


class OraclePlan(NamedTuple):
    swaps: Sequence[Swap]
    unused: Sequence[str]
    """The entries of the oracle's folder that match no baseline."""
    uncovered: Sequence[Baseline]
    """The baselines that have no entry in the oracle's folder."""


def read_oracle(project: Project, baseline: Baseline, meta: Meta, path: str) -> bytes:
    """Read an oracle's output, and normalise and mask it like the program's own."""
    if is_inside(path, baseline.folder) or (
        meta.file
        and os.path.realpath(path) == os.path.realpath(os.path.join(baseline.home, meta.source))
    ):
        raise UsageError(
            f"{path} is the program's own output", "name that of another implementation"
        )
    place = project.place(baseline)
    capture = capture_content(sources.read_source(path, meta.mode, path), meta, place)
    for violation in violations(meta, capture, place):
        raise GoldenHooksError(f"{path} cannot be right: {violation}", "check the oracle")
    return capture.parts[layout.OUTPUT]


def plan_swap(
    project: Project, folder: str, source: str, *, allow_empty: bool, allow_secret: bool
) -> OraclePlan:
    """Match a folder's files to baselines by name. An error in one cancels the whole plan."""
    if not os.path.isdir(folder):
        raise UsageError(f"{folder} is not a folder", "name the folder of the oracle's outputs")
    baselines = {baseline.name: baseline for baseline in project.baselines_of(project.home)}
    paths: dict[str, str] = {}
    unused = []
    for path, name in _paired(folder, baselines):
        if name is None:
            unused.append(path)
        elif paths.setdefault(name, path) != path:
            raise UsageError(f"{paths[name]} and {path} are both for '{name}'", "remove one")
    if not paths:
        raise UsageError(
            f"nothing in {folder} is named after a baseline",
            "name the files NAME or NAME.EXTENSION, or after the inputs of a family",
        )
    swaps = []
    for name, path in paths.items():
        try:
            swaps.append(
                _swap(project, baselines[name], folder, path, source, allow_empty, allow_secret)
            )
        except GoldenHooksError as error:
            raise GoldenHooksError(f"{name}: {error.cause}", error.fix) from error
    return OraclePlan(
        swaps, unused, [found for name, found in baselines.items() if name not in paths]
    )


def _paired(folder: str, baselines: Mapping[str, Baseline]) -> Iterator[tuple[str, str | None]]:
    """Yield each path in the folder with the name of its baseline, or with None.

    A family's member is also found by the last steps of its input's path, without the extension.
    """
    members: dict[str, set[str]] = {}
    for name, baseline in baselines.items():
        if isinstance(meta := baseline.meta_or_damage(), Meta) and meta.family:
            for path in (meta.family.input, posixpath.splitext(meta.family.input)[0]):
                steps = path.split("/")
                for start in range(len(steps)):
                    members.setdefault("/".join(steps[start:]), set()).add(name)
    inner_folders = set(map(posixpath.dirname, members))

    def beneath(inner: str) -> Iterator[tuple[str, str | None]]:
        for entry in sorted(os.listdir(os.path.join(folder, inner))):
            if entry.startswith("."):
                continue
            own = layout.join(inner, entry)
            path, stem = os.path.join(folder, own), posixpath.splitext(own)[0]
            if name := next(filter(baselines.__contains__, (own, stem)), None):
                yield path, name
            elif os.path.isdir(path) and any(f"{f}/".startswith(f"{own}/") for f in inner_folders):
                yield from beneath(own)
            elif len(names := members.get(own) or members.get(stem, set())) > 1:
                cause = f"{path} fits several baselines: {some(sorted(names))}"
                raise UsageError(cause, "name it after one of them")
            else:
                yield path, min(names, default=None)

    return beneath("")


def _swap(
    project: Project,
    baseline: Baseline,
    folder: str,
    path: str,
    source: str,
    allow_empty: bool,
    allow_secret: bool,
) -> Swap:
    meta = with_stored_result(with_key(baseline.meta(), project.place(baseline)), baseline.read)
    meta = meta._replace(oracle=source, exit_code=meta.exit_code if meta.sha256 else 0)
    if meta.mode != "dir" and os.path.isdir(path):
        path = os.path.join(path, layout.OUTPUT)  # Another project's .golden/ folder.
    if not is_inside(path, folder):
        raise BaselineFault("source-outside", f"{path} leads outside {folder}", "copy the file in")
    parts = {layout.OUTPUT: read_oracle(project, baseline, meta, path)}
    if not parts[layout.OUTPUT] and not allow_empty:
        raise GoldenHooksError(f"{path} is empty", "pass --allow-empty if that is intended")
    require_comparable(meta, parts)
    for name, sha256 in meta.digests.items():
        if name not in parts:
            parts[name] = intact(name, baseline.read(meta.path_of(name)), sha256)
    meta = with_hashes(meta, parts)
    if not allow_secret:
        baseline.refuse_credentials(meta, parts)
    return Swap(baseline, meta, baseline.changes(meta, parts))
