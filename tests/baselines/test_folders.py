from hypothesis import given
from hypothesis import strategies as st

from golden_hooks.baselines.comparison import Comparison
from golden_hooks.baselines.folders import Link, compare_folders, pack

LINES = [b"a", b"\n", b"\\", b"==> a <==\n", b"\\ no final newline\n", b"\\ link to a\n", b"\0"]
CONTENT = st.lists(st.sampled_from(LINES), max_size=3).map(b"".join) | st.just(Link(b"a"))
FILES = st.dictionaries(st.sampled_from(["a", "b", '"a"', "a <==\n==> b", "\udce9"]), CONTENT)


def packed(files):
    return pack(files, bytes)


@given(FILES, FILES)
def test_different_folders_never_compare_equal(old, new):
    assert (compare_folders(packed(old), packed(new), Comparison()) is None) == (old == new)


def test_the_summary_names_changed_added_and_missing_files():
    old = packed({"a": b"1\n", "gone": b"", "same": b"x"})
    new = packed({"a": b"2\n", "new": b"", "same": b"x"})
    assert (
        compare_folders(old, new, Comparison()).summary == "changed: a; added: new; missing: gone"
    )


def test_json_applies_to_json_files_only():
    old = packed({"a.json": b'{"x": 1.0, "y": 2}', "b.txt": b"1.0\n"})
    close = {"a.json": b'{"y": 2, "x": 1.01}\n', "b.txt": b"1.0\n"}
    comparison = Comparison("json", 0.1)
    assert compare_folders(old, packed(close), comparison) is None
    assert compare_folders(old, packed(close | {"b.txt": b"1.01\n"}), comparison).summary == (
        "changed: b.txt"
    )
