"""Run `--only-if` and `--variant`, which say whether a baseline applies here, and which output."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Callable

from golden_hooks.baselines.capture import last_words, run
from golden_hooks.baselines.faults import BaselineFault
from golden_hooks.baselines.format.meta import Meta, with_result
from golden_hooks.baselines.format.names import FAMILY_LENGTH_LIMIT, name_problem
from golden_hooks.baselines.site import Place
from golden_hooks.common import layout, process
from golden_hooks.common.text import clipped, decode


def skip_reason(meta: Meta, place: Place) -> str:
    """Why the baseline is skipped here; empty if it is not. Raises BaselineFault."""
    if not (command := meta.only_if):
        return ""

    def ask() -> str:
        what = f"--only-if `{command}`"
        outcome = run(what, command, meta, place, recorded_exit=127)
        code, said = outcome.exit_code, last_words(outcome.stderr)
        # `command -v` answers 127 in silence. A mistyped command would be skipped for ever.
        if code < 0 or (said and code in (2, *process.CANNOT_START)):
            raise BaselineFault(
                "condition-failed",
                f"{what} gave no answer (exit code {code}){said}",
                "make it exit with 0 or 1; to ask for a program, use: command -v PROGRAM",
            )
        _require_same_without_project(what, command, meta, place, code)
        return f"{what} does not hold" if code else ""

    return place.site.once(("only if", command, *_setting(meta, place)), ask)


def _require_same_without_project(
    what: str, command: str, meta: Meta, place: Place, code: int, stdout: bytes | None = None
) -> None:
    """Ask again in a stand-in for the project, and raise if the answer differs. Needs git."""
    if (repo := place.site.repo) is None:
        return
    from golden_hooks.baselines.stand_in import build_stand_in  # Few baselines need it.

    root, traps = build_stand_in(repo, place)
    searched = {**place.site.variables(root), **meta.env}.get("PYTHONPATH")
    env = {**meta.env, "PYTHONPATH": os.pathsep.join(filter(None, (traps, searched)))}
    # It ran in the project, so if it cannot start here, it lacks one of the project's files.
    with contextlib.suppress(BaselineFault):
        again = run(what, command, meta._replace(env=env), place.within(root), 127, root=root)
        if again.exit_code == code and stdout in (None, again.stdout):
            return
    raise BaselineFault(
        "condition-failed",
        f"{what} depends on the project's files or code, so an edit could change its answer "
        "with no marker",
        "write the whole test in the command, and ask only about the machine or about "
        "git-ignored files",
    )


def with_key(meta: Meta, place: Place) -> Meta:
    """Return `meta` with the key that its `--variant` prints. Raises BaselineFault."""
    if not (command := meta.variant):
        return meta._replace(key=None)

    def ask() -> str:
        what = f"--variant `{command}`"
        outcome = run(what, command, meta, place)
        printed = decode(outcome.stdout).strip()
        key = re.sub(r"[ \t]+", "-", printed).lower()
        if outcome.exit_code:
            cause = f"{what} failed with exit code {outcome.exit_code}{last_words(outcome.stderr)}"
        elif name_problem(key) or len(key) > FAMILY_LENGTH_LIMIT:
            cause = f"{what} printed '{clipped(printed, 80)}', which cannot name a folder"
        else:
            _require_same_without_project(what, command, meta, place, 0, outcome.stdout)
            return key
        fix = "make it print one short line of letters, digits, spaces, '.', '_' and '-'"
        raise BaselineFault("condition-failed", cause, fix)

    return meta._replace(key=place.site.once(("variant", command, *_setting(meta, place)), ask))


def with_stored_result(meta: Meta, read: Callable[[str], bytes | None]) -> Meta:
    """Fill in the result that is stored for the key of `meta`, if it has one. Raises Damage."""
    return with_result(meta, meta.key, read(meta.path_of(layout.RESULT))) if meta.key else meta


def _setting(meta: Meta, place: Place) -> tuple[object, ...]:
    return place.home, frozenset(meta.env.items()), meta.plain_terminal
