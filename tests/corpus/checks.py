"""What must hold in each repository."""

import random
import re
from collections import defaultdict
from dataclasses import dataclass, field

from tests.corpus import mixed
from tests.corpus.edits import (
    SOURCE_SUFFIXES,
    WORD,
    inline_edits,
    snapshot_file_edits,
    with_comment,
)
from tests.corpus.scratch import CommandFailed

_SHARE_REFUSED = 0.95


@dataclass
class MixedOutcome:
    """The numbers of files of one kind that were edited, and of those that were refused."""

    outputs: int = 0
    outputs_refused: int = 0
    inputs: int = 0
    inputs_refused: int = 0


@dataclass
class Outcome:
    commit: str = ""
    snapshot_files: int = 0
    inline_files: int = 0
    unreadable: set = field(default_factory=set)
    refused: int = 0
    edited: int = 0
    mixed: dict = field(default_factory=dict)
    failures: list = field(default_factory=list)


def check(clone, scratch, seed):
    outcome = Outcome()
    try:
        outcome.commit = scratch.check_out(clone)
        _set_up(scratch, outcome)
        snapshot_files, others = scratch.files()
        sources = [path for path in others if path.endswith(SOURCE_SUFFIXES)]
        in_files = _choose_edits(scratch, outcome, snapshot_files, snapshot_file_edits, seed)
        inline = _choose_edits(scratch, outcome, sources, inline_edits, seed)
        outcome.snapshot_files, outcome.inline_files = len(snapshot_files), len(inline)
        _comments_pass(scratch, outcome, inline)
        for kind in mixed.KINDS:
            _check_mixed(scratch, outcome, kind, others, seed)
        if in_files or inline or not outcome.mixed:
            edits_are_refused(scratch, outcome, in_files | inline)
    except CommandFailed as error:
        outcome.failures.append(str(error))
    return outcome


def _set_up(scratch, outcome):
    scratch.cli("init", "--suggested")
    _expect_pass(scratch, outcome, "the commit of `init`")
    scratch.git("commit", "--quiet", "--allow-empty", "--message", "Guard expected outputs")
    # Exit code 1 is advice about the project, such as a hook runner that is not installed.
    scratch.cli("doctor", codes=(0, 1))


def _choose_edits(scratch, outcome, paths, find_edits, seed):
    """One edit for each of the files that holds a value."""
    chosen = {}
    for path in paths:
        try:
            edits = find_edits(path, (scratch.path / path).read_bytes())
        except SyntaxError as error:
            outcome.failures.append(f"{path}: not edited, as this Python cannot parse it: {error}")
            continue
        if edits:
            chosen[path] = random.Random(f"{seed} {path!a}").choice(edits)
    return chosen


def _check_mixed(scratch, outcome, kind, paths, seed):
    """Edit one output in each file of this kind, and then one input alone."""
    if kind.mention and not scratch.mentions(kind.mention):
        return
    outputs, inputs = {}, {}
    for path in filter(re.compile(kind.path).search, paths):
        found = mixed.edits(kind, (scratch.path / path).read_bytes())
        for chosen, edits in zip((outputs, inputs), found, strict=True):
            if found[0] and edits:
                chosen[path] = random.Random(f"{seed} {path!a}").choice(edits)
    if not outputs:
        return
    errors = _errors_after(scratch, outputs)
    refused = {error["path"] for error in errors if _is_rewrite(error, shows_word=True)}
    refused &= outputs.keys()
    alarms = {error["path"]: error for error in _errors_after(scratch, inputs)}
    outcome.mixed[kind.name] = MixedOutcome(len(outputs), len(refused), len(inputs), len(alarms))
    if len(refused) < _SHARE_REFUSED * len(outputs):
        missed = sorted(outputs.keys() - refused)
        outcome.failures += (f"{path}: an edited output was not refused" for path in missed)
    for path, error in alarms.items():
        outcome.failures.append(f"{path}: an edited input was refused: {_summary(error)}")


def _errors_after(scratch, edits):
    for path, edit in edits.items():
        file = scratch.path / path
        file.write_bytes(edit.applied(file.read_bytes()))
    errors = scratch.errors()
    scratch.git("reset", "--quiet", "--hard")
    return errors


def _comments_pass(scratch, outcome, paths):
    for path in paths:
        file = scratch.path / path
        file.write_bytes(with_comment(path, file.read_bytes()))
    _expect_pass(scratch, outcome, "a comment")
    scratch.git("reset", "--quiet", "--hard")


def _expect_pass(scratch, outcome, change):
    for error in scratch.errors():
        outcome.failures.append(f"{error['path']}: {change} was refused: {_summary(error)}")
        if error["rule"] == "unreadable-snapshot":
            outcome.unreadable.add(error["path"])


def edits_are_refused(scratch, outcome, edits):
    if not edits:
        outcome.failures.append("found no expected value to edit")
    shows_word = {}
    for path, edit in edits.items():
        file = scratch.path / path
        edited = edit.applied(file.read_bytes())
        file.write_bytes(edited)
        shows_word[path] = WORD in edited and b"\0" not in edited
    errors = defaultdict(list)
    for error in scratch.errors():
        errors[error["path"]].append(error)
    outcome.edited = len(edits)
    for path, edit in edits.items():
        found = errors.pop(path, [])
        if any(_is_unreadable(error, edit) for error in found):
            outcome.unreadable.add(path)
            fault = f"was refused, but the file was not read: {_summary(found[0])}"
        elif not found:
            fault = "was not refused"
        elif len(found) > 1 or not _is_rewrite(found[0], shows_word[path]):
            fault = f"was not refused as one rewrite: {'; '.join(map(_summary, found[:3]))}"
        else:
            outcome.refused += 1
            continue
        line = (scratch.path / path).read_bytes().count(b"\n", 0, edit.start) + 1
        outcome.failures.append(f"{path}:{line}: an edited value {fault}")
    for path, (error, *_) in errors.items():
        outcome.failures.append(f"{path}: was refused, but not edited: {_summary(error)}")


def _is_unreadable(error, edit):
    return error["rule"] == "unreadable-snapshot" or (edit.named and not error.get("entry"))


def _is_rewrite(error, shows_word):
    is_shown = not shows_word or WORD.decode() in (error["diff"] or "")
    return error["rule"] == "unmarked-update" and is_shown


def _summary(error):
    return f"{error['rule']}: {error['message']}"
