"""Audit the ledger: event hashes, chain, checkpoint, records and evidence.

Nothing is repaired or written. For what only git history can show, use golden-hooks verify.
"""

from __future__ import annotations

import argparse
import os

from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.console import say
from golden_hooks.cli.progress import shown_progress
from golden_hooks.cli.rewind._console import print_json
from golden_hooks.common.text import counted
from golden_hooks.ledger.audit.full import Audit
from golden_hooks.ledger.disk.folder import LedgerFolder, audit_folder
from golden_hooks.ledger.format import names
from golden_hooks.ledger.format.faults import Fault

EXAMPLE = "rewind verify-integrity --json"


def configure(parser: Parser) -> None:
    """The command has no options of its own."""


def run(args: argparse.Namespace) -> int:
    folder = LedgerFolder(args.root)
    with shown_progress():
        verdict = audit_folder(folder)
    status = "TRUSTED" if verdict.trusted else "UNTRUSTED"
    if args.json:
        trust = {"status": status, "isTrusted": verdict.trusted}
        print_json(trust | {"report": trust | _report(folder, verdict)})
    elif not os.path.isdir(folder.location):
        say(f"{status}: nothing to audit, as there is no ledger at {folder.location}")
    else:
        _describe(status, verdict)
    return 0 if verdict.trusted else 1


def _describe(status: str, verdict: Audit) -> None:
    for fault in verdict.faults:
        say(f"error {fault.place}: {fault.message} [{fault.kind}]")
        say(f"  {fault.hint()}")
    if verdict.lagging:
        say(f"warning {names.CHECKPOINT}: {verdict.lag}")
        say("  run: rewind rebuild")
    counts = (
        counted(verdict.events, "event"),
        counted(verdict.records, "record"),
        counted(verdict.evidence, "evidence file"),
    )
    say(f"{status}: examined {', '.join(counts)}")


def _report(folder: LedgerFolder, verdict: Audit) -> dict[str, object]:
    claimed, drifted = verdict.checkpoint, verdict.faults_in(names.RECORDS)
    malformed = [f for f in verdict.faults_in(names.JOURNAL) if f.kind == "MALFORMED_RECORD"]
    quarantined = [name.partition("/")[2] for name in folder.listing(names.QUARANTINE)]
    return {
        "journal": {
            "examined": verdict.events,
            "valid": verdict.valid_events,
            "malformedCount": len(malformed),
            "chainIntact": verdict.chain_intact,
            "headSequence": verdict.head.sequence,
            "headChainHash": verdict.head.chain_hash,
        },
        "checkpoint": {
            "present": folder.has(names.CHECKPOINT),
            "matches": claimed == verdict.head and not verdict.faults_in(names.CHECKPOINT),
            "lagging": verdict.lagging,
            "headSequence": claimed and claimed.sequence,
            "headChainHash": claimed and claimed.chain_hash,
        },
        "projections": {
            "examined": verdict.records,
            "consistent": verdict.records - verdict.wrong_records,
            "driftCount": len(drifted),
        },
        "evidence": {"examined": verdict.evidence},
        "quarantine": {"count": len(quarantined), "files": quarantined},
        "firstInvalidEvent": next((_error(f) for f in verdict.faults if f.line), None),
        "errors": list(map(_error, verdict.faults)),
    }


def _error(fault: Fault) -> dict[str, object]:
    where = {"lineNumber": fault.line, "sequence": fault.sequence, "incidentId": fault.incident}
    known = {key: value for key, value in where.items() if value is not None}
    said = {"type": fault.kind, "message": fault.message, "file": fault.file}
    return {**said, **known, "hint": fault.hint()}
