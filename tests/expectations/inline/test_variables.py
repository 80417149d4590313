"""A variable that is passed as the snapshot has the values that its file gives it."""

import re

import pytest

from golden_hooks.expectations.inline import javascript, python
from golden_hooks.expectations.inline.source import read_source
from golden_hooks.expectations.inline.table import inline_expectations
from golden_hooks.expectations.inline.variables import origins
from golden_hooks.expectations.model import UnreadableFile
from tests.expectations.inline.reading import named, read, restored, values

CALLS = {
    "a.ts": r"expect(x).toMatchInlineSnapshot(\1)",
    "a.py": r"assert_expected_inline(x, \1)",
    "a.go": r"snaps.MatchInlineSnapshot(t, x, snaps.Inline(\1))",
}


def written(path, source):
    """The source with an assertion for each `CHECK(expression)`."""
    return re.sub(r"CHECK\(([^()]*)\)", CALLS[path], source) + "\n"


# Each source, and the values that it expects. `no` is never one of them.
JAVASCRIPT = {
    "const w = 'a'; it('t', () => { CHECK(w) })": "a",
    "it('t', () => { CHECK(w) }); export const w: string = `a` as const": "a",
    "const v = 'a', w = v; CHECK(w!)": "a",
    "const w = 'no'; it('t', () => { const w = 'a'; CHECK(w) })": "a",
    "it('s', () => { const w = 'no' }); it('t', () => { CHECK(w) })": "",
    "const w = 'no'; function f(w) { CHECK(w) }": "",
    "const w = 'no'; it('t', ({w}) => { CHECK(w) })": "",
    "const w = 'no'; it('t', () => { const w = render('no'); CHECK(w) })": "",
    "let w = 'a'; CHECK(w); w = 'b'; CHECK(w); w = 'no'": "a,b",
    "let w = 'a'; if (windows) { w = 'b' } CHECK(w)": "a,b",
    "let w; beforeEach(() => { w = 'a' }); it('t', () => { CHECK(w) })": "a",
    "let w; it('s', () => { w = 'a'; CHECK(w) }); it('t', () => { w = 'b'; CHECK(w) })": "a,b",
    "const all = {w: 'a', 'v': 'b', u: 'no'}; CHECK(all.w); const {v} = all; CHECK(v)": "a,b",
    "const matchers = {id: 'no'}; CHECK(matchers)": "",
    "it.each([['no', 'a'], ['no', 'b']])('t', (x, w) => { CHECK(w) })": "a,b",
    "const rows = [{x: 'no', w: 'a'}]; describe.each(rows)('t', ({x, w}) => { CHECK(w) })": "a",
    "it.each(['a', 'b'])('t', w => CHECK(w))": "a,b",
    "it.for([['no', 'a']])('t', ([, w]) => CHECK(w))": "a",
    "for (const row of [{w: 'a'}, {w: 'b'}]) it('t', () => { CHECK(row.w) })": "a,b",
    "[['no', 'a']].forEach(([x, w]) => { CHECK(w) })": "a",
    "function f(x, w = 'b') { CHECK(w) } f('no', 'a'); f('no'); f(...r, 'no'); o.f(1, 'no')": "a,b",
    "const f = ({w}) => { CHECK(w); f({w}) }; f({w: 'a'})": "a,a",
    "it('s', () => { const f = w => CHECK(w); f('a') }); it('t', () => { f('no') })": "a",
    "const v = w, w = v; CHECK(w)": "",
}
PYTHON = {
    "W = 'a'\ndef test_t(): CHECK(W)": "a",
    "w = 'no'\ndef test_t():\n w: str = 'a'\n CHECK(w)\n w = 'b'\n CHECK(w)": "a,b",
    "w = 'no'\ndef test_t(w): CHECK(w)": "",
    "w = 'no'\ndef test_t():\n with f() as w: CHECK(w)": "",
    "def test_s(): w = 'no'\ndef test_t(): CHECK(w)": "",
    "def test_t():\n w = render('no')\n CHECK(w)": "",
    "def test_t():\n w = Path('no').read_text()\n CHECK(w)": "",
    "class T:\n W = 'a'\n def test_t(self):\n  CHECK(self.W)\n  CHECK(W)": "a",
    "class T:\n def setUp(self): self.w = 'a'\n def test_t(self): CHECK(self.w)": "a",
    "@mark.parametrize('x, w', [('no', 'a'), pytest.param('no', 'b', id='no')])\n"
    "def test_t(w, x): CHECK(w)": "a,b",
    "R = ['a']\n@pytest.mark.parametrize('w', R)\ndef test_t(w: str): CHECK(w)": "a",
    "for x, w in [('no', 'a')]: CHECK(w)": "a",
    "for row in [Case(x='no', w='a')]: CHECK(row.w)": "a",
    "def f(x, w='c'): CHECK(w)\nf('no', 'a')\nf(w='b', x='no')\nf('no')\nf(**k)": "a,b,c",
    "class T:\n def f(self, w): CHECK(w)\n def test_t(self): self.f('a')": "a",
}
GO = {
    'const w = "a"\nfunc TestT() { CHECK(w) }': "a",
    'var v, w = "no", "a"\nfunc TestT() { CHECK(w) }': "a",
    'const w = "no"\nfunc TestT() { w := "a"; CHECK(w); w = "b"; CHECK(w) }': "a,b",
    'const w = "no"\nfunc TestT() { w, err := f("no"); CHECK(w) }': "w",
    'func TestS() { w := "no" }\nfunc TestT() { CHECK(w) }': "w",
    'func TestT() { for _, c := range []struct{x, w string}{{"no", "a"}, {w: "b"}} {\n'
    "c := c; CHECK(c.w) } }": "c.w,a,b",
    'type R struct { x int; w string }\nvar rows = map[string]*R{"no": {1, "a"}, "n": &R{2, "b"}}\n'
    "func TestT() { for _, c := range rows { CHECK(c.w) } }": "c.w,a,b",
    'func f(t *T, x, w string) { CHECK(w) }\nfunc TestT() { f(t, "no", "a") }': "w,a",
    'func TestT() { f := func(w string) { CHECK(w) }; f("a") }': "w,a",
}
SOURCES = {"a.ts": JAVASCRIPT, "a.py": PYTHON, "a.go": GO}


