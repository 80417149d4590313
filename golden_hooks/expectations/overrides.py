"""New files that change what an existing test expects, without touching any of its files."""

from __future__ import annotations

import re


def pg_regress(path: str) -> tuple[str, ...]:
    """A test passes if its output equals `NAME.out` or any of `NAME_0.out` to `NAME_9.out`."""
    variant = re.fullmatch(r"(?s)((?:.*/)?expected/[^/]+)_[0-9]\.out", path)
    return (f"{variant[1]}.out",) if variant else ()


def compiletest(path: str) -> tuple[str, ...]:
    """`NAME.rs` expects no output until it has a `NAME.stderr`, and prefers `NAME.MODE.stderr`.

    Its suites are folders inside `tests/`. A file directly in `tests/` is one of Cargo's, which
    holds many tests and may well gain another.
    """
    *folders, name = path.split("/")
    if not name.endswith((".stderr", ".stdout")) or {"tests", "test"}.isdisjoint(folders[:-1]):
        return ()
    # Up to three parts may follow the name, as in `NAME.REVISION.MODE.64bit.stderr`.
    stems = dict.fromkeys(name.rsplit(".", parts)[0] for parts in range(1, 5))
    return tuple("/".join((*folders, f"{stem}.rs")) for stem in stems)
