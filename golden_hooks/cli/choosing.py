"""Find the changes that the words of `approve` or `restore` select."""

from __future__ import annotations

import argparse
import contextlib
import os
import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from golden_hooks.baselines import targets
from golden_hooks.cli.arguments import Parser, add_guard
from golden_hooks.cli.receipts import show_changes
from golden_hooks.common.errors import UsageError
from golden_hooks.common.ids import is_id
from golden_hooks.common.text import did_you_mean, some
from golden_hooks.git.history import merge_base
from golden_hooks.git.merges import conflict_stages
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard.approve.judged import (
    Choice,
    Item,
    JudgedChange,
    Scope,
    as_commit_msg_saw,
    candidates,
)
from golden_hooks.guard.approve.pending import named_paths
from golden_hooks.guard.suggestion import calls_for_marker, with_approve_command
from golden_hooks.report.digest.selection import Selection, select_in

_LISTED = 10
_COMMITTED = "or add --base BRANCH if the change is committed"


def add_selectors(parser: Parser, verb: str) -> None:
    """Add the arguments that choose changes, and those that say where to look for them."""
    parser.add_argument(
        "names",
        nargs="*",
        metavar="WHAT",
        help="an id from a report, FILE:LINE, a file, a folder or a pinned command",
    )
    parser.add_argument(
        "--entry",
        action="append",
        default=[],
        metavar="NAME",
        help="the snapshot of this name, in the given files if several have it; repeatable",
    )
    start = parser.add_mutually_exclusive_group()
    start.add_argument(
        "--base", metavar="REF", help=f"{verb} what this branch has committed since it left REF"
    )
    start.add_argument(
        "--from",
        dest="replaced",
        metavar="COMMIT",
        help="compare HEAD with this very commit, as a force push over it needs",
    )
    parser.add_argument(
        "--within",
        action="append",
        default=[],
        metavar="PATH",
        help="the ids are from a report of only this file or folder, from the top; repeatable",
    )
    add_guard(parser)


def scope_of(args: argparse.Namespace) -> Scope:
    is_exact = args.replaced is not None
    within = frozenset(path.rstrip("/") for path in args.within)
    return Scope(args.replaced if is_exact else args.base, tuple(args.guard), is_exact, within)


class Selectors(NamedTuple):
    ids: Sequence[str] = ()
    places: Sequence[tuple[str, int]] = ()
    """Each a file and a line."""
    entries: Sequence[str] = ()
    names: Sequence[str] = ()
    """Baselines, files and folders. Beside `entries`, they only say where to look for those."""

    @classmethod
    def parse(
        cls, repo: Repository, scope: Scope, words: Sequence[str], entries: Sequence[str]
    ) -> Selectors:
        ids, places, names = [], [], []
        start = _start_of(repo, scope)
        before = Snapshot.of_commit(repo, start) if start else None

        def exists(path: str) -> bool:
            """On disk or before the change: a deleted file's name may look like an id."""
            return os.path.lexists(repo.absolute(path)) or bool(
                before and any(before.starting_with(path))
            )

        for word in words:
            is_name = any(map(exists, targets.places(repo, word)))
            if is_id(bare := word.strip("[],")) and not is_name:
                ids.append(bare)
            elif not is_name and (found := re.fullmatch(r"(?s)(.+):([0-9]{1,9})", word)):
                places.append((found[1], int(found[2])))
            else:
                names.append(word)
        if ids and (places or entries or names):
            other = next(word for word in (*words, "--entry") if word.strip("[],") not in ids)
            raise UsageError(
                f"'{other}' is not an id, and ids cannot be mixed with names",
                "check that it was copied whole, or use two commands",
            )
        if places and names and not entries:
            raise UsageError("FILE:LINE cannot be mixed with whole files", "use two commands")
        return cls(ids, places, entries, names)


def _start_of(repo: Repository, scope: Scope) -> str | None:
    """The commit that a change which is chosen by name starts from."""
    if scope.base is None:
        return repo.head
    return repo.commit(scope.base) if scope.exact_base else merge_base(repo, scope.base, "HEAD")


def find_ids(
    repo: Repository, scope: Scope, groups: Sequence[Sequence[str]], *, work_tree_first: bool
) -> tuple[JudgedChange, list[Selection]]:
    """The change that holds all these ids, and what each group of them selects there.

    If there is none, print what is refused now, and raise UsageError.
    """
    tried, settled = [], None
    views = candidates(repo, scope, work_tree_first=work_tree_first)
    for judged in chain(views, as_commit_msg_saw(repo, scope)):
        if settled and (judged.branch or judged.judge.options.message):
            break
        found = [select_in(judged, ids) for ids in groups]
        unknown = [word for selection in found for word in selection.unknown]
        if not judged.judge.options.message:
            tried.append((judged, unknown))
        chosen = (key for selection in found for key in selection.touched)
        if not unknown and any(judged.items[key].is_open for key in chosen):
            return judged, found
        settled = settled or (None if unknown else (judged, found))
    if settled:
        return settled
    raise _stale(tried)


