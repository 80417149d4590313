"""Other tools' snapshots."""

import os

import pytest

from golden_hooks.common.environment import PLACEHOLDER_REASON
from tests.guard.project import CONFIG, Project

LAYOUTS = {
    "go": (["pkg/testdata/TestRender/dark.golden", "testdata/out.golden.json"], []),
    "jest": (["src/__snapshots__/a.test.ts.snap", "b.test.jsx.snap"], []),
    "syrupy": (["tests/__snapshots__/test_a.ambr", "tests/__snapshots__/test_a/test_b.png"], []),
    "insta": (
        ["tests/snapshots/t__a.snap"],
        ["tests/snapshots/t__a.snap.new", ".a.rs.pending-snap"],
    ),
    "approvaltests": (["t/A.b.approved.txt"], ["t/A.b.received.txt"]),
    "verify": (["T/A.B.verified.txt", "T/A.C.verified/x.txt"], ["T/A.B.received.txt"]),
    "playwright": (["e2e/a.spec.ts-snapshots/home-linux.png"], ["test-results/a/home-actual.png"]),
    "testthat": (["tests/testthat/_snaps/plot.md"], ["tests/testthat/_snaps/plot.new.md"]),
}
JEST = "src/__snapshots__/a.test.js.snap"
AMBR = "tests/__snapshots__/test_a.ambr"


def jest(**entries):
    body = "".join(f"\nexports[`{name} 1`] = `\n{text}\n`;\n" for name, text in entries.items())
    return "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n" + body


def ambr(**entries):
    body = "".join(f"# name: {name}\n  {text}\n# ---\n" for name, text in entries.items())
    return "# serializer version: 1\n" + body


@pytest.mark.parametrize("preset", LAYOUTS)
def test_a_preset_guards_snapshots_and_refuses_pending_files(repo, preset):
    snapshots, pending = LAYOUTS[preset]
    files = [*snapshots, "src/code.txt"]
    repo.commit(files={CONFIG: f'[guard]\npresets = ["{preset}"]\n', **dict.fromkeys(files, "1\n")})
    for name in (*files, *pending):
        repo.write(name, "2\n")
    waiting = repo.verify(code=1).findings("pending-snapshot")
    assert [finding["severity"] for finding in waiting] == ["warning"] * len(pending)
    repo.git("add", "--all")
    assert set(repo.verify("--staged", code=1).errors) == {
        *(("unmarked-update", name) for name in snapshots),
        *(("pending-snapshot", name) for name in pending),
    }


@pytest.mark.parametrize(("path", "render"), [(JEST, jest), (AMBR, ambr)])
def test_entries_are_baselines_of_their_own(tmp_path, path, render):
    project = Project.create(tmp_path)
    project.commit(files={CONFIG: '[guard]\npresets = ["jest"]\n', path: render(a=1, c=3, e=5)})
    project.branch("work")

    def step(text, refused):
        project.write(path, text)
        project.git("add", "--all")
        assert project.refused() == [path] * refused
        if refused:
            project.approve(path)
        project.commit()

    step(render(a=1, b=2, c=3, e=5), refused=False)
    step(render(a=1, b=2, c=30, d=4, e=5), refused=True)
    step(render(a=1, b=2, c=30, d=4), refused=True)
    step(render(a=1, b=2, c=30, d=4, f=6), refused=False)
    project.switch("main")
    project.git("merge", "--squash", "work")
    project.commit()
    squashed = project.clone(tmp_path.with_name(tmp_path.name + "-clone"), "--single-branch")
    assert squashed.verify("--base", "HEAD^").findings("marked-update")
    squashed.commit(files={path: render(a=10, b=2, c=30, d=4, f=6)})
    assert squashed.verify("--base", "HEAD^^", code=1).errors == [("unmarked-update", path)]


def test_exclude_narrows_the_config_but_never_the_flag(project):
    config = '[guard]\npaths = ["*.golden"]\nexclude = ["b.golden"]\n'
    project.commit(files={CONFIG: config})
    for name in ("a.golden", "b.golden", "code.txt"):
        project.write(name, "other\n")
    assert [path for _, path in project.verify(code=1).errors] == ["a.golden"]
    assert len(project.verify("--guard", "b.*", "--guard", "./code.txt", code=1).errors) == 3


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ('[guard]\npaths = ["expected/*.json"]', "'expected/*.json' matches no file"),
        ('[guard]\npresets = ["jets"]', "did you mean 'jest'"),
        ('[guard]\npath = ["x"]', "did you mean 'paths'"),
        ('[guard]\npaths = "x"', "must be a list"),
        ('[guard]\nmarkers = ["comment"]', "choose from file, trailer"),
        ("[gaurd]", "did you mean 'guard'"),
        ("[guard", "not valid TOML"),
    ],
)
def test_a_config_that_guards_nothing_is_an_error(repo, config, words):
    repo.commit(files={CONFIG: config, "expected/deep/a.json": "{}"})
    assert words in repo.refuses("verify", "--staged")


def test_binary_files_lfs_pointers_and_odd_names(project):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9\n"
    odd = ["-dash", "sp ace", "new\nline", "it's $(x)", "[ab]*", ":(top)", os.fsdecode(b"caf\xe9")]
    old = {"image.golden": b"\x89PNG\0\1", "lfs.golden": pointer.format("a" * 64)}
    new = {"image.golden": b"\x89PNG\0\2", "lfs.golden": pointer.format("b" * 64)}
    project.commit(files=old | {f"{name}.golden": "old\n" for name in odd})
    for name, content in (new | {f"{name}.golden": "new\n" for name in odd}).items():
        project.write(name, content)
    project.git("add", "--all")
    findings = project.verify("--staged", code=1).findings()
    assert len(findings) == len(odd) + 2
    assert all(finding["diff"] for finding in findings)
    project.run(
        "sh", "-c", findings[0]["hint"].splitlines()[-1].replace(PLACEHOLDER_REASON, "meant")
    )
    assert project.rules() == ["marked-update"] * len(findings)


@pytest.mark.parametrize(("path", "render"), [(JEST, jest), (AMBR, ambr)])
def test_new_entries_do_not_bury_the_rewritten_ones(repo, path, render):
    repo.commit(files={path: render(cart="one", gone="two")})
    repo.write(path, render(aaa="\n  long" * 250, cart="changed"))
    changed, gone = repo.verify("--guard", path, code=1).findings()
    assert "changed" in repo.read(path).splitlines()[changed["line"] - 1]
    assert "'cart" in changed["message"] and "'gone" in gone["message"]
    assert "one" in changed["diff"] and "changed" in changed["diff"] and "two" in gone["diff"]
    assert "long" not in changed["diff"]
