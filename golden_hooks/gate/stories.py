"""Read and record decisions in the ledger, and derive each story's status from them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from golden_hooks import engine
from golden_hooks.common import layout
from golden_hooks.config import snapshot_config
from golden_hooks.findings import Finding
from golden_hooks.gate.decision import OPEN, PASSED, Decision, read_decision, tree_id
from golden_hooks.gate.pack import Condition, pack_condition
from golden_hooks.git.change import Change, work_tree_change
from golden_hooks.git.repository import Repository
from golden_hooks.git.scratch import find_commit_holding, hidden_edits
from golden_hooks.ledger.disk import writer
from golden_hooks.ledger.disk.folder import LedgerFolder, audit_folder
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
    """Read the decisions from the ledger on disk, unless its chain is broken or was rewritten."""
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


class StoryStatus(NamedTuple):
    story: str
    state: str
    title: str | None
    runs: int
    last_pass: Decision | None
    last_run: Decision | None
    current: bool
    """Whether the work tree is still the tree of the last pass."""

    @property
    def stale(self) -> bool:
        return self.last_pass is not None and not self.current

    @property
    def proven(self) -> bool:
        """Whether the last decision is a pass for the work tree."""
        return self.current and self.last_run is self.last_pass

    def to_json(self) -> dict[str, Any]:
        decisions = {"last_pass": self.last_pass, "last_run": self.last_run}
        stored = {key: found and found.to_json() for key, found in decisions.items()}
        return self._asdict() | stored | {"stale": self.stale, "proven": self.proven}


class Proof(NamedTuple):
    """The evidence that remains for a passed story."""

    commit: str | None
    pack: Condition


class Board:
    """The status of every story in the work tree."""

    def __init__(self, repo: Repository) -> None:
        uncommitted = work_tree_change(repo)
        settings = snapshot_config(uncommitted.after).gate
        self._repo = repo
        self._uncommitted = uncommitted
        self._configured = settings.stories if settings else {}
        self._history = read_history(uncommitted)
        self._tree = tree_id(uncommitted)
        self._hidden = [path for path in hidden_edits(repo) if not layout.in_ledger(path)]
        self.fault = self._history.fault

    def stories(self) -> list[str]:
        return sorted({*self._configured, *(found.story for found in self._history.decisions)})

    def status(self, story: str) -> StoryStatus:
        runs, passed = self._history.of(story), self._history.last_pass(story)
        return StoryStatus(
            story=story,
            state=self._history.state(story),
            title=self._configured[story].title if story in self._configured else None,
            runs=len(runs),
            last_pass=passed,
            last_run=runs[-1] if runs else None,
            current=passed is not None and passed.tree == self._tree and not self._hidden,
        )

    def changed_since(self, decision: Decision) -> list[str]:
        """List the files changed since the decision, if a commit holds the tree that it judged."""
        commit = find_commit_holding(self._repo, decision.tree, layout.LEDGER)
        paths = self._uncommitted.against(commit).paths if commit else ()
        return [path for path in (*paths, *self._hidden) if not layout.in_ledger(path)]

    def proof(self, decision: Decision) -> Proof:
        commit = find_commit_holding(self._repo, decision.tree, layout.LEDGER)
        return Proof(commit, pack_condition(self._repo.top, decision))
