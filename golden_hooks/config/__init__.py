"""The optional settings in `.golden/config.toml`."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.errors import ConfigError, GoldenHooksError
from golden_hooks.common.files import read_if_present, require_inside
from golden_hooks.common.text import file_text
from golden_hooks.config.presets import PRESETS
from golden_hooks.config.table import Table
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot

if TYPE_CHECKING:
    from golden_hooks.compare.config_table import CompareTable
    from golden_hooks.gate.config_table import GateSettings

SIZE_LIMIT = 1024 * 1024
ALLOWANCES = ("removed-tests", "added-lines")
SECTION_FORMATS = ("filecheck", "doctest", "go-example", "sqllogictest", "datadriven")
_USUAL_DEFAULTS = (
    *(f"refs/remotes/origin/{name}" for name in ("HEAD", "main", "master")),
    *(f"refs/heads/{name}" for name in ("main", "master")),
)


class SectionSettings(NamedTuple):
    """Files in which only the expected output is guarded. It has a format or a pattern."""

    paths: tuple[str, ...]
    format: str = ""
    pattern: str = ""


class GuardSettings(NamedTuple):
    presets: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    trailers: bool = False
    inline: bool = False
    """Guard the inline snapshots of source files."""
    drafts: bool = False
    """Let the hook accept what a pull request's check would, such as edits to a new snapshot."""
    dismissed: tuple[str, ...] = ()
    """Globs for files that `init` and `doctor` never suggest. They change no verdict."""
    allow: tuple[str, ...] = ()
    """The kinds of change, among `ALLOWANCES`, that are shown and need no marker."""
    by_default: bool = False
    """Guard every layout that cannot be mistaken. It is true once the config has `[guard]`."""
    sections: tuple[SectionSettings, ...] = ()


DEFAULT_GUARD = GuardSettings(inline=True, by_default=True)
"""The settings of an empty `[guard]` table."""


class Config(NamedTuple):
    guard: GuardSettings = GuardSettings()
    default_branch: str | None = None
    main_lines: tuple[str, ...] = ()
    """Globs for the branches that work is merged into, besides the default one."""
    gate: GateSettings | None = None
    compare: Mapping[str, CompareTable] = MappingProxyType({})


@lru_cache(maxsize=8)
def parse_config(data: bytes) -> Config:
    top = Table(_parse_toml(data), "")
    for key in filter(
        top.__contains__,
        ("presets", "paths", "exclude", "markers", "inline", "drafts", "allow", "sections"),
    ):
        raise top.error(key, "is an unknown key here", "put it under a line [guard]")
    table = top.table("guard")
    guard = read_guard(table) if "guard" in top else GuardSettings()
    config = Config(guard, top.text("default_branch"), top.texts("main_lines"))
    gate, compare = top.table("gate"), top.table("compare")
    top.finish()
    # Import a table's reader only if the table is present, to keep the hook's start fast.
    if "gate" in top:
        from golden_hooks.gate.config_table import read_gate

        config = config._replace(gate=read_gate(gate))
    if "compare" in top:
        from golden_hooks.compare.config_table import read_compare

        config = config._replace(compare=read_compare(compare))
    return config


def snapshot_config(snapshot: Snapshot) -> Config:
    entry = snapshot.entry(layout.CONFIG)
    if entry is None:
        return Config()
    if not entry.is_file:
        raise ConfigError(f"{layout.CONFIG} is not a regular file", "replace the link with a file")
    return _stored_config(snapshot.repo, entry.oid)


@lru_cache(maxsize=8)
def _stored_config(repo: Repository, oid: str) -> Config:
    """Parse a config blob. It is cached, because most commits of a history share one."""
    return parse_config(repo.objects.read(oid))


def config_or_default(repo: Repository, commit: str | None) -> Config:
    """The config of a commit, or the defaults if it has none or a broken one.

    Raising for a broken config would make it impossible to judge the commit that repairs it.
    """
    try:
        return snapshot_config(Snapshot.of_commit(repo, commit)) if commit else Config()
    except ConfigError:
        return Config()


def likely_base_settings(repo: Repository, config: Config) -> GuardSettings | None:
    """The `[guard]` of the branch that is probably the default one; None if it has no usable one.

    It only asks the git process that reads objects, so that an idle hook can afford it.
    """
    named = config.default_branch
    refs = (f"origin/{named}", named) if named and named.isprintable() else _USUAL_DEFAULTS
    try:
        data = repo.objects.find_first([f"{ref}:{layout.CONFIG}" for ref in refs])
        return None if data is None else parse_config(data).guard
    except GoldenHooksError:
        return None


def disk_config(repo: Repository) -> Config:
    """The config in the work tree, or in the index if a sparse checkout omits it."""
    from golden_hooks.git.worktree import read_left_out  # The git hooks do not need it.

    path = repo.absolute(layout.CONFIG)
    require_inside(path, repo.top)
    data = read_if_present(path, SIZE_LIMIT + 1) or read_left_out(repo, layout.CONFIG)
    return Config() if data is None else parse_config(data)


def _parse_toml(data: bytes) -> dict[str, object]:
    import tomli

    if len(data) > SIZE_LIMIT:
        raise ConfigError(f"{layout.CONFIG} is larger than 1 MiB", "use fewer, wider globs")
    try:
        return tomli.loads(file_text(data))
    except UnicodeDecodeError as error:
        raise ConfigError(f"{layout.CONFIG} is not UTF-8", "save it as UTF-8") from error
    except (ValueError, RecursionError) as error:
        from golden_hooks.git.conflict_markers import has_conflict

        fix = "resolve the merge conflict" if has_conflict(data) else "correct it"
        raise ConfigError(f"{layout.CONFIG} is not valid TOML: {error}", fix) from error


def read_guard(table: Table) -> GuardSettings:
    settings = GuardSettings(
        presets=table.texts("presets", PRESETS),
        paths=table.texts("paths"),
        exclude=table.texts("exclude"),
        trailers="trailer" in table.texts("markers", ("file", "trailer")),
        inline=table.flag("inline", default=True),
        drafts=table.flag("drafts"),
        dismissed=table.texts("dismissed"),
        allow=table.texts("allow", ALLOWANCES),
        by_default=True,
        sections=tuple(map(_read_section, table.tables("sections"))),
    )
    table.finish()
    return settings


def _read_section(table: Table) -> SectionSettings:
    """The pattern is compiled only when it is needed, which spares most commits the import."""
    paths, pattern = table.texts("paths"), table.text("pattern") or ""
    section = SectionSettings(paths, table.text("format", SECTION_FORMATS) or "", pattern)
    table.finish()
    if all(glob.startswith("!") for glob in paths):
        raise table.error("paths", "names no file", 'write paths = ["tests/*.case"], for example')
    if bool(section.format) == bool(pattern):
        raise table.error("pattern", "or `format` must be given, and not both", "choose one")
    return section
