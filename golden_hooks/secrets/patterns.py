"""Find and redact credentials in text.

Redaction is generous, because a needless label costs little. Detection refuses a commit, so it
passes over placeholders, prose and code. Whatever is detected is also redacted. Every pattern
takes time in proportion to the text.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from golden_hooks.secrets.passwords import PLACES

_Match = re.Match[str]
_LABEL = "[REDACTED]"
_PASSES = 5
_SHORTEST = 6

_PLACEHOLDER = (
    r"(?i)change.?me|example|placeholder|dummy|redacted|filtered|masked|your[_-]|x{5}|\*{3}|\.{3}|…"
    r"|^(?:\$[{(]|\$\w+$|<.*>$|%.*[%s]$|\{.*\}$|~?\.{0,2}/[\w.-]+/[a-z0-9_./-]*$)"
    r"|^(?:my|test|fake)?[_-]?(?:pass(?:word|wd)?|secret|token|postgres|root|admin|guest)$"
)
_NO_VALUE = (
    r"(?i)null|none|nil|undefined|true|false|string\??|str|yes|no|\*+|[\W_]{0,3}|[\s),;\]}].*"
    r"|\d{4}-\d\d-\d\d[T ]\d\d:[\d:.Z+-]+"
)
_SECRET_NAME = (
    r"pass(?:word|wd|phrase)|[_;]p(?:wd|ass)|secret|token"
    r"|(?:api|access|private|secret|account|signing|encryption)[_-]?key(?:_base)?"
)
_KEYS = ("_key", "-key", "apikey", "sskey", "tekey", "ntkey", "ngkey", "onkey")
_NAME_WORDS = ("passw", "passphrase", "_pass", ";pass", "_pwd", ";pwd", "secret", "token", *_KEYS)
_TYPE = r"(?:&(?:'static )?)?(?:(?:Secret)?[Ss]tr(?:ing)?|bytes|Final|(?:Optional|Final)\[str\])"
_ANNOTATION = rf"(?:: ?{_TYPE}(?: \| None)?(?= ?=))"
_VALUE = (
    r"""(?:(?P<prefix>[bfru]{1,2}|(?:Some|String|SecretStr)\()(?=\\?["']))?"""
    r"""(?P<quote>\\?["'])?(?P<secret>(?(quote)(?:(?!(?P=quote))[^\n]){1,4096}+"""
    r"""|(?:(?!\\[n"'])[^\s"'`,;&()<>\[\]{}]|[&,;](?=\w)(?![\w-]{1,40}=))++))"""
)


class Secret(NamedTuple):
    kind: str
    """What it is, such as `a GitHub token`. Never a part of the credential."""
    start: int
    end: int
    label: str
    certain: bool
    """False for what is worth redacting but not worth refusing a commit for."""


def _is_real(match: _Match) -> bool | None:
    return not re.search(_PLACEHOLDER, match["secret"])


def _is_jumbled(value: str) -> bool:
    return len(re.findall("[a-z][A-Z]", value)) > 3


def _is_opaque(match: _Match) -> bool | None:
    """After a prefix that also starts ordinary words: is the rest no phrase?"""
    value = match["secret"]
    if re.fullmatch(r"[a-z]{1,15}+(?:-[a-z]{1,15}+\d{0,2}+){2,}", value):
        return None
    return _is_real(match) if re.search(r"\d|[A-Za-z]{20}", value) or _is_jumbled(value) else None


def _is_drawn_by_lot(match: _Match) -> bool | None:
    """Where a name could stand as well, as `gitlab-ci-token` does before the host of a URL."""
    value = match["secret"]
    is_mixed = len(re.findall(r"[A-Za-z]\d", value)) > 2 or _is_jumbled(value)
    return _is_real(match) if is_mixed else None


def _is_password(match: _Match) -> bool | None:
    return True if len(match["secret"]) >= _SHORTEST and _is_real(match) else None


def _is_tagged(match: _Match) -> bool | None:
    tag = match["tag"].lower()
    if tag.endswith("publickeytoken"):
        return None
    return _is_drawn_by_lot(match) if tag.endswith("token") else _is_password(match)


def _is_key_block(match: _Match) -> bool | None:
    return True if re.search(r"[A-Za-z0-9+/]{16}", match["secret"]) else None


def _is_assigned(match: _Match) -> bool | None:
    """True for a literal, False for what may be one, None for what is surely not."""
    value, sign, name = match["secret"], match["sign"], match["name"].lower()
    after = match.string[match.end() : match.end() + 1]
    if re.fullmatch(_NO_VALUE, value) or (not match["quote"] and after in ("(", "[")):
        return None
    if match["prefix"] in ("r", "rb", "br"):
        return False  # Mostly a pattern, as in a lexer's `NUMBER_TOKEN = r"[0-9]+"`.
    wordy = re.fullmatch(r"[A-Za-z_.$-]+[!?:]?", value) and not _is_jumbled(value)
    # Alone, the word mostly comes from a parser: "unexpected token: 'else'".
    alone = not re.search(r"[\w-]", match.string[max(match.start() - 1, 0) : match.start()])
    is_short = len(value) < 16 and not match[0].startswith("--")
    if name == "token" and alone and (is_short or wordy or " " in value):
        return False if sign == "=" else None
    is_code = after in (",", ")") or re.search(f"(?i)[._](?:{_SECRET_NAME})$", value)
    if wordy and not match["quote"] and (sign != "=" or is_code):
        return False
    return len(value) >= _SHORTEST and value.count(" ") < 4 and _is_real(match)


class _Detector(NamedTuple):
    kind: str
    label: str
    words: tuple[str, ...]
    """The pattern is tried only on text that holds one of these, in any case."""
    pattern: str
    judge: Callable[[_Match], bool | None] = bool
    """By default the form alone is proof."""


def _token(prefix: str, rest: str) -> str:
    return rf"(?P<secret>(?:(?<![A-Za-z0-9])|(?<=\\n)|(?<=\dm)|(?<=%3D))(?:{prefix}){rest})"


_KEY_LINE = r"-----{} [A-Z0-9 ]{{0,30}}PRIVATE KEY(?: BLOCK)?-----"
_RULES = (
    _Detector(
        "a private key",
        "PRIVATE_KEY",
        ("private key",),
        f"(?P<secret>{_KEY_LINE.format('BEGIN')}"
        rf"(?:(?:(?!-----BEGIN)[^\0]){{0,16384}}?{_KEY_LINE.format('END')}"
        r"|(?:(?:\s|\\[rn])++[A-Za-z0-9+/=]{16,}+)++))",
        _is_key_block,
    ),
    _Detector(
        "a GitHub token",
        "GITHUB_TOKEN",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        r"(?P<secret>(?:gh[pousr]_[A-Za-z0-9]{20}|github_pat_\w{22})\w*+)",
    ),
    _Detector("a GitLab token", "GITLAB_TOKEN", ("glpat-",), _token("glpat-", r"[\w-]{20,}+")),
    _Detector(
        "an AWS access key", "AWS_KEY", ("akia", "asia"), _token("AKIA|ASIA", r"[A-Z0-9]{16}\b")
    ),
    _Detector(
        "a Slack token",
        "SLACK_TOKEN",
        ("xox", "xapp-", "hooks.slack.com"),
        _token(r"xox[abeprs]-|xapp-|hooks\.slack\.com/services/", r"[A-Za-z0-9/-]{10,}+"),
    ),
    _Detector("an API key", "API_KEY", ("sk-",), _token("sk-", r"[\w-]{20,}+"), _is_opaque),
    _Detector("a Stripe key", "API_KEY", ("k_live_",), _token("[sr]k_live_", r"[A-Za-z0-9]{16,}+")),
    _Detector("a Google API key", "API_KEY", ("aiza",), _token("AIza", r"[\w-]{35}")),
    _Detector("an npm token", "NPM_TOKEN", ("npm_",), _token("npm_", r"[A-Za-z0-9]{36}\b")),
    _Detector("a PyPI token", "PYPI_TOKEN", ("pypi-age",), _token("pypi-AgE", r"[\w-]{50,}+")),
    _Detector(
        "a JSON web token",
        "JWT",
        (".eyj",),
        r"(?P<secret>(?<![\w-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}+)",
    ),
    _Detector(
        "a bearer token",
        "TOKEN",
        ("bearer",),
        r"(?i:\bbearer)[ \t]{1,9}(?P<secret>[\w.~+/-]{12,}+=*+)",
        _is_opaque,
    ),
    _Detector(
        "an Authorization header",
        "TOKEN",
        ("authorization",),
        r"""(?i:authorization["']?[:=] {0,9}["']?(?:basic|token|bearer) )"""
        r"(?P<secret>[\w.~+/-]{8,}+=*+)",
        _is_real,
    ),
    _Detector(
        "a password in a URL",
        "",
        ("@",),
        r"""://[^\s:/@"]{0,256}+:(?!\d+[?#])(?P<secret>[^\s/"]{1,512})@""",
        _is_real,
    ),
    _Detector(
        "a password in a URL",
        "",
        ("@",),
        # With a slash in it. What follows a port is a path.
        r"""://[\w.%+-]{1,256}+:(?!\d++(?:[/?#]|\Z))(?=[^\s/"@]{0,512}+/)"""
        r"""(?P<secret>[^\s"@]{1,512}+)@(?=[\w.-]++[:/])""",
        _is_drawn_by_lot,
    ),
    _Detector(
        "a token in a URL",
        "TOKEN",
        ("@",),
        r"://(?P<secret>[\w-]{20,256}+)(?::(?:x-oauth-basic)?)?@",
        _is_drawn_by_lot,
    ),
    _Detector(
        "a password or key",
        "",
        ("</",),
        rf"<(?P<tag>[\w:.-]{{0,60}}?(?i:{_SECRET_NAME}))(?: [^<>]{{0,200}}+)?>(?:<!\[CDATA\[)?"
        r"(?P<secret>(?:(?!\]\]>)[^<\s]){1,4096}+)(?:\]\]>)?</(?P=tag)>",
        _is_tagged,
    ),
    _Detector(
        "a password or key",
        "",
        _NAME_WORDS,
        rf"""(?P<name>(?i:{_SECRET_NAME}))(?:\\?["']\]?)?{_ANNOTATION}?"""
        rf"(?P<sign>[ \t]{{0,9}}(?:=>|:=|=(?!=)|:(?!:))[ \t]{{0,9}}){_VALUE}",
        _is_assigned,
    ),
    _Detector(
        "a password or key",
        "",
        ("--",),
        rf"--(?:[a-z]{{1,20}}-){{0,3}}(?P<name>{_SECRET_NAME})(?P<sign> )(?!-){_VALUE}",
        _is_assigned,
    ),
    *(_Detector("a password in a command", "", *place, _is_password) for place in PLACES.items()),
)


def redact(text: str) -> str:
    """`text` with a `[REDACTED...]` label in place of each credential."""
    # Taking one away can lay bare another that stood right against it.
    for _ in range(_PASSES):
        if not (found := _scan(text)):
            break
        parts, done = [], 0
        for secret in found:
            if secret.start >= done:
                parts += [text[done : secret.start], secret.label]
            done = max(done, secret.end)
        text = "".join(parts) + text[done:]
    return text


def find_secrets(text: str) -> list[Secret]:
    """The credentials that must not be committed, in order."""
    return [secret for secret in _scan(text) if secret.certain]


def credentials_in(text: str) -> list[str]:
    return [text[secret.start : secret.end] for secret in find_secrets(text)]


def masked(text: str, credentials: Iterable[str]) -> str:
    """`text` without these known values, whether or not anything marks them as secret."""
    for credential in credentials:
        text = text.replace(credential, _LABEL)
    return text


def _scan(text: str) -> list[Secret]:
    lowered = text.lower()
    rules = (rule for rule in _RULES if any(word in lowered for word in rule.words))
    return sorted((found for rule in rules for found in _matches(rule, text)), key=_start)


def _matches(rule: _Detector, text: str) -> Iterator[Secret]:
    label = f"[REDACTED_{rule.label}]" if rule.label else _LABEL
    for match in _compiled(rule.pattern).finditer(text):
        if not match["secret"].startswith("[REDACTED"):
            certain = rule.judge(match)
            if certain is not None:
                yield Secret(rule.kind, *match.span("secret"), label, certain)


def _start(secret: Secret) -> int:
    return secret.start


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)
