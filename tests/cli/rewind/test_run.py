import os
import select
import signal
import subprocess
import sys

import pytest

from golden_hooks.ledger.disk.folder import LedgerFolder
from golden_hooks.ledger.format.canonical import sha
from golden_hooks.rewind import passthrough
from tests.ledger.builder import JOURNAL, github_token, lifecycle
from tests.ledger.driving import rewind
from tests.ledger.test_writer import each_kill
from tests.rewind.support import REWIND, needs_posix, payloads, stored_text

pytestmark = needs_posix


def started(folder, script, *flags, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [*REWIND, "run", *flags, "sh", "-c", script]
    return subprocess.Popen(command, cwd=folder.path, **pipes | options)


def test_a_failure_is_recorded_with_its_setting_and_a_success_is_not(repo):
    head = repo.commit()
    assert repo.cli("rewind", "run", "echo", "--json", "-n").output == "--json -n\n"
    assert not (repo / ".rewind").exists()
    (repo / "sub").mkdir()
    script = r"cat; printf '\033[31mbad \377' >&2; exit 3"
    result = repo.cli("rewind", "--json", "run", "sh", "-c", script, stdin="fed", cwd="sub", code=3)
    assert "\x1b[31mbad \udcff" in result.stderr
    record = result.json["data"]
    assert (record["stdout"], record["stderr"], record["exitCode"]) == ("fed", "bad \ufffd", 3)
    assert repo.read(f".rewind/{record['evidenceRef']}") == "bad \ufffd\nfed"
    assert (record["git"]["headCommit"], record["git"]["branch"]) == (head, "main")
    environment = record["environment"]
    assert (
        environment["pythonVersion"] == sys.version.split()[0] and "PATH" in environment["envKeys"]
    )
    assert environment["envKeysHash"] == sha(",".join(environment["envKeys"]))[:16]
    rewind(repo, "verify-integrity")
    repo.git("add", "--all")
    repo.verify("--staged")


def test_output_is_live_and_a_signal_reaches_the_command(folder):
    with started(folder, "trap 'echo caught; exit 9' TERM; echo ready; sleep 60 & wait") as child:
        assert child.stdout.readline() == b"ready\n"
        child.terminate()
        assert child.communicate(timeout=30)[0] == b"caught\n"
    assert child.returncode == 9 == payloads(folder)[0]["exitCode"]


def test_an_interrupt_leaves_no_child_behind(folder):
    watched, held = os.pipe()
    script = "exec 3<&0; (trap '' TERM; echo; exec sleep 40) & wait"
    with started(folder, script, stdin=held) as child:
        os.close(held)
        child.stdout.readline()
        child.terminate()
        assert child.wait(30) == 143
    # The pipe ends only once every process that inherited it has.
    assert select.select([watched], [], [], 30)[0]
    os.close(watched)


def test_on_a_terminal_the_command_can_prompt_and_gets_ctrl_c(folder):
    import fcntl
    import termios

    ours, theirs = os.openpty()
    script = 'read a </dev/tty; echo "got $a"; exec sleep 60'

    def own_the_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)

    options = {"stdin": theirs, "start_new_session": True, "preexec_fn": own_the_terminal}
    with started(folder, script, **options) as child:
        os.write(ours, b"yes\n")
        assert child.stdout.readline() == b"got yes\n"
        os.write(ours, b"\x03")
        assert child.wait(30) == 130
    os.close(ours)
    os.close(theirs)
    assert payloads(folder)[0]["signal"] == "SIGINT"


@pytest.mark.parametrize(
    ("words", "code", "stored"),
    [
        (["sh", "-c", "kill -KILL $$"], 137, (137, "SIGKILL")),
        (["sh", "-c", "kill -PIPE $$"], 141, (128, "SIGPIPE")),
        (["-t", "50", "sh", "-c", "trap '' TERM; sleep 60"], 143, (143, "SIGTERM")),
        (["--shell", "true && exit 4"], 4, (4, None)),
        (["--shell", "true a", "&&", "sh", "-c", "exit 6"], 6, (6, None)),
        (["--shell", "test", "-n", '"$(true a)"', "|| exit 7"], 7, (7, None)),
        (["sh", "-c", "sleep 3 & exit 5"], 5, (5, None)),
    ],
)
def test_every_way_of_ending(folder, monkeypatch, words, code, stored):
    monkeypatch.setattr(passthrough, "_GRACE", 0.1)
    rewind(folder, "run", *words, code=code)
    (payload,) = payloads(folder)
    assert (payload["exitCode"], payload["signal"]) == stored


def test_what_cannot_start_or_loses_its_reader_is_not_recorded(folder):
    assert "cannot start 'absent'" in folder.refuses("rewind", "run", "absent", code=127)
    assert "no command" in rewind(folder, "run", code=2).stderr
    with started(folder, "exec yes") as child:
        child.stdout.readline()
        child.stdout.close()
        assert (child.wait(30), child.stderr.read()) == (141, b"")
    assert not folder.state()


