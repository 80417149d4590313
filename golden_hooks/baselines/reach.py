"""Find the baselines that a change can affect ("reaches"), and check their input globs.

Every hook run in a repository with baselines imports this module, so it must stay light.
"""

from __future__ import annotations

import os
import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from golden_hooks.baselines.faults import BaselineFault, Damage, linked_folder, missing_meta
from golden_hooks.baselines.format.meta import RESTORE, Membership, Meta, from_top, parse_meta
from golden_hooks.common import layout
from golden_hooks.common.errors import UsageError
from golden_hooks.common.globs import Globs, globs_for, literal_prefix, rooted
from golden_hooks.git import lfs
from golden_hooks.git.change import Change
from golden_hooks.git.snapshot import Entry, Snapshot
from golden_hooks.git.worktree import untracked_paths
from golden_hooks.options import Options

# A glob with no leading folder needs a scan of all paths, so only this many are checked for
# unaffected baselines. That is safe: removing a glob's last match affects its baseline.
_IDLE_SCANS = 4


class TrackedBaseline(NamedTuple):
    """A baseline as git records it."""

    folder: str
    home: str
    name: str
    files: dict[str, Entry]
    """By path inside the folder. The key "" means that the folder itself is a link or submodule."""
    peers: Sequence[Meta] = ()
    """For a family's member that does not exist yet, the results of those that do."""

    def path(self, file: str) -> str:
        return layout.join(self.folder, file)

    def read(self, snapshot: Snapshot, file: str) -> bytes | None:
        if (entry := self.files.get(file)) is None:
            return None
        data = snapshot.content(entry)
        return snapshot.checked_out(self.path(file), entry) if lfs.is_pointer(data) else data


Reached = tuple[TrackedBaseline, Meta | Damage]


def runs_commands(reached: Sequence[Reached], options: Options) -> bool:
    metas = (meta for _, meta in reached if isinstance(meta, Meta))
    return not options.untrusted and any(meta.runs_commands for meta in metas)


def tracked_baselines(snapshot: Snapshot) -> list[TrackedBaseline]:
    found: dict[str, TrackedBaseline] = {}
    for path, entry in snapshot.containing(f"{layout.GOLDEN}/"):
        file = layout.golden_entry(path)
        if file and (file.inner or not entry.is_file) and path != layout.CONFIG:
            folder = path[: -len(file.inner) - 1] if file.inner else path
            if folder not in found:
                found[folder] = TrackedBaseline(folder, file.home, file.name, {})
            found[folder].files[file.inner] = entry
    return [found[folder] for folder in sorted(found)]


def read_metas(snapshot: Snapshot, baselines: Sequence[TrackedBaseline]) -> Iterator[Meta | Damage]:
    entries = [baseline.files.get(layout.META) for baseline in baselines]
    blobs = snapshot.repo.objects.read_many([e.oid for e in entries if e and e.is_file])
    for baseline, entry in zip(baselines, entries, strict=True):
        if "" in baseline.files:
            yield linked_folder()
        elif entry is None:
            yield missing_meta()
        elif not entry.is_file:
            yield Damage(layout.META, "is not a regular file", RESTORE)
        else:
            yield _parsed(snapshot, baseline, next(blobs))


def _parsed(snapshot: Snapshot, baseline: TrackedBaseline, data: bytes) -> Meta | Damage:
    if lfs.is_pointer(data):
        data = snapshot.checked_out(baseline.path(layout.META), baseline.files[layout.META])
    try:
        return parse_meta(data)
    except Damage as damage:
        return damage


def input_globs(home: str, meta: Meta) -> list[str]:
    return [rooted(pattern, home) for pattern in meta.inputs]


def source_path(snapshot: Snapshot, home: str, meta: Meta) -> str:
    """Return the source's path from the repository's top: "" for the top, with `..` if outside."""
    if os.path.isabs(meta.source):
        return snapshot.repo.relative(meta.source)
    path = from_top(home, meta.source)
    return "" if path == "." else path


