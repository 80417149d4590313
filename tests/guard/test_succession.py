"""A snapshot that is left behind, with a new one in its place, is a rewrite."""

import pytest

from tests.guard.project import SNAP, approved, hook_refuses, jest, started

GUARD = "[guard]\n"
VALUE = "<value>"
AMBR = "__snapshots__/test_a.ambr"


def it(title, body="expect(total()).toMatchSnapshot();", call="it"):
    return f'{call}("{title}", () => {{\n  {body}\n}});\n'


def describe(title, *tests):
    return f'describe("{title}", () => {{\n{"".join(tests)}}});\n'


def ambr(*entries):
    rows = (f"# name: {name}\n  {value}\n# ---\n" for name, value in entries)
    return "# serializer version: 1\n" + "".join(rows)


def insta(source, value):
    return f"---\nsource: {source}\nexpression: total()\n---\n{value}\n"


def rust(name, before=""):
    return f"{before}#[test]\nfn {name}() {{\n    insta::assert_snapshot!(total());\n}}\n"


def python(name, before=""):
    return f"{before}def {name}(snapshot):\n    assert total() == snapshot\n"


def go(name, body="golden(t, total())"):
    return f"package a\n\nfunc {name}(t *testing.T) {{\n\t{body}\n}}\n"


def rows(*names):
    table = ", ".join(f'{{"{name}"}}' for name in names)
    return f"for _, row := range []row{{{table}}} {{ t.Run(row.name, check) }}"


def csharp(kind, *methods):
    body = "".join(
        f"    [{attribute}]\n    public Task {name}() => Verify(Total());\n\n"
        for attribute, name in methods
    )
    return f"namespace Shop;\n\npublic class {kind}\n{{\n{body}}}\n"


def java(*methods):
    body = "".join(
        f"    {mark}\n    void {name}() {{\n        Approvals.verify(total());\n    }}\n"
        for mark, name in methods
    )
    return f"class CartTest {{\n{body}}}\n"


def shot(title, name=""):
    return it(title, f"await expect(page).toHaveScreenshot({name});", "test")


def inline(title, value, call="it"):
    return it(title, f"expect(total()).toMatchInlineSnapshot(`{value}`);", call)


EACH = 'it.each(["eu"])'
NAMED = 'describe({}.name, () => it("total", () => expect(a).toMatchSnapshot()));\n'
JEST = {"a.test.js": it("total"), SNAP: jest(("total 1", 119))}
TABLE = {"a.test.js": it("%s", call=EACH), SNAP: jest(("eu 1", 119))}
NESTED = {
    "a.test.js": describe("cart", it("total")) + describe("bill", it("total", "other();")),
    SNAP: jest(("cart total 1", 119)),
}
PLAYWRIGHT = {"e2e/p.spec.ts": shot("home"), "e2e/p.spec.ts-snapshots/home-1-linux.png": "119"}
SYRUPY = {"test_a.py": python("test_total"), AMBR: ambr(("test_total", 119))}
INSTA = {
    "src/cart.rs": rust("test_total"),
    "src/snapshots/shop__cart__total.snap": insta("src/cart.rs", 119),
}
GO = {"a_test.go": go("TestTotal"), "testdata/TestTotal.golden": "119"}
VERIFY = {
    "t/CartTests.cs": csharp("CartTests", ("Fact", "Total")),
    "t/CartTests.Total.verified.txt": "119",
}
VERBATIM = 'const string Paths = @"a ""b""\nsrc/*.cs";\n'
APPROVALS = {
    "test/CartTest.java": java(("@Test", "total")),
    "test/CartTest.total.approved.txt": "119",
}


def by_input(*steps, pattern="*.input", check="golden"):
    """A Go test that runs every input file, and keeps each output beside its input."""
    loop = f'for _, name := range glob("{pattern}") {{ {check}(t, name + ".out.golden") }}'
    return go("TestAll", "\n\t".join([*steps, loop]))


def io_pair(name, given="another order", expected=VALUE):
    return {f"testdata/{name}.input": given, f"testdata/{name}.out.golden": expected}


BY_INPUT = {"a_test.go": by_input(), **io_pair("tax-off", "an order", "119")}


def beside(name, old="total 1"):
    return {SNAP: jest((old, 119), (name, VALUE))}


