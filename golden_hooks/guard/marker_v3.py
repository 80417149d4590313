"""Version 3 of the marker, which a person completes in a text editor.

The reason is plain text above a dividing line, so that any reason is valid. The JSON below that
line is sealed. The reason is not, because the file is named before the reason is typed.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import Any

from golden_hooks.common.sealed import Unreadable, load
from golden_hooks.common.text import file_text

VERSION = 3
SUFFIX = ".marker"
"""Not `.json`, or formatters and linters would try to parse it."""
DIVIDER = "--- Replace the text above with your reason. Leave the rest as it is."


def below_reason(facts: dict[str, object], changes: Iterable[object]) -> str:
    """All that follows the reason. It is ASCII, which no editor converts, and short, for links."""
    rows = ",\n".join(map(_compact, changes))
    return f'\n\n{DIVIDER}\n{_compact(facts)[:-1]},"changes":[\n{rows}\n]}}\n'


def split(data: bytes) -> tuple[str, Any]:
    """The reason and the parsed JSON. The last dividing line counts, so a reason may quote one."""
    text = re.sub("\r\n?", "\n", file_text(data, "replace"))
    *above, below = re.split(f"({re.escape(DIVIDER)}[ \t]*\n)", text)
    if not above:
        raise Unreadable("its dividing line, which starts with ---, was changed or removed")
    try:
        return "".join(above[:-1]).strip(), load(below.encode())
    except Unreadable as error:
        raise Unreadable(f"below the dividing line, {error}") from error


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
