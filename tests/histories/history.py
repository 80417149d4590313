"""One random history: what a team does in a repository."""

import contextlib
import json

from tests.histories import conflicts, excuses, oracle, product
from tests.histories.checks import TRAILER, CheckedRepository, End
from tests.histories.model import changed_families, siblings


class History(CheckedRepository):
    def switch(self, branch, start=None):
        self.clone.switch(branch, start)
        self.branch = branch
        if start:
            self.note("branch", f"from {start}")

    def open_branch(self, prefix="topic"):
        self.switch(self.editor.fresh(prefix), self.target)

    @contextlib.contextmanager
    def on(self, branch, start=None):
        """A colleague's turn, who has nothing smuggled."""
        own, smuggled, self.smuggled = self.branch, self.smuggled, None
        self.switch(branch, start)
        yield
        self.switch(own)
        self.smuggled = smuggled

    def own_commits(self):
        return self.clone.commits(self.target)

    def _has_own_merges(self):
        return any(self.clone.parents(commit)[1:] for commit in self.own_commits())

    def _changed_by(self, commit):
        views = self.clone.values_at, self.clone.stored_at
        return set().union(*(changed_families(at(f"{commit}^"), at(commit)) for at in views))

    # Excuses

    def _excuse_reverts(self, commits):
        """These commits are being altered, so the reverts among them stop being true ones."""
        for commit in commits:
            if "This reverts commit" in self.clone.message(commit):
                self.excuses.add(excuses.ALTERED_REVERT, self._changed_by(commit))

    def _excuse_squash(self, commits):
        """These commits become one, whose trailers may name only where a value has moved to."""
        self._excuse_reverts(commits)
        at_base = {(name.family, name.path) for name in self.base_values()}
        for commit in commits:
            if TRAILER in self.clone.message(commit):
                names = self.clone.values_at(commit)
                moved = {name.family for name in names if (name.family, name.path) not in at_base}
                self.excuses.add(excuses.TRAILER_AND_MOVE, moved & self._changed_by(commit))

    def _meet(self, ancestor, theirs):
        """Git joins HEAD's changes since `ancestor` with those of `theirs`."""
        excused = set()
        for view in (self.clone.stored_at, self.clone.values_at):
            excused |= self.excuses.note_meeting(*map(view, (ancestor, "HEAD", theirs)))
        if excused:
            self._excuse_reverts(it for it in self.own_commits() if self._changed_by(it) & excused)
        return excused

    # Commits

    def stage_edit(self, edit=None):
        """Edit, and get that past the hook."""
        base, before = self.base_values(), self.clone.values()
        after = dict(before)
        made = (edit and edit(after)) or self.editor.any(after)
        self.note("edit", f"- {made.text}")
        self.clone.stage(after, self.clone.abandoned() | dict(made.abandons))
        self.excuses.note_edit(before, after)
        refuses = oracle.hook_refuses(
            *(made, base, before, after),
            tangled=self.editor.tangled,
            # What a stack's lower branch added is no draft of the upper one.
            drafts=self.drafts and self.branch.startswith(("topic", "side")),
        )
        edited = set() if refuses is False else changed_families(before, after)
        if self.hook(edited, must_refuse=refuses and made.target) and not made.rewrites:
            self.counts["verdicts that ask to approve a rename or renumbering"] += 1
        return made

    def work(self, edit=None):
        made = self.stage_edit(edit)
        self.commit()
        return made

    def clean_up(self):
        """Remove the snapshots that a test has abandoned."""
        fates, stored = self.clone.abandoned(), self.clone.stored()
        if not fates:
            return
        names = siblings(fates, self.editor.pick(fates))
        self.note("clean up", str(names[0]))
        self.clone.stage(self.clone.values(), {n: f for n, f in fates.items() if n not in names})
        base = self.merge_base()
        refuses = oracle.hook_refuses_clean_up(
            names[0], self.clone.stored_at(base), self.clone.values_at(base), stored
        )
        self.hook({names[0].family}, must_refuse=refuses and names[0])
        self.commit()

    def colleague_works(self, edit=None):
        with self.on(self.target):
            return self.work(edit)

    def amend(self):
        if self.own_commits():
            self.stage_edit()
            self.note("amend")
            self._excuse_reverts(["HEAD"])
            self.message = f"{self.clone.message('HEAD')}\n{self.message}"
            self.commit(amend=True)

    def fix_up(self):
        if (commits := self.own_commits()) and not self._has_own_merges():
            self.stage_edit()
            self.note("fixup", f"into HEAD~{(at := self.random.randrange(len(commits)))}")
            self._excuse_reverts([commits[at]])
            # `fixup!` would drop the message, and a trailer with it.
            verb = "squash" if TRAILER in self.message else "fixup"
            self.message = f"{verb}! {commits[at]}\n\n{self.message}"
            self.commit()
            self._rebase("--interactive", "--autosquash", self.merge_base())

    def squash(self):
        if len(commits := self.own_commits()) > 1:
            self.note("squash")
            self._excuse_squash(commits)
            self.message = "\n".join(map(self.clone.message, reversed(commits)))
            self.git("reset", "--quiet", "--soft", self.merge_base())
            self.must_pass()
            self.commit()

    def revert(self):
        commits = [it for it in self.clone.commits() if len(self.clone.parents(it)) == 1]
        if not commits:
            return
        self.note("revert", (commit := self.random.choice(commits[:3]))[:7])
        undone, restored = self.clone.values_at(commit), self.clone.values_at(f"{commit}^")
        if self.smuggled and self.smuggled.is_made(undone, restored):
            raise End("ok", "a revert makes the smuggled change too")
        self.editor.tangled |= {name.family for name in undone.keys() ^ restored.keys()}
        before, families = self.clone.values(), self._changed_by(commit)
        is_clean = self.clone.succeeds("revert", "--no-commit", commit)
        self.message = self.clone.prepared_message()
        if self._meet(commit, f"{commit}^") or not is_clean:
            self.excuses.add(excuses.ALTERED_REVERT, families)
        edited = set() if is_clean else self._resolve_files()
        after = self.clone.values()
        self.excuses.note_edit(before, after)
        if self.clone.adds_a_marker(commit):
            if commit in self.own_commits():
                changed = changed_families(self.base_values(), after)
                changed |= changed_families(self.base_stored(), self.clone.stored())
                self.excuses.add(excuses.OWN_MARKER, families & changed)
        elif TRAILER not in self.clone.message(commit):
            edited |= families  # Undoing what needed no approval is an edit like any other.
        self.hook(edited)
        self.commit()

    def prune(self):
        markers = self.clone.markers()
        code, printed = product.run(self.clone, "prune")
        assert code == 0, printed
        if self.clone.markers() != markers:
            self.note("prune")
            self.must_pass(is_excusable=False)
            self.commit()

    def reformat_markers(self):
        if markers := self.clone.markers():
            self.note("reformat")
            layout = {"indent": self.random.choice((None, 1, 4)), "sort_keys": True}
            self.clone.stage_files(
                {it: json.dumps(json.loads(text), **layout) + "\n" for it, text in markers.items()}
            )
            self.must_pass(is_excusable=False)
            self.commit()

    # Other people's commits

    def merge(self):
        if self.merge_base() == self.clone.oid(self.target):
            return
        self.note("merge", self.target)
        self._meet(self.merge_base(), self.target)
        is_clean = self.clone.succeeds("merge", "--no-ff", "--no-commit", self.target)
        self.message = self.clone.prepared_message()
        if is_clean:
            self.must_pass()
        else:
            self._resolve()
        self.commit()

    def rebase(self, since=None):
        self.note("rebase", f"onto {self.target}")
        self._meet(since or self.merge_base(), self.target)
        self._rebase(*(("--onto", self.target, since) if since else (self.target,)))

    def pick(self, commit):
        self.note("cherry-pick", commit)
        self._meet(f"{commit}^", commit)
        if not self.clone.succeeds("cherry-pick", "--keep-redundant-commits", commit):
            self.message = self.clone.prepared_message()
            self._resolve()
            self.commit()

    def pick_from_colleague(self):
        with self.on(side := self.editor.fresh("side"), self.target):
            self.work()
        self.pick(side)

    def _resolve_files(self):
        """Stage a resolution. Returns the families that had to be resolved by hand."""
        unmerged = self.clone.unmerged()
        assert unmerged, "git stopped, and not for a conflict"
        self.note("conflict", f"in {', '.join(unmerged)}")
        resolved = conflicts.resolve(self.clone, self.editor, unmerged)
        self.excuses.add(excuses.CONFLICT, resolved)
        return resolved

    def _resolve(self):
        # Approving a merge approves its resolution alone, whatever else is printed.
        is_apart = (
            self.smuggled
            and self.clone.operation() == "MERGE_HEAD"
            and conflicts.leaves_out(self.clone, self.smuggled.text)
        )
        resolved = self._resolve_files()
        is_apart = is_apart and self.smuggled.victim.family not in self.editor.tangled
        self.hook(resolved, may_show_smuggled=not is_apart)

    def _rebase(self, *args):
        is_done = self.clone.succeeds("rebase", "--empty=keep", *args)
        for _ in range(50):
            if is_done:
                return
            if not self.clone.unmerged():
                # Git stops if a squash leaves its commit empty.
                self.git("commit", "--quiet", "--amend", "--allow-empty", "--no-edit")
                is_done = self.continue_rebase()
                continue
            self._meet("REBASE_HEAD^", "REBASE_HEAD")
            self._excuse_reverts(["REBASE_HEAD"])
            self.message = self.clone.message("REBASE_HEAD")
            self._resolve()
            is_done = self.continue_rebase()
        raise AssertionError("the rebase does not end")

    def continue_rebase(self):
        """Returns whether the rebase came to its end."""
        self.message = self.editor.fresh("work ")
        if is_done := self.clone.succeeds("rebase", "--continue"):
            # Git can leave this behind, and the next commit would seem part of a rebase.
            (self.clone.path / ".git/REBASE_HEAD").unlink(missing_ok=True)
        return is_done

    def land(self):
        """Merge the branch as a forge does, with no hook. Returns the tip that it replaced."""
        branch, tip = self.branch, self.clone.oid(self.target)
        is_behind = self.merge_base() != tip
        if is_behind and not self.clone.succeeds("merge-tree", "--write-tree", tip, "HEAD"):
            self.random.choice((self.merge, self.rebase))()
            self.check()
        self._meet(self.merge_base(), tip)
        how = self.random.choice(("squash", "squash", "merge commit", "rebase"))
        if how == "rebase" and (self._has_own_merges() or not self._rebases_cleanly()):
            how = "merge commit"
        if how == "squash":
            self._excuse_squash(self.own_commits())
        self.note(f"land by {how}")
        self.switch(self.target)
        if how == "rebase":
            self.git("merge", "--ff-only", f"{branch}-rebased")
        elif how == "merge commit":
            self.git("merge", "--no-ff", "--no-edit", branch)
        elif self.clone.merge_base(branch) != self.clone.oid(branch):
            self.git("merge", "--squash", branch)
            self.git("commit", "--quiet", "--allow-empty", "--no-edit")
        self.check(tip)
        return tip

    def _rebases_cleanly(self):
        self.clone.switch(f"{self.branch}-rebased", "HEAD")
        if not (clean := self.clone.succeeds("rebase", self.target)):
            self.git("rebase", "--abort")
        self.switch(self.branch)
        return clean
