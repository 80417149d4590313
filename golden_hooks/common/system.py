"""Every call that differs between POSIX and Windows."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
import signal
import stat
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ParamSpec, TypeVar

IS_WINDOWS = sys.platform == "win32"
_TERMINATIONS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_JUNCTION = 0xA0000003
_BUSY_PATIENCE = 3.0
_CMD_BUILTINS = (
    "assoc break call cd chdir cls color copy date del dir echo endlocal erase exit for ftype goto "
    "if md mkdir mklink move path pause popd prompt pushd rd rem ren rename rmdir set setlocal "
    "shift start time title type ver verify vol"
)

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

if sys.platform == "win32":
    import _winapi
    import shutil

    CANNOT_START: tuple[int, ...] = (126, 127, 9009)
    SCRIPTS_FOLDER = "Scripts"
    OWN_GROUP: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}

    def kill_group(pid: int) -> None:
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)

    def signal_group(pid: int, number: int) -> None:
        # The only signal that Windows delivers to a group.
        # Without a console, Python 3.11 reports the failure as a SystemError.
        with contextlib.suppress(OSError, SystemError):
            os.kill(pid, signal.CTRL_BREAK_EVENT)

    def process_exists(pid: int) -> bool:
        query = ["tasklist", "/NH", "/FO", "CSV", "/FI", f"PID eq {pid}"]
        return f'"{pid}"'.encode() in subprocess.run(query, capture_output=True, check=False).stdout

    def link(target: str, path: str) -> None:
        # Symbolic links need a privilege; junctions and hard links do not.
        if os.path.isdir(target):
            _winapi.CreateJunction(target, path)
        else:
            shutil.copy2(target, path)

    def sync_folder(path: str) -> None:
        """Windows cannot open a folder to flush it; NTFS journals renames itself."""

    def exchange(one: str, other: str) -> bool:
        return False

    def private_folder(stem: str) -> str | None:
        os.makedirs(stem, exist_ok=True)  # Each user has a temporary folder of their own.
        return stem

    def quote_argument(word: str) -> str:
        """`word` as one argument on a cmd.exe command line."""
        return _careted(subprocess.list2cmdline([word]))

    def read_key(prompt: Callable[[], None]) -> str:
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
        prompt()
        if (key := msvcrt.getwch()) == "\x03":
            raise KeyboardInterrupt
        return key

else:
    CANNOT_START: tuple[int, ...] = (126, 127)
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
        """Swap two folders atomically. Returns False if the system or file system cannot."""
        import ctypes

        libc = ctypes.CDLL(None)
        paths, swap, cwd = (os.fsencode(one), os.fsencode(other)), 2, -100
        if hasattr(libc, "renameat2"):
            return not libc.renameat2(cwd, paths[0], cwd, paths[1], swap)
        return hasattr(libc, "renamex_np") and not libc.renamex_np(*paths, swap)

    def private_folder(stem: str) -> str | None:
        """Make a folder that only this user can enter. None if another holds its name."""
        path = f"{stem}-{os.getuid()}"
        with contextlib.suppress(FileExistsError):
            os.mkdir(path, 0o700)
        status = os.lstat(path)
        is_own = status.st_uid == os.getuid() and not status.st_mode & 0o077
        return path if is_own and stat.S_ISDIR(status.st_mode) else None

    def quote_argument(word: str) -> str:
        """`word` as one argument on a /bin/sh command line."""
        return shlex.quote(word)

    def read_key(prompt: Callable[[], None]) -> str:
        """Wait for one key of the terminal. Keys typed before `prompt` is called are dropped."""
        import termios
        import tty

        terminal = sys.stdin.fileno()
        settings = termios.tcgetattr(terminal)
        try:
            tty.setcbreak(terminal, termios.TCSAFLUSH)
            prompt()
            # An arrow key sends several bytes at once, and must not be taken for its last one.
            return os.read(terminal, 32).decode(errors="replace")
        finally:
            termios.tcsetattr(terminal, termios.TCSADRAIN, settings)


def startable(
    command: str | Sequence[str], cwd: str, env: Mapping[str, str]
) -> str | Sequence[str]:
    """The command in a form that `Popen` can start.

    On Windows, programs such as `npm` are batch files, which only the shell can start. For those,
    the list of arguments is turned into a command line.
    """
    if not IS_WINDOWS or isinstance(command, str):
        return command
    program = _windows_program(command[0], cwd, env)
    if program is None or not program.lower().endswith((".cmd", ".bat")):
        return command
    return " ".join([f'"{program}"', *map(_batch_argument, command[1:])])


def lacks_program(command: str, exit_code: int, cwd: str, env: Mapping[str, str]) -> bool:
    """Whether a shell command failed because its program could not be started."""
    if not (IS_WINDOWS and exit_code == 1):
        return exit_code in CANNOT_START
    # cmd.exe exits with 1 for an unknown program, and its message is localised, so look the program
    # up ourselves.
    first = re.match(r'\s*(?:"([^"%]+)"|([\w./\\:-]+)(?=\s|$))', command)
    name = (first[1] or first[2]) if first else ""
    is_builtin = re.split(r"[./\\:]", name.lower())[0] in _CMD_BUILTINS.split()
    return bool(name) and not is_builtin and _windows_program(name, cwd, env) is None


def _windows_program(name: str, cwd: str, env: Mapping[str, str]) -> str | None:
    """The file that cmd.exe would run."""
    endings = env.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";")
    folders = [] if os.path.dirname(name) else env.get("PATH", "").split(os.pathsep)
    paths = (
        os.path.normpath(os.path.join(cwd, folder, name + ending))
        for folder in ("", *folders)
        for ending in ([""] if os.path.splitext(name)[1] else []) + endings
    )
    return next(filter(os.path.isfile, paths), None)


def _batch_argument(word: str) -> str:
    """Quote an argument for a batch file, which parses its arguments a second time."""
    if re.fullmatch(r"[\w@+:./\\-]+", word):
        return word
    inside = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""')
    return _careted(f'"{inside}"')


def _careted(text: str) -> str:
    """Escape the characters that are special to cmd.exe."""
    return "".join(f"^{c}" if c in '()%!^"<>&|' else c for c in text)


def patiently(
    act: Callable[Arguments, Returned], *args: Arguments.args, **options: Arguments.kwargs
) -> Returned:
    """Call a function that opens, replaces or removes a file, retrying for a while on Windows.

    Windows refuses these operations while another process has the file open.
    """
    deadline = time.monotonic() + _BUSY_PATIENCE
    while True:
        try:
            return act(*args, **options)
        except PermissionError:
            if not IS_WINDOWS or time.monotonic() > deadline:
                raise
        time.sleep(0.005)


def is_link(path: str) -> bool:
    """Whether `path` is a symbolic link or a Windows junction, which npm uses instead."""
    try:
        status = os.lstat(path)
    except OSError:
        return False
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION


def relative_path(path: str, start: str) -> str:
    """`path` relative to `start`, with `/`. A path on another Windows drive stays absolute."""
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:
        return os.path.abspath(path).replace(os.sep, "/")


def interrupt_on_termination() -> None:
    """Treat SIGTERM and SIGHUP like Ctrl-C, so that children and scratch folders are cleaned up."""
    for number in _TERMINATIONS:
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)


@contextlib.contextmanager
def interrupts_deferred() -> Iterator[None]:
    """Delay KeyboardInterrupt until the block ends.

    A signal mask would do that too, but child processes would inherit it.
    """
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


def has_waiting_input() -> bool:
    """Whether a file or a pipe on our stdin holds data. None of it is consumed."""
    status = os.fstat(0)
    if stat.S_ISREG(status.st_mode):
        return status.st_size > os.lseek(0, 0, os.SEEK_CUR)
    if sys.platform == "win32":
        import msvcrt

        with contextlib.suppress(OSError):
            return bool(_winapi.PeekNamedPipe(msvcrt.get_osfhandle(0))[0])
    elif stat.S_ISFIFO(status.st_mode):
        import fcntl
        import select
        import termios

        select.select([0], [], [], 0.5)  # The program that feeds the pipe may be slow to start.
        return any(fcntl.ioctl(0, termios.FIONREAD, bytes(4)))
    return False


def cpu_count() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
