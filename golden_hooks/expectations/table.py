"""Which reader a file has. No other module knows a suffix.

Several tools share a suffix, and some store raw output under it, so a file must also begin as its
format does.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.expectations import (
    api_reports,
    baseline_meta,
    go_snaps,
    insta,
    jest,
    syrupy,
    testthat,
)
from golden_hooks.expectations.model import Expectation, UnreadableFile, reading

Sources = Callable[[str, bytes], tuple[str, ...]]


class _Format(NamedTuple):
    path: str
    """A pattern for the end of `/` and the path."""
    opening: bytes
    """A pattern for the start of the file."""
    read: Callable[[str, bytes], list[Expectation]]
    sources: Sources = lambda path, data: ()


def _beside(*names: str) -> Sources:
    """Tests that stand beside the snapshots' folder. `{}` is the snapshot file's stem."""

    def sources(path: str, data: bytes) -> tuple[str, ...]:
        folder, name = posixpath.split(path)
        folder = re.sub(r"/__snapshots__(?=/|$)|/_snaps(/[^/]+)?$", "", f"/{folder}")[1:]
        return tuple(
            layout.join(folder, template.format(name.rpartition(".")[0])) for template in names
        )

    return sources


_BOM = rb"(?:\xef\xbb\xbf)?"
_JEST = _BOM + rb"(?:// \w+ Snapshot v1|(?://[^\n]*+\n)?\s*+exports\[`)"
_INSTA = rb"---\r?\n(?:source|expression|created|assertion_line): "
_R_TESTS = _beside("test-{}.R", "test-{}.r", "test_{}.R", "test_{}.r")
_FORMATS = (
    _Format(r"\.snap(shot)?", _JEST, jest.read, _beside("{}")),
    _Format(r"\.snap", _INSTA, insta.read, insta.sources),
    _Format(r"\.snap", rb"[\r\n]*+\[[^\n]+? - [0-9]", go_snaps.read, _beside("{}.go")),
    _Format(r"\.ambr", rb"# serializer version: |# name: ", syrupy.read, _beside("{}.py")),
    _Format(r"/_snaps/[^/]+\.md", rb"# ", testthat.read, _R_TESTS),
    # A folder in `_snaps/` holds either a variant, or whole files that a test wrote.
    _Format(r"/_snaps/[^/]+/[^/]+\.md", rb"# .*+\n\r?\n    Code\r?\n", testthat.read, _R_TESTS),
    _Format(r"\.api\.md", _BOM + rb"## (?:\w+ )?API Report File for ", api_reports.read_nested),
    _Format(r"\.klib\.api", rb"// Klib ABI Dump|\Z", api_reports.read_nested),
    _Format(r"\.api", rb"(?:public|protected) [a-z ]*class |\Z", api_reports.read_nested),
    _Format(r"/PublicAPI\.(Shipped|Unshipped)\.txt", b"", api_reports.read_flat),
)
_META = _Format("", b"", baseline_meta.read)
_ANY_PATH = "|".join(candidate.path for candidate in _FORMATS)


@reading()
def stored_expectations(path: str, data: bytes) -> list[Expectation] | None:
    """The expectations of a snapshot file, in file order; None if the whole file is one.

    Raises UnreadableFile if its format has a reader that cannot account for all of it.
    """
    found = _format(path, data)
    return found.read(path, data) if found else None


def test_sources(path: str, data: bytes) -> tuple[str, ...]:
    """Where the tests of a snapshot file stand, as whole paths or as their last parts."""
    found = _format(path, data)
    try:
        with reading():
            return found.sources(path, data) if found else ()
    except UnreadableFile:
        return ()  # With no known source, no renumbering excuses a change.


def overridden_files(path: str) -> tuple[str, ...]:
    """The files, any of which makes adding `path` a change to what an existing test expects."""
    if layout.in_golden(path):
        return ()
    return _pg_regress(path) or _compiletest(path)


@lru_cache(maxsize=4096)
def _fits(ending: str, path: str) -> bool:
    return re.search(rf"(?:{ending})\Z", f"/{path}") is not None


def _format(path: str, data: bytes) -> _Format | None:
    if layout.in_golden(path):
        file = layout.baseline_file(path)
        return _META if file and file.inner == layout.META else None
    for candidate in _FORMATS if _fits(_ANY_PATH, path) else ():
        if _fits(candidate.path, path) and re.match(candidate.opening, data):
            return candidate
    return None


def _pg_regress(path: str) -> tuple[str, ...]:
    """A test passes if its output equals `NAME.out` or any of `NAME_0.out` to `NAME_9.out`."""
    variant = re.fullmatch(r"(?s)((?:.*/)?expected/[^/]+)_[0-9]\.out", path)
    return (f"{variant[1]}.out",) if variant else ()


def _compiletest(path: str) -> tuple[str, ...]:
    """`NAME.rs` expects no output until it has a `NAME.stderr`, and prefers `NAME.MODE.stderr`.

    Its suites are folders inside `tests/`. A file directly in `tests/` is one of Cargo's, which
    holds many tests and may well gain another.
    """
    *folders, name = path.split("/")
    if not name.endswith((".stderr", ".stdout")) or {"tests", "test"}.isdisjoint(folders[:-1]):
        return ()
    # Up to three parts may follow the name, as in `NAME.REVISION.MODE.64bit.stderr`.
    stems = dict.fromkeys(name.rsplit(".", parts)[0] for parts in range(1, 5))
    return tuple("/".join((*folders, f"{stem}.rs")) for stem in stems)
