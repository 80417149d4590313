"""Read a source's inline snapshots, checking on the way what must hold for every file."""

from golden_hooks.expectations.inline.table import has_language, inline_expectations


def read(path, source):
    assert has_language(path)
    data = source.encode()
    found = inline_expectations(path, data)
    assert len({it.name for it in found}) == len(found)
    assert all(it.name == f"{it.test} {it.position}" for it in found)
    for saved in (b"\xef\xbb\xbf" + data, data.replace(b"\n", b"\r\n"), data.removesuffix(b"\n")):
        assert _meaning(inline_expectations(path, saved)) == _meaning(found)
    return found


def values(path, source):
    return [it.value.decode() for it in read(path, source)]


def named(path, source):
    return {it.name: it.value.decode() for it in read(path, source)}


def restored(path, old, new):
    """`new` with the literals of `old`."""
    data, before = new.encode(), old.encode()
    for was, now in reversed(list(zip(read(path, old), read(path, new), strict=True))):
        data = data[: now.span[0]] + before[slice(*was.span)] + data[now.span[1] :]
    return data.decode()


def _meaning(found):
    return [(it.name, it.value, it.line, it.subject) for it in found]
