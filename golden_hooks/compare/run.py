"""Run a comparison: copy the corpus, build the sides, run the controls, replay and report."""

from __future__ import annotations

import contextlib
import os
import posixpath
import queue
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from golden_hooks.common import process, progress, system, template, tree
from golden_hooks.common.globs import Globs, rooted
from golden_hooks.common.text import counted, shell_word
from golden_hooks.compare.accept import ACCEPTED, Acceptances, Confirmed, Store, mismatches_id
from golden_hooks.compare.controls import CONTROL, UNREACHED, Controls
from golden_hooks.compare.corpus import Case, Corpus, copy_corpus
from golden_hooks.compare.differences import MISMATCH
from golden_hooks.compare.observe import INTERRUPTING, Observation, observe
from golden_hooks.compare.sandbox import Sandbox
from golden_hooks.compare.settings import Settings
from golden_hooks.compare.sides import ComparedSides, Side, export_side, resolve_sides, set_up
from golden_hooks.compare.trial import SAME, UNOBSERVED, CaseResult, Trial, reconsidered
from golden_hooks.compare.wording import case_finding, setup_notes, setup_record
from golden_hooks.findings import SEVERITIES, Finding, Report
from golden_hooks.git.repository import Repository

PASSED, FAILED, BLOCKED = "passed", "failed", "blocked"
_OTHER_OUTPUTS = "what was accepted for this case is another difference"
T = TypeVar("T")


class Conclusion(NamedTuple):
    verdict: str
    report: Report
    keys: Mapping[str, object]
    """The keys of the JSON report other than the findings."""


def run_comparison(repo: Repository, settings: Settings, replay: str, store: Store) -> Conclusion:
    """Compare the sides. `replay` is a command line that repeats this run, for hints."""
    sides, corpus = resolve_sides(repo, settings), copy_corpus(repo, settings)
    record, notes = setup_record(settings, corpus, sides), setup_notes(settings, corpus, sides)
    for case in [*corpus.files, *filter(None, [corpus.control])]:
        for side in sides.all:
            template.filled(side.command, case.argument)
    acceptances, run = Acceptances(repo, settings, sides), _Run(repo, settings, sides)
    findings = list(_setup_findings(settings, corpus, sides))
    results: list[CaseResult] = []
    if corpus.control and corpus.files:
        faults, results = run.play(corpus.control, corpus.cases)
        findings += faults
    doubtful = {result.case: result for result in results if acceptances.concerns(result)}
    if doubtful and any(finding.severity == "error" for finding in findings):
        notes.append("no difference can be accepted while a control or the corpus is at fault")
        doubtful = {}
    confirmed = run.each(lambda case: acceptances.confirm(doubtful[case], run.observe), doubtful)
    shown = mismatches_id(results, settings.rules)
    selection: str | None = f"{_selection(settings)} --as-shown {shown}"
    if settings.as_shown not in (None, shown):
        notes.append("nothing was accepted: the differences are not those that were shown")
    elif settings.accept is not None:
        steady = [found for found in confirmed.values() if isinstance(found, Confirmed)]
        path = acceptances.record(steady, settings.accept, store)
        notes.append(f"staged {path}; commit it" if path else "nothing new was accepted")
        selection = None
    for at, result in enumerate(results):
        found = confirmed.get(result.case)
        if isinstance(found, Confirmed) and (accepted := acceptances.finding(found)):
            results[at] = result._replace(kind=ACCEPTED)
            findings.append(accepted)
        elif result.kind != SAME:
            findings.append(case_finding(_not_accepted(result, found), replay, selection))
    findings += [*_mostly_rejected(results), *_all_silent(results)]
    findings.sort(key=lambda finding: SEVERITIES.index(finding.severity))
    notes += _interruption_notes(results)
    results = results or [CaseResult(case, UNOBSERVED) for case in corpus.cases]
    kinds = Counter(result.kind for result in results)
    checked = {"cases": len(results), "same": kinds[SAME], "skipped": corpus.total - len(results)}
    checked |= {ACCEPTED: kinds[ACCEPTED]} if kinds[ACCEPTED] else {}
    passed = tuple(result.case.name for result in results if result.kind == SAME)
    report = Report(tuple(findings), checked, tuple(notes), passed)
    verdict = FAILED if kinds[MISMATCH] else PASSED if report.ok else BLOCKED
    cases = list(map(_case_record, results))
    record["pinned_files_used"] = run.pinned_files_used
    return Conclusion(verdict, report, {"verdict": verdict, "comparison": record, "cases": cases})


