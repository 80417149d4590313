"""Put the judge's result into words: a finding for each rewrite."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from golden_hooks.common import layout
from golden_hooks.diff.binary import is_image
from golden_hooks.diff.delta import Delta, with_last_lines_ended
from golden_hooks.expectations.model import ReaderFailure
from golden_hooks.findings import About, Finding, Justification, Remarks
from golden_hooks.git.change import Change
from golden_hooks.git.conflict_markers import gains_conflict
from golden_hooks.git.snapshot import SYMLINK, Snapshot
from golden_hooks.guard.model import Address, Result, Rewrite, Steps, Value
from golden_hooks.guard.pairing import neighbourhood
from golden_hooks.guard.values import redirect_of

_FIXER_HINT = "If a white-space fixer or an editor did this, restore the file and exclude it there."
_SUCCESSOR_HINT = (
    "The old one stays, but its test seems to read this one now. If both are read, just approve."
)
_CONFLICT_HINT = "Resolve the conflict. Approve it only if the test expects these lines."


def result_findings(
    change: Change, result: Result, approved_before: Collection[Address] = ()
) -> Iterator[Finding]:
    return (finding for finding, _ in worded_rewrites(change, result, approved_before))


def worded_rewrites(
    change: Change, result: Result, approved_before: Collection[Address] = ()
) -> Iterator[tuple[Finding, Sequence[Rewrite]]]:
    """Each finding with its rewrites."""
    twins = {value.key: value for value in result.added}
    for rewrite, own in shown_rewrites(change, result):
        finding = _rewrite_finding(change, rewrite)
        if rewrite.old and not rewrite.covering and (twin := twins.get(rewrite.old.key)):
            finding = _with_twin(finding, rewrite, twin)
        if any(one.address in approved_before for one in own):
            image = _approved_image(change, rewrite)
            about = finding.about._replace(approved_before=True, approved_image=image)
            finding = finding._replace(about=about)
        yield finding, own


def shown_rewrites(change: Change, result: Result) -> Iterator[tuple[Rewrite, Sequence[Rewrite]]]:
    """Each rewrite as reports show it, with those it stands for: several for a deleted file."""
    by_file: defaultdict[str, list[Rewrite]] = defaultdict(list)
    for rewrite in result.rewrites:
        by_file[rewrite.address.path].append(rewrite)
    emptied_by_moves = {old.address.path for old, _ in result.renamed}
    for path, rewrites in by_file.items():
        whole = None if path in emptied_by_moves else _as_one_deletion(change.after, rewrites)
        yield from [(whole, rewrites)] if whole else ((one, [one]) for one in rewrites)


def _approved_image(change: Change, rewrite: Rewrite) -> bytes | None:
    """Where the markers lead, if the new value is an image."""
    steps = [step for step in rewrite.steps if step.approval.kind == "marker"]
    passed = {step.old for step in steps}
    ends = [step.new for step in steps if step.new and step.new not in passed]
    if not (ends and rewrite.new and is_image(rewrite.new.content())):
        return None
    return change.repo.objects.find_first(ends)


def _rewrite_finding(change: Change, rewrite: Rewrite) -> Finding:
    delta = delta_of(rewrite)
    shown = rewrite.values[0 if _is_named_as_gone(rewrite) else -1]
    line, end_line = _lines_of(shown, delta) if shown is rewrite.new else (None, None)
    if shown is rewrite.old and shown.address.entry:
        line = end_line = _line_left_by(change.after, shown)
    file = layout.baseline_file(shown.address.path)
    finding = Finding.of(
        "unmarked-update",
        shown.address.path,
        "",
        line=line,
        end_line=end_line,
        delta=delta,
        id=rewrite.id,
        about=About(baseline=file.name if file else None, entry=shown.address.entry or None),
        remarks=Remarks(
            warnings=tuple(_oracle_warning(change, rewrite)), paths=_both_paths(rewrite)
        ),
    )
    happened = _what_happened(change, rewrite)
    if not rewrite.covering:
        return _refusal(finding, rewrite, happened)
    if rewrite.is_allowed:
        reason = rewrite.covering[0].approval.reason
        return _saying(finding.under("allowed-update"), f"{happened}, which is free: {reason}")
    if rewrite.is_replaced:
        how = f"in two steps: deleted ({rewrite.covering[-1].approval.reason}), then added anew"
        return _saying(finding.under("replaced-file"), f"{happened} {how}")
    return approved(_saying(finding, happened + _other_name(rewrite, shown)), rewrite.covering)


def _both_paths(rewrite: Rewrite) -> tuple[str, str] | None:
    old, new = rewrite.values[0].address.path, rewrite.values[-1].address.path
    return (old, new) if old != new else None


def _with_twin(finding: Finding, rewrite: Rewrite, twin: Value) -> Finding:
    """Say why a new name with the old value was not taken for a free rename."""
    if finding.hint or neighbourhood(twin) != neighbourhood(rewrite.values[-1]):
        return finding
    name = _name(twin, rewrite.values[-1])
    return finding._replace(hint=f"The new {name} has the old value, but that may be chance.")


def _lines_of(new: Value, delta: Delta) -> tuple[int | None, int | None]:
    line, end_line = delta.first_lines("new")
    if not (line and end_line and new.file.inline):
        return line, end_line
    # An expression is shown with one element to a line, but its literal may be shorter.
    end = new.outline.span[1] if new.outline else None
    last = new.store.data(new.file.entry).count(b"\n", 0, end) + 1
    return min(line, last), min(end_line, last)


def _oracle_warning(change: Change, rewrite: Rewrite) -> Iterator[str]:
    """An oracle's output is supposed to be right by itself, so replacing it is news."""
    file = layout.baseline_file(rewrite.address.path)
    if file and file.inner == layout.OUTPUT and rewrite.keeps_name:
        metas = (
            side.read(f"{file.folder}/{layout.META}") for side in (change.before, change.after)
        )
        old, new = map(_oracle_in, metas)
        if new and old == new:
            yield f"the output of the oracle ({new}) was replaced"


