import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golden_hooks.baselines.output.comparison import compare
from golden_hooks.baselines.output.modes import MODES, Comparison
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.excerpt import excerpt

EXACT = Comparison()
JSON = Comparison("json")
LOOSE = 1e300


def differs(old, new, mode, atol=0.0, rtol=0.0):
    return compare(old.encode(), new.encode(), Comparison(mode, atol, rtol))


@pytest.mark.parametrize("mode", ["json", "numbers"])
class TestBothModes:
    def test_last_digits_are_within_a_relative_tolerance(self, mode):
        pair = ("[435.64026096753474]", "[435.6402609675347]")
        assert not differs(*pair, mode, rtol=1e-9)
        assert differs(*pair, mode)

    def test_the_bound_is_inclusive_and_decimal(self, mode):
        assert not differs("[1.1]", "[1.2]", mode, atol=0.1)
        assert differs("[1.1]", "[1.2000000000000000001]", mode, atol=0.1)
        assert not differs("[100.0]", "[111.0]", mode, atol=1, rtol=0.1)
        assert differs("[100.0]", "[111.5]", mode, atol=1, rtol=0.1)

    @pytest.mark.parametrize("special", ["NaN", "Infinity", "-Infinity"])
    def test_nan_and_infinity_equal_only_themselves(self, mode, special):
        assert not differs(f"[{special}, 1.0]", f"[{special}, 1.00]", mode)
        assert differs("[1.0]", f"[{special}]", mode, LOOSE, LOOSE)
        assert differs(f"[{special}]", "[1e999]", mode, LOOSE, LOOSE)
        assert differs("[Infinity]", "[-Infinity]", mode, LOOSE, LOOSE)

    def test_integers_are_exact_at_any_size(self, mode):
        assert differs("[9007199254740993]", "[9007199254740992]", mode, LOOSE, LOOSE)
        assert differs(f"[{'7' * 9000}1]", f"[{'7' * 9000}2]", mode, LOOSE, LOOSE)

    def test_an_integer_may_stand_for_a_fraction(self, mode):
        assert not differs("[42]", "[42.0]", mode)
        assert not differs("[1]", "[0.9999999]", mode, atol=1e-5)
        assert differs("[42]", "[42.0]", "bytes")

    def test_absurd_exponents_neither_hang_nor_pass(self, mode):
        assert differs("[1e999999999999]", "[1e-999999999999]", mode, atol=1)
        assert differs(f"[1e{'9' * 30}]", f"[2e{'9' * 30}]", mode, atol=1)
        assert differs("[1e-999999999999999999]", "[2e-999999999999999999]", mode)

    def test_the_diff_leaves_out_what_is_within_tolerance(self, mode):
        mismatch = differs("[1.0,\n2.0,\n3.0]", "[1.01,\n2.5,\n3.9]", mode, atol=0.1)
        assert mismatch.shown == b"[1.0,\n2.5,\n3.9]"
        assert (mismatch.line, mismatch.details["worst_deviation"]) == (2, "0.9")
        inserted = differs("[1.0,\n2.0]", '[1.01,\n"new",\n2.01]', mode, atol=0.1)
        assert inserted.shown == b'[1.0,\n"new",\n2.0]'


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("x,1.000000,2\n", "x,1.000001,2\n"),
        ("E = 1.5E+03 eV", "E = 1500.000001 eV"),
        ("0.15D+04", "1.5e3"),
        ("0.1234567-100", "0.0"),
        ("-0.000000", "0.000000"),
        ("[1. .5]", "[0.999999 0.5]"),
        ("took 1.5ms", "took 1.500001ms"),
        ("nan -inf", "NaN -Infinity"),
        ("1e-07", "2e-07"),
        ("1.0-2.0", "1.0-2.000001"),
    ],
)
def test_numbers_as_programs_spell_them(old, new):
    assert not differs(old, new, "numbers", atol=1e-5)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a 1.0", "b 1.0"),
        ("1.0 2.0", "1.0  2.0"),
        ("1.0\n", "1.0"),
        ("1.0\n", "1.0\r\n"),
        ("1.0", "1.0 1.0"),
        ("v1.5", "v1.6"),
        ("pkg-1.2.3", "pkg-1.3.3"),
        ("commit 1e12345", "commit 2e12345"),
        ("0000000e-4567-89ab-cdef-000000000000", "0000001e-4567-89ab-cdef-000000000000"),
        ("code 007", "code 7"),
        ("at 10:00:01.5", "at 10:00:02.5"),
        ("we counted 5. Done", "we counted 6. Done"),
        ("info", "nano"),
    ],
)
def test_the_rest_of_a_text_is_exact(old, new):
    assert differs(old, new, "numbers", LOOSE, LOOSE)


def test_json_ignores_key_order_and_layout_only_when_asked():
    old, new = b'{"a": 1, "b": "\\u00e9"}', '\ufeff{\r\n"b":"é","a":1}\r\n'.encode()
    assert compare(old, new, EXACT)
    assert compare(old, new, JSON) is None


