"""Walk through the rewrites that have no marker yet: accept each with a reason, restore or skip.

The order is the report's. Expectations that share all of its entries are asked about together.
Then any pinned commands are run, and those whose output has drifted are offered.
"""

from __future__ import annotations

import argparse
from collections import Counter, deque
from collections.abc import Sequence

from golden_hooks.baselines import targets
from golden_hooks.cli import arguments, review_drift
from golden_hooks.cli.console import complain, say
from golden_hooks.cli.prompts import Answer, ask, ask_reason
from golden_hooks.cli.receipts import announce
from golden_hooks.cli.restore import announced_backup, take_back
from golden_hooks.cli.review_questions import Question, draw, label_of, open_questions
from golden_hooks.common import layout
from golden_hooks.common.errors import GoldenHooksError, UsageError
from golden_hooks.common.text import some
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard.approve.draft import ApprovalRequest
from golden_hooks.guard.approve.judged import Choice, JudgedChange, Scope, candidates
from golden_hooks.guard.approve.pending import named_paths
from golden_hooks.guard.approve.record import approve, approve_choice
from golden_hooks.guard.approve.restore import Backup, companions
from golden_hooks.guard.scope import has_baselines

EXAMPLE = """\
golden-hooks review
golden-hooks review --base origin/main"""
_ACCEPT = Answer("accept", "[a]ccept", "approve what is shown, with a reason, and stage it")
_RESTORE = Answer("restore", "[r]estore the last good version", "put that back; a copy is kept")
_EACH = Answer("each", "decide [e]ach", "ask about these one by one")
_STORE = _ACCEPT._replace(meaning="store this output as the expected one, and approve that")
_LEAVE = (
    Answer("skip", "[s]kip", "leave it as it is, and go on"),
    Answer("quit", "[q]uit", "stop here; the answers so far stand"),
)


def configure(parser: arguments.Parser) -> None:
    arguments.add_names(parser)
    parser.add_argument(
        "--base", metavar="REF", help="review what this branch has committed since it left REF"
    )
    arguments.add_guard(parser)


def run(args: argparse.Namespace) -> int:
    with Repository.discover() as repo, announced_backup(repo) as backup:
        session = _Session(repo, backup)
        session.walk(Scope(args.base, tuple(args.guard)), args.names)
        no_drift = ", and no baseline has drifted" * has_baselines(Snapshot.of_index(repo))
    done = session.done
    if not done.total():
        say(f"Nothing to review: every rewrite has a marker{no_drift}.")
    else:
        say(f"{done['accept']} accepted, {done['restore']} restored, {done['skip']} left.")
    return 0


class _Session:
    def __init__(self, repo: Repository, backup: Backup) -> None:
        self._repo = repo
        self._reason = ""
        self._backup = backup
        self.done: Counter[str] = Counter()
        """The number of decisions, by answer."""

    def walk(self, scope: Scope, names: Sequence[str]) -> None:
        """Review what is not committed or, if none of that is refused, what the branch has."""
        named, questions = None, []
        for judged in candidates(self._repo, scope, work_tree_first=True):
            named = named_paths(judged.change, names) if names else None
            if questions := open_questions(judged, named):
                if judged.branch and scope.base is None:
                    say(f"Reviewing what is committed since {judged.scope.base}.")
                break
        # A baseline that was just restored or skipped is not offered again.
        asked = {targets.unit_of(path) for one in questions for path in one.paths}
        if self._ask_all(questions):
            self._offer_drift(named, asked)

    def _ask_all(self, questions: Sequence[Question]) -> bool:
        """Ask each question and act on the answer. False if the user stopped."""
        waiting, number = deque(questions), 0
        while waiting:
            question, number = waiting.popleft(), number + 1
            labels = some(list(map(label_of, question.decisions)))
            say(f"[{number}/{number + len(waiting)}] {labels}")
            draw(question)
            if more := companions(question.judged.change, question.choice.rewrites):
                say(f"Restoring also takes back: {some(more, limit=len(more))}")
            try:
                instead = self._decide(question)
            except EOFError:
                self.done["skip"] += sum(len(one.decisions) for one in (question, *waiting))
                return False
            waiting.extendleft(reversed(instead))
            number -= bool(instead)
        return True

    def _decide(self, question: Question) -> list[Question]:
        """Ask what to do, and do it. Returns the questions that take this one's place."""
        count = len(question.decisions)
        answers = [_ACCEPT, _RESTORE]
        if count > 1:
            answers = [_ACCEPT._replace(label=f"[a]ccept all {count:,}")]
            answers += [_RESTORE._replace(label="[r]estore all"), _EACH]
        if (answer := self._answer([*answers, *_LEAVE])) == "each":
            return question.split()
        if answer != "skip":
            now = question.choice.in_change(question.judged.afresh(self._repo))
            if not _is_as_shown(question.choice, now):
                say("That changed while you were deciding, so nothing was done.")
                return open_questions(now.judged, subjects=question.subjects)
            try:
                self._carry_out(answer, now)
            except UsageError as error:
                complain(f"skipped: {error}")
                # One value that cannot be restored must not hold back the others.
                if answer == "restore" and count > 1:
                    return question.split()
                answer = "skip"
        self.done[answer] += count
        return []

    def _answer(self, answers: Sequence[Answer]) -> str:
        """Raises EOFError if the user stops. With `accept`, it also asks for the reason."""
        answer = ask(answers)
        if answer == "quit":
            raise EOFError
        if answer == "accept":
            self._reason = ask_reason(self._reason)
        return answer

    def _carry_out(self, answer: str, choice: Choice) -> None:
        if answer == "restore":
            take_back(self._repo, choice, self._backup)
        else:
            request = ApprovalRequest(self._reason, guard=choice.judged.scope.guard)
            announce(approve_choice(self._repo, choice, request))

    def _offer_drift(self, named: set[str] | None, asked: set[str]) -> None:
        drifts = review_drift.drifts(self._repo, named, asked)
        for number, drift in enumerate(drifts):
            say(f"[drift {number + 1}/{len(drifts)}] {drift.checked.baseline.label}")
            drift.draw()
            try:
                if (answer := self._answer([_STORE, *_LEAVE])) == "accept":
                    receipt = approve(self._repo, [drift.store()], self._reason)
                    announce(receipt._replace(taken=None))
            except EOFError:
                self.done["skip"] += len(drifts) - number
                return
            except GoldenHooksError as error:
                complain(f"skipped: {error.cause}; see golden-hooks check --update")
                answer = "skip"
            self.done[answer] += 1


def _is_as_shown(shown: Choice, now: Choice) -> bool:
    """Whether the values are still those shown. A baseline must be the same in all its files."""
    units = {targets.unit_of(item.finding.path) for item in shown.items}

    def baseline_files(judged: JudgedChange) -> dict[str, object]:
        paths = judged.change.paths
        return {
            p: paths[p] for p in paths if layout.baseline_file(p) and targets.unit_of(p) in units
        }

    is_same = baseline_files(shown.judged) == baseline_files(now.judged)
    return is_same and len(now.items) == len(shown.items)
