"""Read and write a baseline's files on disk, and check them against their stored hashes."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import re
import stat
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from golden_hooks.baselines.faults import Damage, linked_folder, missing_meta
from golden_hooks.baselines.format import swap
from golden_hooks.baselines.format.meta import (
    SIZE_LIMIT,
    STDERR,
    Meta,
    Parts,
    dump_meta,
    dump_result,
    parse_meta,
    with_result,
)
from golden_hooks.baselines.format.written import written_path
from golden_hooks.baselines.leaks import refuse_credentials
from golden_hooks.baselines.output.masks import with_lf
from golden_hooks.common import environment, layout, system
from golden_hooks.common.errors import UsageError
from golden_hooks.common.files import is_inside, read_if_present, write_atomically
from golden_hooks.common.process import OUTPUT_LIMIT
from golden_hooks.diff.invisible import invisible_difference
from golden_hooks.git.conflict_markers import has_conflict

ATTRIBUTES = (
    b"# Baselines are compared byte for byte: git must not convert them.\n"
    b"* -text -ident -working-tree-encoding\n"
)
_UNIGNORING = (
    b"# The rules that ignore a program's output must not hide its baselines.\n"
    b"!/*/files/\n!/*/files/**\n!/*/variants/\n!/*/variants/**\n"
)
_GIT_FIX = "put `* -text` in .golden/.gitattributes so that git keeps its bytes"
_FIXER_FIX = r"keep whitespace fixers and editors out of it (pre-commit: exclude: (^|/)\.golden/)"


class Baseline(NamedTuple):
    home: str
    """The absolute path of the folder that holds `.golden/`."""
    name: str
    label: str
    """What the user types for it: its name, or the path of its folder."""

    @property
    def folder(self) -> str:
        return os.path.join(self.home, layout.GOLDEN, self.name)

    def read(self, file: str) -> bytes | None:
        """Return a file's bytes, or None if absent. Raises Damage unless it is a regular file."""
        self._require_unlinked()
        path = os.path.join(self.folder, file)
        limit = SIZE_LIMIT if file == layout.META else OUTPUT_LIMIT
        if "/" in file and not is_inside(os.path.dirname(path), self.folder):
            raise Damage(file, "is behind a link", "replace the link with the folder itself")
        try:
            status = os.lstat(path)
            if not stat.S_ISREG(status.st_mode):
                raise Damage(file, "is not a regular file", "replace it with the file itself")
            if status.st_size > limit:
                raise Damage(file, f"is larger than {limit >> 20} MiB", "restore it from git")
            with open(path, "rb") as stream:
                return stream.read()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise Damage(
                file, f"cannot be read: {error.strerror}", "check its permissions"
            ) from error

    def meta(self) -> Meta:
        if (data := self.read(layout.META)) is None:
            raise missing_meta()
        return parse_meta(data)

    def meta_or_damage(self) -> Meta | Damage:
        try:
            return self.meta()
        except Damage as damage:
            return damage

    def files(self) -> list[str]:
        """The paths in its folder."""
        return [
            system.relative_path(os.path.join(at, name), self.folder)
            for at, _, names in os.walk(self.folder)
            for name in names
        ]

    def outputs(self, meta: Meta) -> Parts:
        """The expected output. Raises Damage."""
        digests = meta.digests.items()
        return {name: intact(name, self.read(meta.path_of(name)), sha) for name, sha in digests}

    def results(self, meta: Meta) -> list[Meta]:
        return results_among(meta, self.files() if meta.variant else (), self.read)

    def changes(self, meta: Meta, parts: Parts) -> dict[str, bytes | None]:
        """Return the files that must change to store this baseline. None means removal."""
        self._require_unlinked()
        wanted = stored_files(meta, parts, self.files())
        if len(wanted[layout.META] or b"") > SIZE_LIMIT:
            raise UsageError(f"{layout.META} would be larger than 1 MiB", "use fewer options")
        return {file: data for file, data in wanted.items() if not self._holds(file, data)}

    def refuse_credentials(self, meta: Meta, parts: Parts) -> None:
        """Raise if storing this would commit a credential that the baseline does not hold yet."""
        files = {name: data for name, data in self.changes(meta, parts).items() if data}
        if files:
            refuse_credentials(files, {name: self._readable(name) for name in self.files()})

    def write(self, changes: Mapping[str, bytes | None], *, is_new: bool = False) -> list[str]:
        """Store `changes` atomically, and return the paths of the files that changed.

        With `is_new`, raises UsageError if the baseline has appeared in the meantime.
        """
        written = [os.path.join(self.folder, file) for file in sorted(changes)]
        golden = os.path.dirname(self.folder)
        attributes = os.path.join(golden, ".gitattributes")
        if rules := _needed_attributes(attributes, changes):
            write_atomically(attributes, rules)
            written.insert(0, attributes)
        ignore = os.path.join(golden, ".gitignore")
        if rules := _needed_unignoring(ignore, changes):
            write_atomically(ignore, rules)
            written.insert(0, ignore)
        if changes or is_new:
            try:
                swap.replace_files(self.folder, changes, is_new=is_new)
            except swap.FolderExists:
                raise already_exists("baseline", self.name) from None
            _sweep_once(golden)
        return written

    def remove(self) -> None:
        swap.remove(self.folder)

    def _holds(self, file: str, data: bytes | None) -> bool:
        try:
            return self.read(file) == data
        except Damage:
            return False

    def _readable(self, file: str) -> bytes | None:
        try:
            return self.read(file)
        except Damage:
            return None

    def _require_unlinked(self) -> None:
        if os.path.islink(self.folder):
            raise linked_folder()


