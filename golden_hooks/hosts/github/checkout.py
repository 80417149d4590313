"""Judge a change in a job whose checkout may be of another commit."""

from __future__ import annotations

from golden_hooks import engine
from golden_hooks.common.errors import UsageError
from golden_hooks.findings import Report
from golden_hooks.git.change import Change, commit_change
from golden_hooks.options import Options


def verify_in_checkout(change: Change, options: Options) -> Report:
    """Judge `change`, but refuse to reproduce its baselines if the checkout has other files.

    The job built or installed its checkout, so commands would test the wrong code.
    """
    repo, judged = change.repo, change.after.commit
    if options.untrusted or judged is None or not commit_change(repo, repo.head, judged).paths:
        return engine.verify(change, options, warn_if_unguarded=True)
    report = engine.verify(change, options._replace(untrusted=True), warn_if_unguarded=True)
    if report.withheld:
        raise UsageError(
            f"the job checked out {(repo.head or 'nothing')[:12]}, but this event is about "
            f"{judged[:12]}, so baselines would be checked against a build of other code",
            "remove `ref` from actions/checkout, or set `only: markers,ledger`",
        )
    return report
