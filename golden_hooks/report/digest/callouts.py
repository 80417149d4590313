"""Warnings that a reviewer must not miss, such as an emptied file or a weaker guard."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from golden_hooks.baselines.format.describe import describe_meta_change
from golden_hooks.common import layout
from golden_hooks.common.errors import ConfigError
from golden_hooks.common.text import counted
from golden_hooks.config import parse_config
from golden_hooks.diff.binary import is_image
from golden_hooks.diff.delta import Delta
from golden_hooks.findings import Finding
from golden_hooks.report.failure_signs import gained_traceback

_WHITE_SPACE = "only white space changed, as by a fixer or an editor"
_SAME_PIXELS = "the pixels are those that a marker approved, encoded again as by an optimiser"
_SHRANK = "shrank from"
_REFUSALS = ("unmarked-update", "deferred-update")
_SHRINK_FROM_LINES = 10
_SHRINK_FROM_BYTES = 1000
# How to word an item that leaves a list, and one that joins it.
_LISTS = {
    "guard.paths": ("the guard no longer covers {}", "the guard now covers {}"),
    "guard.presets": ("the guard drops the preset {}", "the guard gains the preset {}"),
    "guard.exclude": ("the guard no longer excludes {}", "the guard now excludes {}"),
}


def callouts(finding: Finding) -> list[str]:
    return alarms(finding) + fixer_callout([finding])


def fixer_callout(findings: Sequence[Finding]) -> list[str]:
    """Note changes that look like a fixer's work. They affect neither grouping nor rank."""
    notes = []
    for note, applies in ((_WHITE_SPACE, _only_white_space), (_SAME_PIXELS, _has_approved_pixels)):
        if count := sum(map(applies, findings)):
            share = f"in {count:,} of these {len(findings):,} files "
            notes.append(note if count == len(findings) else share + note)
    return notes


def alarms(finding: Finding) -> list[str]:
    """The callouts that set a finding apart from its group and move it up in the report."""
    found = list(finding.remarks.warnings)
    if finding.exit_codes:
        found.append("the exit code changed from {} to {}".format(*finding.exit_codes))
    delta = finding.delta
    if delta is None:
        return found
    if finding.path == layout.CONFIG:
        return found + describe_config_change(delta.old, delta.new)
    if delta.old is None or delta.new is None:
        return found
    if is_meta(finding.path):
        return found + describe_meta_change(delta.old, delta.new)
    found += filter(None, [_shrinkage(delta)])
    if not delta.is_binary and gained_traceback(delta.old, delta.new):
        found.append("gained a traceback")
    return found


def is_meta(path: str) -> bool:
    file = layout.baseline_file(path)
    return file is not None and file.inner == layout.META


def is_shrinkage(callout: str) -> bool:
    return callout.startswith(_SHRANK)


def _only_white_space(finding: Finding) -> bool:
    delta = finding.delta
    if finding.rule not in _REFUSALS or delta is None or delta.is_binary:
        return False
    return delta.differs_only_in_white_space


def _has_approved_pixels(finding: Finding) -> bool:
    approved, delta = finding.about.approved_image, finding.delta
    if not (approved and delta and delta.new) or approved == delta.new:
        return False
    return _has_same_pixels(approved, delta.new)


@lru_cache(maxsize=256)
def _has_same_pixels(one: bytes, other: bytes) -> bool:
    from golden_hooks.report.views.image_comparison import compare_images  # Slow to import.

    return compare_images(one, other).is_only_reencoded


def _shrinkage(delta: Delta) -> str | None:
    old, new = delta.old or b"", delta.new or b""
    if not delta.is_binary:
        before, after = len(delta.old_lines), len(delta.new_lines)
        if old and not old.isspace() and (not new or new.isspace()):
            return f"emptied: it had {counted(before, 'line')}"
        if before >= _SHRINK_FROM_LINES and after * 2 <= before:
            return f"{_SHRANK} {before:,} lines to {after:,}"
    elif not new:
        return f"emptied: it had {counted(len(old), 'byte')}"
    elif is_image(old) and is_image(new):
        return None  # Its bytes say how well it compresses. The view compares its pixels.
    if len(old) >= _SHRINK_FROM_BYTES and len(new) * 2 <= len(old):
        return f"{_SHRANK} {len(old):,} bytes to {len(new):,}"
    return None


def describe_config_change(old: bytes | None, new: bytes | None) -> list[str]:
    """Describe each changed setting of the config. Empty if either side cannot be parsed."""
    try:
        before, after = (dict(_flattened("", parse_config(side or b""))) for side in (old, new))
    except ConfigError:
        return []
    return [
        sentence
        for name in before | after
        if before.get(name) != after.get(name)
        for sentence in _worded(name, before.get(name), after.get(name))
    ]


def _flattened(name: str, value: object) -> Iterator[tuple[str, object]]:
    fields = value._asdict() if hasattr(value, "_asdict") else value
    if isinstance(fields, tuple | list) and not all(isinstance(item, str) for item in fields):
        fields = dict(enumerate(fields, 1))
    if isinstance(fields, Mapping):
        for key, item in fields.items():
            yield from _flattened(f"{name}.{key}" if name else key, item)
    else:
        yield name, value


def _worded(name: str, old: object, new: object) -> list[str]:
    if name == "guard.trailers":
        return [f"commit trailers {'now' if new else 'no longer'} approve updates"]
    if isinstance(old, tuple) and isinstance(new, tuple):
        left, joined = _LISTS.get(name, (None, None))
        if left and joined:
            sentences = [left.format(item) for item in _missing(old, new)]
            sentences += [joined.format(item) for item in _missing(new, old)]
            return sentences or [f"{name} changed its order"]
    return [f"{name} changed from {_value(old)} to {_value(new)}"]


def _missing(items: tuple[str, ...], others: tuple[str, ...]) -> list[str]:
    present = set(others)
    return [item for item in items if item not in present]


def _value(value: object) -> str:
    if isinstance(value, tuple | list):
        return f"[{', '.join(value)}]"
    if isinstance(value, bool):
        return str(value).lower()
    return "unset" if value is None else str(value)
