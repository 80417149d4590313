import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.expectations.inline.reading import named, read, restored, values

SOURCE = '''\
from ._wrapper import snapshot

class TestUser:
    @pytest.mark.parametrize("a, b", [(1, snapshot(2))])
    def test_dump(self, a, b):
        assert dump() == snapshot({'name': IsStr(), 'tags': ['a', "it's"], 'bio': 'x\\ny'})
        assert snapshot(0) == len(x) and ok, "why"

    def test_text(self):
        self.assertExpectedInline(text, """\\
a
""")
        self.assertExpectedRaisesInline(ValueError, f, expect="b")
        expect(page).to_match_aria_snapshot("""
            - list
        """)
'''
DUMP = '''\
{
    "name": IsStr(),
    "tags": [
        "a",
        "it's",
    ],
    "bio": """\\
    x
    y\\
    """,
}'''


def value(expression):
    (found,) = values("a.py", f"assert x == snapshot({expression})\n")
    return found


def test_names_values_and_lines():
    assert named("test_a.py", SOURCE) == {
        "TestUser.test_dump 1": "2\n(snapshot: stored or passed on)",
        "TestUser.test_dump 2": DUMP,
        "TestUser.test_dump 3": "0",
        "TestUser.test_text 1": "a\n",
        "TestUser.test_text 2": "b",
        "TestUser.test_text 3": "- list",
    }
    assert [entry.line for entry in read("test_a.py", SOURCE)] == [4, 6, 7, 11, 13, 15]


def test_a_span_restores_the_literal_alone():
    edited = SOURCE.replace("dump()", "load()")
    rewritten = edited.replace("IsStr()", "ANY").replace('"b"', "'c'")
    assert restored("test_a.py", SOURCE, rewritten) == edited


SAME = [
    ["'ab'", '"a" "b"', "(u'a'\n  # why\n R'b')", "'''\\\na\\x62'''", "f'ab'", "'\\141\\u0062'"],
    ["'\\\\'  '\\\\'", "r'\\\\'"],
    ["b'\\xFFa'", "B'\\377' b'a'"],
    ["'\\xffa'"],
    ["'\\N{dash}'", "'\\N{DASH}'"],
    ["r'\\N{DASH}'", "'\\\\N{DASH}'"],
    ["f'{a[\"b\"]+1!r:>3}{{'", "f\"{a['b'] + 1!r:>3}\" '{'"],
    ["f'{a}'"],
    ["'{a}'"],
    ["1.0", "1.", "1.00", "10E-1"],
    ["1", "(1)", "((1))"],
    ["(1,)", "(\n1,\n)"],
    ["'1'"],
    ["0XAB", "0xab"],
    ["a+b*c", "a + (b * c)", "(a\n + b * c)", "a + \\\n b * c"],
    ["(a+b)*c"],
    ["F(a=-1, *b)", "F(\n a = (-1),\n *b,  # why\n)"],
    ["[a for a in b]", "[\n a\n for a in (b)\n]"],
    ["{'a': (b := C())}", '{"a": (b:=C()),}'],
    ["[]"],
    ["()"],
]


def test_spellings_are_equal_and_values_are_not():
    groups = [set(map(value, group)) for group in SAME]
    assert [group for group in groups if len(group) > 1] == []
    assert len(set.union(*groups)) == len(SAME)


_TEXT = st.text("a \"'\\\n\r\t\0{é", max_size=6)
_DATA = st.recursive(
    st.none()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.binary()
    | _TEXT,
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(_TEXT, inner),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, database=None)
@given(_DATA)
def test_a_rendering_loses_nothing(data):
    """Less the indentation of its blocks of text, it is Python for the same data."""
    lines, margin = [], None
    for line in value(repr(data)).split("\n"):
        lines.append(line[margin:])
        if margin is None or line[margin:].startswith('"""'):
            opens = line.endswith('"""\\') and not line.endswith('\\"""\\')
            margin = len(line) - len(line.lstrip(" ")) if opens else None
    assert repr(ast.literal_eval("\n".join(lines))) == repr(data)


def test_each_weaker_form_has_another_value():
    forms = [
        "assert x == snapshot([1])",
        "assert x != snapshot([1])",
        "assert x <= snapshot([1])",
        "assert snapshot([1]) <= x",
        "assert x in snapshot([1])",
        "assert x not in snapshot([1])",
        "assert not x == snapshot([1])",
        "assert x == snapshot([1]) or True",
        "assert x == snapshot([1]) if x else True",
        "assert (x == snapshot([1]), 'why')",
        "assert x == snapshot([1])[0]",
        "x == snapshot([1])",
        "same = x == snapshot([1])",
        "print(x, snapshot([1]))",
    ]
    header = "from inline_snapshot import snapshot\n"
    assert len(set(values("a.py", header + "\n".join(forms)))) == len(forms)
    for form in ("assert x, x == snapshot([1])", "assert snapshot([1])"):
        assert values("a.py", header + form) == ["[1]\n(snapshot: never asserted)"]


@pytest.mark.parametrize(
    "source",
    [
        "assert x == snapshot()",
        "assert x == snapshot(name='syrupy')",
        "# assert x == snapshot(1)",
        "'assert x == snapshot(1)'",
        "assert x == disk.snapshot(1)",
        "def snapshot(disk): ...\nsnapshot('sda')",
        "from .disks import snapshot\nsaved = snapshot('sda')",
        "assert snapshot(disk) == saved",
    ],
)
def test_what_holds_no_value(source):
    assert read("disks.py", source) == []


