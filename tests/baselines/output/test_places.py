import pytest

from golden_hooks.baselines.output.comparison import compare
from golden_hooks.baselines.output.folders import compare_folders, pack
from golden_hooks.baselines.output.modes import Comparison, LocalTolerance

CLOSE = Comparison("numbers", 1e-5)


def differs(old, new, comparison):
    return compare(old.encode(), new.encode(), comparison) is not None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[[1. 0.]\n [0. 1.]]\n", "[[ 1. -0.]\n [ 0.  1.]]\n"),
        ("[0.1 0.2 0.3]\n", "[0.1        0.20000001 0.3       ]\n"),
        ("x    0.000000\n", "x   -0.000000\n"),
        ("[1. 0. 2.]\n", "[1.e+00 1.e-17\n 2.e+00]\n"),
    ],
)
def test_padding_may_move_with_a_number(old, new):
    assert not differs(old, new, CLOSE)
    assert not differs(new, old, CLOSE)
    assert differs(old, new, Comparison("numbers"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("  1.5\n", "    1.5\n"),
        ("a b 1.5\n", "a  b 1.5000001\n"),
        ("  7\n1.5\n", "   7\n1.5000001\n"),
        ("[1. 0. 2.]\n", "[1. 0.\n 2.]\n"),
        ("[1. 0. 2.]\n", "[1.e+00 1.e-02\n 2.e+00]\n"),
        ("[[1. 0.]\n [2. 3.]]\n", "[[ 1.]\n [-0. 2. 3.]]\n"),
    ],
)
def test_other_white_space_is_compared(old, new):
    assert differs(old, new, CLOSE)


@pytest.mark.parametrize("place", ["G", "2"])
@pytest.mark.parametrize(
    "table",
    [
        'name,G,radius\n"Earth, 3",{},{}\n',
        "Results\n# name G radius\nearth {} {}\n",
        "name\tG\tradius\nthe earth\t{}\t{}\n",
        "| name | G | radius |\n|---|---|---|\n| earth | {} | {} |\n",
    ],
)
def test_a_column_has_its_own_tolerance(table, place):
    comparison = Comparison("numbers", 0.1, 0, (LocalTolerance(place, 1e-13),))
    old = table.format("6.674e-11", "6371.0")
    assert not differs(old, table.format("6.675e-11", "6371.05"), comparison)
    assert differs(old, table.format("0.0", "6371.0"), comparison)
    assert differs(old, table.format("6.674e-11", "6372.0"), comparison)


def test_the_longest_json_path_holds():
    local = (LocalTolerance("$.rows", 1), LocalTolerance('$.rows[*]["G"]', 0, 1e-3))
    comparison, document = (
        Comparison("json", 0, 0, local),
        '{"n": %s, "rows": [{"G": %s, "r": %s}]}',
    )
    old = document % (1.0, 6.674e-11, 6371.0)
    assert not differs(old, document % (1.0, 6.675e-11, 6371.9), comparison)
    assert differs(old, document % (1.0, 0.0, 6371.0), comparison)
    assert differs(old, document % (1.1, 6.674e-11, 6371.0), comparison)


def test_json_lines_are_compared_record_by_record():
    comparison, old = Comparison("jsonl", 1e-5), b'{"a": 1.0, "b": 2}\n{"a": 3.0}\n'
    assert compare(old, b'{"b":2,"a":1.000001}\r\n\n{"a":3}', comparison) is None
    for new, summary in (
        (b'{"a": 1.0, "b": 2}\n{"a": 4.0}\n', "$.a (line 2): expected 3.0, got 4.0"),
        (b'{"a": 1.0, "b": 2}\n', "2 records became 1"),
        (b'{"a": 1.0, "b": 2}\noops\n', "the record on line 2"),
    ):
        assert summary in compare(old, new, comparison).summary


def test_a_tolerance_reaches_every_text_file_of_a_folder():
    def packed(value):
        files = {"a.json": b'{"a": %r}', "b.csv": b"x,%r\n", "c.jsonl": b"[%r]\n"}
        return pack({name: text % value for name, text in files.items()}, bytes)

    assert compare_folders(packed(1.0), packed(1.0000001), Comparison("json", 1e-5)) is None
    summary = compare_folders(packed(1.0), packed(1.1), Comparison("json", 1e-5)).summary
    assert all(name in summary for name in ("a.json", "b.csv", "c.jsonl"))
