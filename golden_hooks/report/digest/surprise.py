"""Score each word that a change brings by how little the rest of the change explains it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain, islice, pairwise
from math import log2
from typing import NamedTuple

from golden_hooks.diff.delta import Delta
from golden_hooks.diff.edits import Edit, Site
from golden_hooks.text import decode

_WORDS = re.compile(r"\d+(?:\.\d+)+|\w+|\n")
_HASH = re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f]{7,}$")
_NEAR = 48
_SCORED_WORDS = 150_000
_READ_BYTES = 6_000_000
WEIGHTS: dict[str, float] = {"files": -1, "sites": -1, "swap": 3, "code": -2}


class NewWord(NamedTuple):
    """A word that an edit brings, or the whole edit if it brings none."""

    delta: Delta
    site: Site
    line: int
    column: int
    before: str
    text: str
    after: str
    replaced: str | None
    """The one word that stood there, if the edit is no more than that."""
    company: int
    """How many words the edit brings."""


def _kind(word: str) -> str:
    return "0" if word[:1].isdigit() else word


def _step(word: NewWord) -> int | None:
    old, new = word.replaced or "", word.text
    return (
        int(new) - int(old) if old.isdecimal() and new.isdecimal() and len(old + new) < 40 else None
    )


class Evidence:
    def __init__(
        self, files: Mapping[Delta, Mapping[Edit, Sequence[Site]]], code: Sequence[Delta]
    ) -> None:
        share = max(_SCORED_WORDS // max(len(files), 1), 200) * 10
        by_file = {d: list(islice(_new_words(d, e), share)) for d, e in files.items()}
        self.words = words = list(chain.from_iterable(by_file.values()))
        self.files = Counter(edit for edits in files.values() for edit in edits)
        self.sites = Counter()
        self.gone = Counter()
        self.gone_here = {}
        self.in_file = {}
        self.on_line = Counter()
        for delta, edits in files.items():
            own = self.gone_here[delta] = set()
            self.in_file[delta] = len(edits)
            for edit, sites in edits.items():
                self.sites[edit] += len(sites)
                old = set(_WORDS.findall(edit[0]))
                own |= old
                for w in old:
                    self.gone[w] += len(sites)
        self.on_line = Counter((w.delta, w.line) for w in words)
        self.fresh = Counter(w.text for w in words)
        self.fresh_files = Counter(t for _, t in {(w.delta, w.text) for w in words})
        self.slots = defaultdict(Counter)
        self.lefts = defaultdict(Counter)
        self.olds = defaultdict(Counter)
        for w in words:
            self.slots[_kind(w.before), _kind(w.after)][w.text] += 1
            if w.replaced:
                self.olds[w.replaced][w.text] += 1
        self.slot_top = {k: max(c.values()) for k, c in self.slots.items()}
        self.old_top = {k: max(c.values()) for k, c in self.olds.items()}
        self.steps = Counter(map(_step, words))
        self.old, self.new, self.own = Counter(), Counter(), {}
        self.frames = Counter()
        for delta in files:
            o, n = (["\n", *_WORDS.findall(decode(s or b"")), "\n"] for s in (delta.old, delta.new))
            self.own[delta] = set(chain(o, pairwise(o)))
            self.old.update(chain(o, pairwise(o), zip(o, o[1:], o[2:])))
            self.new.update(chain(n, pairwise(n), zip(n, n[1:], n[2:])))
            self.frames.update(zip(n, n[2:]))
        self.code, self.uncode, self.allcode = set(), set(), set()
        for delta in code:
            a, b = set(delta.old_lines), set(delta.new_lines)
            n = _WORDS.findall(decode(b"".join(b - a)))
            self.code.update(n, pairwise(n))
            self.uncode.update(_WORDS.findall(decode(b"".join(a - b))))
            self.allcode.update(_WORDS.findall(decode(delta.new or b"")))

    def scores(self):
        for word in self.words:
            yield word, sum(WEIGHTS.get(k, 0) * v for k, v in self.signs(word).items())

    def why(self, word):
        return None

    def signs(self, w: NewWord) -> dict[str, float]:
        t, o, edit = w.text, w.replaced, w.site.edit
        pairs = (w.before, t), (t, w.after)
        slot = _kind(w.before), _kind(w.after)
        swap = o is not None
        tri = self.new[w.before, t, w.after]
        step = _step(w)
        return {
            "files": log2(self.files[edit]),
            "sites": log2(self.sites[edit]),
            "shared": self.sites[edit] > 1,
            "fresh": log2(self.fresh[t]),
            "fresh1": self.fresh[t] > 1,
            "freshfiles": log2(self.fresh_files[t]),
            "tri": tri > 1,
            "trilog": log2(tri or 1),
            "newpairs": sum(self.new[p] > 1 for p in pairs),
            "oldpairs": sum(self.old[p] > 0 for p in pairs),
            "ownpairs": sum(p in self.own[w.delta] for p in pairs),
            "oldtri": self.old[w.before, t, w.after] > 0,
            "own": t in self.own[w.delta],
            "known": self.old[t] > 0,
            "code": t in self.code,
            "codenew": t in self.code and t not in self.uncode and not t[:1].isdigit(),
            "allcode": t in self.allcode,
            "codepairs": sum(p in self.code for p in pairs),
            "uncode": swap and o in self.uncode,
            "swap": swap,
            "alike": bool(o) and o[:1].isdigit() == t[:1].isdigit(),
            "company": log2(w.company),
            "insertion": not edit[0].strip(),
            "wordless": not t[:1].isalnum(),
            "number": t[:1].isdigit(),
            "numswap": swap and t[:1].isdigit(),
            "gone": log2(self.gone[o] or 1) if o else 0,
            "variety": log2(len(self.olds[o])) if o else 0,
            "departs": log2(self.old_top[o] / self.olds[o][t]) if o else 0,
            "slotvariety": log2(len(self.slots[slot])),
            "slotdeparts": log2(self.slot_top[slot] / self.slots[slot][t]),
            "frame": log2(max(self.frames[w.before, w.after], 1) / max(tri, 1)) if tri else 0,
            "frame1": self.frames[w.before, w.after] > tri,
            "survives": bool(o) and self.new[w.before, o, w.after] > 0,
            "oldstays": bool(o) and self.new[o] > 0,
            "moved": t in self.gone_here[w.delta],
            "gonealso": self.gone[t] > 0,
            "oldfresh": bool(o) and self.fresh[o] > 0,
            "infile": log2(self.in_file[w.delta]),
            "online": log2(self.on_line[w.delta, w.line]),
            "near": sum((w.delta, w.line + d) in self.on_line for d in (-1, 1)),
            "step": log2(self.steps[step]) if step is not None else 0,
            "hash": bool(_HASH.match(t)),
            "similar": bool(o)
            and not t[:1].isdigit()
            and (o.lower() in t.lower() or t.lower() in o.lower() or o[:4] == t[:4]),
            "neighboursnew": sum(self.old[x] == 0 for x in (w.before, w.after)),
        }


def _new_words(delta: Delta, edits: Mapping[Edit, Sequence[Site]]) -> Iterator[NewWord]:
    text = decode(delta.new or b"")
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    for (old, new), sites in sorted(edits.items(), key=lambda item: len(item[0][1])):
        went = [word for word in _WORDS.findall(old) if word != "\n"]
        for site in sites:
            line = site.place.new_start
            start = starts[line] + (site.columns.new.start if site.columns else 0)
            end = start + len(new)
            came = list(_WORDS.finditer(text, start, end))
            before = _WORDS.findall(text, max(start - _NEAR, 0), start)[-1:] or ["\n"]
            after = _WORDS.findall(text, end, end + _NEAR)[:1] or ["\n"]
            row = [*before, *(match[0] for match in came), *after]
            company = len(came) - new.count("\n")
            replaced = "".join(went) if company <= 1 and len(went) <= 1 else None
            if not company:
                column = start - starts[line]
                yield NewWord(delta, site, line, column, row[0], new, row[-1], replaced, 1)
                continue
            for at, match in enumerate(came):
                if match[0] == "\n":
                    line += 1
                else:
                    column = match.start() - starts[line]
                    yield NewWord(delta, site, line, column, *row[at : at + 3], replaced, company)
