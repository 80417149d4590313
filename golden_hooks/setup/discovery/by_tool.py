"""Clues for the files of particular test tools, which their names alone do not reveal."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from golden_hooks.common.globs import escape
from golden_hooks.config import names
from golden_hooks.expectations.inline.table import has_language
from golden_hooks.setup.discovery.by_test import update_flag
from golden_hooks.setup.discovery.survey import Clue, FileSurvey, join

_MIXED = "each holds its input too, so any edit of the test will need a marker"
# Each row: file suffix, tool, whether a manifest must list the tool, and a regex for the content.
_TRANSCRIPTS = (
    ("t", "cram", False, r"(?m)^  \$ "),
    ("trycmd", "trycmd", False, r"(?m)^\$ "),
    ("md", "scrut", False, r"(?m)^```.*\n[$%] "),
    ("toml", "trycmd", True, r"(?m)^std(out|err) *="),
    ("txtar", "go-internal", True, r"(?m)^(! )?(cmp|stdout|stderr) "),
    ("txt", "go-internal", True, r"(?m)^(! )?(cmp|stdout|stderr) "),
    ("txt", "tree-sitter", True, r"(?m)^={3,}\r?\n.+\n(:.*\n)*={3,}\r?$"),
)
# A line that opens the expected part of a case, such as `--EXPECT--`, `[out]` or `----`.
_OUTPUT_SECTION = re.compile(
    r"(?mi)^([-=#\[]+ ?(expect\w*|out(put)?|want|result|tokens|ast|stdout)\b[-=\] ]*|----)\r?$"
)
_SAMPLE = 3
_FEWEST_PAGES = 10
_FILES_OPENED = 3000


def tool_clues(survey: FileSurvey) -> Iterator[Clue]:
    yield from _regressions(survey)
    yield from _ava_reports(survey)
    # `inline` and sections guard only a file's output, and a glob would guard its input too.
    for clue in (*_transcripts(survey), *_trycmd_cases(survey), *_selfie(survey)):
        readers = survey.readers(clue.path)
        if not (readers.sections or (readers.built_in and has_language(clue.path))):
            yield clue
    yield from _sectioned(survey)


def _regressions(survey: FileSurvey) -> Iterator[Clue]:
    """pytest-regressions writes to a folder named after the test's module."""
    for test, text in survey.tests.items():
        if not test.endswith(".py") or not re.search(r"\w_regression\b", text):
            continue
        folder = test.removesuffix(".py")
        module = "*_test" if folder.endswith("_test") else "test_*"
        manifest = survey.manifest_listing("pytest-regressions")
        evidence = f"{test} uses pytest-regressions" + (
            f", as {manifest} lists" if manifest else ""
        )
        for name in survey.folders.get(folder, ()):
            # pytest-datadir keeps inputs in the same folder.
            start = "test" if "datadir" in text else ""
            if name.startswith(start) and not (names.is_code(name) or names.is_housekeeping(name)):
                yield Clue(join(folder, name), f"{module}/{start}*.{names.suffix(name)}", evidence)


def _selfie(survey: FileSurvey) -> Iterator[Clue]:
    """Selfie's `.ss` files. Scheme uses that suffix too, so a test of the same name is required."""
    for folder, found in survey.folders.items():
        if snapshots := [name for name in found if name.endswith(".ss")]:
            tests = {names.stem(name) for name in found if names.is_test_code(name)}
            for name in snapshots:
                if names.stem(name) in tests:
                    yield Clue(join(folder, name), "*.ss", "Selfie's, each beside its test")


def _ava_reports(survey: FileSurvey) -> Iterator[Clue]:
    """AVA's Markdown reports, recognised by the binary `.snap` file beside each."""
    binaries = survey.files.matching("*.snap")
    for path in survey.files.matching("*.[jt]s.md", "*.[cm][jt]s.md"):
        if (test := path.removesuffix(".md")) + ".snap" in binaries:
            yield Clue(path, f"*.{names.suffix(test)}.md", "AVA's reports, each beside its `.snap`")


def _transcripts(survey: FileSurvey) -> Iterator[Clue]:
    """Tests written as shell sessions with their output. Only a few files per folder are read."""
    opened = 0
    for end, tool, needs_listing, content in _TRANSCRIPTS:
        manifest = survey.manifest_listing(tool) if needs_listing else None
        if needs_listing and not manifest:
            continue
        source = f"{manifest} lists {tool}" if manifest else "sessions of shell commands"
        for folder, found in survey.test_folders.items():
            paths = [join(folder, name) for name in found if name.endswith(f".{end}")]
            # A few pages with commands in them are documentation.
            if end == "md" and len(paths) < _FEWEST_PAGES:
                continue
            if (opened := opened + len(paths[:_SAMPLE])) > _FILES_OPENED:
                return
            if any(re.search(content, survey.read(path, 20_000)) for path in paths[:_SAMPLE]):
                yield from (Clue(path, f"*.{end}", f"{source}; {_MIXED}") for path in paths)


def _trycmd_cases(survey: FileSurvey) -> Iterator[Clue]:
    """The files that a test hands to trycmd, which are often a project's examples or README."""
    for test, text in survey.tests.items():
        if test.endswith(".rs") and "trycmd" in text:
            crate = f"/{test}".rpartition("/tests/")[0]
            for glob in re.findall(r'\.case\("([\w*./-]+)"\)', text):
                for path in survey.files.matching(f"{escape(crate)}/{glob}"):
                    evidence = f"{test} runs them with trycmd; {_MIXED}"
                    yield Clue(path, f"*.{escape(names.suffix(path))}", evidence)


def _sectioned(survey: FileSurvey) -> Iterator[Clue]:
    """Test cases that hold their output in a section, which an update flag rewrites in place."""
    kinds = defaultdict(list)
    for folder, found in survey.test_folders.items():
        for name in found:
            if names.suffix(name) in ("", "txt", "test", "txtar", "slt"):
                kinds[folder, names.suffix(name)].append(join(folder, name))
    flags = ((test, update_flag(text)) for test, text in survey.tests.items())
    updater = next((f"{t} rewrites files on `{f}`" for t, f in flags if f), None) if kinds else None
    if updater is None:
        return
    for (_, end), paths in list(kinds.items())[: _FILES_OPENED // _SAMPLE]:
        sample = paths[:_SAMPLE]
        is_sectioned = all(_OUTPUT_SECTION.search(survey.read(path, 20_000)) for path in sample)
        if is_sectioned and not any(map(survey.is_read_by_case, sample)):
            shape = f"*.{end}" if end else "*"
            yield from (Clue(path, shape, f"{updater}; {_MIXED}") for path in paths)
