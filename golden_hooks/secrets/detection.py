"""Search text with every detector. The hook uses `find_secrets`."""

from __future__ import annotations

from golden_hooks.secrets import assignments, commands, places, tokens
from golden_hooks.secrets.detector import Secret

# Where two start at one place, the earlier detector names the credential.
_DETECTORS = (*tokens.DETECTORS, *places.DETECTORS, *assignments.DETECTORS, *commands.DETECTORS)


def find_secrets(text: str) -> list[Secret]:
    """The credentials that are certain enough to refuse a commit for, in order."""
    return [secret for secret in suspects_in(text) if secret.certain]


def credentials_in(text: str) -> list[str]:
    return [text[secret.start : secret.end] for secret in find_secrets(text)]


def suspects_in(text: str) -> list[Secret]:
    """All that is certain or likely to be a credential, in order. They may overlap."""
    lowered = text.lower()
    usable = (it for it in _DETECTORS if any(word in lowered for word in it.words))
    return sorted((found for it in usable for found in it.find(text)), key=lambda it: it.start)
