"""Check a stored output against its hash in `meta.json`, and diagnose a mismatch."""

from __future__ import annotations

import hashlib
import re

from golden_hooks.baselines.format.faults import Damage
from golden_hooks.baselines.output.normalize import with_lf
from golden_hooks.diff.invisible import invisible_difference
from golden_hooks.git.conflict_markers import has_conflict

_GIT_FIX = "put `* -text` in .golden/.gitattributes so that git keeps its bytes"
_FIXER_FIX = r"keep whitespace fixers and editors out of it (pre-commit: exclude: (^|/)\.golden/)"


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def intact(file: str, data: bytes | None, sha256: str) -> bytes:
    """The frozen bytes, even from a checkout that wrote CRLF or expanded `$Id$`. Raises Damage."""
    if data is None:
        raise Damage(file, "is missing", missing=True)
    if digest(data) == sha256:
        return data
    if digest(lf := with_lf(data)) == sha256:
        return lf
    for checked_out in (data, lf):
        if digest(collapsed := _without_ids(checked_out)) == sha256:
            return collapsed
    if has_conflict(data):
        raise Damage(file, "holds a merge conflict", conflict=True)
    # Try to undo git's line-end conversion or an end-of-file fixer.
    for guess in (lf.replace(b"\n", b"\r\n"), data.removesuffix(b"\n"), data + b"\n"):
        if digest(guess) == sha256:
            raise altered(file, data, guess)
    raise Damage(file, "does not match the sha256 in meta.json")


def altered(file: str, data: bytes, original: bytes) -> Damage:
    """Describe how a file was changed, given its original bytes."""
    how = invisible_difference(original, data)
    if with_lf(data) == with_lf(original):
        damage = Damage(
            file, f"was altered, probably by git's line-end conversion: {how}", _GIT_FIX
        )
    elif _without_ids(data) == _without_ids(original):
        fix = "put `* -ident` in .golden/.gitattributes so that git keeps its bytes"
        damage = Damage(file, "was altered, probably by git's `ident` attribute", fix)
    elif how:
        cause = f"was altered, probably by a whitespace fixer or an editor: {how}"
        damage = Damage(file, cause, _FIXER_FIX)
    else:
        damage = Damage(file, "was edited and does not match the sha256 in meta.json")
    damage.original = original
    return damage


def _without_ids(data: bytes) -> bytes:
    """As git's `ident` attribute stores it."""
    return re.sub(rb"\$Id:[^$\n]*\$", b"$Id$", data)
