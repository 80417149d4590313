"""Report what recurs: failures, regressions, flaky runs and repeated fixes."""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.progress import shown_progress
from golden_hooks.cli.rewind import _console
from golden_hooks.cli.rewind._console import brief, span
from golden_hooks.ledger.format.canonical import stringify
from golden_hooks.report.styled import Line
from golden_hooks.rewind.incidents import Fields
from golden_hooks.rewind.memory import Memory
from golden_hooks.rewind.output import FINGERPRINT_LENGTH
from golden_hooks.rewind.patterns import CAVEAT, RULES, FailurePatterns, find_patterns

EXAMPLE = """\
rewind patterns
rewind patterns --explain -f 83282360"""
_LISTED_IDS = 10


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("--explain", action="store_true", help="give each pattern's rule and all its evidence")
    add(
        "-f", "--fingerprint", default="", metavar="HASH", help="only fingerprints with this prefix"
    )


def run(args: argparse.Namespace) -> int:
    with shown_progress(), Memory(args.root) as memory:
        found = find_patterns(memory.by_family())
    wanted = args.fingerprint.strip().lower()[:FINGERPRINT_LENGTH]
    families = [family for family in found if family.name.startswith(wanted)][: args.limit]
    if args.json:
        data = list(map(_as_json, families))
        _console.print_success(count=len(data), notice=CAVEAT, data=data)
        return 0
    lines = [line for family in families for line in _described(family, args.explain)]
    _console.print_lines(args, [*lines, [span(CAVEAT if lines else "no pattern found", "faint")]])
    return 0


def _as_json(family: FailurePatterns) -> Fields:
    patterns = [
        {
            "type": pattern.kind,
            "summary": pattern.summary,
            "rule": RULES[pattern.kind],
            "evidence": pattern.evidence,
        }
        for pattern in family.patterns
    ]
    return {"fingerprint": family.name, "command": family.command_line, "patterns": patterns}


def _described(family: FailurePatterns, explain: bool) -> Iterator[Line]:
    yield [span(f"{family.name}  ", "strong"), span(brief(family.command_line))]
    for kind, summary, evidence in family.patterns:
        ids = evidence["incidentIds"]
        listed = ", ".join(
            ["..."] * (len(ids) > _LISTED_IDS) + [f"#{n}" for n in ids[-_LISTED_IDS:]]
        )
        yield [span(f"  {kind}  ", "notice"), span(brief(summary)), span(f" ({listed})", "faint")]
        if explain:
            yield [span(f"    rule: {RULES[kind]}")]
            yield [span(f"    evidence: {stringify(evidence)}")]
    yield []
