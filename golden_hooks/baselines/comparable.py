"""List what a baseline compares, and refuse output that its mode cannot compare."""

from __future__ import annotations

from golden_hooks.baselines.format.meta import Meta, Parts
from golden_hooks.baselines.judge import comparison_of, title
from golden_hooks.baselines.output.compare_json import parse_documents
from golden_hooks.baselines.output.comparison import comparison_of_file
from golden_hooks.baselines.output.folders import texts_in
from golden_hooks.baselines.output.tolerance_advice import Compared
from golden_hooks.common import layout
from golden_hooks.common.errors import GoldenHooksError


def compared(meta: Meta, parts: Parts) -> list[Compared]:
    """Each stream or file that the baseline compares."""
    if meta.mode == "dir":
        return [
            Compared(name, text, comparison_of_file(name, text or b"", meta.comparison))
            for name, text in texts_in(parts[layout.OUTPUT]).items()
        ]
    return [
        Compared(
            "" if name == layout.OUTPUT else title(name),
            None if b"\0" in data else data,
            comparison_of(meta, name, data),
        )
        for name, data in parts.items()
    ]


def require_comparable(meta: Meta, parts: Parts) -> None:
    """Refuse to store output that the baseline's comparison mode cannot parse."""
    if not (meta.comparison.is_json and parts):
        return
    for name, text, comparison in compared(meta, parts):
        try:
            if comparison.is_json and (text is not None or not name):
                parse_documents(parts[layout.OUTPUT] if text is None else text, comparison.mode)
        except ValueError as error:
            fix = "let masks hide only values" if meta.masks else "repair the program"
            raise GoldenHooksError(
                f"{name or 'the output'} is not usable JSON: {error}",
                f"{fix}, or freeze with --compare numbers",
            ) from error