class Reach:
    """Decides which baselines and families a change can affect. When in doubt, it says yes."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._by_inputs: dict[tuple[str, ...], bool] = {}
        self._beyond_family: dict[tuple[str, tuple[str, ...], str], bool] = {}

    def includes(self, baseline: TrackedBaseline, meta: Meta) -> bool:
        if self._touches(f"{baseline.folder}/"):
            return True
        if meta.inputs and self._touches_inputs(tuple(input_globs(baseline.home, meta))):
            return True
        if (meta.stdin or meta.arguments) and self._touches_fed_files(baseline.home, meta):
            return True
        if meta.family:
            return self._includes_member(baseline, meta, meta.family)
        if meta.runs_commands and not meta.inputs:
            return True
        if meta.mode == "cmd":
            return False
        after = self._change.after
        source = source_path(after, baseline.home, meta)
        inside = f"{source}/" if source else ""
        if source in self._change.paths or self._touches(inside):
            return True
        if meta.mode == "dir":
            plain = not meta.generated and next(after.starting_with(inside), None) is not None
        else:
            plain = (entry := after.entry(source)) is not None and entry.is_file
        # A source that is ignored, outside or behind a link can change with no trace in the diff.
        return not plain and not (meta.inputs and self._is_unlinked(source))

    def includes_family(self, home: str, name: str, members: Collection[Membership]) -> bool:
        """Whether the change touches a member's files, or may alter which inputs have a member."""
        if self._touches(layout.join(home, layout.GOLDEN, name + layout.MEMBER)):
            return True
        globs = [globs_for(home, each) for each in {member.each for member in members}]
        near = [path for path in self._paths if any(glob.might_match(path) for glob in globs)]
        pinned = {from_top(home, member.input) for member in members} if near else set()
        return not all(path in pinned and all(self._change.paths[path]) for path in near)

    def _touches_fed_files(self, home: str, meta: Meta) -> bool:
        """Whether its stdin or arguments change, or could with no trace in the diff."""
        paths = [from_top(home, path) for path in (meta.stdin_path, meta.arguments_path) if path]
        is_unrecorded = bool(meta.stdin) and self._change.after.entry(paths[0]) is None
        return is_unrecorded or any(
            path in self._change.paths or path in self._links for path in paths
        )

    def _includes_member(self, member: TrackedBaseline, meta: Meta, family: Membership) -> bool:
        path = from_top(member.home, family.input)
        if path in self._change.paths or path in self._links:
            return True
        if meta.inputs:
            return False
        members = layout.join(member.home, layout.GOLDEN, layout.family_name(member.name))
        key = (members + layout.MEMBER, family.each, " ".join((family.command, *meta.invariants)))
        if key not in self._beyond_family:
            self._beyond_family[key] = self._may_touch_program(member.home, *key)
        return self._beyond_family[key]

    def _may_touch_program(self, home: str, members: str, each: tuple[str, ...], text: str) -> bool:
        """Whether the change may alter the program that a family without input globs runs.

        Any changed file may, except markers, the members' own files, and the family's inputs that
        are not named in `text` (its command and invariants).
        """
        others = [
            path for path in self._paths if not path.startswith((members, f"{layout.UPDATES}/"))
        ]
        words = set(re.findall(r"[\w-]+", text.replace("{input}", "")))
        # Compare the first word of each file name, because `python -m tool` runs tool.py.
        stems = (re.search(r"[\w-]+|$", posixpath.basename(path)) for path in others)
        if not self._paths or any(stem and stem[0] in words for stem in stems):
            return True
        try:
            return not all(map(globs_for(home, each).matches, others))
        except UsageError:
            return True

    @cached_property
    def _links(self) -> set[str]:
        return set(self._change.after.links_and_submodules())

    def _is_unlinked(self, path: str) -> bool:
        """Whether git records neither the path nor a link or submodule on the way to it."""
        return not any(map(self._change.after.entry, layout.prefixes(path)))

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(self._change.paths)

    def _starting_with(self, prefix: str) -> Iterator[str]:
        for position in range(bisect_left(self._paths, prefix), len(self._paths)):
            if not self._paths[position].startswith(prefix):
                return
            yield self._paths[position]

    def _touches(self, prefix: str) -> bool:
        return next(self._starting_with(prefix), None) is not None

    def _touches_inputs(self, patterns: tuple[str, ...]) -> bool:
        if patterns not in self._by_inputs:
            prefixes = {literal_prefix(p) for p in patterns if not p.startswith("!")}
            near = [path for prefix in prefixes for path in self._starting_with(prefix)]
            try:
                touched = bool(near) and any(map(Globs(patterns).matches, near))
            except UsageError:
                touched = True  # Checking the baseline reports the malformed glob.
            self._by_inputs[patterns] = touched
        return self._by_inputs[patterns]


class Inputs:
    """Finds input globs that match nothing or match untracked files. Both can hide a change."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._matched: dict[tuple[str, bool], bool] = {}
        self._scans = 0

    def faults(self, home: str, meta: Meta, *, exact: bool) -> Iterator[BaselineFault]:
        """Yield the globs that match nothing. Without `exact`, skip those that are slow to test."""
        try:
            if exact and meta.inputs:
                Globs(input_globs(home, meta)).validate()
        except UsageError as error:
            yield BaselineFault("input-unmatched", error.cause, error.fix)
            return
        yield from unmatched_inputs(home, meta, lambda pattern: self._matches(pattern, exact))

    def untracked(self, home: str, meta: Meta) -> list[str]:
        """List the untracked files that match the baseline's inputs."""
        if not meta.inputs or self._change.kind == "work tree":
            return []
        try:
            return list(filter(Globs(input_globs(home, meta)).matches, self._untracked))
        except UsageError:
            return []

    @cached_property
    def _untracked(self) -> list[str]:
        repo = self._change.repo
        is_checked_out = not repo.is_bare and self._change.after.commit in (None, repo.head)
        return untracked_paths(repo) if is_checked_out else []

    def _matches(self, pattern: str, exact: bool) -> bool:
        if (pattern, exact) not in self._matched:
            after = self._change.after
            if exact:
                found = any(after.matching(pattern))
            elif literal_prefix(pattern):
                found = any(after.candidates(pattern))
            elif after.entry(pattern):
                found = True
            else:
                self._scans += 1
                found = self._scans > _IDLE_SCANS or any(after.candidates(pattern))
            self._matched[pattern, exact] = found
        return self._matched[pattern, exact]


def unmatched_inputs(
    home: str, meta: Meta, matches: Callable[[str], bool]
) -> Iterator[BaselineFault]:
    """Yield a fault for each input glob that selects no file. `matches` tests one rooted glob."""
    patterns = input_globs(home, meta)
    if patterns and all(pattern.startswith("!") for pattern in patterns):
        yield _unmatched(" ".join(meta.inputs))
    for written, pattern in zip(meta.inputs, patterns, strict=True):
        if not pattern.startswith("!") and not matches(pattern):
            yield _unmatched(written)


def _unmatched(pattern: str) -> BaselineFault:
    return BaselineFault(
        "input-unmatched",
        f"the input '{pattern}' matches no file that git tracks",
        "correct the glob, which is relative to the folder that holds .golden/",
    )
