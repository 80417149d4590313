"""Take credentials out of events and evidence, and seal the journal again."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from golden_hooks.ledger.format import events, names
from golden_hooks.ledger.format.canonical import sha
from golden_hooks.ledger.format.events import Head
from golden_hooks.ledger.format.values import Event
from golden_hooks.secrets.documents import all_text, redact_value
from golden_hooks.secrets.patterns import credentials_in, find_secrets, masked, redact

# Shorter or plainer values could as well be ordinary words elsewhere in the ledger.
_DISTINCTIVE = re.compile(r"(?=.*\d).{8,256}|.{16,256}")


class Scrubber:
    """Learns the credentials first, so as to remove them also where nothing marks them as such."""

    def __init__(self) -> None:
        self._values: set[str] = set()

    def learn(self, content: str) -> None:
        self._values.update(filter(_DISTINCTIVE.fullmatch, credentials_in(content)))

    def learn_from(self, _line: int, event: Event) -> None:
        self.learn(all_text(event["payload"]))

    def clean_text(self, content: str) -> str:
        return self._forget(redact(content)) if self._is_tainted(content) else content

    def clean_event(self, event: Event, renamed: Mapping[str, str]) -> Event:
        """`renamed` has the new hash of each evidence file that was redacted, by its old name."""
        payload = original = event["payload"]
        if self._is_tainted(all_text(payload)):
            payload = self._forget(redact_value(_without_echoes(payload)))
        if isinstance(payload, dict):
            payload = payload | _new_hashes(original, payload, renamed)
        return event if payload == original else event | {"payload": payload}

    def _is_tainted(self, content: str) -> bool:
        return bool(find_secrets(content)) or any(value in content for value in self._values)

    def _forget(self, value: Any) -> Any:
        if isinstance(value, str):
            return masked(value, self._longest_first)
        if isinstance(value, list):
            return [self._forget(item) for item in value]
        if isinstance(value, dict):
            return {self._forget(key): self._forget(item) for key, item in value.items()}
        return value

    @cached_property
    def _longest_first(self) -> list[str]:
        return sorted(self._values, key=lambda value: (-len(value), value))


def _without_echoes(payload: Any) -> Any:
    """A command is stored twice, and only in its whole line does a password show as one."""
    match payload:
        case {"fullCommand": str(line), "args": list(words)}:
            known = credentials_in(line)
            words = [masked(word, known) if isinstance(word, str) else word for word in words]
            return payload | {"args": words}
    return payload


def resealed(lines: Iterable[bytes], replacements: Mapping[int, Event]) -> Iterator[bytes]:
    """A sound journal with some events replaced, by line. What stands before them is untouched."""
    head, first = Head(), min(replacements)
    for number, line in enumerate(lines, 1):
        decoded = events.decode(line)
        if number < first:
            head = Head.of(decoded[0]) if decoded else head
            yield line
        elif decoded:
            event = events.reseal(head, replacements.get(number, decoded[0]))
            head = Head.of(event)
            yield events.encode(event)


def _new_hashes(
    original: dict[str, Any], payload: dict[str, Any], renamed: Mapping[str, str]
) -> dict[str, str]:
    hashes = {}
    if digest := renamed.get(names.evidence(str(original.get("evidenceHash")))):
        hashes["evidenceHash"] = digest
    if digest := renamed.get(str(original.get("evidenceRef"))):
        hashes["evidenceRef"] = names.evidence(digest)
    output = payload.get("output")
    if isinstance(output, str) and output != original.get("output") and "outputHash" in payload:
        hashes["outputHash"] = sha(output)
    return hashes
