"""Read each story's decisions from the ledger, the only place that stores them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from golden_hooks import engine
from golden_hooks.common import layout
from golden_hooks.findings import Finding
from golden_hooks.gate.decision import OPEN, PASSED, Decision, read_decision
from golden_hooks.git.change import Change
from golden_hooks.ledger.disk import writer
from golden_hooks.ledger.disk.folder import LedgerFolder
from golden_hooks.ledger.disk.inspection import audit_folder
from golden_hooks.ledger.format.values import Event
from golden_hooks.options import Options

UNTRUSTED = "untrusted"
_NO_INCIDENT = "gate"
_CHAIN_RULES = ("ledger-broken", "ledger-rewritten")


class StoryHistory(NamedTuple):
    decisions: tuple[Decision, ...]
    """Oldest first; none if the ledger cannot be trusted."""
    events: int
    fault: str | None = None
    """Why the ledger cannot be trusted."""

    def of(self, story: str) -> list[Decision]:
        return [decision for decision in self.decisions if decision.story == story]

    def last_pass(self, story: str) -> Decision | None:
        return next((found for found in reversed(self.of(story)) if found.passed), None)

    def state(self, story: str) -> str:
        return UNTRUSTED if self.fault else PASSED if self.last_pass(story) else OPEN


def read_history(uncommitted: Change) -> StoryHistory:
    """Audit the ledger on disk, and compare it with the committed one to detect re-sealing."""
    found: dict[int, Decision] = {}

    def observe(line: int, event: Event) -> None:
        if event["type"] == layout.DECISION_EVENT and (decision := read_decision(event["payload"])):
            found[line] = decision

    folder = LedgerFolder(uncommitted.repo.top)
    writer.require_checked_out(folder)
    audit = audit_folder(folder, observe)
    for fault in audit.faults:
        return StoryHistory(
            (), 0, f"{layout.LEDGER}/{fault.place}: {fault.message}; {fault.hint()}"
        )
    for fault_line in chain_faults(engine.verify(uncommitted, Options(only=("ledger",))).findings):
        return StoryHistory((), 0, fault_line)
    return StoryHistory(tuple(found.values()), audit.events)


def breaks_chain(finding: Finding) -> bool:
    ours = finding.path.startswith(f"{layout.LEDGER}/")
    return ours and finding.severity == "error" and finding.rule in _CHAIN_RULES


def chain_faults(findings: Sequence[Finding]) -> list[str]:
    return [f"{found.path}: {found.message}" for found in findings if breaks_chain(found)]


def record(top: str, decision: Decision) -> None:
    with writer.transaction(LedgerFolder(top)) as ledger:
        ledger.append(layout.DECISION_EVENT, _NO_INCIDENT, decision.to_json())
