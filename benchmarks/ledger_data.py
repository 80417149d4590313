"""A large ledger as Rewind 0.1.0 leaves it: 100,000 events, 35,000 records, and their evidence.

Short events, text that is not ASCII, and records whose keys are in Rewind's order rather than the
journal's all make the audit slower beside `json.loads`, so the ledger has all three.
"""

from __future__ import annotations

import os
import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from golden_hooks.ledger.disk import rebuild
from golden_hooks.ledger.disk.folder import LedgerFolder
from golden_hooks.ledger.disk.lock import locked
from golden_hooks.ledger.disk.writer import transaction
from golden_hooks.ledger.format import events, names, records
from golden_hooks.ledger.format.canonical import sha
from golden_hooks.ledger.format.events import Head
from golden_hooks.ledger.format.projection import Projection

Fields = dict[str, Any]
Draft = tuple[str, str, Fields]
_VARIABLES = ["APP_DB_POOL", "APP_REGION", "CI", "HOME", "LANG", "NODE_ENV", "PATH", "TZ"]
_MESSAGES = [
    "connect ECONNREFUSED db.example:{}",
    "● checkout \u203a applies the discount: expected {} €",
    "Verbindung zu Port {} ungültig",
    "无法连接到端口 {}",
    "⚠\ufe0f порт {} занят 🚨",
]
_FAILURES = 5000
"""How many different failures there are. The rest recur, and share their evidence."""


def write_ledger(folder: str | os.PathLike[str], events: int) -> None:
    """Create `.rewind` in `folder`."""
    ledger = LedgerFolder(os.fspath(folder))
    with locked(ledger):
        rebuild.replace_journal(ledger, _lines(ledger, events), {})


def append_events(folder: str | os.PathLike[str], events: int) -> None:
    """Go on as the ledger began, through our own writer."""
    with transaction(LedgerFolder(os.fspath(folder))) as ledger:
        for draft in islice(_drafts(ledger.state.highest_incident), events):
            ledger.append(*draft)


def _lines(ledger: LedgerFolder, count: int) -> Iterator[bytes]:
    """Also write the evidence, and the records of the events as they are before they are sorted."""
    head = Head()
    with Projection() as projection:
        for kind, incident, payload in islice(_drafts(0), count):
            event = events.seal(head, kind, incident, payload)
            head, line = Head.of(event), events.encode(event)
            projection.apply(event, len(line))
            if (name := payload.get("evidenceRef")) and not ledger.has(name):
                Path(ledger.place(name)).write_bytes(payload["stderrSnippet"].encode())
            yield line
        for incident in projection:
            record = records.polished(projection.draft(incident))
            Path(ledger.place(names.record(incident))).write_bytes(record)


def _drafts(incident: int) -> Iterator[Draft]:
    """Of 20 events, 7 open an incident. One attempt in 20 goes back to a much older one."""
    chance = random.Random(incident)
    attempts: dict[int, int] = {}
    first = incident + 1
    while True:
        incident += 1
        yield "failure.observed", str(incident), _failure(incident, chance)
        if chance.random() < 13 / 14:
            target = chance.randint(first, incident) if chance.random() < 0.05 else incident
            attempts[target] = attempts.get(target, 0) + 1
            yield "recovery.proposed", str(target), _attempt(attempts[target], chance)
            yield "verification.run", str(target), _run(attempts[target], chance)