def _stale(tried: Sequence[tuple[JudgedChange, list[str]]]) -> UsageError:
    """Print the refusals of the change that the ids were most likely about."""
    refusing = [one for one in tried if any(map(calls_for_marker, one[0].findings))]
    judged, unknown = min(
        refusing or tried, key=lambda one: (len(one[1]), one[0].change.kind != "work tree")
    )
    cause = f"no change has the id {some(unknown)}, so nothing was done"
    if not refusing:
        fix = "if CI showed it, pull the branch and fetch its base"
        return UsageError(cause, f"nothing is refused here; {fix}")
    refused = list(filter(calls_for_marker, judged.findings))
    hidden = [item.finding.path for item in judged.items.values()] if judged.scope.within else []
    hidden = list(set(hidden) - {finding.path for finding in judged.findings})
    findings = with_approve_command(refused, judged.change, judged.scope.guard, hidden)
    show_changes("This is refused now:", findings, judged.change, judged.scope.guard)
    return UsageError(
        cause,
        "a value has changed since it was shown, or an option of the report's command is missing; "
        "use the ids above",
    )


def find_named(repo: Repository, scope: Scope, selectors: Selectors) -> Choice:
    """The changes at these lines, of these names or in these files.

    They are sought in the work tree first, and in the index only if that has none.
    """
    views = candidates(repo, scope, work_tree_first=True)
    first = next(views)
    staged = None if first.branch or conflict_stages(repo) else next(views)
    for file, line in selectors.places if staged else ():
        # The hook counts lines in the index, and an editor on disk.
        here, there = (_at(view, file, line) for view in (first, staged or first))
        if there and here and {item.label for item in there} != {item.label for item in here}:
            _the_one(f"{file}:{line}", [*there, *here], ())
    try:
        choice = _named(first, selectors)
    except UsageError:
        if staged:
            with contextlib.suppress(UsageError):
                return _named(staged, selectors)
        raise
    return _named(staged, selectors) if staged and not choice.items else choice


def _named(judged: JudgedChange, selectors: Selectors) -> Choice:
    items = list(judged.items.values())
    chosen = [
        _the_one(f"{file}:{line}", _at(judged, file, line), _in_files(judged, [file]))
        for file, line in selectors.places
    ]
    items = _in_files(judged, selectors.names) if selectors.names else items
    for name in selectors.entries:
        own = [item for item in items if name in _entry_names(item)]
        names = [known for item in items for known in _entry_names(item)] if not own else []
        chosen.append(_the_one(f"'{name}'", own, items, did_you_mean(name, names, "")))
    if selectors.names and not selectors.entries:
        chosen += items
    return Choice(judged, {item.finding.id for item in chosen})


def _in_files(judged: JudgedChange, names: Sequence[str]) -> list[Item]:
    paths = named_paths(judged.change, names)
    return [item for item in judged.items.values() if not paths.isdisjoint(item.paths)]


def _at(judged: JudgedChange, file: str, line: int) -> list[Item]:
    return [item for item in _in_files(judged, [file]) if line in _lines(item)]


def _the_one(what: str, found: Sequence[Item], near: Sequence[Item], guess: str = "") -> Item:
    if len(found) == 1:
        return found[0]
    listed = some([_described(item) for item in found or near], "; ", limit=_LISTED)
    if found:
        raise UsageError(f"{what} could mean several changes", f"give one of these ids: {listed}")
    if not near:
        raise UsageError(f"no snapshot is rewritten at {what}", f"check the name, {_COMMITTED}")
    raise UsageError(f"no snapshot is rewritten at {what}", guess or f"these are: {listed}")


def _described(item: Item) -> str:
    finding = item.finding
    line = f":{finding.line}" if finding.line else ""
    return f"{finding.id} at {finding.path}{line}" + (
        f" '{finding.entry}'" if finding.entry else ""
    )


def _entry_names(item: Item) -> set[str]:
    names = (address.entry for rewrite in item.rewrites[:1] for address in rewrite.addresses)
    return set(filter(None, names)) if item.finding.entry else set()


def _lines(item: Item) -> range:
    """The lines that the change's expectation takes up. A removed one has none."""
    finding, new = item.finding, item.rewrites[0].new if item.rewrites else None
    if new is None or new.address.path != finding.path:
        return range(0)
    data = new.store.data(new.file.entry)
    start, end = 0, len(data)
    if new.outline and finding.entry:
        start, end = new.outline.extent or new.outline.span
        start = end - len(data[start:end].lstrip())
    end = start + len(data[start:end].rstrip())
    first, last = (data.count(b"\n", 0, offset) + 1 for offset in (start, end))
    return range(min(first, finding.line or first), max(last, finding.line or last) + 1)
