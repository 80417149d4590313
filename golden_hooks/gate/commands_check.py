"""The `commands` check: the project's own commands and `verify` must all succeed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from golden_hooks import engine
from golden_hooks.common import layout, process
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.exit_status import hides_failure, may_hide_failure
from golden_hooks.common.text import counted, some
from golden_hooks.findings import Finding, Report
from golden_hooks.gate.config_table import GateSettings
from golden_hooks.gate.decision import Check, Status, one_line
from golden_hooks.gate.processes import Log, ending, running
from golden_hooks.gate.stories import breaks_chain
from golden_hooks.git.change import Change
from golden_hooks.options import Options
from golden_hooks.secrets.redaction import Redactor

Announcer = Callable[[str], None]
Problem = tuple[Status, str]


class Commands(NamedTuple):
    check: Check
    logs: list[Log]
    findings: tuple[Finding, ...]


def run_commands(change: Change, settings: GateSettings, progress: Announcer) -> Commands:
    """Run every check, even after a failure, so that one report shows everything that is wrong."""
    logs: list[Log] = []
    problems: list[Problem] = []
    for number, command in enumerate(settings.checks, 1):
        progress(Redactor(command).text(command))
        log, problem = _run(f"check-{number}.log", command, change.repo.top, settings.check_timeout)
        logs.append(log)
        problems += [problem] if problem else []
    if not settings.checks:
        problems.append(("amber", f"[gate] checks names no command; add one to {layout.CONFIG}"))
    progress("verify")
    try:
        report = engine.verify(change, Options())
    except GoldenHooksError as error:
        report = Report()
        problems.append(("amber", f"verify could not judge: {error}"))
    else:
        logs.append(_verify_log(report))
        problems += _verify_problems(report)
    return Commands(_judge(problems, len(settings.checks), report), logs, report.findings)


def hidden_failure_notes(checks: Sequence[str]) -> list[str]:
    """Return a note for each command whose exit code may hide a failure."""
    return [
        f"check {number} has the exit code of its last step only, which may hide a failure"
        for number, command in enumerate(checks, 1)
        if may_hide_failure(command)
    ]


def _run(name: str, command: str, top: str, timeout: float) -> tuple[Log, Problem | None]:
    with running(command, top) as program:
        code = program.wait(timeout)
    outcome = f"did not end within {timeout:g} s" if code is None else ending(code)
    log = program.log(name, command, outcome, failed=code != 0)
    quoted = f"`{one_line(log.title, 80)}`"
    if code is None:
        return log, ("red", f"{quoted} {outcome} (check_timeout)")
    if code in process.CANNOT_START:
        return log, ("amber", f"{quoted} could not be started{log.last_words}")
    if not code and hides_failure(command):
        cause = "ends with a step that succeeds even after a failure"
        return log, ("amber", f"{quoted} {cause}; leave that step out")
    return log, ("red", f"{quoted} {outcome}{log.last_words}") if code else None


def _verify_problems(report: Report) -> list[Problem]:
    # The `ledger` check reports a broken chain, so leave it out here.
    errors = [f for f in report.findings if f.severity == "error" and not breaks_chain(f)]
    places = some([f"{finding.rule} {finding.path}" for finding in errors])
    return [("red", f"verify found {counted(len(errors), 'error')}: {places}")] if errors else []


def _judge(problems: list[Problem], commands: int, report: Report) -> Check:
    if not problems:
        verdict = "verify found no error" if report.ok else "verify faults only the ledger"
        return Check("commands", "green", f"{counted(commands, 'command')} exited 0, and {verdict}")
    problems = sorted(problems, key=lambda problem: problem[0] != "red")
    return Check("commands", problems[0][0], some([reason for _, reason in problems], "; "))


def _verify_log(report: Report) -> Log:
    lines: list[str] = []
    for found in report.findings:
        place = f"{found.path}:{found.line}" if found.line else found.path
        lines.append(f"{found.severity} {found.rule} {place}: {found.message}")
        lines += filter(None, (found.reason and f"reason: {found.reason}", found.diff, found.hint))
    lines += (f"{name.replace('_', ' ')}: {number}" for name, number in report.checked.items())
    outcome = counted(report.count("error"), "error")
    text = Redactor().text("\n".join(lines) + "\n")
    return Log("verify.log", "golden-hooks verify", outcome, not report.ok, text)
