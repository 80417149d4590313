"""Find the formats that only a section guards: FileCheck, doctest and Go's examples."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from golden_hooks.common.globs import escape
from golden_hooks.config import names
from golden_hooks.expectations.inline.table import Readers, Section, count_snapshots
from golden_hooks.guard.scope import GuardedFiles
from golden_hooks.setup.discovery.suggestions import Suggestion
from golden_hooks.setup.discovery.survey import FileSurvey, join

_FILES_READ = 5000
"""For each format. A glob that is found from some files also takes in those that were not read."""
_PAGES = ("py", "rst", "md", "txt")
_RUNNERS = ("pytest.ini", "Makefile", "noxfile.py", "conf.py", "conftest.py")


class _Kind(NamedTuple):
    format: str
    evidence: str
    glob: Callable[[str], str | None]
    """The glob for a file that may be of this kind; None if it cannot be."""
    sign: str = ""
    """A regular expression that the file must hold too."""


def _lit_glob(path: str) -> str | None:
    root, end = names.test_root(path.rpartition("/")[0]), names.suffix(path)
    return f"{escape(root)}/**/*.{escape(end)}" if root and end else None


def _doctest_glob(path: str) -> str | None:
    return f"*.{end}" if (end := names.suffix(path)) in _PAGES else None


def _go_glob(path: str) -> str | None:
    return "*_test.go" if path.endswith("_test.go") else None


_FILECHECK = _Kind("filecheck", "FileCheck's directives", _lit_glob, "RUN:")
_DOCTEST = _Kind("doctest", "doctest's examples", _doctest_glob)
_GO_EXAMPLES = _Kind("go-example", "Go's examples", _go_glob)


class SectionSearch:
    def __init__(self, survey: FileSurvey, guarded: GuardedFiles) -> None:
        self._survey, self._guarded = survey, guarded
        self.unread: set[str] = set()
        """The files that were left out because of the limit."""
        kinds = [_FILECHECK, _GO_EXAMPLES, *([_DOCTEST] if self._runs_doctest() else [])]
        self.suggestions = [found for kind in kinds for found in self._suggestions(kind)]

    def _suggestions(self, kind: _Kind) -> Iterator[Suggestion]:
        survey, section = self._survey, Section(kind.format)
        paths = (join(folder, name) for folder, found in survey.folders.items() for name in found)
        globs = {
            path: glob
            for path in paths
            if (glob := kind.glob(path)) and path not in survey.settled
            if section not in self._guarded.readers(path).sections
        }
        self.unread.update(list(globs)[_FILES_READ:])
        texts = ((path, survey.read(path)) for path in list(globs)[:_FILES_READ])
        files = ((path, text.encode()) for path, text in texts if re.search(kind.sign, text))
        holders = defaultdict(set)
        for path in count_snapshots(files, lambda path: Readers(False, (section,))).counts:
            holders[globs[path]].add(path)
        for glob, found in sorted(holders.items()):
            yield Suggestion(glob, frozenset(found), (kind.evidence,), kind.format)

    def _runs_doctest(self) -> bool:
        """Many pages show `>>>` that nothing runs, so the project must mention the tool."""
        survey = self._survey
        runners = sorted(survey.files.matching(*_RUNNERS), key=len)[:20]
        texts = (*survey.tests.values(), *map(survey.read, runners))
        return bool(survey.manifest_listing("doctest")) or any(
            re.search(r"doctest(?!\.h)\b", text) for text in texts if "doctest" in text
        )
