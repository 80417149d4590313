"""`log` says "no marker" exactly when `verify` refuses: `python -m tests.histories.audit 0:100`.

At the end of a random history, each commit is put to `verify` again, in a checkout of that time.
"""

import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from golden_hooks.common.layout import UPDATES
from golden_hooks.git.history import Survey
from golden_hooks.git.repository import Repository
from golden_hooks.guard.log.model import Subject
from golden_hooks.guard.log.past import Past
from golden_hooks.guard.log.walk import records
from tests.conftest import GIT_CONFIG
from tests.histories import product, speed
from tests.histories.checks import End
from tests.histories.history import History
from tests.histories.stories import KINDS

EVERYTHING = Subject("", is_folder=True)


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
        past = Past(repo, Survey(repo, repo.head, UPDATES))
        told = {}
        for record in records(past, EVERYTHING):
            told.setdefault(record.commit.oid, []).extend(record.edits)
        _check_each_name(past, clone, told)
    for line in clone.git("rev-list", "--min-parents=1", "--parents", "HEAD").splitlines():
        commit, *parents = line.split()
        edits = told.get(commit, [])
        _check_commit(clone, commit, parents, edits)
        counts.update(_kind(edit, parents) for edit in edits)
    if kind != "smuggled" and counts["refused"] + counts["refused in a merge"]:
        # After a landing by rebase, nothing tells a draft from a commit to the main line.
        drafts = history.drafts and history.counts["land by rebase"]
        counts[f"honest histories with no marker: {'drafts' if drafts else f'{kind} {seed}'}"] = 1
    if is_excused:
        assert any("by another commit" in it for it in counts), "the late approval is not told"
    elif history.smuggled:
        assert counts["refused"] + counts["refused in a merge"], f"{history.smuggled} is not told"
    return counts


def _approve_afterwards(history):
    first = history.git("rev-list", "--max-parents=0", "HEAD")
    code, _ = product.run(history.clone, "approve", "--all", "--base", first, "--reason", "late")
    history.clone.commit()
    return code == 0


def _kind(edit, parents):
    elsewhere = any(it.span for it in edit.witnesses)
    return edit.verdict + " by another commit" * elsewhere + " in a merge" * bool(parents[1:])


def _names(edit):
    return {name for side in edit.addresses for name in (tuple(side), (side.path, ""))}


def _refused(findings):
    return {(it.path, it.entry or "") for it in product.errors(findings)}


def _check_commit(clone, commit, parents, edits):
    refused = _refused(_verify_again(clone, commit, parents))
    explained = set()
    for edit in edits:
        where = f"{commit[:12]} {edit.addresses}: {edit.verdict}, and verify refuses {refused}"
        spans = [it.span for it in edit.witnesses if it.span]
        if edit.verdict == "refused" and refused.isdisjoint(_names(edit)):
            # A vacated name that has another value now is refused only from the merge base.
            assert _is_refused_from_a_base(clone, commit, edit), where
        for start, end in spans:
            assert commit in clone.git("rev-list", f"{start}..{end}"), where
            assert _refused(product.verify(clone, start, end)).isdisjoint(edit.addresses), where
        if edit.verdict in ("refused", "draft") or spans:
            explained |= _names(edit)
    assert refused <= explained, f"{commit[:12]}: verify refuses {refused - explained}"


def _verify_again(clone, commit, parents):
    """A merge is judged as its hook saw it, with the main line where it was."""
    if not parents[1:]:
        return product.verify(clone, parents[0], commit)
    line = clone.git("rev-list", "--first-parent", "--reverse", "main").split()
    landed = [it for it in line if not clone.succeeds("merge-base", "--is-ancestor", commit, it)]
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


def _is_refused_from_a_base(clone, commit, edit):
    bases = clone.git("rev-list", f"{commit}^").split()
    return any(_refused(product.verify(clone, base, commit)) & _names(edit) for base in bases)


def _check_each_name(past, clone, told):
    """One expectation's log agrees with that of all, and its values lead back to an addition."""
    first = clone.values_at(clone.git("rev-list", "--max-parents=0", "HEAD"))
    for name, value in clone.values().items():
        if first.get(name) == value:
            continue
        entry = f"{name.test} {name.number}" if name.test else None
        found = [
            (it.commit.oid, edit)
            for it in records(past, Subject(name.path, entry))
            for edit in it.edits
        ]
        assert any(edit.action == "added" for _, edit in found), f"{name} was never added"
        for commit, edit in found:
            verdicts = {it.verdict for it in told.get(commit, ()) if it.addresses == edit.addresses}
            assert verdicts == {edit.verdict}, f"{commit[:12]} {name}: {edit.verdict}, {verdicts}"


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
