"""A baseline's drift as an incident."""

from __future__ import annotations

import os

from golden_hooks.baselines.format.store import Baseline
from golden_hooks.baselines.judge import Judgement
from golden_hooks.common.text import decode
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.excerpt import rows
from golden_hooks.ledger.format.canonical import sha
from golden_hooks.rewind.output import LENGTH
from golden_hooks.rewind.passthrough import Ended
from golden_hooks.rewind.recording import Failure, observed_failure, storable
from golden_hooks.secrets.redaction import Redactor

KEY = "baseline"
"""The payload key that names the baseline, with paths relative to the ledger's project."""
_LINES = 200


def drift_failure(baseline: Baseline, verdict: Judgement, root: str) -> Failure:
    def relative(path: str) -> str:
        return os.path.relpath(path, root).replace(os.sep, "/")

    folder, meta = relative(baseline.folder), verdict.meta
    redactor = Redactor(meta.command or (), dict(meta.env))
    pairs = [
        (verdict.stored[file], mismatch.shown) for file, mismatch in verdict.mismatches.items()
    ]
    changes = [changed_lines(Delta(*pair)) for pair in pairs]
    shown = [changed_lines(Delta(*map(redactor.data, pair))) for pair in pairs]
    report = filter(None, (f"baseline {baseline.name} drifted", verdict.exit_summary, *shown))
    said = decode(verdict.actual.stderr) if verdict.actual and verdict.exit_changed else ""
    label = baseline.name if relative(baseline.home) == "." else folder
    ended = Ended(1, stdout=redactor.text(said), stderr="\n".join(report))
    failure = observed_failure(["golden-hooks", "check", label], ended, root, root)
    subject = {
        "name": baseline.name,
        "path": folder,
        "source": relative(os.path.join(baseline.home, meta.source)) if meta.source else None,
        "drifts": [drift_digest(lines) for lines in changes],
    }
    return failure._replace(payload=failure.payload | {KEY: subject})


def changed_lines(delta: Delta) -> str:
    """The diff without line numbers, so that a drift is recognised after the baseline grew."""
    return "\n".join(row.sign + row.text for row in rows(delta, _LINES))


def drift_digest(lines: str) -> str:
    """Identify a drift. It must not depend on the environment, as other machines look it up."""
    return sha(storable(lines, Redactor.of_values()))[:LENGTH]