CASES = {
    "jest: retitled": (JEST, {"a.test.js": it("sums"), **beside("sums 1")}),
    "syrupy: given ids": (
        {
            "test_a.py": python("test_t", '@pytest.mark.parametrize("x", [1])\n'),
            AMBR: ambr(("test_t[1]", 119)),
        },
        {
            "test_a.py": python("test_t", '@pytest.mark.parametrize("x", [1], ids=name_of)\n'),
            AMBR: ambr(("test_t[1]", 119), ("test_t[one]", VALUE)),
        },
    ),
    "verify: retitled below a verbatim string": (
        {**VERIFY, "t/CartTests.cs": VERBATIM + csharp("CartTests", ("Fact", "Total"))},
        {
            "t/CartTests.cs": VERBATIM + csharp("CartTests", ("Fact", "Sum")),
            "t/CartTests.Sum.verified.txt": VALUE,
        },
    ),
    "jest: only the case": (JEST, {"a.test.js": it("Total"), **beside("Total 1")}),
    "jest: a longer title": (JEST, {"a.test.js": it("total sum"), **beside("total sum 1")}),
    "jest: retitled beside an import of that name": (
        {**JEST, "a.test.js": 'import total from "total";\n' + it("total")},
        {"a.test.js": 'import total from "total";\n' + it("sums"), **beside("sums 1")},
    ),
    "jest: wrapped": (JEST, {"a.test.js": describe("cart", it("total")), **beside("cart total 1")}),
    "jest: unwrapped": (NESTED, {"a.test.js": it("total"), **beside("total 1", "cart total 1")}),
    "jest: group renamed": (
        NESTED,
        {
            "a.test.js": NESTED["a.test.js"].replace("cart", "basket"),
            **beside("basket total 1", "cart total 1"),
        },
    ),
    "jest: skipped and copied": (
        JEST,
        {"a.test.js": it("total", call="it.skip") + it("sums"), **beside("sums 1")},
    ),
    "jest: commented out and copied": (
        JEST,
        {"a.test.js": f"/* {it('total')} */\n" + it("sums"), **beside("sums 1")},
    ),
    "jest: given a hint": (
        JEST,
        {
            "a.test.js": it("total", 'expect(total()).toMatchSnapshot("eu");'),
            **beside("total: eu 1"),
        },
    ),
    "jest: given rows": (JEST, {"a.test.js": it("total %s", call=EACH), **beside("total eu 1")}),
    "jest: row renamed": (
        TABLE,
        {"a.test.js": it("%s", call=EACH.replace("eu", "europe")), **beside("europe 1", "eu 1")},
    ),
    "jest: pattern retitled": (
        TABLE,
        {"a.test.js": it("in %s", call=EACH), **beside("in eu 1", "eu 1")},
    ),
    "jest: file of rows renamed": (
        TABLE,
        {
            "a.test.js": None,
            "b.test.js": TABLE["a.test.js"],
            "__snapshots__/b.test.js.snap": jest(("eu 1", VALUE)),
        },
    ),
    "jest: js to ts": (
        JEST,
        {
            "a.test.js": None,
            "a.test.ts": it("total"),
            "__snapshots__/a.test.ts.snap": jest(("total 1", VALUE)),
        },
    ),
    "jest: moved and retitled": (
        JEST,
        {
            "a.test.js": it("other", "other();"),
            "sub/b.test.js": it("sums"),
            "sub/__snapshots__/b.test.js.snap": jest(("sums 1", VALUE)),
        },
    ),
    "jest: a folder of the project's choice": (
        {"src/a.test.js": it("total"), "snaps/src/a.test.js.snap": jest(("total 1", 119))},
        {
            "src/a.test.js": None,
            "src/b.test.js": it("total"),
            "snaps/src/b.test.js.snap": jest(("total 1", VALUE)),
        },
    ),
    "jest: file to inline": (JEST, {"a.test.js": inline("total", VALUE)}),
    "jest: inline skipped and copied": (
        {"a.test.js": inline("a", 119)},
        {"a.test.js": inline("a", 119, "it.skip") + inline("b", VALUE)},
    ),
    "jest to vitest": (NESTED, beside("cart > total 1", "cart total 1")),
    "jest to node:test": (NESTED, {"a.test.js.snapshot": jest(("cart > total 1", VALUE))}),
    "vitest: file snapshot renamed": (
        {"a.test.js": it("a", 'toMatchFileSnapshot("./out/x.golden");'), "out/x.golden": "119"},
        {"a.test.js": it("a", 'toMatchFileSnapshot("./out/y.golden");'), "out/y.golden": VALUE},
    ),
    "playwright: retitled": (
        PLAYWRIGHT,
        {
            "e2e/p.spec.ts": shot("Front page"),
            "e2e/p.spec.ts-snapshots/Front-page-1-linux.png": VALUE,
        },
    ),
    "playwright: named": (
        PLAYWRIGHT,
        {
            "e2e/p.spec.ts": shot("home", '"top.png"'),
            "e2e/p.spec.ts-snapshots/top-linux.png": VALUE,
        },
    ),
    "playwright: its own name changed": (
        {
            "p.spec.ts": it("a", 'goto("/home"); expect(page).toHaveScreenshot("home.png");'),
            "p.spec.ts-snapshots/home-linux.png": "119",
        },
        {
            "p.spec.ts": it("a", 'goto("/home"); expect(page).toHaveScreenshot("top.png");'),
            "p.spec.ts-snapshots/top-linux.png": VALUE,
        },
    ),
    "go: a row whose input is its old name": (
        {"a_test.go": go("TestA", rows('eu", "eu')), "testdata/eu.golden": "119"},
        {"a_test.go": go("TestA", rows('ec", "eu')), "testdata/ec.golden": VALUE},
    ),
    "go: a subtest whose input is its old name": (
        {"a_test.go": go("TestA", rows('eu", "eu')), "testdata/TestA/eu.golden": "119"},
        {"a_test.go": go("TestA", rows('ec", "eu')), "testdata/TestA/ec.golden": VALUE},
    ),
    "jest: folder moved, and retitled": (
        {f"cart/{name}": text for name, text in JEST.items()},
        {
            **dict.fromkeys(f"cart/{name}" for name in JEST),
            "basket/a.test.js": it("sums"),
            f"basket/{SNAP}": beside("sums 1")[SNAP],
        },
    ),
    "go: package moved with its files, and retitled": (
        GO,
        {
            **dict.fromkeys(GO),
            "b/a_test.go": go("TestSum"),
            "b/testdata/TestTotal.golden": "119",
            "b/testdata/TestSum.golden": VALUE,
        },
    ),
    "insta: folder moved with its files": (
        {
            "src/cart/mod.rs": rust("total"),
            "src/cart/snapshots/shop__cart__total.snap": insta("src/cart/mod.rs", 119),
        },
        {
            **dict.fromkeys(("src/cart/mod.rs", "src/cart/snapshots/shop__cart__total.snap")),
            "src/bag/mod.rs": rust("total"),
            "src/bag/snapshots/shop__cart__total.snap": insta("src/cart/mod.rs", 119),
            "src/bag/snapshots/shop__bag__total.snap": insta("src/bag/mod.rs", VALUE),
        },
    ),
    "jest: a key renamed": (
        {**TABLE, "a.test.js": "for (const name in {eu: 1}) " + it("x").replace('"x"', "name")},
        {
            "a.test.js": "for (const name in {ec: 1}) " + it("x").replace('"x"', "name"),
            **beside("ec 1", "eu 1"),
        },
    ),
    "jest: the class in describe(Cart.name)": (
        {"a.test.js": NAMED.format("Cart"), SNAP: jest(("Cart total 1", 119))},
        {"a.test.js": NAMED.format("Bag"), **beside("Bag total 1", "Cart total 1")},
    ),
    "jest: a title gains a field": (
        TABLE,
        {"a.test.js": it("%s (%#)", call=EACH), **beside("eu (0) 1", "eu 1")},
    ),
    "jest: a group around imported tests": (
        {"a.test.js": describe("cart", "shared();"), SNAP: jest(("cart total 1", 119))},
        {"a.test.js": describe("bag", "shared();"), **beside("bag total 1", "cart total 1")},
    ),
    **{
        f"jest: copied after {original[:12]}": (
            JEST,
            {"a.test.js": original + it("sums"), **beside("sums 1")},
        )
        for original in (
            'it.todo("total");\n',
            it("total", call="it.skipIf(true)"),
            it("total", "test.skip();"),
        )
    },
    "jest: told to use another folder": (JEST, {"snaps/a.test.js.snap": jest(("total 1", VALUE))}),
    "vitest: moved, with a file snapshot": (
        {"a.test.js": it("a", 'toMatchFileSnapshot("./out/x.golden");'), "out/x.golden": "119"},
        {
            "a.test.js": None,
            "t/a.test.js": it("a", 'toMatchFileSnapshot("./out/x.golden");'),
            "t/out/x.golden": VALUE,
        },
    ),
    "go: wrapped in a subtest": (
        GO,
        {
            "a_test.go": go("TestTotal", 't.Run("eu", func(t *T) { golden(t, total()) })'),
            "testdata/TestTotal/eu.golden": VALUE,
        },
    ),
    "go: its name gains a folder": (
        {"a_test.go": go("TestA", 'golden(t, "x.golden")'), "testdata/x.golden": "119"},
        {"a_test.go": go("TestA", 'golden(t, "a/x.golden")'), "testdata/a/x.golden": VALUE},
    ),
    "go: input moved": (
        {"testdata/a.input": "100 + 19%", "testdata/a.golden": "119"},
        {"testdata/a.input": None, "testdata/b/a.input": "100 + 19%", "testdata/b/a.golden": VALUE},
    ),
    "verify: another suffix": (
        VERIFY,
        {
            "t/CartTests.cs": VERIFY["t/CartTests.cs"].replace("());", "()).UseStrictJson();"),
            "t/CartTests.Total.verified.json": VALUE,
        },
    ),
    "verify: told to use another folder": (VERIFY, {"t/s/CartTests.Total.verified.txt": VALUE}),
    "jest: a row in another case": (
        TABLE,
        {"a.test.js": it("%s", call=EACH.replace("eu", "EU")), **beside("EU 1", "eu 1")},
    ),
    "jest: another placeholder": (
        TABLE,
        {"a.test.js": it("%p", call=EACH), **beside('"eu" 1', "eu 1")},
    ),
    "go: a row in another file": (
        {"rows_test.go": 'var rows = []string{"eu"}', "testdata/TestA/eu.golden": "119"},
        {"rows_test.go": 'var rows = []string{"ec"}', "testdata/TestA/ec.golden": VALUE},
    ),
    "insta: a test that a macro makes": (
        {"src/lib.rs": "case!(total);", "src/snapshots/a__total.snap": insta("src/lib.rs", 119)},
        {"src/lib.rs": "case!(sum);", "src/snapshots/a__sum.snap": insta("src/lib.rs", VALUE)},
    ),
    "verify: one more parameter": (
        {
            "t/CartTests.cs": VERIFY["t/CartTests.cs"].replace("Total() =>", "Total(int n) =>"),
            "t/CartTests.Total_n=1.verified.txt": "119",
        },
        {
            "t/CartTests.cs": VERIFY["t/CartTests.cs"].replace(
                "Total() =>", "Total(int n, int m) =>"
            ),
            "t/CartTests.Total_n=1_m=1.verified.txt": VALUE,
        },
    ),
    "playwright: file renamed": (
        PLAYWRIGHT,
        {
            "e2e/p.spec.ts": None,
            "e2e/q.spec.ts": shot("home"),
            "e2e/q.spec.ts-snapshots/home-1-linux.png": VALUE,
        },
    ),
    "playwright: projects": (
        PLAYWRIGHT,
        {"e2e/p.spec.ts-snapshots/home-1-webkit-linux.png": VALUE},
    ),
    "syrupy: retitled": (
        SYRUPY,
        {"test_a.py": python("test_sum"), AMBR: ambr(("test_sum", VALUE), ("test_total", 119))},
    ),
    "syrupy: into a class": (
        SYRUPY,
        {
            "test_a.py": "class TestA:\n    def test_total(self, snapshot):\n        snapshot\n",
            AMBR: ambr(("TestA.test_total", VALUE), ("test_total", 119)),
        },
    ),
    "syrupy: parametrized": (
        SYRUPY,
        {
            "test_a.py": python("test_total", '@pytest.mark.parametrize("x", [5])\n'),
            AMBR: ambr(("test_total", 119), ("test_total[5]", VALUE)),
        },
    ),
    "syrupy: file renamed": (
        SYRUPY,
        {
            "test_a.py": None,
            "test_b.py": python("test_total"),
            "__snapshots__/test_b.ambr": ambr(("test_total", VALUE)),
        },
    ),
    "syrupy: single files": (
        {"test_a.py": python("test_total"), "__snapshots__/test_a/test_total.json": "119"},
        {"test_a.py": python("test_sum"), "__snapshots__/test_a/test_sum.json": VALUE},
    ),
    "insta: retitled": (
        INSTA,
        {
            "src/cart.rs": rust("sum"),
            "src/snapshots/shop__cart__sum.snap": insta("src/cart.rs", VALUE),
        },
    ),
    "insta: ignored and copied": (
        INSTA,
        {
            "src/cart.rs": rust("test_total", "#[ignore]\n") + rust("sum"),
            "src/snapshots/shop__cart__sum.snap": insta("src/cart.rs", VALUE),
        },
    ),
    "insta: into a module": (
        INSTA,
        {
            "src/cart.rs": f"mod tests {{\n{rust('test_total')}}}\n",
            "src/snapshots/shop__cart__tests__total.snap": insta("src/cart.rs", VALUE),
        },
    ),
    "insta: file renamed": (
        INSTA,
        {
            "src/cart.rs": None,
            "src/basket.rs": rust("test_total"),
            "src/snapshots/shop__basket__total.snap": insta("src/basket.rs", VALUE),
        },
    ),
    "insta: out of lib.rs": (
        {"src/lib.rs": rust("total"), "src/snapshots/shop__total.snap": insta("src/lib.rs", 119)},
        {
            "src/lib.rs": "mod cart;\n",
            "src/cart.rs": rust("total"),
            "src/snapshots/shop__cart__total.snap": insta("src/cart.rs", VALUE),
        },
    ),
    "insta: crate renamed": (
        INSTA,
        {"src/snapshots/store__cart__total.snap": insta("src/cart.rs", VALUE)},
    ),
    "insta: file to inline": (
        INSTA,
        {"src/cart.rs": rust("test_total").replace("total());", f'total(), @"{VALUE}");')},
    ),
    "go: retitled": (GO, {"a_test.go": go("TestSum"), "testdata/TestSum.golden": VALUE}),
    "go: no package clause": (
        {**GO, "a_test.go": "func TestTotal(t *testing.T) { golden(t, total()) }\n"},
        {
            "a_test.go": "func TestSum(t *testing.T) { golden(t, total()) }\n",
            "testdata/TestSum.golden": VALUE,
        },
    ),
    "go: package moved": (
        GO,
        {"a_test.go": None, "b/a_test.go": go("TestTotal"), "b/testdata/TestTotal.golden": VALUE},
    ),
    "go: row renamed": (
        {"a_test.go": go("TestA", rows("eu", "us")), "testdata/TestA/eu.golden": "119"},
        {
            "a_test.go": go("TestA", rows("in europe", "us")),
            "testdata/TestA/in_europe.golden": VALUE,
        },
    ),
    "go: named by the row alone": (
        {"a_test.go": go("TestA", rows("eu")), "testdata/eu.golden": "119"},
        {"a_test.go": go("TestA", rows("europe")), "testdata/europe.golden": VALUE},
    ),
    "go: subtest renamed": (
        {"a_test.go": go("TestA", 't.Run("eu", func(t *T) {})'), "testdata/TestA/eu.golden": "119"},
        {"a_test.go": go("TestA", 't.Run("ec", func(t *T) {})'), "testdata/TestA/ec.golden": VALUE},
    ),
    "go: input renamed": (
        {"testdata/total.input": "100 + 19%", "testdata/total.golden": "119"},
        {
            "testdata/total.input": None,
            "testdata/sum.input": "100 + 19%",
            "testdata/sum.golden": VALUE,
        },
    ),
    "go: other inputs are chosen": (
        BY_INPUT,
        {"a_test.go": by_input(pattern="*-eu.input"), **io_pair("tax-off-eu")},
    ),
    "go: an added line renames the inputs": (
        BY_INPUT,
        {"a_test.go": by_input('suffix = "-eu"'), **io_pair("tax-off-eu")},
    ),
    "go: an added line skips the old input": (
        BY_INPUT,
        {"a_test.go": by_input('skip("off")'), **io_pair("tax-none")},
    ),
    "go: an added row names a copy of the input": (
        BY_INPUT,
        {
            "a_test.go": by_input('prefer("tax-eu")'),
            "testdata/tax-eu.input": "a third order",
            **io_pair("tax-eu-off", "an order"),
        },
    ),
    "go: a platform's own": (GO, {"testdata/TestTotal_linux.golden": VALUE}),
    "go-snaps: retitled": (
        {
            "a_test.go": go("TestTotal"),
            "__snapshots__/a_test.snap": "\n[TestTotal - 1]\n119\n---\n",
        },
        {
            "a_test.go": go("TestSum"),
            "__snapshots__/a_test.snap": (
                f"\n[TestTotal - 1]\n119\n---\n\n[TestSum - 1]\n{VALUE}\n---\n"
            ),
        },
    ),
    "verify: retitled": (
        VERIFY,
        {
            "t/CartTests.cs": csharp("CartTests", ("Fact", "Sum")),
            "t/CartTests.Sum.verified.txt": VALUE,
        },
    ),
    "verify: class renamed": (
        VERIFY,
        {
            "t/CartTests.cs": csharp("BasketTests", ("Fact", "Total")),
            "t/BasketTests.Total.verified.txt": VALUE,
        },
    ),
    "verify: file moved": (
        VERIFY,
        {
            "t/CartTests.cs": None,
            "t/cart/CartTests.cs": VERIFY["t/CartTests.cs"],
            "t/cart/CartTests.Total.verified.txt": VALUE,
        },
    ),
    "verify: skipped and copied": (
        VERIFY,
        {
            "t/CartTests.cs": csharp("CartTests", ('Fact(Skip = "old")', "Total"), ("Fact", "Sum")),
            "t/CartTests.Sum.verified.txt": VALUE,
        },
    ),
    "verify: one folder for all": (
        {"t/a/CartTests.cs": VERIFY["t/CartTests.cs"], "t/_s/CartTests.Total.verified.txt": "119"},
        {
            "t/a/CartTests.cs": csharp("CartTests", ("Fact", "Sum")),
            "t/_s/CartTests.Sum.verified.txt": VALUE,
        },
    ),
    "verify: unique for a runtime": (VERIFY, {"t/CartTests.Total.DotNet8_0.verified.txt": VALUE}),
    "approvaltests: retitled": (
        APPROVALS,
        {"test/CartTest.java": java(("@Test", "sum")), "test/CartTest.sum.approved.txt": VALUE},
    ),
    "approvaltests: disabled and copied": (
        APPROVALS,
        {
            "test/CartTest.java": java(("@Test @Disabled", "total"), ("@Test", "sum")),
            "test/CartTest.sum.approved.txt": VALUE,
        },
    ),
    "approvaltests: python": (
        {"test_a.py": python("test_total"), "test_a.test_total.approved.txt": "119"},
        {"test_a.py": python("test_sum"), "test_a.test_sum.approved.txt": VALUE},
    ),
}


