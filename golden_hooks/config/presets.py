"""Presets: the globs under which each snapshot tool keeps its files."""

from typing import NamedTuple


class Preset(NamedTuple):
    anywhere: tuple[str, ...] = ()
    """Globs that cannot be mistaken. Any `[guard]` table guards their files."""
    in_tests: tuple[str, ...] = ()
    """Globs that other files match too. By default they count where the path suggests a test."""
    if_named: tuple[str, ...] = ()
    """Globs that count only if `presets` names this one."""
    pending: tuple[str, ...] = ()
    """Output that is not yet accepted, and should never be committed."""
    signature: tuple[str, ...] = ()
    """The globs by which `init` tells this tool from similar ones. By default, all of them."""
    project: tuple[str, ...] = ()
    """If given, `init` detects the tool only in a repository that also has such a file."""

    @property
    def by_default(self) -> tuple[str, ...]:
        return self.anywhere + self.in_tests

    @property
    def snapshots(self) -> tuple[str, ...]:
        """What is guarded, in any folder, if `presets` names this one."""
        return self.by_default + self.if_named

    @property
    def adds_to_defaults(self) -> bool:
        return bool(self.in_tests or self.if_named)


def _for_scripts(glob: str) -> tuple[str, ...]:
    """A glob for each suffix of JavaScript and TypeScript, in place of `{}`."""
    return tuple(glob.format(suffix) for suffix in ("[jt]s", "[cm][jt]s", "[jt]sx"))


_JEST_FORMAT = ("**/__snapshots__/**", "**/__file_snapshots__/**", *_for_scripts("*.{}.snap"))

