"""Report the differences that a change accepts."""

from __future__ import annotations

from collections.abc import Iterator

from golden_hooks.compare.acceptance import (
    DamagedAcceptance,
    acceptance_files,
    is_acceptance_path,
    parse_acceptance,
    seal_in,
)
from golden_hooks.findings import Finding
from golden_hooks.git.change import Change


def acceptance_findings(change: Change) -> Iterator[Finding]:
    """A file that was only reformatted, or that a merge brings in, is no news."""
    earlier = (change.before, *change.other_sides)
    known = {seal_in(path) for side in earlier for path, _ in acceptance_files(side)}
    for path, (_, new) in change.paths.items():
        if not (new and is_acceptance_path(path)):
            continue
        try:
            acceptance = parse_acceptance(path, change.after.content(new))
        except DamagedAcceptance as damage:
            hint = f"{damage.fix[0].upper()}{damage.fix[1:]}."
            yield Finding.of("accepted-damaged", path, damage.fault, hint=hint)
        else:
            if seal_in(path) not in known:
                yield from (acceptance.finding(case, path) for case in acceptance.cases)
