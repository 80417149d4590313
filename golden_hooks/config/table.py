"""Read a TOML table key by key, so that a wrong type or a misspelt key is never ignored."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping

from golden_hooks.common import layout
from golden_hooks.common.errors import ConfigError
from golden_hooks.common.text import did_you_mean


class Table:
    def __init__(self, values: Mapping[str, object], name: str) -> None:
        self._values = values
        self._name = name
        self._known: list[str] = []

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def keys(self) -> list[str]:
        return list(self._values)

    def text(self, key: str, choices: Collection[str] = ()) -> str | None:
        value = self._take(key)
        return None if value is None else self._checked_text(key, value, choices)

    def texts(self, key: str, choices: Collection[str] = ()) -> tuple[str, ...]:
        value = self._take(key, [])
        if not isinstance(value, list):
            raise self.error(key, "must be a list of strings", f'write {key} = ["..."]')
        return tuple(self._checked_text(key, item, choices) for item in value)

    def flag(self, key: str, default: bool = False) -> bool:
        value = self._take(key, default)
        if not isinstance(value, bool):
            raise self.error(key, "must be true or false", "write it without quotes")
        return value

    def number(self, key: str) -> float | None:
        value = self._take(key)
        if value is None:
            return None
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise self.error(key, "must be a number", "write it without quotes")
        if not 0 <= value < 2**63 or math.isnan(value):
            raise self.error(key, "must be finite and not negative", "correct it")
        return value

    def table(self, key: str) -> Table:
        value = self._take(key, {})
        if not isinstance(value, dict):
            raise self.error(key, "must be a table", f"open it with [{self._full(key)}]")
        return Table(value, self._full(key))

    def tables(self, key: str) -> list[Table]:
        value = self._take(key, [])
        if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
            raise self.error(key, "must be a list of tables", f"write [[{self._full(key)}]]")
        return [Table(item, self._full(key)) for item in value]

    def finish(self) -> None:
        """Raise ConfigError for any key that has not been read."""
        for key in self._values:
            if key not in self._known:
                raise self.error(key, "is an unknown key", _suggestion(key, self._known))

    def error(self, key: str, problem: str, fix: str) -> ConfigError:
        return ConfigError(f"{layout.CONFIG}: {self._full(key)} {problem}", fix)

    def _take(self, key: str, default: object = None) -> object:
        self._known.append(key)
        return self._values.get(key, default)

    def _full(self, key: str) -> str:
        return f"{self._name}.{key}" if self._name else key

    def _checked_text(self, key: str, value: object, choices: Collection[str]) -> str:
        if not isinstance(value, str) or not value.strip() or "\0" in value:
            raise self.error(key, f"holds {value!r}", "write a string that is not empty")
        if choices and value not in choices:
            raise self.error(key, f"holds the unknown value '{value}'", _suggestion(value, choices))
        return value


def _suggestion(word: str, known: Collection[str]) -> str:
    fix = did_you_mean(word, known, f"choose from {', '.join(known)}.")
    return f"{fix} If it comes from a later version of golden-hooks, upgrade"
