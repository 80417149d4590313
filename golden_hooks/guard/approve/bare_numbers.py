"""Refuse an `--edit` whose old text is only a number, if that number may mean several things.

`1.0` can be a version in one line and a price in the next. Two places are alike if the same word
comes before the number, with as many other numbers in between. So `lib 1.0` and `"lib": "1.0"` are
alike, but two columns of a row are not. A number with no word before it is like no other.

Even one place may be the price. A person sees that in the output, but a bot does not.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from golden_hooks.common.errors import UsageError
from golden_hooks.common.text import clipped, shell_word, some
from golden_hooks.guard.model import Value

# Such as `12`, `-1.5e3`, `$1,000.50` and `"20%"`, but not the version `1.2.3`.
_BARE_NUMBER = r"\W*\d+(?:[.,'_\s]\d{3})*(?:[.,]\d+)?(?:[eE][-+]?\d+)?\W*"
_TAG = r"<[^<>]*>"
_LAST_WORD = r"(?<![^\W\d_])([^\W\d_]+)([\W\d_]*)\Z"
_REACH = 200
"""How many characters before a number are searched for its word."""
_LISTED = 10
_SHOWN = 40


class Replacement(NamedTuple):
    """One place where an edit was made."""

    value: Value
    text: str
    """The whole old value."""
    at: int
    old: str
    new: str

    @property
    def before(self) -> str:
        return self.text[max(self.at - _REACH, 0) : self.at]

    def _last_word(self) -> re.Match[str] | None:
        """The last word before it, and what follows that. A tag of HTML or XML is not a word."""
        return re.search(_LAST_WORD, re.sub(_TAG, lambda tag: " " * len(tag[0]), self.before))

    @property
    def kind(self) -> Hashable:
        """Equal for places that are alike."""
        if not (found := self._last_word()):
            return self.value.address, self.at
        return found[1].casefold(), len(re.findall(r"\d+", found[2]))

    @property
    def lead(self) -> str:
        """The text from the last word up to it, if that word is on the same line."""
        found = self._last_word()
        text = self.before[found.start() :] if found else ""
        return "" if "\n" in text else text


def unclear_number(made: Iterable[Replacement], *, unattended: bool = False) -> UsageError | None:
    """The error for the first bare number that was replaced in unlike places, if any was.

    With `unattended`, any place is enough.
    """
    kinds: defaultdict[tuple[str, str], dict[Hashable, list[Replacement]]] = defaultdict(dict)
    for one in made:
        if re.fullmatch(_BARE_NUMBER, one.old):
            kinds[one.old, one.new].setdefault(one.kind, []).append(one)
    for places in kinds.values():
        if unattended or len(places) > 1:
            return _refusal(sorted(places.values(), key=len, reverse=True))
    return None


def _refusal(kinds: Sequence[Sequence[Replacement]]) -> UsageError:
    usual = kinds[0][0]
    # `some` only counts the rest, so they need no description.
    listed = [*map(_described, kinds[:_LISTED]), *[""] * len(kinds[_LISTED:])]
    fault = f" in {len(kinds):,} unlike places" if kinds[1:] else ", which may be no version"
    cause = f"{_option(usual)} replaces a bare number{fault}: {some(listed, limit=_LISTED)}"
    example = f", as in {_option(usual, usual.lead)}" if usual.lead else ""
    return UsageError(
        cause,
        f"nothing was approved. Put more of the line into the edit{example}, "
        "or approve by the ids that golden-hooks diff shows",
    )


def _option(one: Replacement, lead: str = "") -> str:
    return f"--edit {shell_word(lead + one.old)} {shell_word(lead + one.new)}"


def _described(alike: Sequence[Replacement]) -> str:
    one = alike[0]
    (path, entry), outline = one.value.address, one.value.outline
    line = (outline.line if outline else 1) + one.text.count("\n", 0, one.at)
    start = clipped(one.before.rpartition("\n")[2].lstrip()[::-1], _SHOWN)[::-1]
    name = f" '{entry}'" if entry else ""
    more = f" and {len(alike) - 1:,} like it" if alike[1:] else ""
    return f"'{start}{one.old}' ({path}:{line}{name}{more})"
