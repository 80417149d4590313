"""Detect changed conditions that may make a fix stale. New commits alone never count."""

from __future__ import annotations

import re
from collections.abc import Iterator

from golden_hooks.rewind.incidents import Fields, Incident, string, strings

_VERSION_KEYS = {"Node": "nodeVersion", "Python": "pythonVersion"}
_COMMONPLACE = ("PATH", "PORT", "NODE_ENV")


def major_versions(environment: Fields) -> dict[str, str]:
    """Each runtime's major version; empty if unknown.

    Python's includes the minor number, because 3.12 removes features of 3.11.
    """
    node = re.match(r"v?(\d+)", string(environment.get("nodeVersion")))
    return {
        "Node": string(environment.get("nodeMajor")) or (node[1] if node else ""),
        "Python": ".".join(string(environment.get("pythonVersion")).split(".")[:2]),
    }


def staleness(incident: Incident, present: Fields) -> Fields:
    diffs = list(_differences(incident.environment, present))
    diffs += [_diff(name, "set", "unset", True) for name in _lost_variables(incident, present)]
    reasons = [
        f"{diff['field']} was {diff['recorded']} and is now {diff['current']}"
        for diff in diffs
        if diff["isRelevant"]
    ]
    level = "RELEVANT_CHANGE" if reasons else "MINOR_CHANGE" if diffs else "IDENTICAL"
    return {"isStale": bool(reasons), "level": level, "reasons": reasons, "diffs": diffs}


def _differences(recorded: Fields, present: Fields) -> Iterator[Fields]:
    for key in ("platform", "arch"):
        then, now = string(recorded.get(key)), string(present.get(key))
        if then and now and then != now:
            yield _diff(key, then, now, True)
    for runtime, key in _VERSION_KEYS.items():
        majors = [major_versions(side)[runtime] for side in (recorded, present)]
        then, now = string(recorded.get(key)), string(present.get(key))
        if all(majors) and majors[0] != majors[1]:
            yield _diff(runtime, then or majors[0], now, True)
        elif then and now and then != now:
            yield _diff(runtime, then, now, False)


def _lost_variables(incident: Incident, present: Fields) -> list[str]:
    """The environment variables that the latest fix names and that are no longer set."""
    last = incident.attempts[-1] if incident.attempts else None
    if last is None or not last.change:
        return []
    named = set(re.findall(r"\b[A-Z0-9_]{4,30}\b", f"{last.change} {last.cause}", re.ASCII))
    lost = set(strings(incident.environment.get("envKeys"))) - set(present["envKeys"])
    return sorted(named.intersection(lost).difference(_COMMONPLACE))


def _diff(field: str, recorded: str, current: str, is_relevant: bool) -> Fields:
    return {"field": field, "recorded": recorded, "current": current, "isRelevant": is_relevant}