@pytest.mark.parametrize(
    ("path", "source"), [(path, source) for path in SOURCES for source in SOURCES[path]]
)
def test_the_values_that_a_variable_can_hold(path, source):
    found = [
        value.partition("\n")[0].replace(" ", "") for value in values(path, written(path, source))
    ]
    assert ",".join(found) == SOURCES[path][source]


@pytest.mark.parametrize(
    ("path", "template", "literal"),
    [
        ("a.js", "const w = %s; expect(x).not.toMatchInlineSnapshot(%s)", "`\n  a\n  b\n`"),
        ("a.js", "const w = %s; expect(x).toMatchAriaSnapshot(%s)", "dedent`- a`"),
        ("a.js", "const w = %s; expect(x).toMatchInlineSnapshot(%s)", "['a', 'b'].join('')"),
        ("a.py", "import inline_snapshot\nw = %s\nassert x <= snapshot(%s)", "User(tags=[-1])"),
        ("a.py", "w = %s\nassert_expected_inline(x, %s)", "textwrap.dedent('a').strip()"),
        ("a.go", "var w = %s\nfunc a() { autogold.Expect(%s).Equal(t, x) }", "&T{A: 1}"),
        ("a.go", "var w = %s\nfunc a() { autogold.Expect(%s).Equal(t, x) }", "int64(1)"),
    ],
)
def test_a_variable_reads_as_its_literal_would(path, template, literal):
    (inline,), (extracted,) = (read(path, template % (literal, it)) for it in (literal, "w"))
    assert (extracted.value, extracted.subject) == (inline.value, inline.subject)


def test_the_place_is_that_of_the_literal():
    source = written("a.ts", "\nconst w = '119';\nit('t', () => { CHECK(w) })")
    assert [entry.line for entry in read("a.ts", source)] == [2]
    assert restored("a.ts", source, source.replace("119", "6")) == source


def test_literal_snapshots_keep_their_numbers():
    source = written("a.ts", "const w = 'a'; it('t', () => { CHECK(w); CHECK('b') })")
    assert named("a.ts", source) == {"t (indirect) 1": "a", "t 1": "b"}
    source = "def test_t():\n w = 1\n assert x == snapshot(w) == snapshot(y) == snapshot(2)"
    found = named("a.py", "import inline_snapshot\n" + source)
    assert found == {"test_t 1": "1", "test_t 2": "y", "test_t 3": "2"}


def test_snapshot_arg_takes_its_values_from_the_callers():
    source = """\
from inline_snapshot import snapshot, snapshot_arg
def check(x, total=..., *, color=Color.RED):
    assert sum(x) == snapshot_arg(total)
    assert paint(x) == snapshot_arg(color)
def test_a():
    check([1], 1)
    check([2], color=Color.BLUE)
def test_b():
    check([3], total=snapshot(3), color=None)
"""
    assert named("a.py", source) == {
        "test_a (indirect) 1": "1",
        "test_a (indirect) 2": "Color.RED",
        "test_a (indirect) 3": "Color.BLUE",
        "test_b (indirect) 1": "None",
        "test_b 1": "3\n(snapshot: stored or passed on)",
    }


@pytest.mark.parametrize(
    ("language", "path", "top", "test"),
    [
        (javascript, "a.ts", "const w = 'a';\n", "it('N', () => {\nCHECK(w);\n});\n"),
        (javascript, "a.ts", "function f(w) { CHECK(w) }\n", "it('N', () => {\nf('N');\n});\n"),
        (javascript, "a.ts", "", "it('N', () => {\nconst w = 'N'; CHECK(w);\n});\n"),
        (python, "a.py", "def f(w): CHECK(w)\n", "def test_N():\n    f('N')\n"),
        (python, "a.py", "class T:\n    w = 'a'\n", "    def test_N(self): CHECK(self.w)\n"),
    ],
)
def test_a_long_file_reads_as_it_does_whole(monkeypatch, language, path, top, test):
    tests = "\n".join(test.replace("N", str(number)) for number in range(60))
    arguments = language.__name__.rpartition(".")[2], path, written(path, top + tests).encode()
    in_pieces = read_source.__wrapped__(*arguments)
    assert len(in_pieces.expectations) == 60
    monkeypatch.setattr(language, "gaps", lambda data: ())
    assert in_pieces == read_source.__wrapped__(*arguments)


def test_countless_ways_to_a_value_make_the_file_unreadable(monkeypatch):
    monkeypatch.setattr(origins, "_MAX_STEPS", 10_000)
    helpers = "".join(f"function f{n + 1}(w) {{ f{n}(w); f{n}(w) }}\n" for n in range(40))
    source = written("a.ts", "function f0(w) { CHECK(w) }\n" + helpers)
    with pytest.raises(UnreadableFile, match="too many possible values"):
        inline_expectations("a.ts", source.encode())
