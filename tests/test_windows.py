"""What only Windows does. None of these needs git."""

import json
import os
import sys
import threading

import pytest

from golden_hooks.common import system
from golden_hooks.git import workspace
from golden_hooks.git.repository import Repository
from golden_hooks.ledger.disk.folder import LedgerFolder
from golden_hooks.ledger.disk.lock import locked
from golden_hooks.rewind.passthrough import run_attached

pytestmark = pytest.mark.skipif(not system.IS_WINDOWS, reason="needs Windows")


def without_git(folder):
    return Repository(os.path.realpath(folder.path), "", "sha1", None, {})


def test_a_contended_lock_is_always_released(folder):
    turns, errors = [], []

    def take_turns():
        for _ in range(40):
            try:
                with locked(LedgerFolder(str(folder.path))):
                    turns.append(1)
            except Exception as error:
                errors.append(error)
                return

    threads = [threading.Thread(target=take_turns) for _ in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (len(turns), errors) == (240, [])
    assert not (folder / ".rewind/journal.lock").exists()


def test_a_lock_is_released_although_a_waiter_is_reading_it(folder):
    with locked(LedgerFolder(str(folder.path))):
        reader = (folder / ".rewind/journal.lock").open("rb")
        threading.Timer(0.3, reader.close).start()
    assert not (folder / ".rewind/journal.lock").exists()


def test_a_cmd_program_starts_and_its_arguments_stay_text(folder, monkeypatch):
    folder.write("bin/show.py", "import json, sys; print(json.dumps(sys.argv[1:]))")
    folder.write("bin/npm.cmd", f'@"{sys.executable}" "%~dp0show.py" %*\r\n')
    monkeypatch.setenv("PATH", str(folder / "bin"), prepend=os.pathsep)
    words = ["test", "a b", "x&echo ran", "--k=v", "dir\\"]
    ended = run_attached(["npm", *words], str(folder.path), None)
    assert json.loads(ended.stdout) == words


def test_a_timeout_needs_no_console(folder):
    sleeper = [sys.executable, "-c", "import time; time.sleep(5)"]
    assert run_attached(sleeper, str(folder.path), 200).timed_out


def test_a_missing_program_is_no_drift(folder):
    folder.write_baseline("missing", "x", "no-such-program --flag")
    assert "could not start" in folder.cli("check", code=2).stderr
    folder.write_baseline("failing", "x", "exit 1")
    assert "MISMATCH" in folder.cli("check", "failing", code=1).stderr


def test_a_path_on_another_drive(folder):
    drive = "X:" if folder.path.drive.upper() != "X:" else "Y:"
    assert without_git(folder).relative(f"{drive}\\a\\b") == f"{drive}/a/b"
    assert "no baseline named" in folder.cli("check", f"{drive}\\a", code=2).stderr


def test_piped_text_is_utf8(folder):
    env = {"PYTHONUTF8": None, "PYTHONIOENCODING": None}
    assert "é" in folder.cli("check", "é", code=2, env=env).stderr


def test_a_junction_to_an_own_package_leads_into_the_export(folder, tmp_path, monkeypatch):
    folder.write("pkg/index.js", "unstaged")
    (folder / "node_modules").mkdir()
    try:
        system.link(str(folder / "pkg"), str(folder / "node_modules/pkg"))
    except OSError:
        pytest.skip("this file system has no junctions")
    export = tmp_path / "export"
    (export / "pkg").mkdir(parents=True)
    (export / "pkg/index.js").write_text("staged")
    monkeypatch.setattr(workspace, "ignored_paths", lambda _: ["node_modules/"])
    workspace.link_ignored(without_git(folder), str(export))
    assert (export / "node_modules/pkg/index.js").read_text() == "staged"


def test_a_family_and_amend(folder):
    for name in ("a", "b c"):
        folder.write(f"in/{name}.txt", f"{name} 1.5\n")
    folder.write("show.py", "import sys; print(open(sys.argv[1]).read())")
    folder.cli("freeze", "f", "--each", "in/*", "--cmd", f'"{sys.executable}" show.py {{input}}')
    folder.cli("amend", "f", "--atol", "0.1")
    assert folder.cli("check").stdout.split() == ["MATCH", "f--a", "MATCH", "f--b-c"]
