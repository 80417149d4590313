import pytest

from tests.expectations.inline.reading import named, read, restored, values

SOURCE = """\
describe("math", () => {
  it("adds", async () => {
    expect(add(1, 2)).toMatchInlineSnapshot(`3`);
    await expect(pair()).resolves.toMatchInlineSnapshot(`
      [
        1,

      ]
    `);
  });
  it.each([1])("adds", () => expect(fail).toThrowErrorMatchingInlineSnapshot(`"no"`));
});
test.describe("page", () => {
  test(title, async () => {
    await expect(page).toMatchAriaSnapshot(`
      - list:
        - listitem
    `);
  });
});
function shared() { expect(1).toMatchInlineSnapshot(``); }
"""


@pytest.mark.parametrize("suffix", ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"])
def test_names_values_and_lines(suffix):
    assert named(f"a.{suffix}", SOURCE) == {
        "math > adds 1": "3",
        "math > adds 2": "[\n  1,\n\n]",
        "math > adds (2) 1": '"no"',
        "page > title 1": "- list:\n  - listitem",
        "shared 1": "",
    }
    assert [entry.line for entry in read(f"a.{suffix}", SOURCE)] == [3, 5, 11, 16, 21]


def test_a_span_restores_the_literal_alone():
    edited = SOURCE.replace("add(1, 2)", "sum()")
    assert restored("a.js", SOURCE, edited.replace("`3`", "'44'").replace("1,\n", "")) == edited


@pytest.mark.parametrize(
    "argument",
    [
        r"""`a"'\`\${\\😀`""",
        r"""'a"\'`${\\\u{1F600}'""",
        r"""/* js */ ("\x61\"'`${\\\ud83d\ude00"), 'a message',""",
        "`\n\t\ta\"'\\`\\${\\\\😀\n\t`",
    ],
)
def test_spellings_of_one_value(argument):
    assert values("a.ts", f"expect(x).toMatchInlineSnapshot({argument})") == ["a\"'`${\\😀"]


@pytest.mark.parametrize(
    "source",
    [
        "expect(x).toMatchInlineSnapshot()",
        "expect(x).toMatchInlineSnapshot({id: expect.any(Number)})",
        "expect(x).toMatchInlineSnapshot(expected)",
        "expect(x).toMatchAriaSnapshot('')",
        "expect(x).toMatchAriaSnapshot({name: 'a.aria.yml'})",
        "expect(x).toMatchInlineSnapshot",
        "// expect(x).toMatchInlineSnapshot(`1`)",
        "const code = 'expect(x).toMatchInlineSnapshot(`1`)'",
        "toMatchInlineSnapshot.call(this, `1`)",
    ],
)
def test_what_holds_no_value(source):
    assert read("a.ts", source) == []


@pytest.mark.parametrize("negated", ["expect(x)['not']", "expect(x).not!", "(expect(x).not as A)"])
def test_spellings_of_a_negation(negated):
    assert values("a.ts", f"{negated}.toMatchInlineSnapshot(`1`)") == ["1\n(snapshot: negated)"]


def test_each_weaker_form_has_another_value():
    forms = [
        ".toMatchInlineSnapshot(`1`)",
        ".not.toMatchInlineSnapshot(`1`)",
        ".not.resolves.toMatchLooseInlineSnapshot(`1`)",
        ".toMatchLooseInlineSnapshot(`1`)",
        ".toMatchInlineSnapshot({a: expect.any(Number)}, `1`)",
        ".toMatchInlineSnapshot({a: expect.anything()}, `1`)",
        ".toMatchInlineSnapshot(matchers, `1`)",
        ".toMatchInlineSnapshot(tag`1`)",
        ".toMatchInlineSnapshot(`${x}`)",
        ".toMatchInlineSnapshot(`\\${x}`)",
        ".toMatchInlineSnapshot(`1` && x)",
    ]
    assert len(set(values("a.ts", "".join(f"expect(x){form};\n" for form in forms)))) == len(forms)


def test_a_formatter_changes_neither_subject_nor_matchers():
    (one,) = read(
        "a.ts", "expect(f('a',x=>1.50,{'b':1})).toMatchInlineSnapshot({'id':g(x=>1.0)},`1`)"
    )
    (other,) = read(
        "a.ts",
        'expect(\n f("a", (x) => 1.5, { b: 1, }), // why\n)\n'
        ".toMatchInlineSnapshot(\n { id: g((x) => 1.0,), },\n `1`,\n);",
    )
    assert (one.value, one.subject) == (other.value, other.subject)


@pytest.mark.parametrize(
    ("wrapper", "is_caught"),
    [
        ("expect(() => CHECK).toThrow()", True),
        ("await expect(async () => { CHECK }).rejects.toThrow()", True),
        ("try { CHECK } catch {}", True),
        ("expect(() => CHECK).not.toThrow()", False),
        ("await expect(async () => { CHECK }).toPass()", False),
        ("try { CHECK } finally { f() }", False),
        ("try { CHECK } catch (e) { done(e) }", False),
        ("try { f() } catch { CHECK }", False),
        ("try { it('a', () => { CHECK }) } catch {}", False),
    ],
)
def test_catching_the_failure_is_a_weaker_assertion(wrapper, is_caught):
    source = wrapper.replace("CHECK", "expect(x).toMatchInlineSnapshot(`1`)")
    assert values("a.ts", source) == ["1\n(snapshot: its failure is caught)" if is_caught else "1"]


def test_deno_compares_its_second_argument_exactly():
    source = """const want = "3";
Deno.test("vat", () => {
  assertInlineSnapshot(vat(`1`), `\n  19\n`, "message");
  assertInlineSnapshot<number>(sum(), want);
  createAssertInlineSnapshot(options, base);
});
"""
    assert named("a_test.ts", source) == {"vat 1": "\n  19\n", "vat (indirect) 1": "3"}
    assert restored("a_test.ts", source, source.replace("19", "21")) == source
