"""Clues in the names of files, such as `a.expected`, or `output.js` beside `input.js`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from golden_hooks.setup.discovery import names
from golden_hooks.setup.discovery.names import EXPECTED, INPUT, PRODUCED
from golden_hooks.setup.discovery.patterns import literal
from golden_hooks.setup.discovery.survey import Clue, Survey, join

_TELLING = EXPECTED | PRODUCED | names.PRODUCED_SUFFIXES
_ANY_TELLING = re.compile("|".join(sorted(_TELLING)))
_PART = re.compile(r"[^._-]+")
_OUTSIDE_TESTS = frozenset({"expected", "golden", "stdout", "stderr"})


def file_clues(survey: Survey) -> Iterator[Clue]:
    for folder, found in survey.folders.items():
        for clue in _clues_among(tuple(found), folder in survey.test_folders):
            yield clue._replace(path=join(folder, clue.path))


@lru_cache(maxsize=256)  # The folders of test cases tend to hold the same names.
def _clues_among(found: tuple[str, ...], among_tests: bool) -> list[Clue]:
    telling = [name for name in found if _ANY_TELLING.search(name.lower())]
    if not telling:
        return []
    siblings = _Siblings(found)
    return [clue for name in telling if (clue := _file_clue(name, siblings, among_tests))]


class _Siblings:
    def __init__(self, found: tuple[str, ...]) -> None:
        self._names = set(found)
        self._cases = defaultdict(list)
        for name in found:
            self._cases[_case_name(name)].append(name)
        self.has_input = any(names.stem(name).lower() in INPUT for name in found)

    def has_partner(self, name: str, word: str) -> bool:
        """Whether the same test case has a file in another role than the one that `word` names."""
        if name.endswith(f".{word}") and name.rpartition(".")[0] in self._names:
            return True
        if case := _case_name(name):
            return any(word not in _PART.findall(other) for other in self._cases[case])
        is_usual = word.lower() in ("out", "output", "result") and not names.is_code(name)
        return self.has_input or (is_usual and 1 < len(self._names) < 10)


@lru_cache(maxsize=4096)
def _case_name(name: str) -> str:
    """A file's name without its suffix and the words for its role: `a` for `a.out.json`."""
    parts = _PART.findall(name.rpartition(".")[0] or name)
    return " ".join(p for p in parts if p.lower() not in _TELLING and p.lower() not in INPUT)


def _file_clue(name: str, siblings: _Siblings, among_tests: bool) -> Clue | None:
    parts = list(_PART.finditer(name))
    last = len(parts) - 1
    # The role is named by the suffix, the word before it, or the first word.
    inner = [i for i, part in enumerate(parts) if part[0] in ("expected", "golden")]
    for index in dict.fromkeys(i for i in (last, last - 1, 0, *inner) if 0 <= i <= last):
        part = parts[index]
        word, before, after = part[0].lower(), name[: part.start()], name[part.end() :]
        is_suffix = before.endswith(".") and not after
        if word not in _TELLING or (word in names.PRODUCED_SUFFIXES and not is_suffix):
            continue
        paired = siblings.has_partner(name, part[0])
        if names.is_test_code(name) and not (paired and before.endswith(".")):
            return None
        if index < last and (parts[last][0] in INPUT or parts[last - 1][0] in INPUT):
            return None
        dotted = before.endswith(".")
        is_bare = not _case_name(name) and word in ("expected", "golden")
        plain = word in EXPECTED and (dotted or not names.is_code(name))
        plain &= dotted or word.startswith(("expected", "golden", "want")) or last <= 1
        plain |= is_bare and word == "expected" and among_tests
        if not (
            among_tests or (word in _OUTSIDE_TESTS and plain and (dotted or paired or is_bare))
        ):
            continue
        # `a.out` needs no partner, but `a-out.js` may be a case about something that is left out.
        if not (plain or paired or (is_suffix and word in ("out", "output", "result", "gold"))):
            continue
        start = before if not before.strip("._-") else f"*{before[-1]}"
        shape = start + literal(part[0]) + (f"{after[0]}*" if after else "")
        beside = "" if plain else ", each beside its input"
        return Clue(name, shape, f"named `{part[0]}`{beside}", plain)
    return None
