"""Edit single expectations in the bytes of a file, and leave the rest of it alone.

Each function returns None unless parsing its result confirms that the edit did just that.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from golden_hooks.expectations.inline.table import source_language
from golden_hooks.expectations.model import ByteRange, Expectation
from golden_hooks.guard.model import Value
from golden_hooks.guard.values import FileVersion, parse_file

Held = Mapping[str, Expectation]


def held_in(file: FileVersion, data: bytes) -> Held:
    """The expectations in a version of a file; none if it cannot be read by entry."""
    return parse_file(file, data).expectations or {}


def with_values(file: FileVersion, data: bytes, wanted: Mapping[str, Value]) -> bytes | None:
    """Give the named expectations other values, written as they are in their own files."""
    held, edits = held_in(file, data), {}
    for name, value in wanted.items():
        if name not in held or value.outline is None:
            return None
        source, now, then = value.store.data(value.file.entry), held[name], value.outline
        edits[now.span] = source[slice(*then.span)]
        if now.heading and then.heading and (now.outcome or then.outcome):
            edits[now.heading] = source[slice(*then.heading)]
    expected = _values(held) | {name: value.content() for name, value in wanted.items()}
    result = _spliced(data, edits.items())
    return result if _values(held_in(file, result)) == expected else None


def without(file: FileVersion, data: bytes, names: Collection[str]) -> bytes | None:
    """Remove the named expectations."""
    held = held_in(file, data)
    extents = [held[name].extent if name in held else None for name in names]
    if None in extents:
        return None
    result = _spliced(data, ((extent, b"") for extent in extents if extent))
    expected = [entry.value for name, entry in held.items() if name not in names]
    return result if [entry.value for entry in held_in(file, result).values()] == expected else None


def with_entry(file: FileVersion, data: bytes, wanted: Value) -> bytes | None:
    """Put back an expectation that was removed."""
    held, outline = parse_file(file, data).expectations, wanted.outline
    if held is None or outline is None:
        return None
    if file.inline and outline.extent is None:
        return _refilled(file, data, held, wanted)
    if (name := wanted.address.entry) in held:
        # The later cases of a mixed file have their own inputs, so their values cannot move on.
        return None if file.inline else _reinserted(file, data, held, wanted)
    if outline.extent is None:
        return None
    source = wanted.store.content(wanted.file)
    start = _insertion_point(name, source.expectations or {}, held, len(data))
    result = _spliced(data, [((start, start), source.data[slice(*outline.extent)])])
    expected = _values(held) | {name: wanted.content()}
    return result if _values(held_in(file, result)) == expected else None


def _reinserted(file: FileVersion, data: bytes, held: Held, wanted: Value) -> bytes | None:
    """Put a removed value back among its test's, and give each later one the next number."""
    source, was = wanted.store.content(wanted.file), wanted.outline
    if was is None or was.test is None:
        return None
    later, earlier = (
        {one.position: one for one in side.values() if one.test == was.test}
        for side in (held, source.expectations or {})
    )
    later = {number: later[number] for number in sorted(later) if number >= was.position}
    last = earlier.get(max(later, default=0) + 1)
    if not (later and last and last.extent and (end := later[max(later)].extent)):
        return None
    texts = [source.data[slice(*was.span)], *(data[slice(*one.span)] for one in later.values())]
    head, tail = (
        source.data[last.extent[0] : last.span[0]],
        source.data[last.span[1] : last.extent[1]],
    )
    appended = (end[1], end[1]), head + texts.pop() + tail
    shifted = zip((one.span for one in later.values()), texts, strict=True)
    result = _spliced(data, [*shifted, appended])
    names = [*(one.name for one in later.values()), last.name]
    expected = _values(held)
    expected |= zip(names, [wanted.content(), *(one.value for one in later.values())], strict=True)
    return result if _values(held_in(file, result)) == expected else None


def _refilled(file: FileVersion, data: bytes, held: Held, wanted: Value) -> bytes | None:
    """Put an inline snapshot back into its emptied call."""
    if not (wanted.outline and source_language(file.path)):
        return None
    # Imported late, because it loads tree-sitter.
    from golden_hooks.expectations.inline.emptied import refill

    source = wanted.store.content(wanted.file).data
    if not (edit := refill(file.path, source, wanted.outline, data)):
        return None
    result = _spliced(data, [edit])
    expected = [entry.value for entry in held.values()]
    expected.insert(sum(entry.span[0] < edit[0][0] for entry in held.values()), wanted.content())
    return result if [entry.value for entry in held_in(file, result).values()] == expected else None


def _values(held: Held) -> dict[str, bytes]:
    return {name: entry.value for name, entry in held.items()}


def _spliced(data: bytes, edits: Iterable[tuple[ByteRange, bytes]]) -> bytes:
    pieces, done, has_crlf = [], 0, b"\r\n" in data
    for (start, end), text in sorted(edits):
        is_converted = has_crlf and b"\r" not in text
        pieces += [data[done:start], text.replace(b"\n", b"\r\n") if is_converted else text]
        done = end
    return b"".join([*pieces, data[done:]])


def _insertion_point(name: str, was: Held, held: Held, size: int) -> int:
    """The offset for a removed entry: after the nearest that preceded it, or else at the top."""
    names = list(was)
    extents = (held[key].extent for key in reversed(names[: names.index(name)]) if key in held)
    if earlier := next(filter(None, extents), None):
        return earlier[1]
    return next((entry.extent[0] for entry in held.values() if entry.extent), size)