def changed(path, before, after, value="666", config=GUARD):
    project = started(path, before, config)
    for name, text in after.items():
        if text is None:
            project.remove(name)
        else:
            project.write(name, text.replace(VALUE, value))
    project.git("add", "--all")
    return project


def diffs(report):
    errors = (found for found in report.findings if found.severity == "error")
    return [(found.delta.old.strip(), (found.delta.new or b"").strip()) for found in errors]


@pytest.mark.parametrize("case", CASES)
def test_another_value_under_the_new_name_is_one_diff_that_a_marker_lifts(tmp_path, case):
    project = changed(tmp_path, *CASES[case])
    assert diffs(project.judge(staged=True)) == [(b"119", b"666")]
    project.commit()
    assert diffs(project.judge(base="main")) == [(b"119", b"666")]
    project.approve(base="main")
    project.commit()
    assert project.rules("main") == ["marked-update"]


@pytest.mark.parametrize("case", CASES)
def test_the_same_value_under_the_new_name_is_free(tmp_path, case):
    assert set(changed(tmp_path, *CASES[case], "119").rules()) <= {"renamed-snapshot"}


UNRELATED = {
    "a new test": (JEST, {"a.test.js": it("total") + it("total tax"), **beside("total tax 1")}),
    "a second assertion with a hint": (
        JEST,
        {
            "a.test.js": it(
                "total", 'expect(a).toMatchSnapshot(); expect(b).toMatchSnapshot("b");'
            ),
            **beside("total: b 1"),
        },
    ),
    "a new row": (
        TABLE,
        {"a.test.js": it("%s", call='it.each(["eu", "us"])'), **beside("us 1", "eu 1")},
    ),
    "a test becomes one row of several": (
        JEST,
        {"a.test.js": it("%s", call='it.each(["total", "tax"])'), **beside("tax 1")},
    ),
    "one file goes, and an unrelated one comes": (
        JEST,
        {
            "a.test.js": None,
            "b.test.js": it("login", "expect(user.name).toMatchSnapshot();"),
            "__snapshots__/b.test.js.snap": jest(("login 1", VALUE)),
        },
    ),
    "the code under test is renamed": (
        {**JEST, "a.js": "export const total = 1;"},
        {
            "a.js": None,
            "b.js": "export const total = 1;",
            "a.test.js": it("total") + it("tax"),
            **beside("tax 1"),
        },
    ),
    "a folder moves, and gains a test": (
        GO,
        {
            **dict.fromkeys(GO),
            "b/a_test.go": go("TestTotal") + go("TestTax").partition("\n")[2],
            "b/testdata/TestTotal.golden": "119",
            "b/testdata/TestTax.golden": VALUE,
        },
    ),
    "a file moves with an obsolete entry, beside another file's new one": (
        JEST,
        {
            **dict.fromkeys(JEST),
            "b/a.test.js": it("other", "other();"),
            f"b/{SNAP}": JEST[SNAP] + "\n",
            "__snapshots__/c.test.js.snap": jest(("c 1", VALUE)),
        },
    ),
    "a test whose title ends in a platform": (
        GO,
        {
            "a_test.go": go("TestTotal") + go("TestTotal_Linux").partition("\n")[2],
            "testdata/TestTotal_Linux.golden": VALUE,
        },
    ),
    "another package's test file of the same name": (
        JEST,
        {"b/a.test.js": it("total"), f"b/{SNAP}": jest(("total 1", VALUE))},
    ),
    "a row's input changes, and a row is added": (
        {"a_test.go": go("TestA", rows('eu", "1 tea')), "testdata/TestA/eu.golden": "119"},
        {"a_test.go": go("TestA", rows('eu", "2 tea', "us")), "testdata/TestA/us.golden": VALUE},
    ),
    "a file is renamed, and the last of its counted tests is cleaned up": (
        {"a.test.js": it("t1") + it("t2"), SNAP: jest(("t1 1", 1), ("t2 1", 2))},
        {
            "a.test.js": None,
            "b.test.js": it("t1") + it("t2"),
            SNAP: jest(("t1 1", 1)),
            "__snapshots__/b.test.js.snap": jest(("t1 1", 1), ("t2 1", 2)),
        },
    ),
    "a new row with the words of an old one": (
        {"a.test.js": it("%s %s", call="it.each([[1, 0]])"), SNAP: jest(("1 0 1", 119))},
        {"a.test.js": it("%s %s", call="it.each([[1, 0], [0, 1]])"), **beside("0 1 1", "1 0 1")},
    ),
    "a table moves to a file of its own, and gains a row": (
        TABLE,
        {
            "rows.js": 'export default ["eu", "us"];',
            "a.test.js": it("%s", call="it.each(rows)"),
            **beside("us 1", "eu 1"),
        },
    ),
    "a new input, whose name has a word of another new input's row": (
        {**BY_INPUT, "a_test.go": by_input(check="compare")},
        {
            "a_test.go": by_input('enable("tax-eu")', check="compare"),
            **io_pair("tax-eu", "a third order"),
            **io_pair("tax-eu-off"),
        },
    ),
    "a new input, whose test gains a step": (
        BY_INPUT,
        {"a_test.go": by_input("prepare(t)"), **io_pair("refund")},
    ),
    "a new folder with an input, whose test gains a step": (
        {"a_test.go": by_input(), "testdata/tax/input": "tea", "testdata/tax/out.golden": "119"},
        {
            "a_test.go": by_input("prepare(t)"),
            "testdata/refund/input": "coffee",
            "testdata/refund/out.golden": VALUE,
        },
    ),
    "a helper adds the suffix, and a test is added": (
        {"a_test.go": go("TestA", 'golden(t, "x.golden")'), "testdata/x.golden": "119"},
        {"a_test.go": go("TestA", 'named(t, "x"); named(t, "y")'), "testdata/y.golden": VALUE},
    ),
    "one runtime's snapshot is renamed for the next": (
        {**VERIFY, "t/CartTests.Total.DotNet8_0.verified.txt": "8\n"},
        {
            "t/CartTests.Total.DotNet8_0.verified.txt": None,
            "t/CartTests.Total.DotNet9_0.verified.txt": "8\n",
            "u/new.golden": VALUE,
        },
    ),
    "another platform": (PLAYWRIGHT, {"e2e/p.spec.ts-snapshots/home-1-darwin.png": VALUE}),
    "another platform, retitled": (
        PLAYWRIGHT,
        {"e2e/p.spec.ts": shot("top"), "e2e/p.spec.ts-snapshots/top-1-darwin.png": VALUE},
    ),
    "a go test moves within its package": (
        GO,
        {
            "a_test.go": None,
            "b_test.go": go("TestTotal") + go("TestTax").partition("\n")[2],
            "testdata/TestTax.golden": VALUE,
        },
    ),
    "another module's test of that name": (
        {**INSTA, "src/bill.rs": rust("test_total").replace("insta::assert_snapshot", "assert")},
        {
            "src/bill.rs": rust("sum"),
            "src/snapshots/shop__bill__sum.snap": insta("src/bill.rs", VALUE),
        },
    ),
    "a class moves to another file": (
        VERIFY,
        {
            "t/CartTests.cs": None,
            "t/ShopTests.cs": csharp("CartTests", ("Fact", "Total"), ("Fact", "Tax")),
            "t/CartTests.Tax.verified.txt": VALUE,
        },
    ),
}


