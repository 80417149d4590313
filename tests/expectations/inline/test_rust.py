import pytest

from golden_hooks.expectations.table import stored_expectations
from tests.expectations.inline.reading import named, read, restored, values

SOURCE = """\
mod tests {
    #[test]
    fn prints() {
        insta::assert_snapshot!(run("a"), @"");
        with_settings!({filters => f}, {
            cmd_snapshot!(command, // why
            @r#"
            "a"
              b
            "#,);
        });
    }
    #[test]
    fn others() {
        check("x", expect![[r#"
            a
              b
        "#]]);
        expect_test::expect!["c"].assert_eq(&x);
        assert_data_eq!(x, snapbox::str![[r#"
d

"#]]);
        run().stderr_eq(str![]);
    }
}
"""


def test_names_values_and_lines():
    assert named("a.rs", SOURCE) == {
        "tests::prints 1": "",
        "tests::prints 2": '"a"\n  b',
        "tests::others 1": "a\n  b\n",
        "tests::others 2": "c",
        "tests::others 3": "d\n",
        "tests::others 4": "",
    }
    assert [entry.line for entry in read("a.rs", SOURCE)] == [4, 8, 16, 19, 21, 24]


def test_a_span_restores_the_literal_alone():
    edited = SOURCE.replace('run("a")', "go()")
    rewritten = edited.replace('@""', '@r"x"').replace("str![]", 'str![["e"]]')
    assert restored("a.rs", SOURCE, rewritten) == edited


@pytest.mark.parametrize(
    "literal",
    [
        '"a\\n \\u{e9}"',
        '"\n  a\n   é\n  "',
        'r###"\n\ta\n\t é\n"###',
        '/* old */ r"\n  ---\n  \\x61\n   é\n"'.replace("\\x61", "a"),
        '"\\\n   \\x61\n é"',
    ],
)
def test_spellings_of_one_value_equal_the_snapshot_file(literal):
    (stored,) = stored_expectations("a.snap", "---\nsource: a.rs\n---\na\n é\n".encode())
    assert values("a.rs", f"fn t() {{ m!(x, @{literal}); }}") == [stored.value.decode()]


@pytest.mark.parametrize(
    "code",
    [
        'matches!(word, found @ "a");',
        'match word { found @ "a" => () }',
        '// assert_snapshot!(x, @"a");',
        '/* expect![["a"]] */',
        'let code = r#"assert_snapshot!(x, @"a"); str!["a"]"#;',
        "str![name];",
    ],
)
def test_what_holds_no_value(code):
    assert read("a.rs", f"fn t() {{\n{code}\n}}") == []


def test_each_weaker_form_has_another_value():
    code = 'eq!(x, str!["a"]); eq!(x, str!["a"].raw().unordered()); expect!["a"];'
    assert len(set(values("a.rs", f"fn t() {{ {code} }}"))) == 3


def test_the_subject_leaves_out_layout_and_other_snapshots():
    one = read("a.rs", 'fn t() { check(|x| f(x), expect!["a"], expect!["b"]); }')
    other = read("a.rs", 'fn t() { check(\n|x| { f(x) },\nexpect!["c"],\nexpect!["d"],\n); }')
    assert len({entry.subject for entry in one + other}) == 1
    assert "f x" in one[0].subject


def test_other_brackets_count_where_the_macro_is_surely_a_snapshot():
    source = 'fn a() { f(expect!("a"), str!("b"), str! {"c"}, expect!(["d"])); }'
    assert values("a.rs", source) == ["d"]
    assert values("a.rs", "use expect_test::expect;\n" + source) == ["a", "d"]
    assert values("a.rs", "use snapbox::str;\n" + source) == ["b", "c", "d"]


@pytest.mark.parametrize(
    ("arguments", "redacted"),
    [
        ('x, {".b" => 119, ".a" => sorted_redaction(),}', [".a", ".b"]),
        ('x, match .. { ".id" => "[id]", ".name" => "Ann" }', [".name"]),
        ('x, {".id" => "[id]", ".key" => "REDACTED"}', []),
        ('match x { "a" => 1, _ => 2 }', []),
        ('x, { match y { "a" => 1 } }', []),
    ],
)
def test_a_redaction_that_leaves_no_placeholder_is_a_weaker_assertion(arguments, redacted):
    notes = "".join(f"\n(snapshot: redacts {selector})" for selector in redacted)
    assert values("a.rs", f'fn t() {{ assert_json_snapshot!({arguments}, @"1"); }}') == [
        "1" + notes
    ]


@pytest.mark.parametrize("argument", ["command", "1", "true", '"text"', "()", "cmd()"])
def test_any_argument_may_stand_before_the_snapshot(argument):
    assert values("a.rs", f'fn t() {{ cmd_snapshot!(filters, {argument}, @"ok"); }}') == ["ok"]
