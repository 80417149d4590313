"""The credentials that a command was given, in its arguments or its environment.

Once a value is known, it can be redacted wherever the command repeats it, whatever its form.
"""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import quote, quote_plus, unquote

from golden_hooks.secrets import values
from golden_hooks.secrets.detection import suspects_in
from golden_hooks.secrets.detector import LABEL_START
from golden_hooks.secrets.names import may_hold_password, meaning_of


def known_values(words: Sequence[str], environment: Mapping[str, str]) -> set[str]:
    """Each credential, in all the spellings in which a program may print it."""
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
    # Words that are joined, as in `super-secret`, are a passphrase and no message.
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
