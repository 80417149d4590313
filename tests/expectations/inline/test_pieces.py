"""A long file is read in pieces, which must not show."""

import pytest

from golden_hooks.expectations.inline import python
from golden_hooks.expectations.inline.source import read_source
from golden_hooks.expectations.inline.table import inline_expectations
from golden_hooks.expectations.model import UnreadableFile
from tests.expectations.inline.reading import read, values

# What a file opens with, a test, and the two ends of a string or comment of several lines.
FILES = {
    "a.ts": ("", "it('a', () => {\nexpect(x).toMatchInlineSnapshot(`N`);\n});\n\n", "/*\n", "*/\n"),
    "a.rs": ("", '#[test]\nfn a() {\nassert_snapshot!(x, @"N");\n}\n\n', "/*\n", "*/\n"),
    "a.py": (
        "from inline_snapshot import snapshot as s\n\n",
        "def a():\n    assert x == s(N)\n\n",
        '"""\n',
        '"""\n',
    ),
    "a.go": (
        'package a\nimport ag "github.com/hexops/autogold/v2"\n\n',
        "func a() {\nag.Expect(N).Equal(t, x)\n}\n\n",
        "var _ = `\n",
        "`\n",
    ),
}


def many(path, start, end):
    return "".join(FILES[path][1].replace("N", str(number)) for number in range(start, end))


@pytest.mark.parametrize("path", FILES)
def test_names_and_places_count_from_the_start_of_the_file(path):
    for padding in ("", "\n\n"):
        source = padding + FILES[path][0] + many(path, 0, 100)
        found = read(path, source)
        assert [entry.test for entry in found] == ["a", *(f"a ({n})" for n in range(2, 101))]
        for number, entry in enumerate(found):
            assert entry.value.decode() == source[slice(*entry.span)].strip('`"') == str(number)
            assert entry.line == source.count("\n", 0, entry.span[0]) + 1


@pytest.mark.parametrize("path", FILES)
def test_tests_that_were_read_before_are_gone_once_quoted(path):
    head, _, opening, closing = FILES[path]
    first, middle, last = many(path, 0, 30), many(path, 30, 90), many(path, 90, 120)
    assert len(values(path, head + first + middle + last)) == 120
    quoted = values(path, head + first + opening + middle + closing + last)
    assert quoted == [str(number) for number in (*range(30), *range(90, 120))]


def test_a_fault_names_its_line_in_the_file():
    source = FILES["a.py"][0] + many("a.py", 0, 100) + f"s({'[' * 300}{']' * 300})\n"
    with pytest.raises(UnreadableFile, match="line 303 is nested"):
        inline_expectations("a.py", source.encode())


def test_a_decorator_stays_with_its_test():
    tests = (f"@cases(snapshot({n}))\n\ndef test_{n}(): ...\n\n" for n in range(50))
    found = read("a.py", "import inline_snapshot\n" + "".join(tests))
    assert [entry.test for entry in found] == [f"test_{n}" for n in range(50)]


@pytest.mark.parametrize(
    ("ending", "skipped"), [("def test_0(): ...\n", 1), ("pytestmark = pytest.mark.skip\n", 50)]
)
def test_the_end_of_a_file_can_stop_its_first_test(ending, skipped):
    tests = "".join(f"def test_{n}():\n    assert x == snapshot({n})\n\n" for n in range(50))
    scopes = read_source("python", "a.py", (tests + ending).encode()).scopes
    assert [name for name, (scope,) in scopes.items() if scope.skipped] == [
        f"test_{n}" for n in range(skipped)
    ]


@pytest.mark.parametrize(
    ("opening", "ending"),
    [
        ("class TestA:\n", "def test_b():\n    assert x == snapshot(0)\n"),
        ("@mark.skip(\n  reason='a'\n)\nclass TestA(\n  B,\n):  # c\n\n    'd'\n\n", ""),
        ("@cases(snapshot(1))\nclass TestA:\n", "    b = snapshot(2)\n"),
        ("class TestA:\n    a = snapshot(1)\n", "    b = snapshot(2)\n"),
        ("class TestA:\n", "    def test_0(self): ...\n"),
        ("class TestA:\n", "    pytestmark = pytest.mark.skip\n"),
        ("class TestA:\n    a = '''\n", "'''\n"),
        ("def f():\n    '''\nclass TestA:\n    '''\n", ""),
    ],
)
def test_a_class_reads_as_it_does_whole(monkeypatch, opening, ending):
    methods = (f"    def test_{n}(self):\n        assert x == snapshot({n})\n\n" for n in range(40))
    data = f"import inline_snapshot\n{opening}{''.join(methods)}{ending}".encode()
    in_pieces = read_source.__wrapped__("python", "a.py", data)
    monkeypatch.setattr(python, "gaps", lambda data: ())
    assert in_pieces == read_source.__wrapped__("python", "a.py", data)
