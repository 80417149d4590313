"""`gate --format markdown`: the gate's decisions, for a job summary."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from golden_hooks.common.text import some
from golden_hooks.gate.decision import Decision
from golden_hooks.gate.pack import PAGE
from golden_hooks.gate.stories import Proof, StoryStatus
from golden_hooks.gate.terminal import status_remarks, why_unproven
from golden_hooks.report.formats.markdown_text import code, prose


def run_markdown(decision: Decision) -> str:
    outcome = "passed" if decision.passed else "refused"
    evidence = f"Evidence: {code(f'{decision.pack}/{PAGE}')}"
    return _document(f"{code(decision.story)} {outcome}", [*_decision(decision), evidence])


def check_markdown(status: StoryStatus, changed: Sequence[str]) -> str:
    cause = why_unproven(status, changed)
    title = f"{code(status.story)} is {'not ' if cause else ''}proven on this tree"
    blocks = [f"**Why:** {prose(cause)}"] if cause else []
    return _document(title, blocks + (_decision(status.last_run) if status.last_run else []))


def status_markdown(status: StoryStatus, proof: Proof | None) -> str:
    passed, last = status.last_pass, status.last_run
    blocks = [prose("; ".join(status_remarks(status)))]
    if passed and proof:
        pack = f"{proof.pack.status}: {some(proof.pack.differences) or passed.pack}"
        commit = proof.commit or "none here holds that tree"
        blocks += [*_decision(passed), f"- **Commit:** {commit}\n- **Pack:** {prose(pack)}"]
    if last and last is not passed:
        blocks += ["### The last run", *_decision(last)]
    return _document(f"{code(status.story)} is {status.state}", blocks)


def board_markdown(statuses: Sequence[StoryStatus]) -> str:
    rows = [
        (code(status.story), status.state, prose("; ".join(status_remarks(status))))
        for status in statuses
    ]
    return _document("stories", [_table(("Story", "State", "Remarks"), rows) if rows else "None."])


def error_markdown(error: Exception) -> str:
    return _document("could not judge", [prose(str(error))])


def _decision(decision: Decision) -> list[str]:
    rows = [
        (
            prose(check.id),
            check.status if check.holds else f"**{check.status}**",
            prose(check.reason),
        )
        for check in decision.checks
    ]
    return [
        f"**Claim:** {prose(decision.claim or 'none was made')}",
        _table(("Check", "Status", "Reason"), rows),
        *(f"**Attention:** {prose(note)}" for note in decision.notes),
        f"Tree: {code(decision.tree)}",
    ]


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    # A bar ends a cell even inside a code span.
    cells = ([cell.replace("|", "\\|") for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *cells))


def _document(title: str, blocks: Iterable[str]) -> str:
    """Join the blocks. It ends in a blank line, so that several fit in one job summary."""
    return "".join(f"{block}\n\n" for block in (f"## golden-hooks gate: {title}", *blocks) if block)
