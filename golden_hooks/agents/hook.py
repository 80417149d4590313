"""Answer one event. Most events are none of our business, and those import only `json`."""

from __future__ import annotations

import json
import re
import sys

from golden_hooks.agents.events import AgentEvent, read_event
from golden_hooks.agents.hosts import HOSTS

# Whatever `attempts` can find holds one of these, once quotes and backslashes are dropped.
_CLUES = (
    r"golden[-_.]?(?:hooks|update)|\.golden/|(?<![\w*])\.golden|\.git\b|\.husky|hookspath"
    r"|--no-v|skip|husky|lefthook|uninstall"
)


def serve(host: str) -> int:
    """Always returns 0: a host takes any other exit code for an order to block."""
    if host not in HOSTS:
        print(f"golden-hooks: --host must be one of {', '.join(HOSTS)}", file=sys.stderr)
        return 0
    try:
        event = read_event(json.loads(sys.stdin.buffer.read()))
        if event and (event.ends_turn or has_clue(event)):
            from golden_hooks.agents.decision import answer

            if reply := answer(host, event):
                print(json.dumps(reply), flush=True)
    except Exception as error:
        print(f"golden-hooks: no decision: {error!a}", file=sys.stderr)
    return 0


def has_clue(event: AgentEvent) -> bool:
    """A quick and generous test of whether a tool call may concern us."""
    command = re.sub(r"""\\\n|['"\\]""", "", event.command)
    text = " ".join([event.folder, command, *event.files]).lower().replace("\\", "/")
    return bool(re.search(_CLUES, text) or ("commit" in text and re.search(r"\s-[a-z]*n", text)))
