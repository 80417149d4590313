import sys

import pytest

from golden_hooks.common import pipes, process, system


@pytest.fixture(autouse=True, params=[pipes.PollingCollector, pipes.ThreadedCollector])
def collector(request, monkeypatch):
    monkeypatch.setattr(process, "collector", request.param)


def test_streams_and_exit_code_are_kept_apart(tmp_path):
    outcome = process.run("echo out; echo err >&2; exit 3", str(tmp_path))
    assert outcome == process.Outcome(b"out\n", b"err\n", 3)


def test_stdin_is_empty_unless_given(tmp_path):
    assert process.run("cat", str(tmp_path)).stdout == b""
    assert process.run("cat", str(tmp_path), stdin=b"x" * 300_000).stdout == b"x" * 300_000


def test_a_timeout_ends_the_whole_group(tmp_path):
    outcome = process.run("echo early; sleep 60 & sleep 60", str(tmp_path), timeout=0.5)
    assert (outcome.timed_out, outcome.stdout) == (True, b"early\n")


def test_a_command_ends_when_it_exits_even_if_its_child_keeps_writing(tmp_path):
    command = "(while echo tick >&2; do sleep 0.01; done) & seq 50000"
    outcome = process.run(command, str(tmp_path), timeout=30, end_strays=True)
    assert (outcome.timed_out, outcome.has_strays, outcome.exit_code) == (False, True, 0)
    assert len(outcome.stdout.split()) == 50_000


def test_a_command_that_closes_its_output_still_times_out(tmp_path):
    assert process.run("exec >&- 2>&-; sleep 60", str(tmp_path), timeout=0.2).timed_out


def test_endless_output_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "OUTPUT_LIMIT", 100_000)
    outcome = process.run([sys.executable, "-c", "while True: print('y' * 99)"], str(tmp_path))
    assert outcome.overflowed
    assert len(outcome.stdout) <= 100_000


def test_parallel_commands_overlap_and_keep_their_order(tmp_path):
    # Each waits for the other's file, so neither could finish alone.
    commands = [
        f"touch {own}; until [ -e {other} ]; do sleep 0.01; done; echo {own}"
        for own, other in ("ab", "ba")
    ]
    outcomes = process.parallel(lambda c: process.run(c, str(tmp_path), timeout=30), commands, 2)
    assert [outcome.stdout for outcome in outcomes] == [b"a\n", b"b\n"]


INTERRUPTED_START = """
import signal, subprocess
from golden_hooks.common import process

class Interrupted(subprocess.Popen):
    def __init__(self, *args, **options):
        global child
        super().__init__(*args, **options)
        child = self
        signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
subprocess.Popen = Interrupted
try:
    process.run(["sleep", "60"], ".")
except KeyboardInterrupt:
    print("left behind" if child.poll() is None else "ended")
    child.kill()
"""


def test_an_interrupt_while_a_command_starts_leaves_no_child(folder):
    assert folder.run(sys.executable, "-c", INTERRUPTED_START).stdout == "ended\n"


def test_a_missing_program_is_told_from_a_failing_one_although_cmd_answers_1(folder, monkeypatch):
    monkeypatch.setattr(system, "IS_WINDOWS", True)
    folder.write("bin/npm.cmd", "")
    commands = ("npm test", '"bin/npm" test', "exit 1", "%TOOL% x", "yarn test")
    env = {"PATH": str(folder / "bin")}
    missing = [
        command for command in commands if system.lacks_program(command, 1, str(folder.path), env)
    ]
    assert missing == ["yarn test"]
