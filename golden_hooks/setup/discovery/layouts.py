"""Tell which presets a repository needs."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from golden_hooks.common.globs import Globs, PathList
from golden_hooks.config.presets import PRESETS
from golden_hooks.setup.discovery import names

_ORDINARY_WORDS = frozenset({"*.approved.*", "*.verified.*", "*.received.*"})
_ORDINARY_NAMES = Globs(_ORDINARY_WORDS)


def snapshots_of(name: str, files: PathList) -> set[str]:
    named = files.matching(*PRESETS[name].snapshots)
    return named - PathList(named).matching(*PRESETS[name].pending)


def detect(
    files: PathList,
    settled: Collection[str],
    chosen: Collection[str],
    project: PathList | None = None,
) -> dict[str, set[str]]:
    """Each further preset whose layout is among the files, with those that it would guard."""
    found: dict[str, set[str]] = {}
    rest = PathList(path for path in files.paths if path not in settled) if settled else files
    taken: set[str] = set()
    for name, preset in PRESETS.items():
        if name in chosen or not (matched := snapshots_of(name, rest) - taken):
            continue
        signs = PathList(matched).matching(*preset.signature) if preset.signature else matched
        if _any_telling(signs) and _fits(name, project or files):
            found[name] = matched
            taken |= matched
    return found


def detect_pending(files: PathList, waiting: PathList, chosen: Collection[str]) -> list[str]:
    """The further presets that the `waiting` files call for, as before a first snapshot."""
    found = []
    refused = waiting.matching(*(glob for name in chosen for glob in PRESETS[name].pending))
    for name, preset in PRESETS.items():
        pending = waiting.matching(*preset.pending) - refused
        if _any_telling(pending) and _fits(name, files):
            found.append(name)
            refused |= pending
    return found


def mistaken_sources(files: PathList, presets: Iterable[str]) -> list[str]:
    """The program's own sources that a glob such as `*.received.*` would take for output."""
    rows = [PRESETS[name] for name in presets]
    globs = [glob for row in rows for glob in (*row.snapshots, *row.pending)]
    return sorted(filter(_is_mistaken, files.matching(*_ORDINARY_WORDS.intersection(globs))))


def _is_mistaken(path: str) -> bool:
    return names.is_product_code(path) and _ORDINARY_NAMES.matches(path)


def _any_telling(paths: Iterable[str]) -> bool:
    return any(
        not _is_mistaken(path) and not names.is_vendored(path.rpartition("/")[0]) for path in paths
    )


def _fits(name: str, files: PathList) -> bool:
    project = PRESETS[name].project
    return not project or bool(files.matching(*project))
