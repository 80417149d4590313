"""What a case is given, and what it can leave behind."""

import os
import signal
import subprocess
import time

import pytest

from golden_hooks.common import system
from golden_hooks.common.errors import UsageError
from golden_hooks.common.template import filled
from tests.compare.project import RANDOM, USUAL, classes, finding, script
from tests.support import GOLDEN_HOOKS

NAMES = ("-rf", "a b", "it's", '"q"', "$(touch x)", "`touch x`;", "*", "new\nline", "é{input}")


def test_no_case_sees_what_another_left(project, tmp_path):
    outside = project.create(tmp_path / "outside")
    outside.write("inner/file", "safe")
    look = 'ls -AR . "$HOME" "$TMPDIR" | sed "s/^[abc]$/input/" | cksum; cat kept dir/inner/file'
    litter = (
        'mkdir -p made/deep; : > made/deep/x; chmod 500 made/deep; : > "$HOME/x"; : > "$TMPDIR/x"; '
        f"echo more >> kept; rm -r dir; ln -s {outside.path} dir; mkfifo pipe"
    )
    program = f"({look}) >> {tmp_path}/views; echo done; {litter}"
    project.commit(files={"kept": "kept\n", "dir/inner/file": "file\n"})
    project.versions(program, program, ("a", "b", "c"))
    project.compare("--jobs", "1", code=0)
    views = (tmp_path / "views").read_text().splitlines()
    assert len(views) >= 3 * 9 and len(set(views)) == 3
    assert outside.read("inner/file") == "safe"


def test_files_around_the_copy_are_compared_and_a_tools_bookkeeping_is_not(project):
    logs = f"mkdir -p ~/.npm ~/.config/go; echo {RANDOM} | tee ~/.npm/log > ~/.config/go/count"
    project.behaviours(
        beside=("echo 1 > ../out", "echo 2 > ../out"),
        above=("echo 1 >> ../../out", "echo 2 >> ../../out"),
        home=("mkdir ~/.config; echo 1 > ~/.config/app", ":"),
        logs=(logs, ":"),
        binary=(f"printf '\\000%s' {RANDOM} > out.gz",) * 2,
    )
    result = project.compare("--inherit-env", code=1)
    differing = dict.fromkeys(("beside", "above", "home"), "mismatch")
    assert classes(result) == {"a": "same", "logs": "same", "binary": "nondeterminism", **differing}
    assert "--mask" not in finding(result, "binary")["hint"]


def test_a_daemon_does_not_outlive_its_case(project):
    daemon = "(sleep .1; : > late) > /dev/null 2>&1 &"
    project.versions(daemon, "sleep .3")
    project.compare("--inherit-env", code=0)


def test_any_name_is_passed_safely_and_can_be_replayed(project):
    project.versions('cat "$1"', 'cat "$1"; echo new', NAMES)
    result = project.compare(code=1)
    assert classes(result) == dict.fromkeys(NAMES, "mismatch")
    assert all(len(found["differences"]) == 1 for found in result.findings())
    (awkward,) = (found for found in result.findings() if "\n" in found["path"])
    alone = project.run("sh", "-c", f"{awkward['replay']} --format json", code=1)
    assert list(classes(alone)) == ["new\nline"]


@pytest.mark.parametrize(
    "command", ["printf %s {input}", "printf %s '{input}'", 'printf %s "{input}"']
)
def test_the_shell_reads_back_exactly_the_name(folder, command):
    for name in NAMES:
        assert folder.run("sh", "-c", filled(command, name)).stdout == name


@pytest.mark.parametrize(
    "command", ["sh -c 'cat {input}'", 'echo "$(cat {input})"', "`cat {input}`"]
)
def test_inside_quotes_only_a_plain_name_is_passed(command):
    assert filled(command, "in/a.txt") == command.replace("{input}", "in/a.txt")
    with pytest.raises(UsageError, match="GOLDEN_INPUT"):
        filled(command, "$(touch x)")


def test_a_corpus_of_the_programs_own_source_does_not_replace_it(project):
    project.versions("echo 1", "echo 2")
    project.compare(usual=(*USUAL[:2], "--corpus", "*.sh", *USUAL[4:]), code=1)


def test_the_corpus_is_frozen_before_anything_runs(project):
    edit = f"echo changed > {project.path}/corpus/b"
    project.versions(script(a=edit, changed="echo 1"), script(a=edit), ("a", "b"))
    project.compare(code=0)


def test_another_program_a_corpus_elsewhere_stdin_and_a_subfolder(project, tmp_path):
    project.write("tool/upper.sh", "tr a-y A-Y; echo $$ > log")
    for name in ("abc", "xyz"):
        project.write(tmp_path / "inputs" / name, name)
    usual = ("--reference-cmd", 'tr a-z A-Z < "$GOLDEN_INPUT"', "--cmd", "sh upper.sh")
    flags = ("--corpus", "../../inputs", "--ignore-files", "log")
    result = project.compare(*flags, usual=usual, cwd="tool", code=1)
    assert result.errors == [("compare-mismatch", str(tmp_path / "inputs/xyz"))]


def test_a_link_in_the_corpus_may_not_leave_the_repository(project, tmp_path):
    project.versions(script(), script())
    (project / "corpus/b").symlink_to(project.write(tmp_path / "private", "x"))
    assert "corpus/b leads outside" in project.refuses("compare", *USUAL)


@pytest.mark.parametrize("scenario", ["duplicate", "concurrent", "restart"])
def test_an_interrupt_leaves_no_child_and_no_scratch_folder(project, tmp_path, scenario):
    pids, scratch = tmp_path / "pids", tmp_path / "scratch"
    scratch.mkdir()
    project.behaviours(b=(f"echo $$ >> {pids}; exec sleep 60",) * 2)
    flags = ("--scenario", scenario, "--case", f"corpus/b#{scenario}")
    command, env = (*GOLDEN_HOOKS, "compare", *USUAL, *flags), {**os.environ, "TMPDIR": scratch}
    with subprocess.Popen(command, cwd=project.path, env=env) as child:
        while not (pids.exists() and pids.read_text()) and child.poll() is None:
            time.sleep(0.02)
        child.send_signal(signal.SIGTERM)
        assert child.wait(30) == 130
    for pid in map(int, pids.read_text().split()):
        state = project.run("ps", "-o", "stat=", "-p", pid, code=None).stdout
        assert not system.process_exists(pid) or state.strip()[:1] in ("Z", "")
    assert not list(scratch.iterdir())
