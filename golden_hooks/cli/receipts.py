"""Tell the user what `approve` and `restore` did."""

from __future__ import annotations

from collections.abc import Sequence

from golden_hooks.cli.console import complain, say, show
from golden_hooks.cli.output import printable
from golden_hooks.common.text import counted, shell_word, some
from golden_hooks.findings import Finding, Report
from golden_hooks.git.change import Change
from golden_hooks.guard.approve.record import Receipt
from golden_hooks.guard.surroundings import surroundings
from golden_hooks.report.digest.folding import folded
from golden_hooks.report.digest.overview import digest
from golden_hooks.report.formats.text_entries import brief_lines
from golden_hooks.report.verdict import Verdict

_LISTED = 15


def show_changes(
    heading: str, findings: Sequence[Finding], change: Change, guard: Sequence[str]
) -> None:
    """Print changes as patterns and a remainder, within about two screens."""
    report = Report(tuple(findings), surroundings=surroundings(change, findings, guard))
    say(heading)
    show(brief_lines(digest(Verdict(printable(report)))))


def say_each(word: str, lines: Sequence[str]) -> None:
    """Print the first lines, each after `word`, and count the others."""
    for line in lines[:_LISTED]:
        say(f"{word} {line}")
    if lines[_LISTED:]:
        say(f"{word} {len(lines) - _LISTED:,} more")


def announce(receipt: Receipt, why_not: str = "it changed in other ways") -> None:
    taken = receipt.taken if receipt.taken and receipt.taken.findings else None
    if taken:
        show_changes(f"This approves {counted(len(folded(taken.findings)), 'change')}:", *taken)
    partly = {*receipt.in_part, *(address.path for address in receipt.beyond)}
    paths = [path + " (in part)" * (path in partly) for path in receipt.paths]
    say_each("APPROVED" if receipt.markers else "ALREADY APPROVED", paths)
    for marker in receipt.markers:
        say(f"Staged the marker {marker}; commit it to record the approval.")
    if taken and taken.findings[1:] and receipt.markers:
        markers = " ".join(shell_word(f":/{marker}") for marker in receipt.markers)
        say(f"If that is more than you meant, take it back with: git rm --force {markers}")
    if receipt.paths and not receipt.markers:
        say("Commit the marker with them: `git commit PATH` would leave it out.")
    if receipt.unstaged:
        files = some(receipt.unstaged, limit=_LISTED)
        say(f"The approved values are part of other edits, so stage these yourself: {files}")
    for path in receipt.superseded[:_LISTED]:
        complain(f"warning: {path} had unstaged edits, which are now approved and staged too")
    say_each("NOT APPROVED", [f"{address.label}: {why_not}" for address in receipt.beyond])
