"""The Action's steps. Only `verify` runs commands; only `fetch` and `comment` hold the token."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Sequence
from functools import partial

from golden_hooks.common.errors import GoldenHooksError, NoRepositoryError, UsageError
from golden_hooks.common.text import visible
from golden_hooks.findings import Report, combined
from golden_hooks.git.fetch import Remote
from golden_hooks.git.ownership import open_trusting
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.hosts.github.api import Api, RefusedError
from golden_hooks.hosts.github.comment import REPORT_LIMIT, post
from golden_hooks.hosts.github.event import WorkflowEvent
from golden_hooks.hosts.github.judging import approver_notes, range_report, relocated, with_options
from golden_hooks.hosts.github.offering import offer_in
from golden_hooks.hosts.github.ranges import Range, choose_ranges
from golden_hooks.hosts.github.rehearsal import rehearse
from golden_hooks.hosts.github.runner import (
    Runner,
    action_input,
    artifact_name,
    chosen_options,
    forge,
    hide_from_commands,
    markdown_link,
    repository_url,
    run_url,
)
from golden_hooks.options import Options
from golden_hooks.report import workflow
from golden_hooks.report.digest.folding import folded
from golden_hooks.report.digest.overview import digested
from golden_hooks.report.formats import github, markdown
from golden_hooks.report.formats import json as json_report
from golden_hooks.report.offer import log_ending
from golden_hooks.report.redaction import redacted, with_redacted_reasons, without_fresh_output
from golden_hooks.report.verdict import Verdict, not_judged
from golden_hooks.secrets.redaction import Redactor


def fetch() -> int:
    """Choose the ranges and fetch what they need. A failure is left for `verify` to report."""
    plan: dict[str, object]
    try:
        options, event = chosen_options(), WorkflowEvent.current()
        with _open_checkout() as repo:
            remote = Remote(repo, os.environ.get("GITHUB_SERVER_URL", ""), action_input("token"))
            ranges = choose_ranges(event, remote)
            for chosen, own in with_options(ranges, options):
                rehearse(remote, chosen, own)
        plan = {"ranges": [chosen._asdict() for chosen in ranges]}
    except (GoldenHooksError, OSError) as error:
        plan = {"error": str(error)}
    # Pass the plan in a file, as the runner blanks any part of an output that looks like a secret.
    runner = Runner()
    runner.set_outputs(plan=runner.keep("plan.json", json.dumps(plan)))
    return 0


def verify() -> int:
    # These read variables that `hide_from_commands` removes.
    runner, redactor = Runner(), Redactor()
    page_name = artifact_name() if action_input("html").lower() == "true" else None
    patch_name = artifact_name("patch") if action_input("patch").lower() == "true" else ""
    patch = b""
    try:
        ranges = _planned_ranges()
        trees = _trees(ranges[0])
        options = chosen_options()._replace(shows_additions=True, keeps_outputs=bool(patch_name))
        verdict, log, patch = _judge(ranges, options, redactor, patch_name)
    except (GoldenHooksError, OSError) as error:
        verdict, trees = not_judged(error), None
        log = github.render(verdict)
    _write(log)
    public = digested(redacted(verdict, redactor))
    page_path, opening = "", ""
    if page_name:
        from golden_hooks.report.formats import html

        page_path = runner.keep(page_name, html.render(public))
        if run := run_url():
            opening = markdown_link(f"Artifact of this run: {page_name}", f"{run}#artifacts")
    runner.add_summary(opening + markdown.render(verdict, trees=trees))
    comment = markdown.render(without_fresh_output(public), REPORT_LIMIT, trees)
    severities = [finding.severity for finding in folded(verdict.findings)]
    runner.set_outputs(
        ok=str(verdict.ok).lower(),
        errors=severities.count("error"),
        warnings=severities.count("warning"),
        notices=severities.count("notice"),
        report=runner.keep("report.json", json_report.render(public)),
        comment=runner.keep("comment.md", comment),
        findings=len(severities) + len(verdict.report.additions),
        html=page_path,
        artifact=page_name or "",
        patch=runner.keep(patch_name, patch) if patch else "",
        patch_name=patch_name,
    )
    return verdict.code


def link() -> int:
    """Link the uploaded page from the summary. A failed upload changes no verdict."""
    if url := action_input("page-url"):
        Runner().add_summary("\n" + markdown_link("Open the full report as a page", url))
    else:
        _warn("The HTML page could not be uploaded")
    return 0


def comment() -> int:
    """Post the comment. This never fails the job, as the summary already has the verdict."""
    try:
        if (number := WorkflowEvent.current().pull_request) is None:
            return 0
        api = Api(os.environ.get("GITHUB_API_URL", ""), action_input("token"))
        with open(action_input("body"), encoding="utf-8") as stream:
            report = stream.read() + "\n"
        report += markdown_link("Open the full report as a page", action_input("page-url"))
        report += markdown_link("Open the job summary", run_url())
        repository = os.environ.get("GITHUB_REPOSITORY", "")
        post(api, repository, number, report, create=action_input("findings") != "0")
    except RefusedError as error:
        fix = "grant pull-requests: write, which a fork's pull request never gets"
        _warn(f"No comment was posted: the token may not comment ({error}); {fix}")
    except (GoldenHooksError, OSError) as error:
        _warn(f"No comment was posted: {error}")
    return 0


def _open_checkout() -> Repository:
    folder = os.path.realpath(action_input("working-directory") or ".")
    try:
        repo = open_trusting(folder, os.environ.get("RUNNER_TEMP"))
    except NoRepositoryError as error:
        fix = "run actions/checkout first, and set working-directory to its path"
        raise UsageError(error.cause, fix) from error
    os.chdir(repo.top)
    return repo


def _planned_ranges() -> list[Range]:
    with open(action_input("plan"), "rb") as stream:
        plan = json.load(stream)
    if "error" in plan:
        raise GoldenHooksError(plan["error"])
    return [Range(**fields | {"landed": tuple(fields["landed"])}) for fields in plan["ranges"]]


def _trees(chosen: Range) -> tuple[str, str] | None:
    """The addresses under which the forge serves the files before and after the change."""
    if not (chosen.before and (home := repository_url())):
        return None
    route = "media/commit" if forge() == "gitea" else "blob"
    return f"{home}/{route}/{chosen.before}", f"{home}/{route}/{chosen.after}"


def _judge(
    ranges: Sequence[Range], options: Options, redactor: Redactor, patch_name: str
) -> tuple[Verdict, str, bytes]:
    """The verdict, its annotations and log, and the patch if one is wanted."""
    is_pull_request = WorkflowEvent.current().pull_request is not None
    has_page = action_input("html").lower() == "true"
    with _open_checkout() as repo:
        hide_from_commands()
        report, *others = (range_report(repo, *pair) for pair in with_options(ranges, options))
        refused = {
            (found.rule, found.path, found.entry)
            for found in report.findings
            if found.severity == "error"
        }
        for other in others:
            errors = (found for found in other.findings if found.severity == "error")
            new = tuple(
                found for found in errors if (found.rule, found.path, found.entry) not in refused
            )
            report = combined([report, Report(new, notes=other.notes[:1])])
        if is_pull_request:
            approvers = approver_notes(ranges[0].change(repo), report)
            report = report._replace(notes=(*report.notes, *approvers))
        chosen, patch = ranges[0], b""
        judged = Snapshot.of_commit(repo, chosen.after)
        if report.outputs:
            from golden_hooks.report.patch import with_patch

            report, patch = with_patch(report, judged, patch_name, redactor)
        verdict = Verdict(with_redacted_reasons(report, redactor))
        drawn = Snapshot.of_commit(repo, chosen.drawn_on) if chosen.drawn_on else judged
        offer = offer_in(repo, chosen, report, options, redactor, has_page)
        verdict = digested(verdict._replace(offer=offer))
        log = github.render(verdict, partial(relocated, judged=judged, drawn=drawn))
        return verdict, log + log_ending(verdict), patch


def _warn(problem: str) -> None:
    message = f"{visible(problem)}. The report is in the job summary."
    _write(workflow.command("warning", message, title="golden-hooks"))


def _write(text: str) -> None:
    sys.stdout.buffer.write(text.encode())
