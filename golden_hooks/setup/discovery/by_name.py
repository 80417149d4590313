"""Clues from file names.

Either a word marks the output (`a.expected`, or `output.js` beside `input.js`), or two files differ
only in their suffix (`a.md` and `a.html`).
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache

from golden_hooks.common.globs import escape
from golden_hooks.config import names
from golden_hooks.config.names import EXPECTED, INPUT, PRODUCED
from golden_hooks.setup.discovery.survey import Clue, FileSurvey, ancestors, join

_OUTPUT_WORDS = EXPECTED | PRODUCED | names.PRODUCED_SUFFIXES
_ANY_OUTPUT_WORD = re.compile("|".join(sorted(_OUTPUT_WORDS)))
_PART = re.compile(r"[^._-]+")
_CAMEL_ROLE = re.compile(
    r"(?:Output|Expected|After|Out|Result|Golden|Formatted|^output|^expected)(?![a-z])"
)
_CAMEL_INPUTS = ("Input", "Before", "In", "Source", "Given", "Unformatted")
_USUAL = frozenset({"out", "output", "result", "gold"})
_FEWEST_ELSEWHERE = 5
_OUTSIDE_TESTS = frozenset({"expected", "golden", "stdout", "stderr"})
_FEWEST_PAIRS = 3
# File formats, ordered from the likeliest input of a test to its likeliest output.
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


def file_clues(survey: FileSurvey) -> Iterator[Clue]:
    """Clues for files with a word such as `expected` or `out` in their name."""
    elsewhere = defaultdict(list)
    for folder, found in survey.folders.items():
        among_tests = folder in survey.test_folders
        for clue in _clues_among(tuple(found), among_tests):
            placed = clue._replace(path=join(folder, clue.path))
            if among_tests or clue.is_strong:
                yield placed
            else:
                elsewhere[clue.shape].append(placed)
    # Outside test folders, pairs such as `zoom.svg` and `zoom-out.svg` occur by chance. So require
    # several of them, and a test that mentions the pattern.
    for shape, clues in elsewhere.items():
        ending = re.compile(re.escape(shape.strip("*").rstrip("._-")) + r"[\"'`.]")
        if len(clues) >= _FEWEST_ELSEWHERE and (
            "expected" in shape or any(map(ending.search, survey.tests.values()))
        ):
            yield from clues


def pair_clues(survey: FileSurvey, known: set[str]) -> Iterator[Clue]:
    """Clues for files that differ from a test's input only in their suffix.

    A test case that already has an output in `known` is skipped, as its other files are inputs.
    """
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
        # Code beside a few inputs is probably a helper. Compiled output lies beside many of them.
        fewest = max(_FEWEST_PAIRS, _count(survey, root, source) // 10 if end in names.CODE else 0)
        if len(paths) >= fewest and (test := _test_naming(survey, root, source, end)):
            evidence = f"each beside a `.{source}` of its name; {test} names `.{end}`"
            yield from (Clue(path, f"*.{escape(end)}", evidence, False) for path in paths)


@lru_cache(maxsize=256)  # Test case folders often have identical file names.
def _clues_among(found: tuple[str, ...], among_tests: bool) -> list[Clue]:
    candidates = [name for name in found if _ANY_OUTPUT_WORD.search(name.lower())]
    if not candidates:
        return []
    siblings = _Siblings(found)
    clues = (
        _file_clue(name, siblings, among_tests) or (among_tests and _camel_clue(name, siblings))
        for name in candidates
    )
    return [clue for clue in clues if clue]


class _Siblings:
    """The names of the files in one folder, grouped by test case."""

    def __init__(self, found: tuple[str, ...]) -> None:
        self._names = set(found)
        self._cases = defaultdict(list)
        for name in found:
            self._cases[_case_name(name)].append(name)
        self.has_input = any(names.stem(name).strip("_").lower() in INPUT for name in found)

    def has_name(self, name: str) -> bool:
        return name in self._names

    def has_partner(self, name: str, word: str) -> bool:
        """Whether the file's test case has another file, whose name lacks `word`."""
        # `a.rb.exp` and `a.rb.tree.exp` both go with `a.rb`.
        inputs = (name.rsplit(".", parts)[0] for parts in (1, 2))
        if name.endswith(f".{word}") and not self._names.isdisjoint(inputs):
            return True
        if case := _case_name(name):
            return any(word not in _PART.findall(other) for other in self._cases[case])
        return self.has_input

    def is_odd_one(self, name: str, word: str) -> bool:
        """Whether `word` marks this data file's role, rather than being the topic of a test."""
        alike = self._cases[_case_name(name)]
        is_alone = len(alike) == 1 or not (_case_name(name) or any(map(names.is_code, alike)))
        is_data = not names.is_code(name) or names.stem(name) == "output"
        return is_alone and is_data and any(word not in other for other in self._names)