_sweep_once = functools.cache(swap.sweep)


def already_exists(kind: str, name: str) -> UsageError:
    return UsageError(
        f"the {kind} '{name}' already exists",
        "replace it with --reason TEXT or --force, or keep its settings and run: "
        f"{environment.program()} check {name} --update",
    )


def stored_files(meta: Meta, parts: Parts, present: Iterable[str]) -> dict[str, bytes | None]:
    """The files that store a baseline, with None for those `present` that it no longer has."""
    was = meta.record

    def is_replaced(file: str) -> bool:
        if file.startswith(layout.VARIANTS) and meta.variant:
            return bool(meta.key) and file.startswith(f"{layout.VARIANTS}{meta.key}/")
        return (
            file == layout.OUTPUT
            or (file == STDERR and bool(was.get("stderrSha256")))
            or (file.startswith(layout.WRITTEN) and bool(was.get("writes") or meta.writes))
            or (file.startswith(layout.VARIANTS) and bool(was.get("variant")))
        )

    own = {**parts, layout.RESULT: dump_result(meta)} if meta.key else parts
    return {
        **dict.fromkeys(filter(is_replaced, present)),
        **{meta.path_of(name): data for name, data in own.items()},
        layout.META: dump_meta(meta),
    }


def results_among(
    meta: Meta, files: Iterable[str], read: Callable[[str], bytes | None]
) -> list[Meta]:
    """The baseline as each of its readable variants, or only itself if it has none."""
    found = []
    for file in sorted(files) if meta.variant else ():
        if file != layout.META and layout.BaselineFile("", "", file).is_record:
            with contextlib.suppress(Damage):
                found.append(with_result(meta, file.split("/")[1], read(file)))
    return found or [meta]


def with_hashes(meta: Meta, parts: Parts) -> Meta:
    """Return `meta` with the hashes of these outputs."""
    stderr = digest(parts[STDERR]) if STDERR in parts else meta.without_result().stderr_sha256
    written = {path: digest(parts[name]) for name in sorted(parts) if (path := written_path(name))}
    sha256 = digest(parts[layout.OUTPUT]) if parts else ""
    return meta._replace(sha256=sha256, stderr_sha256=stderr, written=written)


def entries_in(home: str) -> list[str]:
    """List every name that is taken in a `.golden/` folder, whether by a baseline or not."""
    golden = os.path.join(home, layout.GOLDEN)
    return sorted(os.listdir(golden)) if os.path.isdir(golden) else []


