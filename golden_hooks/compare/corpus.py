"""Build the cases: find the corpus files, and derive mutated inputs and scenarios from them.

The files are copied to a scratch folder, so that they cannot change during the run.
"""

from __future__ import annotations

import glob
import hashlib
import itertools
import os
import posixpath
import random
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from golden_hooks.common import process
from golden_hooks.common.errors import GoldenHooksError, UsageError
from golden_hooks.common.files import is_inside
from golden_hooks.compare.settings import Settings
from golden_hooks.git.repository import Repository

INPUT_FOLDER = "golden-input"
MUTANT_LIMIT = 1000
_NUMBER = re.compile(rb"(?<![\w.])-?\d+(?:\.\d+)?(?![\w.])")
_WORD = re.compile(rb"\w+")
_EDGES = (0, -1, 2**31 - 1, 2**31, -(2**31) - 1, 2**53 + 1, 2**63, -(2**63) - 1, "1e308", "-0.0")
_FIELD = b"golden_unknown"
# For each syntax: where a field can be inserted, and the field. The first match is used.
_SYNTAXES = (
    (rb'\{(?=\s*")', b'"%b": 1, ' % _FIELD),
    (rb"\A\s*\[?\s*\{(?=\s*\})", b'"%b": 1' % _FIELD),
    (rb"<[A-Za-z][\w:.-]*(?=[\s/>])", b' %b="1"' % _FIELD),
    (rb"(?m)^(?=[\w.-]+ ?=)", b"%b=1\n" % _FIELD),
    (rb"(?m)^(?=[\w.-]+:\s)", b"%b: 1\n" % _FIELD),
    (rb"(?m)^[^\r\n,]*,[^\r\n]*", b",%b" % _FIELD),
)


class Case(NamedTuple):
    source: str
    """The corpus file: relative to the top of the repository, or absolute if it is outside."""
    saved: str
    """The path of the scratch copy of the input."""
    sha256: str
    mutation: str = ""
    scenario: str = ""

    @property
    def name(self) -> str:
        return "#".join(filter(None, (self.source, self.mutation, self.scenario)))

    @property
    def argument(self) -> str:
        """The input path that is passed to the command.

        It differs from the file's own path: a corpus may hold the program's sources, and the
        reference would then run the candidate's. The folder prefix also keeps a name from being
        read as an option.
        """
        return f"{INPUT_FOLDER}/{self.portable_source}"

    @property
    def portable_source(self) -> str:
        """The source's path, or only its file name if it is outside the repository."""
        return os.path.basename(self.source) if os.path.isabs(self.source) else self.source

    def read(self) -> bytes:
        with open(self.saved, "rb") as stream:
            return stream.read()


class Corpus(NamedTuple):
    files: list[Case]
    unmatched: list[str]
    """The globs that found no file."""
    control: Case | None
    cases: list[Case]
    """The cases to replay: the files and those derived from them, or a selected subset."""
    total: int

    @property
    def digest(self) -> str:
        listing = "".join(f"{file.sha256} {file.source}\0" for file in self.files)
        return hashlib.sha256(os.fsencode(listing)).hexdigest()


def copy_corpus(repo: Repository, settings: Settings) -> Corpus:
    store = _Store(repo)
    found = {pattern: _sources(repo, settings, pattern, wild=True) for pattern in settings.corpus}
    files = [store.file(source) for source in sorted(set().union(*found.values()))]
    control = files[0] if files else None
    if settings.control is not None:
        named = _sources(repo, settings, settings.control, wild=False)
        if len(named) != 1:
            raise UsageError(f"the control {settings.control} is not a file", "check the path")
        control = store.file(named.pop())
    cases = [case for file in files for case in _derived(file, settings, store)]
    unmatched = [pattern for pattern, sources in found.items() if not sources]
    return Corpus(files, unmatched, control, _chosen(cases, settings), len(cases))


def _sources(repo: Repository, settings: Settings, pattern: str, *, wild: bool) -> set[str]:
    start = repo.absolute(settings.folder)
    named = os.path.normpath(os.path.join(start, pattern))
    inward = named.startswith(os.path.join(repo.top, "")) or named == repo.top
    if pattern in settings.confined and not inward:
        raise UsageError(
            f"the config names {pattern}, outside the repository", "give it on the command line"
        )
    matches = _matches(pattern, start) if wild else []
    matches += [pattern] if os.path.lexists(named) else []
    sources = set()
    for path in (file for match in matches for file in _files(os.path.join(start, match))):
        if not is_inside(path, repo.top):
            if inward:
                raise GoldenHooksError(
                    f"{os.path.relpath(path, start)} leads outside the repository",
                    "name its real place on the command line, or narrow the glob",
                )
            sources.add(os.path.normpath(path))
        else:
            relative = repo.relative(path)
            sources.add(os.path.normpath(path) if relative.startswith("../") else relative)
    return sources


