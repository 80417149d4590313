"""Detect credentials by their own form, such as `ghp_...`, wherever they stand."""

from __future__ import annotations

import re

from golden_hooks.secrets import values
from golden_hooks.secrets.detector import CERTAIN, HARMLESS, LIKELY, Certainty, Detector, Match

_KEY_LINE = r"-----{} [A-Z0-9 ]{{0,30}}PRIVATE KEY(?: BLOCK)?-----"
# Prefixes that could also start an identifier, so that the rest must look random.
_OTHER_PREFIXES = (
    "hf_", "dckr_pat_", "dop_v1_", "doo_v1_", "shpat_", "shpss_", "whsec_", "sk_test_", "rk_test_",
    "hvs.", "hvb.", "SG.", "ya29.", "GOCSPX-", "glrt-", "gldt-", "glptt-", "glsa_", "lin_api_",
    "sntrys_", "sq0atp-", "sq0csp-", "dp.pt.", "dp.st.", "pul-", "rubygems_", "gsk_", "xai-",
    "tskey-", "PMAK-", "ATATT", "nfp_", "sbp_", "AGE-SECRET-KEY-", "dapi", "figd_", "NRAK-",
)  # fmt: skip


def _token(prefix: str, rest: str) -> str:
    # Also after an escaped line break, a colour code and a URL-encoded `=`.
    return rf"(?P<secret>(?:(?<![A-Za-z0-9])|(?<=\\n)|(?<=\dm)|(?<=%3D))(?:{prefix}){rest})"


def judge_opaque(match: Match) -> Certainty:
    """Judge what follows a prefix that also starts ordinary phrases, as `sk-` does."""
    value = match["secret"]
    if values.is_resource_name(value):
        return HARMLESS
    is_opaque = re.search(r"\d|[A-Za-z]{20}", value) or values.is_jumbled(value)
    return values.as_password(value) if is_opaque else HARMLESS


def _judge_key_block(match: Match) -> Certainty:
    return CERTAIN if re.search(r"[A-Za-z0-9+/]{16}", match["secret"]) else HARMLESS


def _judge_documented(match: Match) -> Certainty:
    """Vendors' manuals show tokens that end in `EXAMPLE` or in a row of x."""
    return LIKELY if re.search(r"EXAMPLE$|[xX]{12}", match["secret"]) else CERTAIN


def _likely_if_random(match: Match) -> Certainty:
    runs = re.findall("[A-Za-z0-9]{12,}", match["secret"])
    return LIKELY if any(map(values.is_random, runs)) else HARMLESS


DETECTORS = (
    Detector(
        "a private key",
        "PRIVATE_KEY",
        ("private key",),
        f"(?P<secret>{_KEY_LINE.format('BEGIN')}"
        rf"(?:(?:(?!-----BEGIN)[^\0]){{0,16384}}?{_KEY_LINE.format('END')}"
        r"|(?:(?:\s|\\[rn]|(?!))++[A-Za-z0-9+/=]{16,}+|(?!))++))",
        _judge_key_block,
    ),
    Detector(
        "a GitHub token",
        "GITHUB_TOKEN",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        r"(?P<secret>(?:gh[pousr]_[A-Za-z0-9]{20}|github_pat_\w{22})\w*+)",
        _judge_documented,
    ),
    Detector(
        "a GitLab token",
        "GITLAB_TOKEN",
        ("glpat-",),
        _token("glpat-", r"[\w-]{20,}+"),
        _judge_documented,
    ),
    Detector(
        "an AWS access key",
        "AWS_KEY",
        ("akia", "asia"),
        _token("AKIA|ASIA", r"[A-Z0-9]{16}\b"),
        _judge_documented,
    ),
    Detector(
        "a Slack token",
        "SLACK_TOKEN",
        ("xox", "xapp-", "hooks.slack.com"),
        _token(r"xox[abeprs]-|xapp-(?=\d)|hooks\.slack\.com/services/", r"[A-Za-z0-9/-]{10,}+"),
        _judge_documented,
    ),
    Detector("an API key", "API_KEY", ("sk-",), _token("sk-", r"[\w-]{20,}+"), judge_opaque),
    Detector("a Stripe key", "API_KEY", ("k_live_",), _token("[sr]k_live_", r"[A-Za-z0-9]{16,}+")),
    Detector("a Google API key", "API_KEY", ("aiza",), _token("AIza", r"[\w-]{35}")),
    Detector("an npm token", "NPM_TOKEN", ("npm_",), _token("npm_", r"[A-Za-z0-9]{36}\b")),
    Detector("a PyPI token", "PYPI_TOKEN", ("pypi-age",), _token("pypi-AgE", r"[\w-]{50,}+")),
    Detector(
        "a JSON web token",
        "JWT",
        (".eyj",),
        r"(?P<secret>(?<![\w-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}+)",
    ),
    Detector(
        "a service's token",
        "TOKEN",
        tuple(map(str.lower, _OTHER_PREFIXES)),
        _token("|".join(map(re.escape, _OTHER_PREFIXES)), r"[\w=-]{20,}+(?:\.[\w-]{20,}+)?"),
        _likely_if_random,
    ),
    Detector(
        "a webhook's token",
        "TOKEN",
        ("/webhooks/", "/bot"),
        r"(?:/api/webhooks/\d{6,20}/|/bot\d{6,12}:)(?P<secret>[\w-]{20,}+)",
        _likely_if_random,
    ),
)
