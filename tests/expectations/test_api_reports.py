"""In an API report, adding a symbol keeps every expectation, and any other change loses one."""

import pytest

from golden_hooks.expectations.model import UnreadableFile
from golden_hooks.expectations.table import stored_expectations

TS, JVM, KLIB = "etc/cart.api.md", "api/cart.api", "api/cart.klib.api"
REPORTS = {
    TS: """## API Report File for "cart"

```ts

// @public
export class Cart {
    // (undocumented)
    add(item: Item): void;
    total(): number;
}

// @beta
export class Order {
    total(): number;
}

// @public
export enum Size {
    Small = 0
}

```
""",
    JVM: "public class a/Cart {\n\tpublic fun add ()V\n}\n\npublic class a/Order {\n}\n",
    KLIB: "// Klib ABI Dump\n// Targets: [js, linuxX64]\n\nfinal class a/Cart { // a/Cart|null[0]\n"
    "    final fun add() // a/Cart.add|add(){}[0]\n}\n",
}


def values(path, text):
    return {entry.name: entry.value for entry in stored_expectations(path, text.encode())}


def lost(path, *edits):
    text = REPORTS[path]
    for old, new in edits:
        assert old in text
        text = text.replace(old, new, 1)
    now = set(values(path, text).values())
    return [name for name, value in values(path, REPORTS[path]).items() if value not in now]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (TS, "Cart {\n", "Cart {\n    // (undocumented)\n    add(): void;\n"),
        (TS, "// @beta\n", "// @public\nexport class New {\n    total(): number;\n}\n\n// @beta\n"),
        (TS, "Small = 0\n", "Small = 0,\n    Tall = 1\n"),
        (JVM, "Order {\n", "Order {\n\tpublic fun add ()V\n"),
        (KLIB, "]\n}\n", "]\n\n    // Targets: [js]\n    final fun b() // a/Cart.b|b(){}[0]\n}\n"),
    ],
)
def test_a_new_symbol_changes_no_other(path, old, new):
    assert lost(path, (old, new)) == []


def test_a_member_that_moves_to_another_class_is_lost():
    member = "\tpublic fun add ()V\n"
    edits = (member, ""), ("Order {\n", f"Order {{\n{member}")
    assert lost(JVM, *edits) == ["class a/Cart > public fun add ()V"]


def test_a_comment_belongs_to_its_declaration():
    edits = ("@beta", "@public"), ("@public", "@beta")
    assert lost(TS, *edits) == ["class Cart > // @public", "class Order > // @beta"]


def test_a_new_supertype_changes_one_line():
    assert lost(TS, ("Cart {", "Cart extends Base {")) == ["export class Cart {"]


def test_withdrawing_a_declaration_from_a_target_changes_it():
    assert len(lost(KLIB, ("    final fun", "    // Targets: [js]\n    final fun"))) == 1


@pytest.mark.parametrize("path", REPORTS)
def test_line_ends_do_not_count(path):
    assert values(path, REPORTS[path].replace("\n", "\r\n")) == values(path, REPORTS[path])


def test_dotnet_lines_keep_their_value_when_shipped():
    shipped = values("a/PublicAPI.Shipped.txt", "\ufeffA.B() -> void\r\nA.B() -> void")
    assert shipped == {"A.B() -> void": b"A.B() -> void", "A.B() -> void #2": b"A.B() -> void"}
    found = stored_expectations("a/PublicAPI.Unshipped.txt", b"A.B() -> void\n*REMOVED*A.C\n")
    assert found[0].value in shipped.values()
    assert [entry.overrides for entry in found] == [False, True]
    assert stored_expectations("a/PublicAPI.Unshipped.txt", b"") == []


@pytest.mark.parametrize(
    "data",
    [
        b"public class " + b"A" * 5000 + b" {\n" + b"\tf\n" * 5000,
        b"public class A {\n\tf\n\tf\n\tf #2\n}\n",
        b"public class A {\r\tf\r}\r",
    ],
    ids=["quadratic", "ambiguous", "cr"],
)
def test_a_doubtful_report_is_unreadable(data):
    with pytest.raises(UnreadableFile):
        stored_expectations(JVM, data)
