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
    files: Mapping[str, bytes],
    stored: Mapping[str, bytes | None],
    redactor: Redactor | None = None,
    *,
    likely: bool = False,
) -> None:
    """Raise if a file holds a credential that the `stored` files do not hold already.

    So a false alarm, once it is allowed, does not come back with each update. With `likely`, all
    that a report would redact counts.
    """
    find = (redactor or _redactor()).secrets_in

    @functools.cache
    def known() -> set[str]:
        texts = (_plain(data) for data in stored.values() if data)
        return {text[one.start : one.end] for text in texts for one in find(text, likely=True)}

    for name, data in files.items():
        text = _plain(data)
        for secret in find(text, likely=likely):
            if text[secret.start : secret.end] not in known():
                line = text.count("\n", 0, secret.start) + 1
                raise GoldenHooksError(
                    f"line {line} of {name} would hold {secret.kind}, and be committed",
                    "keep it out, or hide it with --mask; if it is no secret, pass --allow-secret",
                )


def _plain(data: bytes) -> str:
    """The text without colour codes, which can split a credential."""
    return decode(normalized(data, strip_ansi=True))


@functools.cache
def _redactor() -> Redactor:
    from golden_hooks.secrets.redaction import Redactor  # Slow to import, and `check` needs none.

    return Redactor()
