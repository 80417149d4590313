"""Describe a change as steps that a marker can record."""

from __future__ import annotations

from golden_hooks.common import layout
from golden_hooks.git.rawdiff import PathChange
from golden_hooks.git.repository import Repository
from golden_hooks.guard.imprints import imprints_between
from golden_hooks.guard.model import PLAIN_MODE, Address, ApprovalSource, Rewrite, Step


def step_for(rewrite: Rewrite, approval: ApprovalSource) -> Step:
    old, new = rewrite.old, rewrite.new
    return Step(
        rewrite.address,
        old.id if old else None,
        new.id if new else None,
        imprints_between(old, new),
        target=new.address if new and new.address != rewrite.address else None,
        mode=new.mode if new and new.mode != (old.mode if old else PLAIN_MODE) else None,
        approval=approval,
    )


def ledger_step(repo: Repository, path: str, change: PathChange, approval: ApprovalSource) -> Step:
    """A journal is too large to diff, so its step is bound to its length instead."""
    old, new = change
    size = repo.objects.sizes([new.oid])[0] if new and layout.is_journal(path) else None
    return Step(Address(path), old and old.oid, new and new.oid, size=size, approval=approval)
