from hypothesis import given
from hypothesis import strategies as st

from golden_hooks.baselines.output.folders import Symlink, compare_folders, masked_folder, pack
from golden_hooks.baselines.output.masks import Mask
from golden_hooks.baselines.output.modes import Comparison

LINES = [b"a", b"\n", b"\\", b"==> a <==\n", b"\\ no final newline\n", b"\\ link to a\n", b"\0"]
CONTENT = st.lists(st.sampled_from(LINES), max_size=3).map(b"".join) | st.just(Symlink(b"a"))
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


def test_json_applies_to_json_files_and_its_tolerance_to_all():
    old = packed({"a.json": b'{"x": 1.0, "y": 2}', "b.txt": b"1.0\n"})
    close = {"a.json": b'{"y": 2, "x": 1.01}\n', "b.txt": b"1.0\n"}
    comparison = Comparison("json", 0.1)
    assert compare_folders(old, packed(close), comparison) is None
    assert compare_folders(old, packed(close | {"b.txt": b"1.01\n"}), comparison) is None
    assert "b.txt" in compare_folders(old, packed(close | {"b.txt": b"1.2\n"}), comparison).summary


@given(FILES)
def test_masking_a_packed_folder_is_masking_each_text(files):
    def by_hand(content):
        is_text = isinstance(content, bytes) and b"\0" not in content
        return content.replace(b"\\", b"<masked>") if is_text else content

    plain = {name: content for name, content in files.items() if name in "ab"}
    expected = packed({name: by_hand(content) for name, content in plain.items()})
    assert masked_folder(packed(plain), [Mask(r"\\")]).data == expected


def test_a_mask_hides_neither_a_binary_file_nor_the_files_after_its_own(folder):
    folder.write("out/a.txt", "build 3f9a1c2e\nlog:\nnoise\n")
    folder.write("out/b.bin", b"\0one")
    masks = ("--mask", "[0-9a-f]{8,}", "--why", "ids", "--mask", "(?s)log:.*", "--why", "tail")
    folder.cli("freeze", "out", "--dir", "out", *masks)
    folder.write("out/a.txt", "build 77777777\nlog:\nother\n")
    folder.cli("check")
    folder.write("out/b.bin", b"\0two")
    folder.write("out/c.txt", "new\n")
    assert "changed: b.bin; added: c.txt" in folder.cli("check", code=1).stderr
