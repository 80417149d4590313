"""The ids by which reports and commands name a change, or a group of changes.

An id guards against accidents, such as a value that changed after it was shown. It is no
signature: whoever can push to a branch can write a marker anyway.
"""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable

_DIGITS = 10


def id_of(*parts: object) -> str:
    """The id of some JSON values."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:_DIGITS]


def group_id(members: Iterable[str]) -> str:
    """The id of a set of changes. A set of one has the id of its member."""
    first, *others = sorted(set(members))
    return id_of(first, *others) if others else first


def is_id(word: str) -> bool:
    return re.fullmatch(f"[0-9a-f]{{{_DIGITS}}}", word) is not None
