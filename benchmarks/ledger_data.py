"""A large, realistic ledger: 100,000 events are about 190 MB and 35,000 records."""

from __future__ import annotations

import os
import random
from collections.abc import Iterator
from typing import Any

from golden_hooks.ledger.disk import rebuild
from golden_hooks.ledger.disk.folder import LedgerFolder
from golden_hooks.ledger.disk.lock import locked
from golden_hooks.ledger.disk.writer import transaction
from golden_hooks.ledger.format import events, names
from golden_hooks.ledger.format.canonical import sha
from golden_hooks.ledger.format.events import Head

Draft = tuple[str, str, dict[str, Any]]
_VARIABLES = [
    "CI", "COLORTERM", "DATABASE_URL", "EDITOR", "HOME", "LANG", "LOGNAME", "NODE_ENV", "PATH",
    "PWD", "SHELL", "SHLVL", "SSH_AUTH_SOCK", "TERM", "TMPDIR", "TZ", "USER", "XDG_RUNTIME_DIR",
]  # fmt: skip


def write_ledger(folder: str | os.PathLike[str], events: int) -> None:
    """Create `.rewind` in `folder`, as our own writer would leave it. No evidence is kept."""
    ledger = LedgerFolder(os.fspath(folder))
    with locked(ledger):
        rebuild.replace_journal(ledger, _lines(events), {})


def append_events(folder: str | os.PathLike[str], events: int) -> None:
    """Go on as the ledger began, through the real writer."""
    with transaction(LedgerFolder(os.fspath(folder))) as ledger:
        drafts = _drafts(ledger.state.highest_incident)
        for _ in range(events):
            ledger.append(*next(drafts))


def _lines(count: int) -> Iterator[bytes]:
    head, drafts = Head(), _drafts(0)
    for _ in range(count):
        event = events.seal(head, *next(drafts))
        head = Head.of(event)
        yield events.encode(event)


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
            yield "recovery.proposed", str(target), _attempt(attempts[target])
            yield "verification.run", str(target), _run(attempts[target], chance)


def _failure(incident: int, chance: random.Random) -> dict[str, Any]:
    message = f"connect ECONNREFUSED 127.0.0.1:{chance.randrange(1024, 65536)}"
    frames = [
        {"function": f"step{depth}", "file": f"/srv/app/src/module{depth}.js", "line": line}
        | {"column": 11, "raw": f"at step{depth} (/srv/app/src/module{depth}.js:{line}:11)"}
        for depth, line in enumerate(chance.sample(range(1, 900), 9))
    ]
    output = f"Error: {message}\n" + "".join(f"    {frame['raw']}\n" for frame in frames)
    return {
        "command": "npm",
        "args": ["test", "--", f"suite-{incident % 500}"],
        "fullCommand": f"npm test -- suite-{incident % 500}",
        "cwd": "/srv/app",
        "durationMs": chance.randrange(20, 9000),
        "exitCode": 1,
        "signal": None,
        "fingerprint": sha(f"{incident % 5000}")[:16],
        "normalizedError": output.strip(),
        "evidenceHash": sha(output),
        "evidenceRef": names.evidence(sha(output)),
        "stderrSnippet": output,
        "stdoutSnippet": "",
        "isTruncated": False,
        "diagnostic": _diagnostic(message, frames),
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
            "gitDir": "/srv/app/.git",
            "headCommit": sha(str(incident // 9))[:40],
            "ref": "refs/heads/main",
            "branch": "main",
            "detached": False,
            "workingTreeState": "unverified",
        },
        "regressionOf": None,
    }


def _diagnostic(message: str, frames: list[dict[str, Any]]) -> dict[str, Any]:
    fields = ("language", "errorType", "errorCode", "location", "message")
    return {
        "language": "node",
        "runtime": "v8",
        "errorType": "Error",
        "errorCode": "ECONNREFUSED",
        "message": message,
        "sourceFile": frames[0]["file"],
        "line": frames[0]["line"],
        "column": 11,
        "stackFrames": frames,
        "nestedCause": None,
        "confidence": "EXACTLY_PARSED",
        "confidenceByField": dict.fromkeys(fields, "EXACTLY_PARSED"),
        "rawEvidenceSnippet": f"Error: {message}",
    }


def _attempt(number: int) -> dict[str, Any]:
    said = {
        "cause": "The database was not up yet",
        "change": "Wait for it",
        "verifyCmd": "npm test",
    }
    return {
        "attemptId": number,
        **said,
        **{f"{key}Provenance": "USER_REPORTED" for key in said},
        "isFixed": False,
        "status": "PROPOSED",
        "evidenceQuality": "USER_REPORTED",
        "isExternal": False,
        "externalVerification": None,
        "observedChanges": None,
    }


def _run(attempt: int, chance: random.Random) -> dict[str, Any]:
    passed = chance.random() < 0.6
    output = f"{chance.randrange(900)} passing" + ("" if passed else "\n1 failing")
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