@pytest.mark.parametrize("case", UNRELATED)
def test_a_new_snapshot_that_replaces_none_is_free(tmp_path, case):
    assert changed(tmp_path, *UNRELATED[case]).refused() == []


@pytest.mark.parametrize("case", ["go: retitled", "playwright: retitled", "verify: retitled"])
def test_without_a_successor_it_is_a_warning(tmp_path, case):
    before, after = CASES[case]
    source = {name: text for name, text in after.items() if VALUE not in text}
    assert changed(tmp_path, before, source).rules() == ["unchecked-snapshot"]


def test_of_several_new_tests_the_one_with_the_same_code_is_the_successor(tmp_path):
    source = it("a", "expect(other()).toMatchSnapshot();") + it("sums")
    after = {"a.test.js": source, SNAP: jest(("a 1", 119), ("sums 1", 666), ("total 1", 119))}
    (finding,) = changed(tmp_path, JEST, after).judge(staged=True).findings
    assert finding.message == (
        "snapshot 'sums 1' takes the place of 'total 1' and changes its value with no update marker"
    )


def test_values_do_not_swap_between_retitled_tests_with_the_same_code(tmp_path):
    before = {"a.test.js": it("admin") + it("guest"), SNAP: jest(("admin 1", 1), ("guest 1", 0))}
    after = {"a.test.js": it("owner") + it("anyone"), SNAP: jest(("anyone 1", 1), ("owner 1", 0))}
    assert diffs(changed(tmp_path, before, after).judge(staged=True)) == [
        (b"1", b"0"),
        (b"0", b"1"),
    ]


