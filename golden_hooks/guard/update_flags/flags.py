"""The flags and variables with which a test run rewrites its snapshots instead of failing."""

from __future__ import annotations

import re
from collections.abc import Iterator

_END = r"""(?![^\s"'`)\],])"""
_NOT_OFF = r"""(?![= ]["']?(?:false|none|missing|new|0|\$))"""
_VALUE = r"(?:=\w+)?"
_IS = r"""\s*[:?]?=\s*["']?"""
_JAVASCRIPT_RUNNER = (
    r"(?:jest(?:\.js)?|vitest|ava|rstest|test-storybook|npm t"
    r"|(?:playwright|bun|deno|ng|nx|vp|craco|react-scripts|vue-cli-service) test\S*"
    r"|(?:npm|pnpm|yarn|bun|turbo|lerna)(?: \S+){0,4}? test\S*)"
)
_AFTER_RUNNER = (
    (_JAVASCRIPT_RUNNER, rf"(?:-u|--update)(?! [bt]dd){_NOT_OFF}{_VALUE}"),
    (
        r"(?:(?:go|\$\(GO\)) test|gotestsum|ginkgo)",
        rf"--?(?:test\.)?update[\w-]*+{_NOT_OFF}{_VALUE}",
    ),
    (r"insta test", r"--(?:accept|force-update-snapshots)"),
    (r"dune", r"--auto-promote"),
)
"""Flags that other programs have too, such as `sort -u`, each with its test runner."""
_UNMISTAKABLE = (
    rf"--(?:updateSnapshots?|(?:test-)?update-snapshots?|update-goldens?){_NOT_OFF}{_VALUE}",
    r"--(?:snapshot-update|force-regen|regen-all|bless)",
    r"--inline-snapshot[= ](?:[\w-]+,)*fix(?:,[\w-]+)*",
    r"(?:record(?:Paparazzi|Roborazzi)\w*|update\w*ScreenshotTest)",
    rf"INSTA_UPDATE{_IS}(?:always|force|1)",
    rf"(?:TRYBUILD|TRYCMD|SNAPSHOTS){_IS}overwrite",
    r"(?:UPDATE_(?:SNAPSHOTS?|SNAPS|EXPECT|GOLDENS?)|(?:SNAPSHOTS?|GOLDEN)_UPDATE|TAP_SNAPSHOT"
    r"|INSTA_FORCE_(?:PASS|UPDATE\w*)|EXPECTTEST_ACCEPT|SNAPSHOT_TESTING_RECORD|(?:RUSTC_)?BLESS)"
    rf"{_IS}(?i:1|true|yes|on|always|all)",
)
_FLAGS = [
    *(re.compile(rf"""(?<![^\s"'=:\[])({flag}){_END}""") for flag in _UNMISTAKABLE),
    *(
        re.compile(rf"(?<![\w-]){runner}(?= ).{{0,500}}? ({flag}){_END}")
        for runner, flag in _AFTER_RUNNER
    ),
]
_ONLY_PRINTS = re.compile(r"[\s@({-]*(?:echo|printf)\b(?!.*GITHUB_ENV)")
_OPENS = re.compile(r"[\s@]*(?:if|case|ifn?def|ifn?eq)\b")
_CLOSES = re.compile(r"\s*(?:fi|esac|endif)\b")


def commands(script: str) -> Iterator[str]:
    """The commands that a script always runs: none from a comment, an `echo` or an `if`."""
    depth = 0
    uncommented = re.sub(r"(?m)(?:^|\s)#.*", "", script)
    for command in re.split(r"&&|[|;\n]", re.sub(r"\\\n", " ", uncommented)):
        depth += bool(_OPENS.match(command))
        if not (depth or _ONLY_PRINTS.match(command)):
            yield " ".join(command.split())
        depth -= bool(depth and _CLOSES.match(command))


def update_flag(command: str) -> str | None:
    """The first update flag of a command, as it is written there."""
    found = next(filter(None, (pattern.search(command) for pattern in _FLAGS)), None)
    return found and re.sub("[\"']", "", found[1])
