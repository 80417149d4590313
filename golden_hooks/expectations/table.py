"""Choose the reader for a snapshot file.

The first bytes of a file decide, because several tools share a suffix, some store raw output under
it, and most let a project choose another. An opening that other text could have counts only under
the tool's usual suffix.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.expectations import insta, selfie
from golden_hooks.expectations.model import Expectation, UnreadableFile, reading

Sources = Callable[[str, bytes], tuple[str, ...]]
_Reader = Callable[[str, bytes], list[Expectation]]


class _Format(NamedTuple):
    endings: tuple[str, ...]
    """The path, given a leading `/`, ends in one of these."""
    opening: bytes
    """A regular expression for the first bytes of the file."""
    reader: str
    """`module.function` in this package. It is imported when a file needs it."""
    sources: Sources = lambda path, data: ()
    place: str | None = None
    """A regular expression that the path must hold too."""
    signature: bytes | None = None
    """A regular expression for first bytes that prove the format under any other suffix."""


def _beside(*names: str) -> Sources:
    """For tools whose test file is beside the snapshot folder, under one of these names.

    `{}` stands for the snapshot file's name without its last suffix.
    """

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
_DENO = _BOM + rb"export const snapshot = \{\};"
_NF_TEST = rb'\{\s*+"(?:[^"\\]|\\.)*+": \{\s*+"content": '
_HELM = rb"\S[^\n]*:\r?\n  [0-9]++: [|\"]"
_SYRUPY = rb"# serializer version: "
_R_VARIANT = rb"# .*+\n\r?\n    "
_R_TESTS = _beside("test-{}.R", "test-{}.r", "test_{}.R", "test_{}.r")
_FORMATS = (
    _Format(
        (".snap", ".snapshot"),
        _JEST,
        "jest.read",
        _beside("{}"),
        signature=_BOM + rb"// (?:Jest|Vitest|Bun) Snapshot v1",
    ),
    _Format((".snap",), _DENO, "jest.read_deno", _beside("{}"), signature=_DENO),
    _Format(
        (".nf.test.snap",), _NF_TEST, "nf_test.read", signature=_NF_TEST + rb'(?s:.*?)"nf-test": '
    ),
    _Format((".snap",), _HELM, "helm_unittest.read", place=r"/__snapshot__/[^/]+\Z"),
    _Format((".ss",), selfie.OPENING, "selfie.read"),
    _Format((".snap",), _INSTA, "insta.read", insta.sources),
    _Format((".snap",), rb"[\r\n]*+\[[^\n]+? - [0-9]", "go_snaps.read", _beside("{}.go")),
    _Format(
        (".ambr",), _SYRUPY + rb"|# name: ", "syrupy.read", _beside("{}.py"), signature=_SYRUPY
    ),
    _Format((".md",), rb"# ", "testthat.read", _R_TESTS, r"/_snaps/[^/]+\.md\Z"),
    # A folder in `_snaps/` holds either a variant, or whole files that a test wrote.
    _Format((".md",), _R_VARIANT, "testthat.read", _R_TESTS, r"/_snaps/[^/]+/[^/]+\.md\Z"),
    _Format((".api.md",), _BOM + rb"## (?:\w+ )?API Report File for ", "api_reports.read_nested"),
    _Format((".klib.api",), rb"// Klib ABI Dump|\Z", "api_reports.read_nested"),
    _Format((".api",), rb"(?:public|protected) [a-z ]*class |\Z", "api_reports.read_nested"),
    _Format(("/PublicAPI.Shipped.txt", "/PublicAPI.Unshipped.txt"), b"", "api_reports.read_flat"),
)
# Tools compare a file of such a name byte for byte, even if it holds another tool's snapshots.
_RAW_OUTPUT = (
    r"(?i)golden|expected|approved|verified|baseline|testdata/|fixture|__file_snapshots__"
    r"|\.(?:std)?(?:out|err)\b|\.(?:txt|raw)\Z"
)
_META = _Format((), b"", "baseline_meta.read")


@reading()
def stored_expectations(path: str, data: bytes) -> list[Expectation] | None:
    """The expectations of a snapshot file, in file order; None if no reader knows its format.

    Raises UnreadableFile if the format has a reader, but the file is not well-formed.
    """
    found = _format(path, data)
    if found is None:
        return None
    module, _, function = found.reader.partition(".")
    read: _Reader = getattr(import_module(f"{__package__}.{module}"), function)
    return read(path, data)


def test_sources(path: str, data: bytes) -> tuple[str, ...]:
    """The paths that a snapshot file's test file may have. Some lack their leading folders."""
    found = _format(path, data)
    try:
        with reading():
            return found.sources(path, data) if found else ()
    except UnreadableFile:
        return ()


def may_have_reader(path: str) -> bool:
    """Whether a file of this name is usually read by entry. Others need a format's signature."""
    return bool(_formats_for(path))


def overridden_files(path: str) -> tuple[str, ...]:
    """The files that a new file at `path` would override.

    If one of them exists, adding `path` changes what an existing test expects.
    """
    if layout.in_golden(path):
        # A new variant is a further output with which an existing baseline passes.
        file = layout.baseline_file(path)
        is_variant = file and file.inner.startswith(layout.VARIANTS)
        return (f"{file.folder}/{layout.META}",) if file and is_variant else ()
    return _pg_regress(path) or _compiletest(path)


@lru_cache(maxsize=4096)
def _formats_for(path: str) -> list[_Format]:
    path = f"/{path}"
    named = [candidate for candidate in _FORMATS if path.endswith(candidate.endings)]
    return [one for one in named if one.place is None or re.search(one.place, path)]


def _format(path: str, data: bytes) -> _Format | None:
    if layout.in_golden(path):
        file = layout.baseline_file(path)
        return _META if file and file.is_record else None
    for candidate in _formats_for(path):
        if re.match(candidate.opening, data):
            return candidate
    for candidate in _FORMATS:
        if candidate.signature and re.match(candidate.signature, data):
            return None if re.search(_RAW_OUTPUT, path) else candidate
    return None


def _pg_regress(path: str) -> tuple[str, ...]:
    """pg_regress accepts output that equals `NAME.out`, or any of `NAME_0.out` to `NAME_9.out`."""
    variant = re.fullmatch(r"(?s)((?:.*/)?expected/[^/]+)_[0-9]\.out", path)
    return (f"{variant[1]}.out",) if variant else ()


def _compiletest(path: str) -> tuple[str, ...]:
    """In compiletest, adding `NAME.stderr` or `NAME.MODE.stderr` changes what `NAME.rs` expects.

    Its suites are folders inside `tests/`. A file directly in `tests/` is an ordinary Cargo test
    file, which holds many tests and may well gain another.
    """
    *folders, name = path.split("/")
    if not name.endswith((".stderr", ".stdout")) or {"tests", "test"}.isdisjoint(folders[:-1]):
        return ()
    # Up to three parts may follow the name, as in `NAME.REVISION.MODE.64bit.stderr`.
    stems = dict.fromkeys(name.rsplit(".", parts)[0] for parts in range(1, 5))
    return tuple("/".join((*folders, f"{stem}.rs")) for stem in stems)
