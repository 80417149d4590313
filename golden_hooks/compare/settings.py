"""The settings of one comparison, once the flags and the config table have been combined."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from golden_hooks.baselines.output.masks import Mask
from golden_hooks.baselines.output.modes import Comparison
from golden_hooks.options import Shard


class Rules(NamedTuple):
    """The rules that decide whether two outputs are equal."""

    masks: tuple[Mask, ...] = ()
    comparison: Comparison = Comparison()
    normalize_eol: bool = False
    strip_ansi: bool = False


class Settings(NamedTuple):
    command: str
    corpus: tuple[str, ...]
    references: tuple[str, ...]
    reference_commands: tuple[str, ...]
    candidate: str | None
    """None for the work tree."""
    folder: str
    """Where commands run and paths start, relative to the top of the repository."""
    confined: frozenset[str]
    """The paths and globs from the config, which must stay inside the repository."""
    setup: str | None
    copies: tuple[str, ...]
    control: str | None
    ignored_files: tuple[str, ...]
    rules: Rules
    variables: Mapping[str, str]
    """Environment variables for every run."""
    pins: Mapping[str, str]
    """Variables for the runs that test whether a difference is due to the environment."""
    timeout: float
    mutate: int
    seed: int
    scenarios: tuple[str, ...]
    only: tuple[str, ...]
    """The names given with --case; empty for all cases."""
    shard: Shard
    jobs: int | None
    accept: str | None = None
    """The reason given with --accept, or None without that flag."""
    as_shown: str | None = None
    """The id that the mismatches must have for any to be accepted."""
