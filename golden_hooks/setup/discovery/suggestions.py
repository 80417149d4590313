"""Turn the clues into a few globs to suggest, each with its files and the evidence for it."""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from golden_hooks.common.globs import escape, literal_fragments
from golden_hooks.common.text import counted
from golden_hooks.config import names
from golden_hooks.setup.discovery import by_folder, by_name, by_test, by_tool
from golden_hooks.setup.discovery.survey import Clue, FileSurvey, ancestors, join

_PRECISION = 0.8
"""The share of a glob's files that must have a clue. The rest are assumed to be outputs too."""
_PRECISION_IN_FOLDER = 0.6
_ROOTS_TO_MERGE = 3
_FEWEST_WEAK = 3
_SINGLE_FILES = 20
_FEW_GLOBS = 8
_UNRELATED_FILES = 5


class Suggestion(NamedTuple):
    glob: str
    paths: frozenset[str]
    """The files that it would newly guard."""
    evidence: tuple[str, ...]
    format: str = ""
    """Set if the glob is for a section of this format, and not for `paths`."""

    def __str__(self) -> str:
        how = f', as a section with format = "{self.format}"' if self.format else ""
        return f"{self.glob} ({counted(len(self.paths), 'file')}): {'; '.join(self.evidence)}{how}"


def suggest(survey: FileSurvey) -> list[Suggestion]:
    """Globs for the likely expected outputs that the config does not mention, largest first."""
    clues = _clues(survey)
    groups = defaultdict(list)
    for clue in clues.values():
        groups[clue.shape].append(clue.path)
    writer = _GlobWriter(survey, clues)
    found = [
        item
        for shape, paths in groups.items()
        if len(paths) >= _FEWEST_WEAK or any(clues[path].is_strong for path in paths)
        for item in writer.globs(shape, paths)
    ]
    suggestions: list[Suggestion] = []
    taken: set[str] = set()
    for glob, paths in sorted(found, key=lambda item: (-len(item[1]), item[0])):
        if new := sorted((paths - taken) & clues.keys()):
            evidence = Counter(clues[path].evidence for path in new).most_common(1)[0][0]
            more = _test_evidence(survey, glob, new[0], evidence) if len(suggestions) < 50 else ()
            suggestions.append(Suggestion(glob, frozenset(paths - taken), (evidence, *more)))
            taken |= paths
    return suggestions


def _clues(survey: FileSurvey) -> dict[str, Clue]:
    """Pick one clue for each file. A folder's clue wins, as it gives the simplest glob."""
    by_file = {clue.path: clue for clue in by_name.file_clues(survey)}
    known = {*by_file, *survey.settled}
    clues = {clue.path: clue for clue in by_tool.tool_clues(survey)} | by_file
    clues |= {clue.path: clue for clue in by_folder.mirror_clues(survey)}
    pairs = list(by_name.pair_clues(survey, known))
    known.update(clue.path for clue in pairs)
    clues |= {clue.path: clue for clue in by_folder.folder_clues(survey, known)}
    for clue in (*pairs, *by_test.named_clues(survey, known)):
        clues.setdefault(clue.path, clue)
    return {path: clue for path, clue in clues.items() if path not in survey.settled}


