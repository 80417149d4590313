"""JavaScript's semantics for JSON values, which the ledger's format depends on."""

from __future__ import annotations

import math
from typing import Any

Event = dict[str, Any]
Record = dict[str, Any]

SPACES = (
    "\t\n\v\f\r \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)
SAFE_INTEGER = 2**53


def truthy(value: object) -> bool:
    """Unlike in Python, `[]` and `{}` count as true."""
    return bool(value) or isinstance(value, (list, dict))


def same(one: object, other: object) -> bool:
    """`===` on scalars: `0` is not `false`, and `1` is `1.0`."""
    return one == other and isinstance(one, bool) == isinstance(other, bool)


def is_number(value: object) -> bool:
    return isinstance(value, (int, float)) and not isinstance(value, bool)


def trim(string: str) -> str:
    return string.strip(SPACES)


def units(string: str) -> bytes:
    """Encode as UTF-16, whose code units JavaScript uses to sort and to measure strings."""
    return string.encode("utf-16-be", "surrogatepass")


def utf8(string: str) -> bytes:
    """As JavaScript encodes: a lone surrogate becomes U+FFFD."""
    try:
        return string.encode()
    except UnicodeEncodeError:
        return units(string).decode("utf-16-be", "replace").encode()


def text(value: object) -> str:
    """JavaScript's `String(value)`."""
    if isinstance(value, str):
        return value
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, (int, float)):
        return number_text(value)
    return joined(value, ",") if isinstance(value, list) else "[object Object]"


def joined(items: list[Any], separator: str) -> str:
    return separator.join(["" if item is None else text(item) for item in items])


def number_text(number: float) -> str:
    """Write a number as JavaScript does. Raises ValueError for NaN or an infinity."""
    if isinstance(number, int) and abs(number) <= SAFE_INTEGER:
        return str(number)
    try:
        number = float(number)
    except OverflowError:
        number = math.inf
    if not math.isfinite(number):
        raise ValueError("JSON has no spelling for NaN or an infinity")
    if number <= 0:
        return f"-{number_text(-number)}" if number else "0"
    mantissa, _, exponent = repr(number).partition("e")
    whole, _, fraction = mantissa.partition(".")
    digits = (whole + fraction).lstrip("0")
    point = len(digits) - len(fraction) + int(exponent or 0)
    return _place_point(digits.rstrip("0"), point)


def _place_point(digits: str, point: int) -> str:
    if len(digits) <= point <= 21:
        return digits.ljust(point, "0")
    if 0 < point <= 21:
        return f"{digits[:point]}.{digits[point:]}"
    if -6 < point <= 0:
        return f"0.{'0' * -point}{digits}"
    return f"{digits[0]}.{digits[1:]}".rstrip(".") + f"e{point - 1:+d}"


def incident_number(incident: str) -> int:
    """The number of an incident; 0 for an id that is not one."""
    return int(incident) if len(incident) < 16 and incident.isascii() and incident.isdigit() else 0
