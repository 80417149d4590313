"""Report the gate's decisions that a change adds to the ledger.

`verify` imports this module, so it must not import the code that runs the gate.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

from golden_hooks.common import layout
from golden_hooks.common.text import counted, some
from golden_hooks.findings import Finding, Remarks
from golden_hooks.gate.decision import Decision, read_decision, tree_id
from golden_hooks.git import scratch
from golden_hooks.git.change import Change
from golden_hooks.git.rawdiff import tree_changes

JOURNAL = f"{layout.LEDGER}/{layout.JOURNAL}"


def decision_findings(change: Change, payloads: Iterable[tuple[int, object]]) -> Iterator[Finding]:
    """Report each story's last decision. `payloads` are ledger events with their line numbers."""
    stories: dict[str, list[tuple[int, Decision]]] = {}
    for line, payload in payloads:
        if decision := read_decision(payload):
            stories.setdefault(decision.story, []).append((line, decision))
    trees = _Trees(change)
    for *earlier, (line, last) in stories.values():
        is_current = last.tree == trees.result
        # A rerun often omits --claim, so fall back on the last claim that was made.
        claims = (decision.claim for _, decision in reversed(earlier))
        finding = story_finding(last, is_current, next(filter(None, claims), None))
        facts = list(finding.remarks.facts)
        if last.passed and not is_current and (since := trees.changed_since(last.tree)):
            facts.append(("since", since))
        if earlier:
            facts.append(("earlier", _tally([decision for _, decision in earlier])))
        yield finding._replace(line=line, remarks=finding.remarks._replace(facts=tuple(facts)))


def story_finding(
    decision: Decision, is_current: bool, earlier_claim: str | None = None
) -> Finding:
    """Build the finding. `is_current` says whether the decision judged the change's final tree."""
    story, failing = decision.story, [check for check in decision.checks if not check.holds]
    where = "on this very tree" if is_current else "on another tree"
    if decision.passed:
        outcome = "passed" if is_current else "passed, but stale"
        message = f"the gate passed {story} {where}"
        message += "" if is_current else ", so the pass says nothing about this one"
    else:
        outcome, message = "refused", f"the gate refused {story} {where}"
    unclaimed = f"{earlier_claim} (from an earlier run)" if earlier_claim else "none was made"
    statuses = ", ".join(f"{check.id} {check.status}" for check in decision.checks)
    return Finding.of(
        "story-passed" if decision.passed else "story-refused",
        JOURNAL,
        message,
        remarks=Remarks(
            title=f"Story {story}: {outcome}",
            facts=(
                ("claim", decision.claim or unclaimed),
                ("checks", statuses),
                *((check.id, check.reason) for check in failing),
            ),
            warnings=decision.notes,
        ),
        details={"story": story, "current": is_current, "decision": decision.to_json()},
    )


def _tally(decisions: list[Decision]) -> str:
    passed = sum(decision.passed for decision in decisions)
    counts = ((len(decisions) - passed, "refusal", None), (passed, "pass", "passes"))
    told = (counted(number, one, many) for number, one, many in counts if number)
    return f"{' and '.join(told)} in this change"


class _Trees:
    """Computes the tree ids of a change as decisions record them: without the ledger."""

    def __init__(self, change: Change) -> None:
        self._change = change

    @cached_property
    def result(self) -> str:
        return tree_id(self._change)

    def changed_since(self, tree: str) -> str | None:
        """Describe what changed after the commit with this tree, if the range has one."""
        commit, result = self._commits.get(tree), self._change.after.commit
        if commit is None or result is None:
            return None
        changed = tree_changes(self._change.repo, commit, result)
        paths = [path for path in changed if not path.startswith(f"{layout.LEDGER}/")]
        files = counted(len(paths), "file")
        return f"it passed on commit {commit[:12]}, which differs in {files}: {some(paths)}"

    @cached_property
    def _commits(self) -> dict[str, str]:
        repo = self._change.repo
        commits = [commit.oid for commit in self._change.commits]
        return dict(zip(scratch.trees_without(repo, commits, layout.LEDGER), commits, strict=True))
