"""Presets: the globs under which each snapshot tool keeps its files."""

from typing import NamedTuple


class Preset(NamedTuple):
    snapshots: tuple[str, ...]
    """Users' configs depend on these globs: never change them, add a preset instead."""
    pending: tuple[str, ...] = ()
    """Output that is not yet accepted, and should never be committed."""
    signature: tuple[str, ...] = ()
    """The globs that distinguish this tool from similar ones. By default, `snapshots`."""
    project: tuple[str, ...] = ()
    """If given, `init` detects the tool only in a repository that also has such a file."""


# `init` tries them in this order, and skips one whose files an earlier one guards.
PRESETS = {
    "go": Preset(
        snapshots=("*.golden", "**/testdata/**/*.golden.*", "**/testdata/golden/**"),
    ),
    "jest": Preset(
        snapshots=(
            "**/__snapshots__/**",
            "**/__file_snapshots__/**",
            "**/__image_snapshots__/**",
            "*.[jt]s.snap",
            "*.[jt]sx.snap",
        ),
        pending=("**/__diff_output__/**", "**/__received_output__/**"),
        signature=(
            "**/__snapshots__/**/*.snap",
            "**/__file_snapshots__/**",
            "**/__image_snapshots__/**",
            "*.[jt]s.snap",
            "*.[jt]sx.snap",
        ),
    ),
    "syrupy": Preset(
        snapshots=("**/__snapshots__/**", "*.ambr"),
        signature=("*.ambr", "**/__snapshots__/test_*/**", "**/__snapshots__/*_test/**"),
    ),
    "insta": Preset(
        snapshots=("*.snap", "**/snapshots/*.snap.*"),
        pending=("*.snap.new", "*.snap.new.*", "*.pending-snap"),
        signature=("*.snap", "!**/__snapshots__/**", "!*.[jt]s.snap", "!*.[jt]sx.snap"),
    ),
    "approvaltests": Preset(snapshots=("*.approved.*",), pending=("*.received.*",)),
    "verify": Preset(
        snapshots=("*.verified.*", "*.verified/"),
        pending=("*.received.*", "*.received/"),
    ),
    "playwright": Preset(
        snapshots=("*.*-snapshots/", "**/__screenshots__/**"),
        pending=("**/test-results/**/*-actual.*", "**/test-results/**/*-diff.*"),
    ),
    "testthat": Preset(
        snapshots=("**/_snaps/**",),
        pending=("**/_snaps/**/*.new.*",),
    ),
    "vitest": Preset(
        snapshots=(
            "**/__snapshots__/**",
            "**/__file_snapshots__/**",
            "**/__screenshots__/**",
            "*.[cm][jt]s.snap",
        ),
        pending=("**/.vitest/attachments/**", "**/.vitest-attachments/**"),
        signature=("**/__snapshots__/**",),
    ),
    "insta-binary": Preset(
        snapshots=("*.snap.*",),
        pending=("*.snap.new", "*.snap.new.*"),
        project=("Cargo.toml",),
    ),
    "syrupy-dirname": Preset(
        snapshots=("**/snapshots/test_*/**", "**/snapshots/*_test/**"), project=("*.py",)
    ),
    "swift": Preset(snapshots=("**/__Snapshots__/**",)),
    "node-test": Preset(
        snapshots=("*.snapshot",),
        signature=("*.[jt]s.snapshot", "*.[cm][jt]s.snapshot", "*.[jt]sx.snapshot"),
    ),
    "tap": Preset(snapshots=("**/tap-snapshots/**",)),
    "ava": Preset(
        snapshots=tuple(
            f"**/snapshots/*.{script}.{kind}"
            for script in ("[jt]s", "[cm][jt]s", "[jt]sx")
            for kind in ("md", "snap")
        ),
    ),
    "paparazzi": Preset(
        snapshots=("**/src/test/snapshots/**",), pending=("**/build/paparazzi/failures/**",)
    ),
    "roborazzi": Preset(
        snapshots=("**/src/test*/screenshots/**",),
        pending=(
            "**/src/test*/screenshots/**/*_compare.png",
            "**/src/test*/screenshots/**/*_actual.png",
        ),
    ),
    "compose": Preset(snapshots=("**/src/screenshotTest*/reference/**",)),
    "flutter": Preset(
        snapshots=("**/goldens/**",),
        pending=tuple(
            f"**/failures/*_{kind}.png"
            for kind in ("masterImage", "testImage", "isolatedDiff", "maskedDiff")
        ),
        signature=("**/goldens/**/*.png",),
        project=("pubspec.yaml",),
    ),
    "egui": Preset(
        snapshots=("**/tests/snapshots/**/*.png",),
        pending=tuple(f"**/tests/snapshots/**/*.{kind}.png" for kind in ("new", "diff", "old")),
        project=("Cargo.toml",),
    ),
    "matplotlib": Preset(
        snapshots=("**/baseline_images/**",), pending=("**/result_images/**",), project=("*.py",)
    ),
    "backstop": Preset(
        snapshots=("**/backstop_data/bitmaps_reference/**",),
        pending=("**/backstop_data/bitmaps_test/**",),
    ),
    "cupaloy": Preset(snapshots=("**/.snapshots/**",)),
    "inline-snapshot": Preset(
        snapshots=("**/__inline_snapshot__/**", "**/.inline-snapshot/external/**"),
        pending=("**/.inline-snapshot/external/*-new.*",),
    ),
    "birdie": Preset(
        snapshots=("**/birdie_snapshots/*.accepted",), pending=("**/birdie_snapshots/*.new",)
    ),
    "go-output": Preset(snapshots=("**/testdata/output/**",), project=("go.mod",)),
    "trycmd": Preset(
        snapshots=(
            "**/tests/cmd/**/*.stdout",
            "**/tests/cmd/**/*.stderr",
            "**/tests/cmd/**/*.out/",
        ),
        project=("Cargo.toml",),
    ),
    "compiletest": Preset(
        snapshots=("**/tests/**/*.stderr", "**/tests/**/*.stdout", "**/tests/**/*.fixed"),
        signature=("**/tests/**/*.stdout", "**/tests/**/*.fixed"),
        project=("Cargo.toml",),
    ),
    "trybuild": Preset(
        snapshots=("**/tests/**/*.stderr",), pending=("**/wip/*.stderr",), project=("Cargo.toml",)
    ),
    "typescript": Preset(
        snapshots=("**/baselines/reference/**",), pending=("**/baselines/local/**",)
    ),
    "pg-regress": Preset(
        snapshots=("**/expected/*.out",),
        pending=(
            "regression.diffs",
            "/results/*.out",
            "**/test/results/*.out",
            "**/regress/results/*.out",
        ),
        project=("**/sql/*.sql",),
    ),
    "codeql": Preset(snapshots=("*.expected",), pending=("*.actual",), project=("*.ql", "*.qlref")),
    "dune": Preset(snapshots=("*.expected",), project=("dune-project",)),
    "api-extractor": Preset(snapshots=("**/etc/*.api.md",), pending=("**/temp/*.api.md",)),
    "kotlin-api": Preset(
        snapshots=("**/api/*.api", "**/api/*/*.api", "*.klib.api"), project=("*.kt",)
    ),
    "dotnet-api": Preset(snapshots=("PublicAPI.Shipped.txt", "PublicAPI.Unshipped.txt")),
}
