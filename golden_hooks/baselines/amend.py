"""Change the settings of baselines, without also storing an unrelated change in their output."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from golden_hooks.baselines.capture import attempted, is_opaque, require_invariants
from golden_hooks.baselines.check import captures, precedents, refuse_emptied, refuse_harmful_update
from golden_hooks.baselines.comparable import compared, require_comparable
from golden_hooks.baselines.conditions import skip_reason, with_key, with_stored_result
from golden_hooks.baselines.draft import (
    NOT_RUN,
    CaptureOptions,
    Draft,
    DraftRequest,
    drafts,
    replacing,
)
from golden_hooks.baselines.escapes import without_escapes
from golden_hooks.baselines.faults import BaselineFault
from golden_hooks.baselines.format.meta import Meta, Parts
from golden_hooks.baselines.format.store import Baseline, with_hashes
from golden_hooks.baselines.judge import Judgement, judge, mismatches
from golden_hooks.baselines.locate import Project
from golden_hooks.baselines.output.folders import masker
from golden_hooks.baselines.output.mask_advice import assess_masks, newly_hidden
from golden_hooks.baselines.output.masks import normalized
from golden_hooks.baselines.output.tolerance_advice import newly_tolerated
from golden_hooks.common import environment, layout
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.diff.delta import Delta


class Amendment(NamedTuple):
    baseline: Baseline
    old: Meta
    settings: Meta


class Effect(NamedTuple):
    """A consequence of an amendment, to be shown to the user."""

    sentence: str
    delta: Delta | None = None


class Amended(NamedTuple):
    draft: Draft
    effects: Sequence[Effect]


def amended(
    project: Project, amendments: Sequence[Amendment], options: CaptureOptions, *, update: bool
) -> list[Amended | GoldenHooksError]:
    """Return what each baseline would become, or the error that prevents it. Nothing is written.

    If the program still matches the stored output under the new settings, that output is kept, with
    any new masks applied. If it does not, the new output is stored only when the baseline passes
    under its old settings, which shows that the amendment caused the difference, or when `update`
    is set.
    """

    def trial(amendment: Amendment) -> tuple[Amendment, Judgement]:
        if reason := skip_reason(amendment.settings, project.place(amendment.baseline)):
            return amendment, _unrun(project, amendment)._replace(skipped=reason)
        amendment = _as_variant(project, amendment)
        return amendment, _trial(project, amendment, options, update)

    outcomes = without_escapes(
        lambda some: attempted(
            trial, some, lambda one: one.old.serial or one.settings.serial, options.jobs
        ),
        amendments,
        lambda one: (one.settings, project.place(one.baseline)),
    )
    trials = [
        (amendment, outcome) if isinstance(outcome, GoldenHooksError) else outcome
        for amendment, outcome in zip(amendments, outcomes, strict=True)
    ]
    wanted = [
        DraftRequest(amendment.baseline, verdict.meta._replace(oracle=None))
        for amendment, verdict in trials
        if isinstance(verdict, Judgement) and verdict.drifted
    ]
    fresh = iter(drafts(project, wanted, options._replace(allow_empty=True)))
    results: list[Amended | GoldenHooksError] = []
    for amendment, verdict in trials:
        try:
            if isinstance(verdict, GoldenHooksError):
                raise verdict
            if verdict.skipped:
                results.append(_skipped(amendment.baseline, verdict, options))
            elif verdict.drifted:
                results.append(_rewritten(project, amendment, verdict, next(fresh), options))
            else:
                results.append(_kept(project, amendment, verdict, options))
        except GoldenHooksError as error:
            results.append(error)
    return results


def _trial(
    project: Project, amendment: Amendment, options: CaptureOptions, update: bool
) -> Judgement:
    """Check the stored output under the new settings."""
    baseline, old, settings = amendment

    def judged(meta: Meta, parts: Parts) -> Judgement:
        produced = captures(project, baseline, meta, options.allow_outside, parts)
        return judge(meta, parts, produced, project.place(baseline))

    stored = baseline.outputs(old)
    carried = _carried(project, amendment, stored)
    if stored:
        carried = {**dict.fromkeys(settings.streams, b""), **carried}
    own = {field: getattr(old, field) for field in ("created_at", "oracle", "record")}
    exit_code = (old.exit_code or 0) if settings.mode == "cmd" else None
    verdict = judged(with_hashes(settings, carried)._replace(exit_code=exit_code, **own), carried)
    if verdict.fault is not None:
        raise verdict.fault
    require_invariants(verdict.violations)
    if verdict.drifted and not update:
        before = judged(old._replace(invariants=()), stored)
        if before.drifted or before.fault:
            raise GoldenHooksError(
                "it fails with its old settings too, so the new ones may not be the only cause",
                f"see {environment.program()} check, or add --update to store today's output",
            )
    return verdict


def _as_variant(project: Project, amendment: Amendment) -> Amendment:
    """Give the new settings this machine's key, and the old ones the result to carry over."""
    baseline, old, settings = amendment
    settings = with_key(settings, project.place(baseline))
    if old.variant:
        old = with_stored_result(old._replace(key=settings.key), baseline.read)
        if not old.sha256 and old.variant != settings.variant:
            # The old command may be the very thing that is being repaired.
            with contextlib.suppress(BaselineFault):
                old = with_stored_result(with_key(old, project.place(baseline)), baseline.read)
    return Amendment(baseline, old, settings)


