"""Run `--only-if` and `--variant`, which say whether a baseline applies here, and which output."""

from __future__ import annotations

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
from golden_hooks.git.workspace import link_ignored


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
        if _exit_without_project(what, command, meta, place) not in (None, code):
            raise BaselineFault(
                "condition-failed",
                f"{what} depends on files of the project, so editing them could switch the "
                "baseline off with no marker",
                "write the whole test in the command, and ask only about the machine or about "
                "git-ignored files",
            )
        return f"{what} does not hold" if code else ""

    return place.site.once(("only if", command, *_setting(meta, place)), ask)


def _exit_without_project(what: str, command: str, meta: Meta, place: Place) -> int | None:
    """Run a condition in a folder that has only the git-ignored paths. None without git."""
    if (repo := place.site.repo) is None:
        return None
    root = os.path.join(repo.scratch_folder(), os.path.basename(repo.top))
    own = place.within(root)
    os.makedirs(own.home)
    link_ignored(repo, root)
    try:
        return run(what, command, meta, own, recorded_exit=127, root=root).exit_code
    except BaselineFault:
        return -1  # It ran in the project, so what it lacks here is one of the project's files.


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
            return key
        fix = "make it print one short line of letters, digits, spaces, '.', '_' and '-'"
        raise BaselineFault("condition-failed", cause, fix)

    return meta._replace(key=place.site.once(("variant", command, *_setting(meta, place)), ask))


def with_stored_result(meta: Meta, read: Callable[[str], bytes | None]) -> Meta:
    """Fill in the result that is stored for the key of `meta`, if it has one. Raises Damage."""
    return with_result(meta, meta.key, read(meta.path_of(layout.RESULT))) if meta.key else meta


def _setting(meta: Meta, place: Place) -> tuple[object, ...]:
    return place.home, frozenset(meta.env.items()), meta.plain_terminal
