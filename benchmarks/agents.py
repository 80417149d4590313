"""What the hook costs a coding agent on a tool call that does not concern the guard."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import SCRIPTS, Job, Row, measure


def agent(scratch: Path) -> Iterator[Row]:
    call = {"tool_name": "Bash", "tool_input": {"command": "npm test && git commit -am 'Add tax'"}}
    event = scratch / "event.json"
    event.write_text(json.dumps({"hook_event_name": "PreToolUse", "cwd": "/project", **call}))
    python, ours = measure(
        Job((sys.executable, "-c", "pass"), scratch),
        Job((SCRIPTS / "golden-hooks", "hook", "agent", "--host", "claude"), scratch, stdin=event),
        rounds=25,
    )
    work = f"`hook agent`, on an unrelated command: {ours}"
    yield Row(work, f"`python -c pass`: {python}", ours.seconds / python.seconds, 2.5)


GROUPS = (agent,)
