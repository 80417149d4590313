"""Replace credentials with labels, in everything that is stored or published."""

from __future__ import annotations

import base64
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote, quote_plus, unquote

from golden_hooks.common.text import decode
from golden_hooks.secrets import values
from golden_hooks.secrets.detection import find_secrets, suspects_in, with_prefixes
from golden_hooks.secrets.detector import LABEL, LABEL_START, Secret
from golden_hooks.secrets.names import may_hold_password, meaning_of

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
        words = [command] if isinstance(command, str) else command
        self._known = _known_values(words, os.environ)
        if environment:
            self._known |= _known_values((), environment)

    @classmethod
    def of_values(cls, credentials: Iterable[str] = ()) -> Redactor:
        """A redactor that knows only these values, and so gives the same result on any machine."""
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
        """Redact bytes. Those that are not UTF-8 pass through unchanged."""
        return self.text(decode(data)).encode(errors="surrogateescape")

    def value(self, value: Any, lead: str = "") -> Any:
        """Redact a copy of a JSON value. A key or flag can mark the next string as a credential."""
        if isinstance(value, str):
            led = self.text(lead + value)
            return led[len(lead) :] if led.startswith(lead) else self.text(value)
        if isinstance(value, list):
            return [self.value(item, lead) for lead, item in with_prefixes(value)]
        if isinstance(value, dict):
            items = (self.value(item, lead) for lead, item in with_prefixes(value))
            return dict(zip(map(self.text, value), items, strict=True))
        return value

    def arguments(self, words: Sequence[str]) -> list[str]:
        return list(self.value(self.text("\0".join(words)).split("\0")))

    def command(self, line: str) -> str:
        """Redact a command line that may be run again later.

        Redaction would break the command, so a line with only likely credentials is left as it is.
        """
        line = self.known_only(line)
        return self.text(line) if find_secrets(line) else line

    def secrets_in(self, text: str, *, likely: bool) -> list[Secret]:
        """The credentials that are known or certain, and if asked those that are only likely."""
        return [*(suspects_in if likely else find_secrets)(text), *self._occurrences(text)]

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
            Secret("a secret from the environment", *match.span(), LABEL, certain=True)
            for value in self._known
            if value in text
            for match in re.finditer(re.escape(value), text)
        ]


def _labelled(text: str, found: list[Secret]) -> str:
    """Replace each credential with its label. Overlapping ones share the label of the first."""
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


def _known_values(words: Sequence[str], environment: Mapping[str, str]) -> set[str]:
    """The credentials in a command's arguments and environment, in each form it may print.

    Once a value is known, it can be redacted wherever the command repeats it, even without a name.
    """
    settings = [*environment.items(), *_settings_in(words)]
    found = {value.strip() for name, value in settings if _is_credential(name, value.strip())}
    for text in ("\0".join(words), "\n\0".join(environment.values())):
        placed = (text[secret.start : secret.end] for secret in suspects_in(text))
        found.update(form for value in placed for form in (value, unquote(value)))
    return {form for value in filter(_is_distinctive, found) for form in _spellings(value)}


def _settings_in(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The pairs in `NAME=VALUE`, `--name VALUE` and `config set name VALUE`."""
    for earlier, name, value in zip(["", *words], words, [*words[1:], ""], strict=False):
        if match := re.fullmatch(r"(?s)([\w.-]{1,120})=(.*)", name):
            yield match[1], match[2]
        elif (name.startswith("-") or earlier == "set") and not value.startswith("-"):
            yield name[-120:], value


def _is_credential(name: str, value: str) -> bool:
    meaning = meaning_of(name)
    if not meaning or values.is_no_value(value):
        return False
    if may_hold_password(name) and values.is_mixed(value) and not values.is_resource_name(value):
        return True
    if meaning == "vague":
        is_generated = re.fullmatch(r"[\w+/=:.-]{12,}", value) and values.is_random(value)
        return bool(is_generated) and not re.match(r"[A-Za-z][a-z]{2,}-[a-z]{3,}-", value)
    return meaning == "password" or values.is_mixed(value) or len(value) >= 16


def _is_distinctive(value: str) -> bool:
    """Whether it is unlikely to occur in the output by chance."""
    # Joined words, as in `super-secret`, are a passphrase rather than a message.
    is_message = values.is_message(value) and len(value) < 16 and not re.search(r"[-_.]\w", value)
    is_common = values.is_default(value) or is_message
    return len(value) >= values.SHORTEST and not is_common and LABEL_START not in value


def _spellings(value: str) -> Iterator[str]:
    data = value.encode(errors="replace")
    yield from (value, quote(data), quote(data, safe=""), quote_plus(data))
    yield from (json.dumps(value)[1:-1], repr(value)[1:-1], value.replace("'", "'\\''"))
    if "\n" in value:
        yield from re.findall(r"[A-Za-z0-9+/=]{40,}", value)
    if len(data) >= 9:
        yield base64.b64encode(data).decode()
        # Inside a longer Base64 text, such as `user:password`, it starts at one of three offsets.
        for tail in (data, data[1:], data[2:]):
            yield base64.b64encode(tail[: len(tail) // 3 * 3]).decode()
