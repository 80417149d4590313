"""lint-staged. It has no setting to exclude files, so its formatters are only reported."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from golden_hooks.common import layout
from golden_hooks.setup.edits.documents import listed, mapping, readable_document
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.tools.formatters import (
    FormatterConflict,
    FormatterTargets,
    alternatives,
    formatter_in,
)


def conflicts(plan: SetupPlan, targets: FormatterTargets) -> Iterator[FormatterConflict]:
    for file in targets.settings_files:
        folder, name = posixpath.split(file)
        if not re.search(r"lint-?staged|package", name) or not (paths := targets.below(folder)):
            continue
        for glob, command in _tasks(plan.repo.read_text(file), name):
            formatter = formatter_in(command)
            handled = formatter.handled(plan.repo, paths) if formatter else ()
            if path := next((path for path in handled if _matches(glob, path)), None):
                hint = "Exclude these in its own settings:\n" + "\n".join(targets.globs)
                yield FormatterConflict(file, command, layout.join(folder, path), hint)


def _tasks(text: str, name: str) -> Iterator[tuple[str, str]]:
    """The config's pairs of glob and command."""
    if name.endswith(("js", "ts")):
        # A JavaScript config can be read only if it exports a literal object.
        text = text[text.find("{") : text.rfind("}") + 1]
    tasks = readable_document(text, name)
    for glob, commands in mapping(
        tasks.get("lint-staged") if name == "package.json" else tasks
    ).items():
        yield from ((str(glob), str(command)) for command in listed(commands))


def _matches(glob: str, path: str) -> bool:
    """A glob without a slash is matched against the file's name."""
    glob = re.sub(r"@?\(([\w|]+)\)", lambda group: f"{{{group[1].replace('|', ',')}}}", glob)
    subject = path if "/" in glob else posixpath.basename(path)
    return any(fnmatchcase(subject, one.replace("**/", "*")) for one in alternatives(glob))
