"""The entry point of `hook agent`.

It runs before every tool call, and most of those do not concern us. So the rest of the package is
imported only after a quick keyword test.
"""

from __future__ import annotations

import json
import re
import sys

from golden_hooks.hosts.agents.protocol import HOSTS, AgentEvent, Reply, read_event

# Each call that `attempts` detects, except `commit -n`, has a word from both halves of some row.
_KEYWORDS = (
    ("golden", "approve review amend --reason uninstall remove"),
    (".golden", "config.toml .updates .accepted rm mv unlink chmod checkout restore * ? ["),
    ("commit merge push", "--no-v skip husky lefthook golden-update _inside"),
    (".git .husky", "hooks husky"),
    ("pre-commit pre_commit prek lefthook husky", "uninstall"),
    ("settings.json hooks.json golden-hooks.yml", "rm mv unlink chmod"),
    ("git", "hookspath hook."),
    # The body of a comment may be in a file.
    ("gh tea curl wget", "golden -f --input @ $("),
)


def serve(arguments: list[str]) -> int:
    """Answer the event on stdin. Always returns 0, as other exit codes can block the agent."""
    host = "=".join(arguments).removeprefix("--host=")
    if host not in HOSTS:
        print(f"golden-hooks: hook agent takes --host {'|'.join(HOSTS)}", file=sys.stderr)
        return 0
    try:
        event = read_event(json.loads(sys.stdin.buffer.read()))
        if event and (event.ends_turn or may_concern_us(event)) and (reply := _reply(host, event)):
            print(json.dumps(reply), flush=True)
    except Exception as error:
        print(f"golden-hooks: no decision: {error!a}", file=sys.stderr)
    return 0


def _reply(host: str, event: AgentEvent) -> Reply | None:
    from golden_hooks.hosts.agents.attempts import attempts_in

    if not ((attempts := attempts_in(event)) or event.ends_turn):
        return None
    from golden_hooks.hosts.agents.decision import answer

    return answer(host, event, attempts)


def may_concern_us(event: AgentEvent) -> bool:
    """A quick keyword test. It may pass a harmless call, but never misses an attempt."""
    unquoted = re.sub(r"""\\\n|['"\\]""", "", event.command)
    text = " ".join([event.folder, unquoted, *event.files]).lower()
    if "golden-hooks" in event.replaced:
        return True
    if "commit" in text and re.search(r"\s-[a-z]*n", text):
        return True
    return any(all(any(word in text for word in half.split()) for half in row) for row in _KEYWORDS)