def _case_record(result: CaseResult) -> dict[str, object]:
    return {
        "case": result.case.name,
        "sha256": result.case.sha256,
        "class": result.kind,
        "stdout": result.printed,
        "reference_stdout": result.reference_printed,
    }


def _selection(settings: Settings) -> str:
    shard = " --shard {}/{}".format(*settings.shard) if settings.shard.total > 1 else ""
    return shard + "".join(f" --case={shell_word(name)}" for name in settings.only)


def _not_accepted(result: CaseResult, found: Confirmed | str | None) -> CaseResult:
    """Add a remark on why the mismatch is not accepted, if that was tried."""
    if found is None:
        return result
    why = f"it cannot be accepted: {found}" if isinstance(found, str) else _OTHER_OUTPUTS
    return result._replace(remark="; ".join(filter(None, (result.remark, why))))


class _Run:
    """Builds the sides, and runs the controls and the cases in a pool of sandboxes."""

    def __init__(self, repo: Repository, settings: Settings, sides: ComparedSides) -> None:
        self._repo = repo
        self._settings = settings
        self._sides = sides
        self._builds = list({side.build: side for side in sides.all}.values())
        self._jobs = settings.jobs or system.cpu_count()
        self._scratch = repo.scratch_folder()
        self._sandboxes: queue.LifoQueue[Sandbox] = queue.LifoQueue()
        self.pinned_files_used: dict[str, bool] | None = None

    def play(self, control: Case, cases: Sequence[Case]) -> tuple[list[Finding], list[CaseResult]]:
        if faults := list(self._build()):
            return faults, []
        built = [tree.scan(side.build) for side in self._builds]
        for number in range(min(self._jobs, len(cases)) or 1):
            self._sandboxes.put(
                Sandbox(os.path.join(self._scratch, f"{number:04}"), self._settings)
            )
        progress.advance("controls", 0, len(cases))
        with self._sandbox() as sandbox:
            controls = Controls(sandbox, control, self._sides, self._settings, self._repo.top)
            faults, go_on = controls.check()
            if all(fault.severity != "error" for fault in faults):
                self.pinned_files_used = controls.pinned_files_used()
        results = self._replay(cases) if go_on else []
        for side, stamps in zip(self._builds, built, strict=True):
            if written := tree.touched(stamps, tree.scan(side.build)):
                faults.append(_shared_state(side, written[0]))
        return faults, results

    def _build(self) -> Iterator[Finding]:
        # Sequential, because builds share caches and lock files, and use every core anyway.
        for done, side in enumerate(self._builds):
            progress.advance("building", done, len(self._builds))
            export_side(self._repo, side, self._settings)
            if fault := set_up(side, self._settings):
                hint = "It runs in an export, which has no .git and nothing that git ignores."
                yield Finding.of(CONTROL, "", f"the setup of {side.label} {fault}", hint=hint)
                return

    def each(self, work: Callable[[Case], T], cases: Collection[Case]) -> dict[Case, T]:
        # Concurrent cases run in this thread. They start threads of their own, which Ctrl-C would
        # not reach from a worker.
        racing = [case for case in cases if case.scenario == "concurrent"]
        others = [case for case in cases if case.scenario != "concurrent"]

        def named(case: Case) -> tuple[Case, T]:
            return case, work(case)

        done: dict[Case, T] = {}
        for case, value in chain(process.parallel(named, others, self._jobs), map(named, racing)):
            done[case] = value
            progress.advance("comparing", len(done), len(cases))
        return {case: done[case] for case in cases}

    def _replay(self, cases: Sequence[Case]) -> list[CaseResult]:
        results = list(self.each(self._try, cases).values())
        return reconsidered(results, self._settings.rules, self.observe)

    def observe(self, case: Case, side: Side, pins: Mapping[str, str]) -> Observation:
        with self._sandbox() as sandbox:
            return observe(sandbox, side, case, self._settings, pins)

    def _try(self, case: Case) -> CaseResult:
        with self._sandbox() as sandbox:

            def run(side: Side, pins: Mapping[str, str]) -> Observation:
                return observe(sandbox, side, case, self._settings, pins)

            return Trial(case, self._sides, self._settings, run).result()

    @contextlib.contextmanager
    def _sandbox(self) -> Iterator[Sandbox]:
        sandbox = self._sandboxes.get()
        try:
            yield sandbox
        finally:
            self._sandboxes.put(sandbox)


