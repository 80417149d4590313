"""The main job: a Change in, a Report out."""

from __future__ import annotations

from golden_hooks.findings import Report, combined
from golden_hooks.git.change import Change
from golden_hooks.options import Options


def verify(change: Change, options: Options) -> Report:
    reports: list[Report] = []
    return combined(reports)
