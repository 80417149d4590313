"""Where other snapshot tools keep their files."""

from __future__ import annotations

from typing import NamedTuple


class Preset(NamedTuple):
    snapshots: tuple[str, ...]
    pending: tuple[str, ...] = ()
    """Output that awaits a decision, and should never be committed."""


PRESETS = {
    "go": Preset(("*.golden", "**/testdata/**/*.golden.*", "**/testdata/golden/**")),
    "jest": Preset(
        ("**/__snapshots__/**", "**/__file_snapshots__/**", "**/__image_snapshots__/**"),
        ("**/__diff_output__/**", "**/__received_output__/**"),
    ),
    "syrupy": Preset(("**/__snapshots__/**", "*.ambr")),
    "insta": Preset(
        ("*.snap", "**/snapshots/*.snap.*"), ("*.snap.new", "*.snap.new.*", "*.pending-snap")
    ),
    "approvaltests": Preset(("*.approved.*",), ("*.received.*",)),
    "verify": Preset(("*.verified.*", "*.verified/"), ("*.received.*", "*.received/")),
    "playwright": Preset(
        ("*.*-snapshots/", "**/__screenshots__/**"),
        ("**/test-results/**/*-actual.*", "**/test-results/**/*-diff.*"),
    ),
    "testthat": Preset(("**/_snaps/**",), ("**/_snaps/**/*.new.*",)),
}
