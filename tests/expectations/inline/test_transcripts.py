import pytest

from golden_hooks.expectations.inline.table import has_language
from golden_hooks.expectations.model import UnreadableFile
from tests.expectations.inline.reading import named, read, restored, values

CRAM = "  $ cd a\n\nProse.\n\n  $ echo a \\\n  > b\n  a b\n  \n  [1]\n  $ true\n"
TRYCMD = """\
Prose.
```console
$ tool \\
> --help
? 2
usage

$ tool --quiet
```
```rust
$ not run
```
````console,ignore
```
$ not run
````
"""
TOML = """\
bin.name = "tool"
stdin = '''
stdout = "not this"
'''
stdout = \"\"\"
a
\"\"\"
stderr = ''
"""
SCRIPT = """\
exec tool input
cmp stdout want
cd sub
! cmp stderr ../other
-- input --
in
-- other --
no
-- want --
out
"""


def test_cram():
    assert named("a.t", CRAM) == {"command 1": "", "command 2": "a b\n\n[1]\n", "command 3": ""}
    assert [(entry.line, entry.subject) for entry in read("a.t", CRAM)][::2] == [
        (1, "cd a"),
        (10, "true"),
    ]
    assert restored("a.t", CRAM, CRAM.replace("  [1]\n", "").replace("true", "true\n  x")) == CRAM


@pytest.mark.parametrize("path", ["a.trycmd", "tests/cmd/a.md", "crates/a/tests/cli_tests/b/a.md"])
def test_trycmd(path):
    assert named(path, TRYCMD) == {"command 1": "? 2\nusage\n", "command 2": ""}
    assert restored(path, TRYCMD, TRYCMD.replace("quiet", "quiet\nloud")) == TRYCMD


def test_a_trycmd_case_in_toml():
    path = "tests/cmd/a.toml"
    assert named(path, TOML) == {"status 1": '"success"', "stdout 1": "a\n", "stderr 1": ""}
    failing = "status.code = 2\n" + TOML.replace("\na\n", "\nb\n")
    assert values(path, failing) == ['{"code": 2}', "b\n", ""]
    assert restored(path, TOML, failing) == TOML
    with pytest.raises(UnreadableFile, match="not valid TOML"):
        read(path, TOML + "stderr = 1\n")


@pytest.mark.parametrize("path", ["a.txtar", "testdata/script/a.txt"])
def test_testscript(path):
    assert named(path, SCRIPT) == {
        "other 1": "no\n\n(snapshot: compared under !)",
        "want 1": "out\n",
    }
    assert [entry.line for entry in read(path, SCRIPT)] == [8, 10]
    assert values(path, SCRIPT.replace("cmp stdout", "# cmp stdout").replace("! ", "")) == ["no\n"]


@pytest.mark.parametrize(
    "path", ["README.md", "docs/cli/a.md", "tests/cmd/README.md", "tests/a.toml", "a.txt", "t"]
)
def test_ordinary_files_are_not_even_opened(path):
    assert not has_language(path)


def test_other_files_in_the_same_places_hold_none():
    assert read("t/a.t", "use Test::More;\nprint <<END;\n  $ ls\n  a\nEND\n") == []
    assert read("tests/cmd/a.in/Cargo.toml", '[[bin]]\nname = "a"\n') == []
    assert read("testdata/a.txt", "cmp eax, 1\n") == []


def test_cram_at_another_indentation():
    deeper = "".join(
        f"  {line}" if line.startswith("  ") else line for line in CRAM.splitlines(True)
    )
    assert values("a.t", deeper) == values("a.t", CRAM) != []
    assert values("a.t", "  $ help\n    $ example\n") == ["  $ example\n"]


def test_testscript_with_the_portable_separator():
    assert values("a.txtar", "cmp stdout $WORK${/}a${/}b\n-- a/b --\nc\n") == ["c\n"]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("cmp want stdout", ["w\n"]),
        ("cp stdout got\ncmpenv want got", ["w\n"]),
        ("cd sub\ncmp ../want out.txt", ["w\n"]),
        ("cmp input want", ["w\n"]),
        ("cmp want input", ["i\n", "w\n"]),
        ("cp input input.orig\nexec tidy\ncmp input input.orig", []),
        ("cmp input $GOLDEN/input", []),
    ],
)
def test_testscript_expects_the_side_that_the_archive_gives(script, expected):
    assert values("a.txtar", f"{script}\n-- input --\ni\n-- want --\nw\n") == expected
