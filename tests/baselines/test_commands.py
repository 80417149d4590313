"""What the caller's terminal, background processes and a second freeze do to a verdict."""

import subprocess

import pytest

from golden_hooks.baselines.format.pins import DEFAULT_PINS
from tests.baselines.helpers import output_of, verify
from tests.support import GOLDEN_HOOKS

COLOURFUL = r"""if [ "${FORCE_COLOR+set}" ]; then printf '\033[1mok\033[0m\n'; else echo ok; fi"""
BOLD = "\033[1mok\033[0m\n"
FORCED = {"FORCE_COLOR": "1"}


def test_the_callers_terminal_is_kept_from_the_command(folder):
    command = f"{COLOURFUL}; echo $TERM $COLORTERM $NO_COLOR $CLICOLOR_FORCE"
    folder.cli(
        "freeze", "a", "--cmd", command, env=FORCED | {"TERM": "xterm", "COLORTERM": "24bit"}
    )
    assert output_of(folder, "a") == b"ok\ndumb\n"
    folder.cli("check", env={"TERM": None, "NO_COLOR": "1", "CLICOLOR_FORCE": "1"})
    folder.cli("freeze", "b", "--cmd", COLOURFUL, "--env", "FORCE_COLOR=1")
    assert output_of(folder, "b") == BOLD.encode()


def test_older_baselines_pass_where_they_passed_and_ignore_forced_colours(repo):
    for name, output in (("plain", "ok\n"), ("bold", BOLD)):
        repo.write_baseline(name, output, COLOURFUL, env=dict(DEFAULT_PINS))
    verify(repo, env=FORCED)
    repo.write_baseline("plain", "old\n", COLOURFUL, env=dict(DEFAULT_PINS))
    repo.cli("check", "--update", env=FORCED)
    assert (output_of(repo, "plain"), output_of(repo, "bold")) == (b"ok\n", BOLD.encode())


def test_a_background_child_does_not_delay_the_verdict(folder):
    command = "sleep 20 & seq 100000"
    said = folder.cli("freeze", "a", "--cmd", command, "--timeout", "15", "--once").stderr
    assert "background process" in said
    assert len(output_of(folder, "a").split()) == 100_000
    folder.cli("check")


def test_an_older_baseline_keeps_what_its_background_child_printed(folder):
    folder.write_baseline("a", "early\nlate\n", "(sleep 2; echo late) & echo early")
    folder.cli("check")


def test_of_two_freezes_at_once_one_is_refused(folder):
    def start(own, other):
        command = f"touch {own}; until [ -e {other} ]; do sleep 0.01; done; echo {own}"
        words = (*GOLDEN_HOOKS, "freeze", "same", "--cmd", command)
        return subprocess.Popen(words, cwd=folder.path, stderr=subprocess.PIPE, text=True)

    runs = {own: start(own, other) for own, other in ("ab", "ba")}
    said = {own: run.communicate(timeout=120)[1] for own, run in runs.items()}
    winner, loser = sorted(runs, key=lambda own: runs[own].returncode)
    assert (runs[winner].returncode, runs[loser].returncode) == (0, 2)
    assert "already exists" in said[loser]
    assert output_of(folder, "same") == f"{winner}\n".encode()


def test_the_osc_mask_removes_titles_and_links_and_strip_ansi_does_not(folder):
    folder.write("out", "\033]0;job 7\asee \033]8;;file:///tmp/x\033\\this\033]8;;\033\\\n")
    folder.cli("freeze", "a", "--file", "out", "--named-mask", "temp-path", "--named-mask", "osc")
    folder.cli("freeze", "b", "--file", "out", "--strip-ansi")
    assert output_of(folder, "a") == b"see this\n"
    assert output_of(folder, "b") == (folder / "out").read_bytes()


@pytest.mark.parametrize("attributes", [None, "* -text"])
def test_git_keeps_an_id_keyword(repo, tmp_path, attributes):
    repo.write(".gitattributes", "* ident\n")
    if attributes:
        repo.write(".golden/.gitattributes", attributes)
    repo.cli("freeze", "a", "--cmd", r"printf '\044Id\044 \044Id: 7 \044'")
    repo.commit()
    clone = repo.clone(tmp_path / "clone")
    assert output_of(clone, "a") == b"$Id$ $Id: 7 $"


def test_an_id_keyword_that_git_expanded_is_no_damage(repo, tmp_path):
    repo.write_baseline("a", "$Id$", r"printf '\044Id\044'")
    repo.commit(files={".gitattributes": "* ident\n"})
    clone = repo.clone(tmp_path / "clone")
    assert output_of(clone, "a").startswith(b"$Id: ")
    clone.cli("check")
