"""What each format's reader finds, and what makes it give up."""

import random

import pytest

from golden_hooks.expectations import table
from golden_hooks.expectations.model import UnreadableFile

JEST, NODE = "src/__snapshots__/a.test.js.snap", "test/a.test.js.snapshot"
AMBR, GO = "t/__snapshots__/test_a.ambr", "pkg/__snapshots__/a_test.snap"
R, INSTA = "tests/testthat/_snaps/a.md", "tests/snapshots/t__a.snap"
DENO, NF = "__snapshots__/a_test.ts.snap", "tests/main.nf.test.snap"
HELM, SELFIE = "tests/__snapshot__/a_test.yaml.snap", "src/test/ATest.ss"
META = ".golden/report/meta.json"
HEADER = "---\nsource: tests/t.rs\nexpression: x\n"
FILES = {
    JEST: (
        "// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[`a \\`b\\` 1`] = `\n{\n"
        '  "x": "\\\\ \\${y} $5",\n}\n`;\n\nexports[`a \\`b\\` 2`] = `""`;\n',
        {"a `b` 1": '{\n  "x": "\\ ${y} $5",\n}', "a `b` 2": '""'},
    ),
    NODE: (
        "exports[`s > a 1`] = `\n1\n`;\n\nexports[`s > a 2`] = `\n2\n`;\n",
        {"s > a 1": "1", "s > a 2": "2"},
    ),
    AMBR: (
        "# serializer version: 1\n# name: test_a[1.5]\n  '''\n    # ---\n  \n  '''\n# ---\n"
        "# name: test_a[1.5].1\n  2\n# ---\n",
        {"test_a[1.5]": "'''\n  # ---\n\n'''", "test_a[1.5].1": "2"},
    ),
    GO: (
        "\n[TestA/b - 1]\nx\n/-/-/-/\n[y]\n---\n\n[TestA/b - 2]\n\n---\n",
        {"TestA/b - 1": "x\n---\n[y]", "TestA/b - 2": ""},
    ),
    R: (
        "# it works\n\n    Code\n      f()\n    \n    # x\n\n---\n\n    2\n\n# next\n\n    3\n\n",
        {"it works 1": "Code\n  f()\n\n# x", "it works 2": "2", "next 1": "3"},
    ),
    INSTA: (HEADER + "info:\n  a:\n    - 1\n---\n  x\n---\ny\n", {"": "  x\n---\ny"}),
}


def read(path, text):
    data = text.encode("utf-8", "surrogateescape") if isinstance(text, str) else text
    return table.stored_expectations(path, data)


def values(path, text):
    return {entry.name: entry.value.decode(errors="replace") for entry in read(path, text)}


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("path", FILES)
def test_values_are_decoded_and_located(path, end):
    text, expected = FILES[path]
    text = text.replace("\n", end)
    assert values(path, text) == expected
    for entry in read(path, text):
        assert entry.value.decode().split("\n")[0] in text.split(end)[entry.line - 1]


@pytest.mark.parametrize("path", [JEST, NODE, AMBR, GO, R])
def test_entries_are_numbered_and_can_be_spliced(path):
    data = FILES[path][0].encode()
    first, second, *_ = found = read(path, data)
    assert first.test == second.test and first.position + 1 == second.position
    spliced = data[: first.span[0]] + data[slice(*second.span)] + data[first.span[1] :]
    assert read(path, spliced)[0].value == second.value
    without = data[: found[-1].extent[0]] + data[found[-1].extent[1] :]
    assert read(path, without) == found[:-1]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (JEST, "https://goo.gl/fbAQLP", "https://jestjs.io/docs/snapshot-testing"),
        (JEST, "Jest Snapshot", "Vitest Snapshot"),
        (JEST, "// Jest", "\ufeff// Jest"),
        (AMBR, "# serializer version: 1\n", ""),
        (R, "\n    \n", "\n\n"),
        (INSTA, "expression: x\n", 'assertion_line: 3\nexpression: "y"\nsnapshot_kind: text\n'),
        (INSTA, "y\n", "y \u00a0\n\n"),
        (INSTA, "---\n  x", "---\n\n---\n  x"),
    ],
)
def test_what_no_test_compares_is_part_of_no_value(path, old, new):
    text, expected = FILES[path]
    assert old in text
    assert values(path, text.replace(old, new)) == expected


def test_syrupy_skips_a_line_that_lost_its_indentation():
    trimmed = FILES[AMBR][0].replace("\n  \n", "\n\n")
    assert values(AMBR, trimmed)["test_a[1.5]"] == "'''\n  # ---\n'''"


def test_syrupy_1_ends_an_entry_with_a_bare_rule():
    assert values(AMBR, "# name: a\n  1\n---\n# name: b\n  2\n---\n") == {"a": "1", "b": "2"}