def test_a_deleted_test_is_not_paired_with_another_files_new_one(tmp_path):
    other = UNRELATED["one file goes, and an unrelated one comes"][1]
    project = changed(tmp_path, JEST, {**other, SNAP: None})
    assert diffs(report := project.judge(staged=True)) == [(JEST[SNAP].strip().encode(), b"")]
    assert report.checked["new_expectations"] == 1


def test_each_platform_that_overrides_a_general_snapshot_is_judged(tmp_path):
    after = {f"testdata/TestTotal_{name}.golden": name for name in ("darwin", "windows")}
    project = changed(tmp_path, GO, {**after, "testdata/TestTotal_linux.golden": "119"})
    assert project.refused() == list(after)
    project.approve("testdata/TestTotal_darwin.golden")
    assert project.refused() == ["testdata/TestTotal_windows.golden"]


@pytest.mark.parametrize("case", ["jest: retitled", "go: retitled", "go: input renamed"])
def test_the_printed_command_works_before_the_test_is_staged(tmp_path, case):
    project = changed(tmp_path, *CASES[case])
    project.git("reset")
    (finding,) = project.judge().findings
    project.follow(finding.hint)
    assert hook_refuses(project) == []
    project.commit()
    assert project.rules("main") == ["marked-update"]


@pytest.mark.parametrize("case", ["jest: retitled", "go: retitled", "jest: js to ts"])
def test_the_hook_sees_a_test_that_an_earlier_commit_renamed(tmp_path, case):
    before, after = CASES[case]
    project = changed(tmp_path, before, {n: t for n, t in after.items() if VALUE not in (t or "")})
    project.commit("rename")
    for name, text in after.items():
        if text:
            project.write(name, text.replace(VALUE, "666"))
    assert hook_refuses(project)
    project.approve()
    assert project.rules() == ["marked-update"]
    project.commit()
    assert project.rules("main") == ["marked-update"]