@pytest.mark.parametrize(
    ("old", "new", "summary"),
    [
        ("[1, 2]", "[2, 1]", "$[0] (line 1): expected 1, got 2; 1 more difference"),
        ("[1]", "[true]", "expected 1, got true"),
        ("[0]", "[false]", "expected 0, got false"),
        ("[1]", '["1"]', 'expected 1, got "1"'),
        ('["1.0"]', '["1.00"]', 'expected "1.0", got "1.00"'),
        ("[[]]", "[{}]", "expected an array, got an object"),
        ('{"a": null}', "{}", "$.a (line 1): expected null, got nothing"),
        ("{}", '{"a b": 1}', '$["a b"] (line 1): expected nothing, got 1'),
        ("[1]", "[1, 2]", "$[1] (line 1): expected nothing, got 2"),
        ('{"a": 2}', '{"a": 1, "a": 2}', 'actual output is not usable JSON: duplicate key "a"'),
        ("[1]", "[1] [2]", "actual output is not usable JSON"),
        ("[1]", "[" * 201 + "]" * 201, "nests deeper than 200"),
        ("[1]", "[" * 100_000, "nests deeper than 200"),
    ],
    ids=lambda text: text[:30],
)
def test_json_keeps_order_and_types(old, new, summary):
    mismatch = differs(old, new, "json", LOOSE, LOOSE)
    assert summary in mismatch.summary
    assert mismatch.shown != old.encode()


def test_json_reports_path_line_values_and_worst_deviation():
    old = '{\n "name": "a: [",\n "nodes": [\n  {"m": [1.0,\n 2.0]},\n  {"m": [3.0]}\n ]\n}'
    new = '{"nodes": [{"m": [1.0, 2.5]}, {"m": [5.0]}], "name": "a: ["}'
    mismatch = differs(old, new, "json", atol=0.1)
    assert mismatch.summary == (
        "$.nodes[0].m[1] (line 5): expected 2.0, got 2.5; 1 more difference; "
        "worst deviation 2.0 at $.nodes[1].m[0]"
    )
    assert (mismatch.line, mismatch.actual_line) == (5, 1)


def test_a_masked_number_is_still_json():
    assert not differs('{"t": <masked>, "n": 1}', '{"n": 1, "t": <masked>}', "json")
    assert differs('{"t": <masked>, "n": 1}', '{"n": 2, "t": <masked>}', "json")


@pytest.mark.parametrize(
    ("old", "new", "summary"),
    [
        (b"a\n", b"a\r\n", "only line ends differ (LF became CRLF)"),
        (b"a\n", b"\xef\xbb\xbfa\n", "only a byte order mark (BOM) was added"),
        (b"a\n", b"a", "only a final newline was removed"),
        (b"a \n", b"a\n", "only whitespace differs"),
        (b"\xe9\n", b"\xe8\n", ""),
    ],
)
def test_invisible_differences_are_named(old, new, summary):
    assert compare(old, new, EXACT).summary == summary


PIECES = st.sampled_from(
    [*(bytes([byte]) for byte in b'[]{}:,"\\ \n\r.-+ed019\xff\0'), b"NaN", b'"a"', b"<masked>"]
)
SOUP = st.lists(PIECES, max_size=12).map(b"".join)


@given(SOUP, SOUP, st.sampled_from(MODES))
def test_any_mismatch_shows_a_difference(old, new, mode):
    if mismatch := compare(old, new, Comparison(mode, 0.5)):
        assert mismatch.shown != old
        assert "the content is the same" not in excerpt(Delta(old, mismatch.shown))
    else:
        assert mode != "bytes" or old == new


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 2) | st.text('a"\\[:,', max_size=2),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('ab"{', max_size=1), inner),
    max_leaves=6,
)


@given(VALUES, VALUES)
def test_json_agrees_with_canonical_text(old, new):
    expected = json.dumps(old, indent=1)
    mismatch = differs(expected, json.dumps(new), "json")
    assert (mismatch is None) == (
        json.dumps(old, sort_keys=True) == json.dumps(new, sort_keys=True)
    )
    assert mismatch is None or 1 <= mismatch.line <= expected.count("\n") + 1


@given(st.floats(-1e9, 1e9), st.floats(-1, 1), st.sampled_from(["{!r}", "{:.17e}", "{:.17E}"]))
def test_numbers_agree_with_float_arithmetic(value, offset, layout):
    other = value + offset
    if not math.isclose(abs(other - value), 0.25, rel_tol=1e-5):
        found = differs(f"x {value!r}", f"x {layout.format(other)}", "numbers", atol=0.25)
        assert bool(found) == (abs(other - value) > 0.25)


@pytest.mark.parametrize(
    ("old", "new", "close"),
    [
        ("x = [1000. 2000.]", "x = [1001. 2000.]", True),
        ("  1000. nan 2000.\n", "  1000. nan 2001.\n", True),
        ("Rows: 1000. 3 failed", "Rows: 1001. 3 failed", False),
        ("On 25 December 2026.", "On 25 December 2027.", False),
        ('d="M10.5 2L3.25 4"', 'd="M10.501 2L3.251 4"', True),
        ("\x1b[32m15e-1\x1b[0m", "\x1b[32m1.501\x1b[0m", True),
        ("\x1b[32m1.5", "\x1b[31m1.5", False),
        ("v1.500", "v1.501", False),
        ("J45.20 Q1.2024", "J45.21 Q1.2025", False),
    ],
)
def test_a_float_is_told_from_what_looks_like_one(old, new, close):
    assert (differs(old, new, "numbers", rtol=0.01) is None) == close


@pytest.mark.parametrize("tolerance", [{"atol": 1e-3}, {"rtol": 1e-4}])
def test_lines_that_went_stand_alone_among_noisy_ones(tolerance):
    old = "".join(f"{n}.5 {n / 7}\n" for n in range(1, 300))
    new = "".join(f"{n}.50001 {n / 7 + 1e-6}\n" for n in range(1, 300) if n not in (5, 200))
    delta = Delta(old.encode(), differs(old, new, "numbers", **tolerance).shown)
    assert delta.hunks == [(4, 5, 4, 4), (199, 200, 198, 198)]
