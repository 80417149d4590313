"""What markers of version 1 approve beyond a chain of blob ids: hunks and entries, by digest."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence

from golden_hooks.common.errors import MissingHistoryError
from golden_hooks.diff.delta import Delta
from golden_hooks.git.repository import UNSHALLOW, Repository
from golden_hooks.guard.imprints import imprints_between
from golden_hooks.guard.model import PLAIN_MODE, Route, Step
from golden_hooks.guard.routes import SEARCH_LIMIT, by_chain, by_edits, is_chain
from golden_hooks.guard.values import Version


def legacy_route(
    repo: Repository, old: Version, new: Version | None, steps: Sequence[Step]
) -> Route | None:
    newer = [step for step in steps if step.hunks is None]
    steps = [step for step in steps if step.hunks is not None]
    if not steps:
        return None
    if old.outline is not None:
        return by_chain(_spelling(old), new and _spelling(new), steps)
    if new is None or old.mode != new.mode or not old.file.entry.is_file:
        return None
    hunks = _hunk_digests(Delta(old.content(), new.content()))
    if route := _by_hunks(old.id, hunks, steps):
        return route
    if newer and (route := by_edits(old, new, [*newer, *_with_imprints(old, new, hunks, steps)])):
        return route
    return _by_hunks(old.id, hunks, [_still_to_do(repo, step, old, hunks) for step in steps])


def _with_imprints(
    old: Version, new: Version, hunks: Sequence[str], steps: Sequence[Step]
) -> list[Step]:
    """The steps whose hunks are all in the net change, in a form that adds up with newer ones."""
    known = dict(zip(hunks, imprints_between(old, new), strict=False))
    whole = (step for step in steps if known.keys() >= set(step.hunks or ()))
    return [step._replace(imprints=tuple(known[it] for it in step.hunks or ())) for step in whole]


def _spelling(version: Version) -> tuple[str, str]:
    """Version 1 knew an entry by the digest of its bytes in the file."""
    start, end = version.outline.span if version.outline else (0, None)
    return hashlib.sha256(version.store.data(version.file.entry)[start:end]).hexdigest(), PLAIN_MODE


def _hunk_digests(delta: Delta) -> list[str]:
    return [
        hashlib.sha256(
            b"".join([b"-" + line for line in delta.removed(hunk)])
            + b"".join([b"+" + line for line in delta.added(hunk)])
        ).hexdigest()
        for hunk in (() if delta.is_binary else delta.hunks)
    ]


def _by_hunks(old: str, hunks: Sequence[str], steps: Sequence[Step]) -> Route | None:
    """The file moved on underneath the steps, and its hunks are exactly those of some of them."""
    usable = [step for step in steps if step.hunks and step.new and not step.mode]
    for route in _exact_covers(Counter(hunks), usable):
        if not is_chain(old, route) and not _was_taken_back(old, route, steps):
            return route
    return None


def _still_to_do(repo: Repository, step: Step, old: Version, hunks: Sequence[str]) -> Step:
    """The step without those of its hunks that the base has made too since it was approved."""
    own = set(step.hunks or ())
    if not step.old or own <= set(hunks) or own.isdisjoint(hunks):
        return step
    start = repo.objects.find(step.old)
    if start is None and repo.is_shallow:
        path = step.address.path
        raise MissingHistoryError(
            f"this shallow clone lacks the version of {path} that a marker starts from", UNSHALLOW
        )
    done = Counter(_hunk_digests(Delta(start, old.content())) if start else ())
    return step._replace(hunks=tuple((Counter(step.hunks) - done).elements()))


def _exact_covers(hunks: Counter[str], steps: Sequence[Step]) -> Iterator[Route]:
    counted = [Counter(step.hunks) for step in steps]
    stack: list[tuple[Counter[str], tuple[int, ...]]] = [(hunks, ())] if hunks else []
    for _ in range(SEARCH_LIMIT):
        if not stack:
            return
        rest, used = stack.pop()
        if not rest:
            yield tuple(steps[index] for index in used)
            continue
        first = next(iter(rest))
        stack += [
            (rest - offered, (*used, index))
            for index, offered in enumerate(counted)
            if first in offered and index not in used and offered <= rest
        ]


def _was_taken_back(start: str, route: Route, steps: Sequence[Step]) -> bool:
    """Whether the route ends at a blob from which a step goes on that the result lacks."""
    reached: set[str | None] = {start}
    for _ in route:
        reached |= {step.new for step in route if step.old in reached}
    ends = reached - {step.old for step in route}
    made = {hunk for step in route for hunk in step.hunks or ()}
    onward = (step for step in steps if step.old in ends and not step.kind)
    return not all(step.hunks and made.issuperset(step.hunks) for step in onward)
