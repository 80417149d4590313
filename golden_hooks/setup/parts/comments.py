"""The workflow that answers `/golden approve` on a pull request."""

from __future__ import annotations

from golden_hooks.common.errors import UsageError
from golden_hooks.common.layout import COMMENT_WORKFLOW
from golden_hooks.config import Config
from golden_hooks.findings import Report
from golden_hooks.git.repository import Repository
from golden_hooks.setup.edits.lines import CREATED
from golden_hooks.setup.parts.ci import GITEA_FAMILY, forge_name, gate_action, unfilled_source
from golden_hooks.setup.plan import InitRequest, SetupPlan
from golden_hooks.setup.source import action_reference, action_url, in_folder
from golden_hooks.setup.tools import forgejo, gitea, github, workflows
from golden_hooks.setup.tools.ci_jobs import ci_text

ACTION_FOLDER = "approve"
_TEMPLATE = """\
name: golden-hooks approve

on:
  issue_comment:
    types: [created]

permissions: {{}}

jobs:
  approve:
    if: github.event.issue.pull_request && startsWith(github.event.comment.body, '/golden')
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    # This job has your secrets. Never check out or run the pull request in it.
    steps:
      - uses: {action}
        with:
          push-token: ${{{{ secrets.GOLDEN_HOOKS_TOKEN }}}}
"""
_TOKEN_ADVICE = (
    "`/golden approve` works once its workflow is on the default branch. So that the checks run "
    "again after its commit, store a token that may push to this repository as the secret "
    "GOLDEN_HOOKS_TOKEN. A push with the job's own token does not start them."
)


def install(plan: SetupPlan, request: InitRequest, config: Config) -> None:
    if request.ci in GITEA_FAMILY:
        _name_action_by_url(plan, request)
    if not request.comment_approvals:
        return
    forge = request.ci or forge_name(plan.repo)
    if (path := _workflow_path(plan.repo, forge)) is None:
        raise UsageError(
            "--comment-approvals needs GitHub, Gitea or Forgejo",
            "say which with --ci github|gitea|forgejo",
        )
    if plan.read(path) is not None:
        plan.kept.append(path)
        return
    # The marker must be one that the check's version reads, so both take the same revision.
    checks = None if request.source_given else gate_action(plan.repo, config)
    action = checks or (action_url if forge in GITEA_FAMILY else action_reference)(request.source)
    text = _TEMPLATE.format(action=in_folder(action, ACTION_FOLDER))
    plan.write(path, CREATED + text, "answers /golden approve")
    plan.advice.append(_TOKEN_ADVICE)


def examine(repo: Repository, config: Config) -> Report:
    if (path := workflow_file(repo)) is None:
        return Report()
    if placeholders := tuple(unfilled_source(path, ci_text(repo, path))):
        return Report(placeholders)
    return Report(notes=(f"by {path}, anyone with write access can approve in a comment",))


def remove(plan: SetupPlan) -> None:
    for folder in gitea.FOLDERS:
        plan.take_out(
            f"{folder}/{COMMENT_WORKFLOW}", _without_our_job, "no longer answers comments"
        )


def workflow_file(repo: Repository) -> str | None:
    """The workflow that `init` wrote, if it is where the forge reads it."""
    path = _workflow_path(repo, forge_name(repo))
    return path if path and ci_text(repo, path) else None


def _name_action_by_url(plan: SetupPlan, request: InitRequest) -> None:
    """A workflow that was written for GitHub has the placeholder if the source is elsewhere."""
    actions = (action_reference(None), action_url(request.source))
    old, new = (f"uses: {in_folder(action, ACTION_FOLDER)}" for action in actions)
    path = _workflow_path(plan.repo, request.ci)
    if path and old in (text := plan.read(path) or ""):
        plan.write(path, text.replace(old, new), "names the Action by its URL")


def _workflow_path(repo: Repository, forge: str | None) -> str | None:
    if forge in GITEA_FAMILY:
        folder = (gitea if forge == "gitea" else forgejo).workflow_folder(repo)
        return f"{folder}/{COMMENT_WORKFLOW}"
    return f"{github.FOLDER}/{COMMENT_WORKFLOW}" if forge == "github" else None


def _without_our_job(text: str) -> str:
    return workflows.without_job(
        text, "approve", lambda step: f"/{ACTION_FOLDER}@" in str(step.get("uses"))
    )
