"""Work out every baseline that a command will add, rewrite or drop, before any is written."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from golden_hooks.baselines.amend import Amendment, Effect, amended
from golden_hooks.baselines.check import FORCE, pins_files, refuse_harmful_update
from golden_hooks.baselines.draft import (
    CaptureOptions,
    Draft,
    DraftRequest,
    drafts,
    ignored_file_warning,
    require_used_tolerance,
)
from golden_hooks.baselines.format.describe import describe_change
from golden_hooks.baselines.format.family import Family, Gaps, member_settings, membership
from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.format.names import member_name
from golden_hooks.baselines.format.store import Baseline, digest, entries_in
from golden_hooks.baselines.format.swap import has_files
from golden_hooks.baselines.locate import ChosenFamily, Project
from golden_hooks.common import layout, system
from golden_hooks.common.errors import GoldenHooksError


def _is_empty(meta: Meta) -> bool:
    return (
        bool(meta.sha256) and not meta.written and (pins_files(meta) or meta.sha256 == digest(b""))
    )


class BaselinePlan:
    def __init__(self, project: Project, options: CaptureOptions) -> None:
        self._project = project
        self._leeway = options
        self.added: list[Draft] = []
        self.rewritten: list[Draft] = []
        self.dropped: list[Baseline] = []
        self.effects: dict[Baseline, Sequence[Effect]] = {}
        self.changes: dict[str, dict[str, None]] = {}
        """Sentences on the changed settings, by the label of the baseline or its family."""
        self.notes: list[str] = []
        self.errors: list[tuple[Baseline, GoldenHooksError]] = []

    def amend(self, amendments: Sequence[Amendment], *, update: bool) -> None:
        results = amended(self._project, amendments, self._leeway, update=update)
        for amendment, result in zip(amendments, results, strict=True):
            if isinstance(result, GoldenHooksError):
                self.errors.append((amendment.baseline, result))
            else:
                self.rewritten.append(result.draft)
                self.effects[amendment.baseline] = result.effects
                self._describe(amendment, result.draft.meta)

    def align(
        self, chosen: ChosenFamily, settings: Meta, names: Sequence[str], *, update: bool
    ) -> None:
        """Amend the named members so that they have these settings."""
        amendments = []
        for name in names:
            old = chosen.family.members[name]
            baseline = self._project.baseline(chosen.itself.home, name)
            amendments.append(
                Amendment(baseline, old, member_settings(settings, membership(old).input))
            )
        self.amend(amendments, update=update)

    def add(
        self, family: Baseline, settings: Meta, inputs: Sequence[str], others: Sequence[Meta] = ()
    ) -> None:
        """Freeze a new member for each input.

        A failing exit code or empty output is accepted only if one of the existing members,
        `others`, has the same. A new family has no others, and may start with any exit code.
        """
        options = self._leeway
        if options.force or any(map(_is_empty, others)):
            options = options._replace(allow_empty=True)
        wanted = list(self._named(family, settings, inputs))
        held = {item.baseline for item in wanted if has_files(item.baseline.folder)}
        known = [
            settings._replace(exit_code=code, oracle=None)
            for code in {other.exit_code for other in others}
        ]
        for item, draft in zip(wanted, drafts(self._project, wanted, options), strict=True):
            try:
                if isinstance(draft, GoldenHooksError):
                    raise draft
                if others and not options.force:
                    refuse_harmful_update(known, draft.meta, draft.run)
                (self.rewritten if item.baseline in held else self.added).append(draft)
            except GoldenHooksError as error:
                self.errors.append((item.baseline, error))

    def reshape(
        self, chosen: ChosenFamily, settings: Meta, inputs: Sequence[str], *, update: bool
    ) -> None:
        """Amend, add and drop members until the family has these settings and inputs."""
        members = chosen.family.members
        # With --force, the input of a member that cannot be read is frozen afresh.
        family = Family(chosen.family.name, members) if self._leeway.force else chosen.family
        gaps = family.gaps(inputs, settings)
        staying = sorted(members.keys() - set(gaps.orphans))
        self.align(chosen, settings, staying, update=update)
        self.add(chosen.itself, settings, gaps.unpinned, self._results(chosen, members))
        self.drop(chosen, gaps.orphans)

    def close_gaps(self, chosen: ChosenFamily, gaps: Gaps) -> None:
        """Bring a family back in step with its inputs and its own settings."""
        settings, refused = chosen.family.settings, len(self.errors)
        try:
            self.align(chosen, settings, gaps.outdated, update=True)
            self.add(
                chosen.itself, settings, gaps.unpinned, self._results(chosen, chosen.family.members)
            )
        except GoldenHooksError as error:
            self.errors.append((chosen.itself, error))
        # An input may have been renamed: its old member stays until the new one can be stored.
        if len(self.errors) == refused:
            self.drop(chosen, gaps.orphans)

    def drop(self, chosen: ChosenFamily, names: Sequence[str]) -> None:
        for name in names:
            baseline = self._project.baseline(chosen.itself.home, name)
            oracle = next(filter(None, (r.oracle for r in self._results(chosen, [name]))), None)
            if oracle is None or self._leeway.force:
                self.dropped.append(baseline)
            else:
                error = GoldenHooksError(f"dropping it would lose an oracle ({oracle})", FORCE)
                self.errors.append((baseline, error))

    def require_used_tolerances(self) -> None:
        """Record an error for each baseline or family whose new tolerance would be ignored."""
        sharing: dict[Baseline, list[Draft]] = {}
        for draft in () if self.errors else (*self.added, *self.rewritten):
            sharing.setdefault(self._owner(draft.baseline, draft.meta), []).append(draft)
        for owner, own in sharing.items():
            try:
                require_used_tolerance(own)
            except GoldenHooksError as error:
                self.errors.append((owner, error))

    def warnings(self) -> dict[str, list[Baseline]]:
        """Return each distinct warning with the baselines that it concerns."""
        found: dict[str, list[Baseline]] = {note: [] for note in self.notes}
        for draft in (*self.added, *self.rewritten):
            for warning in draft.warnings:
                found.setdefault(warning, []).append(draft.baseline)
        ignored = ignored_file_warning(self._project, [draft[:2] for draft in self.added])
        return found | {warning: [] for warning in ignored}

    def carry_out(self) -> set[Baseline]:
        """Write the plan, and return the baselines that changed.

        Ctrl-C is deferred until the end. If the process is killed, each baseline is either old or
        new, and removals come last, so running the command again finishes the work.
        """
        writes, new = self._writes(), {draft.baseline for draft in self.added}
        with system.interrupts_deferred():
            for baseline, changes in writes.items():
                baseline.write(changes, is_new=baseline in new)
            for baseline in self.dropped:
                baseline.remove()
        return {*writes, *self.dropped}

    def changing(self) -> set[Baseline]:
        """Return the baselines that `carry_out` would change, without writing."""
        return {*self._writes(), *self.dropped}

    def _results(self, chosen: ChosenFamily, names: Iterable[str]) -> list[Meta]:
        """The named members, each as every variant that it has."""
        home, members = chosen.itself.home, chosen.family.members
        return [
            result
            for name in names
            for result in self._project.baseline(home, name).results(members[name])
        ]

    def _owner(self, baseline: Baseline, meta: Meta) -> Baseline:
        """The baseline's family, or else the baseline itself."""
        name = layout.family_name(baseline.name)
        return self._project.baseline(baseline.home, name) if meta.family else baseline

    def _describe(self, amendment: Amendment, new: Meta) -> None:
        owner = self._owner(amendment.baseline, new)
        sentences = describe_change(amendment.old, new._replace(exit_code=amendment.old.exit_code))
        self.changes.setdefault(owner.label, {}).update(dict.fromkeys(sentences))

    def _writes(self) -> dict[Baseline, dict[str, bytes | None]]:
        return {
            draft.baseline: changes
            for draft in (*self.rewritten, *self.added)
            if (changes := draft.baseline.changes(draft.meta, draft.parts))
        }

    def _named(
        self, family: Baseline, settings: Meta, inputs: Sequence[str]
    ) -> Iterator[DraftRequest]:
        taken = {name.lower() for name in entries_in(family.home)}
        each = membership(settings).each
        given: set[Baseline] = set()
        for path in inputs:
            meta = member_settings(settings, path)
            baseline = self._project.baseline(family.home, member_name(family.name, each, path))
            if baseline in given or not self._may_replace(baseline, meta):
                name = member_name(family.name, each, path, taken)
                baseline = self._project.baseline(family.home, name)
            given.add(baseline)
            taken.add(baseline.name.lower())
            yield DraftRequest(baseline, meta)

    def _may_replace(self, baseline: Baseline, meta: Meta) -> bool:
        """Whether a new member may overwrite the existing baseline of the same name.

        It may if that is the same member after golden-lock has dropped our keys, or if it is
        damaged and --force was given.
        """
        holder = baseline.meta_or_damage()
        if isinstance(holder, Meta):
            return holder.command == meta.command and not holder.oracle
        return self._leeway.force and has_files(baseline.folder)
