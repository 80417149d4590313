"""Clues from test code: the files that tests compare with, or rewrite under an update flag."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from golden_hooks.common.globs import PathList, escape
from golden_hooks.config import names
from golden_hooks.setup.discovery.survey import Clue, FileSurvey, ancestors, join

_FILE_NAME = re.compile(r"""["'`]([^"'`\s]{0,200}\.\w{1,12})["'`]""")
_ASSIGNED_FILE = re.compile(r"\b(\w++) *+(?::=|[:=]) *+" + _FILE_NAME.pattern)
_FILE_ASSERTION = re.compile(
    r"(toMatchFileSnapshot|toMatchFile|matchesGoldenFile|\b(?:expect_)?file!|goldenVs\w+)"
    r"""[\s(\[]+(?:"[^"]*" +(?="))?["'`]([^"'`\n]{1,200})["'`]"""
)
_EXPECTED_VARIABLE = re.compile(
    r"(?i)(golden|baseline|snapshot|(expect(ed)?|want|reference)_?\w*(file|path))\w*\s*(:=|[:=(])"
    r"|\b(expected|want)\w*(, \w+)?\s*:?=.*(read|open|load|include_)"
)
_READ_AS_EXPECTED = re.compile(
    r"\b(?:expected|want)\w*(?:, \w+|: ?\w+)? *:?=.{0,80}?"
    r"(?:(?:[rR]ead|open|load|contents)\w*\(&?(\w+)[,)]|\b(\w+)\.read_(?:text|bytes)\()"
)
_UPDATE_FLAG = re.compile(
    r"""["'`.](-{0,2}(?:update|bless|regen(?:erate)?|overwrite)(?:-[a-z]+)?)["'`]"""
    r",\s*(?:false|action)"
    r"|\b([A-Z_]*(?:UPDATE|BLESS|REGEN|OVERWRITE)[A-Z_]*)[\"'`)]"
)
_WRITE = re.compile(r"(?i)write_?(file|text|bytes)|fs::write|\.write\(")
_CANDIDATE_LINE = re.compile(r"golden|baseline|snapshot|expect[^(]|want|reference|write")
_PLACEHOLDER = re.compile(r"[$#]?\{[^}]*\}|%[sdv]|\\\*")
_GLOBS_TRIED = 200
_VARIABLES_FOLLOWED = 10
_ARCHIVES = frozenset({"tgz", "gz", "zip", "jar", "whl"})
"""Tests use such files as inputs far more often than as expected outputs."""


def named_clues(survey: FileSurvey, known: set[str]) -> Iterator[Clue]:
    """Clues for the files whose names appear in a test as expected outputs."""
    by_name = defaultdict(list)
    for folder, found in survey.folders.items():
        for name in found:
            by_name[name].append(folder)
    globs_left = _GLOBS_TRIED
    for test, text in survey.tests.items():
        for written, is_certain in dict(_named_files(text)).items():
            glob = _PLACEHOLDER.sub("*", escape(written))
            if is_certain:
                glob = posixpath.normpath(join(escape(posixpath.dirname(test)), glob))
            if is_certain or not ("*" in glob or re.match(r"\.\w", written)):
                paths = _exact(survey, test, written, by_name) if "*" not in glob else set()
                paths = paths or (survey.files.matching(f"/{glob}") if is_certain else set())
            elif (globs_left := globs_left - 1) > 0:
                paths = _similar(survey, test, glob)
                if _are_inputs(paths, known):
                    continue
            else:
                continue
            for path in paths:
                if _may_be_output(survey, path) or (is_certain and not _is_generated(path)):
                    end = names.suffix(path)
                    shape = f"*.{escape(end)}" if end else "*"
                    if "*" in glob and glob.endswith(f"/{escape(posixpath.basename(path))}"):
                        shape = posixpath.basename(glob)  # Each case has a file of this name.
                    yield Clue(path, shape, f"{test} compares with them")


def update_flag(text: str) -> str | None:
    """The flag or variable with which a test rewrites its expected outputs."""
    writes = "write" in text.lower() and _WRITE.search(text)  # The pattern alone is slow.
    flag = _UPDATE_FLAG.search(text) if writes else None
    return flag and (flag[1] or flag[2])


def _named_files(text: str) -> Iterator[tuple[str, bool]]:
    """Each file name used as an expected output, and whether by a snapshot assertion."""
    rewrites = inputs = None
    candidates = "\n".join(_candidate_lines(text))
    yield from ((name, False) for name in _read_through_variables(candidates, text))
    for match in _FILE_NAME.finditer(candidates):
        line = match.string[max(0, match.start() - 120) : match.start()].rpartition("\n")[2]
        if _EXPECTED_VARIABLE.search(line):
            inputs = _input_files(text) if inputs is None else inputs
            if match[1] not in inputs:
                yield match[1], False
        elif _WRITE.search(line):
            rewrites = bool(update_flag(text)) if rewrites is None else rewrites
            if rewrites:
                yield match[1], False
    if any(call in text for call in ("toMatchFile", "GoldenFile", "file!", "goldenVs")):
        yield from ((match[2], True) for match in _FILE_ASSERTION.finditer(text))


def _input_files(text: str) -> set[str]:
    """The names that a test gives to variables such as `input` or `certFile`.

    A test that also expects such a file only says that its input comes back unchanged.
    """
    found = set()
    for variable, name in _ASSIGNED_FILE.findall(text):
        words = {*names.words(variable)}
        is_output = words & (names.EXPECTED | names.PRODUCED | {"actual", "got"})
        if not is_output and (words & names.INPUT or (len(words) > 1 and "file" in words)):
            found.add(name)
    return found


def _read_through_variables(candidates: str, text: str) -> Iterator[str]:
    """Find `a.json` in `file = "a.json"; expected = read(file)`, if `file` is set only once."""
    variables = dict.fromkeys(
        match[1] or match[2] for match in _READ_AS_EXPECTED.finditer(candidates)
    )
    for variable in list(variables)[:_VARIABLES_FOLLOWED]:
        values = re.findall(rf"{variable}(?<!\w{variable})(?:: ?\w+)? *:?=(.*)", text)
        if len(values) == 1:
            yield from _FILE_NAME.findall(values[0])[-1:]


def _candidate_lines(text: str) -> list[str]:
    """The distinct lines that may name an expected output. A prefilter for the slow patterns."""
    lines = [line for line in dict.fromkeys(text.split("\n")) if "." in line or "=" in line]
    return [line for line in lines if _CANDIDATE_LINE.search(line.lower())]


def _exact(survey: FileSurvey, test: str, written: str, by_name: dict[str, list[str]]) -> set[str]:
    """The file nearest to the test whose path ends with `written`; none if several are as near."""
    tail = "/" + re.sub(r"^(\.*/)+", "", written)
    name = tail.rpartition("/")[2]
    paths = [
        p for folder in by_name.get(name, ()) if f"/{(p := join(folder, name))}".endswith(tail)
    ]
    for folder in ancestors(posixpath.dirname(test)):
        if near := {path for path in paths if path.startswith(join(folder, ""))}:
            return near if len(near) == 1 else set()
    return set()


def _similar(survey: FileSurvey, test: str, glob: str) -> set[str]:
    """The files beside a test that fit a name with placeholders, or a bare suffix."""
    glob = re.sub(r"^(\.+/|/)+", "", glob)
    near = PathList(survey.files.starting_with(join(posixpath.dirname(test), "")))
    found = near.matching(f"**/{'*' if glob.startswith('.') else ''}{glob}")
    if not re.fullmatch(r"[*/]*\.\w+", glob):
        return found
    # A suffix alone also fits fixtures, so each file needs an input of the same name.
    cases = {path.rpartition(".")[0] for path in near.paths if path not in found}
    return {path for path in found if path.rpartition(".")[0] in cases and not names.is_code(path)}


def _are_inputs(paths: set[str], known: set[str]) -> bool:
    """Whether most of the files have a known expected output with the same stem."""
    cases = {path.rpartition(".")[0] for path in known - paths}
    return 2 * sum(path.rpartition(".")[0] in cases or path in cases for path in paths) > len(paths)


def _is_generated(path: str) -> bool:
    """Whether a file is generated product code, which a test only keeps up to date."""
    folder = posixpath.dirname(path)
    is_output = not (names.EXPECTED | names.PRODUCED).isdisjoint(names.words(path))
    return not (is_output or names.test_root(folder)) and (names.is_code(path))


def _may_be_output(survey: FileSurvey, path: str) -> bool:
    folder, _, name = path.rpartition("/")
    is_input = not names.INPUT.isdisjoint(names.words(name)) or names.suffix(name) in _ARCHIVES
    is_test = names.is_test_code(name) or names.is_housekeeping(name)
    return folder in survey.test_folders and not (is_input or is_test)
