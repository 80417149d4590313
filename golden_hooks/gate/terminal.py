"""The gate's decisions, as a person reads them in a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from golden_hooks.common.text import counted, some, visible
from golden_hooks.gate.decision import PASSED, Decision
from golden_hooks.gate.pack import PAGE
from golden_hooks.gate.stories import UNTRUSTED, Proof, StoryStatus
from golden_hooks.report.styled import Line

_STYLES = {"green": "ok", "red": "error", "amber": "warning", "waived": "faint"}


def decision_lines(decision: Decision, pack: str) -> Iterator[Line]:
    """`pack` is the decision's folder as the reader would type it."""
    yield from _observed(decision)
    yield [(visible(f"evidence: {pack}/{PAGE}"), "")]
    if decision.passed:
        yield [("passed", "ok"), (f": {decision.story}, on tree {decision.tree[:12]}", "")]
    else:
        kept = "keeps its earlier pass" if decision.state == PASSED else f"stays {decision.state}"
        yield [("not passed", "error"), (f": {decision.story} {kept}", "")]


def standing_lines(standing: StoryStatus, proof: Proof | None) -> Iterator[Line]:
    passed, last = standing.last_pass, standing.last_run
    if passed is None or proof is None:
        runs = f", in {counted(standing.runs, 'run')}" if standing.runs else ""
        yield [(f"{standing.story}: ", "strong"), (standing.state, "warning")]
        yield _fact("verified", f"never{runs}")
    else:
        yield [(f"{standing.story}: ", "strong"), (standing.state, "ok")]
        yield from _proven(passed, proof, standing.current)
        yield from _observed(passed)
    if last and last is not passed:
        yield _fact("last run", f"{_when(last)}, not passed, on tree {last.tree[:12]}", "error")
        yield from _observed(last)


def board_lines(standings: Sequence[StoryStatus]) -> Iterator[Line]:
    width = max((len(standing.story) for standing in standings), default=0)
    for standing in standings:
        remarks = standing_remarks(standing)
        state = (standing.state, "ok" if standing.proven else "warning")
        rest = f"{' ' * (8 - len(standing.state))}{'; '.join(remarks)}".rstrip()
        yield [(f"{standing.story:{width}}  ", ""), state, (visible(rest), "faint")]


def check_lines(standing: StoryStatus, changed: Sequence[str]) -> Iterator[Line]:
    last, cause = standing.last_run, why_unproven(standing, changed)
    if last and not last.passed:
        yield from _observed(last)
    if last and not cause:
        yield [("proven", "ok"), (f": {standing.story}, on tree {last.tree[:12]}", "")]
    else:
        yield [("not proven", "error"), (visible(f": {standing.story}: {cause}"), "")]


def why_unproven(standing: StoryStatus, changed: Sequence[str]) -> str | None:
    """`changed` has the files that differ from a stale pass, if they are known."""
    last = standing.last_run
    if standing.proven:
        return None
    if standing.state == UNTRUSTED:
        return "the ledger is not intact"
    if last is None:
        return "the ledger holds no decision on it; run the gate, and commit .rewind/"
    if not last.passed:
        return f"its last run failed on {_failing(last)}"
    other = f"which differs in {some(changed)}" if changed else "not this one"
    again = "run the gate again, with --base REF for committed work"
    return f"its pass is stale: it is for tree {last.tree[:12]}, {other}; {again}"


def standing_remarks(standing: StoryStatus) -> Iterator[str]:
    if passed := standing.last_pass:
        yield f"{_when(passed)} on tree {passed.tree[:12]}"
    if standing.stale:
        yield "stale: the work tree has changed since"
    if standing.last_run and not standing.last_run.passed:
        yield f"last run failed on {_failing(standing.last_run)}"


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
