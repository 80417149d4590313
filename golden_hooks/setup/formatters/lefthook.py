"""The formatters that lefthook runs, each of which takes a list of globs to `exclude`."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial

from golden_hooks.setup.edits.lines import ADDED
from golden_hooks.setup.edits.yaml_nodes import with_child
from golden_hooks.setup.formatters.known import FormatterConflict, alternatives, formatter_in
from golden_hooks.setup.formatters.targets import FormatterTargets
from golden_hooks.setup.installed import lefthook
from golden_hooks.setup.installed.documents import readable_document
from golden_hooks.setup.plan import SetupPlan


def add_exclusions(plan: SetupPlan, targets: FormatterTargets) -> None:
    file = lefthook.config_file(plan.repo)
    if file is None or not file.endswith((".yml", ".yaml")):
        return
    for job, _ in list(_reaching(plan, file, targets)):
        new = [glob for glob in _globs(targets) if glob not in job.setting("exclude")]
        items = "".join(f"- {json.dumps(glob)} {ADDED}\n" for glob in new)
        # A command that is given no files finds them by itself, whatever lefthook excludes.
        if "_files}" in job.command or "{files}" in job.command:
            change = partial(with_child, keys=(*job.keys, "exclude"), child=items)
            plan.add(file, change, "kept formatters off guarded files")


def conflicts(plan: SetupPlan, targets: FormatterTargets) -> Iterator[FormatterConflict]:
    if file := lefthook.config_file(plan.repo):
        hint = f"Exclude these, in the job or the tool's settings:\n{json.dumps(_globs(targets))}"
        yield from (
            FormatterConflict(file, job.name, path, hint)
            for job, path in _reaching(plan, file, targets)
        )


def _reaching(
    plan: SetupPlan, file: str, targets: FormatterTargets
) -> Iterator[tuple[lefthook.LefthookJob, str]]:
    for job in lefthook.jobs(readable_document(plan.read(file) or "", file), "pre-commit"):
        formatter = formatter_in(job.command)
        root = str([*job.setting("root"), ""][0]).removeprefix("./")
        globs, excluded = job.setting("glob") or ["*"], job.setting("exclude")
        for path in formatter.handled(plan.repo, targets.files.paths) if formatter else ():
            if path.startswith(root) and _matches(globs, path) and not _matches(excluded, path):
                yield job, path
                break


def _matches(globs: Sequence[object], path: str) -> bool:
    """In lefthook's default matcher, `*` crosses slashes."""
    return any(fnmatchcase(path, one) for glob in globs for one in alternatives(str(glob)))


def _globs(targets: FormatterTargets) -> list[str]:
    """Each line of an ignore file as globs that hold under both of lefthook's matchers."""
    result = []
    for line in targets.globs:
        anywhere = "/" not in line.rstrip("/") or line.startswith("**/")
        body = line.removeprefix("**/").lstrip("/")
        ends = [f"{body}**"] if body.endswith("/") else [body]
        ends += [] if "*" in body or body.endswith("/") else [f"{body}/**"]
        result += [start + end for end in ends for start in ("", "**/")[: 1 + anywhere]]
    return list(dict.fromkeys(result))
