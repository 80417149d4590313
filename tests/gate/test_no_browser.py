"""Why the browser checks cannot hold, in the cases that need no browser to show it."""

import os
import shutil
import signal
import socket
import subprocess
import sys

import pytest

from golden_hooks.gate.browser.server import NoVisitError, Server
from tests.gate.project import (
    CONFIG,
    JOURNAL,
    JOURNEY,
    SHOP,
    eventually,
    failing,
    gate,
    is_gone,
    needs_playwright,
    reason,
    screenless,
    shop,
    table,
)
from tests.support import GOLDEN_HOOKS, Repo

AMBER = {"screenshot": "amber", "trace": "amber"}
URL = "http://127.0.0.1:{port}"


def test_a_story_without_a_journey_is_amber(repo):
    report = gate(shop(repo), story="chekout")
    assert failing(report) == AMBER
    assert reason(report, "trace") == "story chekout has no journey; did you mean 'checkout'?"

    repo.git("rm", "--cached", JOURNEY)
    repo.write(".gitignore", "journeys/\n")
    assert "not a file that git would record" in reason(gate(repo), "screenshot")


def test_having_no_screen_must_be_said(repo):
    repo.commit("start", {CONFIG: table(checks=["true"])})
    repo.write("code.txt", "new\n")

    report = gate(repo)

    assert failing(report) == AMBER
    assert "screen = false" in reason(report, "screenshot")


def test_without_the_extra_only_the_browser_checks_are_lost(repo, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\nsys.modules.update(playwright=None, PIL=None)"
    )
    bare = {"PYTHONPATH": tmp_path}

    report = gate(shop(repo), env=bare)
    assert failing(report) == AMBER
    assert "-m pip install playwright pillow" in reason(report, "trace")

    other = screenless(Repo.create(tmp_path / "other"), "true")
    assert "index.html" in gate(other, env=bare, code=0)["files"]


@needs_playwright
def test_a_browser_that_is_absent_or_broken_is_amber(repo):
    report = gate(shop(repo, browser="tools/chrome"))
    assert failing(report) == AMBER
    assert "tools/chrome was not found; install it (apt install" in reason(report, "trace")

    report = gate(repo, env={"GOLDEN_HOOKS_CHROMIUM": "false"})
    assert failing(report) == AMBER
    assert "false did not start" in reason(report, "screenshot")


@needs_playwright
def test_no_chromium_anywhere_is_amber_with_the_install_command(repo, tmp_path):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    shop(repo, serve=f"{sys.executable} app.py $PORT")

    report = gate(repo, env={"PATH": tmp_path, "PLAYWRIGHT_BROWSERS_PATH": tmp_path})

    assert failing(report) == AMBER
    assert "apt install chromium" in reason(report, "screenshot")


@needs_playwright
def test_an_interrupt_stops_the_server_and_decides_nothing(repo, tmp_path):
    pid = tmp_path / "pid"
    shop(repo, browser="true", serve=f"sleep 600 & echo $! > {pid}; wait")
    command = [*GOLDEN_HOOKS, "gate", "checkout"]

    with subprocess.Popen(command, cwd=repo.path, stderr=subprocess.DEVNULL) as running:
        eventually(lambda: pid.exists() and pid.read_text())
        running.send_signal(signal.SIGTERM)

    assert running.returncode == 130
    eventually(lambda: is_gone(pid))
    assert not (repo / JOURNAL).exists()


def refusal(server, during=lambda: None):
    with pytest.raises(NoVisitError) as caught, server.serving(str(SHOP)):
        during()
    return f"{caught.value.status}: {caught.value}"


def test_a_server_that_was_there_before_is_not_ours(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        server = Server(f"touch {tmp_path}/ran", f"http://127.0.0.1:{other.getsockname()[1]}", 5)
        assert refusal(server).startswith("amber: something else already listens")
    assert not (tmp_path / "ran").exists()


def test_a_server_that_outlives_the_command_is_not_ours(tmp_path):
    # The command only wakes another server, which is no child of its own.
    server = Server(f"touch {tmp_path}/go; sleep 600", URL, 60)
    serve = f"exec {sys.executable} app.py {server.url.rpartition(':')[2]}"
    late = f"until [ -e {tmp_path}/go ]; do sleep 0.05; done; {serve}"
    with subprocess.Popen(late, shell=True, cwd=SHOP) as other:
        try:
            assert "answers with the server stopped" in refusal(server)
        finally:
            other.kill()


@pytest.mark.parametrize(
    ("command", "timeout", "expected"),
    [
        ("echo no db; exit 3", 60, "red: the server exited with 3 before the app answered (no db)"),
        ("sleep 600 &", 60, "it must stay in the foreground"),
        ("no-such-server", 60, "amber: the server could not be started"),
        ("sleep 600", 0.2, "did not answer within 0.2 s (serve_timeout)"),
    ],
)
def test_a_server_that_does_not_come_up(command, timeout, expected):
    assert expected in refusal(Server(command, URL, timeout))


@pytest.mark.skipif(not hasattr(os, "waitid"), reason="needs os.waitid")
def test_a_server_that_dies_under_the_journey(tmp_path):
    pid = tmp_path / "pid"
    server = Server(f"echo $$ > {pid}; exec {sys.executable} app.py {{port}}", URL, 60)

    def crash():
        os.kill(int(pid.read_text()), signal.SIGKILL)
        os.waitid(os.P_PID, int(pid.read_text()), os.WEXITED | os.WNOWAIT)

    assert refusal(server, crash).startswith("red: the server was ended by signal 9 during")
