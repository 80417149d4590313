"""Parse the config's `[compare.NAME]` tables. Each key stands for the flag of the same name."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from golden_hooks.common.errors import ConfigError
from golden_hooks.config.table import Table

SCENARIOS = ("duplicate", "concurrent", "restart", "timeout")
_MODES = ("bytes", "json", "numbers")


class MaskSetting(NamedTuple):
    pattern: str | None
    name: str | None
    why: str


class CompareTable(NamedTuple):
    cmd: str | None
    corpus: tuple[str, ...]
    reference: tuple[str, ...]
    reference_cmd: tuple[str, ...]
    candidate: str | None
    setup: str | None
    copy: tuple[str, ...]
    control: str | None
    ignore_files: tuple[str, ...]
    masks: tuple[MaskSetting, ...]
    compare: str | None
    atol: float | None
    rtol: float | None
    normalize_eol: bool
    strip_ansi: bool
    env: tuple[tuple[str, str], ...]
    inherit_env: bool
    timeout: float | None
    mutate: int | None
    seed: int | None
    scenario: tuple[str, ...]


def read_compare(table: Table) -> Mapping[str, CompareTable]:
    names = table.keys()
    if "cmd" in names and "corpus" in names:
        raise table.error("cmd", "belongs to no comparison", "open the table with [compare.NAME]")
    return {name: _read_one(table.table(name)) for name in names}


def _read_one(table: Table) -> CompareTable:
    settings = CompareTable(
        cmd=table.text("cmd"),
        corpus=_one_or_more(table, "corpus"),
        reference=_one_or_more(table, "reference"),
        reference_cmd=_one_or_more(table, "reference_cmd"),
        candidate=table.text("candidate"),
        setup=table.text("setup"),
        copy=_one_or_more(table, "copy"),
        control=table.text("control"),
        ignore_files=_one_or_more(table, "ignore_files"),
        masks=tuple(map(_mask, table.tables("masks"))),
        compare=table.text("compare", _MODES),
        atol=table.number("atol"),
        rtol=table.number("rtol"),
        normalize_eol=table.flag("normalize_eol"),
        strip_ansi=table.flag("strip_ansi"),
        env=_variables(table.table("env")),
        inherit_env=table.flag("inherit_env"),
        timeout=table.number("timeout"),
        mutate=_whole_number(table, "mutate"),
        seed=_whole_number(table, "seed"),
        scenario=_one_or_more(table, "scenario", SCENARIOS),
    )
    table.finish()
    if settings.timeout == 0:
        raise table.error("timeout", "is 0", "give the seconds that one run may take")
    return settings


def _one_or_more(table: Table, key: str, choices: tuple[str, ...] = ()) -> tuple[str, ...]:
    try:
        single = table.text(key)
    except ConfigError:
        return table.texts(key, choices)
    return () if single is None else (str(table.text(key, choices)),)


def _whole_number(table: Table, key: str) -> int | None:
    value = table.number(key)
    if value is None or isinstance(value, int):
        return value
    raise table.error(key, "must be a whole number", "write it without a decimal point")


def _mask(table: Table) -> MaskSetting:
    mask = MaskSetting(table.text("pattern"), table.text("name"), table.text("why") or "")
    table.finish()
    if (mask.pattern is None) == (mask.name is None):
        raise table.error("pattern", "or name must be given, and not both", "keep one of them")
    if mask.pattern and not mask.why:
        raise table.error("why", "is missing", "say why the text that the mask hides varies")
    return mask


def _variables(table: Table) -> tuple[tuple[str, str], ...]:
    names = table.keys()
    for name in names:
        if not name or "=" in name or "\0" in name:
            raise table.error(name, "is not the name of a variable", "correct it")
    return tuple((name, str(table.text(name))) for name in names)
