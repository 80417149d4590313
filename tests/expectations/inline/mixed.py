"""A small file in each mixed format. `119` and `7` are its outputs; `bill` is in its input."""

PATTERN = r"(?s)^=== (?P<name>.*?)$.*?^--- expect\n(?P<value>.*?)\n*(?=^===|\Z)"
CONFIG = f"""[guard]
[[guard.sections]]
paths = ["*.case"]
pattern = '{PATTERN}'
[[guard.sections]]
paths = ["*.mlir"]
format = "filecheck"
[[guard.sections]]
paths = ["shop.py"]
format = "doctest"
[[guard.sections]]
paths = ["*_test.go"]
format = "go-example"
"""
FILES = {
    "a.slt": "statement ok\ncreate table bill\n\nquery I\nselect bill\n----\n119\n\n"
    "query I\nselect tax\n----\n7\n",
    "testdata/sum": "# A comment.\nsum bill\n----\n119\n\ntax\n----\n----\n7\n\nmore\n----\n----\n",
    "a.ml": 'let%expect_test "sum" =\n  print bill;\n  [%expect {|\n    119 |}];\n'
    "  print tax;\n  [%expect {| 7 |}]\n",
    "Tests/A.swift": 'func testSum() {\n  assertInlineSnapshot(of: bill, as: .dump) {\n    """\n'
    '    119\n    """\n  }\n  assertMacro {\n    "#tax"\n  } expansion: {\n    "7"\n  }\n}\n',
    "ATest.java": 'void sum() {\n  expectSelfie(bill).toBe("119");\n  xSelfie(x).toBe(7);\n}\n',
    "ATest.kt": 'fun sum() {\n  expectSelfie(bill).toBe("""119""")\n  expectSelfie(x).toBe(7)\n}\n',
    "a_test.py": "def test_sum():\n    expect_selfie(bill).to_be('119')\n"
    "    expect_selfie(tax).to_be(7)\n",
    "ATest.ss": "╔═ bill ═╗\n119\n╔═ tax ═╗\n7\n╔═ [end of file] ═╗\n",
    "a_test.exs": 'test "sum" do\n  auto_assert {:ok, 119} <- bill\n  auto_assert 7 <- tax\nend\n',
    "a.mlir": "// RUN: opt | FileCheck %s\n// CHECK: 119\nbill\n// CHECK: 7\ntax\n",
    "shop.py": 'def total():\n    """\n    >>> bill\n    119\n    >>> tax\n    7"""\n',
    "a_test.go": "func ExampleA() {\n\tbill()\n\t// Output:\n\t// 119\n}\n\n"
    "func ExampleB() {\n\ttax()\n\t// Output: 7\n}\n",
    "é.case": "=== süm\nbill\n--- expect\n119\n\n=== tax\ntax\n--- expect\n7\n",
}
