"""Record attempts to fix an incident, and the results of verifying them."""

from __future__ import annotations

from golden_hooks.common.errors import UsageError
from golden_hooks.common.exit_status import hides_failure, may_hide_failure
from golden_hooks.ledger.format import replay
from golden_hooks.ledger.format.canonical import sha
from golden_hooks.ledger.format.faults import LedgerError
from golden_hooks.ledger.format.values import trim, utf8
from golden_hooks.rewind import surroundings
from golden_hooks.rewind.commands import (
    WORKSPACE,
    redact_command,
    runnable,
    unexpanded,
    unexpanded_argument,
    words_of,
)
from golden_hooks.rewind.incidents import Fields, Incident, RecoveryAttempt
from golden_hooks.rewind.memory import Memory
from golden_hooks.rewind.output import clean, snippet
from golden_hooks.rewind.passthrough import CommandOutcome
from golden_hooks.rewind.recording import storable
from golden_hooks.secrets.detector import LABEL_START
from golden_hooks.secrets.redaction import Redactor

_HIDES_FAILURE = "ends with a step that succeeds even after a failure, so it cannot verify a fix"


def proposal(cause: str, change: str, command: str, *, fixed: bool = False) -> Fields:
    """Build the redacted payload of a `recovery.proposed` event, without the attempt's number."""
    redactor = Redactor([cause, change, command])
    texts = {
        "cause": storable(cause, redactor).strip() or None,
        "change": storable(change, redactor).strip() or None,
        "verifyCmd": redact_command(clean(utf8(command).decode())).strip() or None,
    }
    return {
        **texts,
        **{f"{key}Provenance": text and "USER_REPORTED" for key, text in texts.items()},
        "isFixed": fixed,
        "status": "FIXED" if fixed else "PROPOSED",
        "evidenceQuality": "USER_REPORTED" if texts["change"] and not fixed else "UNVERIFIED",
        "isExternal": False,
        "externalVerification": None,
        "observedChanges": None,
    }


def propose(memory: Memory, typed: str, payload: Fields) -> Incident:
    """Append an attempt to the incident whose id is `typed`, and return the updated incident."""
    if not any(payload[key] for key in ("cause", "change", "verifyCmd")):
        raise UsageError("nothing to record", "give --cause, --change or --verify-cmd")
    if payload["verifyCmd"]:
        runnable(payload["verifyCmd"])
    require_open(memory.find(typed))
    observed = {"observedChanges": Redactor().value(surroundings.observed_changes(memory.root))}
    with memory.writing() as pending:
        incident = require_open(memory.find(typed))
        number = {"attemptId": len(incident.attempts) + 1}
        pending.append(replay.PROPOSAL, incident.id, payload | observed | number)
    return _with_attempts(memory.find(incident.id), number["attemptId"])


def _with_attempts(incident: Incident, count: int) -> Incident:
    """Keep the first `count` attempts, dropping any that another process has added since."""
    return incident._replace(attempts=incident.attempts[:count])


def require_open(incident: Incident) -> Incident:
    if incident.is_recovered:
        cause = f"incident {incident.id} is already recovered, and sealed"
        raise UsageError(cause, "if the failure is back, record it with rewind run")
    return incident


def attempt_to_verify(incident: Incident) -> RecoveryAttempt:
    """Return the newest attempt that has a command. Raise UsageError if it must not be run."""
    require_open(incident)
    again = f"rewind recover {incident.id} --change TEXT --verify-cmd COMMAND"
    attempt = next(
        (attempt for attempt in reversed(incident.attempts) if attempt.verify_command), None
    )
    if attempt is None:
        raise UsageError(f"incident {incident.id} has no command to verify with", f"run: {again}")
    later = incident.attempts[incident.attempts.index(attempt) :]
    newest = next((other for other in reversed(later) if other.change), attempt)
    if attempt.has_failed and newest.change != attempt.change:
        # A pass would be credited to the change that has already failed.
        cause = f"attempt {newest.id} has no command, and that of attempt {attempt.id} has failed"
        raise UsageError(cause, f"record the new change with its command: {again}")
    if lost_a_credential(attempt):
        cause = f"a credential was redacted from the command of attempt {attempt.id}"
        raise UsageError(cause, f"record one that reads it from the environment: {again}")
    if hides_failure(command_of(attempt)):
        cause = f"the command of attempt {attempt.id} {_HIDES_FAILURE}"
        raise UsageError(cause, f"record one without that step: {again}")
    return attempt


