"""Find the ledgers that a change affects. Most affect none, and then nothing more is imported."""

from __future__ import annotations

from golden_hooks.common import layout
from golden_hooks.findings import Report
from golden_hooks.git.change import Change
from golden_hooks.options import Options

_INSIDE = f"/{layout.LEDGER}/"


def verify_ledgers(change: Change, options: Options) -> Report:
    touched: dict[str, set[str]] = {}
    for path in change.paths:
        if layout.in_ledger(path):
            folder, name = split(path)
            touched.setdefault(folder, set()).add(name)
    if options.everything:
        for parent in {path.rpartition("/")[0] for path in change.after.paths()}:
            if layout.in_ledger(f"{parent}/"):
                touched.setdefault(split(f"{parent}/")[0], set())
    if not (touched or _merges_a_ledger(change)):
        return Report()
    from golden_hooks.ledger.judge import judge_ledgers

    return judge_ledgers(change, touched, everything=options.everything)


def split(path: str) -> tuple[str, str]:
    """Split a path into the `.rewind` folder that holds it, and its name inside that folder."""
    home, _, name = f"/{path}".rpartition(_INSIDE)
    return layout.join(home[1:], layout.LEDGER), name


def _merges_a_ledger(change: Change) -> bool:
    """Whether a merge involves a ledger. It can drop events without changing the journal."""
    if change.after.commit is None:
        sides = (change.against(parent).paths for parent in change.other_parents)
        return any(layout.is_journal(path) for paths in sides for path in paths)
    if change.after.commit == change.before.commit:
        return False
    found = change.after.containing(f"{layout.LEDGER}/{layout.JOURNAL}")
    has_ledger = any(layout.is_journal(path) for path, _ in found)
    return has_ledger and any(commit.parents[1:] for commit in change.commits)
