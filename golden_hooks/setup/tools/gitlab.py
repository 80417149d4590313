"""GitLab CI: the job in `.gitlab-ci.yml`, for merge requests and pushes to a main line.

GitLab's `if:` expressions are not evaluated. The conditions that `init` writes are recognised by
their text, and any other makes the job's triggers "not checked".
"""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from golden_hooks.git.repository import Repository
from golden_hooks.setup.edits.documents import listed, mapping, parse_document, readable_document
from golden_hooks.setup.edits.lines import ADDED
from golden_hooks.setup.edits.yaml_nodes import scalar, with_child, without_added_nodes
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.source import Origin, requirement
from golden_hooks.setup.tools.ci_jobs import (
    NOT_CHECKED,
    CiJob,
    ci_text,
    fails_on_refusal,
    judges_range,
    sample_branch,
)

NAME = "GitLab"
REQUESTS = "merge requests"
CONFIG = ".gitlab-ci.yml"
# A merged result is compared with the target's tip. From the diff's base, which is the fork point,
# the target's own changes would be judged too. CI_COMMIT_BEFORE_SHA is all zeros for a new branch
# and in a scheduled or manual pipeline. A push is compared with the very tip that it replaced, as
# their merge base would hide a force push that drops an approved update.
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
      from=${{CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${{CI_MERGE_REQUEST_DIFF_BASE_SHA:-{pushed}}}}}
      case $from in *[!0]*) base= ;; *) from= base=origin/$CI_DEFAULT_BRANCH ;; esac
      git cat-file -e "$from$base" 2>/dev/null || git fetch origin "$from$base"
      golden-hooks verify --all {start} --format html >golden-hooks.html || true
      golden-hooks verify --all {start} --patch golden-hooks.patch \\
        --format gitlab --output golden-hooks.json
  artifacts:
    when: always
    expose_as: golden-hooks report
    paths: [golden-hooks.html, golden-hooks.patch]
    reports:
      codequality: golden-hooks.json
