"""Clues in pairs of files that differ only in their suffix, such as `a.md` and `a.html`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from golden_hooks.common.globs import escape
from golden_hooks.setup.discovery import names
from golden_hooks.setup.discovery.survey import Clue, FileSurvey, ancestors, join

_FEWEST_PAIRS = 3
# Formats from the one most often read by a program under test to the one most often written.
_ORDER = (
    "in input test source src",
    "",  # Any other suffix.
    "md markdown rst adoc",
    "js css",
    "xml csv yaml yml txt",
    "html htm xhtml json svg latex tex man roff canonical",
    "png",
    "ast rast tokens events structure tree native ir ll diff dump parsed errors log dot mmd puml",
)
_RANK = {end: rank for rank, ends in enumerate(_ORDER) for end in ends.split()}
_EXPECTED_SUFFIX = re.compile(
    r"""(?m)xpected\w* *:?=.{0,120}(?:\.|["'`])(\w{2,12})["'`][ );]{0,4}\r?$"""
)
"""The suffix that ends a line such as `expected_path = name + ".asm"`."""
_TEMPLATES = frozenset({"j2", "jinja", "tmpl", "tpl", "mustache", "hbs", "liquid", "erb", "ejs"})
_SETTINGS = frozenset({"config", "options", "opts", "settings", "meta", "schema", "module"})
_ASSETS = frozenset(
    {"jpg", "jpeg", "gif", "webp", "bmp", "tif", "tiff", "ico", "avif", "tgz", "zip"}
)


def pair_clues(survey: FileSurvey, known: set[str]) -> Iterator[Clue]:
    """A case that has an expected output among `known` is skipped: the rest are its inputs."""
    pairs = defaultdict(list)
    written = {end for text in survey.tests.values() for end in _EXPECTED_SUFFIX.findall(text)}
    written -= names.CODE  # Tests also expect the names of source files, as values.
    for folder, found in survey.test_folders.items():
        if folder.endswith(("input", "inputs")):
            continue
        cases = defaultdict(list)
        for name in found:
            if not names.is_test_code(name) and not names.is_housekeeping(name):
                cases[names.stem(name)].append(name)
        for stem, case in cases.items():
            is_open = len(case) > 1 and stem not in ("in", "input")
            if is_open and not any(join(folder, name) in known for name in case):
                for source, output in _roles(case, written):
                    key = (names.test_root(folder) or "", source, names.suffix(output))
                    pairs[key].append(join(folder, output))
    for (root, source, end), paths in pairs.items():
        # Code beside a few of the inputs supports them; compiled output lies beside most.
        fewest = max(_FEWEST_PAIRS, _count(survey, root, source) // 10 if end in names.CODE else 0)
        if len(paths) >= fewest and (test := _test_naming(survey, root, source, end)):
            evidence = f"each beside a `.{source}` of its name; {test} names `.{end}`"
            yield from (Clue(path, f"*.{escape(end)}", evidence, False) for path in paths)


def _count(survey: FileSurvey, root: str, end: str) -> int:
    return sum(path.endswith(f".{end}") for path in survey.files.starting_with(f"{root}/"))


def _roles(case: list[str], written: Collection[str]) -> Iterator[tuple[str, str]]:
    """The suffix of a case's input, with each of its outputs."""
    # Between formats of one rank, the tests' code decides.
    ranks = {name: (_rank(name), names.suffix(name) in written) for name in case}
    first = min(case, key=lambda name: (ranks[name], len(name)))
    source = names.suffix(first)
    for name in case:
        end = names.suffix(name)
        is_context = source in _TEMPLATES and end in ("json", "yaml", "yml")
        is_page_part = {source, end} <= {"html", "js", "css"} or source in _ASSETS
        is_context |= not _SETTINGS.isdisjoint(name.split(".")[1:]) or source == "map"
        # `a.js` goes with `a.json`, `a.js.json` and `a.tree.json`; `a.1.js` not with `a.2.json`.
        same_case = name.startswith(first.rpartition(".")[0] + ".")
        if end and same_case and ranks[name] > ranks[first] and not (is_context or is_page_part):
            yield source, name


def _rank(name: str) -> int:
    return 0 if {"in", "input"} & {*name.split(".")[1:]} else _RANK.get(names.suffix(name), 1)


def _test_naming(survey: FileSurvey, root: str, source: str, end: str) -> str | None:
    """The nearest test that names the output's suffix; by choice one that names the input's too."""
    for folder in ancestors(root):
        if near := survey.tests_naming(end).starting_with(folder):
            return next((path for path in near if f".{source}" in survey.tests[path]), near[0])
    return None
