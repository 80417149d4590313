"""The ways in which two sides can agree and prove nothing."""

import sys

import pytest

from tests.compare.project import USUAL, classes, script

WITHOUT_COMMAND = USUAL[:4]


def messages(result, rule="compare-control"):
    return " ".join(found["message"] for found in result.findings(rule))


def test_an_empty_or_shrunken_corpus(project):
    project.versions(script(), script(), ("a", "b"))
    assert "typo/* matches no file" in messages(
        project.compare("--corpus", "typo/*", code=2), "compare-corpus"
    )
    project.remove("corpus/b")
    assert "lost 1 file" in messages(project.compare(code=0), "compare-corpus")
    project.remove("corpus")
    assert project.compare(code=2).json["cases"] == []


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("no-such-program {input}", "could not start (exit code 127)"),
        ("./prog.sh {input}", "could not start (exit code 126)"),
        ("sh prog.sh {input}; exit 1", "exited with 1"),
        ("no-such-program {input} | sh prog.sh {input}", "a part of the command failed"),
        ("cat {input}", "does not run the code of the reference HEAD"),
        ("sh CHECKOUT/prog.sh {input}", "does not run the code of the reference HEAD"),
    ],
)
def test_sides_that_agree_without_working_are_blocked(project, command, cause):
    project.versions(script(), script())
    command = command.replace("CHECKOUT", str(project.path))
    result = project.compare("--cmd", command, usual=WITHOUT_COMMAND, code=2)
    assert cause in messages(result)
    assert classes(result) == {"a": "unobserved"}


def test_the_control_can_be_chosen_and_mostly_rejected_inputs_are_called_out(project):
    rejecting = script(a="exit 1", b="exit 1")
    project.versions(rejecting, rejecting, ("a", "b", "good"))
    project.compare(code=2)
    result = project.compare("--control", "corpus/good", code=0)
    assert "error on 2 of 3 inputs" in messages(result, "compare-corpus")


def test_a_candidate_that_breaks_fails_and_one_that_cannot_start_is_blocked(project):
    project.versions(script(), "exit 1")
    assert "the candidate exited with 1" in messages(project.compare(code=1))
    project.write("prog.sh", "no-such-program")
    assert "the candidate could not start" in messages(project.compare(code=2))


def test_a_package_imported_from_the_checkout_is_noticed(project):
    project.commit(files={"main.py": "import lib", "src/lib.py": "print(1)", "corpus/a": ""})
    project.write("src/lib.py", "print(2)")
    command, installed = f"{sys.executable} -S main.py", {"PYTHONPATH": project / "src"}
    result = project.compare("--cmd", command, usual=WITHOUT_COMMAND, code=2, env=installed)
    assert "imports src/lib.py from your checkout" in messages(result)
    project.compare("--cmd", f"PYTHONPATH=src {command}", usual=WITHOUT_COMMAND, code=1)


def test_a_change_that_the_control_does_not_reach_is_called_out(project):
    project.commit(files={"prog.sh": script(), "corpus/a": "a\n"})
    assert "the same code" in messages(project.compare(code=0), "compare-unreached")
    project.write("lib.sh", "new")
    assert "such as lib.sh" in messages(project.compare(code=0), "compare-unreached")


def test_each_revision_is_built_once_and_never_into_the_checkout(project, tmp_path):
    project.write(".gitignore", "out/\ndeps/\n")
    project.write("out/prog.sh", "echo stale")
    project.write("deps/lib", "installed\n")
    (project / "link").symlink_to(project / "corpus")
    project.behaviours(b=("echo 1", "echo 2"))
    before = project.state()
    setup = f"mkdir out && cp prog.sh out && echo >> deps/lib && echo >> {tmp_path}/builds"
    command = "cat deps/lib && echo x > link/a && sh out/prog.sh {input}"
    flags = ("--cmd", command, "--copy", "deps")
    result = project.compare(*flags, "--setup", setup, usual=WITHOUT_COMMAND, code=1)
    assert classes(result) == {"a": "same", "b": "mismatch"}
    assert (tmp_path / "builds").read_text() == "\n\n"
    assert project.state() == before
    broken = project.compare("--setup", "echo no compiler >&2; exit 3", code=2)
    assert "the setup of the reference HEAD exited with 3: no compiler" in messages(broken)


def test_a_copied_build_is_not_the_revisions_code_until_setup_renews_it(project):
    project.write(".gitignore", "out/\n")
    project.write("out/prog.sh", "echo stale")
    project.versions("echo 1", "echo 2")
    usual = (*WITHOUT_COMMAND, "--copy", "out", "--cmd", "sh out/prog.sh")
    for flags in ((), ("--setup", "true")):
        assert "does not run the code" in messages(project.compare(*flags, usual=usual, code=2))
    project.write("prog.sh", "echo 1 # edited")
    project.compare("--setup", "cp prog.sh out", usual=usual, code=0)


def test_a_comparison_of_nothing_but_exit_codes_is_called_out(project):
    project.versions('echo 1 > "$TMPDIR/out"', 'echo 2 > "$TMPDIR/out"')
    assert "no case printed or wrote" in messages(project.compare(code=0), "compare-unreached")
    project.versions("echo 1 > out", "echo 1 > out")
    assert not project.compare(code=0).findings()


def test_the_hints_for_a_cd_and_for_a_linter_work(project):
    project.versions('cat "$1"; exit 1', 'cat "$1"; exit 1')
    for command, hint, mended in (
        ("cd corpus && sh ../prog.sh {input}", '"$OLDPWD"/{input}', '"$OLDPWD"/{input}; echo $?'),
        ("sh prog.sh {input}", "; echo $?", "{input}; echo $?"),
    ):
        blocked = project.compare("--cmd", command, usual=WITHOUT_COMMAND, code=2)
        assert hint in blocked.findings()[0]["hint"]
        project.compare("--cmd", command.replace("{input}", mended), usual=WITHOUT_COMMAND, code=0)


def test_writing_into_the_shared_build_blocks(project):
    project.behaviours(b=(': > "$(cat built)/cache"',) * 2)
    assert "wrote cache into the build" in messages(
        project.compare("--setup", "pwd > built", code=2)
    )


def test_submodules_are_exported_without_a_way_back(project, tmp_path):
    inner = project.create(tmp_path / "inner")
    inner.commit(files={".gitignore": "cache\n", "lib": "1"})
    project.git("submodule", "add", inner.path.as_uri(), "sub")
    project.write("sub/cache", "mine")
    project.behaviours(b=("cat sub/lib && echo x > sub/cache",) * 2)
    project.compare(code=0)
    assert project.read("sub/cache") == "mine"
    project.write("sub/lib", "2")
    assert "submodule sub has uncommitted edits" in project.refuses("compare", *USUAL)
