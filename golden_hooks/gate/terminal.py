"""Format the gate's decisions and the stories' statuses for a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from golden_hooks.common.text import counted, some, visible
from golden_hooks.gate.decision import PASSED, Decision
from golden_hooks.gate.pack import PAGE
from golden_hooks.gate.stories import UNTRUSTED, Proof, StoryStatus
from golden_hooks.report.styled import Line

_STYLES = {"green": "ok", "red": "error", "amber": "warning", "waived": "faint"}


def decision_lines(decision: Decision, pack: str) -> Iterator[Line]:
    """Show the result of a run. `pack` is the evidence folder as the user would type it."""
    yield from _observed(decision)
    yield [(visible(f"evidence: {pack}/{PAGE}"), "")]
    if decision.passed:
        yield [("passed", "ok"), (f": {decision.story}, on tree {decision.tree[:12]}", "")]
    else:
        kept = "keeps its earlier pass" if decision.state == PASSED else f"stays {decision.state}"
        yield [("not passed", "error"), (f": {decision.story} {kept}", "")]


def status_lines(status: StoryStatus, proof: Proof | None) -> Iterator[Line]:
    passed, last = status.last_pass, status.last_run
    if passed is None or proof is None:
        runs = f", in {counted(status.runs, 'run')}" if status.runs else ""
        yield [(f"{status.story}: ", "strong"), (status.state, "warning")]
        yield _fact("verified", f"never{runs}")
    else:
        yield [(f"{status.story}: ", "strong"), (status.state, "ok")]
        yield from _proven(passed, proof, status.current)
        yield from _observed(passed)
    if last and last is not passed:
        yield _fact("last run", f"{_when(last)}, not passed, on tree {last.tree[:12]}", "error")
        yield from _observed(last)


def board_lines(statuses: Sequence[StoryStatus]) -> Iterator[Line]:
    width = max((len(status.story) for status in statuses), default=0)
    for status in statuses:
        remarks = status_remarks(status)
        state = (status.state, "ok" if status.proven else "warning")
        rest = f"{' ' * (8 - len(status.state))}{'; '.join(remarks)}".rstrip()
        yield [(f"{status.story:{width}}  ", ""), state, (visible(rest), "faint")]


def check_lines(status: StoryStatus, changed: Sequence[str]) -> Iterator[Line]:
    last, cause = status.last_run, why_unproven(status, changed)
    if last and not last.passed:
        yield from _observed(last)
    if last and not cause:
        yield [("proven", "ok"), (f": {status.story}, on tree {last.tree[:12]}", "")]
    else:
        yield [("not proven", "error"), (visible(f": {status.story}: {cause}"), "")]


def why_unproven(status: StoryStatus, changed: Sequence[str]) -> str | None:
    """Explain why a story is not proven. `changed` lists the files changed since its pass."""
    last = status.last_run
    if status.proven:
        return None
    if status.state == UNTRUSTED:
        return "the ledger is not intact"
    if last is None:
        return "the ledger holds no decision on it; run the gate, and commit .rewind/"
    if not last.passed:
        return f"its last run failed on {_failing(last)}"
    other = f"which differs in {some(changed)}" if changed else "not this one"
    again = "run the gate again, with --base REF for committed work"
    return f"its pass is stale: it is for tree {last.tree[:12]}, {other}; {again}"


def status_remarks(status: StoryStatus) -> Iterator[str]:
    if passed := status.last_pass:
        yield f"{_when(passed)} on tree {passed.tree[:12]}"
    if status.stale:
        yield "stale: the work tree has changed since"
    if status.last_run and not status.last_run.passed:
        yield f"last run failed on {_failing(status.last_run)}"


def _failing(decision: Decision) -> str:
    return ", ".join(check.id for check in decision.checks if not check.holds)


def _proven(passed: Decision, proof: Proof, current: bool) -> Iterator[Line]:
    yield _fact("verified", _when(passed))
    if passed.claim:
        yield _fact("claim", passed.claim)
    yield _fact("tree", passed.tree)
    yield _fact("commit", proof.commit or "none here holds that tree")
    yield _fact("work tree", "the same" if current else "has changed since")
    detail = some(proof.pack.differences) or passed.pack
    style = "ok" if proof.pack.status == "unaltered" else "error"
    yield _fact("pack", f"{proof.pack.status}: {detail}", style)


def _observed(decision: Decision) -> Iterator[Line]:
    for check in decision.checks:
        status = (f"{check.status:7}", _STYLES[check.status])
        yield [status, (visible(f"{check.id:11}"), "strong"), (visible(check.reason), "")]
    for note in decision.notes:
        yield [(f"note: {visible(note)}", "callout")]


def _fact(label: str, value: str, style: str = "") -> Line:
    return [(f"{label + ':':11}", "faint"), (visible(value), style)]


def _when(decision: Decision) -> str:
    return f"{decision.time[:10]} {decision.time[11:16]} UTC"
