"""Tell from the name of a variable, key or flag what its value is."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Literal

from golden_hooks.secrets.values import words_in

Meaning = Literal["password", "token", "vague"]
"""What a name says of its value.

A password may be any text. A token cannot be a plain word. After a vague name, such as `key`, only
a value that looks random counts.
"""

KEYWORDS = (
    "pass",
    "pw",
    "secret",
    "token",
    "key",
    "auth",
    "cred",
    "sess",
    "sid",
    "sig",
    "pat",
    "psk",
    "login",
)
_NAME_CHARACTERS = b"abcdefghijklmnopqrstuvwxyz0123456789_.-"
_PASSWORD = (
    r".*(?:pass(?:word|wd|phrase|code)|pwd)|(?:bind|root|admin|user|db)pw"
    r"|(?:db|ssh|store|key|require|smtp|pg)pass|masterauth"
)
_KEY_KINDS = (
    "api|access|private|secret|account|signing|encryption|master|license|auth|app|subscription"
)
_TOKEN = rf".*(?:secret|token)|(?:{_KEY_KINDS})key"
_VAGUE = (
    r"(?:key|password|secret|token|cred|credential)s?|auth|pat|pass|pw|sig|signature"
    r"|session|.*sess(?:ion)?id|sid|psk|login"
)
# Before the keyword: the value is public, or belongs to a parser, a pager or a cache.
_PUBLIC = (
    r"public|pub|publishable|cache|restore|primary|foreign|partition|sort|idempotency|page|next"
    r"|continuation|cancellation|eos|bos|pad|unk|sep|cls|mask|unexpected|gpg|host|object|recv"
)
_SWITCH = r"--?(?:no|ask|show|skip|use|with|without)-"
# After the keyword: the value describes the credential.
_ABOUT = (
    r"file|path|dir|ur[il]|endpoint|name|ids?|arn|ref|type|kind|count|len|length|size|limit|usage"
    r"|min|max|ttl|age|expir.*|timeout|at|policy|regex|pattern|field|label|prompt|header|prefix"
    r"|env|var|command|cmd|helper|provider|method|mode|algorithm|encoder|version|error|sock"
    r"|fingerprint|checksum|digest|sha|hint|test|spec|py|[jt]s|go|rs|rb|java|c|h|o|stdin|user"
)


@lru_cache(maxsize=1)  # Several detectors ask about the same text in turn.
def name_starts(text: str) -> list[int]:
    """The start offset of each name in the text that suggests a credential."""
    lowered, starts = text.encode("ascii", "replace").lower(), []
    for match in re.finditer(
        rf"(?:{'|'.join(KEYWORDS)})(?:[\w-]|\.(?!\.)|(?!))*+".encode(), lowered
    ):
        lead = lowered[max(match.start() - 80, 0) : match.start()]
        start = match.start() - len(lead) + len(lead.rstrip(_NAME_CHARACTERS))
        if match.end() - start <= 120 and meaning_of(text[start : match.end()]):
            starts.append(start)
    return starts


def may_hold_password(name: str) -> bool:
    """Whether a vague name may also hold a password that a person chose."""
    return bool(re.search(r"(?i)(?:\b|_)(?:pass|pw|psk|auth|creds?|credentials?)$", name))


@lru_cache(maxsize=1024)
def meaning_of(name: str) -> Meaning | None:
    words = words_in(name)
    for at in reversed(range(len(words))):
        if meaning := _meaning_of_word(words[at], words[at - 1] if at else ""):
            lead, rest = " ".join(words[max(at - 2, 0) : at + 1]), words[at + 1 :]
            is_public = meaning != "password" and re.search(rf"\b(?:{_PUBLIC})\b", lead)
            # A password's hash can be cracked, but that of `envKeys` is only an identifier.
            is_digest = meaning == "vague" and "hash" in rest
            if is_public or is_digest or re.match(_SWITCH, name):
                return None
            if any(re.fullmatch(_ABOUT, word) for word in rest):
                return "vague" if (words[at], *rest) == ("session", "id") else None
            # `DB_PASSWORD_PROD` is a password, but `password_reset_view` is seldom one.
            is_qualified = rest and not name.isupper() and rest[-1] not in ("confirmation", "base")
            return "vague" if is_qualified else meaning
    return None


def _meaning_of_word(word: str, previous: str) -> Meaning | None:
    if re.fullmatch(_PASSWORD, word) or (previous and word in ("pass", "pw")):
        return "password"
    if re.fullmatch(_TOKEN, word) or (word == "key" and re.fullmatch(_KEY_KINDS, previous)):
        return "token"
    return "vague" if re.fullmatch(_VAGUE, word) else None
