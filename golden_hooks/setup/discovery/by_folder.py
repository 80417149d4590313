"""Clues from folder names, such as `expected/`, or `target/` beside `source/`."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache

from golden_hooks.common.globs import escape
from golden_hooks.config import names
from golden_hooks.config.names import EXPECTED, FIXTURE, INPUT, PRODUCED
from golden_hooks.setup.discovery.survey import Clue, FileSurvey, ancestors, join

_ROLES = EXPECTED | PRODUCED | INPUT | FIXTURE
_SUITES = frozenset(
    {"expect", "golden", "goldens", "snapshot", "snapshots", "baseline", "approvals"}
)
"""Names that may also be those of a whole test suite, including its inputs and code."""
_DATA = frozenset({"assets", "cases", "data", "fixtures", "samples"})


def folder_clues(survey: FileSurvey, known: set[str]) -> Iterator[Clue]:
    """Clues for files in folders named for outputs. `known` are the outputs found so far."""
    held: dict[str, list[str]] = defaultdict(list)
    for folder, found in survey.folders.items():
        if home := _output_folder(_outside_git(survey, folder)):
            held[home] += [join(folder, name) for name in found if not names.is_housekeeping(name)]
    inner = Counter(above for home, paths in held.items() for above in ancestors(home) if paths)
    inputs = survey.input_folders
    for home, paths in held.items():
        parent, _, name = home.rpartition("/")
        role = set(names.role_words(name))
        data = [path for path in paths if role == {"expected"} or not _is_input(path)]
        if role <= _SUITES:
            # If the folder is a suite with its own output folders or files, the rest are inputs.
            if inner[home] > 1 or 4 * sum(path in known for path in paths) >= len(paths):
                continue
            if not any(map(str.isupper, name)) and _is_package(paths):
                data = [path for path in data if not names.is_code(path)]
        tests = sum(names.is_test_code(path.rpartition("/")[2]) for path in paths)
        if 3 * tests > len(paths) and parent not in inputs and "expected" not in role:
            continue
        if evidence := _folder_evidence(survey, home, data, parent in inputs):
            for path in data:
                kind = "" if len(data) == len(paths) else _kind(path)
                yield Clue(path, f"{escape(name)}/**{kind}", evidence)


def mirror_clues(survey: FileSurvey) -> Iterator[Clue]:
    """Clues for a folder whose file names repeat those of a sibling folder of inputs."""
    sources = {
        parent: source
        for parent, source in survey.input_folders.items()
        if names.test_root(parent) and not source.endswith(("/src", "/code"))
    }
    for folder in survey.test_folders:
        parent, _, name = folder.rpartition("/")
        if name in _DATA and names.test_root(parent):
            sources.setdefault(parent, folder)
    tops = [("", top) for top in ("test", "tests") if survey.files.starting_with(f"{top}/")]
    for parent, source in (*sources.items(), *tops[:1]):
        cases = defaultdict(list)
        for path in survey.files.starting_with(join(parent, "")):
            child, slash, rest = path[len(join(parent, "")) :].partition("/")
            if slash:
                cases[child].append((rest.partition(".")[0], path))
        given = {case for case, _ in cases.pop(source.rpartition("/")[2], ())}
        for child, found in cases.items():
            shared = sum(case in given for case, _ in found) if len(given) >= 3 else 0
            role = set(names.words(child))
            # At the top, `lib/` also mirrors `test/`, so the folder must be named for outputs.
            may_hold = role.isdisjoint(INPUT | FIXTURE) if parent else role <= EXPECTED | PRODUCED
            if source.rpartition("/")[2] in _DATA:  # Test code is also named after its data files.
                may_hold &= not any(names.is_code(path) for _, path in found)
            if may_hold and shared >= max(3, 0.8 * len(found)):
                evidence = f"named like the inputs in {source}/"
                yield from (Clue(path, f"{escape(child)}/**", evidence) for _, path in found)


def _outside_git(survey: FileSurvey, folder: str) -> str:
    """The stored git directory that holds this folder, or else the folder. Git names its `refs`."""
    if "/refs" not in folder:
        return folder
    return next((at for at in ancestors(folder) if "HEAD" in survey.folders.get(at, ())), folder)


@lru_cache(maxsize=4096)
def _names_a_role(name: str) -> bool:
    return not _ROLES.isdisjoint(names.words(name))


def _output_folder(folder: str) -> str | None:
    """The innermost enclosing folder named for outputs; None if one for inputs is inside it."""
    produced = None
    for above in ancestors(folder):
        if not _names_a_role(above.rpartition("/")[2]):
            continue
        found = names.role_words(above.rpartition("/")[2])
        if found[0] == "expected" or (len(found) <= 2 and not EXPECTED.isdisjoint(found)):
            # Everything under `expected/` is output, even `expected/src/`.
            if produced != "" or _SUITES.isdisjoint(found):
                return above
        elif produced is None and len(found) == 1:
            if found[0] in PRODUCED:
                produced = above
            elif found[0] in INPUT or found[0] in FIXTURE:
                produced = ""
        elif produced is None and found[-1] in ("output", "outputs", "results"):
            produced = above
    return produced or None


def _folder_evidence(
    survey: FileSurvey, home: str, data: list[str], has_inputs: bool
) -> str | None:
    """Why the folder `home` seems to hold expected outputs; None if it does not."""
    parent, _, name = home.rpartition("/")
    role, among_tests = set(names.role_words(name)), names.test_root(home) is not None
    if not data:
        return None
    if has_inputs and (among_tests or "expected" in role):
        return f"in `{name}/`, beside a folder of inputs"
    # A folder such as `adding-snapshots/` or `reference/` that holds code is a test case on that
    # topic.
    is_vague = "expected" not in role and not (role & EXPECTED and len(role) == 1)
    if is_vague and role - {"out", "output"} and any(map(names.is_code, data)):
        return None
    # So is `chart-snapshot/`, whatever it holds: a folder of many snapshots has a plural name.
    if is_vague and "snapshot" in role:
        return None
    if role & EXPECTED:
        beside_tests = any(map(names.is_test_code, survey.folders.get(parent, ())))
        if among_tests and (role - _SUITES or names.test_root(parent) or not _is_package(data)):
            return f"in `{name}/`, among tests"
        if (beside_tests or "expected" in role) and not _is_package(data):
            return f"in `{name}/`"
        return None
    is_plain = len(role) == 1 or role <= PRODUCED or "results" in role
    # `inputs/refs/` holds what the inputs refer to.
    is_input = not INPUT.isdisjoint(set(names.words(parent)) - {"src"})
    if among_tests and is_plain and not is_input and not _is_package(data):
        return f"in `{name}/`, among tests"
    return None


def _is_package(paths: list[str]) -> bool:
    """Whether most of the files are source code in one language."""
    kinds = Counter(names.suffix(path) for path in paths if names.is_code(path))
    return 2 * max(kinds.values(), default=0) > len(paths)


def _is_input(path: str) -> bool:
    name = path.rpartition("/")[2]
    return not {"in", "input"}.isdisjoint(name.lower().split("."))


def _kind(path: str) -> str:
    """The end of a glob for files like this one: its suffix, or else its name."""
    end = names.suffix(path)
    return f"/*.{escape(end)}" if end else f"/{escape(path.rpartition('/')[2])}"