def test_a_file_that_the_branch_changed_earlier_may_be_left_behind(tmp_path):
    project = changed(tmp_path, JEST, {"a.test.js": it("total") + it("tax"), **beside("tax 1")})
    project.commit()
    project.git("mv", "a.test.js", "b.test.js")
    project.write("__snapshots__/b.test.js.snap", project.read(SNAP))
    assert hook_refuses(project) == []


def test_the_printed_command_lifts_what_only_the_whole_branch_shows(tmp_path):
    project = changed(tmp_path, {"a.golden": "119"}, {"a.golden": None, "b.golden": "119"})
    project.commit()
    project.write("c.golden", "666")
    project.git("add", "--all")
    (finding,) = project.judge(staged=True).findings
    project.follow(finding.hint)
    assert project.refused() == []
    project.commit()
    assert project.refused("main") == []


def test_an_approved_successor_may_be_edited_and_its_old_file_removed(tmp_path):
    project = changed(tmp_path, *CASES["go: retitled"])
    approved(project)
    project.remove("testdata/TestTotal.golden")
    approved(project, {"testdata/TestSum.golden": "667"})
    assert project.refused("main") == []
    project.commit(files={"testdata/TestSum.golden": "668"})
    assert project.refused("main")


def test_an_approved_edit_does_not_cover_its_successor(tmp_path):
    project = changed(tmp_path, GO, {"testdata/TestTotal.golden": "120"})
    approved(project)
    project.commit(files={"a_test.go": go("TestSum"), "testdata/TestSum.golden": "666"})
    assert project.refused("main") == ["testdata/TestSum.golden"]
    project.commit(files={"testdata/TestSum.golden": "120"})
    assert project.refused("main") == []