@pytest.mark.parametrize(
    "source",
    [
        "from inline_snapshot import snapshot as s\nassert x == s(1)",
        "import inline_snapshot\nassert x == inline_snapshot.snapshot(1)",
        "from expecttest import Expect\nExpect('1').assert_expected(x)",
    ],
)
def test_other_ways_to_import(source):
    assert values("a.py", source) == ["1"]


def test_unittest_assertions_are_as_strong_as_assert_or_have_another_value():
    def under(*forms):
        return values(
            "a.py", "import inline_snapshot\n" + "\n".join(forms).replace("S", "snapshot(1)")
        )

    same = "self.assertEqual(x, S)", "self.assertEqual(S, x, 'why')", "self.assertTrue(x == S)"
    assert under(*same) == ["1"] * 3
    weaker = under(
        "self.assertNotEqual(x, S)",
        "self.assertIn(x, S)",
        "self.assertFalse(x == S)",
        "self.assertTrue(x != S)",
        "self.assertTrue(x == S or y)",
        "self.assertTrue(S)",
        "self.assertEqual(x == S, False)",
    )
    assert len({"1", *weaker}) == 8
    assert under("self.assertEqual(x, x, S)") == ["1\n(snapshot: passed to assertEqual)"]


def test_the_library_under_another_name():
    assert values("a.py", "import inline_snapshot as it\nassert x == it.snapshot(1)") == ["1"]


def test_an_expected_error_whose_text_is_cleaned_first():
    assert values("a.py", "self.assertExpectedInlineMunged(Error, run, '''a''')") == ["a"]


@pytest.mark.parametrize(
    "value", ["1", "1_0", "1E3", "0XA", "None", "'a'", "'\"'", "'\\x41'", "'é'"]
)
def test_a_keyword_argument_reads_the_same_with_spaces(value):
    tight, spaced = values(
        "a.py", f"assert x == snapshot(f(a={value})) == snapshot(f(a = {value}))"
    )
    assert tight == spaced


@pytest.mark.parametrize(
    "call",
    ["f(a=1,)", "f(\r\n a='b=1, c=(2)',\n d=e )", "f(a=\"\", b='')", "[f(a=1, b=2), g(c=3)]"],
)
def test_a_call_of_plain_keywords_reads_the_same_with_a_comment(call):
    plain, commented = (
        values("a.py", f"assert x == snapshot({call.replace('f(', start)})")
        for start in ("f(", "f(  # why\n")
    )
    assert plain == commented != []


@pytest.mark.parametrize(
    "call",
    [
        "assert x == snapshot(obj='a')",
        "self.assertExpectedInline(expect='a', actual=x)",
        "assert_expected_inline(x, expect='a', skip=1)",
        "expecttest.Expect(expected='a').assert_expected(x)",
        "expect(x).to_match_aria_snapshot(expected='a')",
    ],
)
def test_a_value_given_by_keyword(call):
    assert values("a.py", call) in (["a"], ['"a"'])
    assert restored("a.py", call, call.replace("'a'", "'b'")) == call


@pytest.mark.parametrize("check", ["assert x == snapshot(1)", "self.assertExpectedInline(x, '1')"])
@pytest.mark.parametrize(
    ("wrapper", "is_caught"),
    [
        ("with pytest.raises(AssertionError): CHECK", True),
        ("with a, raises((OSError, Exception), match='a') as e:\n if b: CHECK", True),
        ("with (\n self.assertRaises(AssertionError)\n): CHECK", True),
        ("with (suppress(OSError, BaseException) as a, b): CHECK", True),
        ("try: CHECK\nexcept: pass", True),
        ("try: CHECK\nexcept OSError: raise\nexcept AssertionError as e: print(e)", True),
        ("with pytest.raises(OSError, match='Exception'): CHECK", False),
        ("with pytest.raises(Exception): f()\nCHECK", False),
        ("with pytest.raises(Exception):\n def later(): CHECK", False),
        ("try: CHECK\nfinally: f()", False),
        ("try: CHECK\nexcept Exception: log(); raise", False),
        ("try: f()\nexcept Exception: CHECK", False),
        ("try: f()\nexcept Exception: pass\nelse: CHECK", False),
    ],
)
def test_catching_the_failure_is_a_weaker_assertion(check, wrapper, is_caught):
    expected = "1\n(snapshot: its failure is caught)" if is_caught else "1"
    assert values("a.py", wrapper.replace("CHECK", check)) == [expected]


def test_the_helpers_of_inline_snapshot_extra_hold_snapshots():
    source = """from inline_snapshot import extra, snapshot
from inline_snapshot.extra import prints, raises as fails
def test_a():
    with fails("ValueError: 19"), prints(stdout="1"), extra.warns(["w"], include_line=True):
        pass
    with fails(), prints(), pytest.raises(KeyError), fails(snapshot("once")):
        pass
"""
    *helpers, wrapped = values("test_a.py", source)
    assert helpers == ['"ValueError: 19"', '(stdout="1")', '["w"]']
    assert wrapped.startswith('"once"')
    assert restored("test_a.py", source, source.replace("1", "2")) == source


@pytest.mark.parametrize(
    ("module", "body", "count"),
    [
        ("backup", "s = snapshot('db1')\nassert s.ok", 0),
        ("backup", "s = snapshot('db1')\nassert run() == s", 1),
        ("compat", "check(run(), snapshot('db1'))", 1),
        (".helpers", "s = snapshot('db1')", 1),
        (".helpers", "assert run() == snapshot(Status.OK)", 1),
        ("compat", "assert run() == snapshot(models.Status.OK)", 1),
    ],
)
def test_an_imported_snapshot_counts_unless_it_is_the_products_own(module, body, count):
    assert len(read("tests/test_a.py", f"from {module} import snapshot\n{body}\n")) == count
