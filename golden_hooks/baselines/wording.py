"""Word the findings about baselines and families, each with its place and its fix."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from golden_hooks.baselines.faults import BaselineFault, Damage
from golden_hooks.baselines.format.family import Family, inputs_among, membership, shared_settings
from golden_hooks.baselines.format.meta import Meta, from_top
from golden_hooks.baselines.judge import Judgement, title
from golden_hooks.baselines.output.modes import Mismatch
from golden_hooks.baselines.reach import TrackedBaseline, source_path
from golden_hooks.common import environment, layout
from golden_hooks.common.errors import UsageError
from golden_hooks.common.globs import globs_for
from golden_hooks.common.text import shell_word
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.invisible import invisible_kind
from golden_hooks.findings import About, Finding
from golden_hooks.git.change import Change

_UNTRACKED_SHOWN = 10
UNPINNED = "has no baseline in the family {}"


def remedy(fault: BaselineFault, label: str) -> str:
    """Return the fix for a fault. `label` is the baseline as the user would type it."""
    if not isinstance(fault, Damage):
        return fault.fix
    if fault.conflict:
        return fault.fix or f"to regenerate it, run: {_update(label)}"
    if fault.file in ("", layout.META):
        return fault.fix
    first = f"{fault.fix}; then" if fault.fix else "restore it from git, or"
    return f"{first} regenerate it: {_update(label)} --force"


def unstored(meta: Meta) -> str:
    return f"no output is stored {f'for the variant {meta.key} ' if meta.key else ''}yet"


def orphaned(family: Family, member: str) -> str:
    path = membership(family.members[member]).input
    return f"its input {path} is gone, or does not match the family's glob"


def outdated(family: Family, member: str) -> str:
    if shared_settings(family.members[member]) == shared_settings(family.settings):
        return f"its command is not that of the family {family.name}"
    return f"its settings are not those of the family {family.name}"


def drift_delta(verdict: Judgement, file: str) -> Delta:
    """Return the diff from the stored to the actual output of one file."""
    # Except in JSON mode, the summary already explains an invisible difference.
    explained = not verdict.meta.comparison.is_json
    is_written = verdict.actual is not None and file in verdict.actual.parts
    shown = verdict.mismatches[file].shown if is_written else None
    return Delta(verdict.stored.get(file), shown, explained=explained)


def _update(label: str) -> str:
    """It has no `--reason`, as the next run may print something else than was shown.

    It shows what it stored, and then gives the command that approves just that.
    """
    return f"{environment.program()} check {shell_word(label)} --update"


class Wording:
    """Builds the findings about one baseline."""

    def __init__(self, change: Change, baseline: TrackedBaseline, meta: Meta | Damage) -> None:
        self._change = change
        self._baseline = baseline
        self._meta = meta if isinstance(meta, Meta) else Meta("")
        self._details: dict[str, object] = {"baseline": baseline.name}
        if isinstance(meta, Meta):
            self._details["provenance"] = meta.provenance
            if meta.key:
                self._details["variant"] = meta.key
            if meta.family:
                self._details["family"] = layout.family_name(baseline.name)

    def verdict(self, verdict: Judgement) -> Iterator[Finding]:
        if verdict.fault is not None:
            yield self.fault(verdict.fault)
        if verdict.is_first:
            yield self._first_output(verdict)
        for file, mismatch in () if verdict.is_first else verdict.mismatches.items():
            yield self._drift(verdict, file, mismatch)
        if verdict.exit_changed and not verdict.mismatches:
            yield self._drift(verdict, layout.OUTPUT, None)
        for violation in verdict.violations:
            hint = "repair the program: no update is stored while an invariant fails"
            yield self._finding("invariant-violated", layout.META, violation, hint=hint)

    def fault(self, fault: BaselineFault) -> Finding:
        hint = remedy(fault, self._label())
        finding = self._finding(fault.rule, fault.file, fault.cause, hint=hint)
        if isinstance(fault, Damage) and fault.original is not None:
            delta = Delta(fault.original, self._change.after.read(finding.path), explained=True)
            line, end_line = delta.first_lines("new")
            return finding._replace(delta=delta, line=line, end_line=end_line)
        return finding

    def bad_name(self, problem: str) -> Finding:
        # golden-lock allows such names, so one that is already committed must not block work.
        known = self._change.before.entry(self._baseline.path(layout.META)) is not None
        hint = "rename the folder with git mv"
        return self._finding(
            "baseline-name", layout.META, f"its name {problem}", special=known, hint=hint
        )

    def untracked_inputs(self, paths: Sequence[str]) -> Iterator[Finding]:
        for path in paths[:_UNTRACKED_SHOWN]:
            message = "matches its inputs but is untracked, so the commit lacks it"
            if len(paths) > _UNTRACKED_SHOWN:
                message += f" (one of {len(paths):,})"
            hint = f"run: git add -- {shell_word(path)}"
            finding = self._finding("untracked-input", "", message, subject=path, hint=hint)
            yield finding._replace(path=path)

    def widened_mask(self, file: str, delta: Delta) -> Finding:
        line, end_line = delta.first_lines("new")
        return self._finding(
            "mask-widened",
            file,
            "its masks now hide text that was compared before",
            hint="check that the removed text really varies from run to run",
            delta=delta,
            line=line,
            end_line=end_line,
        )

    def _first_output(self, verdict: Judgement) -> Finding:
        command = _update(self._label())
        hint = (
            f"{environment.ask_first()}if this output is right, take it with verify --patch, "
            f"or run here: {command}"
        )
        finding = self._finding("baseline-missing", layout.META, unstored(verdict.meta), hint=hint)
        return finding._replace(delta=drift_delta(verdict, layout.OUTPUT))

    def _drift(self, verdict: Judgement, file: str, mismatch: Mismatch | None) -> Finding:
        meta = verdict.meta
        subject, clauses, details = "", [], dict(self._details)
        delta = drift_delta(verdict, file) if mismatch is not None else None
        if mismatch is not None:
            subject = meta.source or ""
            what = "" if subject else f"{title(file)} "
            whose = f"the oracle ({meta.oracle})" if meta.oracle else "the self-pinned baseline"
            whose += f" for {meta.key}" if meta.key else ""
            clauses.append(
                f"{what}differs from {whose}{mismatch.summary and ': '}{mismatch.summary}"
            )
            details |= mismatch.details
        exit_codes = None
        if verdict.actual is not None and verdict.exit_changed:
            clauses.append(verdict.exit_summary)
            exit_codes = (meta.exit_code, verdict.actual.exit_code)
        hint = environment.ask_first() + self._drift_hint(verdict, delta)
        finding = self._finding(
            "baseline-drift", file, "; ".join(clauses), subject, hint=hint, exit_codes=exit_codes
        )._replace(details=details)
        if mismatch is None or delta is None:
            return finding
        if delta.old is None:
            return finding._replace(delta=delta)
        path = finding.path
        line, end_line = (mismatch.line,) * 2 if mismatch.line else delta.first_lines("old")
        source = source_path(self._change.after, self._baseline.home, meta)
        if meta.mode == "file" and source.split("/")[0] != "..":
            path, known = source, mismatch.actual_line
            line, end_line = (known, known) if known else delta.first_lines("new")
        return finding._replace(path=path, delta=delta, line=line, end_line=end_line)

    def _drift_hint(self, verdict: Judgement, delta: Delta | None) -> str:
        own = self._label()
        # One command updates a whole family, but --force is offered for one member only.
        whole = own.removesuffix(self._baseline.name) + layout.family_name(self._baseline.name)
        command = _update(whole if verdict.meta.family else own)
        if verdict.meta.oracle is not None:
            swap = f"{environment.program()} oracle DIR --source TEXT"
            return f"repair the program, or take new output from the oracle: {swap}"
        if verdict.exit_changed and verdict.actual is not None and verdict.actual.exit_code:
            return f"repair the program; if it is meant to fail, run: {_update(own)} --force"
        kind = None
        if delta is not None and delta.explained:
            kind = invisible_kind(delta.old or b"", delta.new or b"")
        if kind == "line ends":
            return f"if line ends do not matter, amend it with --normalize-eol; else run: {command}"
        # Only a source can have been edited: the checksum vouches for the stored output.
        if kind in ("whitespace", "final newline") and verdict.meta.mode != "cmd":
            return f"if an editor or a whitespace fixer did this, undo it; else run: {command}"
        if verdict.meta.key or verdict.meta.only_if:
            return f"if the change is intended, take it with verify --patch, or run here: {command}"
        return f"if the change is intended, run: {command}"

    def _finding(
        self, rule: str, file: str, statement: str, subject: str = "", **more: Any
    ) -> Finding:
        """Build a finding on one file. `subject` is a path to start the sentence with."""
        name, path = self._baseline.name, self._baseline.path(self._meta.path_of(file))
        about = About(f"baseline {name}: {subject}{subject and ' '}", name)
        return Finding.of(rule, path, statement, about=about, details=self._details, **more)

    def _label(self) -> str:
        return self._change.after.argument_for(self._baseline.path(layout.META))


def family_findings(change: Change, home: str, family: Family) -> tuple[list[Finding], list[str]]:
    """Report inputs without a member, members without an input, and outdated members.

    Returns the findings, and the folders of the members whose input is gone.
    """
    golden = layout.join(home, layout.GOLDEN)
    update = _update(f"{layout.FROM_TOP}{golden}/{family.name}" if home else family.name)

    def on_member(rule: str, name: str, statement: str, hint: str) -> Finding:
        details = {"baseline": name, "family": family.name}
        path, about = f"{golden}/{name}/{layout.META}", About(f"baseline {name}: ", name)
        return Finding.of(rule, path, statement, about=about, hint=hint, details=details)

    def on_input(path: str) -> Finding:
        path = from_top(home, path)
        about, statement = About("this input "), UNPINNED.format(family.name)
        hint = f"run this, and stage what it writes: {update}"
        details = {"family": family.name}
        return Finding.of(
            "baseline-missing", path, statement, about=about, hint=hint, details=details
        )

    each = membership(family.settings).each
    patterns = (glob for glob in globs_for(home, each).patterns if glob[:1] != "!")
    candidates = (path for pattern in patterns for path in change.after.candidates(pattern))
    try:
        inputs = inputs_among(home, each, candidates)
    except UsageError as error:
        return [on_member("input-unmatched", min(family.members), error.cause, error.fix)], []
    gaps = family.gaps(inputs)
    findings, asking = list(map(on_input, gaps.unpinned)), environment.ask_first()
    way_out = f"to drop the baseline, run: {update}"
    if not inputs:  # `check --update` refuses a family without inputs.
        members = shell_word(f"{layout.FROM_TOP}{golden}/{family.name}{layout.MEMBER}*")
        way_out = f"to drop the whole family, run: git rm -rq {members}"
    for name in gaps.orphans:
        hint = f"{asking}restore or stage the input; {way_out}"
        findings.append(on_member("baseline-missing", name, orphaned(family, name), hint))
    for name in gaps.outdated:
        hint = f"{asking}to give it the family's, run: {update}"
        findings.append(on_member("baseline-damaged", name, outdated(family, name), hint))
    return findings, [f"{golden}/{name}" for name in gaps.orphans]
