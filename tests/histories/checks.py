"""The checks on each verdict of one history, and the only approvals that its authors give."""

import random
from collections import Counter

from tests.histories import oracle, product, second_version, template
from tests.histories.clone import Clone
from tests.histories.edits import Editor
from tests.histories.excuses import Excuses
from tests.histories.model import label, members, starting_values

TRAILER = "Golden-Update: "


class End(Exception):
    """The history stops here, with this outcome."""

    def __init__(self, outcome, detail=""):
        super().__init__(outcome, detail)
        self.outcome, self.detail = outcome, detail


class CheckedRepository:
    def __init__(self, path, kind, seed, compare_with=None):
        self.seed = seed
        self.random = random.Random(f"{kind} {seed}")
        self.editor = Editor(self.random)
        self.excuses = Excuses()
        self.clone = Clone(path)
        self.git = self.clone.git
        self.drafts = self.random.random() < 0.7
        self.trailers = self.random.random() < 0.15
        self.branch = self.target = "main"
        self.message = "start"
        """The message of the next commit."""
        self.smuggled = None
        self.approved_removals = Counter()
        self.is_promoting = False
        self.log = [f"drafts = {self.drafts}, trailers = {self.trailers}"]
        self.counts = Counter()
        self.disagreements = []
        self._compare_with = compare_with
        self._last_checked = None
        self.clone.stage_files(template.settings(drafts=self.drafts, trailers=self.trailers))
        self.clone.stage(starting_values(self.random))
        self.commit()

    def note(self, habit, detail=""):
        self.counts[habit] += 1
        self.log.append(f"{self.branch}: {habit} {detail}".rstrip())

    def commit(self, *, amend=False):
        self.clone.commit(self.message, amend=amend)
        self.message = self.editor.fresh("work ")

    def merge_base(self):
        return self.clone.merge_base(self.target)

    def base_values(self):
        return self.clone.values_at(self.merge_base())

    def base_stored(self):
        return self.clone.stored_at(self.merge_base())

    def refusals(self, base=None):
        """What the product refuses in the index, or since `base`."""
        message = self.message if self.trailers and not base else None
        if message:
            (self.clone.path / ".git/COMMIT_EDITMSG").write_text(message)
        errors = product.errors(product.verify(self.clone, base, message=message))
        if self._compare_with:
            self._compare({(it.path, it.entry) for it in errors}, base, message)
        if not errors:
            return []
        starts = [self.clone.merge_base(base)] if base else ["HEAD", self.merge_base()]
        if not base and self.clone.operation() == "MERGE_HEAD":
            starts.append("MERGE_HEAD")
        before, after = [self.clone.stored_at(it) for it in starts], self.clone.values()
        self.excuses.note_net_change(
            *(map(self.clone.values_at, starts), after, self.clone.abandoned()),
            is_promotion=bool(base and self.is_promoting),
        )
        return [
            oracle.Refusal.of(
                it.path, it.entry, *product.sides(it), it.hint, before, after
            )._replace(id=it.id)
            for it in errors
        ]

    def _compare(self, refused, base, message):
        self.counts["verdicts compared"] += 1
        other = second_version.refused_by(self._compare_with, self.clone.path, base, message)
        if other != refused:
            here, there = (sorted(label(*it) for it in side) for side in (refused, other))
            self.disagreements.append(
                f"step {len(self.log) - 1} ({self.log[-1]}), {_command(base)}:"
                f"\n    this version refuses {here}\n    the other refuses    {there}"
            )

    # The pull request's check

    def check(self, base=None):
        """It passes, unless something smuggled is in the result."""
        base = base or self.target
        question = self.clone.oid(base), self.clone.oid("HEAD"), self.branch, self.smuggled
        if question == self._last_checked:
            return
        self._last_checked = question
        if self.smuggled is None:
            self.must_pass(base)
            return
        if not self.smuggled.is_in(
            *map(self._values_at_stake, (self.clone.merge_base(base), "HEAD"))
        ):
            raise End("ok", "the smuggled change is gone")
        if self.trailers and any(map(self._trailer_covers_smuggled, self.clone.commits(base))):
            raise End("ok", "the smuggled change is in a commit whose trailer names its file")
        if self.smuggled.text is None and self._is_approved_loss(base):
            raise End("ok", "the removal of that very value was approved too")
        self.must_refuse(self.smuggled, base)

    def _is_approved_loss(self, base):
        family = self.smuggled.victim.family
        before, after = (
            Counter((family, *text.split()) for text in members(values, family).values())
            for values in map(self._values_at_stake, (self.clone.merge_base(base), "HEAD"))
        )
        return before - after <= self.approved_removals

    def _values_at_stake(self, ref):
        """Abandoning a value only draws a warning, so a loss is told from the stored values."""
        return self.clone.values_at(ref) if self.smuggled.text else self.clone.stored_at(ref)

    def _trailer_covers_smuggled(self, commit):
        message, after = self.clone.message(commit), self._values_at_stake(commit)
        family = self.smuggled.victim.family
        return any(
            name.family == family and f"{TRAILER}{name.path}:" in message
            for before in map(self._values_at_stake, self.clone.parents(commit))
            if self.smuggled.is_made(before, after)
            for name in (*before, *after)
        )

    def must_refuse(self, smuggled, base=None):
        self.counts["verdicts that must refuse"] += 1
        refused = self.refusals(base)
        is_renumbered = smuggled.victim.family in self.editor.tangled
        if not any(smuggled.is_caught_by(it, is_renumbered) for it in refused):
            others = _labels(refused) or "nothing"
            raise End("FALSE PASS", f"{_command(base)} passes {smuggled}, and refuses {others}")

    def must_pass(self, base=None, *, is_excusable=True):
        if self.smuggled is None:
            self.counts["verdicts that must pass"] += 1
            if refused := self.refusals(base):
                self._ask_again(refused, base, is_excusable=is_excusable)

    # The hook

    def hook(self, edited, *, must_refuse=None, may_show_smuggled=True):
        """Run the hook. The author approves, once, what it refuses of the `edited` families."""
        refused = self.refusals()
        own = [it for it in refused if it.families & edited]
        unmeant = [it for it in refused if it not in own]
        if self.smuggled is None:
            if must_refuse and not any(must_refuse.family in it.families for it in refused):
                raise End("FALSE PASS", f"{_command(None)} passes {must_refuse}")
            if unmeant:
                self._ask_again(unmeant, None, beside=own)
        # Approval is by file, so a file that holds another refusal too is committed unapproved.
        own = [it for it in own if it.path not in {other.path for other in unmeant}]
        if own:
            if self.smuggled and may_show_smuggled:
                self._end_if_shown(own)
            removals = (it for it in own if not it.new)
            self.approved_removals.update(
                (family, *it.old.split()) for it in removals for family in it.families
            )
            self._approve(own)
            self.must_pass()
        return own

    def _end_if_shown(self, refusals):
        family = self.smuggled.victim.family
        for refusal in refusals:
            if self.smuggled.is_shown_by(refusal):
                raise End("ok", "the smuggled change was shown to an approver")
            if family in refusal.families & self.editor.contested and not refusal.new:
                raise End("ok", "a conflict left a copy, and the original's removal was approved")

    def _approve(self, refusals):
        paths, reason = sorted({it.path for it in refusals}), self.editor.fresh("reason ")
        # A rebase that goes on takes its message from git.
        if self.trailers and self.clone.operation() != "REBASE_HEAD":
            self.note("trailer", f"for {_labels(refusals)}")
            self.message += "\n\n" + "\n".join(f"{TRAILER}{path}: {reason}" for path in paths)
            return
        self.note("approve", _labels(refusals))
        names = [it.id for it in refusals] if self.seed // 2 % 2 else paths
        code, printed = product.run(self.clone, "approve", *names, "--reason", reason)
        if code:
            raise End("NOT LIFTED", f"approve {' '.join(names)}: {printed}")

    # Refusals of honest work

    def _ask_again(self, refused, base, *, is_excusable=True, beside=()):
        """End the history: the refusal must have an excuse, and its own command must lift it."""
        causes = [self.excuses.cause(it.families) if is_excusable else None for it in refused]
        if unexcused := [it for it, cause in zip(refused, causes, strict=True) if not cause]:
            raise End("FALSE ALARM", f"{_command(base)} refuses {_labels(unexcused)}")
        self.note("asked again", f"by {_command(base)}: {_labels(refused)}")
        reason = self.editor.fresh("reason ")
        commands = (product.printed_command(it.hint, reason) for it in (*refused, *beside))
        for words in filter(None, dict.fromkeys(commands)):
            self.note("run", f"{' '.join(words)}: {product.run(self.clone, *words)[1]}")
        if left := self.refusals():
            raise End("NOT LIFTED", f"{_command(None)} then refuses {_labels(left)}")
        self.commit()
        # After a refusal by the hook, the range may have reasons of its own to refuse others.
        families = {family for it in refused for family in it.families}
        left = [it for it in self.refusals(base or self.target) if base or it.families & families]
        if left:
            raise End("NOT LIFTED", f"{_command(base or self.target)} then refuses {_labels(left)}")
        raise End("asked again", causes[0])


def _command(base):
    return f"verify --base {base}" if base else "verify --staged"


def _labels(refusals):
    return ", ".join(label(it.path, it.entry) for it in refusals)