"""
_MERGE_REQUEST = "$CI_MERGE_REQUEST_IID"
_ANY_BRANCH = "$CI_COMMIT_BRANCH"
_DEFAULT_BRANCH = "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH"
_BRANCH_PATTERN = re.compile(r"\$CI_COMMIT_BRANCH =~ /(\^(?:[\w*.^\[\]-]|\\\W)*\$)/")
_ADVISED_WORKFLOW = """\
workflow:
  rules:
    - if: $CI_MERGE_REQUEST_IID
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS
      when: never
    - when: always"""
_SEPARATE_PIPELINES = f"""\
No other job in {CONFIG} names merge request pipelines. A merge request may now get
one that holds only golden-hooks, and "Pipelines must succeed" looks at that one. Add:
{_ADVISED_WORKFLOW}"""


def has_files(repo: Repository) -> bool:
    return os.path.exists(repo.absolute(CONFIG))


def jobs(repo: Repository, lines: Sequence[str]) -> Iterator[CiJob]:
    config, homes = _load(repo)
    for name, job in _jobs(config):
        script = _script(job.get("script"))
        if not judges_range(script):
            continue
        is_off = job.get("when") in ("manual", "never") and not any(
            "when" in mapping(rule) for rule in listed(job.get("rules"))
        )
        blocks = fails_on_refusal(script) and not (is_off or job.get("allow_failure"))
        installs = _script([job.get("before_script"), script])
        yield CiJob(homes[name], installs, blocks, *_triggers(config, job, lines))


def add(plan: SetupPlan, lines: Sequence[str], source: Origin | None) -> None:
    config, _ = _load(plan.repo)
    job = job_text(config, lines, source)
    change = partial(with_child, keys=(), child=job)
    if not plan.add(CONFIG, change, "checks merge requests"):
        plan.leave_to_user(CONFIG, f"Add this job to {CONFIG}:\n{job}")
        return
    others = [str([other.get("rules"), other.get("only")]).lower() for _, other in _jobs(config)]
    if others and not _workflow_rules(config) and "merge_request" not in "".join(others):
        plan.advice.append(_SEPARATE_PIPELINES)
    if "include" in config and "stages" not in config:
        plan.advice.append(f"If an included file sets `stages`, name one of them in {CONFIG}.")


def remove(plan: SetupPlan) -> None:
    plan.take_out(CONFIG, without_added_nodes, "no longer checks merge requests")


def job_text(config: dict[Any, Any], lines: Sequence[str], source: Origin | None) -> str:
    stages = [str(name) for name in listed(config.get("stages")) if name not in (".pre", ".post")]
    conditions = [_MERGE_REQUEST, _DEFAULT_BRANCH]
    conditions += [f"$CI_COMMIT_BRANCH =~ /^{_regex(line)}$/" for line in lines[1:]]
    pushed = "$CI_COMMIT_BEFORE_SHA"
    if _has_own_workflow(config):
        # The team's rules may allow only branch pipelines, so the job joins both kinds. A topic
        # branch is compared with the default branch, as its last push is not all that it merges.
        conditions = [_MERGE_REQUEST, _ANY_BRANCH]
        main = "|".join(re.sub(r"[^\w/*?.-]", r"\\\g<0>", line) for line in lines)
        pushed = f'$(case $CI_COMMIT_BRANCH in ({main}) echo "{pushed}" ;; esac)'
    return _TEMPLATE.format(
        mark=ADDED,
        stage=scalar("test" if not stages or "test" in stages else stages[0]),
        rules="\n".join(f"    - if: {condition}" for condition in conditions),
        requirement=requirement(source),
        pushed=pushed,
        start='${from:+--from "$from"} ${base:+--base "$base"}',
    )


def _triggers(
    config: dict[Any, Any], job: dict[Any, Any], lines: Sequence[str]
) -> tuple[bool, tuple[str, ...] | None]:
    """A job's `requests` and `pushes`, if its rules are among those that `init` writes."""
    if _has_own_workflow(config) or "only" in job or "except" in job:
        return NOT_CHECKED
    if "rules" not in job:
        return True, tuple(lines)
    requests, pushes = False, set[str]()
    for rule in map(mapping, listed(job["rules"])):
        condition = str(rule["if"]) if list(rule) == ["if"] else ""
        if condition == _MERGE_REQUEST:
            requests = True
        elif condition == _DEFAULT_BRANCH:
            pushes.add(lines[0])
        elif condition == _ANY_BRANCH:
            # The advised workflow has no branch pipeline while a merge request is open.
            requests = requests or not _workflow_rules(config)
            pushes.update(lines)
        elif pattern := _BRANCH_PATTERN.fullmatch(condition):
            try:
                pushes.update(line for line in lines if re.search(pattern[1], sample_branch(line)))
            except re.error:
                return NOT_CHECKED
        else:
            return NOT_CHECKED
    return requests, tuple(line for line in lines if line in pushes)


def _workflow_rules(config: dict[Any, Any]) -> object:
    return mapping(config.get("workflow")).get("rules")


def _has_own_workflow(config: dict[Any, Any]) -> bool:
    """Whether the config has `workflow` rules other than those that `init` advises."""
    advised = _workflow_rules(parse_document(_ADVISED_WORKFLOW, CONFIG))
    return _workflow_rules(config) not in (None, advised)


def _regex(line: str) -> str:
    """Translate a main line's glob into a regular expression for `=~`, with slashes escaped."""
    special = {"**": ".*", "*": r"[^\/]*", "?": r"[^\/]"}
    return re.sub(
        r"\*\*|\[[\w-]+\]|[^\w-]",
        lambda match: special.get(match[0], match[0] if len(match[0]) > 1 else f"\\{match[0]}"),
        line,
    )


def _load(repo: Repository) -> tuple[dict[Any, Any], dict[Any, str]]:
    """The config merged with its local includes, and the file that defines each top-level key."""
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
    """A job's settings, with those that it inherits through `extends`."""
    own, inherited = mapping(config.get(name)), {}
    for parent in map(str, listed(own.get("extends"))):
        inherited.update({} if parent in seen else _extended(config, parent, (*seen, parent)))
    return {**inherited, **own}


def _script(lines: object) -> str:
    return "\n".join(map(_script, lines)) if isinstance(lines, list) else str(lines or "")