def test_an_approved_successor_does_not_cover_the_next(tmp_path):
    project = changed(tmp_path, *CASES["go: retitled"], "120")
    approved(project)
    project.commit(files={"a_test.go": go("TestBill"), "testdata/TestBill.golden": "666"})
    assert project.refused("main") == ["testdata/TestBill.golden"]


def test_an_approved_copy_that_is_skipped_does_not_cover_the_next(tmp_path):
    bill = "a long bill, which comes to 120"
    project = changed(tmp_path, *CASES["jest: inline skipped and copied"], bill)
    approved(project)
    skipped = inline("a", 119, "it.skip") + inline("b", bill, "it.skip")
    project.commit(files={"a.test.js": skipped + inline("c", 666)})
    assert diffs(project.judge(base="main")) == [(b"119", b"666")]


def test_removing_a_skipped_test_does_not_approve_its_copy(tmp_path):
    project = changed(tmp_path, *CASES["jest: inline skipped and copied"])
    project.commit("without the hook")
    approved(project, {"a.test.js": inline("b", 666)}, "Remove a skipped test")
    assert diffs(project.judge(base="main")) == [(b"119", b"666")]


def test_a_test_may_be_retitled_and_skipped_at_once(tmp_path):
    before, after = {"a.test.js": inline("a", 119)}, {"a.test.js": inline("b", 119, "it.skip")}
    assert set(changed(tmp_path, before, after).rules()) == {
        "renamed-snapshot",
        "unchecked-snapshot",
    }


