"""Rewrites as findings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from golden_hooks.common import layout
from golden_hooks.common.text import clipped, counted, decode, some
from golden_hooks.diff.delta import Delta
from golden_hooks.findings import About, Finding, Justification
from golden_hooks.git.change import Change
from golden_hooks.git.conflict_markers import has_conflict
from golden_hooks.git.snapshot import SYMLINK, Snapshot
from golden_hooks.guard.model import Rewrite, Route, Ruling
from golden_hooks.guard.renames import redirected
from golden_hooks.guard.values import Version

_FIXER_HINT = "If a white-space fixer or an editor did this, restore the file and exclude it there."
_CONFLICT_HINT = "Resolve the conflict. Approve it only if the test expects these lines."
_VALUE_WIDTH = 60


def ruling_findings(change: Change, ruling: Ruling) -> Iterator[Finding]:
    by_file: defaultdict[str, list[Rewrite]] = defaultdict(list)
    for rewrite in ruling.rewrites:
        by_file[rewrite.address.path].append(rewrite)
    emptied_by_moves = {old.address.path for old, _ in ruling.renamed}
    for path, rewrites in by_file.items():
        if path not in emptied_by_moves:
            rewrites = _as_one_deletion(change.after, rewrites) or rewrites
        yield from (rewrite_finding(change.after, rewrite) for rewrite in rewrites)
    yield from _rename_notices(ruling)


def rewrite_finding(after: Snapshot, rewrite: Rewrite) -> Finding:
    delta = delta_of(rewrite)
    old, new = rewrite.old, rewrite.new
    shown = new if new and not _is_missed(rewrite) else old or new
    assert shown is not None
    line, end_line = delta.first_lines("new") if shown is new else (None, None)
    if line and end_line and new and new.file.inline:
        # An expression is shown one element to a line, which its literal need not be.
        last = (
            new.store.data(new.file.entry).count(
                b"\n", 0, new.outline.span[1] if new.outline else None
            )
            + 1
        )
        line, end_line = min(line, last), min(end_line, last)
    if shown is old and shown.address.entry:
        line = end_line = _line_left_by(after, shown)
    file = layout.baseline_file(shown.address.path)
    finding = Finding.of(
        "unmarked-update",
        shown.address.path,
        "",
        line=line,
        end_line=end_line,
        delta=delta,
        about=About(baseline=file.name if file else None, entry=shown.address.entry or None),
    )
    happened = _what_happened(after, rewrite)
    if not rewrite.route:
        return _refusal(finding, rewrite, happened)
    if rewrite.is_replaced:
        return _saying(finding.under("replaced-file"), f"{happened} {_how_replaced(rewrite.route)}")
    said = happened + _other_name(rewrite, shown)
    if any(step.approval.kind == "removed" for step in rewrite.route):
        said += " under a marker that the branch has since removed"
        return approved(_saying(finding, said), rewrite.route).under("removed-marker")
    return approved(_saying(finding, said), rewrite.route)


def delta_of(rewrite: Rewrite) -> Delta:
    """The two values. A baseline's files are shown as they are, since reports read them again."""
    sides = (rewrite.old, rewrite.new)
    if layout.in_golden(rewrite.address.path):
        sides = (_whole(rewrite.old), _whole(rewrite.new))
    old, new = (side.content() if side else None for side in sides)
    first, second = (side.outline.line if side and side.outline else 1 for side in sides)
    return Delta(old, new, starts=(first, second))


def approved(finding: Finding, route: Route) -> Finding:
    """The finding that replaces a refusal once steps cover it. `finding` says what happened."""
    approvals = [step.approval for step in route if step.approval.kind != "parent"]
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
    if delta and has_conflict(delta.new or b"") and not has_conflict(delta.old or b""):
        conflicted = finding.under("conflicted-snapshot")._replace(hint=_CONFLICT_HINT)
        return _saying(conflicted, "gained conflict markers")
    fault = (new and new.fault) or (old and old.fault)
    is_inline = any(it.file.inline for it in rewrite[:2] if it)
    if fault and (is_inline or any(it.reader_failed for it in (old, new) if it)):
        snapshots = "inline snapshots" if is_inline else "snapshots"
        message = f"this file changed, and its {snapshots} cannot be read: {fault}"
        hint = "Correct that, or approve the file as a whole."
        return finding.under("unreadable-snapshot")._replace(statement=message, hint=hint)
    aside = f" (judged as a whole, because {fault})" if fault else _successor(rewrite)
    is_fixer = delta is not None and delta.differs_only_in_white_space
    said = _saying(finding, f"{happened} with no update marker{aside}")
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


def _what_happened(after: Snapshot, rewrite: Rewrite) -> str:
    old, new = rewrite.old, rewrite.new
    if old is None:
        is_config = rewrite.address.path == layout.CONFIG
        return "was added with trailers turned on" if is_config else "was added to override another"
    if not rewrite.keeps_name and redirected(after, old.address.path):
        return "lost its folder to a link or a submodule"
    if new is None or (not rewrite.keeps_name and (_is_missed(rewrite) or rewrite.is_replaced)):
        return "was removed" if old.address.entry else "was deleted"
    if rewrite.cause == "replacement":
        return "had left this branch, and came back with another value"
    if old.mode == new.mode:
        return "was rewritten" if rewrite.keeps_name else "was renamed and rewritten"
    if new.mode == SYMLINK:
        return "was replaced by a symbolic link"
    return f"changed its mode from {old.mode} to {new.mode}"