def lost_a_credential(attempt: RecoveryAttempt) -> bool:
    """Whether redaction changed the command, so that it can no longer be run."""
    return LABEL_START in attempt.verify_command


def require_no_shell_needed(attempt: RecoveryAttempt) -> None:
    """Refuse a command that needs a shell: unexpanded, `test -n "$NAME"` always passes."""
    if word := unexpanded_argument(command_of(attempt)):
        raise UsageError(
            f"only a shell would expand {redact_command(word)}, so the command was not run",
            f"run: rewind verify {attempt.incident} --shell; or record it in single quotes",
        )


def shell_warning(attempt: RecoveryAttempt) -> str | None:
    """Warn of shell syntax that has no effect without `--shell`."""
    if word := unexpanded_argument(command_of(attempt)):
        return f"rewind: warning: {word} in the command needs rewind verify --shell"
    if found := unexpanded(command_of(attempt)):
        return f"rewind: warning: without --shell, {found} in the command is taken literally"
    return None


def exit_code_warning(attempt: RecoveryAttempt) -> str | None:
    """Warn of a command whose false pass would seal the incident."""
    if hides_failure(command_of(attempt)):
        return f"rewind: warning: the command {_HIDES_FAILURE}"
    if not may_hide_failure(command_of(attempt)):
        return None
    return "rewind: warning: only the exit code of the last step counts, which may hide a failure"


def command_of(attempt: RecoveryAttempt, root: str = ".") -> str:
    """The verify command, with a bundle's `<WORKSPACE_ROOT>` replaced by the path `root`."""
    return attempt.verify_command.replace(WORKSPACE, root)


def may_be_imported(incident: Incident, attempt: RecoveryAttempt) -> bool:
    """Whether the attempt may come from a bundle, so that the user must allow its command.

    Only an imported attempt that was verified elsewhere is marked as such. The others are
    recognised by their incident, which lacks the `envKeys` that every local failure has.
    """
    unmarked = attempt.fields["evidenceQuality"] != "USER_REPORTED"
    return attempt.is_imported or (unmarked and "envKeys" not in incident.environment)


def record_run(
    memory: Memory, attempt: RecoveryAttempt, command: str, folder: str, outcome: CommandOutcome
) -> Incident:
    """Append the outcome of the attempt's command, and return the updated incident."""
    payload = _run_payload(memory.root, command, folder, outcome)
    with memory.writing() as pending:
        incident = memory.find(attempt.incident)
        current = next((other for other in incident.attempts if _is_same(other, attempt)), None)
        if current is None:
            cause = f"incident {incident.id} was renumbered while its command ran"
            raise LedgerError(cause, "look it up with rewind history, and verify it again")
        number = current.fields["id"]
        # An attempt's result never changes, so a second run is recorded as a new attempt.
        if current.runs or current.has_failed:
            number = len(incident.attempts) + 1
            pending.append(replay.PROPOSAL, incident.id, _repeated(current) | {"attemptId": number})
        pending.append(replay.RUN, incident.id, payload | {"attemptId": number, "runId": 1})
    return memory.find(incident.id)


def _is_same(one: RecoveryAttempt, other: RecoveryAttempt) -> bool:
    keys = ("id", "createdAt", "verifyCmd")
    return all(one.fields[key] == other.fields[key] for key in keys)


def _repeated(attempt: RecoveryAttempt) -> Fields:
    origin = {key: attempt.fields[key] for key in ("isExternal", "externalVerification")}
    return {**proposal(*attempt.approach), **Redactor().value(origin)}


def _run_payload(root: str, command: str, folder: str, outcome: CommandOutcome) -> Fields:
    redactor = Redactor(command)
    streams = (trim(storable(stream, redactor)) for stream in (outcome.stdout, outcome.stderr))
    output = snippet("\n".join(filter(None, streams)))
    setting = surroundings.setting(folder, root, next(iter(words_of(command)), ""))
    return {
        "command": redact_command(command),
        "exitCode": outcome.stored_code,
        "durationMs": outcome.duration_ms,
        "output": output,
        "outputHash": sha(output),
        "environmentFingerprint": setting["environment"]["fingerprint"],
        "result": "FAILED" if outcome.exit_code else "PASSED",
        "provenance": "DIRECTLY_VERIFIED",
        "evidenceQuality": "DIRECT",
        **redactor.value(setting),
    }
