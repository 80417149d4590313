"""The kinds of churn: edits that differ in every place, yet say the same thing."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from functools import lru_cache
from operator import ne
from typing import NamedTuple

from golden_hooks.diff.edits import EditSite, WordEdit
from golden_hooks.diff.words import ENCODED, shared_ends

_RULE = re.compile(r"[-=~^*#.─━═]{3,}")
_ENCODED = re.compile(ENCODED)
_HASH = re.compile(r"[\w+/-]{5,}={0,2}", re.ASCII)
_HEX = re.compile(r"(?:0x)?[\da-f-]+|[\dA-F-]+")
_SYLLABLES = r"(?=[a-z]*[aeiouy])[a-z]{2,}"
_NAME = re.compile(r"(?:[A-Z]?[a-z]+|[A-Z]+)(?:[_/-](?:[a-z]{2,}|[A-Z]{2,}))*\d*|[\d/-]+")
_CAMEL_CASE = re.compile(rf"[A-Z]?{_SYLLABLES}(?:[A-Z]{_SYLLABLES})+\d?")
_UNSPEAKABLE = re.compile(r"(?i)[bcdfghj-np-tv-xz]{5}")
_NUMBERED = re.compile(r"([^\W\d]\w*?|_)(\d+)")
_NUMBER = re.compile(r"\d{1,30}(?:[.,]\d+)*")
_BEFORE_POSITION = re.compile(
    r"(?i)(?:(?:\d|\.[a-z]{1,5}):|\d\.\.=?|:\d+-|\.[a-z]{1,5}\((?:\d+, ?)?|"
    r"(?<![a-z])(?:lines?|lineno|row|col|column|start|end|offset|pos|position|character)\W{1,4})$"
)
_BEFORE_COLUMN = re.compile(r"(?i)(?::\d+:|\(\d+, ?|(?<![a-z])(?:col|column|character)\W{1,4})$")
_AFTER_POSITION = re.compile(r":\d|\.\.=?\d")
_GUTTER = re.compile(r" +(?:\d+ +)?[|│]")
_ID_SIGN = re.compile(r"[$#%@]$|\w[-$]$")
_FIRST_WORD = re.compile(r"[^\W\d]+")
_FIRST_SIGN = re.compile(r"\A\s*([^\w\s])")
_DIGITS = re.compile(r"\d+")
_NEAR = 20


class Kind(NamedTuple):
    """A kind of churn."""

    name: str
    """As the JSON report gives it."""
    title: str
    noise: str
    """What it takes for such a change to be noise."""
    is_layout: bool = False
    """Whether it changes no word."""
    is_mapping: bool = False
    """Whether each old value should always become the same new one."""
    traits: tuple[Callable[[EditSite], Hashable], ...] = ()
    """What most of its edits are expected to have in common."""


def _indents(site: EditSite) -> Hashable:
    """Whether the line moved to the right."""
    return len(site.edit[1]) > len(site.edit[0])


def _indentation_step(site: EditSite) -> Hashable:
    return len(site.edit[1]) - len(site.edit[0])


def step(site: EditSite) -> Hashable:
    """By how much a number rose."""
    old, new = map(_value, site.edit)
    return round(new - old, 9)


def _ratio(site: EditSite) -> Hashable:
    old, new = map(_value, site.edit)
    return old and round(new / old, 3)


def _has_risen(site: EditSite) -> Hashable:
    old, new = map(_value, site.edit)
    return new > old


def _magnitude(site: EditSite) -> Hashable:
    """Whether the number grew or shrank by less than five times."""
    old, new = map(_value, site.edit)
    return old < 5 * new < 25 * old


def _value(number: str) -> float:
    whole, _, fraction = number.replace(",", "").partition(".")
    return float(f"{whole[:30]}.{fraction.replace('.', '')}0")


MOVED = Kind("moved", "lines moved", "their order does not matter")
WRAPPED = Kind("wrapped", "line breaks moved", "the layout does not matter", is_layout=True)
BLANK = Kind("blank", "blank lines came or went", "the layout does not matter", is_layout=True)
INDENTED = Kind(
    "indented",
    "indentation changed",
    "indentation has no meaning here",
    is_layout=True,
    traits=(_indents, _indentation_step),
)
PADDED = Kind("padded", "padding changed", "it only aligns or underlines", is_layout=True)
HASHES = Kind("hashes", "hashes changed", "their inputs were meant to change", is_mapping=True)
DATA = Kind("encoded", "Base64 data changed", "it follows from the other changes")
IDS = Kind("ids", "ids were renumbered", "nothing else refers to them", is_mapping=True)
NAMES = Kind("names", "names changed in the same part", "the new names are meant")
POSITIONS = Kind("positions", "positions shifted", "what they point at moved", traits=(step,))
NUMBERS = Kind(
    "numbers",
    "numbers changed",
    "no result depends on their values",
    traits=(step, _ratio, _has_risen, _magnitude),
)


def kind_of(site: EditSite) -> Kind | None:
    """The kind of churn that an edit looks like, if any. Only many such edits are a pattern."""
    if site.how != "edited":
        is_blank = "".join(site.edit).isspace()
        return BLANK if is_blank else {"moved": MOVED, "wrapped": WRAPPED}.get(site.how)
    old, new = site.edit
    if not (old + new).strip(" \t"):
        # A blank that joins or splits a word changes words, so it is not padding.
        is_padding = (old and new) or site.left[-1:] in " \t" or site.right[:1] in " \t"
        return INDENTED if not site.left else PADDED if is_padding else None
    if not (old and new):
        return None
    if _NUMBER.fullmatch(old) and _NUMBER.fullmatch(new):
        return _kind_of_number(site)
    if old[0] == new[0] and _RULE.fullmatch(old) and _RULE.fullmatch(new):
        return PADDED
    if _ENCODED.fullmatch(old) and _ENCODED.fullmatch(new):
        return DATA
    if _are_hashes(old, new) or _are_hashes(*changed_part(site.edit)):
        return HASHES
    was, now = _NUMBERED.fullmatch(old), _NUMBERED.fullmatch(new)
    return IDS if was and now and was[1] == now[1] else None


def _kind_of_number(site: EditSite) -> Kind:
    if not "".join(site.edit).isdecimal():
        return NUMBERS
    near = site.left[-_NEAR:]
    if not site.left.strip() and _GUTTER.match(site.right):
        return POSITIONS
    if _AFTER_POSITION.match(site.right) or _BEFORE_POSITION.search(near):
        return POSITIONS
    return IDS if _ID_SIGN.search(near) and not near.endswith(" $") and near != "$" else NUMBERS


def may_be_hashes(old: str, new: str) -> bool:
    """Whether two words are about equally long, differ in most places, and are no fillers."""
    if abs(len(old) - len(new)) > 1 or not (_HASH.fullmatch(old) and _HASH.fullmatch(new)):
        return False
    return 2 * sum(map(ne, old, new)) >= len(old) and not (_is_filler(old) or _is_filler(new))


def _is_filler(word: str) -> bool:
    """Whether it has too few different characters to be random, as a UUID of zeros has."""
    return 4 * len(set(word)) <= min(len(word), 16)


def looks_random(word: str) -> bool:
    if _UNSPEAKABLE.search(word):
        return True
    return not (_NAME.fullmatch(word) or _CAMEL_CASE.fullmatch(word.strip("_")))


@lru_cache(maxsize=4000)
def _are_hashes(old: str, new: str) -> bool:
    if not may_be_hashes(old, new):
        return False
    if len(old) == len(new) > 6 and _HEX.fullmatch(old) and _HEX.fullmatch(new):
        return bool((old + new).strip("0123456789-"))
    if len(old) != len(new) and not (_DIGITS.search(old) and _DIGITS.search(new)):
        return False
    return looks_random(old) and looks_random(new)


def changed_part(edit: WordEdit) -> WordEdit:
    """The part of a name that changed: `ns` and `exports`, of `foo_ns` and `foo_exports`."""
    if "_" not in edit[0] + edit[1] or not all(map(str.isidentifier, edit)):
        return edit
    old, new = (side.split("_") for side in edit)
    head, tail = shared_ends(old, new)
    was, now = ("_".join(parts[head : len(parts) - tail]) for parts in (old, new))
    return was, now


def shape(text: str) -> str:
    """The text with every number replaced by 0."""
    return _DIGITS.sub("0", text)


def is_column(site: EditSite) -> bool:
    """Whether a position counts along a line. Columns shift by other steps than lines do."""
    return bool(_BEFORE_COLUMN.search(site.left[-_NEAR:]))


def form(site: EditSite) -> str:
    """What an id numbers, or else the sign that an edit follows or its lines start with."""
    if not site.columns:
        return "".join(_FIRST_SIGN.findall(site.edit[0]))
    numbered = _NUMBERED.fullmatch(site.edit[0])
    is_id = numbered and site.edit[1].rstrip("0123456789") == numbered[1]
    return numbered[1] if numbered and is_id else site.left[-1:].strip()


def context(site: EditSite) -> str:
    """The word before an edit, or the first word of its lines."""
    return word_before(site) if site.columns else _first_word(site.edit[0])


def label(site: EditSite) -> str:
    """The word that says what a number is."""
    return word_before(site) or word_after(site)


def word_before(site: EditSite) -> str:
    return _first_word(site.left[::-1])[::-1]


def word_after(site: EditSite) -> str:
    return _first_word(site.right)


def _first_word(text: str) -> str:
    word = _FIRST_WORD.search(text)
    return word[0] if word else ""
