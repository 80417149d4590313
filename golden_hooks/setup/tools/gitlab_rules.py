"""Tell whether GitLab puts a job in a pipeline, from its `rules`, `only` and `except`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from golden_hooks.setup.edits.documents import listed, mapping

Variables = Mapping[str, str]
_TOKEN = r"""\$\{?\w+\}?|"[^"]*"|'[^']*'|/(?:[^/\\]|\\.)*/\w*|[=!][=~]|&&|\|\||\w+|\S"""


def request_pipeline(target: str, default: str) -> Variables:
    return {
        "CI_PIPELINE_SOURCE": "merge_request_event",
        "CI_MERGE_REQUEST_ID": "1",
        "CI_MERGE_REQUEST_IID": "1",
        "CI_MERGE_REQUEST_EVENT_TYPE": "detached",
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": target,
        "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "topic",
        "CI_OPEN_MERGE_REQUESTS": "group/project!1",
        "CI_COMMIT_REF_NAME": "topic",
        "CI_DEFAULT_BRANCH": default,
    }


def branch_pipeline(branch: str, default: str) -> Variables:
    names = dict.fromkeys(("CI_COMMIT_BRANCH", "CI_COMMIT_REF_NAME"), branch)
    return {"CI_PIPELINE_SOURCE": "push", "CI_DEFAULT_BRANCH": default, **names}


def starts(config: dict[Any, Any], variables: Variables) -> bool:
    """Whether `workflow` allows the pipeline."""
    rules = mapping(config.get("workflow")).get("rules")
    return rules is None or _admits(rules, variables)


def includes(config: dict[Any, Any], job: dict[Any, Any], variables: Variables) -> bool:
    """Whether the job runs by itself in the pipeline, whatever files changed."""
    if not starts(config, variables):
        return False
    if "rules" in job:
        return _admits(job["rules"], variables, job.get("when"))
    if job.get("when") in ("manual", "never") or _names(job.get("except"), variables):
        return False
    if "only" in job:
        return _names(job["only"], variables)
    return "CI_COMMIT_BRANCH" in variables or "rules" in mapping(config.get("workflow"))


def holds(expression: str, variables: Variables) -> bool:
    """Evaluate an `if`. One that is malformed does not hold."""
    try:
        return _either(re.findall(_TOKEN, expression), variables)
    except (IndexError, re.error, RecursionError):
        return False


def _admits(rules: object, variables: Variables, when: object = None) -> bool:
    for rule in listed(rules):
        if not isinstance(rule, dict) or "changes" in rule:
            continue
        if "if" not in rule or holds(str(rule["if"]), variables):
            return rule.get("when", when) not in ("manual", "never") and not rule.get(
                "allow_failure"
            )
    return False


def _names(refs: object, variables: Variables) -> bool:
    """Whether an `only` or `except` list names the pipeline."""
    names = [str(name) for name in listed(refs.get("refs") if isinstance(refs, dict) else refs)]
    if (branch := variables.get("CI_COMMIT_BRANCH")) is None:
        return "merge_requests" in names
    return any(
        name in ("branches", "pushes", branch) or holds(f"$REF =~ {name}", {"REF": branch})
        for name in names
    )


def _either(tokens: list[str], variables: Variables) -> bool:
    alternatives = [_comparison(tokens, variables)]
    while tokens and tokens[0] in ("&&", "||"):
        operator, value = tokens.pop(0), _comparison(tokens, variables)
        alternatives.append(alternatives.pop() and value if operator == "&&" else value)
    return any(alternatives)


def _comparison(tokens: list[str], variables: Variables) -> bool:
    token = tokens.pop(0)
    if token == "!":
        return not _comparison(tokens, variables)
    if token == "(":
        inner = _either(tokens, variables)
        return tokens.pop(0) == ")" and inner
    left = _value(token, variables)
    if not tokens or tokens[0] not in ("==", "!=", "=~", "!~"):
        return bool(left)
    operator, right = tokens.pop(0), _value(tokens.pop(0), variables)
    if operator.endswith("="):
        return (left == right) == (operator == "==")
    pattern = re.fullmatch(r"/(.*)/(i?)", right or "")
    found = pattern and re.search(f"(?{pattern[2]}:{pattern[1]})", left or "")
    return bool(found) == (operator == "=~")


def _value(token: str, variables: Variables) -> str | None:
    if token.startswith("$"):
        return variables.get(token.strip("${}"))
    return None if token == "null" else token.strip("\"'")
