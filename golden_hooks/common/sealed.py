"""Sealed JSON files, such as markers: the file name ends in a digest of the content.

The digest covers the parsed JSON, so reformatting the file does not break the seal.
"""

from __future__ import annotations

import hashlib
import json
import re
import unicodedata
from typing import Any

from golden_hooks.common import strictjson
from golden_hooks.common.text import file_text

SIZE_LIMIT = 64 * 1024 * 1024


class Unreadable(ValueError):
    """The file cannot be parsed. The message is a clause such as "it is not valid JSON"."""


def load(data: bytes) -> Any:
    if len(data) > SIZE_LIMIT:
        raise Unreadable("it is larger than 64 MiB")
    try:
        return strictjson.loads(file_text(data), max_depth=100)
    except strictjson.RepeatedKeyError as error:
        raise Unreadable(f"it has a {error}") from error
    except ValueError as error:
        raise Unreadable("it is not valid JSON") from error


def seal_of(document: object) -> str:
    canonical = json.dumps(document, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()[:12]


def slug(reason: str) -> str:
    """Turn a reason into the readable part of a file name."""
    plain = unicodedata.normalize("NFKD", reason).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall("[a-z0-9]+", plain))[:40].rstrip("-") or "update"


def encoded(text: str) -> bytes:
    """Encode JSON text as UTF-8. Surrogates, which stand for invalid bytes, become escapes."""
    return text.encode("utf-8", "backslashreplace")