def _is_unclear_rename(rewrite: Rewrite) -> bool:
    return bool(rewrite.old and rewrite.new and rewrite.old.value == rewrite.new.value)


def _is_missed(rewrite: Rewrite) -> bool:
    """A refusal names what is gone, if the new one only seems to be the same."""
    return not rewrite.route and (len(rewrite.paths) > 1 or _is_unclear_rename(rewrite))


def _successor(rewrite: Rewrite) -> str:
    if rewrite.new is None or rewrite.keeps_name or rewrite.old is None:
        return ""
    if _is_unclear_rename(rewrite):
        name = _name(rewrite.new, rewrite.old)
        return f" (the new {name} has its value, but values repeat or changed places)"
    if len(rewrite.paths) == 1:
        return f" (it was '{rewrite.address.entry}')"
    return f" (diff against the new {_name(rewrite.new, rewrite.old)})"


def _other_name(rewrite: Rewrite, shown: Version) -> str:
    old = rewrite.old
    is_renamed = old and old.address != shown.address and not rewrite.keeps_name
    return f" (it was {_name(old, shown)})" if old and is_renamed else ""


def _name(version: Version, beside: Version) -> str:
    """What sets its name apart from the other's."""
    path, entry = version.address
    parts = [f"'{entry}'"] * bool(entry and entry != beside.address.entry)
    return " in ".join([*parts, *[path] * (path != beside.address.path)])


def _how_replaced(route: Route) -> str:
    if landed := [step.approval for step in route if step.approval.kind == "landed"]:
        return (
            f"by steps that needed no marker; a main line has them, up to {landed[-1].source[:12]}"
        )
    return f"in two steps: deleted ({route[-1].approval.reason}), then added anew"


def _whole(version: Version | None) -> Version | None:
    return version and version.store.whole(version.file)


def _line_left_by(after: Snapshot, removed: Version) -> int | None:
    entry = after.entry(removed.address.path)
    if entry is None or removed.outline is None:
        return None
    return min(removed.outline.line, max(removed.store.data(entry).count(b"\n"), 1))


def _as_one_deletion(after: Snapshot, rewrites: Sequence[Rewrite]) -> list[Rewrite] | None:
    """The removal of every entry of a snapshot file is one fact."""
    first = rewrites[0]
    if first.old is None or first.old.file.inline or any(it.new for it in rewrites):
        return None
    verdicts = {(it.cause, *(step.approval.source for step in it.route)) for it in rewrites}
    if len(verdicts) > 1 or after.entry(first.address.path):
        return None
    return [first._replace(old=_whole(first.old))]


def _rename_notices(ruling: Ruling) -> Iterator[Finding]:
    """Only a person can tell a new assertion from a flipped one, so show what each name holds."""
    by_file: defaultdict[object, list[tuple[Version, Version]]] = defaultdict(list)
    for old, new in ruling.renamed:
        if old.address.entry != new.address.entry or (old.test and old.test == new.test):
            by_file[new.address.path if new.address.entry else new.test].append((old, new))
    fresh: defaultdict[tuple[str, str] | None, list[Version]] = defaultdict(list)
    for version in ruling.additions:
        fresh[version.test].append(version)
    for pairs in by_file.values():
        tests = dict.fromkeys(new.test for old, new in pairs if new.test and old.test == new.test)
        added = [version for test in tests for version in fresh.pop(test, ())]
        told = [f"{_label(new)} is new: {_glimpse(new)}" for new in added]
        told += [f"{_label(old)} became {_label(new)}: {_glimpse(new)}" for old, new in pairs]
        summary = f"{counted(len(pairs), 'snapshot')} renamed or renumbered, which needs no marker"
        values = [*added, *(new for _, new in pairs)]
        yield Finding.of(
            "renamed-snapshot",
            values[0].address.path,
            f"{summary}: {some(told, '; ', limit=5)}",
            line=values[0].outline.line if values[0].outline else None,
            delta=Delta(
                _listing([old for old, _ in pairs]), _listing([*values[len(added) :], *added])
            ),
        )


def _label(version: Version) -> str:
    return f"'{version.address.entry or version.address.path.rpartition('/')[2]}'"


def _glimpse(version: Version) -> str:
    return clipped(" ".join(decode(version.content()[: _VALUE_WIDTH * 8]).split()), _VALUE_WIDTH)


def _listing(versions: Sequence[Version]) -> bytes:
    """Test by test as they come, so that both sides list a renamed test at the same place."""
    tests = {test: at for at, test in enumerate(dict.fromkeys(it.test for it in versions))}
    ordered = sorted(versions, key=lambda it: (tests[it.test], it.position))
    return b"".join(
        b"%b:\n%b\n" % (_label(it).encode("utf-8", "surrogateescape"), it.content().rstrip(b"\n"))
        for it in ordered
    )