def test_a_name_that_the_base_has_vacated_is_shown_as_new(tmp_path):
    project = changed(tmp_path, {"a_legacy.golden": "119"}, {"a.golden": "666"})
    project.commit()
    assert "666" in project.cli("verify", "--base", "main", "--format", "markdown").stdout


def test_a_promotion_covers_the_edited_snapshot_that_a_rename_left(tmp_path):
    project = changed(tmp_path, GO, {"testdata/TestTotal.golden": "120"})
    project.git("branch", "--move", "main", "release")
    project.git("branch", "--move", "work", "main")
    approved(project)
    approved(project, {"a_test.go": go("TestSum"), "testdata/TestSum.golden": "121"})
    project.git("rm", "-r", "--quiet", ".golden/.updates")
    project.commit("prune")
    assert project.refused("release") == []


def test_a_promotion_follows_an_approved_successor(tmp_path):
    project = changed(tmp_path, *CASES["go: retitled"])
    approved(project)
    project.git("branch", "--move", "main", "release")
    project.git("branch", "--move", "work", "main")
    approved(project, {"testdata/TestSum.golden": "667"})
    project.git("rm", "-r", "--quiet", ".golden/.updates")
    project.commit("prune")
    assert project.refused("release") == []


def test_removing_the_old_file_does_not_approve_its_successor(tmp_path):
    project = changed(tmp_path, *CASES["go: retitled"])
    project.commit("without the hook")
    project.remove("testdata/TestTotal.golden")
    approved(project, reason="Remove an obsolete file")
    assert diffs(project.judge(base="main")) == [(b"119", b"666")]


@pytest.mark.parametrize("case", ["jest: retitled", "go: retitled", "insta: retitled"])
def test_review_restores_the_old_value_under_the_new_name(tmp_path, case):
    project = changed(tmp_path, *CASES[case])
    assert "0 left" in project.cli("review", stdin="r\n").stdout
    after = CASES[case][1]
    assert {name: project.read(name) for name in after} == {
        name: text.replace(VALUE, "119") for name, text in after.items()
    }
    assert project.refused() == []
