"""Pin the environment variables that would make output differ between machines."""

from __future__ import annotations

from collections.abc import Mapping

from golden_hooks.common.environment import user_environment

DEFAULT_PINS: Mapping[str, str] = {
    "TZ": "UTC",
    "LANG": "C.UTF-8",
    "LC_ALL": "C.UTF-8",
    "LANGUAGE": "",  # gettext prefers it even to LC_ALL.
    "COLUMNS": "80",
    "LINES": "24",
    "PYTHONHASHSEED": "0",
}
# Stored baselines depend on these lists. The variables are removed, because no value means "off"
# to every program: Node takes an empty FORCE_COLOR for "on", and Python takes 0 for that.
COLOUR_SWITCHES = (
    "FORCE_COLOR", "NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "PY_COLORS", "PYTHON_COLORS",
    "CARGO_TERM_COLOR", "MYPY_FORCE_COLOR", "NODE_DISABLE_COLORS", "DEBUG_COLORS", "GTEST_COLOR",
    "FORCE_HYPERLINK", "TTY_COMPATIBLE", "TTY_INTERACTIVE",
)  # fmt: skip
_TERMINAL_TRAITS = (
    "COLORTERM", "COLORFGBG", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "VTE_VERSION", "WT_SESSION",
    "LS_COLORS", "GREP_COLORS", "GCC_COLORS",
)  # fmt: skip


def pins_with(
    added: Mapping[str, str], *, inherit: bool, stored: Mapping[str, str] | None = None
) -> dict[str, str]:
    """Add the user's pins to the `stored` or default ones. `inherit` drops the default ones."""
    pins = dict(DEFAULT_PINS if stored is None else stored)
    if inherit:
        pins = {name: value for name, value in pins.items() if DEFAULT_PINS.get(name) != value}
    names_a_locale = any(name == "LANG" or name.startswith("LC_") for name in added)
    if names_a_locale and pins.get("LC_ALL") == DEFAULT_PINS["LC_ALL"]:
        pins["LC_ALL"] = ""  # It would override the locale that the user asks for.
        categories = ("COLLATE", "CTYPE", "MESSAGES", "MONETARY", "NUMERIC", "TIME")
        pins |= {f"LC_{category}": "" for category in categories}
    return pins | dict(added)


def is_variable(name: str, value: str) -> bool:
    return bool(name) and "=" not in name and "\0" not in name + value


def pinned_environment(
    pins: Mapping[str, str],
    cwd: str,
    *,
    plain_terminal: bool = False,
    base: Mapping[str, str] | None = None,
) -> dict[str, str]:
    """Build a command's environment. Pass `base` to reuse one copy of the user's environment."""
    env = user_environment() if base is None else dict(base)
    if plain_terminal:
        for name in (*COLOUR_SWITCHES, *_TERMINAL_TRAITS):
            env.pop(name, None)
        env["TERM"] = "dumb"
    # An inherited PWD may name the folder through a symlink, and the shell would keep that.
    return {**env, "PWD": cwd, **pins}