class _GlobWriter:
    """Find the widest globs for a clue's shape that match few files without a clue."""

    def __init__(self, survey: FileSurvey, clues: dict[str, Clue]) -> None:
        self._survey = survey
        self._clues = clues

    def globs(self, shape: str, paths: list[str]) -> Iterator[tuple[str, set[str]]]:
        roots = defaultdict(list)
        for path in paths:
            roots[self._start(shape, path)].append(path)
        alike = Counter(posixpath.basename(root) for root in roots if root)
        for name, count in alike.items():
            glob = f"**/{escape(name)}/**/{shape}"
            if count >= _ROOTS_TO_MERGE and (matched := self._precise(glob)):
                yield glob, matched
                roots = defaultdict(list, {r: p for r, p in roots.items() if p[0] not in matched})
        for root, inside in roots.items():
            yield from self._within(root, shape, inside)

    def _start(self, shape: str, path: str) -> str:
        """The widest folder to try. The test root is best, as it also covers future test cases."""
        folder, home = posixpath.dirname(path), _home(shape, path)
        root = names.test_root(folder) or folder.partition("/")[0]
        return min(root, home, key=len)

    def _within(self, folder: str, shape: str, paths: list[str]) -> Iterator[tuple[str, set[str]]]:
        """Try one glob for the whole folder. If it is imprecise, try each subfolder."""
        homes = {_home(shape, path) for path in paths}
        # A bare suffix seen in only one folder is not generalised to other folders.
        is_bare = re.fullmatch(r"\*(\.\w+)?", shape) and shape[2:] not in names.EXPECTED
        is_flat = homes == {folder} or (len(homes) == 1 and bool("/**" in shape or is_bare))
        place = f"/{escape(min(homes))}/" if is_flat else f"/{escape(folder)}/**/"
        glob = _plain(place + shape)
        matched = self._precise(glob, _PRECISION_IN_FOLDER if is_flat else _PRECISION)
        if matched and (is_flat or not self._reaches_unrelated(matched)):
            yield glob, matched
        elif is_flat and shape.count("/") == 1 and "**" not in shape:
            yield from self._within(min(homes), posixpath.basename(shape), paths)
        elif is_flat:
            for path in [path for path in paths if self._clues[path].is_strong][:_SINGLE_FILES]:
                yield _plain(f"/{escape(path)}"), {path}
        else:
            children = defaultdict(list)
            for path in paths:
                rest = _home(shape, path)[len(folder) :].lstrip("/")
                children[join(folder, rest.partition("/")[0]) if rest else folder].append(path)
            narrower = [
                item for child in children for item in self._within(child, shape, children[child])
            ]
            if len(narrower) > _FEW_GLOBS and not (matched or is_bare):
                matched = self._precise(glob, _PRECISION_IN_FOLDER)
            yield from [(glob, matched)] if matched and len(narrower) > _FEW_GLOBS else narrower

    def _reaches_unrelated(self, matched: set[str]) -> bool:
        """Whether many matched files are in a folder where no file has a clue."""
        known = {posixpath.dirname(path) for path in matched if path in self._clues}
        known = {above for folder in known for above in ancestors(folder)}
        others = (posixpath.dirname(path) for path in matched if path not in self._clues)
        strange = Counter(f for folder in others for f in ancestors(folder) if f not in known)
        return max(strange.values(), default=0) >= _UNRELATED_FILES

    def _precise(self, glob: str, precision: float = _PRECISION) -> set[str]:
        """The files that the glob would newly guard; empty if too many of them lack a clue."""
        matched = self._survey.files.matching(glob)
        if not matched.isdisjoint(self._survey.declined):
            return set()
        matched = {path for path in matched if path not in self._survey.settled}
        others = [path for path in matched if path not in self._clues]
        # Guarding even one test's source would make the hook refuse ordinary edits.
        if any(names.is_test_code(posixpath.basename(path)) for path in others):
            return set()
        return matched if len(others) <= (1 - precision) * len(matched) else set()


def _home(shape: str, path: str) -> str:
    """The folder relative to which the shape matches the path."""
    head, deep, _ = shape.partition("/**")
    if deep:
        name = head.replace("\\", "")
        return f"/{path}".rpartition(f"/{name}/")[0][1:]
    return "/".join(path.split("/")[: -1 - shape.count("/")])


def _plain(glob: str) -> str:
    """Drop the leading slash where another one anchors the glob."""
    glob = glob.lstrip("/")
    return glob if "/" in glob else f"/{glob}"


def _test_evidence(survey: FileSurvey, glob: str, path: str, known: str) -> Iterator[str]:
    """Further evidence from the nearest test that mentions the glob's distinctive word."""
    parts = [part for piece in literal_fragments(glob) for part in piece.split("/")]
    distinctive = [
        part for part in parts if len(part.strip("._-")) > 2 and not names.test_root(part)
    ]
    if not distinctive:
        return
    word = distinctive[-1]
    spelling = re.compile(f"""{re.escape(word)}(?:["'`/]|(?<=[._-])[\\w$%{{])""")
    tests = [
        test
        for test, text in survey.tests.items()
        if word in text and spelling.search(text) and test != path
    ]
    root = names.test_root(posixpath.dirname(path)) or posixpath.dirname(path)
    near = [test for test in tests if test.startswith(posixpath.dirname(root))]
    if near:
        test = max(near, key=lambda test: len(posixpath.commonpath([test, path])))
        if (flag := by_test.update_flag(survey.tests[test])) and flag not in known:
            yield f"{test} rewrites files on `{flag}`"
        elif " names " not in known and test not in known:
            yield f"{test} names `{word}`"
