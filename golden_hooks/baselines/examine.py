"""Run the baselines that a change reaches, and report damage and drift."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Sequence
from itertools import chain

from golden_hooks.baselines.capture import (
    Capture,
    Place,
    capture_content,
    checked_in_order,
    command_captures,
    is_opaque,
)
from golden_hooks.baselines.conditions import skip_reason, with_key, with_stored_result
from golden_hooks.baselines.faults import BaselineFault, Damage
from golden_hooks.baselines.format.meta import Meta, Parts, writes_files
from golden_hooks.baselines.format.names import name_problem
from golden_hooks.baselines.format.store import digest
from golden_hooks.baselines.judge import Judgement, judge
from golden_hooks.baselines.output.folders import masker
from golden_hooks.baselines.output.mask_advice import newly_hidden
from golden_hooks.baselines.reach import (
    Inputs,
    Reached,
    TrackedBaseline,
    read_metas,
    runs_commands,
    source_path,
)
from golden_hooks.baselines.site import Site
from golden_hooks.baselines.sources import NotTrusted, Sources
from golden_hooks.baselines.staleness import stale_source
from golden_hooks.baselines.wording import Wording
from golden_hooks.common import layout
from golden_hooks.common.text import counted, some
from golden_hooks.findings import Finding, Report, combined
from golden_hooks.git.change import Change
from golden_hooks.git.workspace import LazyWorkspace, Workspace
from golden_hooks.options import Options

_WITHHELD = (
    "not reproduced: an untrusted change may not run commands or read files that it does not hold"
)
_SKIPS_NAMED = 100


class Examiner:
    def __init__(
        self,
        change: Change,
        options: Options,
        inputs: Inputs,
        tracked: Sequence[TrackedBaseline],
        workspace: LazyWorkspace,
    ) -> None:
        self._change = change
        self._options = options
        self._inputs = inputs
        self._workspace = workspace
        self._sources = Sources(change.after, options, lambda: workspace.get().root)
        self._names_by_lower_case: dict[tuple[str, str], list[str]] = {}
        for other in tracked:
            self._names_by_lower_case.setdefault((other.home, other.name.lower()), []).append(
                other.name
            )
        self._skipped: dict[str, str] = {}

    def examine(self, reached: Sequence[Reached]) -> Report:
        # Check the settings first, because commands may leave untracked files behind.
        items = [(*item, tuple(self._setting_findings(*item))) for item in reached]
        top = self._change.repo.top
        commands_run = runs_commands(reached, self._options)
        site = Site(self._change.repo, top, top)
        if commands_run and any(writes_files(meta) for _, meta in reached):
            site.look_ahead()  # Git is still checking that commands can run in the work tree.
        root, note, files = self._workspace.get() if commands_run else Workspace(top, "")
        site = site.at(root, files)
        with contextlib.closing(site):
            report = combined(
                checked_in_order(
                    lambda item: self._examine_one(site, *item),
                    items,
                    lambda item: item[1],
                    site,
                    self._options.jobs,
                )
            )
        notes = [*sorted(self._sources.notes), *self._skip_notes(), *report.notes]
        if commands_run:
            notes.insert(0, note)
        if report.withheld:
            notes.append(f"{counted(report.withheld, 'baseline')} {_WITHHELD}")
        return report._replace(notes=tuple(notes))

    def _skip_notes(self) -> Iterator[str]:
        names: dict[str, list[str]] = {}
        for folder, reason in sorted(self._skipped.items()):
            names.setdefault(reason, []).append(folder.removeprefix(f"{layout.GOLDEN}/"))
        for reason, own in names.items():
            yield f"skipped, because {reason}: {some(own, limit=_SKIPS_NAMED)}"

    def _setting_findings(
        self, baseline: TrackedBaseline, meta: Meta | Damage
    ) -> Iterator[Finding]:
        wording = Wording(self._change, baseline, meta)
        same_name = self._names_by_lower_case.get((baseline.home, baseline.name.lower()), ())
        if problem := name_problem(baseline.name, same_name):
            yield wording.bad_name(problem)
        if isinstance(meta, Meta):
            yield from map(wording.fault, self._inputs.faults(baseline.home, meta, exact=True))
            yield from wording.untracked_inputs(self._inputs.untracked(baseline.home, meta))

    def _examine_one(
        self,
        site: Site,
        baseline: TrackedBaseline,
        meta: Meta | Damage,
        findings: tuple[Finding, ...],
    ) -> Report:
        wording = Wording(self._change, baseline, meta)
        if isinstance(meta, Damage):
            return Report((*findings, wording.fault(meta)), {"baselines": 1})
        place = site.place(os.path.normpath(os.path.join(site.root, baseline.home)))
        verdict = self._judge_here(baseline, meta, place)
        if verdict.skipped:
            self._skipped[baseline.folder] = verdict.skipped
            return Report(findings, {"skipped": 1})
        wording = Wording(self._change, baseline, verdict.meta)
        findings += (
            *wording.verdict(verdict),
            *self._widened_masks(baseline, verdict, place, wording),
        )
        withheld = self._options.untrusted and (verdict.actual is None or bool(meta.invariants))
        if not Report(findings).ok:
            kept = Report()
            if self._options.keeps_outputs and verdict.drifted:
                from golden_hooks.baselines.new_outputs import new_outputs  # Slow to import.

                kept = new_outputs(self._change.after, baseline, verdict)
            return kept._replace(findings=findings, checked={"baselines": 1})
        if withheld:
            return Report(findings, {"skipped": 1}, withheld=1)
        return Report(findings, {"baselines": 1}, passed=(baseline.folder,))

    def _judge_here(self, baseline: TrackedBaseline, meta: Meta, place: Place) -> Judgement:
        """Skip the baseline, or judge it as the variant that this machine has."""
        if self._options.untrusted:
            return self._judge(baseline, meta, place)
        try:
            if reason := skip_reason(meta, place):
                return Judgement(meta, {}, skipped=reason)
            meta = with_key(meta, place)
            meta = with_stored_result(meta, lambda file: baseline.read(self._change.after, file))
        except BaselineFault as fault:
            return Judgement(meta, {}, fault=fault)
        return self._judge(baseline, meta, place)

    def _judge(self, baseline: TrackedBaseline, meta: Meta, place: Place) -> Judgement:
        def produce() -> Iterator[Capture]:
            if meta.mode != "cmd":
                source = source_path(self._change.after, baseline.home, meta)
                try:
                    for content in self._sources.contents(source, meta):
                        if fault := self._staleness(baseline, meta):
                            raise fault
                        yield capture_content(content, meta, place)
                except NotTrusted:
                    return
            elif not self._options.untrusted:
                yield from command_captures(meta, place, files)

        files: dict[str, bytes | None] = {}
        captures = produce()
        fresh: Parts = {}
        # Run the command first. If its output has the stored blob's id, that blob need not be read.
        if meta.mode == "cmd" and baseline.files.keys() >= set(map(meta.path_of, meta.digests)):
            captures, fresh = _started(captures)
        try:
            for name in meta.digests:
                files[name] = self._stored(baseline, meta, name, fresh.get(name))
        except Damage as damage:
            return Judgement(meta, {}, fault=damage)
        allowed = meta._replace(invariants=()) if self._options.untrusted else meta
        return judge(allowed, files, captures, place)

    def _staleness(self, baseline: TrackedBaseline, meta: Meta) -> BaselineFault | None:
        return stale_source(self._change.repo, baseline.home, meta, lambda: self._change.paths)

    def _stored(
        self, baseline: TrackedBaseline, meta: Meta, name: str, likely: bytes | None
    ) -> bytes | None:
        """Read a stored file from git. `likely` is used in its place if it has the same blob id."""
        file, sha256 = meta.path_of(name), meta.digests[name]
        if (entry := baseline.files.get(file)) is None:
            return None
        if not entry.is_file:
            raise Damage(name, "is not a regular file")
        if (
            likely is not None
            and self._change.repo.objects.blob_id(len(likely), [likely]) == entry.oid
        ):
            data = likely
        else:
            data = self._change.after.content(entry)
        if digest(data) == sha256:
            return data
        converted = self._change.after.checked_out(baseline.path(file), entry)
        return converted if digest(converted) == sha256 else data

    def _widened_masks(
        self, baseline: TrackedBaseline, verdict: Judgement, place: Place, wording: Wording
    ) -> Iterator[Finding]:
        """Report masks that this change widens to hide output that was compared before."""
        before = self._change.before
        changed = self._change.paths.get(baseline.path(layout.META))
        if not verdict.meta.masks or changed is None or changed.old is None:
            return
        old = next(read_metas(before, [baseline._replace(files={layout.META: changed.old})]))
        if isinstance(old, Damage):
            return
        masks, hide = verdict.meta.masks, masker(verdict.meta.mode)
        for file in verdict.meta.digests:
            output = (
                verdict.actual.unmasked.get(file)
                if verdict.actual
                else before.read(baseline.path(verdict.meta.path_of(file)))
            )
            if is_opaque(file, output or b""):
                continue
            try:
                delta = newly_hidden(output or b"", old.masks, masks, place.roots, hide)
            except BaselineFault:
                continue  # An old mask's fault is past, and a new mask's is reported elsewhere.
            if delta is not None:
                yield wording.widened_mask(file, delta)


def _started(captures: Iterator[Capture]) -> tuple[Iterator[Capture], Parts]:
    """Take the first capture early, and return an iterator over all captures with its output.

    If it fails, the fault is raised only when the iterator is read.
    """

    def failing(fault: BaselineFault) -> Iterator[Capture]:
        yield from ()
        raise fault

    try:
        first = next(captures, None)
    except BaselineFault as fault:
        return failing(fault), {}
    return (chain([first], captures), first.parts) if first else (captures, {})
