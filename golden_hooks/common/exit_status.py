"""Recognise a command line whose exit code may hide a failure."""

from __future__ import annotations

import re

_REST = r"(?:[^|;&\n'\"]|>&|'[^']*'|\"[^\"]*\")*$"
_FILTER = rf"(?<![|\\])\|&?\s*(?:tail|head|tee|cat|sort|uniq|wc|tr|cut|sed)(?![\w.-]){_REST}"
_SUCCESS = r"(?:(?:true|echo|printf)(?![\w.-])|exit 0|:(?!\S))"
_SUBSTITUTION = r"\$\([^()]*\)|`[^`]*`"
_SCRIPT = r"""(?s)(\S*sh(?: [-\w]+)*? -\w*c) (?:'([^']*)'|"([^"]*)")"""


def hides_failure(command: str) -> bool:
    """Whether the last step succeeds whatever came before it, as in `test | tee log`."""
    line = re.sub(_SUBSTITUTION, "_", command.strip())
    options = ""
    if wrapped := re.fullmatch(_SCRIPT, line):
        options, line = wrapped[1], (wrapped[2] or wrapped[3] or "").strip()
    if re.search(r"(?<!\\)&$", line):
        return True
    if re.search(r"\bexit\b(?! 0)", line):  # The author passes failures on by hand.
        return False
    stops = re.search(r"\bset -\w*e|errexit", line) or re.search(r" -\w*e", options)
    return bool(
        re.search(rf"\|\|\s*{_SUCCESS}{_REST}", line)
        or (not stops and re.search(rf"(?<!\\)[;\n]\s*{_SUCCESS}{_REST}", line))
        or ("pipefail" not in options + line and re.search(_FILTER, line))
    )


def may_hide_failure(command: str) -> bool:
    """Whether it hides a failure, or has several lines of which only the last one counts."""
    has_lines = "\n" in command.strip().replace("\\\n", "")
    return hides_failure(command) or (has_lines and not re.search(r"\bset -\w*e", command))
