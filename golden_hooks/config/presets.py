"""Where other snapshot tools keep their files."""

from __future__ import annotations

from typing import NamedTuple


class Preset(NamedTuple):
    snapshots: tuple[str, ...]
    fixer_exclude: str
    """The same files as a regular expression, which is what pre-commit's `exclude` takes."""
    pending: tuple[str, ...] = ()
    """Output that is not yet accepted, and should never be committed."""
    signature: tuple[str, ...] = ()
    """The globs that distinguish this tool from similar ones. By default, `snapshots`."""


PRESETS = {
    "go": Preset(
        snapshots=("*.golden", "**/testdata/**/*.golden.*", "**/testdata/golden/**"),
        fixer_exclude=r"\.golden($|[./])|(^|/)testdata/golden/",
    ),
    "jest": Preset(
        snapshots=(
            "**/__snapshots__/**",
            "**/__file_snapshots__/**",
            "**/__image_snapshots__/**",
            "*.[jt]s.snap",
            "*.[jt]sx.snap",
        ),
        fixer_exclude=r"(^|/)__(file_|image_)?snapshots__/|\.snap$",
        pending=("**/__diff_output__/**", "**/__received_output__/**"),
        signature=("**/__snapshots__/*.snap", "**/__image_snapshots__/**", "*.[jt]s.snap"),
    ),
    "syrupy": Preset(
        snapshots=("**/__snapshots__/**", "*.ambr"),
        fixer_exclude=r"(^|/)__snapshots__/|\.ambr$",
        signature=("*.ambr", "**/__snapshots__/test_*/**"),
    ),
    "insta": Preset(
        snapshots=("*.snap", "**/snapshots/*.snap.*"),
        fixer_exclude=r"\.snap($|\.)",
        pending=("*.snap.new", "*.snap.new.*", "*.pending-snap"),
        signature=("*.snap", "!**/__snapshots__/**", "!*.[jt]s.snap", "!*.[jt]sx.snap"),
    ),
    "approvaltests": Preset(
        snapshots=("*.approved.*",), fixer_exclude=r"\.approved\.", pending=("*.received.*",)
    ),
    "verify": Preset(
        snapshots=("*.verified.*", "*.verified/"),
        fixer_exclude=r"\.verified[./]",
        pending=("*.received.*", "*.received/"),
    ),
    "playwright": Preset(
        snapshots=("*.*-snapshots/", "**/__screenshots__/**"),
        fixer_exclude=r"-snapshots/|(^|/)__screenshots__/",
        pending=("**/test-results/**/*-actual.*", "**/test-results/**/*-diff.*"),
    ),
    "testthat": Preset(
        snapshots=("**/_snaps/**",),
        fixer_exclude=r"(^|/)_snaps/",
        pending=("**/_snaps/**/*.new.*",),
    ),
}
