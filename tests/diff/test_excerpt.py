import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golden_hooks.diff.delta import Delta
from golden_hooks.diff.excerpt import excerpt, rows

TRICKY = [b"a", b"b", b" ", b"\t", b"\n", b"\r", b"\xe9", b"\x1b", b"\\x1b", b"\xef\xbb\xbf"]
TRICKY += [text.encode() for text in ("é", "e\u0301", "\xa0", "·", "\u200d", "\\r", "x" * 150)]
contents = st.lists(st.sampled_from(TRICKY), max_size=10).map(b"".join)


def numbered(count, mark=""):
    return "".join(f"line {number}{mark}\n" for number in range(1, count + 1)).encode()


def test_one_inserted_line_shows_as_one_line():
    assert excerpt(Delta(b"a\nb\nc\n", b"a\nnew\nb\nc\n")) == "  2 +new"


def test_the_first_forty_differing_lines_are_shown_and_the_rest_counted():
    delta = Delta(numbered(100), numbered(100, "!"))
    lines = excerpt(delta).split("\n")
    assert lines[39:41] == [" 40     -line 40", "      1 +line 1!"]
    assert lines[80:] == ["+60 more differing lines"]
    assert len(excerpt(delta, None).split("\n")) == 200


def test_context_has_both_numbers_and_is_never_repeated():
    old = numbered(9)
    new = old.replace(b"line 2\n", b"").replace(b"line 4", b"four").replace(b"line 9", b"nine")
    assert excerpt(Delta(old, new), context=1).split("\n") == [
        "1 1  line 1",
        "2   -line 2",
        "3 2  line 3",
        "4   -line 4",
        "  3 +four",
        "5 4  line 5",
        "...",
        "8 7  line 8",
        "9   -line 9",
        "  8 +nine",
    ]


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        (b"a \n", b"a\n", "-a·"),
        (b"a\tb\n", b"a b\n", "-a→b"),
        (b"a\nb\n", b"a\r\nb\r\n", "only line ends differ (LF became CRLF)"),
        (b"a\nb\n", b"a\r\nc\n", "+a\\r"),
        (b"a\n", b"\xef\xbb\xbfa\n", "only a byte order mark (BOM) was added"),
        (b"a\n", b"a", "+a\n\\ no newline at the end of the file"),
        (b"red\n", b"\x1b[31mred\n", "+\\x1b[31mred"),
        (b"caf\xe9\n", b"caf\xe8\n", "-caf\\xe9\n  1 +caf\\xe8"),
        (b"1 000\n", "1\xa0000\n".encode(), "+1\\u00a0000"),
        ("é\n".encode(), "e\u0301\n".encode(), "-\\u00e9\n  1 +e\\u0301"),
        (b"pay 1\n", "p\u0430y 2\n".encode(), "+p\\u0430y 2"),
        (b"cop\n", "\u0441\u043e\u0440\n".encode(), "+\\u0441\\u043e\\u0440"),
        (b"pay\n", "\u13e2ay\n".encode(), "+\\u13e2ay"),
        (b"-1\n", "\u22121\n".encode(), "+\\u22121"),
        (b"cat\n", "\u043a\u043e\u0442\n".encode(), "+\u043a\u043e\u0442"),
        (b"cafe\n", "café\n".encode(), "+café"),
        (b"", None, "an empty file was deleted"),
        (b"a\n", b"a\n", "the content is the same"),
    ],
)
def test_invisible_differences_are_drawn(old, new, shown):
    assert shown in excerpt(Delta(old, new))


@pytest.mark.parametrize("filler", [b"word " * 100, b"x" * 500, b"word " * 200_000], ids=len)
def test_a_long_line_is_cut_around_the_difference(filler):
    shown = excerpt(Delta(filler + b"OLD" + filler, filler + b"NEW" + filler))
    assert re.fullmatch(r".*characters….*OLD.*characters….*\n.*NEW.*", shown)
    assert len(shown) < 500


def test_the_words_that_changed_are_marked_even_beside_an_inserted_line():
    found = rows(Delta(b"total 1.20 of 7 EUR\n", b"note\ntotal 1.21 of 7 USD\n"))
    marked = [[text for text, changed in row.pieces if changed and text] for row in found]
    assert marked == [["1.20", "EUR"], ["note"], ["1.21", "USD"]]


@given(contents, contents)
def test_a_mismatch_always_shows_a_difference_and_nothing_that_acts(old, new):
    found = rows(Delta(old, new))
    assert all(str(row).replace("\t", "").isprintable() for row in found)
    removed, added = ([row.text for row in found if row.sign == sign] for sign in "-+")
    assert removed != added or any(not row.sign for row in found)
