"""`log` says "no marker" exactly when `verify` refuses: `python -m tests.histories.audit 0:100`.

At the end of a random history, each commit is put to `verify` again, in a checkout of that time.
"""

import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from golden_hooks.git.repository import Repository
from golden_hooks.guard.log.model import Selection
from golden_hooks.guard.log.past import Past
from golden_hooks.guard.log.walk import records
from tests.conftest import GIT_CONFIG
from tests.histories import product, speed
from tests.histories.checks import End
from tests.histories.history import History
from tests.histories.stories import KINDS

EVERYTHING = Selection("", is_folder=True)


def audit(kind, seed, folder):
    """Play a history and check its log. Returns how often each verdict was checked."""
    history = History(folder, kind, seed)
    try:
        KINDS[kind](history)
    except End:
        history.smuggled = None  # It is gone, or an approver has seen it.
        history.git("reset", "--quiet", "--hard")
    clone, counts = history.clone, Counter()
    is_excused = bool(history.smuggled and seed % 2 and _approve_afterwards(history))
    with Repository.discover(clone.path) as repo:
        past = Past(repo)
        logged = {}
        for record in records(past, EVERYTHING):
            logged.setdefault(record.commit.oid, []).extend(record.changes)
        _check_each_name(past, clone, logged)
    for line in clone.git("rev-list", "--min-parents=1", "--parents", "HEAD").splitlines():
        commit, *parents = line.split()
        changes = logged.get(commit, [])
        _check_commit(clone, commit, parents, changes)
        counts.update(_kind(change, parents) for change in changes)
    if kind != "smuggled" and counts["refused"] + counts["refused in a merge"]:
        # After a landing by rebase, nothing tells a draft from a commit to the main line.
        drafts = history.drafts and history.counts["land by rebase"]
        counts[f"honest histories with no marker: {'drafts' if drafts else f'{kind} {seed}'}"] = 1
    if is_excused:
        assert any("by another commit" in name for name in counts), "the late approval is not shown"
    elif history.smuggled:
        assert counts["refused"] + counts["refused in a merge"], f"{history.smuggled} is not shown"
    return counts


def _approve_afterwards(history):
    """Approve the whole history in one more commit. False if that leaves nothing to approve."""
    first = history.git("rev-list", "--max-parents=0", "HEAD")
    # A smuggled change of a value that the first commit lacks is no rewrite in this range.
    if not _refused(product.verify(history.clone, first, "HEAD")):
        return False
    code, _ = product.run(history.clone, "approve", "--all", "--base", first, "--reason", "late")
    history.clone.commit()
    return code == 0


def _kind(change, parents):
    elsewhere = any(committed.span for committed in change.approvals)
    return change.verdict + " by another commit" * elsewhere + " in a merge" * bool(parents[1:])


def _names(change):
    return {name for side in change.addresses for name in (tuple(side), (side.path, ""))}


def _refused(findings):
    return {(finding.path, finding.entry or "") for finding in product.errors(findings)}


def _check_commit(clone, commit, parents, changes):
    refused = _refused(_verify_again(clone, commit, parents))
    explained = set()
    for change in changes:
        where = f"{commit[:12]} {change.addresses}: {change.verdict}, and verify refuses {refused}"
        spans = [committed.span for committed in change.approvals if committed.span]
        if change.verdict == "refused" and refused.isdisjoint(_names(change)):
            # A vacated name that has another value now is refused only from the merge base.
            assert _is_refused_from_a_base(clone, commit, change), where
        for start, end in spans:
            assert commit in clone.git("rev-list", f"{start}..{end}"), where
            assert _refused(product.verify(clone, start, end)).isdisjoint(change.addresses), where
        if change.verdict in ("refused", "draft") or spans:
            explained |= _names(change)
    assert refused <= explained, f"{commit[:12]}: verify refuses {refused - explained}"


def _verify_again(clone, commit, parents):
    """A merge is judged as its hook saw it, with the main line where it was."""
    if not parents[1:]:
        return product.verify(clone, parents[0], commit)
    line = clone.git("rev-list", "--first-parent", "--reverse", "main").split()
    landed = [tip for tip in line if not clone.succeeds("merge-base", "--is-ancestor", commit, tip)]
    head, main = clone.git("rev-parse", "HEAD", "main").split()
    clone.git("checkout", "--quiet", "--detach", parents[0])
    clone.git("branch", "--force", "main", landed[-1])
    if commit in line:
        clone.git("checkout", "--quiet", "main")
    clone.git("read-tree", commit)
    clone.write(".git/MERGE_HEAD", f"{parents[1]}\n")
    findings = product.verify(clone)
    clone.git("read-tree", parents[0])
    clone.git("checkout", "--quiet", "--force", "--detach", head)
    clone.git("branch", "--force", "main", main)
    return findings


def _is_refused_from_a_base(clone, commit, change):
    bases = clone.git("rev-list", f"{commit}^").split()
    return any(_refused(product.verify(clone, base, commit)) & _names(change) for base in bases)


def _check_each_name(past, clone, logged):
    """One expectation's log agrees with that of all, and its values lead back to an addition."""
    first = clone.values_at(clone.git("rev-list", "--max-parents=0", "HEAD"))
    for name, value in clone.values().items():
        if first.get(name) == value:
            continue
        entry = f"{name.test} {name.number}" if name.test else None
        found = [
            (record.commit.oid, change)
            for record in records(past, Selection(name.path, entry))
            for change in record.changes
        ]
        assert any(change.action == "added" for _, change in found), f"{name} was never added"
        for commit, change in found:
            verdicts = {
                other.verdict
                for other in logged.get(commit, ())
                if other.addresses == change.addresses
            }
            assert verdicts == {change.verdict}, (
                f"{commit[:12]} {name}: {change.verdict}, {verdicts}"
            )


def _checked(kind, seed, folder):
    try:
        counts = audit(kind, seed, folder)
    except AssertionError as error:
        print(f"{kind} seed {seed}: {error}", flush=True)
        counts = Counter(["WRONG"])
    shutil.rmtree(folder)
    return counts + Counter(["histories"])


def main(seeds, *kinds):
    first, _, end = seeds.partition(":")
    counts = Counter()
    memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix="audit-", dir=memory) as scratch:
        Path(scratch, "gitconfig").write_text(GIT_CONFIG)
        speed.keep_only_variables(GIT_CONFIG_GLOBAL=f"{scratch}/gitconfig", TMPDIR=scratch)
        for kind in kinds or KINDS:
            for seed in range(int(first), int(end or int(first) + 1)):
                counts += _checked(kind, seed, Path(scratch, f"{kind}-{seed}"))
    for name, number in counts.most_common():
        print(f"{number:7} {name}")
    return int("WRONG" in counts)


if __name__ == "__main__":
    raise SystemExit(main(*sys.argv[1:]))
