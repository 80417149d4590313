import pytest

from golden_hooks.expectations.inline.table import MAX_BYTES, count_snapshots, inline_expectations
from golden_hooks.expectations.model import UnreadableFile
from tests.expectations.inline.reading import named, read, values

# A test with a snapshot, and code that no grammar knows.
FILES = {
    "a.ts": (
        "it('a', () => {\nexpect(x).toMatchInlineSnapshot(`1`);\n});\n",
        "let a = b |> c(%);\n",
    ),
    "a.rs": ('fn a() {\nassert_snapshot!(x, @"1");\n}\n', "fn b() { become await of c; }\n"),
    "a.py": ("def test_a():\n    assert x == snapshot(1)\n", "lazy import b\nc = d?.e\n"),
    "a.go": ("func TestA() {\nautogold.Expect(1).Equal(t, x)\n}\n", "func b() { c := d()? }\n"),
}


@pytest.mark.parametrize("path", FILES)
def test_newer_syntax_elsewhere_changes_nothing(path):
    test, newer = FILES[path]
    assert named(path, newer + test) == named(path, test + newer) == named(path, test) != {}


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.ts", "expect(x).toMatchInlineSnapshot(`1);\n"),
        ("a.ts", "expect(x).toMatchInlineSnapshot(`1` ?! `2`);\n"),
        ("a.ts", "let a = #`;\nexpect(x).toMatchInlineSnapshot(`1`);\n"),
        ("a.rs", 'fn a() { m!(x, @r#"1"); }\n'),
        ("a.rs", 'fn a() { let b = "; m!(x, @"1"); }\n'),
        ("a.py", "assert x == snapshot([1, ?])\n"),
        ("a.py", "assert x == snapshot([1\n"),
        ("a.py", "assert x ?= snapshot(1)\n"),
        ("a.go", "func a() { autogold.Expect(1 ? 2).Equal(t, x) }\n"),
    ],
)
def test_an_error_that_may_hide_or_alter_a_snapshot(path, source):
    with pytest.raises(UnreadableFile, match=r"syntax error at line \d"):
        inline_expectations(path, source.encode())


@pytest.mark.parametrize("template", ["assert x == snapshot({}1{})", "assert x == {}snapshot(1){}"])
def test_nesting(template):
    assert (
        len(values("a.py", "import inline_snapshot\n" + template.format("[" * 190, "]" * 190))) == 1
    )
    with pytest.raises(UnreadableFile, match="line 1 is nested more than 200 levels"):
        inline_expectations("a.py", template.format("[" * 9000, "]" * 9000).encode())


def test_size_and_encoding():
    test = FILES["a.py"][0]
    census = count_snapshots(
        [
            ("twice.py", test.encode() * 2),
            ("large.py", test.encode() + b"#" * MAX_BYTES),
            ("plain.py", b"#" * (MAX_BYTES + 1)),
            ("wide.py", test.encode("utf-16")),
            ("latin.py", test.replace("1", "'é'").encode("latin-1")),
        ]
    )
    assert (census.counts, census.total) == ({"twice.py": 2, "latin.py": 1}, 3)
    assert census.unreadable == {
        "large.py": "it is larger than 4 MiB; split or exclude it",
        "wide.py": "it is UTF-16, which snapshot tools do not read; save it as UTF-8",
    }


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.py", '    # it\'s """ snapshot(2)\n'),
        ("a.ts", "// it's ` toMatchInlineSnapshot(`2`)\n"),
        ("a.ts", "/* it's `\n*/\n\n"),
        ("a.rs", '// m!(x, @"2")\n'),
        ("a.go", "// autogold.Expect(2)\n"),
    ],
)
def test_a_long_run_of_comments_only_moves_what_follows(path, line):
    test, run = FILES[path][0], line * 6000
    first, second = read(path, test + run + test)
    assert [first.value, second.value] == [entry.value for entry in read(path, test * 2)]
    assert second.line == first.line + (test + run).count("\n")
    assert second.span[0] == first.span[0] + len(test + run)


@pytest.mark.parametrize("layout", ["{newer}{test}{run}", "{test}{run}{newer}"])
def test_beside_a_syntax_error_a_run_of_comments_is_read_up_to_a_limit(layout):
    test, newer = FILES["a.py"]
    short, long = (
        layout.format(test=test, newer=newer, run="    # it's a comment\n" * lines)
        for lines in (500, 100_000)
    )
    assert named("a.py", short) == named("a.py", test)
    line = long.count("\n", 0, long.index("#")) + 1
    with pytest.raises(UnreadableFile, match=f"run of comments at line {line} is too long"):
        inline_expectations("a.py", long.encode())


def test_beside_a_syntax_error_a_long_value_that_looks_like_comments_is_read():
    text = "a\n" + "# é\n" * 100_000
    source = f'self.assertExpectedInline(x, """{text}""")\n{FILES["a.py"][1]}'
    assert values("a.py", source) == [text]


@pytest.mark.parametrize(
    ("path", "template", "line"),
    [
        ("a.py", 'self.assertExpectedInline(x, """a\n{}""")\n', "# line\n"),
        ("a.ts", "expect(x).toMatchInlineSnapshot(`a\n{}`);\n", "// line\n"),
    ],
)
@pytest.mark.parametrize("count", [1, 5])
def test_lines_of_a_value_that_look_like_comments_are_kept(path, template, line, count):
    text = line * 300 + line.replace("line", "last").rstrip()
    source = (template.format(text) + line * 300) * count
    assert values(path, source) == [f"a\n{text}"] * count
