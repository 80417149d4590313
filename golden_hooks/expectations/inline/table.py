"""The table of formats in which input and expected output share a file.

Every hook run imports this module, so a reader is imported only when a file has a trigger word.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, cast

from golden_hooks.expectations.inline.triggers import TRIGGERS
from golden_hooks.expectations.model import Expectation, UnreadableFile, reading

if TYPE_CHECKING:
    from golden_hooks.expectations.inline.cases import Case

MAX_BYTES = 4 * 1024 * 1024

_JAVASCRIPT = ("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts")
_SOURCES = {"rs": "rust", "py": "python", "go": "go"} | dict.fromkeys(_JAVASCRIPT, "javascript")


class Format(NamedTuple):
    reader: str
    """`module.function` in this package, which returns `Case`s."""
    triggers: tuple[bytes, ...]
    """Regular expressions, of which one occurs in any file that holds an expected output."""
    places: tuple[tuple[str, str], ...] = ()
    """Where `inline` looks for it: suffixes, and a regular expression that the path must hold."""


_ANYWHERE = ""
_AMONG_TESTS = r"[Tt]est|[Ss]pec"
_TESTDATA = r"(?:^|/)testdata/"
_DOCUMENT = r"(?:README|LICENSE|NOTICE|COPYING|NOTES|CHANGELOG)(?:\.txt)?\Z"
_SCRIPT_PLACES = rf"{_TESTDATA}(?!(?:.*/)?{_DOCUMENT})"
# Any README has `$ ` lines, so its suffix counts only in the folders that trycmd uses.
_TRYCMD = r"(?:^|/)tests/(?:[^/]+/)*(?:[^/]*[-_])?(?:trycmd|cmds?|cli|ui)(?:[-_][^/]*)?/"
_NO_SUFFIX = "-"
_SEPARATOR = rb"\n----(?:\r?\n|\Z)"
_SQL = (_SEPARATOR, rb"statement\s++(?:ok|count|error)", rb"query\s++(?:error|[A-Z?]++\s)")
_SCRIPTS = f"{_NO_SUFFIX} txt test td dd ddt"

FORMATS = {
    "cram": Format("transcripts.cram", (rb"  \$ ",), (("t", _ANYWHERE),)),
    "trycmd": Format(
        "transcripts.trycmd",
        (rb"\n\$ ",),
        (("trycmd", _ANYWHERE), ("md", _TRYCMD + r"(?!(?:.*/)?README\.md$)")),
    ),
    "trycmd-toml": Format(
        "transcripts.trycmd_toml",
        (rb"stdout", rb"stderr", rb"status", rb"args", rb"bin"),
        (("toml", _TRYCMD),),
    ),
    "testscript": Format(
        "transcripts.testscript",
        (rb"cmp(?:env)?[ \t]",),
        (("txtar", _ANYWHERE), ("txt", _TESTDATA)),
    ),
    "sqllogictest": Format(
        "records.sqllogictest", _SQL, (("slt", _ANYWHERE), ("part", r"\.slt\.part\Z"))
    ),
    "likely-sqllogictest": Format(
        "records.likely_sqllogictest",
        _SQL,
        (("test test_slow", _ANYWHERE), (_SCRIPTS, _SCRIPT_PLACES)),
    ),
    "datadriven": Format("records.datadriven", (_SEPARATOR,)),
    "likely-datadriven": Format(
        "records.likely_datadriven", (_SEPARATOR,), ((_SCRIPTS, _SCRIPT_PLACES),)
    ),
    "ppx-expect": Format("ocaml.ppx_expect", (rb"%expect",), (("ml", _ANYWHERE),)),
    "swift": Format(
        "swift.snapshots",
        (rb"InlineSnapshot", rb"assertMacro", rb"MacroTesting"),
        (("swift", _AMONG_TESTS),),
    ),
    "selfie-java": Format("selfie.java", (rb"elfie",), (("java", _AMONG_TESTS),)),
    "selfie-kotlin": Format("selfie.kotlin", (rb"elfie",), (("kt groovy scala", _AMONG_TESTS),)),
    "selfie-python": Format("selfie.python", (rb"elfie",), (("py", _AMONG_TESTS),)),
    "selfie-disk": Format("selfie.entries", ("╔═ ".encode(),), (("ss", _ANYWHERE),)),
    "mneme": Format("elixir.mneme", (rb"auto_assert",), (("exs", _ANYWHERE),)),
    # These are mostly edited by hand, so they count only where a section names them.
    "filecheck": Format("examples.filecheck", (rb"CHECK", rb"check-prefix")),
    "doctest": Format("examples.doctest", (rb">>>",)),
    "go-example": Format("examples.go_example", (rb"func Example",)),
}


class Section(NamedTuple):
    """A way to read a file that the config adds: a row of `FORMATS`, or a pattern."""

    format: str = ""
    pattern: str = ""


class Readers(NamedTuple):
    """How a config has one file read."""

    built_in: bool = True
    """Whether the formats count that the file's name suggests."""
    sections: tuple[Section, ...] = ()