OTHER_TOOLS = [
    (
        DENO,
        "export const snapshot = {};\n\nsnapshot[`a 1`] = `7`;\nsnapshot[`b 1`] = `\n\\$\n2\n`;\n",
        {"a 1": "7", "b 1": "$\n2"},
    ),
    (
        NF,
        '{\n  "é": {\n    "content": [\n      7\n    ],\n    "timestamp": "1"\n  },\n'
        '  "b": {\n    "content": null,\n    "meta": {"nf-test": "0.9"}\n  }\n}',
        {"é": "[\n  7\n]", "b": "null"},
    ),
    (
        HELM,
        "a b:\n  1: |\n    x: 7\n    y:\n      - 1\n  2: |\n    z\n'it''s: c':\n  1: |\n    {}\n",
        {"a b 1": "x: 7\ny:\n  - 1", "a b 2": "z", "it's: c 1": "{}"},
    ),
    (
        SELFIE,
        "╔═ a ═╗\n7\n\n╔═ a[md] ═╗\nx\n╔═ [end of file] ═╗\n",
        {"a": "7\n", "a[md]": "x"},
    ),
    (
        JEST,
        "// Bun Snapshot v1\n\nexports[`a 1`] = `\\x1B7\\xE9\\uD83D\\uDE00`;\n",
        {"a 1": "\x1b7é😀"},
    ),
    ("a.storyshot", "// Jest Snapshot v1\n\nexports[`a 1`] = `7`;\n", {"a 1": "7"}),
    ("_snaps/linux/a.md", "# a\n\n    7\n\n", {"a 1": "7"}),
]


@pytest.mark.parametrize(("path", "text", "expected"), OTHER_TOOLS)
def test_a_format_is_known_by_its_content(path, text, expected):
    assert values(path, text) == values(path, text.replace("\n", "\r\n")) == expected
    first = read(path, text)[0]
    assert b"7" in text.encode()[slice(*first.span)]
    assert "7" in "".join(text.splitlines()[first.line - 1 : first.line + 1])


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (DENO, "export const snapshot = {};\nsnapshot[`a 1`] = `1\n2`;\n"),
        (NF, '{"a": {"content": 1}, "a": {"content": 2}}'),
        (NF, '{"a": {"content": 1, "content": 2}}'),
        (NF, '{"a": {"content": 1}'),
        (HELM, 'a:\n  1: |\n    x\n"a":\n  2: |\n    y\n'),
        (HELM, "a:\n  1: |\n    x\n  <<: *other\n"),
        (SELFIE, "╔═ a ═╗\n1\n╔═ a ═╗\n2\n"),
    ],
)
def test_what_its_tool_would_read_otherwise_is_unreadable(path, text):
    with pytest.raises(UnreadableFile, match=r"line \d+"):
        read(path, text)


def test_node_tells_no_output_from_two_line_ends():
    text = "exports[`a 1`] = `\n\n`;\n\nexports[`a 2`] = `\n\n\n\n`;\n"
    assert values(NODE, text) == {"a 1": "", "a 2": "\n\n"}


def test_node_escapes_a_name_as_json_does():
    text = 'exports[`\\"a\\"\\r\\u001b\\\\n 1`] = `\n1\n`;\n'
    assert values(NODE, text) == {'"a"\r\x1b\\n 1': "1"}


def test_javascript_reads_a_cr_in_a_name_as_a_newline():
    assert values(JEST, "exports[`a\rb 1`] = `1`;\n") == {"a\nb 1": "1"}


@pytest.mark.parametrize(
    ("path", "added"),
    [
        (JEST, "exports[`a \\`b\\` 1`] = `2`;\n"),
        (JEST, "exports[`\\a \\`b\\` 1`] = `2`;\n"),
        (JEST, "exports[`c 1`] = `${exports['a 1'] = 2}`;\n"),
        (JEST, "exports[`c 1`] = `\\01`;\n"),
        (JEST, "exports['a 1'] = '2';\n"),
        (JEST, "exports[`\\u0061 \\`b\\` 1`] = `2`;\n"),
        (JEST, "exports[`\\ud83d 1`] = `2`;\n"),
        (JEST, "exports[`c\r1`] = `1`;\nexports[`c\n1`] = `2`;\n"),
        (JEST, "exports[`\udcff 1`] = `2`;\n"),
        (AMBR, "# name: test_a[1.5] \n  2\n# ---\n"),
        (AMBR, "# name: test_a[1.5]\u00a0\n  2\n# ---\n"),
        (AMBR, "# name: b\n  2\r# name: test_a[1.5]\r  2\n# ---\n"),
        (AMBR, "# name: b\n  2\n---\n"),
        (AMBR, " # name: b\n  2\n# ---\n"),
        (AMBR, "# name: b\n\n# ---\n"),
        (GO, "\n[TestA/b - 1]\n2\n---\n"),
        (GO, "\n[TestB - 1]\n[TestA/b - 1]\n2\n---\n"),
        (GO, "\n[TestB - 1]\nunfinished\n"),
        (R, "# it works\n\n    2\n\n"),
        (R, "# other\n    dropped\n    2\n\n"),
        (R, "# other\n\n    2\n    dropped\n"),
        (INSTA, "\udcff"),
    ],
)
def test_what_could_hide_an_entry_is_unreadable(path, added):
    with pytest.raises(UnreadableFile, match=r"line \d+"):
        read(path, FILES[path][0] + added)


