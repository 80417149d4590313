"""Derive edge-case inputs from a valid one. The same seed always gives the same inputs."""

from __future__ import annotations

import itertools
import os
import random
import re
from collections.abc import Callable, Iterator

COUNT_LIMIT = 1000
_NUMBER = re.compile(rb"(?<![\w.])-?\d+(?:\.\d+)?(?![\w.])")
_WORD = re.compile(rb"\w+")
_EDGES = (0, -1, 2**31 - 1, 2**31, -(2**31) - 1, 2**53 + 1, 2**63, -(2**63) - 1, "1e308", "-0.0")
_FIELD = b"golden_unknown"
# For each syntax: where a field can be inserted, and the field. The first match is used.
_SYNTAXES = (
    (rb'\{(?=\s*")', b'"%b": 1, ' % _FIELD),
    (rb"\A\s*\[?\s*\{(?=\s*\})", b'"%b": 1' % _FIELD),
    (rb"<[A-Za-z][\w:.-]*(?=[\s/>])", b' %b="1"' % _FIELD),
    (rb"(?m)^(?=[\w.-]+ ?=)", b"%b=1\n" % _FIELD),
    (rb"(?m)^(?=[\w.-]+:\s)", b"%b: 1\n" % _FIELD),
    (rb"(?m)^[^\r\n,]*,[^\r\n]*", b",%b" % _FIELD),
)


def mutants(name: str, data: bytes, count: int, seed: int) -> Iterator[tuple[str, bytes]]:
    """Up to `count` different inputs, each with its label. A tiny input may yield fewer."""
    # Seeded for each file, so that a file's mutants do not depend on the rest of the corpus.
    chance = random.Random(b"%d:%b" % (seed, os.fsencode(name)))
    seen = {data}
    for _, (kind, derive) in zip(range(count * 8), itertools.cycle(_KINDS.items()), strict=False):
        if len(seen) <= count and (mutant := derive(data, chance)) not in seen:
            seen.add(mutant)
            yield f"{kind}-{len(seen) - 1}", mutant


def _truncated(data: bytes, chance: random.Random) -> bytes:
    return data[: chance.randrange(1, max(len(data), 2))]


def _boundary(data: bytes, chance: random.Random) -> bytes:
    if numbers := [match.span() for match in _NUMBER.finditer(data)]:
        (start, end), value = chance.choice(numbers), str(chance.choice(_EDGES)).encode()
    else:
        start, end = chance.choice([match.span() for match in _WORD.finditer(data)] or [(0, 0)])
        value = b"x" * chance.choice((0, 255, 256, 4096, 65536))
    return data[:start] + value + data[end:]


def _unknown_field(data: bytes, chance: random.Random) -> bytes:
    for pattern, field in _SYNTAXES:
        if places := [match.end() for match in re.finditer(pattern, data)]:
            at = chance.choice(places)
            return data[:at] + field + data[at:]
    return b"%b%b%b\n" % (data, b"" if data.endswith(b"\n") else b"\n", _FIELD)


_KINDS: dict[str, Callable[[bytes, random.Random], bytes]] = {
    "empty": lambda data, chance: b"",
    "truncated": _truncated,
    "boundary": _boundary,
    "unknown-field": _unknown_field,
}