def _failure(incident: int, chance: random.Random) -> Fields:
    failure = incident % _FAILURES
    message = _MESSAGES[failure % len(_MESSAGES)].format(failure)
    frames = [_frame(depth, failure) for depth in range(failure % 4)]
    output = f"Error: {message}\n" + "".join(f"    {frame['raw']}\n" for frame in frames)
    diagnostic = _diagnostic(message, frames)
    if frames and failure % 7 < 2:
        diagnostic["nestedCause"] = _diagnostic("Invalid URL", frames[:1])
    return {
        "command": "npm",
        "args": ["test"],
        "fullCommand": "npm test",
        "cwd": "/home/zoë/app",
        "durationMs": chance.randrange(20, 9000),
        "exitCode": 1,
        "signal": None,
        "fingerprint": sha(output)[:16],
        "normalizedError": output.strip(),
        "evidenceHash": sha(output),
        "evidenceRef": names.evidence(sha(output)),
        "stderrSnippet": output,
        "stdoutSnippet": "",
        "isTruncated": False,
        "diagnostic": diagnostic,
        "environment": {
            "platform": "linux",
            "arch": "x64",
            "osRelease": "6.1.0",
            "nodeVersion": "v20.11.0",
            "nodeMajor": 20,
            "totalEnvVars": len(_VARIABLES),
            "envKeys": _VARIABLES,
            "envKeysHash": sha(",".join(_VARIABLES))[:16],
            "safeValues": {"CI": "true", "NODE_ENV": "test", "TZ": "UTC"},
            "fingerprint": "0bb20279e76683a2",
        },
        "git": {
            "isGit": True,
            "gitDir": "/home/zoë/app/.git",
            "headCommit": sha(str(incident // 9))[:40],
            "ref": "refs/heads/main",
            "branch": "main",
            "detached": False,
            "workingTreeState": "unverified",
        },
        "regressionOf": None,
    }


def _frame(depth: int, failure: int) -> Fields:
    file, line = f"/home/zoë/app/module{depth}.js", failure % 900 + depth
    place = {"function": f"step{depth}", "file": file, "line": line, "column": 11}
    return place | {"raw": f"at step{depth} ({file}:{line}:11)"}


def _diagnostic(message: str, frames: list[Fields]) -> Fields:
    """Without frames, that of an output in no known language."""
    top, confidence = (frames[0], "EXACTLY_PARSED") if frames else ({}, "UNKNOWN")
    fields = ("language", "errorType", "errorCode", "location", "message")
    return {
        "language": "node" if frames else None,
        "runtime": "v8" if frames else None,
        "errorType": "Error" if frames else None,
        "errorCode": None,
        "message": message,
        "sourceFile": top.get("file"),
        "line": top.get("line"),
        "column": top.get("column"),
        "stackFrames": frames,
        "nestedCause": None,
        "confidence": confidence,
        "confidenceByField": dict.fromkeys(fields, confidence),
        "rawEvidenceSnippet": f"Error: {message}",
    }


def _attempt(number: int, chance: random.Random) -> Fields:
    said = {
        "cause": chance.choice(["Pool size was 1", "Délai trop court", "接続プールが小さい"]),
        "change": "Set APP_DB_POOL to 20",
        "verifyCmd": "npm test",
    }
    changes = {"files": ["config/db.json"], "count": 1, "provenance": "AUTOMATICALLY_OBSERVED"}
    return {
        "attemptId": number,
        **said,
        **{f"{key}Provenance": "USER_REPORTED" for key in said},
        "isFixed": False,
        "status": "PROPOSED",
        "evidenceQuality": "USER_REPORTED",
        "isExternal": False,
        "externalVerification": None,
        "observedChanges": chance.choice([changes, None]),
    }


def _run(attempt: int, chance: random.Random) -> Fields:
    passed = chance.random() < 0.6
    output = f"✔ {chance.randrange(900)} passing" + ("" if passed else "\n✖ 1 failing")
    return {
        "attemptId": attempt,
        "runId": 1,
        "command": "npm test",
        "exitCode": int(not passed),
        "durationMs": chance.randrange(20, 9000),
        "output": output,
        "outputHash": sha(output),
        "environmentFingerprint": "0bb20279e76683a2",
        "result": "PASSED" if passed else "FAILED",
        "provenance": "DIRECTLY_VERIFIED",
        "evidenceQuality": "DIRECT",
    }