def _oracle_in(meta: bytes | None) -> object:
    try:
        return json.loads(meta or b"")["oracle"]["source"]
    except (ValueError, RecursionError, LookupError, TypeError):
        return None  # It has none, or is damaged, which the check of baselines reports.


def delta_of(rewrite: Rewrite) -> Delta:
    """The diff of a rewrite. For a baseline it is of the raw files, which reports parse again."""
    sides = (rewrite.old, rewrite.new)
    if layout.in_golden(rewrite.address.path):
        sides = (_whole(rewrite.old), _whole(rewrite.new))
    old, new = (side.content() if side else None for side in sides)
    first, second = (side.outline.line if side and side.outline else 1 for side in sides)
    return Delta(*with_last_lines_ended(old, new), starts=(first, second))


def approved(finding: Finding, steps: Steps) -> Finding:
    """The finding that replaces a refusal once steps cover it. `finding` says what happened."""
    approvals = [step.approval for step in steps if step.approval.kind != "history"]
    reason = "; ".join(dict.fromkeys(approval.reason for approval in approvals))
    sources = list(dict.fromkeys(approval.source for approval in approvals))
    reverted = next((approval for approval in approvals if approval.kind == "revert"), None)
    how = f" by reverting {reverted.source[:12]}" if reverted else ""
    # A comparison vouches for a rewrite only if every step rests on one.
    compared = all(approval.evidence for approval in approvals)
    bound = tuple(dict.fromkeys(edit for approval in approvals for edit in approval.bound))
    justification = Justification(
        reason,
        evidence=approvals[-1].evidence if compared else None,
        # Likewise, one step without a bound could have changed anything.
        bound=bound if all(approval.bound for approval in approvals) else (),
        agents=tuple(dict.fromkeys(approval.agent for approval in approvals if approval.agent)),
        requesters=tuple(dict.fromkeys(one.requester for one in approvals if one.requester)),
    )
    return finding.under("reverted-update" if reverted else "marked-update")._replace(
        statement=finding.statement + how,
        justification=justification,
        hint=None,
        details={**finding.details, "approved_by": sources},
    )


def _refusal(finding: Finding, rewrite: Rewrite, happened: str) -> Finding:
    old, new = (
        side.store.content(side.file) if side else None for side in (rewrite.old, rewrite.new)
    )
    if rewrite.cause in ("dropped", "dropped elsewhere"):
        whose = "a main line's" if rewrite.cause == "dropped" else "the other branch's"
        who = "" if rewrite.cause == "dropped" else " in a pull request into that branch"
        dropped = Finding.of("dropped-update", "", "", special=rewrite.cause == "dropped")
        finding = finding._replace(rule=dropped.rule, severity=dropped.severity)
        return _saying(finding, f"loses {whose} update in this merge, which needs a marker{who}")
    if rewrite.cause == "withdrawn":
        return _saying(finding, f"{happened} on this branch, and its marker is removed or edited")
    delta = finding.delta
    if delta and gains_conflict(delta.old, delta.new):
        conflicted = finding.under("conflicted-snapshot")._replace(hint=_CONFLICT_HINT)
        return _saying(conflicted, "gained conflict markers")
    fault = (new and new.fault) or (old and old.fault)
    is_inline = any(value.file.inline for value in rewrite.values)
    if fault and (
        is_inline or any(side.fault_kind is ReaderFailure for side in (old, new) if side)
    ):
        snapshots = "inline snapshots" if is_inline else "snapshots"
        message = f"this file changed, and its {snapshots} cannot be read: {fault}"
        hint = "Correct that, or approve the file as a whole."
        return finding.under("unreadable-snapshot")._replace(statement=message, hint=hint)
    aside = f" (judged as a whole, because {fault})" if fault else _successor(rewrite)
    is_fixer = delta is not None and delta.differs_only_in_white_space
    aside += " (together with this branch's earlier commits)" * (rewrite.cause == "branch")
    said = _saying(finding, f"{happened} with no update marker{aside}")
    if rewrite.old_stays:
        return said._replace(hint=_SUCCESSOR_HINT)
    return said._replace(hint=_FIXER_HINT) if is_fixer else said


