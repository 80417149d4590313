"""Prettier: our lines in the `.prettierignore` of each folder that it is run in."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import partial

from golden_hooks.common import layout
from golden_hooks.common.globs import PathList
from golden_hooks.git.worktree import addable_paths
from golden_hooks.setup.edits.lines import with_block, without_blocks
from golden_hooks.setup.plan import SetupPlan, run_init
from golden_hooks.setup.tools import lefthook, linked, precommit, scripts
from golden_hooks.setup.tools.formatters import PRETTIER, FormatterConflict, FormatterTargets

_IGNORE = ".prettierignore"
_OTHER_TOOLS = (".gitignore", ".dockerignore")


def add_exclusions(plan: SetupPlan, targets: FormatterTargets) -> None:
    for folder, file in _ignore_files(plan, targets):
        if not _is_shared(plan, file) and _first_unignored(plan, targets, folder, file):
            lines = [line for glob in targets.globs if (line := _within(folder, glob))]
            plan.add(file, partial(with_block, lines=lines), "keeps prettier off guarded files")


def conflicts(plan: SetupPlan, targets: FormatterTargets) -> Iterator[FormatterConflict]:
    for folder, file in _ignore_files(plan, targets):
        if path := _first_unignored(plan, targets, folder, file):
            hint = f"Add the guarded files to {file}. {run_init()}"
            if _is_shared(plan, file):
                hint = f"Other tools read {file} too. Give prettier a {_IGNORE} of its own. "
                hint += run_init()
            yield FormatterConflict(file, "prettier", layout.join(folder, path), hint)


def remove_exclusions(plan: SetupPlan) -> None:
    for file in addable_paths(plan.repo):
        if file.endswith("ignore") and not os.path.isdir(plan.repo.absolute(file)):
            plan.take_out(file, without_blocks, "no longer lists guarded files")


def _ignore_files(plan: SetupPlan, targets: FormatterTargets) -> list[tuple[str, str]]:
    """Each folder in which prettier is run, with the ignore file that it reads there."""
    repo = plan.repo
    found: dict[tuple[str, str], None] = {}
    runners = (lefthook.find(repo), precommit.config_file(repo), ".husky/pre-commit")
    for path in (*targets.settings_files, *filter(None, runners)):
        folder, name = posixpath.split(path) if path not in runners else ("", path)
        if folder and not targets.below(folder):
            continue
        text = "\n".join(scripts.commands(linked.current_text(repo, path)))
        # If a package only depends on prettier or configures it, assume that it runs from the top.
        runs_here = name == _IGNORE or re.search(r"(prettier|oxfmt) |pretty-quick", text)
        if runs_here or re.search(PRETTIER.pattern, text) or "prettier" in name:
            calls = "\n".join(re.findall(r"prettier [^\n;&|]*", text))
            named = re.findall(r"--ignore-path[ =]([\w./-]*ignore)\b", calls)
            # With `--ignore-path`, prettier reads no other file.
            own = min(named, key=lambda file: not _is_prettiers(file), default=_IGNORE)
            folder = folder if runs_here else ""
            own = posixpath.normpath(layout.join(folder, own))
            if plan.may_write(own):
                found[posixpath.dirname(own), own] = None
    return list(found)


def _is_shared(plan: SetupPlan, file: str) -> bool:
    """Whether git or Docker also reads the file, and would then leave guarded files out."""
    location = plan.repo.absolute(file)
    real, folder = os.path.realpath(location), os.path.dirname(location)
    others = (os.path.realpath(os.path.join(folder, name)) for name in _OTHER_TOOLS)
    return real in others or not _is_prettiers(real)


def _is_prettiers(file: str) -> bool:
    return file.endswith("ignore") and not file.endswith(_OTHER_TOOLS)


def _first_unignored(
    plan: SetupPlan, targets: FormatterTargets, folder: str, file: str
) -> str | None:
    """A guarded file in the folder that prettier would format despite this ignore file."""
    lines = [line for line in (plan.read(file) or "").splitlines() if line.strip(" !/")]
    handled = PathList(PRETTIER.handled(plan.repo, targets.below(folder)))
    ignored = handled.matching(*(line for line in lines if not line.startswith("#")))
    return next((path for path in handled.paths if path not in ignored), None)


def _within(folder: str, glob: str) -> str | None:
    """Rewrite a top-level ignore line for a subfolder; None if it matches nothing there."""
    if not folder or "/" not in glob.rstrip("/"):
        return glob
    parts = glob.lstrip("/").split("/")
    for name in folder.split("/"):
        if parts[0] == "**":
            return "/".join(parts)
        if not fnmatchcase(name, parts.pop(0)):
            return None
        if not any(parts):
            return "*"
    return "/" + "/".join(parts)
