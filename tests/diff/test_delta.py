import copy
import tracemalloc
from itertools import product

from golden_hooks.diff import spill
from golden_hooks.diff.delta import Delta, Hunk, _pygit2_hunks, myers
from golden_hooks.diff.excerpt import excerpt


def large(n):
    old = b"".join(b"%d %d %b\n" % (n, line, b"x" * 1000) for line in range(500))
    return old, old.replace(b" 250 ", b" changed ")


def test_many_large_deltas_take_the_memory_of_a_few_and_lose_nothing():
    tracemalloc.start()
    deltas = [Delta(*large(n)) for n in range(60)] + [Delta(large(0)[0], None)]
    assert all(delta.hunks and delta.old_lines for delta in deltas)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000_000
    for n, delta in enumerate(deltas[:-1]):
        assert (delta.old, delta.new, delta.hunks) == (*large(n), [Hunk(250, 251, 250, 251)])
    assert deltas[-1].new is None and copy.deepcopy(deltas[0]).old == large(0)[0]


def test_deltas_stay_in_memory_if_the_disk_is_full(monkeypatch):
    def full(data):
        raise OSError("No space left on device")

    monkeypatch.setattr(spill, "spill", full)
    deltas = [Delta(*large(n)) for n in range(10)]
    assert deltas[0].new == large(0)[1]


def test_a_huge_file_that_changed_all_over_is_shown_in_part_and_says_so(monkeypatch):
    monkeypatch.setattr("golden_hooks.diff.delta.EXACT_LIMIT", 1000)
    old = b"".join(b"same\nold %d\n" % n for n in range(30_000))
    delta = Delta(old, old.replace(b"old", b"new"))
    assert delta.is_rough and delta.hunks[-1][1::2] == (60_000, 60_000)
    for limit in (40, None):
        shown = excerpt(delta, limit)
        assert "+new 0\n" in shown and "same" not in shown
        assert shown.endswith("too large to show in full; `git diff` shows the rest")
    few = Delta(old, old.replace(b"old 7\n", b"7\n").replace(b"old 29999\n", b"9\n"))
    assert not few.is_rough and len(few.hunks) == 2


def test_white_space_is_told_from_words_beyond_the_opening_of_a_long_text():
    old = b"a b\n" * 3000
    assert Delta(old, old.replace(b" ", b"   ")).differs_only_in_white_space
    assert not Delta(old, old + b"c").differs_only_in_white_space


def test_a_diff_that_is_found_without_pygit2_has_the_same_hunks():
    lines = (b"a\n", b"b\n", b"\n")
    texts = [b"".join(rows) for count in range(5) for rows in product(lines, repeat=count)]
    for old, new in product({*texts, *(text[:-1] for text in texts)}, repeat=2):
        assert myers(old, new) == _pygit2_hunks(old, new)
