"""Drop the finding on a baseline's `meta.json` when the whole baseline was deleted."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence

from golden_hooks.baselines.format.family import in_family_terms
from golden_hooks.common import layout
from golden_hooks.diff.delta import Delta
from golden_hooks.findings import Finding
from golden_hooks.report.digest.callouts import is_meta

_FOLLOW_THE_OUTPUT = ("sha256", "createdAt")


def folded(findings: Sequence[Finding]) -> list[Finding]:
    """The findings, without those on `meta.json` that repeat another on the same baseline."""
    explained = {_subject(f) for f in findings if f.delta and not is_meta(f.path)}
    return [f for f in findings if not (_subject(f) in explained and _is_deleted_meta(f))]


def followers(findings: Sequence[Finding], ids: Collection[str]) -> list[Finding]:
    """The findings that `folded` drops in favour of those with these ids."""
    explained = {_subject(f) for f in findings if f.id in ids and not is_meta(f.path)}
    return [f for f in findings if _is_deleted_meta(f) and _subject(f) in explained]


def changed_settings(delta: Delta) -> list[tuple[str, str]] | None:
    """The old and new form of each setting that changed; None if `meta.json` cannot be read."""
    try:
        old, new = map(json.loads, in_family_terms(delta.old or b"", delta.new or b""))
        before, after = (
            {key: json.dumps({key: value}) for key, value in side.items()} for side in (old, new)
        )
    except (ValueError, RecursionError, AttributeError):
        return None
    return [
        (before.get(key, ""), after.get(key, ""))
        for key in before | after
        if key not in _FOLLOW_THE_OUTPUT and before.get(key) != after.get(key)
    ]


def _subject(finding: Finding) -> tuple[object, ...]:
    file = layout.baseline_file(finding.path)
    deleted = finding.delta is not None and finding.delta.sizes[1] is None
    return file and file.folder, finding.rule, finding.severity, finding.reason, deleted


def _is_deleted_meta(finding: Finding) -> bool:
    return is_meta(finding.path) and finding.delta is not None and finding.delta.sizes[1] is None
