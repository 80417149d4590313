"""Read and edit the workflows of GitHub Actions, whose format Gitea and Forgejo share."""

from __future__ import annotations

import glob
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from golden_hooks.common.layout import COMMENT_WORKFLOW, WORKFLOW
from golden_hooks.git.branches.main_lines import is_listed
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import left_out
from golden_hooks.setup.edits.documents import listed, mapping, readable_document
from golden_hooks.setup.edits.lines import CREATED, split_lines
from golden_hooks.setup.edits.yaml_nodes import remove_node, scalar
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.tools.ci_jobs import (
    NOT_CHECKED,
    CiJob,
    ci_text,
    fails_on_refusal,
    judges_range,
    sample_branch,
)

_PLACE_FOR_STEPS = "# Snapshots need no setup. If you pin commands, install here what they need."
_OUR_COMMENTS = (_PLACE_FOR_STEPS, "# Install here whatever your baselines' commands need.")
"""The second is in the workflows that earlier versions wrote."""


def files_in(repo: Repository, folder: str) -> list[str]:
    on_disk = sorted(glob.glob(f"{folder}/*.y*ml", root_dir=repo.top))
    return [path.replace("\\", "/") for path in (*on_disk, *left_out(repo, folder))]


def is_ours(path: str) -> bool:
    return path.rpartition("/")[2] in (WORKFLOW, COMMENT_WORKFLOW)


def jobs_in(repo: Repository, folder: str, lines: Sequence[str]) -> Iterator[CiJob]:
    for path in files_in(repo, folder):
        text = ci_text(repo, path)
        workflow = readable_document(text, path) if "golden" in text else {}
        for job in map(mapping, mapping(workflow.get("jobs")).values()):
            for step in filter(_runs_us, map(mapping, listed(job.get("steps")))):
                script = str(step.get("run", ""))
                blocks = (
                    _can_fail(job) and _can_fail(step) and (not script or fails_on_refusal(script))
                )
                yield CiJob(path, step.get("uses") or text, blocks, *_triggers(workflow, lines))


def check_text(template: str, lines: Sequence[str], action: str) -> str:
    branches = ", ".join(map(scalar, lines))  # Formatters disagree about quotes.
    return template.format(branches=branches, comment=_PLACE_FOR_STEPS, action=action)


def add_check(
    plan: SetupPlan, folder: str, template: str, lines: Sequence[str], action: str
) -> None:
    path = f"{folder}/{WORKFLOW}"
    text = check_text(template, lines, action)
    if plan.read(path) is not None:
        plan.advice.append(f"{path} does not run golden-hooks. It should read:\n{text}")
        return
    plan.write(path, CREATED + text, "checks pull requests")


def remove_check(plan: SetupPlan, folder: str) -> None:
    change = partial(without_job, name="verify", is_our_step=_runs_us)
    plan.take_out(f"{folder}/{WORKFLOW}", change, "no longer checks pull requests")


def without_job(text: str, name: str, is_our_step: Callable[[dict[Any, Any]], bool]) -> str:
    """Remove the Action's step, its job if only the checkout is left, and an empty workflow."""
    found = mapping(readable_document(text, WORKFLOW).get("jobs"))
    job = mapping(found.get(name))
    steps: Any = listed(job.get("steps"))
    ours = [number for number, step in enumerate(steps) if is_our_step(mapping(step))]
    if not ours or not any(mark in text for mark in (CREATED[:-1], *_OUR_COMMENTS)):
        return text
    others = [step for number, step in enumerate(steps) if number not in ours]
    bare = all(str(mapping(step).get("uses")).startswith("actions/checkout@") for step in others)
    if bare and len(found) == 1:
        return CREATED
    lines, positions = split_lines(text), getattr(found, "lc")  # noqa: B009
    for row in [positions.key(name)[0]] if bare else [steps.lc.item(n)[0] for n in ours[::-1]]:
        remove_node(lines, row)
    return "".join(line for line in lines if line.strip() not in _OUR_COMMENTS)


def _runs_us(step: dict[Any, Any]) -> bool:
    if "uses" not in step:
        return judges_range(str(step.get("run", "")))
    only = str(mapping(step.get("with")).get("only") or "markers")
    return bool(re.search(r"golden-hooks(@|/?$)", str(step["uses"]))) and "markers" in only


def _can_fail(scope: dict[Any, Any]) -> bool:
    """Whether a job or step runs at all, and its failure fails the workflow."""
    never = str(scope.get("if")).strip("${} ").lower() == "false"
    return not never and scope.get("continue-on-error") not in (True, "true")


def _triggers(
    workflow: dict[Any, Any], lines: Sequence[str]
) -> tuple[bool, tuple[str, ...] | None]:
    """The `requests` and `pushes` of the workflow's jobs."""
    on = workflow.get("on")
    events = on if isinstance(on, dict) else dict.fromkeys(map(str, listed(on)))
    if "workflow_call" in events or "workflow_run" in events:
        return NOT_CHECKED  # Another workflow decides.

    def starts(event: str, line: str) -> bool:
        return event in events and _admits(mapping(events[event]), sample_branch(line))

    requests = starts("push", "any-other-branch") or all(
        starts("pull_request", line) or starts("pull_request_target", line) for line in lines
    )
    return requests, tuple(line for line in lines if starts("push", line))


def _admits(filters: dict[Any, Any], branch: str) -> bool:
    """Whether an event's filters let every change to the branch start the workflow."""
    if "paths" in filters:
        return False
    if "branches" not in filters:
        only_tags = "tags" in filters and "branches-ignore" not in filters
        ignored = [str(name) for name in listed(filters.get("branches-ignore"))]
        return not only_tags and not is_listed(branch, ignored)
    globs = map(str, listed(filters["branches"]))
    matching = [name for name in globs if is_listed(branch, [name.lstrip("!")])]
    return bool(matching) and not matching[-1].startswith("!")
