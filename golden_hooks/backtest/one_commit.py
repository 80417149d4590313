"""The report that a past commit's pull request would have had."""

from __future__ import annotations

from golden_hooks import engine
from golden_hooks.backtest.outcomes import judged
from golden_hooks.backtest.replay import Replay
from golden_hooks.findings import Report
from golden_hooks.guard.check import report_of


def commit_report(replay: Replay, ref: str) -> Report:
    """It offers no command to approve or restore, since the commit has landed."""
    judge = replay.judge_of(ref)
    report = report_of(judge, judged(judge))
    report = engine.with_surroundings(report, judge.change, judge.options)
    if around := report.surroundings:
        # `golden-hooks diff` would go by the commit's own config, which may guard nothing.
        command = f"git show --first-parent -m {str(judge.change.after.commit)[:12]}"
        report = report._replace(surroundings=around._replace(diff_command=command))
    return report._replace(revisions=engine.revisions_of(judge.change))
