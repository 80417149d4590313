"""Keep credentials out of baselines, which are committed."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING

from golden_hooks.baselines.output.masks import normalized
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.text import decode

if TYPE_CHECKING:
    from golden_hooks.secrets.redaction import Redactor


def refuse_credentials(
    files: Mapping[str, bytes], stored: Mapping[str, bytes | None], *, likely: bool = False
) -> None:
    """Raise if a file holds a credential that the `stored` files do not hold already.

    So a false alarm, once it is allowed, does not come back with each update. With `likely`,
    all that a report would redact counts.
    """
    known: set[str] = set()
    for name, data in files.items():
        if data == stored.get(name):
            continue
        text = _plain(data)
        for secret in _redactor().secrets_in(text, likely=likely):
            value = text[secret.start : secret.end]
            known = known or {v for old in stored.values() for v in _values(old or b"")}
            if value not in known:
                line = text.count("\n", 0, secret.start) + 1
                raise GoldenHooksError(
                    f"line {line} of {name} would hold {secret.kind}, and be committed",
                    "keep it out, or hide it with --mask; if it is no secret, pass --allow-secret",
                )


def _values(data: bytes) -> list[str]:
    text = _plain(data)
    return [text[secret.start : secret.end] for secret in _redactor().secrets_in(text, likely=True)]


def _plain(data: bytes) -> str:
    """The text without colour codes, which can split a credential."""
    return decode(normalized(data, strip_ansi=True))


@functools.cache
def _redactor() -> Redactor:
    from golden_hooks.secrets.redaction import Redactor  # Slow to import, and `check` needs none.

    return Redactor()
