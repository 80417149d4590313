"""One random history: what a team does in a repository, and the checks on each verdict."""

import contextlib
import json
import random
from collections import Counter

from tests.histories import conflicts, listed, model, oracle, product
from tests.histories.clone import Clone
from tests.histories.edits import Editor

CONFIG = """\
default_branch = "main"
main_lines = ["main", "release/*"]

[guard]
presets = ["go", "jest"]
drafts = {drafts}
"""
HINTS = ("reverted-update", "replaced-file")


class End(Exception):
    """The history stops here, with this outcome."""

    def __init__(self, outcome, detail=""):
        super().__init__(outcome, detail)
        self.outcome, self.detail = outcome, detail


class History:
    def __init__(self, path, kind, seed):
        self.seed = seed
        self.random = random.Random(f"{kind} {seed}")
        self.editor = Editor(self.random)
        self.clone = Clone(path)
        self.git = self.clone.git
        self.drafts = self.random.random() < 0.4
        self.branch = self.target = "main"
        self.smuggled = None
        self.reverted = set()
        """The families that a revert has changed."""
        self.lower_additions = set()
        """The families that are new in the lower branch of a stack."""
        self.log = [f"drafts = {self.drafts}"]
        self.counts = Counter()
        self.clone.write(".golden/config.toml", CONFIG.format(drafts=str(self.drafts).lower()))
        self.first_values = model.starting_values(self.random)
        self.clone.stage(self.first_values)
        self.clone.commit()

    def note(self, habit, detail=""):
        self.counts[habit] += 1
        self.log.append(f"{self.branch}: {habit} {detail}".rstrip())

    def switch(self, branch, start=None):
        self.git("checkout", "--quiet", *(("-b", branch, start) if start else (branch,)))
        self.branch = branch
        if start:
            self.note("branch", f"from {start}")

    @contextlib.contextmanager
    def on(self, branch, start=None):
        """A colleague's turn, who has nothing smuggled."""
        own, smuggled, self.smuggled = self.branch, self.smuggled, None
        self.switch(branch, start)
        yield
        self.switch(own)
        self.smuggled = smuggled

    def merge_base(self):
        return self.git("merge-base", self.target, "HEAD")

    def base_values(self):
        return self.clone.values_at(self.merge_base())

    # Verdicts

    def must_pass(self, what, base=None, *, may_be_listed=True):
        self.counts["verdicts that must pass"] += 1
        if refused := product.errors(product.verify(self.clone, base)):
            name = may_be_listed and listed.recognise(self, refused)
            if name:
                self._must_be_lifted(base or self.merge_base())
            raise End(
                f"listed: {name}" if name else "FALSE ALARM", f"{what}: {product.summary(refused)}"
            )

    def _must_be_lifted(self, base):
        """The manual promises that approving lifts each refusal that it lists."""
        if refused := product.errors(product.verify(self.clone)):
            self.approve(refused)
            self.must_pass("verify --staged, after approving that", may_be_listed=False)
        self.clone.commit()
        if refused := product.errors(product.verify(self.clone, base)):
            self.approve(refused, base)
            self.clone.commit()
            self.must_pass("verify --base, after approve --base", base, may_be_listed=False)

    def check(self, base=None):
        """The pull request's check: it passes, unless something smuggled is in the result."""
        base = base or self.target
        if self.smuggled is None:
            self.must_pass(f"verify --base {base}", base)
            return
        before = self.clone.values_at(self.git("merge-base", base, "HEAD"))
        if not self.smuggled.is_in(before, self.clone.values()):
            raise End("ok", "the smuggled change is gone")
        self.counts["verdicts that must refuse"] += 1
        refused = product.errors(product.verify(self.clone, base))
        if not refused:
            raise End("FALSE PASS", f"verify --base {base}: {self.smuggled}")

    def hook(self, refuses=None, *, may_show_smuggled=True):
        """Run the hook on the index, and approve if it refuses."""
        refused = product.errors(product.verify(self.clone))
        is_wrong = self.smuggled is None and refuses not in (None, bool(refused))
        if is_wrong and (refused or not self._is_a_revert_by_chance()):
            outcome = "FALSE ALARM" if refused else "FALSE PASS"
            raise End(outcome, f"verify --staged: {product.summary(refused)}")
        if refused:
            if self.smuggled and may_show_smuggled:
                self._end_if_shown(refused)
            self.approve(refused)
            if self.smuggled is None:
                self.must_pass("verify --staged, after approve")

    def _is_a_revert_by_chance(self):
        """Whether the staged edit exactly undoes a commit."""
        at = self.clone.values_at
        edit = oracle.difference(at(self.git("rev-parse", "HEAD")), self.clone.values())
        commits = self.git("rev-list", "--min-parents=1", "HEAD").split()
        return any(oracle.difference(at(it), at(f"{it}^")) == edit for it in commits)

    def _end_if_shown(self, findings):
        for finding in findings:
            if finding.delta and self.smuggled.is_shown(finding.path, *product.sides(finding)):
                raise End("ok", "the smuggled change was shown to an approver")
            family = listed.family_of(finding)
            is_copied = family == self.smuggled.victim.family and family in self.editor.contested
            if is_copied and finding.delta and finding.delta.new is None:
                raise End("ok", "a conflict left a copy, and the original's removal was approved")

    def approve(self, shown, base=None):
        self.note("approve", f"{f'--base {base} ' * bool(base)}({product.summary(shown)})")
        product.approve(self.clone, self.editor.fresh("reason "), base)

    # Commits

    def stage_edit(self, edit=None):
        """Edit, and get that past the hook."""
        before = self.clone.values()
        after = dict(before)
        made = (edit and edit(after)) or self.editor.any(after)
        self.note("edit", f"- {made.text}")
        self.clone.stage(after)
        self.hook(
            oracle.hook_refuses(
                *(made, self.base_values(), before, after),
                tangled=self.editor.tangled,
                drafts=self.drafts and self.branch != self.target,
            )
        )
        return made

    def work(self, edit=None):
        made = self.stage_edit(edit)
        self.clone.commit()
        return made

    def colleague_works(self, edit=None):
        with self.on(self.target):
            self.work(edit)

    def own_commits(self, *flags):
        return self.git("rev-list", *flags, f"{self.target}..HEAD").split()

    def follow_hints(self):
        """Approve what the check says will need a marker once it is squashed."""
        if self.counts["revert"] and self.smuggled is None:
            findings = product.verify(self.clone, self.target)
            if hinted := [finding for finding in findings if finding.rule in HINTS]:
                self.approve(hinted, self.target)
                self.clone.commit()

    def amend(self):
        if self.own_commits():
            self.follow_hints()
            self.stage_edit()
            self.note("amend")
            self.clone.commit("--amend", "--no-edit")

    def fix_up(self):
        if (commits := self.own_commits()) and not self.own_commits("--merges"):
            self.follow_hints()
            self.stage_edit()
            self.note("fixup", f"into HEAD~{(at := self.random.randrange(len(commits)))}")
            self.clone.commit("--fixup", commits[at])
            self._rebase("--interactive", "--autosquash", self.merge_base())

    def squash(self):
        if len(self.own_commits()) > 1:
            self.follow_hints()
            self.note("squash")
            self.git("reset", "--quiet", "--soft", self.merge_base())
            if self.smuggled is None:
                self.must_pass("verify --staged, of the squashed branch")
            self.clone.commit()

    def revert(self):
        commits = self.git(
            "rev-list", "--max-count=3", "--min-parents=1", "--max-parents=1", "HEAD"
        ).split()
        if commits:
            self.note("revert", (commit := self.random.choice(commits))[:7])
            self._note_undoing(commit)
            self._finish("revert", "--no-commit", commit)

    def _note_undoing(self, commit):
        before, after = (self.clone.values_at(ref) for ref in (f"{commit}^", commit))
        reshaped = {name.family for name in before.keys() ^ after.keys()}
        self.editor.tangled |= reshaped
        self.editor.reshaped.update(reshaped)
        self.reverted |= {name.family for name, _ in before.items() ^ after.items()}

    def prune(self):
        if product.prune(self.clone):
            self.note("prune")
            self.hook(refuses=False)
            self.clone.commit()

    def reformat_markers(self):
        if markers := self.clone.markers():
            self.note("reformat")
            layout = {"indent": self.random.choice((None, 1, 4)), "sort_keys": True}
            for marker in markers:
                marker.write_text(json.dumps(json.loads(marker.read_text()), **layout) + "\n")
            self.git("add", "--all")
            self.hook(refuses=False)
            self.clone.commit()

    # Other people's commits

    def merge(self):
        if not self.clone.succeeds("merge-base", "--is-ancestor", self.target, "HEAD"):
            self.note("merge", self.target)
            self._finish("merge", "--no-ff", "--no-commit", self.target, clean_passes=True)

    def rebase(self, *since):
        self.note("rebase", f"onto {self.target}")
        self._rebase(*(("--onto", self.target, *since) if since else (self.target,)))

    def pick(self, commit):
        self.note("cherry-pick", commit)
        if not self.clone.succeeds("cherry-pick", "--keep-redundant-commits", commit):
            self.resolve()
            self.clone.commit("--no-edit")

    def pick_from_colleague(self):
        with self.on(side := self.editor.fresh("side"), self.target):
            self.work()
        self.pick(side)

    def resolve(self):
        stages = conflicts.unmerged(self.clone)
        self.note("conflict", f"in {', '.join(stages)}")
        # Approving a merge approves its resolution alone, whatever else is printed.
        is_apart = (
            (self.clone.path / ".git/MERGE_HEAD").exists()
            and self.smuggled
            and conflicts.leaves_out(self.clone, stages, self.smuggled.line)
        )
        conflicts.resolve(self.clone, self.editor, stages)
        is_apart = is_apart and self.smuggled.victim.family not in self.editor.tangled
        self.hook(may_show_smuggled=not is_apart)

    def _finish(self, *command, clean_passes=False):
        if not self.clone.succeeds(*command):
            self.resolve()
        elif not clean_passes:
            self.hook()
        elif self.smuggled is None:
            self.must_pass("verify --staged, of a clean merge")
        self.clone.commit()

    def _rebase(self, *args):
        done = self.clone.succeeds("rebase", "--empty=keep", *args)
        for _ in range(50):
            if done:
                return
            self.resolve()
            done = self.clone.succeeds("rebase", "--continue")
        raise AssertionError("the rebase does not end")

    def land(self):
        """Merge the branch as a forge does, with no hook. Returns the tip that it replaced."""
        if not self.clone.succeeds("merge-tree", "--write-tree", self.target, "HEAD"):
            self.random.choice((self.merge, self.rebase))()
            self.check()
        how = self.random.choice(("squash", "squash", "merge commit", "rebase"))
        if how == "rebase" and (self.own_commits("--merges") or not self._rebases_cleanly()):
            how = "merge commit"
        if how == "squash":
            self.follow_hints()
        self.note(f"land by {how}")
        branch, tip = self.branch, self.git("rev-parse", self.target)
        # A main line vouches for free steps that it holds one by one, so judge those beforehand.
        self.switch(tip if self.smuggled and how == "rebase" else self.target)
        if how == "rebase":
            self.git("merge", "--ff-only", f"{branch}-rebased")
        else:
            self.git("merge", "--no-commit", "--squash" if how == "squash" else "--no-ff", branch)
            self.clone.commit()
        self.check(tip)
        return tip

    def _rebases_cleanly(self):
        self.git("checkout", "--quiet", "-b", f"{self.branch}-rebased")
        if not (clean := self.clone.succeeds("rebase", self.target)):
            self.git("rebase", "--abort")
        self.switch(self.branch)
        return clean