@lru_cache(maxsize=4096)
def _case_name(name: str) -> str:
    """A file's name without its suffix and the words for its role: `a` for `a.out.json`."""
    parts = _PART.findall(name.rpartition(".")[0] or name)
    return " ".join(p for p in parts if p.lower() not in _OUTPUT_WORDS and p.lower() not in INPUT)


def _file_clue(name: str, siblings: _Siblings, among_tests: bool) -> Clue | None:
    parts = list(_PART.finditer(name))
    if not INPUT.isdisjoint(part[0] for part in parts[-2:] if len(parts) > 1):
        return None
    # The role is named by the suffix, the word before it or the first word; rarely by another.
    inner = [part for part in parts if part[0] in ("expected", "golden")]
    for part in (*reversed(parts[-2:]), *parts[:1], *inner):
        word, before, after = part[0].lower(), name[: part.start()], name[part.end() :]
        dotted = before.endswith(".")
        is_suffix = dotted and not after
        if word not in _OUTPUT_WORDS or (word in names.PRODUCED_SUFFIXES and not is_suffix):
            continue
        paired = siblings.has_partner(name, part[0])
        if names.is_test_code(name) and not (paired and dotted):
            return None
        is_plain = _is_plain(name, word, dotted, among_tests)
        is_placed = dotted or paired or not _case_name(name)
        is_at_home = among_tests or (word in _OUTSIDE_TESTS and is_plain and is_placed)
        if not (is_at_home or (paired and word in _USUAL) or word == "expected"):
            continue
        is_usual = word in _USUAL and (is_suffix or siblings.is_odd_one(name, part[0]))
        # In `T1-expected.hs`, the input may have any name, or lie in another folder.
        is_likely = among_tests and word == "expected" and after == f".{names.suffix(name)}"
        if is_plain or paired or is_usual or is_likely:
            start = before if not before.strip("._-") else f"*{before[-1]}"
            shape = start + escape(part[0]) + (f"{after[0]}*" if after else "")
            beside = ", each beside its input" if paired and not is_plain else ""
            is_strong = is_at_home and (is_plain or is_suffix or (paired and word in _USUAL))
            return Clue(name, shape, f"named `{part[0]}`{beside}", is_strong)
    return None


def _camel_clue(name: str, siblings: _Siblings) -> Clue | None:
    """`SortOutput.java` beside `SortInput.java`, or `expectedSort.xml` beside `inputSort.xml`."""
    role = _CAMEL_ROLE.search(name)
    if not role or names.is_test_code(name):
        return None
    before, after = name[: role.start()], name[role.end() :]
    inputs = map(str.lower, _CAMEL_INPUTS) if role[0].islower() else _CAMEL_INPUTS
    bare = [""] if role[0] == "Expected" else []
    if not any(siblings.has_name(before + word + after) for word in (*inputs, *bare)):
        return None
    shape = f"{'*' if before else ''}{role[0]}{'.*' if after.startswith('.') else '*'}"
    return Clue(name, shape, f"named `{role[0]}`, each beside its input", False)


def _is_plain(name: str, word: str, dotted: bool, among_tests: bool) -> bool:
    """Whether the word alone marks an output. In `snapshot-list.md` or `a_stdout.c` it does not."""
    if word not in EXPECTED or dotted:
        return word in EXPECTED
    if names.is_code(name):
        return among_tests and word == "expected" and not _case_name(name)
    return word.startswith(("expected", "golden", "want")) or len(_PART.findall(name)) <= 2


def _count(survey: FileSurvey, root: str, end: str) -> int:
    return sum(path.endswith(f".{end}") for path in survey.files.starting_with(f"{root}/"))


def _roles(case: list[str], written: Collection[str]) -> Iterator[tuple[str, str]]:
    """For each output among a test case's files, the input's suffix and the output's name."""
    # If two formats rank the same, the one that tests read as "expected" is the output.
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
    """The nearest test that mentions the output's suffix, preferably with the input's too."""
    for folder in ancestors(root):
        if near := survey.tests_naming(end).starting_with(folder):
            return next((path for path in near if f".{source}" in survey.tests[path]), near[0])
    return None
