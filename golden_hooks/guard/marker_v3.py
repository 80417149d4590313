"""Version 3 of the marker, which a person completes in a text editor.

The reason is plain text above a dividing line, so that any reason is valid. The JSON below that
line is sealed. The reason is not, because the file is named before the reason is typed. So a
marker with a corrected reason is still the same marker, and counts once.

The JSON has the keys of version 2, without `reason`. In place of `serial`, `seen` names the
branch's tip in the report.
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
# Text that is copied from a web page can have no-break spaces.
_DIVIDING_LINE = "({}[ \t]*\n)".format(r"\s".join(map(re.escape, DIVIDER.split())))
ENDING = "\n]}\n"


def below_reason(facts: dict[str, object], changes: Iterable[object]) -> str:
    """All that follows the reason. The review page's script joins the same three parts."""
    return opening(facts) + ",\n".join(map(row, changes)) + ENDING


def opening(facts: dict[str, object]) -> str:
    return f'\n\n{DIVIDER}\n{row(facts)[:-1]},"changes":[\n'


def row(value: object) -> str:
    """JSON that is short, for a link, and ASCII, which no editor converts."""
    return json.dumps(value, separators=(",", ":"))


def split(data: bytes) -> tuple[str, Any]:
    """The reason and the parsed JSON. The last dividing line counts, so a reason may quote one."""
    text = re.sub("\r\n?", "\n", file_text(data, "replace"))
    *above, below = re.split(_DIVIDING_LINE, text)
    if not above:
        raise Unreadable("its dividing line, which starts with `---`, was changed or removed")
    try:
        return "".join(above[:-1]).strip(), load(below.encode())
    except Unreadable as error:
        raise Unreadable(f"below the dividing line, {error}") from error
