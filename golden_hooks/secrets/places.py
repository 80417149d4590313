"""Detect credentials by their place in a header, a URL, a netrc file or SQL."""

from __future__ import annotations

import re

from golden_hooks.secrets import values
from golden_hooks.secrets.detector import HARMLESS, LIKELY, Certainty, Detector, Match
from golden_hooks.secrets.tokens import judge_opaque

_HEADER_GAP = r"""(?:\\?["']\]?)? ?(?:=>|[:=,]) {0,9}\[?(?:\\?["'])?"""


def _judge_password(match: Match) -> Certainty:
    return values.as_password(match["secret"])


def _judge_unless_message(match: Match) -> Certainty:
    return HARMLESS if values.is_message(match["secret"]) else _judge_password(match)


def _likely_password(match: Match) -> Certainty:
    return min(LIKELY, _judge_unless_message(match))


def _judge_random(match: Match) -> Certainty:
    """Judge a place that may also hold a name, such as `gitlab-ci-token` before a URL's host."""
    return _judge_password(match) if values.is_random(match["secret"]) else HARMLESS


def _judge_authorization(match: Match) -> Certainty:
    value = match["secret"]
    if values.is_words(value) or values.is_resource_name(value):
        return min(LIKELY, _judge_unless_message(match)) if match["scheme"] else HARMLESS
    if match["scheme"]:
        return _judge_password(match)
    return min(LIKELY, _judge_password(match)) if values.is_mixed(value) else HARMLESS


def _judge_cookies(match: Match) -> Certainty:
    cookies = re.findall(r"=([^;\s]{8,})", match["secret"])
    is_secret = any(
        values.is_mixed(cookie) and not values.is_no_value(cookie) for cookie in cookies
    )
    return LIKELY if is_secret else HARMLESS


DETECTORS = (
    Detector(
        "a bearer token",
        "TOKEN",
        ("bearer",),
        r"(?i:\bbearer)(?:[ \t]{1,9}|%20)(?P<secret>[\w.~+/|-]{12,}+=*+)",
        judge_opaque,
    ),
    Detector(
        "an Authorization header",
        "TOKEN",
        ("authorization",),
        rf"(?i:authorization{_HEADER_GAP}(?:(?P<scheme>basic|token|bearer) |[a-z-]{{2,12}} )?)"
        r"(?P<secret>[\w.~+/:-]{8,}+=*+)",
        _judge_authorization,
    ),
    Detector(
        "a cookie",
        "",
        ("cookie",),
        rf"""(?i:cookie{_HEADER_GAP}|--cookie[ \0]["']?)(?=[\w.-]{{1,99}}=)"""
        r"""(?P<secret>[^\0"'\\\r\n]++)""",
        _judge_cookies,
    ),
    Detector(
        "a password in a URL",
        "",
        ("@",),
        # Not the tag in `docker://image:tag@sha256:...`.
        r"""://(?:[^\s\0:/"]{0,256}+):(?!\d+[?#])(?P<secret>[^\s\0/"]{1,512})@(?!sha\d+:)""",
        _judge_password,
    ),
    Detector(
        "a password in a URL",
        "",
        ("@",),
        # With a slash in it. What follows a port is a path.
        r"""://[\w.%+-]{1,256}+:(?!\d++(?:[/?#]|\Z))(?=[^\s/"@]{0,512}+/)"""
        r"""(?P<secret>[^\s\0"@]{1,512}+)@(?!sha\d+:)(?=[\w.-]++[:/])""",
        _judge_random,
    ),
    Detector(
        "a token in a URL",
        "TOKEN",
        ("@",),
        r"://(?P<secret>[\w-]{20,256}+)(?::(?:x-oauth-basic)?)?@",
        _judge_random,
    ),
    Detector(
        "a password in a connection string",
        "",
        ("@tcp", "@unix("),
        r"(?<![\w.-])[\w.-]{1,64}+:(?!//)(?P<secret>[^\s\0]{1,128}?)@(?:tcp[46]?|unix)\(",
        _judge_password,
    ),
    Detector(
        "a password in a connection string",
        "",
        ("oracle:", "sqlplus"),
        r"(?:oracle:(?:thin|oci):|sqlplus[ \0](?:-\w[ \0])?)\w{1,64}+/(?P<secret>[^\s\0@]{1,128}+)",
        _likely_password,
    ),
    Detector(
        "a password in a .pgpass file",
        "",
        (":5432:",),
        r":5432:[\w*-]{1,64}+:[\w*-]{1,64}+:(?P<secret>[^\s\0]++)",
        _likely_password,
    ),
    Detector(
        "a password in a netrc file",
        "",
        ("login",),
        r"(?:machine\s{1,9}\S{1,256}+|default)\s{1,9}login\s{1,9}\S{1,256}+\s{1,9}password\s{1,9}"
        r"""(?P<secret>[^\s\0"]++)""",
        _judge_unless_message,
    ),
    Detector(
        "a password in SQL",
        "",
        ("password", "identified"),
        r"(?:(?i:identified (?:with \w{1,40} )?by|(?:with|encrypted|login) password)|\bPASSWORD)"
        r"""[ (]N?\\?(?P<quote>["'])(?P<secret>(?:(?!\\?(?P=quote))[^\0\n]|(?!)){1,256}+)""",
        _judge_unless_message,
    ),
)
