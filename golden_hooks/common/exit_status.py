"""Recognise a command line whose exit code may hide a failure."""

from __future__ import annotations

import re

# A last step that succeeds whatever came before it.
_FORGIVING_END = re.compile(
    r"(?:(?<!\|)\|\s*(?:tail|head|tee|cat)\b|(?:\|\||;)\s*(?:true\b|echo\b|exit 0))"
    r"(?:[^|;&\n'\"]|>&|'[^']*'|\"[^\"]*\")*$"
)


def may_hide_failure(command: str) -> bool:
    command = command.strip()
    if command.endswith("&") and not command.endswith("\\&"):
        return True
    has_steps = "\n" in command.replace("\\\n", "") or _FORGIVING_END.search(command)
    return bool(has_steps) and not re.search(r"\bset -\w*e|pipefail", command)
