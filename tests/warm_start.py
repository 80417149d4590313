"""Start golden-hooks by forking an interpreter that has imported it already.

Imports are most of what a short command costs, and the tests run thousands. Each run is still a
process of its own, with its own folder, environment, pipes and exit code. Hooks, the manual's
commands and anything that goes through a shell start afresh, as does everything if
GOLDEN_HOOKS_COLD_START is set.
"""

import atexit
import contextlib
import functools
import gc
import importlib
import json
import os
import pkgutil
import runpy
import select
import signal
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

# Python reads these only when it starts.
_START_UP = ("PYTHON", "LANG", "LC_", "TZ", "LD_")
_IMPORTED_LATE = ("pygit2", "pathspec", "tomli", "rich.console", "difflib", "tree_sitter")


def _start_up_settings(env):
    return {name: value for name, value in env.items() if name.startswith(_START_UP)}


_USUAL = _start_up_settings(os.environ)


def applies(command, env):
    return (
        command[:2] == [sys.executable, "-m"]
        and command[2].startswith("golden_hooks")
        and _start_up_settings(env) == _USUAL
        and sys.platform == "linux"
        and not env.get("GOLDEN_HOOKS_COLD_START")
    )


def run(command, cwd, env, stdin, timeout):
    """As `subprocess.run` with captured output."""
    pipes = [os.pipe() for _ in range(3)]
    theirs, ours = [pipes[0][0], pipes[1][1], pipes[2][1]], [pipes[0][1], pipes[1][0], pipes[2][0]]
    os.umask(umask := os.umask(0o022))
    with socket.socket(socket.AF_UNIX) as connection, ThreadPoolExecutor(3) as pool:
        connection.connect(_server(os.getpid()))
        socket.send_fds(connection, [b"\0"], theirs)
        for descriptor in theirs:
            os.close(descriptor)
        connection.sendall(json.dumps([command[2:], str(cwd), env, umask]).encode() + b"\n")
        pool.submit(_feed, ours[0], stdin)
        streams = [pool.submit(_drain, descriptor) for descriptor in ours[1:]]
        connection.settimeout(timeout)
        with connection.makefile() as answers:
            pid = int(answers.readline())
            try:
                code = int(answers.readline())
            except BaseException:
                os.kill(pid, signal.SIGKILL)
                raise
        return subprocess.CompletedProcess(command, code, *(one.result() for one in streams))


def _feed(descriptor, data):
    with contextlib.suppress(BrokenPipeError), open(descriptor, "wb") as stream:
        stream.write(data)


def _drain(descriptor):
    with open(descriptor, "rb") as stream:
        return stream.read()


@functools.cache
def _server(_owner):
    """The address of this process's server, which ends when its owner does."""
    folder = tempfile.TemporaryDirectory(prefix="warm-", dir="/tmp")
    atexit.register(folder.cleanup)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := f"{folder.name}/socket")
        listener.listen()
        server = subprocess.Popen(
            (sys.executable, "-P", __file__, str(listener.fileno())),
            pass_fds=[listener.fileno()],
            env=_USUAL,
            stdin=subprocess.PIPE,
            # Python sets up its streams by their kind, so these are pipes, as a run's will be.
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    atexit.register(server.communicate)
    return address


def _serve(listener):
    """Fork a supervisor for each request. Only the supervisor's child returns, with the request."""
    import golden_hooks

    for module in pkgutil.walk_packages(golden_hooks.__path__, "golden_hooks."):
        if not module.name.endswith("__main__") and ".pytest" not in module.name:
            importlib.import_module(module.name)
    for library in _IMPORTED_LATE:
        importlib.import_module(library)
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while select.select([listener, 0], [], [])[0] == [listener]:
        connection, _ = listener.accept()
        if os.fork() == 0:
            listener.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            return _supervise(connection)
        connection.close()
    sys.exit()


def _supervise(connection):
    _, streams, *_ = socket.recv_fds(connection, 1, 3)
    with connection.makefile() as lines:
        request = json.loads(lines.readline())
    if (pid := os.fork()) == 0:
        connection.close()
        for number, descriptor in enumerate(streams):
            os.dup2(descriptor, number)
            os.close(descriptor)
        return request
    try:
        for descriptor in streams:
            os.close(descriptor)
        connection.sendall(b"%d\n" % pid)
        connection.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    finally:
        os._exit(0)


def _become(arguments, cwd, env, umask):
    os.chdir(cwd)
    os.umask(umask)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = arguments
    runpy.run_module(arguments[0], run_name="__main__", alter_sys=True)


def _main():
    code = 1

    # Registered first, so it runs last. Freeing every module would take longer than the command.
    @atexit.register
    def leave():
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)

    try:
        _become(*_serve(socket.socket(fileno=int(sys.argv[1]))))
        code = 0
    except SystemExit as stop:
        code = stop.code or 0
        raise


if __name__ == "__main__":
    _main()