# `init` tries them in this order, and skips one whose files are guarded already.
PRESETS = {
    "go": Preset(("*.golden", "**/testdata/**/*.golden.*", "**/testdata/golden/**")),
    "jest": Preset(
        (*_JEST_FORMAT, "**/__image_snapshots__/**"),
        pending=("**/__diff_output__/**", "**/__received_output__/**"),
    ),
    "vitest": Preset(
        (*_JEST_FORMAT, "**/__screenshots__/**"),
        pending=("**/.vitest/attachments/**", "**/.vitest-attachments/**"),
    ),
    "syrupy": Preset(("**/__snapshots__/**", "*.ambr")),
    "insta": Preset(
        in_tests=("*.snap", "**/snapshots/*.snap.*"),
        pending=("*.snap.new", "**/snapshots/*.snap.new.*", "*.pending-snap"),
    ),
    "approvaltests": Preset(
        ("*.approved.txt",), in_tests=("*.approved.*",), pending=("*.received.*",)
    ),
    "verify": Preset(
        ("*.verified.txt",),
        in_tests=("*.verified.*", "*.verified/"),
        pending=("*.received.*", "*.received/"),
    ),
    "playwright": Preset(
        (*_for_scripts("*.{}-snapshots/"), "**/__screenshots__/**"),
        if_named=("*.*-snapshots/",),
        pending=tuple(
            f"**/test-results/*/**/*-{kind}"
            for kind in ("actual.png", "actual.jp*g", "actual.txt", "diff.png")
        ),
    ),
    "testthat": Preset(("**/_snaps/**",), pending=("**/_snaps/**/*.new.*",)),
    "insta-binary": Preset(
        if_named=("*.snap.*",), pending=("*.snap.new", "*.snap.new.*"), project=("Cargo.toml",)
    ),
    "syrupy-dirname": Preset(
        ("**/tests/**/snapshots/test_*/**",),
        if_named=("**/snapshots/test_*/**", "**/snapshots/*_test/**"),
        project=("*.py",),
    ),
    "swift": Preset(("**/__Snapshots__/**",)),
    "node-test": Preset(
        _for_scripts("*.{}.snapshot"),
        if_named=("*.snapshot",),
        signature=_for_scripts("*.{}.snapshot"),
    ),
    "tap": Preset(("**/tap-snapshots/**",)),
    "ava": Preset(
        _for_scripts("**/snapshots/*.{}.md") + _for_scripts("**/snapshots/*.{}.snap"),
    ),
    "paparazzi": Preset(("**/src/test/snapshots/**",), pending=("**/build/paparazzi/failures/**",)),
    "roborazzi": Preset(
        ("**/src/test*/screenshots/**/*.png",),
        if_named=("**/src/test*/screenshots/**",),
        pending=(
            "**/src/test*/screenshots/**/*_compare.png",
            "**/src/test*/screenshots/**/*_actual.png",
        ),
        signature=("*.png",),
    ),
    "compose": Preset(("**/src/screenshotTest*/reference/**",)),
    "flutter": Preset(
        ("**/goldens/**/*.png",),
        if_named=("**/goldens/**",),
        pending=tuple(
            f"**/failures/*_{kind}.png"
            for kind in ("masterImage", "testImage", "isolatedDiff", "maskedDiff")
        ),
        signature=("*.png",),
    ),
    "egui": Preset(
        ("**/tests/snapshots/**/*.png",),
        pending=tuple(f"**/tests/snapshots/**/*.{kind}.png" for kind in ("new", "diff", "old")),
    ),
    "matplotlib": Preset(
        in_tests=("**/baseline_images/**",),
        pending=("**/result_images/test_*/**",),
        project=("*.py",),
    ),
    "backstop": Preset(
        ("**/backstop_data/bitmaps_reference/**",), pending=("**/backstop_data/bitmaps_test/**",)
    ),
    "cupaloy": Preset(
        ("**/.snapshots/*Test*",), if_named=("**/.snapshots/**",), project=("go.mod",)
    ),
    "inline-snapshot": Preset(
        ("**/__inline_snapshot__/**", "**/.inline-snapshot/external/**"),
        pending=("**/.inline-snapshot/external/*-new.*",),
    ),
    "birdie": Preset(("**/birdie_snapshots/*.accepted",), pending=("**/birdie_snapshots/*.new",)),
    "go-output": Preset(if_named=("**/testdata/output/**",), project=("go.mod",)),
    "trycmd": Preset(
        ("**/tests/cmd/**/*.stdout", "**/tests/cmd/**/*.stderr", "**/tests/cmd/**/*.out/")
    ),
    "compiletest": Preset(
        ("**/tests/ui/**/*.stdout", "**/tests/ui/**/*.fixed"),
        if_named=("**/tests/**/*.stderr", "**/tests/**/*.stdout", "**/tests/**/*.fixed"),
        signature=("*.stdout", "*.fixed"),
        project=("Cargo.toml",),
    ),
    "trybuild": Preset(
        ("**/tests/ui/**/*.stderr", "**/tests/compile?fail/**/*.stderr"),
        if_named=("**/tests/**/*.stderr",),
        pending=("**/wip/*.stderr",),
        project=("Cargo.toml",),
    ),
    "typescript": Preset(
        in_tests=("**/baselines/reference/**",), pending=("**/test*/baselines/local/**",)
    ),
    "pg-regress": Preset(
        if_named=("**/expected/*.out",),
        pending=(
            "regression.diffs",
            "/results/*.out",
            "**/test/results/*.out",
            "**/regress/results/*.out",
        ),
        project=("**/sql/*.sql",),
    ),
    "codeql": Preset(if_named=("*.expected",), pending=("*.actual",), project=("*.ql", "*.qlref")),
    "dune": Preset(if_named=("*.expected",), project=("dune-project",)),
    "api-extractor": Preset(("**/etc/*.api.md",), pending=("**/temp/*.api.md",)),
    "kotlin-api": Preset(
        ("*.klib.api",), if_named=("**/api/*.api", "**/api/*/*.api"), project=("*.kt",)
    ),
    "dotnet-api": Preset(("PublicAPI.Shipped.txt", "PublicAPI.Unshipped.txt")),
}

DEFAULT_PRESETS = tuple(name for name, preset in PRESETS.items() if preset.by_default)
