"""Detect credentials by the name that they are assigned to: `DB_PASSWORD=...`, `--token ...`."""

from __future__ import annotations

import re
from collections.abc import Callable

from golden_hooks.secrets import values
from golden_hooks.secrets.detector import (
    CERTAIN,
    HARMLESS,
    LIKELY,
    Certainty,
    Detector,
    Match,
)
from golden_hooks.secrets.names import KEYWORDS, Meaning, may_hold_password, meaning_of, name_starts

_KIND = "a password or key"
_NAME = r"(?P<name>(?:[\w-]|\.(?!\.)|(?!))++)"
_QUOTE = r"""(?:\\{0,3}["']|&quot;)"""
_BLANKS = r"[ \t]{0,40}+"
_TYPE = r"(?:&(?:'static )?)?(?:(?:Secret)?[Ss]tr(?:ing)?|bytes|Final|(?:Optional|Final)\[str\])"
_ANNOTATION = rf"(?::? ?{_TYPE}(?: \| None)?(?= ?=))"
_END_OF_BARE_VALUE = (
    r"""\\[nr"']|</|&&|\|\||[&,;][\w.-]{1,40}[=:]|;[A-Z][a-z]{1,20} """
    r"""|[,;:)\]}>.]{1,9}+(?:[\s\0"'\\]|\Z)"""
)
_VALUE = (
    rf"""(?P<prefix>[bfru]{{1,2}}|(?:Some|String|SecretStr)\(|\[ ?)?(?P<quote>{_QUOTE})?"""
    r"""(?(quote)|(?(prefix)(?!)))"""
    r"""(?P<secret>(?(quote)(?:\\\\|(?!(?P=quote))(?:\\["']|[^\0\n])|(?!)){1,4096}+"""
    rf"""|(?:(?!{_END_OF_BARE_VALUE})[^\x00-\x20"'`]|(?!))++))"""
)
# As in `password for root@db: ...`, `secret is set to ...` and `key provided: ...`.
_VERB = r"(?: is| was| has been)?(?: [a-z]{2,12}ed| set| reset)?(?: to| as| for \S{1,99}(?=:))?:?"
_REGEX = r"\][+*]|\\[dsw][+*{]|^\(\?"
# An identifier followed by a call, an index, type arguments or a member.
_CODE = (
    r"[&*!(]{0,2}[A-Za-z_$]++(?:\d{1,5}[a-z_]*+)?(?:!?[(\[<]|::|->|\??\.[A-Za-z_]).*"
    r"|[A-Z]?[a-z]++(?:[A-Z_][a-z]++|(?!))++\d"
)


def _judge_assigned(match: Match) -> Certainty:
    name, value, sign = match["name"], match["secret"], match["sign"]
    meaning = meaning_of(name)
    if not meaning or values.is_no_value(value) or values.is_message(value):
        return HARMLESS
    if match["quote"]:
        # If `)` or `,` follows the quote, it closed a string and did not open a value.
        if re.match(r"[\s),;\]}]", value) or re.search(_REGEX, value):
            return HARMLESS
    elif _is_code(name, sign, value):
        return HARMLESS
    if meaning == "vague":
        return _judge_vague(name, value, sign)
    if values.is_words(value):
        return _judge_words(match, meaning)
    if not values.is_mixed(value):
        return LIKELY if meaning == "password" and len(value) >= values.SHORTEST else HARMLESS
    if values.is_resource_name(value) or values.is_identifier(value):
        is_set = (
            match["quote"] or sign == "="
            if meaning == "password"
            else sign == "=" and name.isupper()
        )
        return LIKELY if is_set or (meaning == "password" and len(value) >= 10) else HARMLESS
    if meaning == "token" and (len(value) < 8 or " " in value):
        return LIKELY if name.isupper() and len(value) >= values.SHORTEST else HARMLESS
    if name.lower() == "token" and len(value) < 16:  # As in a parser's `unexpected token: x1`.
        return LIKELY if sign == "=" or values.is_random(value) else HARMLESS
    is_variable = not match["quote"] and re.fullmatch(r"[a-z_]+\d", value) and sign != "="
    return LIKELY if is_variable else values.as_password(value)


def _is_code(name: str, sign: str, value: str) -> bool:
    """Whether an unquoted value is an expression, a setting, or the rest of `group:name:1.0`."""
    if sign == ":" and re.fullmatch(r"[a-z][a-z\d.-]*+:[\w.:-]+", value):
        return True
    if sign != "=" and re.match(r"[a-z_]{2,20}=[^=]", value):
        return True
    head = re.split(r"[(\[<]", value)[0]
    is_exported = name.isupper() and sign == "=" and re.search(r"\d", value)
    has_number = head == value and re.search(r"\d\d\W?$", value)
    has_noise = any(map(values.is_random, re.findall(r"(?=[A-Za-z]{0,20}\d)[A-Za-z\d]{12,}", head)))
    is_literal = is_exported or has_number or has_noise
    return not is_literal and bool(re.fullmatch(_CODE, value))


def _judge_vague(name: str, value: str, sign: str) -> Certainty:
    """Judge the value of a name such as `key`. It may be a cache key, so it must look random."""
    if may_hold_password(name) and _is_chosen_password(value):
        return LIKELY
    if len(value) < 12 or " " in value or not values.is_random(value):
        return HARMLESS
    if re.match(r"[A-Za-z][a-z]{2,}[/_-][a-z]{3,}[/_-]", value):
        return HARMLESS
    is_digest = re.fullmatch(r"[\da-fA-F-]+", value) and re.fullmatch(
        "(?i)keys?|sig|signature|session", name
    )
    return HARMLESS if is_digest and sign != "=" else LIKELY