def test_capture_is_capped_but_output_is_not(folder, monkeypatch, capfd):
    monkeypatch.setattr(passthrough, "CAPTURE_LIMIT", 100_000)
    rewind(folder, "run", "sh", "-c", "yes | head -c 300000; exit 1", code=1)
    assert len(capfd.readouterr().out) == 300_000
    (payload,) = payloads(folder)
    saved = "\n[rewind: output truncated after 100000 bytes limit]\n"
    assert folder.read(f".rewind/{payload['evidenceRef']}") == "y\n" * 50_000 + saved
    assert payload["isTruncated"] and len(payload["normalizedError"]) < 83_000


def test_credentials_are_redacted_before_they_are_hashed_or_stored(folder, monkeypatch):
    for seed in (1, 2):
        token = github_token(seed)
        monkeypatch.setenv("DEPLOY_KEY", token)
        split = (
            rf"printf 'Error: %s\033[0m%s' {token[:3]} $(echo $DEPLOY_KEY | cut -c4-) >&2; exit 1"
        )
        rewind(folder, "run", "sh", "-c", split, token, "--password", f"hunter{seed}x", code=1)
        assert token[4:] not in stored_text(folder) and "hunter" not in stored_text(folder)
    assert len({payload["fingerprint"] for payload in payloads(folder)}) == 1


def test_concurrent_writers_lose_nothing(folder):
    lifecycle().write(folder)
    commands = [["run", "sh", "-c", f"exit {code}"] for code in range(1, 6)]
    commands += [["recover", "2", "--change", str(number)] for number in range(3)] + [
        ["history"]
    ] * 2
    children = [subprocess.Popen([*REWIND, *it], cwd=folder.path) for it in commands]
    assert [child.wait(120) for child in children] == [1, 2, 3, 4, 5, 0, 0, 0, 0, 0]
    *new, second, _ = rewind(folder, "history", "--json").json["data"]
    assert [it["id"] for it in new] == list("76543")
    assert sorted(it["exitCode"] for it in new) == [1, 2, 3, 4, 5]
    assert [it["id"] for it in second["recoveryAttempts"]] == [1, 2, 3]
    rewind(folder, "verify-integrity")


def test_a_kill_at_any_point_keeps_what_was_complete(folder, monkeypatch):
    def fail(_ledger=None):
        return rewind(folder, "run", "/bin/sh", "-c", "exit 1", code=1)

    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(os, "fsync", lambda _: None)
    for _ in each_kill(folder, LedgerFolder(folder.path), lifecycle(), fail):
        total = rewind(folder, "history", "--json").json["total"]
        assert total in (2, 3) and f"recorded incident {total + 1} " in fail().stderr
        rewind(folder, "verify-integrity")


def test_a_torn_tail_is_passed_over_then_quarantined(folder):
    lifecycle().write(folder)
    folder.write(JOURNAL, folder.read(JOURNAL) + '{"chainHash":"ab')
    assert rewind(folder, "history", "--json").json["total"] == 2
    assert "recorded incident 3" in rewind(folder, "run", "false", code=1).stderr
    assert [file.read_text() for file in (folder / ".rewind/quarantine").iterdir()] == [
        '{"chainHash":"ab'
    ]
    rewind(folder, "verify-integrity")


@pytest.mark.parametrize("redirection", [">&- 2>&-", "<&- >&-", "2>&-", "2>/dev/full"])
def test_unusable_streams_change_neither_the_exit_code_nor_the_record(folder, redirection):
    if "full" in redirection and not os.path.exists("/dev/full"):
        pytest.skip("there is no /dev/full")
    command = ["sh", "-c", f'"$@" {redirection}', "-", *REWIND, "run", "sh", "-c"]
    outcome = subprocess.run([*command, "cat; printf cut; exit 7"], cwd=folder.path, input=b"")
    assert outcome.returncode == 7
    assert [payload["stdoutSnippet"] for payload in payloads(folder)] == ["cut"]


def test_a_failure_is_recorded_after_the_reader_of_both_streams_has_gone(folder):
    unread, written = os.pipe()
    os.close(unread)
    with started(folder, "printf cut; exit 7", stdout=written, stderr=written) as child:
        os.close(written)
    assert child.returncode == 7 == payloads(folder)[0]["exitCode"]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
def test_output_that_a_full_disk_refused_is_no_success(folder):
    with open("/dev/full", "wb") as full:
        with started(folder, "echo lost", stdout=full) as child:
            assert b"could not be written: No space left" in child.stderr.read()
        assert child.returncode == 1
        buffered = os.environ | {"PYTHONUNBUFFERED": ""}
        streams = {"stdout": full, "stderr": subprocess.PIPE, "env": buffered}
        outcome = subprocess.run([*REWIND, "history"], cwd=folder.path, **streams)
    assert outcome.returncode == 2 and outcome.stderr.count(b"\n") == 1


def test_one_word_with_an_operator_goes_to_the_shell_unless_it_names_a_file(folder):
    assert folder.cli("rewind", "run", "echo a && exit 4", code=4).stdout == "a\n"
    assert [payload["fullCommand"] for payload in payloads(folder)] == ["echo a && exit 4"]
    assert folder.cli("rewind", "run", "echo", "a", "&&", "false").stdout == "a && false\n"
    folder.write("r&d", "#!/bin/sh\necho mine\n").chmod(0o755)
    assert folder.cli("rewind", "run", "./r&d").stdout == "mine\n"
