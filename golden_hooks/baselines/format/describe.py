"""Describe a change of `meta.json` for the reviewer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from golden_hooks.baselines.faults import Damage
from golden_hooks.baselines.format.meta import Meta, parse_meta


def describe_meta_change(old: bytes, new: bytes) -> list[str]:
    """Return a sentence for each changed setting, or none if either file is damaged."""
    try:
        return describe_change(parse_meta(old), parse_meta(new))
    except Damage:
        return []


def describe_change(old: Meta, new: Meta) -> list[str]:
    if old.variant or new.variant:  # Each variant has a result of its own.
        old, new = old.without_result(), new.without_result()
    return [
        *_provenance(old, new),
        *_membership(old, new),
        *_production(old, new),
        *_circumstances(old, new),
        *_judging(old, new),
    ]


def _provenance(old: Meta, new: Meta) -> Iterator[str]:
    if old.oracle is not None and new.oracle is None:
        yield f"an oracle ({old.oracle}) was overwritten by the program's own output"
    elif old.oracle is None and new.oracle is not None:
        yield f"the expected output now comes from an oracle: {new.oracle}"
    elif old.oracle != new.oracle:
        yield f"the oracle changed from {old.oracle} to {new.oracle}"


def _membership(old: Meta, new: Meta) -> Iterator[str]:
    if old.family and new.family:
        if old.family.each != new.family.each:
            was, now = (", ".join(_quoted(family.each)) for family in (old.family, new.family))
            yield f"the family's glob changed from {was} to {now}"
    elif old.family or new.family:
        yield "it left its family" if old.family else "it joined a family"


def _production(old: Meta, new: Meta) -> Iterator[str]:
    (old_kind, old_what), (new_kind, new_what) = _subject(old), _subject(new)
    if old.family and new.family and old.family.command != new.family.command:
        # Use the family's command, so that every member gets the same sentence and a report can
        # show it once.
        old_what, new_what = old.family.command, new.family.command
    if old_kind != new_kind:
        yield f"the {old_kind} `{old_what}` was replaced by the {new_kind} `{new_what}`"
    elif old_what != new_what:
        yield f"the {new_kind} changed from `{old_what}` to `{new_what}`"
    if old.sha256 and not new.sha256:
        yield "its stored output was removed"
    elif old.mode == new.mode and old.exit_code not in (new.exit_code, None):
        yield f"the exit code changed from {old.exit_code} to {new.exit_code}"
    if old.inputs and new.inputs:
        yield from _listed("input", _quoted(old.inputs), _quoted(new.inputs))
    elif new.inputs:
        yield f"it is now checked only when these inputs change: {', '.join(_quoted(new.inputs))}"
    elif old.inputs:
        yield "its inputs were removed"
    variables = [[f"{name}={value}" for name, value in meta.env.items()] for meta in (old, new)]
    yield from _listed("environment pin", *map(_quoted, variables))
    if old.plain_terminal != new.plain_terminal:
        when = "no longer" if new.plain_terminal else "now"
        yield f"it {when} sees the caller's terminal settings"
    if old.timeout != new.timeout:
        limits = [f"{meta.timeout:g} s" if meta.timeout else "the default" for meta in (old, new)]
        yield f"the timeout changed from {limits[0]} to {limits[1]}"


def _circumstances(old: Meta, new: Meta) -> Iterator[str]:
    yield from _listed("--writes glob", _quoted(old.writes), _quoted(new.writes))
    yield from _listed("written file", _quoted(list(old.written)), _quoted(list(new.written)))
    yield from _replaced("--only-if", old.only_if, new.only_if)
    yield from _replaced("--variant", old.variant, new.variant)
    yield from _replaced("--stdin", old.stdin, new.stdin)
    yield from _replaced("--args", old.arguments, new.arguments)
    if old.stdin_text != new.stdin_text:
        yield "the text on its stdin changed"
    if old.generated != new.generated:
        yield f"its source {'now' if new.generated else 'no longer'} counts as generated"


def _replaced(flag: str, old: str | None, new: str | None) -> Iterator[str]:
    if old and new and old != new:
        yield f"{flag} changed from `{old}` to `{new}`"
    elif old != new:
        yield f"{flag} `{old or new}` was {'added' if new else 'removed'}"


def _judging(old: Meta, new: Meta) -> Iterator[str]:
    for flag, before, after in (
        ("--normalize-eol", old.normalize_eol, new.normalize_eol),
        ("--strip-ansi", old.strip_ansi, new.strip_ansi),
        ("--stderr", old.stderr_sha256 is not None, new.stderr_sha256 is not None),
        ("--serial", old.serial, new.serial),
    ):
        if before != after:
            yield f"{flag} was turned {'on' if after else 'off'}"
    masks = [[f"{mask.label} ({mask.why})" for mask in meta.masks] for meta in (old, new)]
    yield from _listed("mask", *masks)
    if old.comparison.mode != new.comparison.mode:
        yield f"the comparison changed from {old.comparison.mode} to {new.comparison.mode}"
    for name, was, now in zip(
        ("atol", "rtol"), old.comparison[1:3], new.comparison[1:3], strict=True
    ):
        if was != now:
            how = "loosened" if now > was else "tightened"
            yield f"the tolerance {name} was {how} from {was:g} to {now:g}"
    local = [
        [f"{place} (atol {atol!r}, rtol {rtol!r})" for place, atol, rtol in meta.comparison.local]
        for meta in (old, new)
    ]
    yield from _listed("tolerance", *local)
    yield from _listed("invariant", _quoted(old.invariants), _quoted(new.invariants))


def _subject(meta: Meta) -> tuple[str, str | None]:
    if meta.mode == "cmd":
        return "command", meta.command
    return "source file" if meta.mode == "file" else "source folder", meta.file


def _quoted(items: Sequence[str]) -> list[str]:
    return [f"`{item}`" for item in items]


def _listed(noun: str, old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    for verb, these, others in (("removed", old, set(new)), ("added", new, set(old))):
        if items := [item for item in these if item not in others]:
            subject = (
                f"{noun} {items[0]} was" if len(items) == 1 else f"{noun}s {', '.join(items)} were"
            )
            yield f"the {subject} {verb}"
    if old != new and sorted(old) == sorted(new) and noun in ("input", "mask", "--writes glob"):
        yield f"the {noun}s were reordered"
