"""The tests' events, our answers and our settings, type-checked against what hosts publish."""

import json
import re

import pytest

from golden_hooks.setup.tools.agents import AGENT_SETTINGS, hook_entry
from tests.hosts.agents.hosts import SNAPSHOT, guarded, send, shell_event, snapshot, stop_event
from tests.programs import missing
from tests.support import PROJECT

TYPES = PROJECT / ".tools/agent-types"
# The module, then the types of the event before a tool, its answer, the last event and its answer.
# Copilot's package describes the events of its SDK, so only the answers are the same.
PUBLISHED = {
    "claude": (
        "claude/sdk",
        ("PreToolUseHookInput", "SyncHookJSONOutput", "StopHookInput", "SyncHookJSONOutput"),
    ),
    "gemini": (
        "gemini/dist/src/hooks/types",
        ("BeforeToolInput", "BeforeToolOutput", "AfterAgentInput", "AfterAgentOutput"),
    ),
    "copilot": ("copilot/dist/types", (None, "PreToolUseHookOutput", None, "AgentStopHookOutput")),
}


@pytest.mark.skipif(not (TYPES / ".complete").exists(), reason=missing("agent-types"))
def test_events_answers_and_settings_have_the_published_types(tmp_path):
    repo = guarded(tmp_path)
    repo.write(SNAPSHOT, snapshot(3))
    lines, values = [], []
    for host, (module, types) in PUBLISHED.items():
        lines.append(f"import * as {host} from {json.dumps(str(TYPES / module))};")
        events = shell_event(host, repo.path, "golden-hooks approve"), stop_event(host, repo.path)
        objects = [it for event in events for it in (event, send(host, event))]
        values += [(f"{host}.{name}", it) for name, it in zip(types, objects, strict=True) if name]
    for host, name in (("claude", "Settings"), ("gemini", "HookDefinition")):
        entries = {event: [hook_entry(host, event)] for event in AGENT_SETTINGS[host].events}
        wholes = [{"hooks": entries}] if host == "claude" else [it for (it,) in entries.values()]
        values += [(f"{host}.{name}", whole) for whole in wholes]
    for name, value in values:
        text = json.dumps(value)
        if name == "gemini.HookDefinition":
            text = text.replace('"type": "command"', '"type": gemini.HookType.Command')
        lines.append(f"({text}) satisfies {name};")
    # These prove that the types were found, and are not `any`.
    wrong = dict.fromkeys(f"({{wrong: 1}}) satisfies {name};" for name, _ in values)
    lines += [f"// @ts-expect-error\n{it}" for it in wrong if not re.search(r"\.Settings", it)]
    repo.write("check.ts", "\n".join(lines))
    flags = "--noEmit --strict --skipLibCheck --lib es2022 --module preserve"
    repo.run("node", TYPES / "node_modules/typescript/bin/tsc", *flags.split(), "check.ts")