def _unrun(project: Project, amendment: Amendment) -> Judgement:
    """The new settings with the stored output, for a baseline that is skipped here."""
    baseline, old, settings = amendment
    if bool(old.variant) != bool(settings.variant) and (old.variant or old.sha256):
        raise GoldenHooksError(
            "it is skipped here, so it is unknown which variant its output belongs to",
            "change --variant where the baseline runs, or before you add --only-if",
        )
    carried = _carried(project, amendment, baseline.outputs(old))
    own = {field: getattr(old, field) for field in ("created_at", "oracle", "record")}
    exit_code = (old.exit_code or 0) if carried else None
    return Judgement(with_hashes(settings, carried)._replace(exit_code=exit_code, **own), carried)


def _skipped(baseline: Baseline, verdict: Judgement, options: CaptureOptions) -> Amended:
    if not options.allow_secret:
        baseline.refuse_credentials(verdict.meta, verdict.stored)
    warning = f"{verdict.skipped} here, so the new settings were not tried"
    return Amended(Draft(baseline, verdict.meta, verdict.stored, NOT_RUN, [warning]), ())


def _carried(project: Project, amendment: Amendment, stored: Parts) -> dict[str, bytes]:
    """The stored files that the new settings still pin, as those would have stored them."""
    settings = amendment.settings
    return {
        file: data if is_opaque(file, data) else _converted_output(project, amendment, data)
        for file, data in stored.items()
        if file in settings.streams or (settings.writes and file.startswith(layout.WRITTEN))
    }


def _converted_output(project: Project, amendment: Amendment, data: bytes) -> bytes:
    """Apply the newly added masks and normalisation to stored output."""
    baseline, old, new = amendment
    known = {mask.label for mask in old.masks}
    added = [mask for mask in new.masks if mask.label not in known]
    data = normalized(
        data,
        strip_ansi=new.strip_ansi and not old.strip_ansi,
        normalize_eol=new.normalize_eol and not old.normalize_eol,
    )
    return masker(new.mode)(data, added, project.place(baseline).roots).data


def _kept(
    project: Project, amendment: Amendment, verdict: Judgement, options: CaptureOptions
) -> Amended:
    """Amend a baseline whose stored output still matches."""
    baseline, old, _ = amendment
    meta, run = verdict.meta, verdict.actual
    assert run is not None
    require_comparable(meta, verdict.stored)
    if not options.allow_secret:
        baseline.refuse_credentials(meta, verdict.stored)
    own = {mask.label: mask.varied for mask in old.masks}
    masks = tuple(mask._replace(varied=own.get(mask.label)) for mask in meta.masks)
    output, roots = run.maskable, project.place(baseline).roots
    is_masked_anew = not all(mask.label in own for mask in masks)
    warnings = assess_masks(masks, [output], roots, masker(meta.mode))[1] if is_masked_anew else []
    draft = Draft(baseline, meta._replace(masks=masks), verdict.stored, run, warnings)
    return Amended(draft, _hidden(project, old, draft))


def _rewritten(
    project: Project,
    amendment: Amendment,
    verdict: Judgement,
    draft: Draft | GoldenHooksError,
    options: CaptureOptions,
) -> Amended:
    """Amend a baseline whose output changes under the new settings."""
    if isinstance(draft, GoldenHooksError):
        raise draft
    old = amendment.old
    olds = [old] if old.sha256 else precedents(amendment.baseline.results(old), draft.meta)
    kept = {file: data for file, data in verdict.stored.items() if file not in verdict.mismatches}
    parts = {**draft.parts, **kept}
    meta = with_hashes(draft.meta, parts)._replace(
        oracle=old.oracle if layout.OUTPUT in kept else None
    )
    if not options.force:
        refuse_harmful_update(olds, meta, draft.run)
    if not (options.force or options.allow_empty):
        refuse_emptied(olds, meta, parts)
    draft = replacing(draft._replace(meta=meta, parts=parts), old)
    effects = [
        Effect(f"{file} changes:", Delta(verdict.stored.get(file), parts.get(file)))
        for file in verdict.mismatches
    ]
    if verdict.exit_changed:
        effects.append(Effect(verdict.exit_summary))
    return Amended(draft, [*effects, *_hidden(project, old, draft)])


def _hidden(project: Project, old: Meta, draft: Draft) -> list[Effect]:
    """List the differences that the old settings caught and the new ones let pass."""
    new, roots = draft.meta, project.place(draft.baseline).roots
    effects = [
        Effect(f"the masks now hide this in {file}:", delta)
        for file, output in draft.run.unmasked.items()
        if not is_opaque(file, output)
        if (delta := newly_hidden(output, old.masks, new.masks, roots, masker(new.mode)))
    ]
    if old.comparison != new.comparison:
        as_before = mismatches(
            new._replace(comparison=old.comparison), draft.parts, draft.run.parts
        )
        effects += [
            Effect(
                f"this difference in {file} now passes:", Delta(draft.parts[file], mismatch.shown)
            )
            for file, mismatch in as_before.items()
        ]
        outputs = compared(new, draft.parts)
        effects += map(Effect, newly_tolerated(outputs, old.comparison, new.comparison))
    return effects