BUILT_IN = Readers()


def has_language(path: str) -> bool:
    """Whether a file of this name can hold inline snapshots."""
    return _suffix(path) in _SOURCES or bool(formats_for(path))


def source_language(path: str) -> str | None:
    """The programming language of a file, if it is one that we parse."""
    return _SOURCES.get(_suffix(path))


def formats_for(path: str) -> tuple[str, ...]:
    """The rows of `FORMATS` that a file of this name may be in. Its content decides."""
    return tuple([name for name, place in _places(_suffix(path)) if _is_in(place, path)])


def has_trigger(path: str, data: bytes, readers: Readers = BUILT_IN) -> bool:
    """Whether the file may hold inline snapshots, by a quick search that needs no parser."""
    if _is_utf16(data):
        data = data.replace(b"\0", b"")
    return bool(_language_in(path, data, readers) or _sections_in(path, data, readers))


@reading()
def inline_expectations(path: str, data: bytes, readers: Readers = BUILT_IN) -> list[Expectation]:
    """The inline snapshots of a file. Raises UnreadableFile if any is in doubt."""
    if not has_trigger(path, data, readers):
        return []
    check_readable(data)
    found: list[Expectation] = []
    if language := _language_in(path, data, readers):
        from golden_hooks.expectations.inline.source import read_source

        found += read_source(language, path, data).expectations
    if sections := _sections_in(path, data, readers):
        from golden_hooks.expectations.inline.cases import PlainText

        plain = PlainText(data)
        cases = [case for section in sections for case in _reader(section)(plain.text)]
        return plain.expectations(cases, found)
    return found


def _language_in(path: str, data: bytes, readers: Readers) -> str | None:
    language = source_language(path) if readers.built_in else None
    return language if language and _holds(TRIGGERS[language], data) else None


def _sections_in(path: str, data: bytes, readers: Readers) -> list[Section]:
    built_in = map(Section, formats_for(path) if readers.built_in else ())
    return [
        section
        for section in dict.fromkeys([*built_in, *readers.sections])
        if section.pattern or _holds(FORMATS[section.format].triggers, data)
    ]


def _holds(triggers: Sequence[bytes], data: bytes) -> bool:
    return any(re.search(word, data) for word in triggers)


def _reader(section: Section) -> "Callable[[bytes], Iterable[Case]]":
    if section.pattern:
        from golden_hooks.expectations.inline.patterns import Pattern

        return Pattern(section.pattern).cases
    module, _, function = FORMATS[section.format].reader.partition(".")
    reader = getattr(import_module(f"{__package__}.{module}"), function)
    return cast("Callable[[bytes], Iterable[Case]]", reader)


def check_readable(data: bytes) -> None:
    if len(data) > MAX_BYTES:
        raise UnreadableFile(f"it is larger than {MAX_BYTES >> 20} MiB; split or exclude it")
    if _is_utf16(data):
        raise UnreadableFile("it is UTF-16, which snapshot tools do not read; save it as UTF-8")


@lru_cache(maxsize=256)
def _places(suffix: str) -> list[tuple[str, str]]:
    return [
        (name, place)
        for name, row in FORMATS.items()
        for suffixes, place in row.places
        if suffix in suffixes.split()
    ]


def _is_in(place: str, path: str) -> bool:
    # Every place has one of these words, and most paths are spared compiling its pattern.
    may_match = "est" in path or "pec" in path or ".slt" in path
    return place == _ANYWHERE or (may_match and re.search(place, path) is not None)


def _suffix(path: str) -> str:
    _, dot, suffix = path.rpartition(".")
    return suffix if dot and "/" not in suffix else _NO_SUFFIX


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


def count_snapshots(
    files: Iterable[tuple[str, bytes]], readers: Callable[[str], Readers] = lambda path: BUILT_IN
) -> Census:
    census = Census({}, {})
    for path, data in files:
        try:
            if found := inline_expectations(path, data, readers(path)):
                census.counts[path] = len(found)
        except UnreadableFile as error:
            census.unreadable[path] = str(error)
    return census