def names_in(home: str) -> list[str]:
    """The names of the baselines in one `.golden/` folder, including damaged ones."""
    golden = os.path.join(home, layout.GOLDEN)
    if not os.path.isdir(golden):
        return []
    swap.recover(golden)
    with os.scandir(golden) as entries:
        return sorted(e.name for e in entries if _is_baseline(e))


def _needed_attributes(path: str, changes: Mapping[str, bytes | None]) -> bytes | None:
    """Return new content for `.gitattributes` if git might otherwise alter these files."""
    # Only for the first baseline: existing ones checked out with CRLF would show as modified.
    if not os.path.lexists(path) and not _has_baselines(os.path.dirname(path)):
        return ATTRIBUTES
    if os.path.islink(path) or not any(data and b"$Id" in data for data in changes.values()):
        return None
    old = read_if_present(path) or b""
    if b"-ident" in old.split():
        return None
    return (old and old.rstrip(b"\n") + b"\n") + b"* -ident\n"


def _needed_unignoring(path: str, changes: Mapping[str, bytes | None]) -> bytes | None:
    """Return new content for `.gitignore` if it does not yet protect written files and variants."""
    meta = changes.get(layout.META) or b""
    if os.path.islink(path) or not re.search(rb'(?m)^  "(?:writes|variant)": ', meta):
        return None
    old = read_if_present(path) or b""
    if _UNIGNORING.split()[-1] in old.split():
        return None
    return (old and old.rstrip(b"\n") + b"\n") + _UNIGNORING


def _has_baselines(golden: str) -> bool:
    if not os.path.isdir(golden):
        return False
    with os.scandir(golden) as entries:
        return any(map(_is_baseline, entries))


def _is_baseline(entry: os.DirEntry[str]) -> bool:
    if entry.name.startswith("."):
        return False
    if entry.is_symlink():
        return layout.join(layout.GOLDEN, entry.name) != layout.CONFIG
    try:
        return swap.has_files(entry.path)
    except PermissionError:
        return True


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def intact(file: str, data: bytes | None, sha256: str) -> bytes:
    """Return the bytes that have this hash, undoing git's CRLF or `$Id$` conversion if needed.

    Raises Damage, with the likely cause, if the file was changed in any other way.
    """
    if data is None:
        raise Damage(file, "is missing", missing=True)
    if digest(data) == sha256:
        return data
    if digest(lf := with_lf(data)) == sha256:
        return lf
    for checked_out in (data, lf):
        if digest(collapsed := _without_ids(checked_out)) == sha256:
            return collapsed
    if has_conflict(data):
        raise Damage(file, "holds a merge conflict", conflict=True)
    # Try to undo git's line-end conversion or an end-of-file fixer.
    for guess in (lf.replace(b"\n", b"\r\n"), data.removesuffix(b"\n"), data + b"\n"):
        if digest(guess) == sha256:
            raise altered(file, data, guess)
    raise Damage(file, "does not match the sha256 in meta.json")


def altered(file: str, data: bytes, original: bytes) -> Damage:
    """Describe how a file was changed, given its original bytes."""
    how = invisible_difference(original, data)
    if with_lf(data) == with_lf(original):
        damage = Damage(
            file, f"was altered, probably by git's line-end conversion: {how}", _GIT_FIX
        )
    elif _without_ids(data) == _without_ids(original):
        fix = "put `* -ident` in .golden/.gitattributes so that git keeps its bytes"
        damage = Damage(file, "was altered, probably by git's `ident` attribute", fix)
    elif how:
        cause = f"was altered, probably by a whitespace fixer or an editor: {how}"
        damage = Damage(file, cause, _FIXER_FIX)
    else:
        damage = Damage(file, "was edited and does not match the sha256 in meta.json")
    damage.original = original
    return damage


def _without_ids(data: bytes) -> bytes:
    """Collapse `$Id: ...$` to `$Id$`, as git does for files with the `ident` attribute."""
    return re.sub(rb"\$Id:[^$\n]*\$", b"$Id$", data)