def _matches(pattern: str, start: str) -> list[str]:
    """List the files that a glob matches. A folder is expanded only if it is named literally."""
    found = glob.glob(pattern, root_dir=start, recursive=True)
    return [match for match in found if not os.path.isdir(os.path.join(start, match))]


def _files(path: str) -> Iterator[str]:
    def fail(error: OSError) -> None:
        raise error

    if not os.path.isdir(path):
        yield path
        return
    for folder, folders, names in os.walk(path, onerror=fail):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (os.path.join(folder, name) for name in names if not name.startswith("."))


class _Store:
    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._folder = repo.scratch_folder()
        self._numbers = itertools.count()

    def file(self, source: str) -> Case:
        path = self._repo.absolute(source)
        if not os.path.isfile(path):
            raise GoldenHooksError(f"{source} is not a readable file", "fix it or narrow the glob")
        if os.path.getsize(path) > process.OUTPUT_LIMIT:
            raise GoldenHooksError(f"{source} is larger than 256 MiB", "use a smaller input")
        with open(path, "rb") as stream:
            return self.keep(source, stream.read())

    def keep(self, source: str, data: bytes, mutation: str = "") -> Case:
        saved = os.path.join(self._folder, str(next(self._numbers)))
        with open(saved, "wb") as stream:
            stream.write(data)
        os.chmod(saved, 0o755 if os.stat(self._repo.absolute(source)).st_mode & 0o100 else 0o644)
        return Case(source, saved, hashlib.sha256(data).hexdigest(), mutation)


def _derived(file: Case, settings: Settings, store: _Store) -> Iterator[Case]:
    yield file
    if settings.mutate:
        name = posixpath.basename(file.argument)
        for label, data in mutants(name, file.read(), settings.mutate, settings.seed):
            yield store.keep(file.source, data, label)
    yield from (file._replace(scenario=scenario) for scenario in settings.scenarios)


def _chosen(cases: list[Case], settings: Settings) -> list[Case]:
    if settings.only and cases:
        for name in sorted(set(settings.only).difference(case.name for case in cases)):
            raise UsageError(
                f"no case is called {name}", f"write it as the report does, such as {cases[0].name}"
            )
        cases = [case for case in cases if case.name in settings.only]
    return [case for position, case in enumerate(cases) if settings.shard.takes(position)]


def mutants(name: str, data: bytes, count: int, seed: int) -> Iterator[tuple[str, bytes]]:
    """Yield up to `count` distinct edge-case inputs with labels. One seed gives the same ones."""
    # Seeded for each file, so that a file's mutants do not depend on the rest of the corpus.
    chance = random.Random(b"%d:%b" % (seed, os.fsencode(name)))
    seen = {data}
    for _, (kind, derive) in zip(range(count * 8), itertools.cycle(_KINDS.items()), strict=False):
        if len(seen) <= count and (mutant := derive(data, chance)) not in seen:
            seen.add(mutant)
            yield f"{kind}-{len(seen) - 1}", mutant


def _truncated(data: bytes, chance: random.Random) -> bytes:
    return data[: chance.randrange(1, max(len(data), 2))]


def _boundary(data: bytes, chance: random.Random) -> bytes:
    if numbers := [match.span() for match in _NUMBER.finditer(data)]:
        (start, end), value = chance.choice(numbers), str(chance.choice(_EDGES)).encode()
    else:
        start, end = chance.choice([match.span() for match in _WORD.finditer(data)] or [(0, 0)])
        value = b"x" * chance.choice((0, 255, 256, 4096, 65536))
    return data[:start] + value + data[end:]


def _unknown_field(data: bytes, chance: random.Random) -> bytes:
    for pattern, field in _SYNTAXES:
        if places := [match.end() for match in re.finditer(pattern, data)]:
            at = chance.choice(places)
            return data[:at] + field + data[at:]
    return b"%b%b%b\n" % (data, b"" if data.endswith(b"\n") else b"\n", _FIELD)


_KINDS: dict[str, Callable[[bytes, random.Random], bytes]] = {
    "empty": lambda data, chance: b"",
    "truncated": _truncated,
    "boundary": _boundary,
    "unknown-field": _unknown_field,
}
