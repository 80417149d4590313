"""Tell from its shape whether a value can be a credential."""

from __future__ import annotations

import re

from golden_hooks.secrets.detector import CERTAIN, HARMLESS, LIKELY, Certainty

SHORTEST = 6
"""A shorter value never refuses a commit, and is redacted only next to the name that marks it."""

_REFERENCE = (
    r"\$[{(].*|\$(?:[A-Z_][A-Z\d_]*|[a-z_]+|\d|[Ee]nv:\w+)|%.*[%sdvq]|[#$]?\{.*|<[^\d]*>?|[:@&*][a-z_]+"
    r"|\[[A-Za-z _]*\]?|\([A-Za-z _]*\)?|(?:\[REDACTED|\*{3}).*|.{0,12}\*{3,}.{0,4}|[\W_]+"
    r"|(?i:x+|redacted|filtered|masked|hidden)"
)
_PATH = (
    r"(?:~|\.{1,2})/.*|[A-Za-z]:[\\/].*|[a-z][a-z+]{1,12}://.*|arn:aws.*|(?:/[a-z_.][a-z\d_.-]*)+/?"
    r"|/(?:home|Users|tmp|var|etc|run|usr|opt)/.*|(?:[a-z_.-]+/)+(?:[a-z_.-]+\d{0,2})?"
    r"|[\w./\\-]+\.(?:[a-z]{1,4}(?::\d+)+:?|json|ya?ml|toml|txt|pem|key|env|py|[jt]sx?|go|rs|rb)"
)
_QUANTITY = (
    r"(?:[~^v]|[<>=~!]=?)? ?\d+\.[\dx*]+(?:[.,+ -].*|(?:a|b|rc)\d+)?|(?:npm|workspace|file):.*"
    r"|[<>=~]=?\d+|\d+(?:[.,]\d+)* ?(?:[nmu]?s|[mhdk%]|[kKMG]i?B|min|bits?|bytes)|\d+(?:[,/:]\d+)+"
    r"|\d{4}-\d\d-\d\d(?:[T ]\d\d:[\d:.Z+-]+)?|0x[\da-f]{1,16}|sha\d+[:-].*|h1:.*"
)
_EXAMPLE = r"(?i)change.?me|example|placeholder|dummy|fake|redacted|your[_-]|x{5}|\*{3}|\.{3}|…"
_DEFAULT = (
    r"(?i)(?:my|test)?[_-]?(?:pass(?:word|wd)?|secret|token|postgres|mysql|root|admin|guest|test)"
)
# What validators, test runners and type checkers print after a name such as `password`.
_MESSAGE_WORD = (
    r"(?i)a|an|the|is|are|was|be|has|have|no|not|non|too|to|of|in|on|off|or|and|at|for|must|should"
    r"|can|cannot|does|do|your|this|please|enter|null|none|nil|true|false|yes|ok|pass|fail|skip"
    r"|error|warn|success|failure|(?:in)?valid|(?:in)?correct|wrong|bad|weak|strong|short|long"
    r"|empty|blank|(?:un|re)?set|unknown|absent|present|found|(?:mis)?match(?:es)?|optional|default"
    r"|mandatory|(?:in)?active|always|never|auto|include|omit|inherit|read|write|prompt|ask|timeout"
    r"|str|string|text|int|integer|number|bool|boolean|bytes|object|any|value|varchar|char|field"
    r"|(?:option|flag|argument)s?|bearer|basic|keyring|env|stdin|pending|missing|sensitive|(?:un)?available|forbidden|same"
    r"|(?:pass(?:word|wd|phrase)|secret|token|key|credential)s?|[a-z]{3,}(?:ed|tion)"
)


def is_no_value(value: str) -> bool:
    """Whether it is a variable, a mask, a path, a version, a date or a measurement."""
    return any(re.fullmatch(pattern, value) for pattern in (_REFERENCE, _PATH, _QUANTITY))


def is_example(value: str) -> bool:
    """Whether it is a placeholder or a well-known default."""
    return bool(re.search(_EXAMPLE, value)) or is_default(value)


def is_default(value: str) -> bool:
    return bool(re.fullmatch(_DEFAULT, value))


def is_message(value: str) -> bool:
    """Whether it is made of words, one of which belongs to a status or a message."""
    is_prose = " " in value and re.match(r"[A-Za-z']+[,:]? [A-Za-z\d]", value)
    return bool(is_prose or is_words(value)) and any(
        re.fullmatch(_MESSAGE_WORD, word) for word in words_in(value)
    )


def is_words(value: str) -> bool:
    """Whether it is a word, a phrase or an identifier, without digits."""
    return bool(re.fullmatch(r"[A-Za-z_.,:'$ -]++[!?]?", value)) and not is_jumbled(value)


def is_resource_name(value: str) -> bool:
    """Whether it is like `db-creds-v2`, `argon2id` or `default-token-x7k2p`."""
    return bool(
        re.fullmatch(
            r"[a-z]{1,15}+\d?(?:[_./-][a-z]{1,15}+\d{0,2}+|(?!))++(?:[_./-][a-z\d]{1,5})?", value
        )
        or re.fullmatch(
            r"(?i)(?:argon|pbkdf|(?:scram-)?sha|md|[hre]s|aes|base|utf|oauth|[ui]|u?int)"
            r"-?\d{1,3}(?:id|_sha\d+)?",
            value,
        )
    )


def is_identifier(value: str) -> bool:
    """Whether it is like `DEPLOY_KEY_V2`, `test_sha256_key` or `OAuth2Provider`."""
    snake = r"(?:[A-Z]++\d{0,3}+_|(?!))++[A-Z]*+\d{0,3}|(?:[a-z]++\d{0,3}+_|(?!))++[a-z]*+\d{0,3}"
    camel = r"(?:[A-Z]{0,3}+[a-z]{2,}+\d{0,3}+)+?[A-Z][a-z]{2,}"
    return bool(re.fullmatch(f"{snake}|{camel}", value))


def is_jumbled(value: str) -> bool:
    """Whether its case changes more often than that of an identifier."""
    changes = len(re.findall("[a-z][A-Z]", value))
    return changes > 1 and 2 * len("".join(re.findall("[A-Z]?[a-z]{3,}", value))) < len(value)


def is_random(value: str) -> bool:
    """Whether it looks generated."""
    return len(re.findall(r"[A-Za-z]\d", value)) > 2 or is_jumbled(value)


def is_mixed(value: str) -> bool:
    """Whether it has letters and also digits or symbols, as a password does and a word does not."""
    has_both = re.search("[A-Za-z]", value) and re.search(r"\d|[!@#$%^&*+].", value)
    return bool(has_both) or is_jumbled(value)


def words_in(identifier: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]++|[A-Z]+(?![a-z])", identifier)]


def as_password(value: str) -> Certainty:
    """Judge a value that stands where only a password can."""
    if is_no_value(value):
        return HARMLESS
    return LIKELY if is_example(value) or len(value) < SHORTEST else CERTAIN
