"""Detect passwords in the arguments of well-known commands, such as `mysql -pSECRET`."""

from __future__ import annotations

import re
from collections.abc import Callable

from golden_hooks.secrets import values
from golden_hooks.secrets.detector import HARMLESS, LIKELY, Certainty, Detector, Match, before

# NUL separates the words of an argument list. A blank separates those of a line or a script.
_GAP = r"[ \0]"
_VALUE = (
    r"""["']?(?!\s)"""
    r"""(?P<secret>(?<=\0)[^\0]++|(?<=\0-p)[^\0]++|(?<=")[^"\0\n]++|(?<=')[^'\0\n]++"""
    r"""|(?:[^\s\0"';|&]|&(?![\s&])|(?!))++)"""
)
_LATER = rf"(?={_GAP})[^;|&\n]{{0,500}}?{_GAP}"
_NO_PORT = r"(?![\d.]++:\d)"
# What stands before a command's first word: a prompt, an operator or `sh -c`, then a folder.
_COMMAND_START = (
    r"""(?:\A|\n|[;|&(`]|[$+>#] |(?:-c|sudo|exec|time|RUN)[ \0])[ "']{0,9}(?:[\w.~/-]{0,99}/)?\Z"""
)


def _judge(match: Match) -> Certainty:
    value = match["secret"]
    return HARMLESS if values.is_default(value) else values.as_password(value)


def _judge_likely(match: Match) -> Certainty:
    return HARMLESS if values.is_message(match["secret"]) else min(LIKELY, _judge(match))


def _judge_client(match: Match) -> Certainty:
    """Judge `-p` after a database client's name, which may instead be `gcc -o mysql -pthread`."""
    lead = before(match, 120)
    is_first_word = re.search(_COMMAND_START, lead)
    logs_in = re.search(rf"{_GAP}(?:-[uh]|--user|--host)", _whole_command(match))
    if logs_in and (is_first_word or not lead.endswith("/") or lead.endswith("bin/")):
        return _judge(match)
    is_likely = is_first_word or values.is_mixed(match["secret"])
    return min(LIKELY, _judge(match)) if is_likely else HARMLESS


def _whole_command(match: Match) -> str:
    return re.split(r"[;|&\n]", match.string[match.start() : match.end() + 500], maxsplit=1)[0]


def _detector(
    words: tuple[str, ...], lead: str, judge: Callable[[Match], Certainty] = _judge_likely
) -> Detector:
    return Detector("a password in a command", "", words, rf"(?<![\w.-]){lead}{_VALUE}", judge)


def _option(programs: str, flags: str) -> Detector:
    """Detect a password after one of the `flags` of the `programs`, both separated by `|`."""
    return _detector(tuple(programs.split("|")), rf"(?:{programs}){_LATER}(?:{flags}){_GAP}(?!-)")


_USER = r"""[^\s\0:%]{0,256}+"""
DETECTORS = (
    _detector(
        ("curl",),
        rf"curl{_LATER}(?:-[a-zA-Z]{{0,9}}[uU]|--(?:proxy-)?user)[ \0=]?(?:[^\s\0:]{{0,256}}+):",
        _judge,
    ),
    _detector(
        ("mysql", "mariadb"),
        rf"(?:mysql|mariadb)[a-z-]{{0,12}}+(?:\.exe)?{_LATER}-p(?!\0){_NO_PORT}",
        _judge_client,
    ),
    _detector(
        ("mongo",), rf"mongo[a-z]{{0,9}}+(?:\.exe)?{_LATER}-p{_GAP}(?!-){_NO_PORT}", _judge_client
    ),
    _detector(("sshpass",), rf"sshpass{_GAP}-p{_GAP}?", _judge),
    _detector(
        ("login",),
        rf"(?:docker|podman|buildah|skopeo|oras|registry|az|oc|cf){_GAP}login{_LATER}-p{_GAP}",
        _judge,
    ),
    _detector(("redis-cli",), rf"redis-cli{_LATER}-a{_GAP}", _judge),
    _detector(("openssl",), rf"openssl{_LATER}pass:"),
    _detector(("smbclient",), rf"smbclient{_LATER}-U{_GAP}?{_USER}%"),
    _detector(
        ("htpasswd",),
        rf"htpasswd{_GAP}-\w{{0,4}}b\w{{0,4}}(?:{_GAP}[^\s\0]{{1,256}}+){{1,2}}{_GAP}",
    ),
    _detector(("7z",), rf"7za?{_LATER}-p(?!\0)"),
    _detector(("vault",), rf"vault{_GAP}login{_GAP}(?!-)"),
    _detector(("securestring",), r"(?i:ConvertTo-SecureString(?: -String)?) (?!-)"),
    _detector(("/user:",), rf"net{_GAP}use{_LATER}/user:[^\s\0]{{1,256}}+{_GAP}(?!/)"),
    _detector(
        ("rabbitmqctl",),
        rf"rabbitmqctl{_GAP}(?:add_user|change_password){_GAP}[^\s\0]{{1,256}}+{_GAP}",
    ),
    _detector(("http ", "https ", "http\0"), rf"https?{_LATER}(?:-a|--auth){_GAP}{_USER}:"),
    _detector(("secret",), rf"gh{_GAP}secret{_GAP}set{_LATER}(?:-b|--body){_GAP}"),
    _detector(("lftp",), rf"lftp{_LATER}-u{_GAP}[\w@.-]{{1,256}}+,"),
    _option("sqlcmd|bcp|zip|unzip|mosquitto_pub|mosquitto_sub|ipmitool", "-P"),
    _option("ldapsearch|ldapadd|ldapmodify|ldapwhoami", "-w"),
    _option("twine|cqlsh|rabbitmqadmin", "-p"),
    _option("keytool|jarsigner", "-storepass|-keypass"),
    Detector(
        "a password in a command",
        "",
        ("--password-stdin", "--with-token", "chpasswd", "sudo -s"),
        rf"echo {_VALUE}[\"']? ?\|[^\n|]{{0,200}}"
        "(?:--password-stdin|--with-token|chpasswd|sudo -S)",
        _judge_likely,
    ),
)
