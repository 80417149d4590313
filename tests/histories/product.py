"""The product as a user meets it: the hook, the range check, `approve` and `prune`."""

from golden_hooks import engine
from golden_hooks.git.change import select_change
from golden_hooks.git.repository import Repository
from golden_hooks.guard.approve import prune as pruning
from golden_hooks.guard.approve.record import ApprovalRequest, approve_typed
from golden_hooks.options import Options


def verify(clone, base=None, head=None):
    """The findings on the index, or on `base...head`."""
    with Repository.discover(clone.path) as repo:
        change = select_change(repo, staged=base is None, base=base, head=head)
        return engine.verify(change, Options(only=("markers",))).findings


def errors(findings):
    return [finding for finding in findings if finding.severity == "error"]


def approve(clone, reason, base=None):
    with Repository.discover(clone.path) as repo:
        return approve_typed(repo, None, ApprovalRequest(reason, base)).marker


def prune(clone):
    with Repository.discover(clone.path) as repo:
        _, paths = pruning.spent_files(repo)
        if paths:
            pruning.remove(repo, paths)
        return paths


def summary(findings):
    return "; ".join(f"{f.rule} {f.path}{f'[{f.entry}]' * bool(f.entry)}" for f in findings)


def sides(finding):
    """The old and the new text that a finding shows."""
    return [(side or b"").decode() for side in (finding.delta.old, finding.delta.new)]
