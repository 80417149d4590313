"""The GitLab job, for merge requests, merged results and pushes to a main line."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from golden_hooks.git.repository import Repository
from golden_hooks.setup.edits.documents import listed, mapping, readable_document
from golden_hooks.setup.edits.lines import ADDED
from golden_hooks.setup.edits.yaml_nodes import scalar, with_child, without_added_nodes
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.source import Origin, requirement
from golden_hooks.setup.tools import gitlab_rules as rules
from golden_hooks.setup.tools.ci_jobs import (
    CiJob,
    ci_text,
    fails_on_refusal,
    judges_range,
    sample_branch,
)

NAME = "GitLab"
REQUESTS = "merge requests"
CONFIG = ".gitlab-ci.yml"
# In a merged result the diff's base is the fork point, from which the target's own changes would be
# judged too. The previous tip is all zeros for a new branch and a scheduled or manual pipeline.
_TEMPLATE = """\
golden-hooks: {mark}
  image: python:3.13
  stage: {stage}
  needs: []
  inherit:
    default: [tags]
  variables:
    GIT_DEPTH: "0"
  rules:
{rules}
  before_script:
    - pip install {requirement}
  script:
    - |
      base=${{CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${{CI_MERGE_REQUEST_DIFF_BASE_SHA:-{pushed}}}}}
      case $base in *[!0]*) ;; *) base=origin/$CI_DEFAULT_BRANCH ;; esac
      git cat-file -e "$base" 2>/dev/null || git fetch origin "$base"
      golden-hooks verify --all --base "$base" --format html >golden-hooks.html || true
      golden-hooks verify --all --base "$base" --format gitlab --output golden-hooks.json
  artifacts:
    when: always
    expose_as: golden-hooks report
    paths: [golden-hooks.html]
    reports:
      codequality: golden-hooks.json
"""
_SEPARATE_PIPELINES = f"""\
The other jobs in {CONFIG} do not run in merge request pipelines. A merge request now gets
one that holds only golden-hooks, and "Pipelines must succeed" looks at that one. Add:
workflow:
  rules:
    - if: $CI_MERGE_REQUEST_IID
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS
      when: never
    - when: always"""


def has_files(repo: Repository) -> bool:
    return os.path.exists(repo.absolute(CONFIG))


def jobs(repo: Repository, lines: Sequence[str]) -> Iterator[CiJob]:
    config, homes = _load(repo)
    default, branches = lines[0], {line: sample_branch(line) for line in lines}
    for name, job in _jobs(config):
        script = _script(job.get("script"))
        if not judges_range(script):
            continue
        runs = partial(rules.includes, config, job)
        requests = runs(rules.branch_pipeline("topic", default)) or all(
            runs(rules.request_pipeline(branch, default)) for branch in branches.values()
        )
        pushes = (line for line in lines if runs(rules.branch_pipeline(branches[line], default)))
        blocks = fails_on_refusal(script) and not job.get("allow_failure")
        installs = _script([job.get("before_script"), script])
        yield CiJob(homes[name], installs, blocks, requests, tuple(pushes))


def add(plan: SetupPlan, lines: Sequence[str], source: Origin | None) -> None:
    config, _ = _load(plan.repo)
    job = job_text(config, lines, source)
    change = partial(with_child, keys=(), child=job)
    if not plan.add(CONFIG, change, "checks merge requests"):
        plan.leave_to_user(CONFIG, f"Add this job to {CONFIG}:\n{job}")
        return
    request = rules.request_pipeline(lines[0], lines[0])
    others = [job for _, job in _jobs(config)]
    alone = others and not any(rules.includes(config, other, request) for other in others)
    if alone and rules.starts(config, request):
        plan.advice.append(_SEPARATE_PIPELINES)
    if "include" in config and "stages" not in config:
        plan.advice.append(f"If an included file sets `stages`, name one of them in {CONFIG}.")


def remove(plan: SetupPlan) -> None:
    plan.take_out(CONFIG, without_added_nodes, "no longer checks merge requests")


def job_text(config: dict[Any, Any], lines: Sequence[str], source: Origin | None) -> str:
    stages = [str(name) for name in listed(config.get("stages")) if name not in (".pre", ".post")]
    conditions = ["$CI_MERGE_REQUEST_IID", "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH"]
    conditions += [f"$CI_COMMIT_BRANCH =~ /^{_regex(line)}$/" for line in lines[1:]]
    pushed = "$CI_COMMIT_BEFORE_SHA"
    if not rules.starts(config, rules.request_pipeline(lines[0], lines[0])):
        # With branch pipelines only, a branch's last push is not all that it would merge.
        conditions = ["$CI_COMMIT_BRANCH"]
        main = "|".join(re.sub(r"[^\w/*?.-]", r"\\\g<0>", line) for line in lines)
        pushed = f'$(case $CI_COMMIT_BRANCH in ({main}) echo "{pushed}" ;; esac)'
    return _TEMPLATE.format(
        mark=ADDED,
        stage=scalar("test" if not stages or "test" in stages else stages[0]),
        rules="\n".join(f"    - if: {condition}" for condition in conditions),
        requirement=requirement(source),
        pushed=pushed,
    )


def _regex(line: str) -> str:
    """A main line's glob for `=~`, which takes no bare slash."""
    special = {"**": ".*", "*": r"[^\/]*", "?": r"[^\/]"}
    return re.sub(
        r"\*\*|\[[\w-]+\]|[^\w-]",
        lambda match: special.get(match[0], match[0] if len(match[0]) > 1 else f"\\{match[0]}"),
        line,
    )


def _load(repo: Repository) -> tuple[dict[Any, Any], dict[Any, str]]:
    """The config with its local includes, and the file in which each key stands."""
    config: dict[Any, Any] = {}
    homes: dict[Any, str] = {}
    paths = [CONFIG]
    for path in paths:
        document = readable_document(ci_text(repo, path), path)
        for key, value in document.items():
            # The file that includes another overrides it.
            own = config.get(key, value)
            config[key] = {**mapping(value), **own} if isinstance(own, dict) else own
            homes.setdefault(key, path)
        for include in listed(document.get("include")):
            local = str(include.get("local", "") if isinstance(include, dict) else include)
            found = glob.glob(local.lstrip("/"), root_dir=repo.top, recursive=True)
            paths += [other for other in sorted(found) if other not in paths and ".." not in other]
    return config, homes


def _jobs(config: dict[Any, Any]) -> Iterator[tuple[str, dict[Any, Any]]]:
    for name in config:
        job = _extended(config, name)
        if not str(name).startswith(".") and ("script" in job or "trigger" in job):
            yield name, job


def _extended(config: dict[Any, Any], name: str, seen: tuple[str, ...] = ()) -> dict[Any, Any]:
    own, inherited = mapping(config.get(name)), {}
    for parent in map(str, listed(own.get("extends"))):
        inherited.update({} if parent in seen else _extended(config, parent, (*seen, parent)))
    return {**inherited, **own}


def _script(lines: object) -> str:
    return "\n".join(map(_script, lines)) if isinstance(lines, list) else str(lines or "")
