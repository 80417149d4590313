"""Read a source's inline snapshots, checking on the way what must hold for every file."""

from golden_hooks.expectations.inline.table import has_language, inline_expectations


def read(path, source):
    assert has_language(path)
    data = source.encode()
    found = inline_expectations(path, data)
    assert len({entry.name for entry in found}) == len(found)
    assert all(entry.name == f"{entry.test} {entry.position}" for entry in found)
    for saved in (b"\xef\xbb\xbf" + data, data.replace(b"\n", b"\r\n"), data.removesuffix(b"\n")):
        assert _meaning(inline_expectations(path, saved)) == _meaning(found)
    return found


def values(path, source):
    return [entry.value.decode() for entry in read(path, source)]


def named(path, source):
    return {entry.name: entry.value.decode() for entry in read(path, source)}


def restored(path, old, new):
    """`new` with the literals of `old`."""
    data, before = new.encode(), old.encode()
    for was, now in reversed(list(zip(read(path, old), read(path, new), strict=True))):
        data = data[: now.span[0]] + before[slice(*was.span)] + data[now.span[1] :]
    return data.decode()


def _meaning(found):
    return [(entry.name, entry.value, entry.line, entry.subject) for entry in found]
