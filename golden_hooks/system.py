"""Every call that differs between POSIX and Windows."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from typing import Any

IS_WINDOWS = sys.platform == "win32"
_TERMINATIONS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

if sys.platform == "win32":
    SCRIPTS_FOLDER = "Scripts"
    OWN_GROUP: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}

    def kill_group(pid: int) -> None:
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)

    def signal_group(pid: int, number: int) -> None:
        # The only signal that Windows delivers to a group.
        with contextlib.suppress(OSError):
            os.kill(pid, signal.CTRL_BREAK_EVENT)

    def process_exists(pid: int) -> bool:
        query = ["tasklist", "/NH", "/FO", "CSV", "/FI", f"PID eq {pid}"]
        return f'"{pid}"'.encode() in subprocess.run(query, capture_output=True, check=False).stdout

    def link(target: str, path: str) -> None:
        # Symbolic links need a privilege; junctions and hard links do not.
        if os.path.isdir(target):
            import _winapi

            _winapi.CreateJunction(target, path)
        else:
            import shutil

            shutil.copy2(target, path)

    def sync_folder(path: str) -> None:
        """Windows cannot open a folder to flush it; NTFS journals renames itself."""

    def exchange(one: str, other: str) -> bool:
        return False

    def quote_argument(word: str) -> str:
        """`word` as one argument on a cmd.exe command line."""
        quoted = subprocess.list2cmdline([word])
        return "".join(f"^{c}" if c in '()%!^"<>&|' else c for c in quoted)

else:
    SCRIPTS_FOLDER = "bin"
    OWN_GROUP: dict[str, Any] = {"start_new_session": True}

    def kill_group(pid: int) -> None:
        signal_group(pid, signal.SIGKILL)

    def signal_group(pid: int, number: int) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, number)

    def process_exists(pid: int) -> bool:
        try:
            os.kill(pid, 0)
        except (ProcessLookupError, OverflowError):
            return False
        except PermissionError:
            pass
        return True

    def link(target: str, path: str) -> None:
        os.symlink(target, path)

    def sync_folder(path: str) -> None:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            with contextlib.suppress(OSError):  # Some network file systems cannot.
                os.fsync(descriptor)
        finally:
            os.close(descriptor)

    def exchange(one: str, other: str) -> bool:
        """Swap two folders in one step. False if this system or file system cannot."""
        import ctypes

        libc = ctypes.CDLL(None)
        paths, swap, cwd = (os.fsencode(one), os.fsencode(other)), 2, -100
        if hasattr(libc, "renameat2"):
            return not libc.renameat2(cwd, paths[0], cwd, paths[1], swap)
        return hasattr(libc, "renamex_np") and not libc.renamex_np(*paths, swap)

    def quote_argument(word: str) -> str:
        """`word` as one argument on a /bin/sh command line."""
        import shlex

        return shlex.quote(word)


def interrupt_on_termination() -> None:
    """Treat being told to stop like Ctrl-C, so that children and scratch folders are cleaned up."""
    for number in _TERMINATIONS:
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)


@contextlib.contextmanager
def interrupts_deferred() -> Iterator[None]:
    """Raise KeyboardInterrupt only after the block. Unlike a signal mask, no child inherits it."""
    is_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, *_TERMINATIONS) if is_main else ()
    held = [number for number in numbers if signal.getsignal(number) is signal.default_int_handler]
    caught: list[int] = []
    try:
        for number in held:
            signal.signal(number, lambda arrived, _: caught.append(arrived))
        yield
    finally:
        for number in held:
            signal.signal(number, signal.default_int_handler)
        if caught:
            raise KeyboardInterrupt


def cpu_count() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
