"""Guess from the name of a file or folder what role it has in a test."""

from __future__ import annotations

import re
from functools import cache, lru_cache


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


EXPECTED = _set(
    "expected expect expects expectation expectations golden goldens goldenfiles snapshot "
    "snapshots snap snaps baseline baselines approved approvals want wanted stdout stderr"
)
"""Words that mean an expected output when they appear in a test folder."""
PRODUCED = _set(
    "out output outputs result results reference references ref refs gold exp after fixed target "
    "screenshots answer answers ans correct rendered formatted"
)
"""Words that mean an expected output only with more evidence, such as an input beside it."""
PRODUCED_SUFFIXES = _set("ok good right check chk err res clean")
INPUT = _set(
    "in input inputs source sources src before given original orig actual code unformatted dirty"
)
FIXTURE = _set("fixture fixtures mock mocks stub stubs cassettes helpers utils support")
CODE = _set(
    "py pyi js jsx mjs cjs ts tsx mts cts go rs java kt kts scala groovy swift m mm c h cc cpp cxx "
    "hpp cs fs vb rb php pl pm lua dart ex exs erl hs ml mli clj r jl zig nim cr sh bash bats ps1 "
    "gleam elm vue svelte"
)

_TESTS = _set(
    "test tests testing testsuite spec specs e2e regress regression unittest unittests cypress"
)
_DATA = _set("testdata testcases testfiles fixtures fixture golden goldens")
_NOT_OURS = re.compile(
    r"(?:^|/)(?:node_modules|_?vendor|vendored\w*|(?:third|3rd)[_-]?party|site-packages|\.github)"
    r"(?:/|$)"
)
_RECORDINGS = re.compile(r"(?:^|/)(?:(?:\w+_)?cassettes|_*recordings_*|__mocks__)(?:/|$)")
_FILLER = _set("test tests files data images image dir")
_HOUSEKEEPING = re.compile(
    r"\.git\w+|\.keep|\.editorconfig|\.DS_Store|README(\.\w+)?|LICENSE.*|Makefile|CMakeLists\.txt"
    r"|BUILD(\.bazel)?|dune|__init__\.py|conftest\.py|OWNERS|build\.gradle(\.kts)?|.*\.lock"
)
_TEST_NAME = re.compile(r"^tests?[_.-]|[_.-](tests?|spec)\.\w+$|\w(Tests?|Spec|Suite)\.\w+$")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W_]+")


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


def role_words(folder_name: str) -> list[str]:
    """The words that may say what a folder holds: `input` for `test_input_files`."""
    found = (word for word in words(folder_name) if word not in _FILLER and not word.isdigit())
    return ["expected" if word.startswith("expectation") else word for word in found]


def suffix(path: str) -> str:
    _, dot, end = path.rpartition(".")
    return end if dot and "/" not in end else ""


def stem(name: str) -> str:
    """A file's name up to its first dot."""
    return name[:1] + name[1:].partition(".")[0]


def is_code(path: str) -> bool:
    return suffix(path).lower() in CODE


def is_test_code(name: str) -> bool:
    is_named = "est" in name or "pec" in name or "Suite" in name  # Much faster than the pattern.
    return is_named and is_code(name) and _TEST_NAME.search(name) is not None


def is_housekeeping(name: str) -> bool:
    return _HOUSEKEEPING.fullmatch(name) is not None


def is_vendored(folder: str) -> bool:
    """Whether a folder holds third-party code. Such a folder inside test data does not count."""
    return _NOT_OURS.search(test_root(folder) or folder) is not None


def holds_recordings(folder: str) -> bool:
    """Whether a folder holds mocks or recorded responses. These are inputs, named after tests."""
    return _RECORDINGS.search(folder) is not None


@cache
def test_root(folder: str) -> str | None:
    """The outermost test or test data folder that contains this folder, or is this folder."""
    parent, _, name = folder.rpartition("/")
    return (parent and test_root(parent)) or (folder if _names_tests(name) else None)


@cache
def _names_tests(name: str) -> bool:
    found = words(name)
    if found[-1:] in (("spec",), ("specs",), ("regression",)) and len(found) > 1:
        return found[-1] == "specs"  # Not `openapi-spec` or `linear_regression`.
    return name == "t" or not _TESTS.isdisjoint(found) or "".join(found) in _DATA | _TESTS
