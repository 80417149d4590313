"""What `--json` prints."""

from __future__ import annotations

import json


def print_json(value: object) -> None:
    """Print ASCII-only JSON, so that it cannot control a terminal or a workflow's runner."""
    written = json.dumps(value, indent=2).replace("\x7f", "\\u007f")
    print(written.replace("##[", "#\\u0023["))
