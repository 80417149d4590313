"""Judge the chosen ranges in the job's checkout, and adapt the findings to the pull request."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from golden_hooks import engine
from golden_hooks.common import layout
from golden_hooks.common.errors import GoldenHooksError, UsageError
from golden_hooks.diff.delta import Delta
from golden_hooks.findings import Finding, Report
from golden_hooks.git.change import Change, commit_change
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.hosts.github.ranges import Range
from golden_hooks.hosts.github.runner import forge, require_guard_matches
from golden_hooks.options import Options
from golden_hooks.setup.codeowners import ANY_MARKER, owners_in


def verify_in_checkout(change: Change, options: Options) -> Report:
    """Judge `change`. Refuse to run its baselines if the job checked out different files.

    The job built or installed its checkout, so their commands would test the wrong code.
    """
    repo, judged = change.repo, change.after.commit
    if options.untrusted or judged is None or not commit_change(repo, repo.head, judged).paths:
        return engine.verify(change, options)
    report = engine.verify(change, options._replace(untrusted=True))
    if report.withheld:
        raise UsageError(
            f"the job checked out {(repo.head or 'nothing')[:12]}, but this event is about "
            f"{judged[:12]}, so baselines would be checked against a build of other code",
            "remove `ref` from actions/checkout, or set `only: markers,ledger`",
        )
    return report


def with_options(ranges: Sequence[Range], options: Options) -> Iterator[tuple[Range, Options]]:
    """The ranges that need judging, each with its options."""
    first, *others = ranges
    # An empty change would select no baseline, so check them all.
    everything = options.everything or any(chosen.before == chosen.after for chosen in ranges)
    yield first, options._replace(everything=everything, landed=first.landed)
    # All ranges end at the same commit, so baselines run only for the first.
    parts = tuple(part for part in options.only if part != "baselines")
    for other in others:
        if parts and other.before not in (first.before, other.after):
            own = options._replace(only=parts, everything=False, shows_additions=False)
            yield other, own._replace(landed=other.landed)


def range_report(repo: Repository, chosen: Range, options: Options) -> Report:
    change = chosen.change(repo)
    require_guard_matches(change, options)
    report = verify_in_checkout(change, options)
    return report._replace(notes=(f"judged {chosen.description}", *report.notes))


def approver_notes(change: Change, report: Report) -> Iterator[str]:
    """Say who must approve the change's markers, according to the base's CODEOWNERS.

    Yields nothing if the change neither has an approval nor needs one.
    """
    approvals = [
        path
        for path, (_, new) in change.paths.items()
        if new and path.startswith((f"{layout.UPDATES}/", f"{layout.ACCEPTED}/"))
    ]
    if any(finding.remedy and finding.severity == "error" for finding in report.findings):
        approvals.append(ANY_MARKER)
    if not approvals:
        return
    try:
        place, owners = owners_in(forge(), change.before.read)
    except GoldenHooksError:
        yield "CODEOWNERS could not be read, so who must approve is not known"
        return
    for who in dict.fromkeys(map(owners.approvers, approvals)):
        yield f"{who} must approve, by {place}" if who else "no code owner answers for markers"


def relocated(finding: Finding, judged: Snapshot, drawn: Snapshot) -> Finding:
    """Map a finding's lines from the judged commit to the one that annotations are drawn on.

    A pull request is judged at its merge commit, but GitHub annotates its head.
    """
    source, target = judged.entry(finding.path), drawn.entry(finding.path)
    if finding.line is None or source is None or source == target:
        return finding
    if target is None:
        return finding._replace(line=None, end_line=None)
    delta = Delta(judged.content(source), drawn.content(target))
    return finding._replace(
        line=_moved(delta, finding.line), end_line=_moved(delta, finding.end_line or finding.line)
    )


def _moved(delta: Delta, line: int) -> int:
    """The new number of an old line. For a deleted line, that of the line that replaced it."""
    moved = line
    for hunk in delta.hunks:
        if line <= hunk.old_start:
            break
        if line <= hunk.old_end:
            last = max(hunk.new_end, hunk.new_start + 1)
            moved = min(hunk.new_start + line - hunk.old_start, last)
            break
        moved = line + hunk.new_end - hunk.old_end
    return max(min(moved, len(delta.new_lines)), 1)
