"""Which project a folder belongs to."""

from __future__ import annotations

import os

from golden_hooks import layout


def find_root(start: str) -> str:
    """The nearest folder upwards that holds `.rewind`, else `.git`; else `start`."""
    for landmark in (layout.LEDGER, ".git"):
        folder, previous = os.path.abspath(start), None
        while folder != previous:
            if os.path.exists(os.path.join(folder, landmark)):
                return folder
            folder, previous = os.path.dirname(folder), folder
    return os.path.abspath(start)
