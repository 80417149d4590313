"""List the baselines: name, mode, date, hash and provenance, separated by tabs."""

from __future__ import annotations

import argparse

from golden_hooks.baselines.faults import Damage
from golden_hooks.baselines.locate import open_project
from golden_hooks.baselines.wording import remedy
from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.console import complain, say

EXAMPLE = "golden-hooks list | grep self-pinned"


def configure(parser: Parser) -> None:
    """It takes no arguments."""


def run(args: argparse.Namespace) -> int:
    code = 0
    with open_project() as project:
        for baseline in project.baselines:
            try:
                meta = baseline.meta()
            except Damage as damage:
                # To golden-lock, a folder without meta.json is no baseline.
                severity = "warning" if damage.missing else "error"
                fix = remedy(damage, baseline.label)
                complain(f"golden-hooks: {severity}: {baseline.label}: {damage.cause}; {fix}")
                code = code if damage.missing else 2
                continue
            results = baseline.results(meta)
            held = ",".join(result.key or result.sha256[:12] or "-" for result in results)
            provenance = max(result.provenance for result in results)
            fields = (baseline.label, meta.mode, meta.created_at, held, provenance)
            say("\t".join(field.replace("\t", " ") for field in fields))
        if not project.baselines:
            complain("no baselines here")
    return code