def _is_chosen_password(value: str) -> bool:
    is_name = values.is_resource_name(value) or values.is_identifier(value) or " " in value
    return len(value) >= 8 and values.is_mixed(value) and not is_name


def _judge_words(match: Match, meaning: Meaning) -> Certainty:
    """Judge a value without digits, which could also be prose or a variable's name."""
    name, value, sign = match["name"], match["secret"], match["sign"]
    is_exported = sign == "=" and name.isupper()
    if len(value) < 4 or (meaning == "token" and not is_exported and len(value) < 20):
        return HARMLESS
    if match["quote"]:
        is_phrase = meaning == "password" and re.fullmatch("[a-z]+(?: [a-z]+){1,3}", value)
        return values.as_password(value) if is_phrase or is_exported else LIKELY
    after = match.string[match.end() : match.end() + 3]
    if is_exported or name.startswith("--"):
        is_metavariable = value.isupper() or (sign != "=" and re.match(" [a-z ]", after))
        if is_metavariable:
            return HARMLESS
        return values.as_password(value) if meaning == "password" else LIKELY
    is_code = re.match(r"[,)]|;(?!\w)", after) or "_" in value or sign.strip() == ":="
    is_prose = ":" in sign and re.match(r" [A-Za-z(]", after)
    return HARMLESS if is_code or is_prose else LIKELY


def _judge_paired(match: Match) -> Certainty:
    """Judge two strings side by side, which are often just two items of a list."""
    value = match["secret"]
    is_item = not values.is_mixed(value) and not match["name"].isupper()
    is_name = re.fullmatch(r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|[A-Z]+", value)
    return HARMLESS if is_item or is_name else min(LIKELY, _judge_assigned(match))


def _judge_spaced(match: Match) -> Certainty:
    """Judge a value that only a space separates from its name, as in a table or a sentence."""
    name, value = match["name"], match["secret"]
    if name.lower().startswith("test") or re.search(r"^[\[(]|=[^=]|::", value):
        return HARMLESS
    if meaning_of(name) == "password":
        is_secret = values.is_mixed(value) and len(value) >= values.SHORTEST
    elif name in ("AUTH", "PASS"):  # The commands of Redis, FTP and POP3.
        is_secret = _is_chosen_password(value) and not re.search(r"^Test|[/_]", value)
    else:
        is_digest = meaning_of(name) == "vague" and not re.search("[g-z]", value)
        is_secret = len(value) >= 12 and values.is_random(value) and not is_digest
    return min(LIKELY, _judge_assigned(match)) if is_secret else HARMLESS


def _judge_flag(match: Match) -> Certainty:
    certainty = _judge_assigned(match) if match["name"].startswith("--") else HARMLESS
    # A word may be prose, as in "the --password option".
    return min(certainty, LIKELY) if values.is_words(match["secret"]) else certainty


def _judge_tagged(match: Match) -> Certainty:
    meaning, value = meaning_of(match["name"]), match["secret"]
    if not meaning or values.is_message(value):
        return HARMLESS
    if meaning == "password":
        return values.as_password(value)
    ceiling = LIKELY if meaning == "vague" else CERTAIN
    return min(ceiling, values.as_password(value)) if values.is_random(value) else HARMLESS


def _judge_login(match: Match) -> Certainty:
    value = match["secret"]
    return min(LIKELY, values.as_password(value)) if _is_chosen_password(value) else HARMLESS


def _named(
    rest: str,
    judge: Callable[[Match], Certainty],
    words: tuple[str, ...] = KEYWORDS,
    lead: str = "",
) -> Detector:
    return Detector(_KIND, "", words, lead + _NAME + rest, judge, name_starts)


DETECTORS = (
    _named(
        rf"(?:\[\d?\]|{_QUOTE}?\]?){_ANNOTATION}?"
        rf"(?P<sign>{_BLANKS}(?:=>|[:?]=|=(?!=)|:(?!:)){_BLANKS}){_VALUE}",
        _judge_assigned,
    ),
    _named(rf"(?P<sign> )(?!-){_VALUE}", _judge_flag, ("--",), "(?=--)"),
    # `{"name": "DB_PASSWORD", "value": ...}`, and the same in YAML, XML and HTML.
    _named(
        rf"""{_QUOTE}?,?(?: (?:id|name|type)="[^"]{{0,60}}+"){{0,3}}(?:\s|\\n){{0,40}}+"""
        rf"{_QUOTE}?(?:Parameter)?[Vv]alue{_QUOTE}?(?P<sign> ?[:=] ?){_VALUE}",
        _judge_assigned,
        ("value",),
    ),
    # `define('DB_PASSWORD', ...)`, `setPassword(...)` and `["--token", ...]`.
    _named(rf"(?P<sign>{_QUOTE}, ?|\()(?=b?{_QUOTE}){_VALUE}", _judge_paired),
    # `auth=("admin", ...)` and `login("admin", ...)`.
    _named(rf" ?=? ?\({_QUOTE}[\w@.-]{{1,80}}+{_QUOTE}, ?(?={_QUOTE}){_VALUE}", _judge_login),
    _named(
        rf"(?P<sign>%3D|\.{{3,80}}+|(?:{_BLANKS}[|│]|:\r?\n|{_VERB})[ \t]{{1,40}}+)(?!-){_VALUE}",
        _judge_spaced,
    ),
    _named(
        r"(?: [^<>]{0,200}+)?>(?:<!\[CDATA\[)?"
        r"(?P<secret>(?:(?!\]\]>)[^<\s\0]|(?!)){1,4096}+)(?:\]\]>)?</",
        _judge_tagged,
        ("</",),
        "(?<=[<:])",
    ),
)
