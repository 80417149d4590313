"""The git hook stages that golden-hooks uses, and the command that runs it at each."""

from __future__ import annotations

import re

STAGES = {
    "golden-hooks": "pre-commit",
    "golden-trailer": "commit-msg",
    "golden-hooks-push": "pre-push",
}
"""The stage of each hook id that `init` installs."""
_SUBCOMMANDS = {
    "pre-commit": "(?:hook pre-commit|verify)",
    "commit-msg": "hook commit-msg",
    "pre-push": "hook pre-push",
}


def calls_us(command: str, stage: str) -> bool:
    """Whether a command line contains the golden-hooks command for this stage.

    With an `--only` that leaves out the markers it does not count: an unmarked rewrite would pass.
    """
    call = rf"golden.hooks\S* {_SUBCOMMANDS[stage]}(?![^;&|\n]*--only[ =](?!\S*markers))"
    return re.search(call, command) is not None
