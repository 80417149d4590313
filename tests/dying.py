"""Kill a piece of work at a chosen step, or fill the disk under it."""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import threading

import pytest

from golden_hooks.cli.main import main
from tests.support import PROJECT, Folder

_WRITING = os.O_WRONLY | os.O_RDWR
_CHANGES = ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "ctypes.")


def _in_a_child(work, before_step):
    """Run `work`, and call `before_step` before each call with effects. Returns the exit code."""
    if (pid := os.fork()) == 0:

        def watch(event, args):
            acts = event.startswith(_CHANGES) or (event == "open" and args[2] & _WRITING)
            if acts or (event == "subprocess.Popen" and "update-index" in args[1]):
                before_step()

        sys.addaudithook(watch)
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def survives(step, work):
    """Run `work` in a child that dies, with no clean-up, before its `step`th call with effects."""
    calls = itertools.count()
    code = _in_a_child(work, lambda: next(calls) == step and os._exit(9))
    assert code in (0, 9)
    return code == 0


def killed_at_each_step(original, command, tmp_path, monkeypatch):
    """Copies of a project in which a command died ever later. In the last one it finished.

    A kill leaves the disk as it stands. So the command runs once, and is halted before each step
    while the project is copied.
    """
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    project, copies = shutil.copytree(original.path, tmp_path / "running"), tmp_path / "copies"
    copies.mkdir()
    monkeypatch.chdir(project)
    halt = threading.Lock()

    def copy():
        with halt:
            words = ("cp", "-a", project, copies / str(len(os.listdir(copies))))
            assert os.waitpid(os.posix_spawnp("cp", words, os.environ), 0)[1] == 0

    assert _in_a_child(lambda: main(command), copy) == 0
    copy()
    return [type(original)(copies / name) for name in sorted(os.listdir(copies), key=int)]


def on_a_small_disk(folder, work, *args):
    """Call a test module's function with a folder of 1 MiB, in a mount namespace of its own."""
    unshare = ("unshare", "--mount", "--map-root-user")
    if not shutil.which("unshare") or folder.run(*unshare, "true", code=None).returncode:
        pytest.skip("a small file system needs a mount namespace")
    arguments = ", ".join([f"mounted({str(folder.path)!r})", *map(repr, args)])
    imports = f"from {__name__} import mounted; from {work.__module__} import {work.__name__}"
    call = f"{imports}; {work.__name__}({arguments})"
    folder.run(*unshare, sys.executable, "-c", call, cwd=PROJECT)


def mounted(path):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", path], check=True)
    return Folder(path)


def ever_more_room(disk):
    """Leave no page free, then one, and so on."""
    filler = disk / "filler"
    for pages in itertools.count():
        filler.unlink(missing_ok=True)
        filler.write_bytes(bytes(shutil.disk_usage(disk.path).free - 4096 * pages))
        yield