def _shared_state(side: Side, path: str) -> Finding:
    message = f"a case wrote {path} into the build of {side.label}, which all cases share"
    hint = "The build holds its own absolute path. Have the program write under the current folder."
    return Finding.of(CONTROL, "", message, hint=hint)


def _setup_findings(settings: Settings, corpus: Corpus, sides: ComparedSides) -> Iterator[Finding]:
    """Report setup problems: globs that match nothing, identical sides and deleted inputs."""
    for pattern in corpus.unmatched:
        hint = "Globs are as in a shell, with ** for any depth, and start where the commands run."
        yield Finding.of("compare-corpus", "", f"{pattern} matches no file", hint=hint)
    candidate = sides.candidate
    for side in sides.references:
        if (side.command, side.revision.digest) == (candidate.command, candidate.revision.digest):
            message = f"{side.label} is the same code as the candidate"
            hint = "Name the revision from before the change with --reference."
            yield Finding.of(UNREACHED, "", message, hint=hint)
        if lost := _lost_inputs(settings, corpus, side, candidate):
            message = f"the corpus has lost {counted(len(lost), 'file')} that {side.label} has"
            yield Finding.of("compare-corpus", min(lost), message, special=True)


def _lost_inputs(settings: Settings, corpus: Corpus, reference: Side, candidate: Side) -> set[str]:
    inward = (p for p in settings.corpus if not os.path.isabs(p) and "\\" not in p)
    globs = Globs(rooted(posixpath.join(".", pattern), settings.folder) for pattern in inward)
    gone = reference.revision.files.keys() - candidate.revision.files.keys()
    return set(filter(globs.matches, gone)).difference(file.source for file in corpus.files)


def _mostly_rejected(results: Sequence[CaseResult]) -> Iterator[Finding]:
    plain = [result for result in results if result.case.name == result.case.source]
    rejected = sum(result.rejected for result in plain)
    if rejected > 1 and rejected * 2 > len(plain):
        message = f"the reference exits with an error on {rejected:,} of {len(plain):,} inputs"
        hint = "Unless the corpus is meant to be rejected, this compares little but error messages."
        yield Finding.of("compare-corpus", "", message, hint=hint, special=True)


def _all_silent(results: Sequence[CaseResult]) -> Iterator[Finding]:
    if results and all(result.silent and result.kind == SAME for result in results):
        message = (
            "no case printed or wrote anything, so this shows only that both sides exit with 0"
        )
        hint = (
            "Print the result, or write it under the current folder: "
            "what goes to TMPDIR or to an absolute path is not compared."
        )
        yield Finding.of(UNREACHED, "", message, hint=hint)


def _interruption_notes(results: Sequence[CaseResult]) -> Iterator[str]:
    for scenario in INTERRUPTING:
        if killed := [result.killed for result in results if result.case.scenario == scenario]:
            share = f"{sum(killed):,} of {counted(len(killed), 'case')}"
            yield (
                f"{scenario}: the candidate was killed in {share}; "
                "a run that never pauses after a write ends first"
            )