def _saying(finding: Finding, predicate: str) -> Finding:
    """The finding with a message that names its subject and goes on with `predicate`."""
    about = finding.about
    subject = "the guard's config" if finding.path == layout.CONFIG else "guarded file"
    if about.baseline is not None:
        subject = f"baseline '{about.baseline}'"
    elif about.entry is not None:
        subject = f"snapshot '{about.entry}'"
    return finding._replace(about=about._replace(words=f"{subject} "), statement=predicate)


def _what_happened(change: Change, rewrite: Rewrite) -> str:
    old, new = rewrite.old, rewrite.new
    if old is None:
        if file := layout.baseline_file(rewrite.address.path):
            return f"gained an output for the variant {file.inner.split('/')[1]}"
        is_config = rewrite.address.path == layout.CONFIG
        return "was added with trailers turned on" if is_config else "was added to override another"
    if rewrite.old_stays and new:
        how = (
            "where values repeat or changed places"
            if old.key == new.key
            else "and changes its value"
        )
        is_same_entry = old.address.entry and old.address.entry == new.address.entry
        return f"takes the place of {'the one in ' * bool(is_same_entry)}{_name(old, new)} {how}"
    if not rewrite.keeps_name and redirect_of(change, old.address.path):
        return "lost its folder to a link or a submodule"
    if new is None or (
        not rewrite.keeps_name and (_is_named_as_gone(rewrite) or rewrite.is_replaced)
    ):
        return "was removed" if old.address.entry else "was deleted"
    if rewrite.cause == "replacement":
        return "had left this branch, and came back with another value"
    if old.mode == new.mode:
        return "was rewritten" if rewrite.keeps_name else "was renamed and rewritten"
    if new.mode == SYMLINK:
        return "was replaced by a symbolic link"
    return f"changed its mode from {old.mode} to {new.mode}"


def _is_unclear_rename(rewrite: Rewrite) -> bool:
    return bool(rewrite.old and rewrite.new and rewrite.old.key == rewrite.new.key)


def _is_named_as_gone(rewrite: Rewrite) -> bool:
    """Whether a refusal is reported at the old name, because its successor is only a guess."""
    is_guess = len(rewrite.paths) > 1 or _is_unclear_rename(rewrite)
    # If an earlier commit removed the old name, only the new one is there to be approved.
    return is_guess and not (rewrite.covering or rewrite.old_stays or rewrite.cause == "branch")


def _successor(rewrite: Rewrite) -> str:
    if rewrite.new is None or rewrite.keeps_name or rewrite.old is None or rewrite.old_stays:
        return ""
    if _is_unclear_rename(rewrite):
        name = _name(rewrite.new, rewrite.old)
        return f" (the new {name} has its value, but values repeat or changed places)"
    if not _is_named_as_gone(rewrite):
        return f" (it was {_name(rewrite.old, rewrite.new)})"
    return f" (diff against the new {_name(rewrite.new, rewrite.old)})"


def _other_name(rewrite: Rewrite, shown: Value) -> str:
    old = rewrite.old
    is_renamed = old and old.address != shown.address
    is_renamed = is_renamed and not (rewrite.keeps_name or rewrite.old_stays)
    return f" (it was {_name(old, shown)})" if old and is_renamed else ""


def _name(value: Value, beside: Value) -> str:
    """The parts of a value's name that differ from those of the one `beside` it."""
    path, entry = value.address
    parts = [f"'{entry}'"] * bool(entry and entry != beside.address.entry)
    return " in ".join([*parts, *[path] * (path != beside.address.path)])


def _whole(value: Value | None) -> Value | None:
    return value and value.store.whole(value.file)


def _line_left_by(after: Snapshot, removed: Value) -> int | None:
    entry = after.entry(removed.address.path)
    if entry is None or removed.outline is None:
        return None
    return min(removed.outline.line, max(removed.store.data(entry).count(b"\n"), 1))


def _as_one_deletion(after: Snapshot, rewrites: Sequence[Rewrite]) -> Rewrite | None:
    """If all entries of a deleted snapshot file have one verdict, a rewrite for the whole file."""
    first = rewrites[0]
    if first.old is None or first.old.file.inline or any(one.new for one in rewrites):
        return None
    verdicts = {(one.cause, *(step.approval.source for step in one.covering)) for one in rewrites}
    if len(verdicts) > 1 or after.entry(first.address.path):
        return None
    return first._replace(old=_whole(first.old))
