"""Run the gate once: make the five checks, write the evidence, and record the decision."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.text import some
from golden_hooks.findings import Finding
from golden_hooks.gate import pack, stories
from golden_hooks.gate.browser.visit import visit_story
from golden_hooks.gate.commands_check import Announcer, hidden_failure_notes, run_commands
from golden_hooks.gate.config_table import Story
from golden_hooks.gate.decision import Check, Decision, new_run
from golden_hooks.gate.diff_check import (
    gate_settings,
    judge_diff,
    rule_changes,
    select_tree,
    stray_files,
)
from golden_hooks.gate.evidence_page import Artifacts, render_page
from golden_hooks.gate.ledger_check import (
    Watch,
    judge_ledger,
    known_leftovers,
    remember_leftovers,
)
from golden_hooks.gate.redaction import redacted
from golden_hooks.git.change import work_tree_change
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import is_ignored
from golden_hooks.ledger.format.events import now
from golden_hooks.secrets.redaction import Redactor


class GateResult(NamedTuple):
    decision: Decision
    recorded: bool
    findings: tuple[Finding, ...]
    """The findings of `verify`."""


def run_gate(
    repo: Repository, story: str, *, base: str | None, claim: str | None, progress: Announcer
) -> GateResult:
    watch = Watch(repo)  # First, so that no write is missed after the tree's id is taken.
    judged = select_tree(repo, base)
    settings = gate_settings(judged.uncommitted)
    unmatched_globs = watch.include(settings.watch)
    history = before = stories.read_history(judged.uncommitted)
    pack.prepare_evidence(repo.top)
    leftovers = known_leftovers(repo)
    strays = stray_files(repo)
    diff = judge_diff(repo, judged.change, {*leftovers, *strays})
    try:
        commands = run_commands(judged.change, settings, progress)
        visit = visit_story(judged.uncommitted.after, settings, story, progress)
    finally:
        writes = watch.writes(leftovers)
        pack.prepare_evidence(repo.top)  # Again: a check may have run `git clean`.
        remember_leftovers(repo, {*leftovers, *writes.created})
    if writes.ledger:
        history = stories.read_history(work_tree_change(repo))
    fault = before.fault or history.fault or some(stories.chain_faults(commands.findings), "; ")
    ledger = judge_ledger(fault, writes, history.events, bool(settings.watch))
    notes = [*rule_changes(judged.change, settings, story), *visit.notes]
    notes += hidden_failure_notes(settings.checks)
    notes += (f"[gate] watch: {glob} matched no file before the checks" for glob in unmatched_globs)
    if left := sorted({*leftovers, *writes.created}):
        notes.append(f"checks left files that git does not ignore: {some(left)}")
    notes += _staleness_notes(repo, strays)
    time = now()
    decision = Decision(
        story=story,
        run=new_run(time),
        time=time,
        claim=claim,
        checks=(visit.screenshot, visit.trace, commands.check, ledger, diff),
        tree=judged.tree,
        head=repo.head,
        base=judged.change.before.commit,
        previous_state=before.state(story),
        notes=tuple(notes),
    )
    title = settings.stories.get(story, Story()).title
    logs = [*commands.logs, *visit.logs]
    artifacts = Artifacts(title, logs, judged.patch, visit.files, visit.steps, visit.address)
    artifacts = redacted(artifacts, Redactor([*settings.checks, settings.serve or ""]))
    kept, recorded = _keep(repo.top, decision, artifacts, trusted=not fault)
    return GateResult(kept, recorded, commands.findings)


def _staleness_notes(repo: Repository, strays: Iterable[str]) -> Iterator[str]:
    """Warn of what would make a pass stale at once, or keep it out of the pull request."""
    if reports := [path for path in strays if _is_output_stream(repo.absolute(path))]:
        yield (
            f"the judged tree holds this run's unfinished output, {some(reports)}, "
            "so a pass is stale at once; ignore that file in git, or write it elsewhere"
        )
    if is_ignored(repo, f"{layout.LEDGER}/{layout.JOURNAL}"):
        yield f"git ignores {layout.LEDGER}/, so no pull request or clone will see this decision"


def _is_output_stream(path: str) -> bool:
    try:
        return any(os.path.samestat(os.stat(path), os.fstat(stream)) for stream in (1, 2))
    except OSError:  # A check removed the file, or a stream is closed.
        return False


def _keep(
    top: str, decision: Decision, artifacts: Artifacts, *, trusted: bool
) -> tuple[Decision, bool]:
    """Write the pack, then record the decision. Returns it, and whether it was recorded.

    In this order, a killed run cannot leave a decision without its evidence.
    """
    if not trusted:
        return _write(top, _unrecorded(decision, "the ledger is not intact"), artifacts), False
    packed = _write(top, decision, artifacts)
    try:
        stories.record(top, packed)
    except (GoldenHooksError, OSError) as error:
        pack.remove_pack(top, packed)
        if decision.passed:
            decision = decision.with_check(Check("ledger", "amber", str(error)))
        return _write(top, _unrecorded(decision, str(error)), artifacts), False
    return packed, True


def _unrecorded(decision: Decision, cause: str) -> Decision:
    return decision._replace(notes=(*decision.notes, f"this decision is not recorded: {cause}"))


def _write(top: str, decision: Decision, artifacts: Artifacts) -> Decision:
    decision = decision.redacted()
    contents = _contents(decision, artifacts)
    contents[pack.PAGE] = render_page(decision, artifacts, contents)
    pack.write_pack(top, decision, contents)
    return decision._replace(files=pack.digests(contents))


def _contents(decision: Decision, artifacts: Artifacts) -> dict[str, bytes]:
    logs = {log.name: log.text.encode(errors="backslashreplace") for log in artifacts.logs}
    record = json.dumps(decision.to_json(), indent=2) + "\n"
    return {**artifacts.files, **logs, pack.PATCH: artifacts.patch, pack.DECISION: record.encode()}
