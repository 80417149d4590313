"""Check that the guard is on: globs, ignore rules, and each part of the installation."""

from __future__ import annotations

from golden_hooks.common import layout
from golden_hooks.common.errors import ConfigError
from golden_hooks.config import disk_config
from golden_hooks.findings import Finding, Report, combined
from golden_hooks.git.repository import Repository
from golden_hooks.setup.guard_audit import GuardAudit
from golden_hooks.setup.outcome import outcome
from golden_hooks.setup.parts import PARTS


def diagnose(repo: Repository) -> Report:
    try:
        config = disk_config(repo)
    except ConfigError as error:
        return Report(
            (Finding.of("config-fault", layout.CONFIG, error.cause, hint=error.fix, special=True),)
        )
    audit = GuardAudit(repo, config)
    checks = [
        outcome(audit.globs(), "every preset and glob matches"),
        outcome(audit.ignore_rules(), "no ignore rule hides a baseline or a marker"),
        *(part.examine(repo, config) for part in PARTS),
    ]
    report = combined([*checks[:-1], Report(notes=audit.counts()), checks[-1]])
    return report._replace(checked={"checks": len(checks)})
