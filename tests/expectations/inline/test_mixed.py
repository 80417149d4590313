"""What the readers of mixed files take for expected output."""

import pytest

from golden_hooks.config import SECTION_FORMATS
from golden_hooks.expectations.inline.table import FORMATS, Readers, Section, inline_expectations
from golden_hooks.expectations.model import UnreadableFile
from tests.expectations.inline.reading import named, values


def section(name, text):
    found = inline_expectations("a", text.encode(), Readers(False, (Section(name),)))
    return {entry.name: entry.value.decode() for entry in found}


def test_a_section_can_name_only_rows_of_the_table():
    assert {name for name, row in FORMATS.items() if not row.places} <= {*SECTION_FORMATS}
    assert {*SECTION_FORMATS} <= FORMATS.keys()


def test_sqllogictest():
    text = (
        "# query I\n# select 0\n\nskipif x\nquery IT rowsort\nselect\n  a\n----\n1 a\nquery I\n\n"
        "query I\nselect a\n\nstatement count 2\ninsert\n\nquery error no  such\nselect b\n\n"
        "statement error\ndrop\n----\nfailed\n\nbecause\n\n\nstatement ok\ncreate\n"
    )
    assert named("a.slt", text) == named("testdata/logic", text) == {
        "select a 1": "1 a\nquery I",
        "select a 2": "",
        "insert 1": "statement count 2",
        "select b 1": "query error no such",
        "drop 1": "statement error\nfailed\n\nbecause",
        "create 1": "statement ok",
    }  # fmt: skip


def test_a_file_whose_format_is_known_needs_no_usual_opening():
    query = "query rowsort\nselect a\n----\n1\n"
    assert values("a.slt", query) == values("a.test", f"query I\nb\n\n{query}")[1:] == ["1"]
    assert named("testdata/a", query) == {"query rowsort select a 1": "1"}
    assert values("testdata/a", "BEGIN\n----\nok\n") == []
    assert section("datadriven", "BEGIN\n----\nok\n") == {"BEGIN 1": "ok"}


def test_datadriven():
    text = "subtest a\n\nrun x=1\nin\n\nput\n----\nok\n\n# c\nrun\n----\n\nrun\n----\n----\na\n\n"
    expected = {"run x=1 in put 1": "ok", "run 1": "", "run 2": "a\n\n----\nb"}
    assert named("testdata/a.txt", text + "----\nb\n----\n----\n") == expected


@pytest.mark.parametrize(
    "command",
    [
        "translate from French to English\nC'est tout.",
        "render\nA title\n=======\n\nThis is one whole sentence.\n\n",
        "wrap at width=10 the text\nThis is one whole sentence.\n\nAnd another.",
    ],
)
def test_a_command_may_have_prose_for_its_input(command):
    assert values("testdata/a", f"{command}\n----\nok\n") == ["ok"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("testdata/notes.txt", "Some notes\n----\ntext\n"),
        ("testdata/sql/README.txt", "For example:\n\nquery I\nselect 1\n----\n1\n"),
        ("testdata/a.txt", "shop-tools\n==========\n\nFAQ\n----\ntext\n"),
        ("testdata/a.txt", "these files were made\nby hand.\n\n----\ntext\n"),
        ("testdata/a.txt", "usage\n----\n\nRun it on each file."),
        ("testdata/a.txt", "GitHub has the sources:\n\nFAQ\n----\ntext\n"),
        ("testdata/a.txt", "exec show\n-- page --\nname\n----\ntext\n"),
        ("a.test", "query the server\nfor it\n----\ntext\n"),
        ("a.ss", '(display "╔═ a ═╗")\n'),
        ("ATest.kt", "fun a() { expect(1).toBe(1) }\n"),
        ("CameraTest.kt", "fun takesSelfie() { expect(selfie().width)\n.toBe(640) }\n"),
        ("a.ml", '(* (* *) [%expect {| 1 |}] *) let s = "[%expect {| 1 |}]" [%expect.output]\n'),
    ],
)
def test_a_lookalike_holds_nothing(path, text):
    assert values(path, text) == []


def test_a_readme_is_no_script():
    assert inline_expectations("testdata/README", b"usage\n----\ntext\n") == []


def test_ppx_expect():
    text = """let%expect_test _ =
  f '"'; [%expect {x|
      a |} ]
        b  \n  |x}];
  [%expect]; [%expect "c\\td"]; {%expect| e |}; [%expect_exact {| f |}];
  [%expect.unreachable]
[@@expect.uncaught_exn {| Exit |}]
"""
    assert values("a.ml", text) == [
        *("a |} ]\n  b", "", "c\td", "e", " f \n(snapshot: expect_exact)"),
        *("\n(snapshot: expect.unreachable)", "Exit\n(snapshot: expect.uncaught_exn)"),
    ]


def test_swift():
    text = '''func testA() {
  // assertInlineSnapshot(of: a, as: .lines) { "comment" }
  assertInlineSnapshot(of: { "in" }, as: .lines, matches: { ##"a"#"## })
  assertCustom { "in" } is: {
    """
    b }
      c
    """
  }
  assertInlineSnapshot(of: unrecorded, as: .lines)
  assertMacro(["m": M.self]) { "in" } diagnostics: { "d" } expansion: { "e" }
}
'''
    expected = {"testA 1": 'a"#', "testA 2": "b }\n  c", "testA diagnostics 1": "d", "testA 3": "e"}
    assert named("Tests/A.swift", text) == expected


