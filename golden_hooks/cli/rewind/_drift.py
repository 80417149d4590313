"""Record a baseline's drift as an incident, for `golden-hooks check --record`."""

from __future__ import annotations

import os

from golden_hooks.baselines.check import Checked
from golden_hooks.cli.rewind._notices import record_and_report
from golden_hooks.cli.rewind._options import project_root
from golden_hooks.common.files import is_inside
from golden_hooks.common.text import shell_word
from golden_hooks.ledger.disk.folder import find_root
from golden_hooks.rewind.drift import drift_failure


def record_drift(checked: Checked, top: str) -> bool:
    """Record a drift, and return whether that worked.

    It goes to the ledger nearest the baseline, because `golden-hooks verify` looks there for a fix.
    """
    nearest = find_root(checked.baseline.home)
    root = nearest if is_inside(nearest, top) else top
    if os.environ.get("REWIND_ROOT"):
        root = project_root(None)
    failure = drift_failure(checked.baseline, checked.verdict, root)
    command = f"golden-hooks check {shell_word(failure.payload['args'][-1])}"
    return record_and_report(root, failure, shell_word(command)) is not None
