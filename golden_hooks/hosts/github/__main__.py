"""What the two action.yml files run: `python -m golden_hooks.hosts.github STEP`."""

import sys

from golden_hooks.cli.dispatch import guarded
from golden_hooks.common.errors import UsageError
from golden_hooks.hosts.github import steps
from golden_hooks.hosts.github.approval.step import approve

_STEPS = {
    "fetch": steps.fetch,
    "verify": steps.verify,
    "link": steps.link,
    "comment": steps.comment,
    "approve": approve,
}


def _run() -> int:
    if len(sys.argv) != 2 or sys.argv[1] not in _STEPS:
        raise UsageError("no such step of the Action", f"choose from {', '.join(_STEPS)}")
    return _STEPS[sys.argv[1]]()


if __name__ == "__main__":
    sys.exit(guarded("golden-hooks", _run))
