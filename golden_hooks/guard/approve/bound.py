"""`approve --edit OLD NEW`: approve the expectations whose whole change is those replacements."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from golden_hooks.baselines import targets
from golden_hooks.common import layout
from golden_hooks.common.errors import UsageError
from golden_hooks.common.text import decode, did_you_mean
from golden_hooks.guard.approve.bare_numbers import Replacement, unclear_number
from golden_hooks.guard.model import Rewrite

Bound = Sequence[tuple[str, str]]
"""The replacements that an approval is limited to, each as its old and new text."""

_WORD = re.compile(r"[\w.+-]*\w")
_SUGGESTIONS_FROM = 200
"""How many rewrites are searched for a word to suggest."""


def is_within(old: str, new: str, bound: Bound) -> bool:
    """Whether `old` becomes `new` by making the replacements at some or all of their matches."""
    return _replacements(old, new, bound) is not None


def _replacements(old: str, new: str, bound: Bound) -> list[tuple[int, str, str]] | None:
    """The replacements that turn `old` into `new`, each with its offset; None if none do."""
    matches = sorted(
        (match.start(), was, now)
        for was, now in bound
        for match in re.finditer(_whole_word(was), old)
    )
    # A depth-first search. A state is the number of matches passed, and an offset in each text.
    # It also says how many replacements came before its last step, and whether that made one.
    states, seen = [(0, 0, 0, 0, False)], set()
    made: list[tuple[int, str, str]] = []
    while states:
        passed, at, to, earlier, has_replaced = states.pop()
        if (passed, at, to) in seen:
            continue
        seen.add((passed, at, to))
        made[earlier:] = [matches[passed - 1]] if has_replaced else []
        while passed < len(matches) and matches[passed][0] < at:
            passed += 1
        if passed == len(matches):
            if len(old) - at == len(new) - to and new.startswith(old[at:], to):
                return made
            continue
        start, was, now = matches[passed]
        if new.startswith(old[at:start], to):
            to += start - at
            states.append((passed + 1, start, to, len(made), False))
            if new.startswith(now, to):
                states.append((passed + 1, start + len(was), to + len(now), len(made), True))
    return None


def require_edits(bound: Bound) -> None:
    for was, now in bound:
        if not was or was == now:
            raise UsageError(
                f"--edit '{was}' '{now}' replaces nothing", "give the old text, then the new"
            )


def split_by_bound(
    rewrites: Sequence[Rewrite], bound: Bound, *, unattended: bool
) -> tuple[list[Rewrite], list[Rewrite]]:
    """Split rewrites into those that make only these replacements, and the rest.

    If one file of a baseline does anything else, all its files are among the rest. Raises if the
    former replace a bare number in unlike places or, if `unattended`, anywhere.
    """
    explained = [(rewrite, _explained(rewrite, bound)) for rewrite in rewrites]
    failed = {_unit(rewrite) for rewrite, made in explained if made is None}
    within = [(rewrite, made) for rewrite, made in explained if _unit(rewrite) not in failed]
    places = (one for _, made in within for one in made or ())
    if error := unclear_number(places, unattended=unattended):
        raise error
    return [one for one, _ in within], [one for one in rewrites if _unit(one) in failed]


def fits(rewrite: Rewrite, bound: Bound) -> bool:
    """Whether these replacements would approve the rewrite, if it were the only one."""
    made = _explained(rewrite, bound)
    return made is not None and not unclear_number(made)


def require_matches(rewrites: Sequence[Rewrite], bound: Bound) -> None:
    """Raise for a replacement that no rewrite makes, because it is most likely misspelt."""
    for was, now in bound:
        if not any(
            re.search(_whole_word(was), old) and now in new for old, new in _texts(rewrites)
        ):
            removed, added = _changed_words(rewrites)
            word, known = (was, removed) if was not in removed else (now, added)
            fix = did_you_mean(word, known, "see golden-hooks diff")
            raise UsageError(f"no expectation replaces '{was}' with '{now}'", fix)


def _is_meta(rewrite: Rewrite) -> bool:
    file = layout.baseline_file(rewrite.address.path)
    return file is not None and file.inner == layout.META


def _whole_word(text: str) -> str:
    """A pattern that matches where the text starts as a whole word or number.

    `1.0` is found in `v1.0`, but not in `11.05` or `2.1.0`. `cat` is not found in `concat`.
    """
    before = r"(?<!\d)(?<!\d\.)" if text[0].isdigit() else r"(?<![^\W\d_])" * text[0].isalpha()
    after = r"(?!\.?\d)" if text[-1].isdigit() else r"(?![^\W\d_])" * text[-1].isalpha()
    return f"{before}(?={re.escape(text)}{after})"


def _unit(rewrite: Rewrite) -> object:
    path = rewrite.address.path
    return targets.unit_of(path) if layout.baseline_file(path) else rewrite.address


def _explained(rewrite: Rewrite, bound: Bound) -> list[Replacement] | None:
    """The replacements that make up the whole rewrite; None if it does anything else."""
    old, new = rewrite.old, rewrite.new
    if not (old and new and old.mode == new.mode and old.file.entry.is_file) or _is_meta(rewrite):
        return None
    names = ("\n".join(old.address), "\n".join(new.address))
    renamed_within = rewrite.keeps_name or is_within(*names, bound)
    if rewrite.address.path == layout.CONFIG or not renamed_within:
        return None
    text = decode(old.content())
    made = _replacements(text, decode(new.content()), bound)
    return None if made is None else [Replacement(new, text, *one) for one in made]


def _texts(rewrites: Sequence[Rewrite]) -> Iterator[tuple[str, str]]:
    return (
        (decode(rewrite.old.content()), decode(rewrite.new.content()))
        for rewrite in rewrites
        if rewrite.old and rewrite.new
    )


def _changed_words(rewrites: Sequence[Rewrite]) -> tuple[set[str], set[str]]:
    removed: set[str] = set()
    added: set[str] = set()
    for old, new in _texts(rewrites[:_SUGGESTIONS_FROM]):
        before, after = Counter(_WORD.findall(old)), Counter(_WORD.findall(new))
        removed |= (before - after).keys()
        added |= (after - before).keys()
    return removed, added
