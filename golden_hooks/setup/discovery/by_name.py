"""Clues in the names of files, such as `a.expected`, or `output.js` beside `input.js`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from golden_hooks.common.globs import escape
from golden_hooks.setup.discovery import names
from golden_hooks.setup.discovery.names import EXPECTED, INPUT, PRODUCED
from golden_hooks.setup.discovery.survey import Clue, FileSurvey, join

_TELLING = EXPECTED | PRODUCED | names.PRODUCED_SUFFIXES
_ANY_TELLING = re.compile("|".join(sorted(_TELLING)))
_PART = re.compile(r"[^._-]+")
_CAMEL_ROLE = re.compile(r"(?:Output|Expected|After|Out|Result|Golden|^output|^expected)(?![a-z])")
_CAMEL_INPUTS = ("Input", "Before", "In", "Source", "Given")
_USUAL = frozenset({"out", "output", "result", "gold"})
_FEWEST_ELSEWHERE = 5
_OUTSIDE_TESTS = frozenset({"expected", "golden", "stdout", "stderr"})


def file_clues(survey: FileSurvey) -> Iterator[Clue]:
    elsewhere = defaultdict(list)
    for folder, found in survey.folders.items():
        among_tests = folder in survey.test_folders
        for clue in _clues_among(tuple(found), among_tests):
            placed = clue._replace(path=join(folder, clue.path))
            if among_tests or clue.stands_alone:
                yield placed
            else:
                elsewhere[clue.shape].append(placed)
    # Outside the tests, `zoom-out.svg` lies beside `zoom.svg` too: a test must name the pattern.
    for shape, clues in elsewhere.items():
        ending = re.compile(re.escape(shape.strip("*").rstrip("._-")) + r"[\"'`.]")
        if len(clues) >= _FEWEST_ELSEWHERE and (
            "expected" in shape or any(map(ending.search, survey.tests.values()))
        ):
            yield from clues


@lru_cache(maxsize=256)  # The folders of test cases tend to hold the same names.
def _clues_among(found: tuple[str, ...], among_tests: bool) -> list[Clue]:
    telling = [name for name in found if _ANY_TELLING.search(name.lower())]
    if not telling:
        return []
    siblings = _Siblings(found)
    clues = (
        _file_clue(name, siblings, among_tests) or (among_tests and _camel_clue(name, siblings))
        for name in telling
    )
    return [clue for clue in clues if clue]


class _Siblings:
    def __init__(self, found: tuple[str, ...]) -> None:
        self._names = set(found)
        self._cases = defaultdict(list)
        for name in found:
            self._cases[_case_name(name)].append(name)
        self.has_input = any(names.stem(name).strip("_").lower() in INPUT for name in found)

    def has_name(self, name: str) -> bool:
        return name in self._names

    def has_partner(self, name: str, word: str) -> bool:
        """Whether the same test case has a file in another role than the one that `word` names."""
        # `a.rb.exp` and `a.rb.tree.exp` both go with `a.rb`.
        inputs = (name.rsplit(".", parts)[0] for parts in (1, 2))
        if name.endswith(f".{word}") and not self._names.isdisjoint(inputs):
            return True
        if case := _case_name(name):
            return any(word not in _PART.findall(other) for other in self._cases[case])
        return self.has_input

    def is_odd_one(self, name: str, word: str) -> bool:
        """Whether a file is data beside files of another kind, and not one case about `word`."""
        alike = self._cases[_case_name(name)]
        is_alone = len(alike) == 1 or not (_case_name(name) or any(map(names.is_code, alike)))
        is_data = not names.is_code(name) or names.stem(name) == "output"
        return is_alone and is_data and any(word not in it for it in self._names)


@lru_cache(maxsize=4096)
def _case_name(name: str) -> str:
    """A file's name without its suffix and the words for its role: `a` for `a.out.json`."""
    parts = _PART.findall(name.rpartition(".")[0] or name)
    return " ".join(p for p in parts if p.lower() not in _TELLING and p.lower() not in INPUT)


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
        if word not in _TELLING or (word in names.PRODUCED_SUFFIXES and not is_suffix):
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
        if is_plain or paired or is_usual:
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
    """Whether the word needs no input beside it: not so in `snapshot-list.md` or `a_stdout.c`."""
    if word not in EXPECTED or dotted:
        return word in EXPECTED
    if names.is_code(name):
        return among_tests and word == "expected" and not _case_name(name)
    return word.startswith(("expected", "golden", "want")) or len(_PART.findall(name)) <= 2
