"""How each host is told to ask the person, to deny a call, and to go on with a turn.

No answer ever says `allow`, which would skip the host's own prompt.
"""

from __future__ import annotations

from golden_hooks.hosts.agents.events import AgentEvent

Reply = dict[str, object]


class Claude:
    def can_ask(self, event: AgentEvent) -> bool:
        return True

    def before_tool(self, decision: str, text: str) -> Reply:
        """`decision` is `ask` or `deny`."""
        fields = {"permissionDecision": decision, "permissionDecisionReason": text}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}

    def go_on(self, text: str) -> Reply:
        return {"decision": "block", "reason": text}


class Codex(Claude):
    def can_ask(self, event: AgentEvent) -> bool:
        return False  # It takes `ask` for a failed hook, and runs the call.


class Gemini(Claude):
    def before_tool(self, decision: str, text: str) -> Reply:
        # Its prompt shows only `systemMessage`.
        return {"decision": decision, "reason": text, "systemMessage": text}

    def go_on(self, text: str) -> Reply:
        return {"decision": "deny", "reason": text}


class Cursor(Claude):
    def can_ask(self, event: AgentEvent) -> bool:
        return event.name == "beforeshellexecution"  # It ignores `ask` in `preToolUse`.

    def before_tool(self, decision: str, text: str) -> Reply:
        return {"permission": decision, "user_message": text, "agent_message": text}

    def go_on(self, text: str) -> Reply:
        return {"followup_message": text}


class Copilot(Claude):
    def before_tool(self, decision: str, text: str) -> Reply:
        return {"permissionDecision": decision, "permissionDecisionReason": text}


HOSTS = {
    "claude": Claude(),
    "codex": Codex(),
    "gemini": Gemini(),
    "cursor": Cursor(),
    "copilot": Copilot(),
}


def sender(named: str, event: AgentEvent) -> str:
    """The host that really sent the event: Cursor and Copilot also run Claude's hooks."""
    keys = event.fields.keys()
    if "cursor_version" in keys:
        return "cursor"
    stamped = "timestamp" in keys and keys.isdisjoint(("tool_use_id", "permission_mode"))
    return "copilot" if named == "claude" and stamped else named
