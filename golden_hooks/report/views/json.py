"""JSON: the path of each value that changed, and how far the numbers moved."""

from __future__ import annotations

from collections.abc import Iterator

from golden_hooks.baselines.output.compare_json import (
    ABSENT,
    JsonNumber,
    Path,
    parse_json,
    shown_value,
    spelled_path,
)
from golden_hooks.common.text import counted, some, visible
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.excerpt import Row, remark
from golden_hooks.report.views.numbers import ONLY_NOISE, NumbersView, deviation, worst

_PARSED_BYTES = 2_000_000
_SAME = "no JSON value changed: only the layout, the order of keys or the spelling of strings"

_Change = tuple[Path, object, object]


def view(path: str, delta: Delta) -> JsonView | None:
    if max(size or 0 for size in delta.sizes) > _PARSED_BYTES:
        return None
    try:
        return JsonView(delta)
    except ValueError:
        return None


class JsonView(NumbersView):
    kind = "json"

    def __init__(self, delta: Delta) -> None:
        """Raises ValueError unless both sides are JSON."""
        self.delta = delta
        changes, noise = self._changes()
        super().__init__(delta)
        self._triviality = None if changes else ONLY_NOISE if noise else _SAME
        paths = some([spelled_path(path) for path, _, _ in changes[:4] or noise[:4]], limit=4)
        count = len(changes or noise)
        said = [f"{counted(count, 'value')} changed: {paths}{', …' * (count > 4)}"] * bool(count)
        moved = [
            deviation(old.text, new.text, f"at {spelled_path(path)}")
            for path, old, new in changes or noise
            if isinstance(old, JsonNumber) and isinstance(new, JsonNumber)
        ]
        said += [worst(moved)] if moved else []
        if changes and noise:
            said.append(f"rounding noise in {counted(len(noise), 'value')}")
        if changes and self._layer is not delta:
            said.append("`git diff` also shows the lines with nothing but noise")
        self._account = "; ".join(said) or None
        if moved and len(moved) == len(changes):
            self._size = min(max(found.relative for found in moved), 1.0)
        self._is_listed = count > 1

    @property
    def triviality(self) -> str | None:
        return self._triviality

    def listing(self, limit: int | None) -> list[Row]:
        changes = self._changes()[0] if self._is_listed else []
        found = [
            remark(visible(f"{spelled_path(path)}: {shown_value(old)} became {shown_value(new)}"))
            for path, old, new in changes[:limit]
        ]
        more = len(changes) - len(found)
        return [*found, remark(f"+{counted(more, 'more value')}")] if more else found

    def _changes(self) -> tuple[list[_Change], list[_Change]]:
        """The changed values, split into real changes and rounding noise."""
        old, new = (parse_json(side or b"") for side in (self.delta.old, self.delta.new))
        changes = list(_differences(old, new, ()))
        moved = {
            at: deviation(was.text, now.text)
            for at, (_, was, now) in enumerate(changes)
            if isinstance(was, JsonNumber) and isinstance(now, JsonNumber)
        }
        scale = max((found.size for found in moved.values()), default=0)
        noisy = {at for at, found in moved.items() if found.is_noise(scale)}
        real = [change for at, change in enumerate(changes) if at not in noisy]
        return real, [changes[at] for at in sorted(noisy)]


def _differences(old: object, new: object, path: Path) -> Iterator[_Change]:
    """Each value that differs. Arrays are aligned at their ends, so one new item is one change."""
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _differences(old.get(key, ABSENT), new.get(key, ABSENT), (*path, key))
    elif isinstance(old, list) and isinstance(new, list):
        while old and new and old[-1] == new[-1]:
            del old[-1], new[-1]
        for at in range(max(len(old), len(new))):
            before, after = (side[at] if at < len(side) else ABSENT for side in (old, new))
            yield from _differences(before, after, (*path, at))
    else:
        yield path, old, new
