"""Where well-known commands take a password that nothing names as one."""

from __future__ import annotations

# NUL parts the words of a command. A blank parts those of a line, or of a script in one word.
GAP = r"[ \0]"
VALUE = (
    r"""["']?(?!\s)"""
    r"""(?P<secret>(?<=\0)[^\0]++|(?<=")[^"\0\n]++|(?<=')[^'\0\n]++|[^\s\0"';|&]++)"""
)
_LATER = rf"(?={GAP})[^;|&\n]{{0,500}}?{GAP}"
# Neither `gcc -I/usr/include/mysql -pthread` nor `docker run --name mysql -p3306:3306` has one.
_PROGRAM = r"(?:(?<![\w/.-])|(?<=bin/))"
_LOGS_IN = rf"(?={_LATER}(?:-[uh]|--user|--host)){_LATER}"
_MYSQL = r"(?:mysql|mariadb)[a-z-]{0,12}+"
_NO_PORT = r"(?![\d.]++:\d)"

PLACES = {
    ("curl",): rf"\bcurl{_LATER}(?:-[a-zA-Z]{{0,9}}u|--user){GAP}?[^\s\0:]{{0,256}}+:{VALUE}",
    ("mysql", "mariadb"): rf"{_PROGRAM}{_MYSQL}{_LOGS_IN}-p{_NO_PORT}{VALUE}",
    ("mongo",): rf"{_PROGRAM}mongo[a-z]{{0,9}}+{_LOGS_IN}-p{GAP}{_NO_PORT}{VALUE}",
    ("sshpass",): rf"\bsshpass{GAP}-p{GAP}?{VALUE}",
    ("login",): rf"\b(?:docker|podman|registry|az|oc){GAP}login{_LATER}-p{GAP}{VALUE}",
    ("redis-cli",): rf"\bredis-cli{_LATER}-a{GAP}{VALUE}",
}
"""Each pattern, by the words without which it cannot match."""
