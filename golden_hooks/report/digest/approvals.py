"""What a report says of an approval: its reason, its evidence, its bound and who gave it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from golden_hooks.common.text import clipped, path_to_utf8
from golden_hooks.findings import Finding
from golden_hooks.report.digest.parts import (
    TEXT_LIMIT,
)


def is_approved(finding: Finding) -> bool:
    return finding.rule == "marked-update"


def approval_of(finding: Finding) -> list[tuple[str, str]]:
    """Why and how it was approved, each with its label."""
    if (justification := finding.justification) is None:
        return []
    is_marked = is_approved(finding)
    found = [("reason", clipped(justification.reason, TEXT_LIMIT) + " (approved)" * is_marked)]
    if is_marked and (evidence := basis(finding)):
        found.append(("basis", evidence))
    names = justification.agents, justification.requesters
    return [*found, *approval_remarks(justification.bound, *names)]


def basis(finding: Finding) -> str | None:
    """Describe the evidence that an approved update rests on, if it has any."""
    evidence = finding.justification.evidence if finding.justification else None
    return basis_of(evidence, [finding.path]) if evidence else None


def approval_remarks(
    bound: Sequence[tuple[str, str]], agents: Sequence[str], requesters: Sequence[str]
) -> Iterator[tuple[str, str]]:
    if bound:
        edits = ", ".join(f'"{old}" to "{new}"' for old, new in bound)
        yield "bound", clipped(f"approved only for {edits}", TEXT_LIMIT)
    if agents:
        yield "agent", clipped(f"approved by {', '.join(agents)}", TEXT_LIMIT)
    if requesters:
        yield "comment", clipped(f"asked for by {', '.join(requesters)}", TEXT_LIMIT)


def basis_of(evidence: Mapping[str, object], paths: Sequence[str]) -> str:
    facts = ", ".join(f"{key} {_abbreviated(v)}" for key, v in evidence.items() if key != "untied")
    untied = evidence.get("untied")
    is_untied = isinstance(untied, list) and any(path_to_utf8(path) in untied for path in paths)
    doubt = "; nothing shows that the comparison exercised this file" if is_untied else ""
    return clipped(f"rests on reference evidence ({facts})", TEXT_LIMIT - len(doubt)) + doubt


def _abbreviated(value: object) -> str:
    text = str(value)
    return text[:12] if len(text) in (40, 64) and not text.strip("0123456789abcdef") else text
