"""The Action's three steps. Only `verify` runs commands, and only the other two hold the token."""

from __future__ import annotations

import json
import os
import sys
from functools import partial

from golden_hooks import engine
from golden_hooks.errors import GoldenHooksError, UsageError
from golden_hooks.git.fetch import Remote, with_settings
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.github import comment as sticky
from golden_hooks.github.api import Api, RefusedError
from golden_hooks.github.checkout import verify_in_checkout
from golden_hooks.github.event import WorkflowEvent
from golden_hooks.github.inputs import chosen_options, given, require_guard_matches
from golden_hooks.github.lines import relocated
from golden_hooks.github.ranges import Range, choose_range
from golden_hooks.github.runner import Runner, hide_from_commands
from golden_hooks.options import Options
from golden_hooks.report import workflow
from golden_hooks.report.digest.folding import folded
from golden_hooks.report.formats import github, markdown
from golden_hooks.report.formats import json as json_report
from golden_hooks.report.verdict import Verdict, not_judged
from golden_hooks.text import visible


def fetch() -> int:
    """Choose the range and fetch its history. A failure is left for `verify` to report."""
    plan: dict[str, object]
    try:
        options, event = chosen_options(), WorkflowEvent.current()
        with _open_checkout() as repo:
            remote = Remote(repo, os.environ.get("GITHUB_SERVER_URL", ""), given("token"))
            chosen = choose_range(event, remote)
            remote.with_history(partial(_rehearse, chosen, options))
        plan = chosen._asdict()
    except (GoldenHooksError, OSError) as error:
        plan = {"error": str(error)}
    # In a file: the runner would blank any part of an output that looks like a secret.
    runner = Runner()
    runner.set_outputs(plan=runner.keep("plan.json", json.dumps(plan)))
    return 0


def verify() -> int:
    runner = Runner()
    try:
        verdict, log = _judge(_planned_range(), chosen_options())
    except (GoldenHooksError, OSError) as error:
        verdict = not_judged(error)
        log = github.render(verdict)
    _write(log)
    runner.add_summary(markdown.render(verdict))
    severities = [finding.severity for finding in folded(verdict.findings)]
    runner.set_outputs(
        ok=str(verdict.ok).lower(),
        errors=severities.count("error"),
        warnings=severities.count("warning"),
        notices=severities.count("notice"),
        report=runner.keep("report.json", json_report.render(verdict)),
        comment=runner.keep("comment.md", markdown.render(verdict, sticky.SIZE_LIMIT)),
        findings=len(severities),
    )
    return verdict.code


def comment() -> int:
    """Never fails the job: the verdict is already in the annotations and the summary."""
    try:
        if (number := WorkflowEvent.current().pull_request) is None:
            return 0
        api = Api(os.environ.get("GITHUB_API_URL", ""), given("token"))
        with open(given("body"), encoding="utf-8") as stream:
            report = stream.read()
        repository = os.environ.get("GITHUB_REPOSITORY", "")
        sticky.post(api, repository, number, report, create=given("findings") != "0")
    except RefusedError as error:
        fix = "grant pull-requests: write, which a fork's pull request never gets"
        _warn(f"the token may not comment ({error}); {fix}")
    except (GoldenHooksError, OSError) as error:
        _warn(str(error))
    return 0


def _open_checkout() -> Repository:
    folder = os.path.realpath(given("working-directory") or ".")
    # In a container job the checkout belongs to another user, and git would refuse it.
    trusted = [("safe.directory", path) for path in (os.getcwd(), folder)]
    os.environ.update(with_settings(os.environ, trusted))
    try:
        repo = Repository.discover(folder)
    except GoldenHooksError as error:
        fix = "run actions/checkout first, and set working-directory to its path"
        raise UsageError(error.cause, fix) from error
    os.chdir(repo.top)
    return repo


def _rehearse(chosen: Range, options: Options, repo: Repository) -> None:
    """Judge the parts that read history, to learn whether this clone has enough of it."""
    parts = tuple(part for part in options.only if part != "baselines")
    if not parts or not repo.is_shallow:
        return
    change = chosen.change(repo)
    require_guard_matches(change, options)
    report = engine.verify(change, options._replace(only=parts, everything=False, untrusted=True))
    if any(finding.rule == "unmarked-update" for finding in report.findings):
        _ = change.commits  # What lifts the refusal, such as a revert, may not be fetched yet.


def _planned_range() -> Range:
    with open(given("plan"), "rb") as stream:
        plan = json.load(stream)
    if "error" in plan:
        raise GoldenHooksError(plan["error"])
    return Range(**plan)


def _judge(chosen: Range, options: Options) -> tuple[Verdict, str]:
    """The verdict, and its annotations and log."""
    with _open_checkout() as repo:
        hide_from_commands()
        if chosen.before == chosen.after:  # An empty change reaches nothing, so check everything.
            options = options._replace(everything=True)
        change = chosen.change(repo)
        require_guard_matches(change, options)
        report = verify_in_checkout(change, options)
        verdict = Verdict(report._replace(notes=(f"judged {chosen.description}", *report.notes)))
        drawn = Snapshot.of_commit(repo, chosen.drawn_on) if chosen.drawn_on else change.after
        return verdict, github.render(verdict, partial(relocated, judged=change.after, drawn=drawn))


def _warn(problem: str) -> None:
    message = f"No comment was posted: {visible(problem)}. The report is in the job summary."
    _write(workflow.command("warning", message, title="golden-hooks"))


def _write(text: str) -> None:
    sys.stdout.buffer.write(text.encode())
