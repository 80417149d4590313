"""The step that handles a comment, and answers it."""

from __future__ import annotations

from golden_hooks.cli.console import say
from golden_hooks.common.errors import GoldenHooksError, UsageError
from golden_hooks.common.text import clipped, counted
from golden_hooks.hosts.github.approval.command import is_command, parse_command
from golden_hooks.hosts.github.approval.forge import Conversation
from golden_hooks.hosts.github.approval.marking import Outcome, commit_marker
from golden_hooks.hosts.github.event import WorkflowEvent
from golden_hooks.hosts.github.runner import action_input
from golden_hooks.report.formats.markdown_text import code, prose

_LISTED = 20
_WIDTH = 1000
_NO_CHECKS = (
    "The job's own token pushed it, so the checks do not start by themselves. Close and reopen "
    "this pull request to run them. With a `push-token` in the workflow, that is not needed."
)


def approve() -> int:
    """Exit with 0 if the command was granted or declined, and with 2 if the job is at fault."""
    event = WorkflowEvent.current()
    comment = event.get("comment.body")
    # An edit could put a command into the mouth of the comment's author.
    is_new = event.name == "issue_comment" and event.get("action") == "created"
    if not (is_new and event.pull_request and isinstance(comment, str) and is_command(comment)):
        say("This is not a new comment with a command on a pull request.")
        return 0
    conversation, exit_code = Conversation(event), 0
    try:
        conversation.require_writer()
        command, commenter = parse_command(comment), conversation.commenter
        outcome = commit_marker(conversation.open_pull_request(), command, commenter)
        answer = _granted(outcome, commenter)
    except GoldenHooksError as error:
        answer = f"Nothing was approved: {prose(clipped(str(error), _WIDTH))}."
        exit_code = 0 if isinstance(error, UsageError) else 2
    say(answer, lines=True)
    conversation.answer(answer)
    return exit_code


def _granted(outcome: Outcome, commenter: str) -> str:
    items = [f"- {code(clipped(label, _WIDTH))}" for label in outcome.approved[:_LISTED]]
    if more := len(outcome.approved) - len(items):
        items.append(f"- and {more:,} more")
    changes = counted(len(outcome.approved), "change")
    parts = [
        f"Approved {changes} for {code(commenter)}. The marker is in {outcome.commit}.",
        "\n".join(items),
    ]
    if outcome.refused:
        parts.append(f"Still refused: {counted(outcome.refused, 'change')}.")
    if not action_input("push-token"):
        parts.append(_NO_CHECKS)
    return "\n\n".join(parts)