def test_selfie():
    java = 'void a() { expectSelfie(x).toBe("""\n    a \\""" )\n      b""");\n'
    java += 'expectSelfie(x).toBe_TODO(); /* .toBe(1) */ expectSelfie(y).toBe(\n "c" +\n "d"); }\n'
    assert values("ATest.java", java) == ['a \\""" )\n  b', '"c" + "d"']
    kotlin = 'fun `a b`() { expectSelfie(x).toBe("""\n  a\\""") }\n'
    assert named("ATest.kt", kotlin) == {"a b 1": "\n  a\\"}
    python = "from inline_snapshot import snapshot\ndef test_a():\n    assert x == snapshot(1)\n"
    python += "    expect_selfie(y).to_be(\n        'a',\n    )\n"
    assert named("test_a.py", python) == {"test_a 1": "1", "test_a 2": "a"}


def test_mneme():
    text = """test "a" do
  auto_assert unrecorded(?")
  for x <- xs, do: ~s(auto_assert 0 <- 0)
  auto_assert [
                pid, # why
                "<-"
              ]
              when is_pid(pid) <-
                run()
  auto_assert(1 <- one())
  auto_assert_raise fn -> f(1, 2) end
  auto_assert_raise Error, "no", fn -> f() end
  auto_assert_receive {:a, 1}, 200
end
"""
    expected = ['[pid, "<-"] when is_pid(pid)', "1", 'Error, "no"', "{:a, 1}"]
    assert values("a_test.exs", text) == expected


def test_filecheck():
    text = (
        "; RUN: FileCheck --check-prefixes=A,B-X\n; A:  a   b\n; A-NEXT: c\nx\n; A-NEXT: d\n"
        "; COM: A: off\n; OTHER: e\ny ; B-X-NOT: f\n; CHECK-ARM-NEXT: g\n"
    )
    expected = {"A 1": "A: a b\nA-NEXT: c", "A x 1": "A-NEXT: d", "B-X y ; 1": "B-X-NOT: f"}
    assert section("filecheck", text) == expected | {"CHECK-ARM y ; 1": "CHECK-ARM-NEXT: g"}


def test_doctest():
    text = (
        ">>> for x in y:\n...     x\n1\n  2\n\nProse.\n```\n>>> a = 1\n"
        ">>> a  # doctest: +SKIP\n3\n>>> a\n4\n```\n"
    )
    expected = {">>> for x in y: x 1": "1\n  2", ">>> a = 1 1": "", ">>> a 1": "4"}
    assert section("doctest", text) == expected


def test_go_examples():
    text = (
        "func ExampleA() {\n\t// Unordered output:\n\t// a\n\t//\n\t//  b\n}\n"
        "func ExampleB() {\n\t// Output: unread\n\tf() // Another comment.\n}\n"
        "func helper() {\n\t// Output: none\n}\n"
    )
    assert section("go-example", text) == {"ExampleA 1": "a\n\n b\n(snapshot: unordered)"}


def test_a_go_example_is_read_as_go_test_reads_it():
    text = """func ExampleA() {\n\t//\n\t// Output: a\n\t//nolint:all\n\tf("}")\n}
func ExampleÉ() { f(); /* Output: b */ }
func ExampleC() {\n\t// A note.\n\t// Output: unread\n}
func ExampleD() {\n\tf() // Output: unread\n\t// Another group.\n}
func Examples() {\n\t// Output: unread\n}
"""
    assert section("go-example", text) == {"ExampleA 1": "a", "ExampleÉ 1": "b"}


def test_filecheck_options():
    text = (
        "; RUN: FileCheck --comment-prefixes=OFF --check-prefixes=A,\\\n; RUN:B\n"
        "; OFF: A: a\n; COM: A: b\n; B{ LITERAL }: c\n"
    )
    assert [*section("filecheck", text).values()] == ["A: b", "B{ LITERAL }: c"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('  r""">>> a\n  1\n  """\n  code\n', ["1"]),
        ("\"\"\"\n>>> a\n'''b\n```\nc'''\"\"\"  # noqa\ncode\n", ["'''b\n```\nc'''"]),
        ('"""\n>>> a = 1"""\ncode\n', []),
        ('>>> a\n"""b"""\n', ['"""b"""']),
        (">>> # a\n1\n", []),
        ('>>> f("# doctest: +SKIP")\n1\n', ["1"]),
        (">>> a  # doctest: +ELLIPSIS\n[...]\n", ["[...]\n(snapshot: +ELLIPSIS)"]),
    ],
)
def test_what_doctest_compares(text, expected):
    assert [*section("doctest", text).values()] == expected


def test_only_an_unconditional_halt_changes_the_cases_below_it():
    text = "skipif x\nhalt\n\nquery T\na\n----\nhalt\n\nquery I\nb\n----\n1\n\nhalt\n\n"
    text += "statement ok\nc\n\nquery I\nd\n----\n2\n"
    assert values("a.slt", text) == ["halt", "1", "statement ok", "2\n(snapshot: after a halt)"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Tests/A.swift", 'assertInlineSnapshot(of: "\\(f("a://b", g("}")))", as: .lines) { "1" }'),
        ("a.ml", """(* "(*" '"' *) (* it's "*)" {|"|} *) [%expect {| 1 |}]"""),
        ("ATest.kt", 'expectSelfie("${f("a://b") { ")" }}").toBe("1")'),
        ("a_test.exs", 'f("#{g(%{a: "#"})}"); auto_assert 1 <- a'),
    ],
)
def test_a_string_inside_a_string_or_comment_hides_nothing(path, text):
    assert values(path, text) == ["1"]


def test_wrapping_a_list_does_not_change_it():
    text = "expect_selfie(a).to_be([\n    1,\n    (2,),\n])\n"
    assert values("test_a.py", text) == ["[1, (2, )]"]


def test_an_unclosed_value_makes_the_file_unreadable():
    with pytest.raises(UnreadableFile, match="line 2"):
        inline_expectations("a.ml", b"let () =\n [%expect {| 1 ]\n")
