"""Replace credentials with labels, in all that is stored or published."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from golden_hooks.common.text import decode
from golden_hooks.secrets.detection import find_secrets, suspects_in
from golden_hooks.secrets.detector import LABEL, Secret
from golden_hooks.secrets.documents import with_leads

_PASSES = 5
COLOUR = r"\x1b\[[0-9;?]*[A-Za-z]"


class Redactor:
    """Redacts what one command printed.

        redactor = Redactor(["mysql", "-pS3cret!"], {"API_TOKEN": "..."})
        redactor.text(log), redactor.data(stdout), redactor.value(report)

    `command` is a shell line or a list of arguments. `environment` holds the variables that the
    command gets besides this process's own. Redact before clipping or diffing, because a part of
    a credential is not recognised.
    """

    def __init__(
        self, command: str | Sequence[str] = (), environment: Mapping[str, str] | None = None
    ) -> None:
        from golden_hooks.secrets.known import known_values

        words = [command] if isinstance(command, str) else command
        self._known = known_values(words, os.environ)
        if environment:
            self._known |= known_values((), environment)

    @classmethod
    def of_values(cls, credentials: Iterable[str] = ()) -> Redactor:
        """A redactor that knows just these, so that it gives the same result on every machine."""
        redactor = cls.__new__(cls)
        redactor._known = set(credentials)
        return redactor

    def text(self, text: str) -> str:
        text = self._redacted(text)
        if "\x1b" in text:
            # A colour code can split a credential, or stand between it and its name.
            plain = re.sub(COLOUR, "", text)
            if (redacted := self._redacted(plain)) != plain:
                return redacted
        return text

    def data(self, data: bytes) -> bytes:
        """Bytes that are not UTF-8 pass through unchanged."""
        return self.text(decode(data)).encode(errors="surrogateescape")

    def value(self, value: Any, lead: str = "") -> Any:
        """A copy of a JSON value. A key or flag can mark the string after it as a credential."""
        if isinstance(value, str):
            led = self.text(lead + value)
            return led[len(lead) :] if led.startswith(lead) else self.text(value)
        if isinstance(value, list):
            return [self.value(item, lead) for lead, item in with_leads(value)]
        if isinstance(value, dict):
            items = (self.value(item, lead) for lead, item in with_leads(value))
            return dict(zip(map(self.text, value), items, strict=True))
        return value

    def arguments(self, words: Sequence[str]) -> list[str]:
        return list(self.value(self.text("\0".join(words)).split("\0")))

    def command(self, line: str) -> str:
        """A line that may be run again, and so loses only known and certain credentials."""
        line = self.known_only(line)
        return self.text(line) if find_secrets(line) else line

    def known_only(self, text: str) -> str:
        return _labelled(text, self._occurrences(text))

    def _redacted(self, text: str) -> str:
        found = [*suspects_in(text), *self._occurrences(text)]
        # Removing one credential can expose another that stood right against it.
        for _ in range(_PASSES):
            if not found:
                break
            text = _labelled(text, found)
            found = suspects_in(text)
        return text

    def _occurrences(self, text: str) -> list[Secret]:
        return [
            Secret("a known value", *match.span(), LABEL, certain=True)
            for value in self._known
            if value in text
            for match in re.finditer(re.escape(value), text)
        ]


def _labelled(text: str, found: list[Secret]) -> str:
    """Overlapping credentials share the label of the first."""
    parts, done = [], 0
    for secret in sorted(found, key=lambda secret: secret.start):
        if secret.start >= done:
            parts += [text[done : secret.start], secret.label]
        done = max(done, secret.end)
    return "".join(parts) + text[done:]


_STORED = Redactor.of_values()
redact = _STORED.text
"""Redact stored text again, when its command and environment are no longer known."""
redact_value = _STORED.value
