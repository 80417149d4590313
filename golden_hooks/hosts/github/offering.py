"""Offer a refused branch the links to its forge's editor. That takes no token."""

from __future__ import annotations

import os

from golden_hooks.common.layout import COMMENT_WORKFLOW
from golden_hooks.findings import Report
from golden_hooks.git.change import Change
from golden_hooks.git.refs import HEADS
from golden_hooks.git.repository import Repository
from golden_hooks.git.trees import Trees
from golden_hooks.guard.approve.form import marker_form, unmerged
from golden_hooks.guard.suggestion import short_ids
from golden_hooks.hosts.github.event import WorkflowEvent
from golden_hooks.hosts.github.ranges import Range
from golden_hooks.hosts.github.runner import forge
from golden_hooks.options import Options
from golden_hooks.report.editor import Editor, editor_of
from golden_hooks.report.offer import Offer, offer_for, refusals_in
from golden_hooks.secrets.redaction import Redactor
from golden_hooks.setup.source import Origin
from golden_hooks.setup.tools import gitea, github


def offer_in(
    repo: Repository,
    chosen: Range,
    report: Report,
    options: Options,
    redactor: Redactor,
    has_page: bool,
) -> Offer | None:
    if not (_is_open_branch(chosen) and refusals_in(report)):
        return None
    change, options = chosen.change(repo), options._replace(landed=chosen.landed)
    offer = offer_for(
        change,
        report,
        options,
        editor=_editor(),
        source=_source(),
        redactor=redactor,
        has_page=has_page,
    )
    if offer and _answers_comments(repo, chosen):
        return offer._replace(comment_ids=short_ids(refusals_in(report)))
    return offer


def read_offer_history(change: Change, chosen: Range, report: Report, options: Options) -> None:
    """Read what the offer will need, while the token can still fetch it."""
    if not (_is_open_branch(chosen) and (refusals := refusals_in(report))):
        return
    if change.repo.is_partial:
        marker_form(change, refusals, options)
    else:
        unmerged(change)


def _is_open_branch(chosen: Range) -> bool:
    """Whether a further commit can still approve the range, unlike one that has landed."""
    is_queued = os.environ.get("GITHUB_EVENT_NAME") == "merge_group"
    return bool(chosen.drawn_on or chosen.base_tip) and not is_queued


def _answers_comments(repo: Repository, chosen: Range) -> bool:
    """Whether the base has the workflow for `/golden approve`, and that can reach this branch."""
    event, base = WorkflowEvent.current(), chosen.base_tip or chosen.before
    head_home, base_home = (event.get(f"pull_request.{side}.repo.id") for side in ("head", "base"))
    if not (base and base_home and head_home == base_home):
        return False
    folders = gitea.FOLDERS if forge() == "gitea" else [github.FOLDER]
    return any(Trees(repo).entry(base, f"{folder}/{COMMENT_WORKFLOW}") for folder in folders)


def _editor() -> Editor | None:
    """The editor for the judged branch, in the fork if it comes from one."""
    event = WorkflowEvent.current()
    keys = {
        "push": ("repository.html_url", "ref"),
        "workflow_run": ("workflow_run.head_repository.html_url", "workflow_run.head_branch"),
    }.get(event.name, ("pull_request.head.repo.html_url", "pull_request.head.ref"))
    home, branch = map(event.get, keys)
    if not (isinstance(home, str) and isinstance(branch, str)) or branch.startswith("refs/tags/"):
        return None
    return editor_of(forge(), home, branch.removeprefix(HEADS))


def _source() -> Origin | None:
    """Where the workflow took the Action from. Gitea does not say on which host that is."""
    name, ref = (os.environ.get(f"GOLDEN_HOOKS_SOURCE_{part}") for part in ("REPOSITORY", "REF"))
    server = os.environ.get("GITHUB_SERVER_URL")
    return (
        Origin(f"{server}/{name}", ref) if server and name and ref and forge() == "github" else None
    )