@pytest.mark.parametrize(
    "rest",
    [
        "title: front matter\n---\nx\n",
        '"snapshot_kind": binary\nextension: png\n---\n',
        "snapshot_kind:\n  binary\n---\n",
        "description: a\rsnapshot_kind: binary\n---\n",
        "extension: png\nsnapshot_kind: binary\n---\ntext\n",
        "--- \nhidden\n---\nx\n",
        "",
    ],
)
def test_an_insta_header_that_could_change_the_value_is_unreadable(rest):
    with pytest.raises(UnreadableFile):
        read(INSTA, HEADER + rest)


def test_a_binary_insta_snapshot_says_which_file_is_compared():
    png = HEADER + "extension: png\nsnapshot_kind: binary\n---\n"
    assert values(INSTA, png) == values(INSTA, png.replace("expression: x", "expression: y"))
    assert values(INSTA, png) != values(INSTA, png.replace("png", "jpg"))
    assert values(INSTA, png) != values(INSTA, f"{HEADER}---\n{values(INSTA, png)['']}")


@pytest.mark.parametrize(
    ("stem", "place"), [("a", ("a", 1)), ("a-2", ("a", 2)), ("a-1", ("a-1", 1))]
)
def test_insta_numbers_a_tests_files(stem, place):
    (entry,) = read(f"snapshots/{stem}.snap", FILES[INSTA][0])
    assert (entry.test, entry.position) == place


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.golden", FILES[JEST][0]),
        (".golden/a/x.snap", FILES[JEST][0]),
        ("meta.json", "{}"),
        (".golden/a/files/meta.json", "{}"),
        ("a.snap", "---\ntitle: a page\n---\ntext\n"),
        ("a.snap", "// a comment\n"),
        ("a.snap", ""),
        ("_snaps/a/readme.md", "# title\n\ntext\n\n"),
        ("__file_snapshots__/a.js", FILES[JEST][0]),
        ("a.md", FILES[INSTA][0]),
        ("a.api", 'syntax = "v1"\n'),
    ],
)
def test_any_other_file_is_one_expectation(path, text):
    assert read(path, text) is None


@pytest.mark.parametrize(
    ("path", "like", "source"),
    [
        (JEST, JEST, "src/a.test.js"),
        ("__snapshots__/ui/a.tsx.snap", JEST, "ui/a.tsx"),
        (NODE, NODE, "test/a.test.js"),
        (AMBR, AMBR, "t/test_a.py"),
        (GO, GO, "pkg/a_test.go"),
        (R, R, "tests/testthat/test-a.R"),
        ("tests/testthat/_snaps/linux/a.md", R, "tests/testthat/test-a.R"),
        (INSTA, INSTA, "tests/t.rs"),
    ],
)
def test_where_the_tests_stand(path, like, source):
    assert source in table.test_sources(path, FILES[like][0].encode())


def test_meta_json_is_its_settings():
    expected = {"": '{\n  "a": [\n    "\xe9"\n  ],\n  "timeout": 30\n}\n'}
    assert values(META, '{"timeout":30.0,"a":["\\u00e9"]}') == expected
    assert values(META, expected[""].replace("\n", "\r\n").encode("utf-16")) == expected
    assert values(META, '{"a": 1}') != values(META, '{"a": true}')


@pytest.mark.parametrize("text", ['{"a": 1, "a": 2}', "{", "[" * 99 + "]" * 99, b'"\xff"'])
def test_doubtful_json_is_unreadable(text):
    with pytest.raises(UnreadableFile):
        read(META, text)


@pytest.mark.parametrize(
    ("path", "overridden"),
    [
        ("test/expected/join_1.out", "test/expected/join.out"),
        ("tests/ui/a.stderr", "tests/ui/a.rs"),
        ("tests/ui/deep/a.next.polonius.stderr", "tests/ui/deep/a.rs"),
        ("tests/ui/a.run.stdout", "tests/ui/a.rs"),
        ("test/expected/join_10.out", None),
        ("test/expected/join.out", None),
        ("test/out/join_1.out", None),
        ("tests/cli.help.stdout", None),
    ],
)
def test_which_new_files_override_another(path, overridden):
    found = table.overridden_files(path)
    assert overridden in found if overridden else not found


@pytest.mark.parametrize("path", FILES)
def test_a_damaged_file_is_read_or_refused_and_no_edit_of_a_word_is_lost(path):
    chance, data = random.Random(1), FILES[path][0].encode()
    whole = values(path, data)
    for _ in range(400):
        at = chance.randrange(len(data))
        damaged = data[:at] + chance.choice([b"Q", b"\r", b"\n", b"`", b"\xff", b"#"]) + data[at:]
        try:
            found = read(path, damaged)
        except UnreadableFile:
            continue
        if (
            found
            and damaged[at] == ord("Q")
            and any(entry.span[0] < at < entry.span[1] for entry in found)
        ):
            assert values(path, damaged) != whole
