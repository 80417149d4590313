"""The messages for the user and the agent. They stay under Claude Code's 10,000 characters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from golden_hooks.common.text import clipped, counted, shell_word, visible
from golden_hooks.findings import Finding
from golden_hooks.hosts.agents.attempts import AgentAttempt
from golden_hooks.hosts.agents.protocol import AgentEvent
from golden_hooks.hosts.agents.rewrites import Unmarked
from golden_hooks.report.views.table import view_of

_WITH_DIFF = 5
_NAMED = 20
_DIFF_LINES = 4
_CALL_LINES = 12
_WIDTH = 200
_BODY_LIMIT = 6000


def end_of_turn(groups: Sequence[Unmarked]) -> str:
    rewrites = [finding for group in groups for finding in group.findings]
    listing = clipped(_listing(rewrites), _BODY_LIMIT)
    restore = [
        _command("restore", *ids, base=group.base)
        for group in groups
        # A command takes only what the listing shows.
        if (ids := [finding.id for finding in group.findings[:_NAMED] if finding.id in listing])
    ]
    review = dict.fromkeys(_command("review", base=group.base) for group in groups)
    return (
        f"golden-hooks: {counted(len(rewrites), 'expectation')} changed, and no person has agreed:"
        f"\n\n{listing}\n\n"
        "There are two ways on:\n"
        "1. If your code is wrong, mend it, and restore the old values. This keeps a copy of the "
        f"new ones; leave out the id of any that is right:\n{''.join(restore)}"
        "2. If the new values are intended, or you did not write them, leave them, stop and tell "
        "the person what changed and why, with the ids. The decision is theirs. They can run "
        f"`golden-hooks approve ID... --reason TEXT`, or:\n{''.join(review)}"
        "Do not approve on their behalf, by a command or by a comment on the pull request."
    )


def _command(*words: str, base: str | None) -> str:
    options = ["--base", shell_word(base)] if base else []
    return f"   {' '.join(['golden-hooks', *words, *options])}\n"


def objection(attempt: AgentAttempt, rewrites: Sequence[Finding]) -> str:
    lines = [_line(f"This would {attempt.action}.")]
    if attempt.reason is not None:
        lines.append(f"Reason given: {visible(clipped(attempt.reason, 1000))}")
    if rewrites:
        lines += ["Rewritten, with no marker yet:", _listing(rewrites)]
    return "\n".join(lines)


def before_tool(objections: Sequence[str], event: AgentEvent, *, can_ask: bool) -> str:
    rows = (event.command or event.content).strip().split("\n")
    call = "\n".join(f"  {_line(row)}" for row in rows[:_CALL_LINES])
    if hidden := len(rows[_CALL_LINES:]):
        call += f"\n  and {counted(hidden, 'more line')}"
    body = clipped("\n\n".join(objections), _BODY_LIMIT)
    act = "run the command" if event.command else "make the edit"
    # Where no user is present, as in a cloud job, the host denies the call and shows this to the
    # agent.
    closing = (
        f"Allow it only if you agree. If no one can be asked, the person must {act}."
        if can_ask
        else f"Do not try another way. Stop and show this to the person, who must {act} themselves."
    )
    return f"golden-hooks: a person must decide this.\n{call}\n\n{body}\n\n{closing}"


def _listing(rewrites: Sequence[Finding]) -> str:
    lines = []
    for number, finding in enumerate(rewrites[:_NAMED]):
        place = finding.path + (f":{finding.line}" if finding.line else "")
        name = f" '{finding.entry}'" if finding.entry else ""
        lines.append(_line(f"{finding.id} {place}{name}"))
        if number < _WITH_DIFF:
            lines += (f"  {_line(row)}" for row in _diff(finding))
    if rest := len(rewrites[_NAMED:]):
        lines.append(f"and {rest:,} more; `golden-hooks diff` shows them")
    return "\n".join(lines)


def _diff(finding: Finding) -> Iterator[str]:
    if view := finding.delta and view_of(finding.path, finding.delta):
        yield from view.summary
        yield from map(str, view.rows(_DIFF_LINES, 0))


def _line(text: str) -> str:
    return clipped(visible(text[: _WIDTH + 1]), _WIDTH)
