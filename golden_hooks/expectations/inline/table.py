"""Choose the reader for a file that may hold inline snapshots.

Every hook run imports this module, so a parser is imported only when a file has a trigger word.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from golden_hooks.expectations.inline.triggers import TRIGGERS
from golden_hooks.expectations.model import Expectation, UnreadableFile, reading

MAX_BYTES = 4 * 1024 * 1024

_JAVASCRIPT = ("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts")
_SOURCES = {"rs": "rust", "py": "python", "go": "go"} | dict.fromkeys(_JAVASCRIPT, "javascript")
_TRANSCRIPTS = {"t": "cram", "trycmd": "trycmd", "txtar": "testscript"}
# Any README has `$ ` lines, so these suffixes count only in the folders that their tools use.
_TRYCMD_FOLDER = r"(?:^|/)tests/(?:[^/]+/)*(?:[^/]*[-_])?(?:trycmd|cmds?|cli|ui)(?:[-_][^/]*)?/"
_BY_FOLDER = {
    "md": ("trycmd", _TRYCMD_FOLDER + r"(?!(?:.*/)?README\.md$)"),
    "toml": ("trycmd_toml", _TRYCMD_FOLDER),
    "txt": ("testscript", r"(?:^|/)testdata/"),
}


def has_language(path: str) -> bool:
    """Whether a file of this name can hold inline snapshots."""
    return _reader(path) is not None


def source_language(path: str) -> str | None:
    """The programming language of a file, if it is one that we parse."""
    return _SOURCES.get(_suffix(path))


def has_trigger(path: str, data: bytes) -> bool:
    """Whether the file may hold inline snapshots, by a quick search that needs no parser."""
    if _is_utf16(data):
        data = data.replace(b"\0", b"")
    return any(re.search(word, data) for word in TRIGGERS.get(_reader(path) or "", ()))


@reading()
def inline_expectations(path: str, data: bytes) -> list[Expectation]:
    """The inline snapshots of a file, in file order. Raises UnreadableFile if any is in doubt."""
    if not has_trigger(path, data):
        return []
    check_readable(data)
    if language := source_language(path):
        from golden_hooks.expectations.inline.source import read_source

        return list(read_source(language, path, data).expectations)
    from golden_hooks.expectations.inline import transcripts

    return transcripts.READERS[_reader(path) or ""](data)


def check_readable(data: bytes) -> None:
    if len(data) > MAX_BYTES:
        raise UnreadableFile(f"it is larger than {MAX_BYTES >> 20} MiB; split or exclude it")
    if _is_utf16(data):
        raise UnreadableFile("it is UTF-16, which snapshot tools do not read; save it as UTF-8")


def _reader(path: str) -> str | None:
    suffix = _suffix(path)
    if suffix in _BY_FOLDER:
        reader, folder = _BY_FOLDER[suffix]
        return reader if "test" in path and re.search(folder, path) else None
    return _SOURCES.get(suffix) or _TRANSCRIPTS.get(suffix)


def _suffix(path: str) -> str:
    _, dot, suffix = path.rpartition(".")
    return suffix if dot else ""


def _is_utf16(data: bytes) -> bool:
    return data.startswith((b"\xff\xfe", b"\xfe\xff"))


class Census(NamedTuple):
    """How many inline snapshots a set of files holds."""

    counts: dict[str, int]
    """The number of snapshots in each file that has any."""
    unreadable: dict[str, str]
    """For each unreadable file, the reason."""

    @property
    def total(self) -> int:
        return sum(self.counts.values())


def count_snapshots(files: Iterable[tuple[str, bytes]]) -> Census:
    census = Census({}, {})
    for path, data in files:
        try:
            if found := inline_expectations(path, data):
                census.counts[path] = len(found)
        except UnreadableFile as error:
            census.unreadable[path] = str(error)
    return census
