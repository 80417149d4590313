"""The corpus runner passes a sound repository, and each of its checks can fail."""

import os
import sys

import pytest

from tests.corpus import checks
from tests.corpus.edits import Edit
from tests.corpus.scratch import Scratch
from tests.support import PROJECT, SCRIPTS, Folder, Repo

SNAPSHOT_FILES = {
    "__snapshots__/a.test.js.snap": "// Jest Snapshot v1\n\nexports[`a 1`] = `\n\\`one\\`\n`;\n",
    "__snapshots__/test_a.ambr": "# serializer version: 1\n# name: test_a\n  'one'\n# ---\n",
    "src/snapshots/a.snap": "---\nsource: src/a.rs\n---\none\n",
    "src/snapshots/b.snap": "---\nsource: src/a.rs\nextension: bin\nsnapshot_kind: binary\n---\n",
    "testdata/empty.golden": "",
    "testdata/binary.golden": b"\x00\xff",
    "testdata/large.golden": "version https://git-lfs.github.com/spec/v1\n"
    f"oid sha256:{'a' * 64}\nsize 9\n",
    "PublicAPI.Shipped.txt": "Cart.Total() -> int\n",
}
INLINE_FILES = {
    "a.test.ts": "it('a', () => {\n  expect(f()).toMatchInlineSnapshot(`1`);\n});\n",
    "src/a.rs": '#[test]\nfn a() {\n    assert_snapshot!(f(\'"\'), @r#"a "b""#);\n}\n',
    "test_a.py": "#!/usr/bin/env python\nfrom inline_snapshot import snapshot\n\n"
    "def test_a():\n    assert f('é') == snapshot({'a': [1]})\n",
    "a_test.go": "package a\n\nfunc TestA(t *testing.T) {\n"
    '\tautogold.Expect("1").Equal(t, f())\n}\n',
}
OTHER_FILES = {
    "b.test.ts": "// expect(f()).toMatchInlineSnapshot(`1`);\n",
    "src/b.rs": '// assert_snapshot!(f(), @"1");\nfn b() { let name @ "a" = f(); }\n',
}


@pytest.fixture
def clones(tmp_path):
    return Folder(tmp_path / "clones")


def run_corpus(clones, code):
    command = (sys.executable, "-m", "tests.corpus", clones.path, "--program", "golden-hooks")
    return Folder(PROJECT).run(*command, code=code)


def test_a_sound_repository_passes_untouched_and_none_of_its_code_runs(clones):
    repo, trace = Repo.create(clones / "shop"), clones / "ran"
    repo.write_baseline("trace", "", f": > '{trace}'")
    repo.write(".husky/pre-commit", f"#!/bin/sh\n: > '{trace}'\n").chmod(0o755)
    commit = repo.commit(files=SNAPSHOT_FILES | INLINE_FILES | OTHER_FILES)
    before = clones.state()
    *_, row = run_corpus(clones, code=0).stdout.splitlines()
    assert row.startswith(f"| shop | {commit[:7]} | 8 | 4 | 0 | 12 / 12 | ")
    assert clones.state() == before


def test_a_file_that_the_clone_lacks_is_left_out(clones):
    repo = Repo.create(clones / "shop")
    repo.commit(files={"a.golden": "1\n", "b.golden": "2\n"})
    blob = repo.git("rev-parse", "HEAD:a.golden")
    repo.remove(f".git/objects/{blob[:2]}/{blob[2:]}")
    assert "| 1 | 0 | 0 | 1 / 1 |" in run_corpus(clones, code=0).stdout


def test_each_failure_is_listed(clones):
    config = ".golden/config.toml"
    broken = "it('a', () => { expect(f(]).toMatchInlineSnapshot(`1`; });\n"
    for name, files in {
        "bare": {"README.md": "Nothing to guard.\n"},
        "broken": {"a.test.ts": broken},
        "misconfigured": {config: "[guard\n"},
        "unguarded": {config: "[guard]\ninline = false\n", **INLINE_FILES},
        "unparsed": {"a.golden": "1\n", "test_a.py": "assert f() == snapshot(1\n"},
    }.items():
        Repo.create(clones / name).commit(files=files)
    output = run_corpus(clones, code=1).stdout
    for expected in (
        "FAILED bare: found no expected value to edit",
        "FAILED broken: a.test.ts: a comment was refused: unreadable-snapshot",
        "FAILED broken: a.test.ts:1: an edited value was refused, but the file was not read",
        "| 0 | 1 | 1 | 0 / 1 |",
        "FAILED misconfigured: `golden-hooks init --suggested` exited with 2",
        "FAILED unguarded: src/a.rs:3: an edited value was not refused",
        "| 0 | 4 | 0 | 0 / 4 |",
        "FAILED unparsed: test_a.py: not edited",
    ):
        assert expected in output


@pytest.mark.parametrize(
    ("inserted", "failure"),
    [
        (b"`CORPUSEDIT", "was refused, but the file was not read"),
        (b"2`;\n\nexports[`CORPUSEDIT 1`] = `3", "was not refused as one rewrite"),
    ],
)
def test_only_the_refusal_of_the_edited_value_counts(repo, tmp_path, inserted, failure):
    path, text = "__snapshots__/a.js.snap", "// Jest Snapshot v1\n\nexports[`a 1`] = `1`;\n"
    repo.commit(files={path: text, ".golden/config.toml": '[guard]\npresets = ["jest"]\n'})
    scratch = Scratch(tmp_path / "copy", SCRIPTS / "golden-hooks", dict(os.environ))
    scratch.check_out(repo.path)
    outcome, at = checks.Outcome(), text.index("1`;")
    checks.edits_are_refused(scratch, outcome, {path: Edit(at, at, inserted)})
    (listed,) = outcome.failures
    assert failure in listed
    assert (outcome.refused, outcome.edited) == (0, 1)


def test_a_folder_without_clones_is_an_error(clones):
    assert "holds no clones" in run_corpus(clones, code=2).stderr
