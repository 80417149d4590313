"""Refuse to store output that the baseline's comparison mode cannot parse."""

from __future__ import annotations

from golden_hooks.baselines.format.meta import Meta, Parts
from golden_hooks.baselines.running.folders import json_files
from golden_hooks.common import layout
from golden_hooks.common.errors import GoldenHooksError


def require_comparable(meta: Meta, parts: Parts) -> None:
    if meta.comparison.mode != "json":
        return
    from golden_hooks.baselines.output.compare_json import parse_json

    output = parts[layout.OUTPUT]
    for name, data in (
        json_files(output) if meta.mode == "dir" else {"the output": output}
    ).items():
        try:
            parse_json(data)
        except ValueError as error:
            fix = "let masks hide only values" if meta.masks else "repair the program"
            raise GoldenHooksError(
                f"{name} is not usable JSON: {error}", f"{fix}, or freeze with --compare numbers"
            ) from error
